"""Modified policy iteration for discounted models that never end, or have long rows.

At gamma 1 it finds the relative values of average reward, in a model that never ends.
"""

import numpy as np

from ...base.arrays import EPSILON, Floats
from ...model.mdp import MDP
from ..kernels import TINY
from .evaluation import LEAST_PATIENCE, Evaluation
from .greedy import Greedy
from .outward import MAX_WIDTH

MAX_ROUNDS = 40  # Most models take 5 to 20. One that takes more is better off with another method.
LONG_PATIENCE = 40  # turns for a digit; slower sweeps lose to linear solves
MAX_STALLS = 4  # Stalled values still improve the policy, and so save linear solves later.
FEW_ACTIONS = 14  # With more, `outward` spends longer on its improvements than on its sweeps.
ROUGH = 0.1  # Each evaluation gains at least a digit, or the improvements would cost more than it.
SWEEP_NOISE = 4 * EPSILON  # Rounding alone makes a sweep change the values by this share.
RESIDUAL_NOISE = 6 * SWEEP_NOISE  # Sweeps that are down to their noise may leave this residual.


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
    evaluation = Evaluation(policy.rows, gamma, mdp.endless, patience)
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
