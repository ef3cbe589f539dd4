"""A scene as a frame: its board as the app draws it, and the panels of the states in sight."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np

from ...base.text import counted
from ...results.rollout import Episode
from ...scene.display import Selection
from ...scene.scene import Scene
from ...scene.titles import step_line, title_of
from ...views.canvas import Canvas
from ...views.own_code import error_line, mistake_lines, with_error_marked
from ...views.view import Drawing, DrawSpec, view_for
from .page import EITHER_THEME, HEIGHT, WIDTH, Box, Frame, Sheet
from .panels import Panels

MOST_STATES = 256  # whose backups are written out, or fewer if those are long
FEWEST_STATES = 32
OUTCOMES_A_BACKUP = 1000  # So many outcomes of a state take as long as the rest of its backup.


class Board(NamedTuple):
    canvas: Canvas
    drawing: Drawing[object]


class Painter:
    """Draws the scenes of one run, with the panels of the states in sight at its end."""

    def __init__(self, last: Scene) -> None:
        self.view = view_for(last.env)
        self.start, self.first = self.view.first_selection, last.env.first_state
        self._boxes: dict[str, tuple[tuple[int, Box], ...]] = {}
        self._sheets: dict[tuple[int, int], Sheet] = {}  # of a rollout, by sweep and state
        self._viewport: object = None  # that has the start in sight, and that the others keep to
        self._anchor: Selection | None = self.start
        _, drawing = self.board(self.spec(last))
        self._viewport, in_sight = drawing.viewport, sorted(dict(self.boxes(drawing)))
        # The page outlines the reader's own pick, so the start is selected only to stay in sight.
        _, unselected = self.board(replace(self.spec(last), selection=None))
        if self.boxes(unselected) == self.boxes(drawing):
            self._anchor = None
        mdp, error = last.env.mdp, last.findings and last.findings.judgement.error
        most = MOST_STATES // (1 + mdp.n_outcomes // mdp.n_states // OUTCOMES_A_BACKUP)
        places = np.linspace(0, len(in_sight) - 1, min(len(in_sight), max(most, FEWEST_STATES)))
        held = {self.first, *(in_sight[round(place)] for place in places)}
        self.holds_all = held.issuperset(in_sight)
        self.panels = Panels(self.view, sorted(held | {error.state} if error else held))

    def spec(self, scene: Scene) -> DrawSpec:
        quantity, layer = self.view.first_quantity, self.start.layer
        spec = DrawSpec(scene, EITHER_THEME, quantity=quantity, layer=layer, selection=self._anchor)
        if error := scene.findings and scene.findings.error_here:  # It may be out of sight.
            selection = self.view.select(error.state) or self.start
            spec = with_error_marked(
                replace(spec, selection=selection, layer=selection.layer), error
            )
        return spec

    def board(self, spec: DrawSpec) -> Board:
        drawing = self.view.draw(spec, WIDTH - 2, HEIGHT - 2, previous=self._viewport)
        titles = title_of(spec), self.view.caption(spec)
        return Board(drawing.canvas.framed(WIDTH, HEIGHT, 1, *titles), drawing)

    def boxes(self, drawing: Drawing[object]) -> tuple[tuple[int, Box], ...]:
        """Where a click selects each state. Most drawings have the viewport of an earlier one."""
        key = repr(drawing.viewport)  # Not every viewport can be hashed.
        if key not in self._boxes:
            boxes: dict[int, Box] = {}
            for y, x in np.ndindex(drawing.canvas.chars.shape):
                hit = self.view.hit(drawing, x, y)
                if hit and hit.state is not None and hit.layer == self.start.layer:
                    left, top, right, _ = boxes.get(hit.state, (x + 1, y + 1, 0, 0))
                    boxes[hit.state] = Box(min(left, x + 1), top, max(right, x + 2), y + 2)
            self._boxes[key] = tuple(boxes.items())
        return self._boxes[key]

    def steps(self, scenes: list[Scene]) -> Iterator[Frame]:
        """The frames of the next few steps."""
        sheets = [self.panels.at(scene) for scene in scenes]

        @cache
        def board(place: int) -> Board:
            return self.board(self.spec(scenes[place]))

        def boards(first: int, last: int) -> list[Board]:
            """Late in a run, the steps between two boards that look the same need no drawing."""
            if last - first < 2:
                return [board(place) for place in range(first, last)]
            is_same = not len(board(first).canvas.rows_unlike(board(last).canvas))
            part = slice(first, last + 1)
            if is_same and self.holds_all and _is_steady(scenes[part], sheets[part]):
                return [board(first)] * (last - first)
            middle = (first + last) // 2
            return boards(first, middle) + boards(middle, last)

        end = len(scenes) - 1
        for scene, sheet, drawn in zip(scenes, sheets, [*boards(0, end), board(end)], strict=True):
            line, first = step_line(scene), self.first
            if error := scene.findings and scene.findings.error_here:
                line, first = error_line(scene, error), error.state
            boxes = self.boxes(drawn.drawing)
            yield Frame(scene.where, line, _detail(scene), drawn.canvas, boxes, first, sheet)

    def move(self, scene: Scene, episode: Episode, moves: int, line: str, odds: str) -> Frame:
        """The panel follows the agent, and at the end stays on its last move."""
        acting = episode.states[min(moves, max(episode.steps - 1, 0))]
        trail = np.array(episode.states[:moves], int)
        spec = replace(
            self.spec(scene), selection=None, trail=trail, trail_actions=episode.actions[:moves]
        )
        board, _ = self.board(self.view.with_agent(spec, episode.states[moves], acting))
        if (key := (scene.step.sweep, acting)) not in self._sheets:
            self._sheets[key] = Panels(self.view, [acting]).at(scene)
        where = f"rollout · {counted(moves, 'step')}"
        return Frame(where, line, odds, board, (), acting, self._sheets[key])


def _is_steady(scenes: list[Scene], sheets: list[Sheet]) -> bool:
    """Whether these sweeps have the same arrows, and move the same values, all in one direction.

    Then no number or mark can leave the board and come back.
    """
    if any(scene.step.kind != "sweep" or scene.findings for scene in scenes):
        return False
    shown = np.array([sheet.shown for sheet in sheets])
    old, new = (np.array([sheet.numbers[name] for sheet in sheets]) for name in ("old", "new"))
    moved, is_monotone = old != new, (new >= old).all() or (new <= old).all()
    return bool(is_monotone and (moved == moved[0]).all() and (shown == shown[0]).all())


def _detail(scene: Scene) -> str:
    """What must be read beside the step, such as the verdict on the user's function."""
    findings, parts = scene.findings, [scene.caveat]
    if findings and findings.error_here:
        parts += mistake_lines(findings.error_here)[:1]
    elif findings and scene.step.stop:
        parts += findings.judgement.lines[:2]
    elif scene.step.stop or scene.step.kind == "start":
        parts += [scene.criterion.remark(scene.env.mdp), *scene.env.remarks]
    return " · ".join(filter(None, parts))
