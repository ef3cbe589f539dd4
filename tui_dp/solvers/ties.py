"""Which of the tied best actions to take, so that the policy earns its values."""

import numpy as np

from ..base.arrays import Floats, Indices, Mask
from ..model import graph
from ..model.environment import Environment
from ..model.mdp import MDP
from ..model.policy import tied_states
from . import bellman
from .auto import roughly
from .problem import Problem


def decisive(env: Environment, problem: Problem, values: Floats, best: Mask) -> Indices:
    """The first best choice; but where that could dawdle, the quickest way to success."""
    mdp, gamma = problem.mdp, problem.gamma
    # What a near tie loses in one step adds up over all of them, so the choice is stricter.
    strict = bellman.best_choices(mdp, values, gamma, tie=max(1e-13, bellman.TIE * (1 - gamma)))
    picks = bellman.first_of(mdp, strict)
    tied = tied_states(mdp, best) & np.isfinite(values)
    if not tied.any():
        return picks
    if gamma == 1:
        costly = problem.loops.cost > 1e-9 * np.abs(values[tied]).max(initial=0)
        suspects = tied & (not costly)
    else:
        # Standing still for a step would lose about this much. If that vanishes, ties are blind.
        equal = np.flatnonzero(best & tied[mdp.owner])
        here = values[mdp.owner[equal]]
        loss = np.abs((1 - gamma) * here - mdp.table.reward[equal])
        suspects = np.zeros_like(tied)
        suspects[mdp.owner[equal[loss <= 1e-7 * np.abs(here) + 1e-280]]] = True
    if not suspects.any():
        return picks
    hopeful = graph.ways_to(mdp, mdp.choices_with(env.successes), best) >= 0
    if gamma < 1 and not (hopeful & suspects).any():
        return picks
    choices, race = _race(env, problem, values, best, hopeful)
    steps = roughly(race).values
    quickest = bellman.first_of(race, bellman.best_choices(race, steps, 1.0, tie=1e-12))
    return np.where(quickest >= 0, choices[quickest], picks)


def _race(
    env: Environment, problem: Problem, values: Floats, best: Mask, hopeful: Mask
) -> tuple[Indices, MDP]:
    """The best choices as a model in which a step costs 1, and giving up hope much more."""
    mdp = problem.mdp
    keeps_hope = np.append(hopeful, False)[mdp.table.successor]
    keeps_hope[env.successes] = True
    hope = np.add.reduceat(mdp.table.probability * keeps_hope, mdp.table.first_outcome[:-1])
    allowed = best & hopeful[mdp.owner] & (hope > 0)
    racing = hopeful
    if problem.gamma == 1:
        # Without hope of success one must still get to an end, or to a loop that is free.
        resting = ~hopeful & (problem.loops.rest >= 0) & (values <= 1e-12 * _stakes(mdp))
        hopeless = ~hopeful & ~resting & np.isfinite(values)
        allowed |= best & hopeless[mdp.owner]
        allowed[problem.loops.rest[resting]] = True
        racing = hopeful | hopeless
    choices = np.flatnonzero(allowed)
    kept = mdp.keeping(choices)
    successor = kept.table.successor
    mover = np.repeat(kept.owner, np.diff(kept.table.first_outcome))
    stays_in = np.append(racing, False)[successor] & racing[mover]
    stays_in &= np.append(hopeful, False)[successor] | ~hopeful[mover]
    despair = np.where(hopeful[kept.owner] & (hope[choices] < 1 - 1e-12), 1 - hope[choices], 0)
    return choices, kept.costing(1 + 10 * mdp.n_states * despair, stays_in)


def _stakes(mdp: MDP) -> float:
    """The size of the losses that a value may have cancelled, leaving only rounding."""
    return max(0.0, -float(mdp.table.reward.min()))
