"""The steps of the user's function, kept so that a run can be rewound."""

from collections import deque
from collections.abc import Generator, Iterator

import numpy as np

from ...solvers.step import Step
from .report import ProgramError
from .stepper import Stepper

BUDGET = 128 * 2**20  # bytes of steps; an earlier one is found by calling the function again
STEP_OVERHEAD = 1000  # bytes of Python objects


class Tape:
    """Keeps the latest steps. Dropping it stops the function."""

    def __init__(self, stepper: Stepper) -> None:
        self._stepper = stepper
        self._steps: deque[Step] = deque()
        self._first = 1  # the number of the first step that is kept, where the start is 0
        self._live: Generator[Step] | None = None
        self._fault: ProgramError | None = None  # that follows the last step that is kept
        self._room = max(2, BUDGET // (STEP_OVERHEAD + 2 * stepper.start.values.nbytes))

    def after(self, step: Step) -> Iterator[Step]:
        """The steps that follow, up to the function's end. Raises ProgramError."""
        while step.kind != "solve":
            step = self._following(step)
            yield step

    def close(self) -> None:
        """Stop the function. The steps are kept."""
        live, self._live = self._live, None
        if live:
            live.close()

    def _following(self, step: Step) -> Step:
        place = step.sweep + 1 - self._first
        if 0 <= place < len(self._steps):
            return self._steps[place]
        if self._fault and place == len(self._steps):
            raise self._fault
        # A generator that was interrupted is spent, so it is put back only after a success.
        live, self._live = self._live, None
        if live is None or place != len(self._steps):
            live = self._again_up_to(step)
        try:
            self._steps.append(next(live))
        except ProgramError as fault:
            self._fault = fault
            raise
        self._live = live
        if len(self._steps) > self._room:
            self._steps.popleft()
            self._first += 1
        return self._steps[-1]

    def _again_up_to(self, step: Step) -> Generator[Step]:
        live, again = self._stepper.steps(), self._stepper.start
        for _ in range(step.sweep):
            again = next(live, again)
        if again.kind != step.kind or not np.array_equal(again.values, step.values):
            live.close()
            raise self._stepper.error(
                f"it had to be called again to reach sweep {step.sweep:,}, and gave other values "
                "this time. Start the run again, or give its random numbers a seed."
            )
        if self._first + len(self._steps) != step.sweep + 1:
            self._steps.clear()
            self._first, self._fault = step.sweep + 1, None
        return live
