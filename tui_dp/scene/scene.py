"""One place in a run, or a finished result: all that any output shows of it."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cache, cached_property, lru_cache
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np

from ..base.arrays import Floats, Indices, Mask, entries_of, frozen
from ..base.kernel import Kernel
from ..model.environment import Environment
from ..model.mdp import MDP
from ..model.policy import Policy
from ..results.odds import Plan
from ..results.regret import loss_by_state
from ..results.solution import Solution, optimum_of
from ..solvers import kernels
from ..solvers.criteria import Criterion, with_end_value
from ..solvers.experience import greedy_in, values_of
from ..solvers.method import Method
from ..solvers.step import Step
from .time_left import TimeLeft, is_quick_to_plan, whole_horizon

if TYPE_CHECKING:
    from .findings import Findings

Quantity = Literal[
    "policy", "values", "Q-values", "change", "true error", "long run", "time left", "departures"
]
COMMON_QUANTITIES = ("policy", "values", "Q-values", "change", "true error")  # of any criterion
SIZES = ("change", "true error", "long run", "departures")  # Their scales start at 0.
LEFT_OVER = 1e-7  # A Q-value that is left with so small a share of the gain is shown as 0.
MOST_REMEMBERED = 50_000  # states, which is more than a screen shows


class Arrows(NamedTuple):
    """The arrows to draw. `shown` and `taken` have a row a state, and a column an action."""

    shown: Mask
    taken: Mask  # the one among them that the policy takes, once that is settled
    all_tie: Mask  # for each state
    changed: Mask  # for each state

    @property
    def settled(self) -> Mask:
        """The states in which the policy has taken one of the arrows."""
        return np.asarray(self.taken.any(axis=1))

    @property
    def undecided(self) -> Mask:
        """The states in which all actions tie, and none is taken yet."""
        return self.all_tie & ~self.settled

    @property
    def lead(self) -> Indices:
        """Each state's action where only one can be drawn: the one taken, or else the first."""
        if not self.shown.size:
            return np.full(len(self.shown), -1)
        return np.asarray((self.shown.astype(np.uint8) + self.taken).argmax(axis=1))


class ShownActions:
    """The arrows of all states at once. They are kept by choice, as the actions may be many."""

    def __init__(self, env: Environment, marked: Mask, picks: Indices, converged: bool) -> None:
        self.mdp = mdp = env.mdp
        self.marked = marked
        counts = np.bincount(mdp.owner[marked], minlength=mdp.n_states)
        self.acts: Mask = (counts > 0) & ~mdp.absorbing  # the states that have an action to show
        self.tied: Mask = self.acts & (counts > 1)
        # Where all tie, the first would pass for a choice early in a run, or in a very small cell.
        misleads = env.is_continuous or not converged
        self.undecided: Mask = self.tied & (counts == np.diff(mdp.table.first_choice)) & misleads
        self.policy = np.where(self.acts & ~self.undecided, mdp.actions_of(picks), -1)

    def actions_at(self, state: int) -> list[int]:
        mdp = self.mdp
        return [int(mdp.action[choice]) for choice in mdp.choices(state) if self.marked[choice]]


@dataclass(frozen=True, eq=False)
class Scene:
    """Each part is worked out when it is first read, and most only for the states asked for."""

    env: Environment
    criterion: Criterion
    method: Method
    step: Step
    before: Step | None = None
    cursor: int | None = None  # how many of the step's backups are made, if not all
    truth: Floats | None = None
    solution: Solution | None = None  # settles the near ties, at the end of a run
    caveat: str = ""  # says so if there is no `truth` to be had
    findings: Findings | None = None  # if the run is of the user's own function
    _scales: dict[str, tuple[float, float]] = field(default_factory=dict)

    @classmethod
    def of(cls, solution: Solution) -> Scene:
        """The scene of a result."""
        step = solution.step or Step(
            kind="solve",
            sweep=0,
            values=solution.solver_values,
            change=0.0,
            stop=solution.stop,
            gain=solution.solver_gain,
            end_value=solution.end_value,
        )
        return cls(
            solution.env, solution.problem.criterion, solution.method, step, solution=solution
        )

    @property
    def gamma(self) -> float:
        return self.criterion.gamma

    @property
    def stationary(self) -> bool:
        """False if the best actions depend on the time left, and so look at the step before."""
        return self.criterion.stationary

    def offers(self, quantity: Quantity) -> bool:
        """Whether this run can show it. The time left must also be quick to find."""
        if quantity == "departures":
            return self.scores_an_agent
        if quantity not in self.criterion.quantities:
            return quantity in COMMON_QUANTITIES
        if horizon := self.criterion.horizon:
            return self.method.definition.optimises and is_quick_to_plan(self.env.mdp, horizon)
        return True

    @property
    def gain(self) -> float | None:
        """The average reward or cost a step, in the user's terms, once there is an estimate."""
        return None if self.step.gain is None else self.env.mdp.for_user(self.step.gain)

    @cached_property
    def picks(self) -> Indices:
        """Each state's choice, where only one of its arrows can be shown."""
        mdp, policy = self.env.mdp, self.step.policy
        if self.follows_policy and policy and policy.chances is None:
            return policy.picks(mdp)
        if self.solution:
            return self.solution.picks
        if self.learnt is not None:
            return kernels.first_of(mdp, self._greedy)
        return kernels.first_of(
            mdp, self.criterion.best_choices(mdp, self.values, self.step.end_value)
        )

    @cached_property
    def policy(self) -> Policy:
        """What a rollout from here follows, if that does not depend on the time left."""
        if self.plays_policy and self.step.policy:
            return self.step.policy
        return Policy.picking(self.picks)

    @property
    def plan(self) -> Plan:
        """What a rollout from here follows. Under a horizon, it needs the `solution`."""
        if self.solution:
            plan = self.solution.plan
        else:
            plan = Plan(self.env, self.policy, q_values=cache(lambda _: self._q_table()))
        if self.plays_policy and self.step.policy:
            return replace(plan, policy=self.step.policy, q_values=None)
        return plan

    def _q_table(self) -> Floats:
        """In rewards, with a row for each state and a column for each action."""
        mdp = self._judged(self.step)
        table = kernels.q_table(mdp, self.values, self.gamma)
        if self.learnt is not None:
            table[mdp.owner, mdp.action] = self.learnt
        return table

    @cached_property
    def long_run(self) -> Floats:
        """The share of time that `policy` spends in each state, from the start."""
        from ..solvers.average.long_run import long_run

        return long_run(self.env.mdp, self.policy, self.env.start_chances)

    @property
    def scores_an_agent(self) -> bool:
        """Whether the run evaluates a policy of the user's. The uniform one is the textbook's."""
        method = self.method
        is_evaluated = not (method.definition.optimises or method.definition.answers_with_policy)
        is_uniform = isinstance(method.policy, str) and method.policy == "uniform"
        return is_evaluated and method.policy is not None and not is_uniform

    @property
    def regret(self) -> float | None:
        """What that policy loses in all, or else a learner's greedy one, once the run is over."""
        is_scored = self.scores_an_agent or self.learnt is not None
        return self.solution.regret if self.solution and is_scored else None

    @cached_property
    def departures(self) -> Floats | None:
        """What that policy's action loses in each state, beside the best action."""
        if not (self.scores_an_agent and self.step.policy):
            return None
        if self.solution and self.before is None:
            return self.solution.departures
        return _remembered_departures(self.env, self.gamma, self.method, self.step.policy)

    @property
    def time_left(self) -> TimeLeft:
        """The policy for each number of steps left, if the scene `offers` that."""
        return whole_horizon(self.env.mdp, self.criterion)

    def _judged(self, step: Step) -> MDP:
        """The model by which the step judges actions. Under the average, an end has a value."""
        return with_end_value(self.env.mdp, step.end_value)

    @cached_property
    def values(self) -> Floats:
        return self.step.values if self.cursor is None else self.values_after(self.cursor)

    @cached_property
    def user_values(self) -> Floats:
        """All the values in the user's terms, so they may be costs."""
        return self.numbers("values", slice(None))

    def is_trapped(self, states: int | Indices | slice) -> Mask:
        """Whether each has no sure way to an end, and so is infinitely bad."""
        trapped: Mask = self.values[states] == -np.inf
        return trapped

    @cached_property
    def trapped(self) -> Mask:
        return self.is_trapped(slice(None))

    @cached_property
    def previous(self) -> Floats:
        if self.cursor is not None:
            return self.values_after(self.cursor - 1)
        return (self.before or self.step).values

    @property
    def ahead(self) -> Floats:
        """The values that actions are judged by. With k steps left, they are those for k - 1."""
        if self.stationary:
            return self.values
        if self.before:
            return self.before.values
        return self.solution.ahead if self.solution else self.values

    def values_after(self, backups: int) -> Floats:
        """The values part of the way through this step."""
        assert self.before
        if (learnt := self._learnt_after(backups)) is not None:
            return values_of(self.env.mdp, learnt)
        step, values = self.step, self.before.next_input.copy()
        if step.moves:
            values[self.updated_states[:backups]] = step.moves.new[:backups]
        elif step.log is None:
            values[:backups] = step.values[:backups]
        else:
            values[step.log.states[:backups]] = step.log.values[:backups]
        return values

    @property
    def backed_up(self) -> int | None:
        """The state whose single backup was just made."""
        if self.cursor is None:
            return None
        return int(self.updated_states[self.cursor - 1])

    @cached_property
    def updated_states(self) -> Indices:
        """The state of each of the step's single backups or updates, in order."""
        step, mdp = self.step, self.env.mdp
        if step.moves:
            return mdp.owner[mdp.choice_of(step.moves.outcomes)]
        return step.log.states if step.log else np.arange(mdp.n_states)

    @property
    def updates_a_move(self) -> int:
        return 1 + int(self.method.learning_options.get("planning", 0))

    @cached_property
    def learnt(self) -> Floats | None:
        """A learner's Q-table as it stands, by choice and in rewards."""
        return self.step.q if self.cursor is None else self._learnt_after(self.cursor)

    def _learnt_after(self, updates: int) -> Floats | None:
        before, moves = self.before, self.step.moves
        if not (before and moves) or before.q is None:
            return None
        q = before.q.copy()
        q[self.env.mdp.choice_of(moves.outcomes[:updates])] = moves.new[:updates]
        return q

    @cached_property
    def _greedy(self) -> Mask:
        assert self.learnt is not None
        return greedy_in(self.env.mdp, self.learnt)

    def numbers(self, quantity: Quantity, states: Indices | slice) -> Floats:
        """This quantity for these states, in the user's terms. NaN where it is not known yet."""
        if quantity == "long run":
            return self.long_run[states]
        values = self.values[states]
        if quantity == "departures":
            known = self.departures
            return np.full(len(values), np.nan) if known is None else known[states]
        if quantity not in ("change", "true error"):
            return self.env.mdp.for_user(self._without_rounding(values, states))
        other = self.previous if quantity == "change" else self.truth
        if other is None:
            return np.full(len(values), np.nan)
        with np.errstate(invalid="ignore"):
            gap = np.where(values == other[states], 0.0, values - other[states])
        return self.env.mdp.for_user(gap) if quantity == "change" else np.abs(gap)

    def _without_rounding(self, values: Floats, states: Indices | slice) -> Floats:
        """Where a state's rewards cancel what follows, the sum may miss 0 in its last digit."""
        is_tiny = (values != 0) & (np.abs(values) < LEFT_OVER)
        if not is_tiny.any():
            return values
        return np.where(is_tiny & (np.abs(values) < _rounding(self.env.mdp)[states]), 0.0, values)

    def old_and_new(self, state: int) -> tuple[float, float]:
        """The state's value before and after the last step, in the user's terms."""
        mdp = self.env.mdp
        return mdp.for_user(float(self.previous[state])), mdp.for_user(float(self.values[state]))

    def q_values(self, choices: Indices) -> Floats:
        """These choices by a learner's table, or else by the values `ahead` less any gain.

        They are in the user's terms.
        """
        if self.learnt is not None:
            return self.env.mdp.for_user(self.learnt[choices])
        q_values = kernels.choice_q_values(self._judged(self.step), self.ahead, self.gamma, choices)
        return self.env.mdp.for_user(self.less_gain(q_values))

    def less_gain(self, q_values: Floats) -> Floats:
        """With the gain taken off, a state's best Q-value ends at its relative value."""
        if not (gain := self.step.gain):
            return q_values
        return np.where(np.abs(q_values - gain) <= LEFT_OVER * abs(gain), 0.0, q_values - gain)

    def scale(self, quantity: Quantity) -> tuple[float, float]:
        """The range that the colours span. Terminal states have no say in it."""
        if self.offers("time left"):  # The arrows read it, and the screen must find it ready.
            _ = self.time_left.used
        quantity = quantity if quantity in SIZES else "values"
        if quantity not in self._scales:
            numbers = self.numbers(quantity, slice(None))
            numbers = numbers if quantity == "values" else np.abs(numbers)
            low, high = _extent(len(numbers), frozen(numbers[:]), self.env.numbered)
            self._scales[quantity] = (low if quantity == "values" else 0.0, high)
        return self._scales[quantity]

    @property
    def follows_policy(self) -> bool:
        """Whether the arrows are those of the policy being evaluated, rather than greedy ones."""
        policy = self.step.policy
        own = policy is not None and policy.chances is None
        if self.method.definition.answers_with_policy:  # even at the end, where it may be wrong
            return own or self.has_own_policy
        return own and not (self.step.stop and self.method.definition.optimises)

    @property
    def has_own_policy(self) -> bool:
        """Whether the step's policy is one that the user's function has found."""
        algorithm = self.method.definition
        return bool(algorithm.answers_with_policy and algorithm.optimises and self.step.policy)

    @property
    def plays_policy(self) -> bool:
        """Whether a rollout follows the policy being evaluated, rather than greedy actions.

        It follows the arrows, except that a random policy which the user gave is played as it is.
        """
        given = self.method.policy is not None and not self.method.definition.optimises
        return self.follows_policy or given

    def arrows(self, states: Indices) -> Arrows:
        """The best actions of these states, or those of the policy being evaluated."""
        if len(states) > MOST_REMEMBERED:
            return self._arrows(states)
        return _remembered_arrows(self, states.astype(np.int64).tobytes())

    @cached_property
    def actions(self) -> ShownActions:
        """The same for all the states."""
        mdp = self.env.mdp
        marked = self._marks(np.arange(mdp.n_states), np.arange(mdp.n_choices))
        return ShownActions(self.env, marked, self.picks, self.step.converged)

    def _marks(self, states: Indices, choices: Indices) -> Mask:
        """Which of the choices, all those of these states, have an arrow."""
        if self.solution and not self.follows_policy:
            return self.solution.best[choices]
        if self.learnt is not None:
            return self._greedy[choices]
        return self._marks_at(self.step, self.ahead, states, choices)

    def _earlier_marks(self, before: Step, states: Indices, choices: Indices) -> Mask:
        """The same before the last step, or the last single backup."""
        learnt = before.q if self.cursor is None else self._learnt_after(self.cursor - 1)
        if learnt is not None:
            return greedy_in(self.env.mdp, learnt)[choices]
        earlier = before if self.cursor is None else self.step
        return self._marks_at(earlier, self.previous, states, choices)

    def _marks_at(self, step: Step, values: Floats, states: Indices, choices: Indices) -> Mask:
        if step.policy and (step.policy.chances is None or self.has_own_policy):
            own = step.policy.choices
            return np.asarray(own[own.searchsorted(choices).clip(max=len(own) - 1)] == choices)
        if values is step.values and len(states) <= MOST_REMEMBERED:
            key = states.astype(np.int64).tobytes()
            return _remembered_best(self.env.mdp, self.gamma, step, key)
        return kernels.best_choices(self._judged(step), values, self.gamma, states)[choices]

    def _arrows(self, states: Indices) -> Arrows:
        mdp = self.env.mdp
        choices, counts = entries_of(mdp.table.first_choice, states)
        rows, marks = np.repeat(np.arange(len(states)), counts), self._marks(states, choices)
        shown, taken = np.zeros((2, len(states), mdp.n_actions), bool)
        shown[rows, mdp.action[choices]] = marks
        changed = np.zeros(len(states), bool)
        if self.solution and not self.follows_policy:
            if self.solution.converged:
                taken[rows, mdp.action[choices]] = self.picks[states][rows] == choices
        elif self.before and self.stationary:
            changed[rows[marks != self._earlier_marks(self.before, states, choices)]] = True
        if self.before and self.step.sweep > 1 and self.offers("time left"):
            earlier_actions, actions = self.time_left.actions[self.step.sweep - 2 :][:2, states]
            changed = actions != earlier_actions
        all_tie = counts > 1
        all_tie[rows[~marks]] = False
        return Arrows(shown, taken, all_tie, changed)

    @property
    def where(self) -> str:
        """The place in the run, in words."""
        step = self.step
        parts = self.method.definition.describe_step(step)
        if self.cursor is not None and step.moves:
            moves_before, planned = divmod(self.cursor - 1, self.updates_a_move)
            parts += [f"move {moves_before + 1:,}"] + [f"replay {planned:,}"] * bool(planned)
        elif self.cursor is not None:
            parts.append(f"backup {self.cursor:,}")
        elif step.stop:
            parts.append("converged" if step.converged else "stopped")
        return " · ".join(parts) or "not solved yet"


@lru_cache(1)
def _rounding(mdp: MDP) -> Floats:
    """For each state, the most that rounding leaves of a sum of rewards like its own."""
    return 1e-13 * mdp.greatest_by_state(np.abs(mdp.table.reward), if_none=0.0)


@lru_cache(maxsize=2)  # They are the same at every step of a run.
def _remembered_departures(
    env: Environment, gamma: float, method: Method, policy: Policy
) -> Floats | None:
    optimum = optimum_of(env, gamma, method)
    return loss_by_state(optimum, optimum.best, policy) if optimum else None


@lru_cache(maxsize=2)  # Moving the selection draws the same states again.
def _remembered_arrows(scene: Scene, states: bytes) -> Arrows:
    return scene._arrows(np.frombuffer(states, np.int64))


@lru_cache(maxsize=6)  # Each step is compared with the one before, which has just been drawn.
def _remembered_best(mdp: MDP, gamma: float, step: Step, key: bytes) -> Mask:
    states = np.frombuffer(key, np.int64)
    best = kernels.best_choices(with_end_value(mdp, step.end_value), step.values, gamma, states)
    return frozen(best[entries_of(mdp.table.first_choice, states)[0]])


@Kernel
def _extent(numbers: Floats, counted: Mask) -> tuple[float, float]:
    """The least and the greatest of the finite numbers that count, in one pass."""
    low, high = np.inf, -np.inf
    for state in range(len(numbers)):
        number = numbers[state]
        if low <= number <= high:  # Most are, and asking this first halves the time.
            continue
        if counted[state] and abs(number) < np.inf:
            low, high = min(low, number), max(high, number)
    return (low, high) if low <= high else (0.0, 0.0)
