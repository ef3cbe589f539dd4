"""A policy beside the best one: what it loses in all, and where.

A loss is never negative, whether the model has rewards or costs.
"""

import numpy as np

from ..base.arrays import Floats, Mask, frozen
from ..model.policy import Policy
from ..solvers import kernels
from ..solvers.criteria import with_end_value
from .valuation import Valuation


def loss_in_all(best: Valuation, own: Valuation) -> float:
    """From the start, or a step under the average. `own` holds the policy's true values."""
    if best.solver_gain is not None and own.solver_gain is not None:
        most, earned = best.solver_gain, own.solver_gain
    else:
        most, earned = best.env.at_start(best.solver_values), best.env.at_start(own.solver_values)
    if most == earned or most - earned <= best.error_bound + own.error_bound:
        return 0.0
    return float(most - earned)


def loss_by_state(best: Valuation, best_choices: Mask, policy: Policy) -> Floats:
    """What is lost by following the policy for one step, and the best one from then on."""
    mdp, choices = with_end_value(best.problem.mdp, best.end_value), policy.choices
    q_values = kernels.choice_q_values(mdp, best.ahead, best.gamma, np.arange(mdp.n_choices))
    most, owners = mdp.greatest_by_state(q_values), mdp.owner[choices]
    departs = ~best_choices[choices] & (q_values[choices] < most[owners])
    losses = most[owners[departs]] - q_values[choices[departs]]
    if policy.chances is not None:
        losses *= policy.chances[departs]
    return frozen(np.bincount(owners[departs], losses, mdp.n_states).astype(float))
