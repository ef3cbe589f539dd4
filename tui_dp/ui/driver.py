"""The only way to the session: jobs on the one thread that owns it."""

import math
import threading
import time
from collections.abc import Callable
from functools import partial
from queue import SimpleQueue
from typing import TypeVar

from textual.message import Message
from textual.message_pump import MessagePump

from ..base.arrays import Floats
from ..base.progress import OwnCodeTask, report
from ..scene.scene import Quantity
from ..session.history import History
from ..session.session import Session, Timeline
from ..session.workbench import Workbench
from ..solvers.run import Run
from .jobs import Jobs

SPEEDS = (1, 2, 4, 8, 15, 30, 60, 250, 1000, math.inf)  # steps a second
FRAME_SECONDS = 1 / 30
WRITING = threading.Lock()  # The app waits for it before it ends, to leave no part of a file.

Result = TypeVar("Result")


class Driver:
    """Runs work on the workbench, in order, on the thread of `jobs`.

    No other thread touches the workbench or its session. The screen gets two immutable values:
    a `Timeline` in each `Moved` message, and `status`, which is replaced after each piece of work.
    """

    class Moved(Message, bubble=False):
        """There is a new timeline to show. Answer with `Driver.shown`."""

        def __init__(self, timeline: Timeline) -> None:
            super().__init__()
            self.timeline = timeline

    def __init__(
        self, workbench: Workbench, owner: MessagePump, failed: Callable[[Exception], object]
    ) -> None:
        """`owner` gets the messages, and `failed` the error of any job."""
        self._workbench, self._owner = workbench, owner
        self.status = workbench.status()
        self.jobs = Jobs(owner, failed)
        # These three work only on immutable values, and so hold nothing up.
        self.truth_jobs = Jobs(owner, failed)
        self.odds_jobs = Jobs(owner, failed)
        self.file_jobs = Jobs(owner, failed)
        self.quantity: Quantity = "values"  # Each timeline comes ready to show this one.
        self.speed: float = 4
        self.playing = False  # stepping on at `speed`
        self.advancing = False  # stepping on, at any speed
        self._halt = threading.Event()
        self._shown = threading.Event()
        self._shown.set()
        self._closed = False
        self._measured: list[History] = []
        self._truths: SimpleQueue[tuple[History, Floats]] = SimpleQueue()

    def do(
        self,
        work: Callable[[Workbench], Result],
        then: Callable[[Result], object] | None = None,
        failed: Callable[[Exception], object] | None = None,
    ) -> None:
        """Pause play, do the work after what is queued, and show where it leads.

        `then` gets the result, on the screen's thread. It must be one that the session will not
        change later. `failed` gets any error, which otherwise goes to the status lines.
        """

        def job() -> Result:
            try:
                result = work(self._workbench)
            finally:
                self.status = self._workbench.status()
            self._publish()
            return result

        self.pause()
        self.jobs.submit(job, then, failed)

    def interrupt(self, work: Callable[[Workbench], object]) -> None:
        """Like `do`, but it also breaks off a run to the end."""
        self._halt.set()
        self.do(work)

    def seek(self, work: Callable[[Session], object]) -> None:
        """Like `interrupt`, for work that needs only the session."""
        self.interrupt(lambda workbench: work(workbench.session))

    def write(self, work: Callable[[Workbench], Result], then: Callable[[Result], object]) -> None:
        """Like `do`, for work that writes a file. The app does not end in the middle of it."""

        def guarded(workbench: Workbench) -> Result:
            with WRITING:
                result = work(workbench)
                # Whoever gets the lock next must not take saved edits for unsaved ones.
                self.status = workbench.status()
            return result

        self.do(guarded, then)

    def pause(self) -> None:
        """Stop playing. A run to the end goes on."""
        if self.playing:
            self.playing = False
            self._halt.set()

    def stop(self) -> None:
        """Stop playing, or running to the end."""
        self.pause()
        self._halt.set()

    def cancel(self) -> None:
        """Break off the work in hand, drop what is queued, and show where that leaves the run."""
        self.pause()
        self.jobs.cancel()
        self.refresh()

    def close(self) -> None:
        """Cancel the work of every thread, for good."""
        self._closed = True
        self.pause()
        for jobs in (self.jobs, self.truth_jobs, self.odds_jobs, self.file_jobs):
            jobs.cancel()
        self.jobs.submit(lambda: self._workbench.session.close())

    @property
    def runs_own_code(self) -> bool:
        """Whether the work in hand is stepping on, or waiting for the user's function."""
        return self.advancing or isinstance(self.jobs.progress[0], OwnCodeTask)

    def refresh(self) -> None:
        """Ask for a new timeline, without pausing."""
        self.jobs.submit(self._publish)

    def shown(self) -> None:
        """Say that the screen has taken the last timeline, and has time for another."""
        self._shown.set()

    def advance(
        self, until: Callable[[Session], bool] = lambda _: False, paced: bool = False
    ) -> None:
        """Step on until the run ends, `until` holds, or it is stopped; if `paced`, at `speed`.

        It also stops at the first error of the user's own function.
        """
        self.pause()
        self._halt = halt = threading.Event()
        self.playing = paced

        def job() -> None:
            self.advancing = True
            try:
                self._step_on(until, paced, halt)
            finally:
                self.advancing = False
                if self._halt is halt:  # Otherwise a later call has set `playing`.
                    self.playing = False
            self._publish()

        self.jobs.submit(job)

    # The rest runs on the thread of `jobs`, except where it says otherwise.

    def _step_on(
        self, until: Callable[[Session], bool], paced: bool, halt: threading.Event
    ) -> None:
        session, due, next_frame = self._workbench.session, time.monotonic(), 0.0
        frame_seconds = FRAME_SECONDS if paced else 3 * FRAME_SECONDS
        passed = _passed_error(session)
        while not halt.is_set() and session.forward():
            # An error may be known only some steps after it, and then this goes back to it.
            if (error := _passed_error(session)) not in (None, passed):
                session.go(error)
                return
            if until(session):
                return
            lead = session.histories[0]
            report("" if paced else f"{lead.run.algorithm.unit} {lead.last.sweep:,}")
            # Frames are skipped until the screen catches up, so drawing never slows play.
            if self._shown.is_set() and (now := time.monotonic()) >= next_frame:
                self._publish()
                # Slow frames are spaced out, so that they take about a fifth of the time.
                next_frame = now + max(frame_seconds, min(5 * (time.monotonic() - now), 0.5))
            if paced and self.speed < math.inf:
                due = max(due + 1 / self.speed, time.monotonic() - 0.1)
                halt.wait(due - time.monotonic())

    def _publish(self) -> None:
        session = self._workbench.session
        while not self._truths.empty():
            history, truth = self._truths.get()
            if history in session.histories and history.truth is None:
                history.learn(truth)
        timeline = session.timeline(self.quantity)
        self._shown.clear()
        self._owner.post_message(self.Moved(timeline))
        # The true error needs the true values, which are found only once they are wanted.
        wanted = timeline.position > 0 or self.quantity == "true error"
        if wanted and session.histories != self._measured and not self._closed:
            self._measured = list(session.histories)
            self.truth_jobs.cancel()
            for history in self._measured:
                self.truth_jobs.submit(
                    partial(self._find_truth, history.run, history), lambda _: self.refresh()
                )

    def _find_truth(self, run: Run, history: History) -> None:
        """On the thread of `truth_jobs`. `history` only says whose true values these are."""
        if not run.target.refusal:
            self._truths.put((history, run.target.truth().values))


def _passed_error(session: Session) -> int | None:
    """The position of the first error of the user's function, if the session has got that far."""
    error = session.wrong_at
    return error if error is not None and error <= session.position else None
