"""Which of the tied best actions to take, so that the policy earns its values."""

from collections.abc import Callable

import numpy as np

from ...base.arrays import EPSILON, Floats, Indices, Mask
from ...base.progress import report
from ...model import graph
from ...model.environment import Environment
from ...model.mdp import MDP
from ...model.policy import Policy, tied_states
from .. import kernels, linear
from ..criteria import Problem, Total
from ..estimate import TOLERANCE
from .prompt import SHORTFALL, STRICTEST_TIE, prompt_policy
from .rational import solve_in_fractions
from .solver import optimum, solve_coarsely, without_traps

ROUNDING = 1e-12  # a relative difference that a long sum's rounding can explain
NEGLIGIBLE = 1e-9  # Ten times the tie margin: a relative cost below this may hide in a tie.
VISIBLE_LOSS = 1e-7  # A step that loses a smaller share of the value may pass for a tie.
UNDERFLOW = 1e-280  # Near `kernels.TINY`, all actions tie whatever they lose.
DESPAIR_STEPS = 10  # for each state; giving up hope costs this, more than any detour


def decisive(env: Environment, problem: Problem, find_best: Callable[[], Mask]) -> Indices:
    """A choice for each state. `find_best` marks the best ones, and refines the values if need be.

    It is the first best choice, unless following those could wander without getting anywhere.
    Then it is the best choice that reaches success soonest.
    """
    if problem.optimum is None:
        best = find_best()
        if problem.optimum is None:  # No choice comes near to a best one.
            return kernels.first_of(problem.mdp, best)
    if problem.criterion.relative:
        return _on_average(env, problem)
    values = problem.optimum.values
    is_any_end_good = problem.gamma == 1 and problem.criterion.takes_maximum and not env.defines_win
    if is_any_end_good and (picks := prompt_policy(problem.mdp, values)) is not None:
        return picks
    return _soonest(env, problem, values, find_best())


def best_policy(env: Environment, problem: Problem) -> Indices:
    """Solve a problem of totals, and give its `decisive` choices."""
    values = optimum(problem).values
    return decisive(env, problem, lambda: kernels.best_choices(problem.mdp, values, 1.0))


def _soonest(env: Environment, problem: Problem, values: Floats, best: Mask) -> Indices:
    mdp, gamma = problem.mdp, problem.gamma
    tied = tied_states(mdp, best)
    # What a near tie loses in one step adds up over all of them, so the choice is stricter.
    tie = max(STRICTEST_TIE, kernels.TIE * (1 - gamma))
    strict = kernels.best_choices(mdp, values, gamma, np.flatnonzero(tied), tie, noise=EPSILON)
    picks = kernels.first_of(mdp, np.where(tied[mdp.owner], strict, best))
    tied &= np.isfinite(values)
    if not tied.any():
        return picks
    loops = problem.loops
    if loops:
        costly = loops.cost > NEGLIGIBLE * np.abs(values[tied]).max(initial=0)
        suspects = np.zeros_like(tied) if costly else tied
        # Beside a value of a million steps' rewards, a tie can hide what one step loses.
        hidden = np.abs(mdp.table.reward[picks[tied]]) < SHORTFALL * np.abs(values[tied])
        if costly and hidden.any():
            return _earning(problem, values, picks)
    else:
        # Standing still for a step would lose about this much. If that vanishes, ties are blind.
        equal = np.flatnonzero(best & tied[mdp.owner])
        here = values[mdp.owner[equal]]
        loss = np.abs((1 - gamma) * here - mdp.table.reward[equal])
        suspects = np.zeros_like(tied)
        suspects[mdp.owner[equal[loss <= VISIBLE_LOSS * np.abs(here) + UNDERFLOW]]] = True
    if suspects.any():
        if mdp.table.reward.min() < 0 < mdp.table.reward.max():  # Huge ones may cancel.
            best = best & kernels.best_choices(mdp, values, gamma, noise=EPSILON)
        hopeful = graph.ways_to(mdp, mdp.choices_with(env.successes), best) >= 0
        if loops or (hopeful & suspects).any():
            choices, race = _race(env, problem, values, best, hopeful)
            steps = solve_coarsely(race).values
            quickest = kernels.first_of(race, kernels.best_choices(race, steps, 1.0, tie=ROUNDING))
            picks = np.where(quickest >= 0, choices[quickest], picks)
    losses_add_up = suspects.any() if loops else SHORTFALL * (1 - gamma) < kernels.TIE / 10
    return _earning(problem, values, picks) if losses_add_up else picks


def _on_average(env: Environment, problem: Problem) -> Indices:
    """Any best choices earn the gain, but staying for ever may miss what the values count."""
    picks = optimum(problem).picks
    if picks is not None:
        return picks
    # The gain is 0, and the values came from the totals.
    return best_policy(env, Problem(problem.mdp, Total()))


def _earning(problem: Problem, values: Floats, picks: Indices) -> Indices:
    """The same policy, improved in the states where it earns less than their values.

    Near gamma 1 nothing limits how often a near tie's small loss is paid. The policy's own values
    show what that adds up to, even if it is minus infinity.
    """
    mdp, gamma = problem.mdp, problem.gamma
    rounding = kernels.NOISE * mdp.greatest_by_state(np.abs(mdp.table.reward), 0.0)
    enough = values - SHORTFALL * np.abs(values) - np.minimum(rounding, TOLERANCE) - UNDERFLOW

    def earned_by(picks: Indices) -> Floats:
        report("checking the policy")
        return linear.evaluate(Policy.picking(picks).chain(mdp), gamma).values

    earned, tried = earned_by(picks), {hash(picks.tobytes())}
    while (falls_short := earned < enough).any():
        # The first two are greedy to the last digit. The third knows the ways out of loops.
        proposals = (
            _sharply_greedy(mdp, values, gamma),
            _sharply_greedy(mdp, earned, gamma),
            problem.criterion.improve(problem, picks, earned)[0],
        )
        for proposal in proposals:
            changed = np.where(falls_short, proposal, picks)
            if (key := hash(changed.tobytes())) in tried:
                continue
            tried.add(key)
            now_earned = earned_by(changed)
            if (now_earned >= np.minimum(enough, earned - NEGLIGIBLE * np.abs(earned))).all():
                picks, earned = changed, now_earned
                break
        else:
            return _by_fractions(problem, picks)
    return picks


def _by_fractions(problem: Problem, picks: Indices) -> Indices:
    """The last resort, for a loss that no single step shows. Trapped states keep their choice."""
    safe, choices = without_traps(problem)
    start = np.where(np.diff(safe.mdp.table.first_choice), choices.searchsorted(picks), -1)
    exact = solve_in_fractions(safe, start)
    return np.where(exact.picks < 0, picks, choices[exact.picks]) if exact else picks


def _sharply_greedy(mdp: MDP, values: Floats, gamma: float) -> Indices:
    """Greedy in how much each choice changes the value, which shows what a huge Q-value hides."""
    gains, _ = kernels.advantages(mdp, values, gamma)
    gains[np.isnan(gains)] = -np.inf  # from minus infinity on both sides
    return kernels.first_of(mdp, gains == mdp.greatest_by_state(gains)[mdp.owner])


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
    if loops := problem.loops:
        # Without hope of success one must still get to an end, or to a loop that is free.
        resting = ~hopeful & (loops.rest >= 0) & (values <= ROUNDING * _stakes(mdp))
        hopeless = ~hopeful & ~resting & np.isfinite(values)
        allowed |= best & hopeless[mdp.owner]
        allowed[loops.rest[resting]] = True
        racing = hopeful | hopeless
    choices = np.flatnonzero(allowed)
    kept = mdp.keeping(choices)
    successor = kept.table.successor
    mover = kept.sources()
    stays_in = np.append(racing, False)[successor] & racing[mover]
    stays_in &= np.append(hopeful, False)[successor] | ~hopeful[mover]
    despair = np.where(hopeful[kept.owner] & (hope[choices] < 1 - ROUNDING), 1 - hope[choices], 0)
    return choices, kept.costing(1 + DESPAIR_STEPS * mdp.n_states * despair, stays_in)


def _stakes(mdp: MDP) -> float:
    """The size of the losses that a value may have cancelled, leaving only rounding."""
    return max(0.0, -float(mdp.table.reward.min()))
