"""The mode in which the keys and the mouse paint the map."""

from collections.abc import Callable, Sequence
from functools import partial

from ...base.errors import InputError
from ...scene.words import nouns
from ...session.workbench import Restart, Workbench, can_edit
from ...views.palette import ACCENT
from ..bars import Status
from ..driver import Driver
from ..keys import Handlers, Hint
from ..questions import Questions, any_number
from ..state import ScreenState

# While editing, the board always shows the solved map, so there are no steps to take.
IGNORED = (
    *("back", "backup", "evaluate", "play", "go_to", "scrub_back", "scrub_on"),
    *("algorithm", "criterion", "update", "compare"),
)
HINTS = (
    Hint("step", word="paint"),
    Hint("undo"),
    Hint("save"),
    Hint("edit", word="done"),
    Hint("reset", word="from zero"),
    Hint("warm", word="from old values"),
    Hint("redo"),
)


class EditingMode:
    """A `Mode`, which also holds the brush."""

    def __init__(self, state: ScreenState, driver: Driver, questions: Questions) -> None:
        self.state, self.driver, self.questions = state, driver, questions
        self.active = False
        self._brush = 1  # a position among the editor's brushes
        self._reward = 0.0  # what the reward brush paints

    @property
    def _brushes(self) -> Sequence[str]:
        """One for each of the keys 1 to 9."""
        editor = self.state.env.editor
        return editor.brushes[:9] if self.active and editor else ()

    def handlers(self) -> Handlers:
        handlers: Handlers = {
            "edit": self._begin,
            "warm": partial(self._end, "values"),
            "undo": partial(self.driver.do, lambda workbench: workbench.undo(-1)),
            "redo": partial(self.driver.do, lambda workbench: workbench.undo(1)),
        }
        if self.active:
            handlers |= dict.fromkeys(IGNORED, lambda: None)
            handlers["edit"] = handlers["close"] = partial(self._end, "solution")
            handlers["reset"] = partial(self._end, "zero")
            if not self.state.playback:
                handlers["step"] = handlers["finish"] = self.paint
        return handlers

    def hints(self) -> Sequence[Hint]:
        return HINTS if self.active else ()

    def status(self) -> Status | None:
        if not self._brushes:
            return None
        labels = [
            f"[{index + 1} {name}]" if index == self._brush else f"{index + 1} {name}"
            for index, name in enumerate(map(self._name_of, self._brushes))
        ]
        advice = self.driver.status.stale or "editing: press a number, or click, to paint"
        return Status("  ".join(labels), ink=ACCENT, detail=advice)

    def _name_of(self, brush: str) -> str:
        return nouns(self.state.env).reward if brush == "reward" else brush

    def brush_for(self, key: str) -> Callable[[], None] | None:
        """What this key does if it is the digit of a brush, or else None."""
        for index in range(len(self._brushes)):
            if key == str(index + 1):
                return partial(self._take_brush, index)
        return None

    def paint(self) -> None:
        """Paint the selected cell with the brush in hand. It does nothing unless editing."""
        cell = self.state.options.selection.cell
        if self._brushes and cell:
            row, column = cell
            brush, reward = self._brushes[self._brush % len(self._brushes)], self._reward
            self.driver.do(lambda workbench: workbench.paint(row, column, brush, reward))

    def unless_unsaved(self, doing: str, then: Callable[[], object]) -> None:
        """Call `then`, but ask first if edits would be lost. `doing` begins the question."""
        stroke_may_be_queued = self.active and self.driver.jobs.busy
        if stroke_may_be_queued or self.driver.status.unsaved:
            question = f"The map has unsaved edits. {doing} and lose them?"
            self.questions.confirm("unsaved edits", question, then=then)
        else:
            then()

    def _begin(self) -> None:
        self.active = can_edit(self.state.env)
        self.driver.interrupt(Workbench.begin_editing)  # If it is no map, this says so.

    def _end(self, start: Restart) -> None:
        if start == "values" and not self.state.timeline.scene.criterion.stationary:
            raise InputError("with a horizon, a run can start only from what is paid at its end.")
        self.active = False
        self.driver.interrupt(lambda workbench: workbench.end_editing(start))

    def _take_brush(self, index: int) -> None:
        self._brush = index
        if self._brushes[index] == "reward":
            paid = "Charged" if self.state.env.costs else "Paid"
            advice = f"{paid} for this cell, in place of its tile's."
            self.questions.text(self._name_of("reward"), advice, then=self._paint_reward)
        else:
            self.paint()

    def _paint_reward(self, text: str) -> None:
        self._reward = any_number(text)
        self.paint()
