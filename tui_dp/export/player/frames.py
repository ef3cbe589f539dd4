"""The frames of a player: which steps and states it holds, each drawn as the app draws it."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...base.progress import report
from ...base.text import counted
from ...results.odds import Odds
from ...results.rollout import Episode, episodes_of
from ...scene.scene import Scene
from ...scene.titles import criterion_words, figure_title, step_line, title_of
from ...session.explain import explain, look_ahead
from ...session.history import History
from ...session.session import Session
from ...views.canvas import Canvas
from ...views.own_code import WORDINGS, draw_error, error_line, mistake_lines, with_error_marked
from ...views.panel.inspector import draw_state
from ...views.rollouts import episode_line, move_line, odds_line
from ...views.view import Drawing, DrawSpec, view_for
from ..runs import thinned
from .page import BOARD_WIDTH, EITHER_THEME, HEIGHT, PANEL_WIDTH, Box, Frame, Recording, Shot

BACKUPS = 1300  # about so many are written out, which sets the time that a player takes to make
FEWEST_STEPS, MOST_STEPS, MOST_MOVES = 20, 200, 200
MOST_STATES = 256  # whose backups are written out
FEW_STATES = 32  # Each of so few gets a board of its own. With more, the page outlines the state.
BOARD_COST = 2  # in backups
OUTCOMES_A_BACKUP = 1000  # So many outcomes of a state take as long as the rest of its backup.
INSIDE = HEIGHT - 2  # the rows within a pane's border


class Pane(NamedTuple):
    canvas: Canvas
    drawing: Drawing[object]


class Painter:
    """Draws the scenes of one run, with the backups of the states in sight at its end."""

    def __init__(self, last: Scene) -> None:
        self.view = view_for(last.env)
        self.start = self.view.first_selection
        self._boxes: dict[str, dict[int, Box]] = {}
        self._viewport: object = None  # that has the start in sight, and that the others keep to
        drawing = self.board(replace(self.spec(last), selection=self.start)).drawing
        self._viewport, in_sight = drawing.viewport, sorted(self.boxes(drawing))
        mdp, self.first = last.env.mdp, last.env.first_state
        most = MOST_STATES // (1 + mdp.n_outcomes // mdp.n_states // OUTCOMES_A_BACKUP)
        places = np.linspace(0, len(in_sight) - 1, min(len(in_sight), max(most, FEW_STATES)))
        self.states = sorted({self.first, *(in_sight[round(place)] for place in places)})
        self.shares_board = len(self.states) > FEW_STATES

    @property
    def most_steps(self) -> int:
        cost = len(self.states) * (1 if self.shares_board else 1 + BOARD_COST)
        return max(FEWEST_STEPS, min(BACKUPS // cost, MOST_STEPS))

    def spec(self, scene: Scene) -> DrawSpec:
        quantity, layer = self.view.first_quantity, self.start.layer
        spec = DrawSpec(scene, EITHER_THEME, quantity=quantity, layer=layer)
        error = scene.findings and scene.findings.error_here
        return with_error_marked(spec, error) if error else spec

    def board(self, spec: DrawSpec) -> Pane:
        drawing = self.view.draw(spec, BOARD_WIDTH - 2, INSIDE, previous=self._viewport)
        titles = title_of(spec), self.view.caption(spec)
        return Pane(drawing.canvas.framed(BOARD_WIDTH, HEIGHT, 1, *titles), drawing)

    def boxes(self, drawing: Drawing[object]) -> dict[int, Box]:
        """Where a click selects each state. Most drawings have the viewport of an earlier one."""
        key = repr(drawing.viewport)  # Not every viewport can be hashed.
        if key not in self._boxes:
            boxes = self._boxes[key] = {}
            for y, x in np.ndindex(drawing.canvas.chars.shape):
                hit = self.view.hit(drawing, x, y)
                if hit and hit.state is not None and hit.layer == self.start.layer:
                    left, top, right, _ = boxes.get(hit.state, (x + 1, y + 1, 0, 0))
                    boxes[hit.state] = Box(min(left, x + 1), top, max(right, x + 2), y + 2)
        return self._boxes[key]

    def panel(self, scene: Scene, state: int) -> tuple[Canvas, dict[int, float]]:
        """The state's backup, and the states that it read."""
        error, size = scene.findings and scene.findings.error_here, (PANEL_WIDTH - 4, INSIDE)
        if error and error.state == state:
            canvas, title, read = draw_error(error, *size), WORDINGS[error.kind].title, {}
        else:
            backup = explain(scene, state)
            canvas = draw_state(self.view, scene, look_ahead(scene, state), backup, *size)
            title, read = self.view.state_title(state), backup.successors
        return canvas.framed(PANEL_WIDTH, HEIGHT, 2, title, ""), read

    def step(self, scene: Scene) -> Frame:
        shared = self.board(self.spec(scene)) if self.shares_board else None
        shots = {state: self.shot(scene, state, shared) for state in self.states}
        line, first = step_line(scene), self.first
        if error := scene.findings and scene.findings.error_here:
            line, first = error_line(scene, error), error.state
            shots[first] = self.shot(scene, first, None)  # It may be out of sight.
        return Frame(scene.where, line, _detail(scene), shots, first)

    def shot(self, scene: Scene, state: int, shared: Pane | None) -> Shot:
        """The state's backup, beside the `shared` board or else one on which it is selected."""
        panel, read = self.panel(scene, state)
        if shared:
            return Shot(shared.canvas, panel, self.boxes(shared.drawing), [state, *read])
        selection = self.view.select(state)
        layer = (selection or self.start).layer
        board = self.board(
            replace(self.spec(scene), selection=selection, layer=layer, successors=read)
        )
        return Shot(board.canvas, panel, self.boxes(board.drawing), [])

    def move(self, scene: Scene, episode: Episode, moves: int) -> Shot:
        """The panel follows the agent, and at the end stays on its last move."""
        acting = episode.states[min(moves, max(episode.steps - 1, 0))]
        trail = np.array(episode.states[:moves], int)
        spec = replace(self.spec(scene), trail=trail, trail_actions=episode.actions[:moves])
        spec = self.view.with_agent(spec, episode.states[moves], acting)
        return Shot(self.board(spec).canvas, self.panel(scene, acting)[0], {}, [])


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


def recording_of(session: Session) -> Recording:
    """The session's run, which has ended, and then a rollout."""
    history, env = session.histories[0], session.env
    last = _scene_at(session, len(history) - 1)
    painter, notes = Painter(last), []
    steps = _steps_to_show(history, painter.most_steps)
    if len(steps) < len(history):
        notes.append(f"It shows {len(steps) - 1} of the run's {len(history) - 1:,} steps.")
    if len(painter.states) < env.mdp.n_states:
        held = f"{len(painter.states)} of the {env.mdp.n_states:,} states"
        notes.append(f"It holds the backups of {held}, and a click picks the nearest.")
    rollout: Iterator[Frame] = iter(())
    if not (last.findings and last.findings.fault):
        plan = session.plan()
        (episode,) = episodes_of(plan, count=1, seed=0, stop_loops=True)
        odds = "" if env.approximation else odds_line(Odds(plan), with_best=False)
        rollout = _rollout(session, painter, episode, plan.horizon, odds)
        if episode.steps > MOST_MOVES:
            notes.append(f"It shows {MOST_MOVES} of the rollout's {episode.steps:,} moves.")

    def frames() -> Iterator[Frame]:
        for done, index in enumerate(steps):
            report("drawing the run", done / len(steps))
            yield painter.step(_scene_at(session, index))
        yield from rollout

    title = figure_title(env, criterion_words(env, last.criterion), [str(last.method)])
    return Recording(title.splitlines(), " ".join(notes), len(steps) - 1, frames())


def _scene_at(session: Session, index: int) -> Scene:
    session.go(index)
    return session.timeline().scene


def _steps_to_show(history: History, most: int) -> list[int]:
    """First come the steps that make no sweep, such as improvements, each with the one before."""
    turns = np.flatnonzero(np.diff(history.sweeps) == 0)
    turns = turns[thinned(len(turns), most // 4)]
    wrong = [] if history.wrong_at is None else [history.wrong_at]
    landmarks = {*turns.tolist(), *(turns + 1).tolist(), *wrong}
    others = np.setdiff1d(np.arange(len(history)), list(landmarks))
    return sorted([*landmarks, *others[thinned(len(others), most - len(landmarks))].tolist()])


def _rollout(
    session: Session, painter: Painter, episode: Episode, horizon: int | None, odds: str
) -> Iterator[Frame]:
    env, history = session.env, session.histories[0]
    scene = _scene_at(session, len(history) - 1)
    for moves in thinned(episode.steps + 1, MOST_MOVES + 1):
        report("drawing the rollout", moves / (episode.steps + 1))
        if not scene.stationary and scene.method.definition.resumable:
            session.go_to_sweep(max(history.last.sweep - moves, 1))  # It acts by the time left.
            scene = session.timeline().scene
        is_over = moves == episode.steps
        line = episode_line(env, episode, horizon) if is_over else move_line(env, episode, moves)
        shot = painter.move(scene, episode, moves)
        yield Frame(f"rollout · {counted(moves, 'step')}", line, odds, {0: shot}, first=0)
