"""Modified policy iteration for discounted models that never end, or have long rows.

At gamma 1 it finds the relative values of average reward, in a model that never ends.
"""

from __future__ import annotations

import numpy as np

from ...base.arrays import EPSILON, Floats, Indices
from ...base.kernel import Kernel, expect
from ...model.mdp import MDP
from ...model.structure import choices_of
from ...model.table import Table
from ..kernels import EXTRA_ROUNDINGS, TINY, fill_q_values
from .extrapolation import LEAST_PATIENCE, ExtrapolatedSweeps
from .outward import MAX_WIDTH
from .policy_rows import PolicyRows

MAX_ROUNDS = 40  # Most models take 5 to 20. One that takes more is better off with another method.
LONG_PATIENCE = 40  # turns for a digit; slower sweeps lose to linear solves
MAX_STALLS = 4  # Stalled values still improve the policy, and so save linear solves later.
FEW_ACTIONS = 14  # With more, `outward` spends longer on its improvements than on its sweeps.
ROUGH = 0.1  # Each evaluation gains at least a digit, or the improvements would cost more than it.
SWEEP_NOISE = 4 * EPSILON  # Rounding alone makes a sweep change the values by this share.
RESIDUAL_NOISE = 6 * SWEEP_NOISE  # Sweeps that are down to their noise may leave this residual.
PASSES = 10  # A solve takes about as long as this many passes over the model.
CEILING_ROUNDINGS = 4  # allows for the old Q-value, the new one, the rise and their sum


def mixing(mdp: MDP, gamma: float, goal: float, start: Floats | None) -> tuple[Floats, float]:
    """Padded values and their residual. Stops at the `goal`, at rounding, or when too slow."""
    policy = mixed_policy(mdp, gamma, goal, start)
    return policy.values, policy.residual + policy.rounding


def mixed_policy(mdp: MDP, gamma: float, goal: float, start: Floats | None) -> Greedy:
    """The greedy policy, with its values, at which `mixing` stops."""
    policy = Greedy(mdp, gamma, start)
    patience, stalls_left = LONG_PATIENCE, MAX_STALLS
    if _is_like_a_grid(mdp):
        patience, stalls_left = LEAST_PATIENCE, 0
    evaluation = ExtrapolatedSweeps(policy.rows, gamma, mdp.endless, patience)
    # A start counts as a round that began as far off as the values are large.
    last_residual = policy.residual if start is None else policy.size
    for _ in range(MAX_ROUNDS):
        if is_solved(policy, goal):
            break
        aim, last_residual = _aim(policy, last_residual, goal), policy.residual
        with np.errstate(all="ignore"):  # Values that overflow are dropped below.
            values, settled = evaluation.run(policy.values, policy.backed_up, aim)
        if not settled:
            stalls_left -= 1
        if stalls_left < 0 or not np.isfinite(values).all():
            break
        policy.improve(values)
    return policy


def _is_like_a_grid(mdp: MDP) -> bool:
    """Whether `outward` does better than sweeps that stall. It looks at every choice each round."""
    return mdp.width <= MAX_WIDTH and mdp.n_choices <= FEW_ACTIONS * mdp.n_states


def is_solved(policy: Greedy, goal: float) -> bool:
    """Whether the residual is within the goal, or is only rounding."""
    is_noise = policy.residual <= RESIDUAL_NOISE * policy.size
    return is_noise or policy.residual + policy.rounding <= goal


def _aim(policy: Greedy, last_residual: float, goal: float) -> float:
    """How small a sweep's change must be to end the next evaluation.

    Policy iteration is Newton's method, and exact values are wasted until it closes in. So the
    share of the residual to leave is the square of the share that the last round left, as in
    Eisenstat and Walker (1996), choice 2.
    """
    pace = min(policy.residual / last_residual, 1.0)
    aim = max(pace**2 * policy.residual, goal)
    return max(min(aim, ROUGH * policy.residual), SWEEP_NOISE * policy.size, TINY)


class Greedy:
    """The policy that is greedy in `values`, which are padded. With no `start`, they begin at 0.

    Each choice that is not picked has a ceiling on its Q-value. Only those whose ceiling is above
    the picked choice's Q-value, its rivals, are worked out again. A picked choice's ceiling is
    minus infinity, so that it is no rival.
    """

    def __init__(self, mdp: MDP, gamma: float, start: Floats | None) -> None:
        self.mdp, self.gamma = mdp, gamma
        expect(PASSES * mdp.n_outcomes)
        self.endless = mdp.endless
        self.rows = PolicyRows.with_room_for(mdp)
        self.largest_reward = _magnitude(mdp.table.reward)
        if start is None or not np.isfinite(start).all():
            self.values, self.ceilings = np.zeros(mdp.n_states + 1), mdp.table.reward.copy()
        else:
            self.values = start
            self.ceilings = self._q_values(np.arange(mdp.n_choices, dtype=np.uint32))
        self.size = self.largest_reward + _magnitude(self.values)  # bounds any Q-value's terms
        self.backed_up = np.zeros(mdp.n_states + 1)  # each state's best Q-value
        self.picks = np.full(mdp.n_states, -1, np.int64)
        _pick_best(mdp.n_choices, mdp.table, self.ceilings, self.picks, self.backed_up)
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
        count = _list_rivals(mdp.n_choices, mdp.table, self.ceilings, self.backed_up, rivals)
        rivals, before = rivals[:count], self.picks.copy()
        q = self._q_values(rivals)
        _switch(mdp.n_choices, mdp.table, rivals, q, self.ceilings, self.picks, self.backed_up)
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
        fill_q_values.shared(visited, len(choices), *arguments)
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
        _raise(self.mdp.n_choices, self.mdp.table.reward, *limits, self.ceilings)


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
