"""A policy that is kept greedy in changing values, without a look at every choice.

Each choice that is not picked has a ceiling on its Q-value. Only those whose ceiling is above the
picked choice's Q-value, its rivals, are worked out again. A picked choice's ceiling is minus
infinity, so that it is no rival.
"""

import numpy as np

from ...base.arrays import EPSILON, Floats, Indices
from ...base.kernel import Kernel
from ...model.mdp import MDP
from ...model.structure import choices_of
from ...model.table import Table
from ..kernels import EXTRA_ROUNDINGS, fill_q_values
from .policy_rows import PolicyRows

PASSES = 10  # A solve takes about as long as this many passes over the model.
CEILING_ROUNDINGS = 4  # allows for the old Q-value, the new one, the rise and their sum


class Greedy:
    """The policy that is greedy in `values`, which are padded. With no `start`, they begin at 0."""

    def __init__(self, mdp: MDP, gamma: float, start: Floats | None) -> None:
        self.mdp, self.gamma = mdp, gamma
        self.work = PASSES * mdp.n_outcomes
        self.endless = mdp.endless
        self.rows = PolicyRows.with_room_for(mdp, self.work)
        self.largest_reward = _magnitude(mdp.table.reward)
        if start is None or not np.isfinite(start).all():
            self.values, self.ceilings = np.zeros(mdp.n_states + 1), mdp.table.reward.copy()
        else:
            self.values = start
            self.ceilings = self._q_values(np.arange(mdp.n_choices, dtype=np.uint32))
        self.size = self.largest_reward + _magnitude(self.values)  # bounds any Q-value's terms
        self.backed_up = np.zeros(mdp.n_states + 1)  # each state's best Q-value
        self.picks = np.full(mdp.n_states, -1, np.int64)
        _pick_best(self.work, mdp.table, self.ceilings, self.picks, self.backed_up)
        self.rows.take(mdp, self.picks, np.flatnonzero(self.picks >= 0))
        self.residual = self._residual()

    @property
    def rounding(self) -> float:
        """The most that rounding can add to a Q-value, and so hide of the residual."""
        return (self.mdp.width + EXTRA_ROUNDINGS) * EPSILON * self.size

    def improve(self, values: Floats) -> None:
        """Become greedy in these values, which must be finite."""
        mdp = self.mdp
        self._raise_ceilings(values)
        self.values, self.backed_up = values, self.rows.backup(self.gamma, values)
        rivals = np.empty(mdp.n_choices + 1, np.uint32)
        count = _list_rivals(self.work, mdp.table, self.ceilings, self.backed_up, rivals)
        rivals, before = rivals[:count], self.picks.copy()
        q = self._q_values(rivals)
        _switch(self.work, mdp.table, rivals, q, self.ceilings, self.picks, self.backed_up)
        self.rows.take(mdp, self.picks, np.flatnonzero(self.picks != before))
        self.residual = self._residual()

    def _residual(self) -> float:
        """Gamma 1 stands for average reward, where what a backup adds to all alike is the gain."""
        added = self.backed_up - self.values
        return float(np.ptp(added[:-1])) / 2 if self.gamma == 1 else _magnitude(added)

    def _q_values(self, choices: Indices) -> Floats:
        mdp, q = self.mdp, np.empty(len(choices))
        visited = mdp.n_outcomes * len(choices) // mdp.n_choices
        arguments = (mdp.table, self.rows.runs, self.gamma, self.values, choices, q)
        fill_q_values.shared(visited, self.work, len(choices), *arguments)
        return q

    def _raise_ceilings(self, values: Floats) -> None:
        """A Q-value rises no more than any value has, nor above its reward and the best value."""
        reached = slice(-1) if self.endless else slice(None)
        rise = (values - self.values)[reached].max()
        highest = values[reached].max()
        old_rounding = self.rounding
        self.size = self.largest_reward + _magnitude(values)
        slack = CEILING_ROUNDINGS * (self.rounding + old_rounding)
        limits = (self.gamma * rise + slack, self.gamma * highest + slack)
        _raise(self.work, self.mdp.table.reward, *limits, self.ceilings)


def _magnitude(numbers: Floats) -> float:
    return float(max(numbers.max(), -numbers.min()))


@Kernel
def _pick_best(table: Table, ceilings: Floats, picks: Indices, backed_up: Floats) -> None:
    """Pick each state's best choice, while the ceilings are the Q-values themselves."""
    for state in range(len(picks)):
        best, leader = -np.inf, -1
        for choice in choices_of(table, state):
            if ceilings[choice] > best:
                best, leader = ceilings[choice], np.int64(choice)  # type: ignore[assignment]
        if leader >= 0:
            picks[state], backed_up[state], ceilings[leader] = leader, best, -np.inf


@Kernel
def _raise(reward: Floats, rise: float, top: float, ceilings: Floats) -> None:
    for choice in range(len(ceilings)):
        ceilings[choice] = min(ceilings[choice] + rise, reward[choice] + top)


@Kernel
def _list_rivals(table: Table, ceilings: Floats, backed_up: Floats, rivals: Indices) -> int:
    """List and count the choices that may beat their state's own."""
    count = 0
    for state in range(len(backed_up) - 1):
        bar = backed_up[state]
        for choice in choices_of(table, state):
            rivals[np.uint32(count)] = choice  # A branch here would often be mispredicted.
            count += ceilings[choice] > bar
    return count


@Kernel
def _switch(
    table: Table, rivals: Indices, q: Floats, ceilings: Floats, picks: Indices, backed_up: Floats
) -> None:
    """Pick each state's best rival, if that is better. The rivals' Q-values are `q`."""
    rival = 0
    for state in range(len(picks)):
        best, leader = backed_up[state], picks[state]
        while rival < len(rivals) and rivals[rival] < table.first_choice[state + 1]:
            choice, value = np.int64(rivals[rival]), q[rival]
            ceilings[choice] = value
            if value > best:
                best, leader = value, choice
            rival += 1
        if leader != picks[state]:
            ceilings[picks[state]], ceilings[leader] = backed_up[state], -np.inf
            picks[state], backed_up[state] = leader, best
