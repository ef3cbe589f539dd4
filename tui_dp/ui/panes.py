"""The middle of the main screen: a pane for each run, and the panels that explain the first."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal, NamedTuple

import numpy as np
from textual.app import ComposeResult
from textual.containers import Container, Vertical
from textual.message import Message

from ..results.rollout import Episode
from ..scene.display import Selection
from ..scene.findings import FirstError
from ..scene.titles import compared_titles, title_of
from ..scene.words import RUN_NAMES, nouns
from ..session.explain import Backup, explain, look_ahead
from ..session.session import Timeline
from ..views.canvas import Canvas
from ..views.own_code import (
    WORDINGS,
    draw_error,
    draw_notes,
    needs_attention,
    notes,
    with_error_marked,
)
from ..views.panel.charts import draw_convergence, draw_spread
from ..views.panel.inspector import draw_state, rows_wanted
from ..views.view import Drawing, DrawSpec, View
from .state import Overlay, ViewOptions
from .widgets import CanvasWidget

LEAST_CHART_ROWS = 8  # for its frame, its axes and its key, and three rows of plot
WIDE_COLUMNS = 100  # A narrower screen gets briefer advice under the board.
PANEL_WIDTHS = (46, 40, 34, 30)  # beside the view, the best first
PANEL_HEIGHT = 8  # beneath it


class Arrangement(NamedTuple):
    """One way to share the room between the views and the panels."""

    panels: Literal["beside", "beneath", "folded"]
    panel_width: int = 0  # if they are beside
    stacked: bool = False  # Two compared runs are one above the other, not side by side.


def arrange(options: ViewOptions, runs: int, width: int, height: int) -> Arrangement:
    """The arrangement in which so many runs show the most. On a tie, the panels get more room."""
    candidates = []
    if options.panels is not False:
        for size in PANEL_WIDTHS:
            if width - size >= size + 4 or size == PANEL_WIDTHS[-1]:
                candidates.append(Arrangement("beside", panel_width=size))
        if height >= 2 * PANEL_HEIGHT:
            candidates.append(Arrangement("beneath"))
    if options.panels is not True:
        candidates.append(Arrangement("folded"))
    stackings = (False, True) if runs > 1 else (False,)

    def detail(arrangement: Arrangement) -> int:
        across = width - arrangement.panel_width
        down = height - PANEL_HEIGHT if arrangement.panels == "beneath" else height
        if arrangement.stacked:
            down //= runs
        else:
            across //= runs
        # The frame takes two columns and two rows, and the legend a third row.
        return options.view.detail(options.quantity, across - 2, down - 3, tallest=height - 4)

    return max((each._replace(stacked=way) for each in candidates for way in stackings), key=detail)


@dataclass(frozen=True)
class PaneContents:
    """All that the panes show. They are painted again only when it changes."""

    timeline: Timeline
    options: ViewOptions
    overlay: Overlay
    episode: Episode | None  # of a rollout
    moves: int  # how many of its moves have been made
    room: tuple[int, int]  # the width and the height
    shaded: bool  # as in `DrawSpec`
    layer_keys: str  # those that show another layer, in words


class ViewPane(CanvasWidget):
    """Shows one run through a view, and reports what the mouse does there."""

    class Picked(Message):
        """The user clicked on this, or dragged over it."""

        def __init__(self, selection: Selection, dragged: bool) -> None:
            super().__init__()
            self.selection, self.dragged = selection, dragged

    class Scrolled(Message):
        """The wheel turned a notch down (1) or up (-1)."""

        def __init__(self, down: int) -> None:
            super().__init__()
            self.down = down

    view: View[Any] | None = None
    spec: DrawSpec | None = None
    drawing: Drawing[Any] | None = None  # as last painted

    def update(self, options: ViewOptions, spec: DrawSpec, title: str, subtitle: str) -> None:
        """Draw the spec with the view and the zoom of the options."""
        if type(options.view) is not type(self.view):
            self.drawing = None  # One kind of view cannot read another's viewport.
        self.view, self.spec = options.view, spec

        def paint(width: int, height: int) -> Canvas:
            self.drawing = options.view.draw(
                # The theme may have changed since.
                replace(spec, palette=self.palette, half_blocks=not self.app.has_class("ascii")),
                width,
                height,
                zoom=options.zoom,
                previous=self.drawing.viewport if self.drawing else None,
            )
            return self.drawing.canvas

        self.show(paint, title, subtitle)

    def as_text(self) -> str | None:
        """All the states if they fit, or else those in sight. None before the first paint."""
        if not (self.view and self.spec and self.drawing):
            return None
        unmarked = replace(self.spec, selection=None, successors={}, rival=None, shaded=True)
        return (self.view.draw_whole(unmarked, 240) or self.drawing.canvas).text() + "\n"

    def pointed(self, x: int, y: int, dragged: bool) -> None:
        if self.view and self.drawing and (selection := self.view.hit(self.drawing, x, y)):
            self.post_message(self.Picked(selection, dragged))

    def on_mouse_scroll_down(self) -> None:
        self.post_message(self.Scrolled(1))

    def on_mouse_scroll_up(self) -> None:
        self.post_message(self.Scrolled(-1))


class Panes(Container):
    """One run or two, with the panels beside them, beneath them, or folded away."""

    BLANK = True  # Its children cover it, so Textual need not draw it beneath them.

    def __init__(self) -> None:
        super().__init__()
        self.main, self.rival = ViewPane(margin=1), ViewPane(margin=1, id="rival")
        self.inspector = CanvasWidget(margin=2, id="inspector")
        self.chart = CanvasWidget(margin=2, id="chart")
        self.notes = CanvasWidget(margin=2, id="notes")  # on the user's own function
        self.panels = Vertical(self.inspector, self.notes, self.chart, id="panels")
        self._arrangement = Arrangement("folded")
        self._inspector_rows = 0  # if the panels are beside the view
        self._contents: PaneContents | None = None
        self._arranged: object = None

    def compose(self) -> ComposeResult:
        yield Container(self.main, self.rival, id="runs")
        yield self.panels

    def update(self, contents: PaneContents) -> None:
        """Show these contents."""
        if contents == self._contents:
            return
        self._select_new_error(contents)
        self._contents = contents
        self._arrange(contents)
        timeline, options, episode = contents.timeline, contents.options, contents.episode
        state = options.selection.state
        if episode:  # The panel follows the agent, and at the end stays on its last move.
            state = episode.states[min(contents.moves, max(episode.steps - 1, 0))]
        backup = None if state is None else explain(timeline.scene, state)
        spec = DrawSpec(
            scene=timeline.scene,
            palette=self.main.palette,
            quantity=options.quantity,
            layer=options.selection.layer,
            selection=options.selection,
            successors=backup.successors if backup else {},
            trail=np.array(episode.states[: contents.moves], int) if episode else (),
            trail_actions=episode.actions[: contents.moves] if episode else (),
            flagged=contents.overlay.wrong,
            visits=contents.overlay.visits,
            shaded=contents.shaded,
        )
        if (flipped := contents.overlay.flipped) is not None:
            spec = replace(
                spec,
                flagged=flipped,
                flag_sign="≠",
                flag_meaning="flipped at the switch",
                flag_brief="flipped",
            )
        if error := _error_on(timeline):
            spec = with_error_marked(spec, error)
        explained = error if error and error.state == state and not episode else None
        if explained:  # Its sum may be for another action than the backup's.
            spec = replace(spec, successors={})
        if episode and state is not None:
            spec = options.view.with_agent(spec, agent=episode.states[contents.moves], acting=state)
        self._show_runs(contents, spec)
        if self.panels.display:
            self._show_panels(contents, backup, explained)
            self._show_notes(contents)

    def _select_new_error(self, contents: PaneContents) -> None:
        """On coming to the first error of the user's function, pick its state for them."""
        error = _error_on(contents.timeline)
        is_new = error and not (self._contents and error == _error_on(self._contents.timeline))
        if error and is_new and (selection := contents.options.view.select(error.state)):
            self.post_message(ViewPane.Picked(selection, dragged=False))

    def _show_runs(self, contents: PaneContents, spec: DrawSpec) -> None:
        options, runs = contents.options, contents.timeline.runs
        if len(runs) == 1:
            self.main.update(options, spec, title_of(spec), _subtitle(contents, spec))
            return
        first, second = runs
        unmarked = replace(
            spec, successors={}, agent=None, trail=(), trail_actions=(), flagged=None, visits=None
        )
        second_spec = replace(unmarked, scene=second.scene, rival=first.scene)
        self.main.update(
            options,
            replace(spec, rival=second.scene),
            *compared_titles(first.scene, second.scene, first.solves, RUN_NAMES[0]),
        )
        self.rival.update(
            options,
            second_spec,
            *compared_titles(second.scene, first.scene, second.solves, RUN_NAMES[1]),
        )

    def _show_panels(
        self, contents: PaneContents, backup: Backup | None, error: FirstError | None
    ) -> None:
        if error:
            self.inspector.show(partial(draw_error, error), WORDINGS[error.kind].title)
        elif backup:
            view, scene = contents.options.view, contents.timeline.scene
            options = look_ahead(scene, backup.state)
            painter = partial(draw_state, view, scene, options, backup)
            run = f"{RUN_NAMES[0]}: " if len(contents.timeline.runs) > 1 else ""
            title = run + view.state_title(backup.state)
            if self._arrangement.panel_width == PANEL_WIDTHS[-1]:
                title = title.replace(", column ", ", col ")
            self.inspector.show(painter, title)
        else:
            self.inspector.show(Canvas, "wall")
        returns, timeline = contents.overlay.returns, contents.timeline
        if returns:
            env = timeline.scene.env
            totals, total = env.mdp.for_user(np.array(returns)), nouns(env).total
            title = f"real {total}s" if env.approximation and env.simulator else f"{total}s"
            self.chart.show_new(
                contents.overlay, partial(draw_spread, totals, heading=total), title
            )
        else:
            painter = partial(draw_convergence, timeline.runs)
            self.chart.show_new(timeline, painter, "convergence · log scale")

    def _show_notes(self, contents: PaneContents) -> None:
        """The notes share the chart's room, and take all of it if they must."""
        findings, arrangement = contents.timeline.scene.findings, self._arrangement
        rows, shares = 0, True
        if findings and not contents.overlay.returns:
            room = contents.room[1] - self._inspector_rows
            if arrangement.panels == "beside":
                most = min(room - LEAST_CHART_ROWS, room // 2) - 2
                rows = len(notes(findings, arrangement.panel_width - 4, most))
                shares = rows <= room - LEAST_CHART_ROWS - 2
            if needs_attention(findings) and not (rows and shares):
                rows, shares = len(notes(findings, 1, room)), False
            self.notes.show_new(findings, partial(draw_notes, findings), "your function")
        self.notes.display, self.chart.display = rows > 0, shares or not rows
        self.notes.styles.height = rows + 2 if shares else "1fr"
        self.notes.styles.width = "3fr" if arrangement.panels == "beneath" else "100%"

    def _arrange(self, contents: PaneContents) -> None:
        options, runs = contents.options, len(contents.timeline.runs)
        rows = 2 + max(rows_wanted(contents.timeline.scene), 3)
        if options.panels is None and needs_attention(contents.timeline.scene.findings):
            options = replace(options, panels=True)
        inputs = options.view, options.quantity, options.panels, runs, contents.room, rows
        if inputs == self._arranged:
            return
        self._arranged, (width, height) = inputs, contents.room
        self._arrangement = arrangement = arrange(options, runs, width, height)
        self.set_class(arrangement.panels == "beneath", "beneath")
        self.set_class(arrangement.stacked, "stacked")
        self.set_class(runs > 1, "pair")
        self.panels.display = arrangement.panels != "folded"
        self.panels.styles.width = arrangement.panel_width or "100%"
        # An odd row or column would let two runs be laid out differently.
        across = width - arrangement.panel_width
        down = height - PANEL_HEIGHT if arrangement.panels == "beneath" else height
        for pane in (self.main, self.rival):
            pane.styles.max_width = across if arrangement.stacked else across // runs
            pane.styles.max_height = down // runs if arrangement.stacked else down
        if arrangement.panels == "beside":
            self._inspector_rows = min(rows, max(height - LEAST_CHART_ROWS, height // 2))
            self.inspector.styles.height = self._inspector_rows
        else:
            self.inspector.styles.height = "100%"


def _subtitle(contents: PaneContents, spec: DrawSpec) -> str:
    """The view's caption, and the keys for its other layers unless a rollout chooses the layer."""
    view, selection = contents.options.view, contents.options.selection
    has_layers = view.change_layer(selection, 1).layer != selection.layer
    if has_layers and not contents.episode:
        keys, is_wide = contents.layer_keys, contents.room[0] >= WIDE_COLUMNS
        advice = f"{keys} for another" if is_wide else f"try {keys}"
        return f"{view.caption(spec)} · {advice}"
    return view.caption(spec)


def _error_on(timeline: Timeline) -> FirstError | None:
    findings = timeline.scene.findings
    return findings.error_here if findings else None
