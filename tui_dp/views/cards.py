"""Cards: one for each state of a small model, with the selected state's backup diagram."""

from functools import lru_cache
from typing import NamedTuple

from ..model.environment import Environment
from .backup_diagram import draw_diagram
from .canvas import Canvas, clipped
from .card_faces import Faces
from .card_layout import Layout
from .card_names import Names
from .card_plan import CARD_HEIGHTS, Plan, Planner
from .legend import Mark, draw_legend
from .palette import ACCENT, BOLD, GOOD, MARK, MUTED, REVERSE
from .spec import DrawSpec, Quantity, Selection
from .state_marks import AGENT, DIFFERS, VISITED, wrong_mark
from .table import Rows, TableView
from .view import Drawing, View

MOST_CARDS = 32
MOST_CHOICES = 2000  # Every frame goes through them all in Python.


class Sheet(NamedTuple):
    """The part of the cards that is in sight."""

    plan: Plan
    top: int  # the first row of the layout that is drawn


Viewport = Sheet | Rows


class CardsView(View[Viewport]):
    """For a few states with no layout. They stand in columns, by their distance from the start."""

    extras = ("long run", "time left")

    def __init__(self, env: Environment) -> None:
        super().__init__(env)
        self._names = Names(env)
        self._table = TableView(env)  # It draws the time left, which needs a row for each state.
        self._planner = Planner(env, self._names)
        self._fitting = lru_cache(maxsize=32)(self._planner.fitting)  # It tries many layouts.

    @staticmethod
    def suits(env: Environment) -> bool:
        mdp = env.mdp
        return env.layout is None and mdp.n_states <= MOST_CARDS and mdp.n_choices <= MOST_CHOICES

    def draw(
        self,
        spec: DrawSpec,
        width: int,
        height: int,
        zoom: int | None = None,
        previous: Viewport | None = None,
    ) -> Drawing[Viewport]:
        if spec.shows_time_left:
            rows = previous if isinstance(previous, Rows) else None
            table = self._table.draw(spec, width, height, previous=rows)
            return Drawing(table.canvas, table.viewport)
        canvas, room = Canvas(width, height), _above_legend(height)
        if zoom is None:
            plan = self._fitting(width, room)
        else:
            plan = self._planner.zoomed(zoom, width, room)
        faces, area = Faces(spec, self._names), plan.cards
        top = _scrolled(plan, previous.top if isinstance(previous, Sheet) else 0, spec.focus)
        cards = _draw_cards(faces, plan.layout)
        in_sight = Canvas(area.width, area.height)
        for ours, theirs in zip(in_sight.planes, cards.planes, strict=True):
            ours[:] = theirs[top : top + in_sight.height, : in_sight.width]
        canvas.paste(area.y, area.x, in_sight)
        if plan.diagram and (state := spec.focus) is not None:
            y, x, *size = plan.diagram
            diagram = draw_diagram(spec.snapshot, self._names, state, faces.branches[state], *size)
            canvas.paste(y, x, diagram)
            faces.used.add("★")
        marks = _scroll_marks(plan, top) + _marks(spec, faces.used)
        legend = draw_legend(spec, width, marks=marks, rows=max(height - room, 1), needs_ramp=False)
        canvas.paste(max(height - legend.height, room), 0, legend)
        return Drawing(canvas, Sheet(plan, top))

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
        if not drawing or isinstance(drawing.viewport, Rows):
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
        if isinstance(drawing.viewport, Rows):
            return self._table.page(
                selection, down, right, Drawing(drawing.canvas, drawing.viewport)
            )
        plan = drawing.viewport.plan
        cards_down = max(plan.cards.height // plan.layout.card_height - 1, 1)
        return super().page(selection, down * cards_down, right, drawing)

    def hit(self, drawing: Drawing[Viewport], x: int, y: int) -> Selection | None:
        if isinstance(drawing.viewport, Rows):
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


def _scrolled(plan: Plan, top: int, focus: int | None) -> int:
    """The first row to draw: the nearest to `top` that shows the focus and the row above it."""
    layout, shown = plan.layout, plan.cards.height
    if focus is not None:
        y, _ = layout.places[focus]
        top = min(max(top, y + layout.card_height - shown), y - 1 if shown > 1 else y)
    return max(0, min(top, layout.height - shown))


def _draw_cards(faces: Faces, layout: Layout) -> Canvas:
    """All the cards, under the headings of their columns."""
    canvas = Canvas(layout.width, layout.height)
    for y, x, heading in layout.headings:
        canvas.write(y, x + 2, clipped(heading, layout.card_width - 1), MUTED)
    for state, (y, x) in layout.places.items():
        canvas.paste(y, x, faces.draw(state, layout.card_width, layout.card_height))
    return canvas


def _scroll_marks(plan: Plan, top: int) -> list[Mark]:
    """Says which way the cards go on, if some are out of sight."""
    arrows = "↑" if top else ""
    if top + plan.cards.height < plan.layout.height:
        arrows += "↓"
    return [Mark(arrows, ACCENT, "more cards", brief="more")] if arrows else []


def _marks(spec: DrawSpec, used: set[str]) -> list[Mark]:
    """What the signs in use mean, the most important first."""
    whose = "policy's" if spec.snapshot.follows_policy else "best"
    marks = {
        "●": AGENT,
        "steps": Mark("• 1", MARK, "step made from here", brief="step"),
        "•": VISITED,
        "≠": DIFFERS if spec.rival else wrong_mark(spec),
        "✗": wrong_mark(spec),
        "★": Mark("★", GOOD, f"{whose} action", brief=whose),
        "→": Mark("→", MUTED, "leads to"),
        "next": Mark("◦", ACCENT, "next after the selected", brief="next"),
        "=": Mark("=", GOOD, "ties with another action", brief="tie"),
        "changed": Mark("action", GOOD, "just changed", flags=BOLD | REVERSE, brief="new"),
        "selected": Mark("┏┓", ACCENT, "selected"),
    }
    return [mark for sign, mark in marks.items() if sign in used]
