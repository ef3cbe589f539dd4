"""The usual mode, in which the keys move through the run."""

import math
from collections.abc import Callable, Sequence
from functools import partial

from ...scene.scene import Scene
from ...scene.titles import played, step_line
from ...scene.words import RUN_NAMES
from ...session.edits import YAML_SUFFIXES
from ...session.session import Session, Timeline
from ...solvers.criteria import Total
from ...views.own_code import needs_attention
from ...views.palette import BAD, TEXT
from ..bars import Status
from ..driver import SPEEDS, Driver
from ..keys import Handlers, Hint
from ..own_status import own_status
from ..questions import Questions, whole_number
from ..state import ScreenState

HINTS = (
    *map(Hint, ("step", "finish", "rollout", "play", "back", "algorithm", "settings", "slider")),
    *map(Hint, ("view", "backup", "compare", "table", "edit", "episodes")),
    Hint("zoom_in", word="zoom"),
    Hint("open"),
    Hint("export"),
    Hint("criterion"),
)
# The user's function makes no single backups, but has a verdict.
OWN_HINTS = (*HINTS[:2], Hint("check"), *(hint for hint in HINTS[2:] if hint.action != "backup"))
OTHER_HINTS = tuple(hint for hint in HINTS[3:] if hint.action not in ("view", "criterion"))
SCRUBS = 20  # So many presses of a scrubbing key cross the whole timeline.


class RunningMode:
    """A `Mode` that is always on, beneath the others."""

    def __init__(self, state: ScreenState, driver: Driver, questions: Questions) -> None:
        self.state, self.driver, self.questions = state, driver, questions

    def handlers(self) -> Handlers:
        return {
            "step": partial(self._clear_and_seek, Session.forward),
            "back": partial(self._clear_and_seek, Session.back),
            "reset": partial(self._clear_and_seek, Session.rewind),
            "backup": partial(self.driver.seek, Session.back_up_one),
            "evaluate": partial(self.driver.advance, until=lambda session: session.evaluated),
            "finish": self._finish,
            "play": self._play_or_pause,
            "faster": partial(self._change_speed, 1),
            "slower": partial(self._change_speed, -1),
            "go_to": self._ask_for_sweep,
            "scrub_back": partial(self._scrub, -1),
            "scrub_on": partial(self._scrub, 1),
            "close": self._stop_comparing,
        }

    def hints(self) -> Sequence[Hint]:
        scene = self.state.timeline.scene
        if scene.findings:
            return OWN_HINTS
        if _needs_average(scene):
            return (Hint("criterion", word="average"), *HINTS[:-1])
        if scene.method.asked:
            return (*HINTS[:3], Hint("view"), Hint("criterion"), *OTHER_HINTS)
        if self._has_legend:
            return (*HINTS[:3], Hint("legend"), *HINTS[3:])
        return HINTS

    @property
    def _has_legend(self) -> bool:
        env = self.state.env
        return bool(env.editor and env.path and env.path.suffix not in YAML_SUFFIXES)

    def status(self) -> Status:
        if stale := self.driver.status.stale:
            return Status(stale, ink=BAD, detail="This is the last good version.")
        timeline = self.state.timeline
        advice = self._advice()
        findings = timeline.scene.findings
        if findings and (needs_attention(findings) or not self.state.comparing):
            status = own_status(timeline.scene, findings, advice)
            if self.driver.status.reloaded_at == timeline.position:
                return status._replace(headline=f"{status.headline} · reloaded")
            return status
        line, stop = step_line(timeline.scene), timeline.scene.step.stop
        notes = [*dict.fromkeys(run.scene.caveat for run in timeline.runs)]
        if self.state.comparing and timeline.position:
            line = f"{RUN_NAMES[0]}: {line}"
            notes.append(f"{RUN_NAMES[1]}: {step_line(timeline.runs[1].scene)}")
        elif stop or not timeline.position:  # In between, they leave their room to the advice.
            notes.append(timeline.scene.criterion.remark(self.state.env.mdp))
            notes += [self.driver.status.gap, *self.state.env.remarks]
        detail = " · ".join(filter(None, notes))
        is_reading = self._has_legend and detail == " · ".join(self.state.env.remarks)
        more = Hint("legend", "for the rest") if is_reading else None
        return Status(line, BAD if stop and stop.failed else TEXT, detail, advice, more)

    def _advice(self) -> tuple[Hint, ...]:
        timeline, options = self.state.timeline, self.state.options
        scene, advice = timeline.scene, _advice(timeline)
        if self.driver.playing:
            return (Hint("play", "to pause"),)
        if _needs_average(scene):
            return (Hint("criterion", "for the average"), *advice)
        if not scene.criterion.has_gamma and scene.caveat:
            others = (hint for hint in advice if hint.action != "settings")  # It has no gamma.
            return (Hint("criterion", "to discount"), *others)
        offered = options.view.offered(scene)
        if scene.step.converged and options.quantity == offered[0]:
            if offered[1] in options.view.extras:
                return (Hint("view", f"for the {offered[1]}"), *advice)
            if scene.offers("time left"):
                return (Hint("back", "for less time left"), *advice)
        return advice

    def shortcut(self) -> tuple[Hint, ...]:
        """The advice to use `auto`, if a run to the end is under way that it could replace."""
        method, criterion = self.state.timeline.scene.method, self.state.timeline.scene.criterion
        same_answer = (
            method.definition.optimises and criterion.stationary and method.definition.resumable
        )
        if self.driver.advancing and same_answer and not method.definition.solve_at_once:
            unit = method.definition.unit
            return (Hint("algorithm", f"and choose auto, the fast solver, to skip the {unit}s"),)
        return ()

    def scrub_to(self, share: float) -> None:
        """Drop any work in hand, and go this share of the way along the timeline."""
        position = round(share * self.state.timeline.length)
        self.driver.jobs.cancel()
        self.driver.seek(lambda session: session.go(position))

    def _scrub(self, direction: int) -> None:
        steps = direction * max(self.state.timeline.length // SCRUBS, 1)
        self.driver.seek(lambda session: session.go(session.position + steps))

    def _clear_and_seek(self, work: Callable[[Session], object]) -> None:
        self.state.clear()
        self.driver.seek(work)

    def _finish(self) -> None:
        self.state.clear()
        self.driver.advance()

    def _play_or_pause(self) -> None:
        if self.driver.playing or self.driver.advancing:
            self.driver.stop()
        else:
            self.driver.advance(paced=True)

    def _change_speed(self, by: int) -> None:
        index = max(0, min(SPEEDS.index(self.driver.speed) + by, len(SPEEDS) - 1))
        self.driver.speed = speed = SPEEDS[index]
        pace = f"{speed:g} steps a second" if speed < math.inf else "full"
        self.state.notice = Status(f"play speed: {pace}")

    def _ask_for_sweep(self) -> None:
        def go(text: str) -> None:
            sweep = whole_number(text)
            self.driver.seek(lambda session: session.go_to_sweep(sweep))

        title = "go to an episode" if self.state.timeline.scene.step.learner else "go to a sweep"
        self.questions.text(title, "Its number. The run goes on to it if need be.", then=go)

    def _stop_comparing(self) -> None:
        if self.state.comparing:
            self.driver.do(lambda workbench: workbench.session.compare(None, None))


def _needs_average(scene: Scene) -> bool:
    """Whether the total at gamma 1 tells nothing, since it is unbounded or no episode ends."""
    is_total = scene.criterion == Total() and not scene.findings
    return is_total and bool(scene.caveat or scene.env.mdp.endless)


def _advice(timeline: Timeline) -> tuple[Hint, ...]:
    """What is worth pressing next, the most useful first."""
    scene, finish = timeline.scene, Hint("finish", "to run to the end")
    step = scene.step
    if all(run.scene.step.stop for run in timeline.runs):
        if step.stop and step.stop.failed and scene.findings:
            return (Hint("back", "to step back"),)
        if step.stop and step.stop.failed:
            return Hint("settings", "to change gamma"), Hint("back", "to step back")
        watch = Hint("rollout", f"to watch an agent play {played(scene)}")
        return watch, Hint("reset", "to start over")
    if step.stop:
        return Hint("step", f"to go on with {RUN_NAMES[1]}"), finish
    if step.learner:
        episode = "for an episode" if scene.cursor is None else "to finish the episode"
        return Hint("step", episode), Hint("backup", "for one move"), finish
    if scene.cursor is not None:
        return Hint("backup", "for the next backup"), Hint("step", "to finish the sweep")
    if scene.findings:
        return Hint("step", "to run to its next step"), finish
    if scene.method.definition.solve_at_once:
        return (Hint("step", "to solve it"),)
    if step.policy and scene.method.definition.optimises:
        if step.evaluated:
            return Hint("step", "to improve the policy"), finish
        return Hint("evaluate", "to finish evaluating the policy"), Hint("step", "for one step")
    if step.kind == "start":
        return Hint("step", "to update every state once"), finish
    return Hint("step", "for the next step"), finish, Hint("back", "to go back")
