"""Cards: one for each state of a small model, with the selected state's backup diagram."""

from functools import lru_cache
from typing import NamedTuple

from ...model.environment import Environment
from ...scene.display import AGENT, READ, SELECTED, VISITED, Selection
from ...scene.pictures import MOST_CARDS
from ...scene.scene import Quantity
from ..canvas import Canvas, clipped
from ..legend import LegendEntry, draw_legend, entry
from ..palette import ACCENT, BAD, BOLD, GOOD, MARK, MUTED, REVERSE
from ..table import TableView, TableViewport
from ..view import Drawing, DrawSpec, View
from .diagram import Names, draw_diagram
from .faces import Faces
from .layout import CARD_HEIGHTS, CardLayout, PanePlan, Planner


class CardsViewport(NamedTuple):
    """The part of the cards that is in sight."""

    plan: PanePlan
    top: int  # the first row of the layout that is drawn


Viewport = CardsViewport | TableViewport


class CardsView(View[Viewport]):
    """For a few states with no layout. They stand in columns, by their distance from the start."""

    extras = ("departures", "long run", "time left")

    def __init__(self, env: Environment) -> None:
        super().__init__(env)
        self._names = Names(env)
        self._table = TableView(env)  # It draws the time left, which needs a row for each state.
        self._planner = Planner(env, self._names)
        self._fitting = lru_cache(maxsize=32)(self._planner.fitting)  # It tries many layouts.

    def draw(
        self,
        spec: DrawSpec,
        width: int,
        height: int,
        zoom: int | None = None,
        previous: Viewport | None = None,
    ) -> Drawing[Viewport]:
        if spec.shows_time_left:
            rows = previous if isinstance(previous, TableViewport) else None
            table = self._table.draw(spec, width, height, previous=rows)
            return Drawing(table.canvas, table.viewport)
        canvas, room = Canvas(width, height), _above_legend(height)
        if zoom is None:
            plan = self._fitting(width, room)
        else:
            plan = self._planner.zoomed(zoom, width, room)
        faces, area = Faces(spec, self._names), plan.cards
        top = _scrolled(
            plan, previous.top if isinstance(previous, CardsViewport) else 0, spec.focus
        )
        cards = _draw_cards(faces, plan.layout)
        in_sight = Canvas(area.width, area.height)
        for ours, theirs in zip(in_sight.planes, cards.planes, strict=True):
            ours[:] = theirs[top : top + in_sight.height, : in_sight.width]
        canvas.paste(area.y, area.x, in_sight)
        if plan.diagram and (state := spec.focus) is not None:
            y, x, *size = plan.diagram
            diagram = draw_diagram(spec.scene, self._names, state, faces.branches[state], *size)
            canvas.paste(y, x, diagram)
            faces.used.add("★")
        marks = _scroll_marks(plan, top) + _marks(faces)
        legend = draw_legend(spec, width, marks=marks, rows=max(height - room, 1), needs_ramp=False)
        canvas.paste(max(height - legend.height, room), 0, legend)
        return Drawing(canvas, CardsViewport(plan, top))

    def draw_whole(self, spec: DrawSpec, width: int) -> Canvas | None:
        if spec.shows_time_left:
            return self._table.draw_whole(spec, width)
        faces, width = Faces(spec, self._names), min(width, 120)
        card_width = self._planner.printed(width, card_height=4).card_width
        return _draw_cards(faces, self._planner.printed(width, faces.height_needed(card_width)))

    def detail(self, quantity: Quantity, width: int, height: int, tallest: int) -> int:
        """Having all the cards in sight counts most, then their borders, and then the diagram."""
        plan = self._fitting(width, _above_legend(height + 1))
        if not plan.fits:
            return 0
        return 1 + 2 * (plan.layout.card_height > 1) + (plan.diagram is not None)

    def move(
        self, selection: Selection, down: int, right: int, drawing: Drawing[Viewport] | None
    ) -> Selection:
        if not drawing or isinstance(drawing.viewport, TableViewport):
            return super().move(selection, down, right, drawing)
        layout, state = drawing.viewport.plan.layout, self.nearest(selection).state or 0
        if state not in layout.places:  # The model has grown since it was drawn.
            return Selection(state=state)
        for _ in range(min(abs(down), MOST_CARDS)):
            state = layout.beneath(state, 1 if down > 0 else -1)
        for _ in range(min(abs(right), MOST_CARDS)):
            state = layout.beside(state, 1 if right > 0 else -1)
        return self.nearest(Selection(state=state))

    def page(
        self, selection: Selection, down: int, right: int, drawing: Drawing[Viewport]
    ) -> Selection:
        if isinstance(drawing.viewport, TableViewport):
            return self._table.page(
                selection, down, right, Drawing(drawing.canvas, drawing.viewport)
            )
        plan = drawing.viewport.plan
        cards_down = max(plan.cards.height // plan.layout.card_height - 1, 1)
        return super().page(selection, down * cards_down, right, drawing)

    def hit(self, drawing: Drawing[Viewport], x: int, y: int) -> Selection | None:
        if isinstance(drawing.viewport, TableViewport):
            return self._table.hit(Drawing(drawing.canvas, drawing.viewport), x, y)
        plan, top = drawing.viewport
        if not 0 <= y - plan.cards.y < plan.cards.height:
            return None
        state = plan.layout.state_at(y - plan.cards.y + top, x - plan.cards.x)
        return None if state is None else Selection(state=state)

    def zoomed(
        self, zoom: int | None, step: int, quantity: Quantity, drawing: Drawing[Viewport]
    ) -> int | None:
        canvas = drawing.canvas
        layout = self._fitting(canvas.width, _above_legend(canvas.height)).layout
        fitting = CARD_HEIGHTS.index(layout.card_height)
        level = min((fitting if zoom is None else zoom) + step, len(CARD_HEIGHTS) - 1)
        return level if level > fitting else None


def _above_legend(height: int) -> int:
    """The rows that the legend leaves. It has two of its own, if the pane can spare them."""
    return max(height - (2 if height >= 20 else 1), 1)


def _scrolled(plan: PanePlan, top: int, focus: int | None) -> int:
    """The first row to draw: the nearest to `top` that shows the focus and the row above it."""
    layout, shown = plan.layout, plan.cards.height
    if focus is not None:
        y, _ = layout.places[focus]
        top = min(max(top, y + layout.card_height - shown), y - 1 if shown > 1 else y)
    return max(0, min(top, layout.height - shown))


def _draw_cards(faces: Faces, layout: CardLayout) -> Canvas:
    """All the cards, under the headings of their columns."""
    canvas = Canvas(layout.width, layout.height)
    for y, x, heading in layout.headings:
        canvas.write(y, x + 2, clipped(heading, layout.card_width - 1), MUTED)
    for state, (y, x) in layout.places.items():
        canvas.paste(y, x, faces.draw(state, layout.card_width, layout.card_height))
    return canvas


def _scroll_marks(plan: PanePlan, top: int) -> list[LegendEntry]:
    """Says which way the cards go on, if some are out of sight."""
    arrows = "↑" if top else ""
    if top + plan.cards.height < plan.layout.height:
        arrows += "↓"
    return [LegendEntry(arrows, ACCENT, "more cards")] if arrows else []


def _marks(faces: Faces) -> list[LegendEntry]:
    """What the signs in use mean, the most important first."""
    whose = "policy's" if faces.spec.scene.follows_policy else "best"
    marks = {
        "●": entry(AGENT, MARK),
        "steps": LegendEntry("• 1", MARK, "step made from here", brief="step number"),
        "•": entry(VISITED, MARK),
        **{mark.sign: entry(mark, BAD) for mark, _ in faces.badges},
        "★": LegendEntry("★", GOOD, f"{whose} action"),
        "→": LegendEntry("→", MUTED, "leads to"),
        "next": entry(READ, ACCENT),
        "=": LegendEntry("=", GOOD, "ties with another action", brief="tied"),
        "changed": LegendEntry("action", GOOD, "just changed", flags=BOLD | REVERSE),
        "selected": entry(SELECTED, ACCENT, "┏┓"),
    }
    return [mark for sign, mark in marks.items() if sign in faces.used]
