"""What an algorithm hands back after each step. The counting is done here, not in the algorithm."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

import numpy as np

from ..base.arrays import Floats, Indices, Mask, frozen
from ..model.policy import Policy
from .estimate import Estimate
from .experience import Learner, MoveLog

SOLVED = "solved exactly"  # the note of a step that is a linear solve


class Stop(NamedTuple):
    """Why a run ended."""

    reason: str
    converged: bool = False
    failed: bool = False  # it aimed for the tolerance, and could not reach it


class Improvement(NamedTuple):
    """The result of policy iteration's improvement step."""

    picks: Indices  # each state's new choice
    values: Floats  # from which the next evaluation starts
    switched: int  # how many states changed their action
    note: str  # what was done besides acting greedily, if anything


class BackupLog(NamedTuple):
    """The single backups of a step, in the order in which they were made."""

    states: Indices
    values: Floats  # that each backup wrote


@dataclass(frozen=True, eq=False)
class Step:
    """A run after one step. Nothing else is needed to go on from it."""

    kind: Literal["start", "sweep", "solve", "improve", "episode"]
    sweep: int  # sweeps so far, or a learner's episodes
    values: Floats
    change: float  # the largest that this step made to a value
    policy: Policy | None = field(default=None, repr=False)  # the one that is being evaluated
    backups: int = 0  # of single states so far, or a learner's updates
    round: int = 1  # of policy iteration
    round_sweeps: int = 0  # sweeps so far in this round
    evaluated: bool = False  # this step ends an evaluation
    switched: int = 0  # how many states changed their action in this improvement
    stable: bool = False  # this improvement found nothing to change
    note: str = ""
    # None if a sweep took every state once, in order
    log: BackupLog | None = field(default=None, repr=False)
    stop: Stop | None = None  # on the last step

    # Only under average reward, where the values are relative to the first state's
    gain: float | None = None  # the reward a step, once there is an estimate of it
    span: float = np.inf  # between the least and the most that this sweep's backups added
    end_value: float = 0.0  # the relative value of an episode's end; see `with_end_value`

    # Only for a learner
    # Its Q-table, by choice. Actions are then judged by nothing else.
    q: Floats | None = field(default=None, repr=False)
    learner: Learner | None = field(default=None, repr=False)
    # The updates of this episode, or the first of very many
    moves: MoveLog | None = field(default=None, repr=False)

    @property
    def converged(self) -> bool:
        return bool(self.stop and self.stop.converged)

    @property
    def next_input(self) -> Floats:
        """The values that the next sweep reads.

        A new policy's evaluation reads 0 for minus infinity, which would never leave a loop.
        """
        if self.kind == "improve":
            return np.where(np.isinf(self.values), 0.0, self.values)
        return self.values

    @property
    def parts(self) -> int:
        """The single backups or updates of this step that can be looked at one by one."""
        if self.moves:
            return len(self.moves.outcomes)
        if self.kind != "sweep":
            return 0
        return len(self.log.states if self.log else self.values)

    def change_since(self, before: Step, ignoring: Mask | None) -> float:
        """The largest change that this sweep made, leaving out the marked states."""
        if ignoring is None or not ignoring.any():
            return self.change
        changes = self.values[~ignoring] - before.next_input[~ignoring]
        return float(np.abs(changes).max(initial=0))

    def after_sweep(
        self,
        values: Floats,
        change: float,
        *,
        evaluated: bool = False,
        log: BackupLog | None = None,
    ) -> Step:
        """The next step, in which a sweep (or the backups in `log`) gave these values."""
        return Step(
            kind="sweep",
            sweep=self.sweep + 1,
            values=values,
            change=change,
            policy=self.policy,
            backups=self.backups + len(log.states if log else values),
            round=self._next_round,
            round_sweeps=self.round_sweeps + 1,
            evaluated=evaluated,
            log=log,
        )

    def after_episodes(
        self,
        episodes: int,
        updates: int,
        values: Floats,
        q: Floats | None,
        learner: Learner,
        moves: MoveLog | None,
    ) -> Step:
        """The next step, in which a learner played so many episodes."""
        return Step(
            kind="episode",
            sweep=self.sweep + episodes,
            values=values,
            change=float(np.abs(values - self.values).max()),
            policy=self.policy,
            backups=self.backups + updates,
            q=q,
            learner=learner,
            moves=moves,
        )

    def after_solve(self, values: Floats) -> Step:
        """The next step, in which these values were found exactly."""
        moved = values != self.values
        return Step(
            kind="solve",
            sweep=self.sweep,
            values=frozen(values),
            change=float(np.abs(values[moved] - self.values[moved]).max(initial=0)),
            policy=self.policy,
            backups=self.backups,
            round=self._next_round,
            evaluated=True,
            note=SOLVED,
        )

    def after_estimate(self, found: Estimate) -> Step:
        """Like `after_solve`, and with the gain if there is one."""
        return replace(self.after_solve(found.values), gain=found.gain, end_value=found.end_value)

    def after_improvement(self, improvement: Improvement) -> Step:
        """The next step, in which the policy was improved."""
        return Step(
            kind="improve",
            sweep=self.sweep,
            values=improvement.values,
            change=0.0,
            policy=Policy.picking(improvement.picks),
            backups=self.backups + len(improvement.picks),
            round=self.round,
            switched=improvement.switched,
            stable=not improvement.switched and not improvement.note,
            note=improvement.note,
            gain=self.gain,
            span=self.span,
            end_value=self.end_value,
        )

    @property
    def _next_round(self) -> int:
        return self.round + 1 if self.kind == "improve" else self.round
