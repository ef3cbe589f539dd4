"""Episodes: a policy played out in the real environment, or else in the model."""

from __future__ import annotations

import random
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple, cast

import numpy as np

from ..base.arrays import Floats, Indices
from ..base.errors import InputError
from ..base.progress import report
from ..model import graph
from ..model.environment import Interpolating
from ..model.mdp import MDP
from ..model.observations import observing
from ..model.policy import Policy
from ..model.simulator import ModelSimulator
from .odds import Plan

# "ended" is for a continuous task that does not say what a win is.
EndReason = Literal["success", "failure", "ended", "step limit", "loop", "gave up"]
Around = tuple[Indices, Floats]  # the states around a real one, and their weights
UNFINISHED = ("step limit", "loop", "gave up")
PATIENCE = 100_000  # With no limit, an episode is given up after this many steps,
STEPS_PER_STATE = 10  # and this many more for each state.
LONGEST_LIMIT = 1_000_000  # An episode under a longer one is played as if it had none.
KEPT_Q_VALUES = 20_000_000  # of a schedule, so that each episode need not work them out again
FAIR_TRIAL = 10  # If the first so many episodes are all given up, the rest get less patience.


class Ending(NamedTuple):
    """How an episode ended or was stopped, with its last state and reward."""

    outcome: EndReason
    state: int
    reward: float


@dataclass(frozen=True)
class Episode:
    states: list[int]  # one more than there are steps
    actions: list[int]
    rewards: list[float]
    outcome: EndReason
    final: float = 0.0  # what was paid for reaching the horizon

    @property
    def steps(self) -> int:
        return len(self.actions)

    @property
    def total(self) -> float:
        """The undiscounted return, with the final payment."""
        return float(sum(self.rewards)) + self.final

    @property
    def ended(self) -> bool:
        return self.outcome not in UNFINISHED

    @property
    def ending(self) -> Ending:
        return Ending(self.outcome, self.states[-1], self.rewards[-1] if self.rewards else 0.0)


def with_names(episode: Episode, mdp: MDP) -> Episode:
    """The episode with names in place of positions. Only users read such a one."""
    states: list[Any] = [mdp.states[state] for state in episode.states]
    actions: list[Any] = [mdp.actions[action] for action in episode.actions]
    return replace(episode, states=states, actions=actions)


def for_user(episode: Episode, mdp: MDP) -> Episode:
    """The episode with costs in place of rewards, in a model of costs. Only users read it."""
    if not mdp.costs:
        return episode
    costs = [mdp.for_user(reward) for reward in episode.rewards]
    return replace(episode, rewards=costs, final=mdp.for_user(episode.final))


def episodes_of(
    plan: Plan, count: int, seed: int, start: int | None = None, stop_loops: bool = False
) -> Iterator[Episode]:
    """Play `count` episodes, from `start` if it is given. Episode i has the seed `seed + i`.

    An episode that can never end is stopped if `stop_loops` is set, or if no step limit would stop
    it soon. Raises InputError for a count below 1 or a negative seed.
    """
    if count < 1 or seed < 0:
        raise InputError("there must be at least 1 episode, and the seed cannot be negative.")
    player = _player(plan, stop_loops)
    given_up = 0
    for number in range(count):
        report("running episodes", number / count)
        if number == given_up == FAIR_TRIAL:
            player.patience //= 100
        episode = player.play(seed + number, start)
        given_up += episode.outcome == "gave up"
        yield episode


def tally(plan: Plan, count: int, seed: int) -> tuple[list[float], Counter[Ending], Floats]:
    """The returns, the number of episodes with each ending, and each state's visits per episode."""
    returns, visits = [], np.zeros(plan.env.mdp.n_states)
    endings: Counter[Ending] = Counter()
    for episode in episodes_of(plan, count, seed):
        returns.append(episode.total)
        endings[episode.ending] += 1
        np.add.at(visits, episode.states, 1 / count)
    return returns, endings, visits


class Actor:
    """Acts on the real environment's observations, just as a rollout does."""

    def __init__(self, plan: Plan) -> None:
        self.mdp, self.world = plan.env.mdp, observing(plan.env)
        self.player, self.dice = _player(plan, stop_loops=False), random.Random(0)

    def act(self, observation: Any, time: int) -> Any:
        states, weights = self.world.states_of(observation)
        state = int(states[weights.argmax()])
        if not self.mdp.choices(state):
            raise InputError(f"the episode is over in state {self.mdp.states[state]!r}.")
        choice = self.player.choose(state, time, self.dice, (states, weights))
        return self.world.real_action(int(self.mdp.action[choice]))


def _player(plan: Plan, stop_loops: bool) -> _Player:
    continuous = isinstance(plan.env.simulator, Interpolating)
    return _ContinuousPlayer(plan) if continuous else _Player(plan, stop_loops)


class _Player:
    def __init__(self, plan: Plan, stop_loops: bool) -> None:
        env, mdp = plan.env, plan.env.mdp
        self.plan, self.model = plan, ModelSimulator(env)
        self.paid_at_end = plan.paid_at_end
        self.patience = PATIENCE + STEPS_PER_STATE * mdp.n_states
        out_of_reach = plan.limit is None or plan.limit > max(LONGEST_LIMIT, self.patience)
        self.limit = None if out_of_reach else plan.limit
        self.absorbing, self.circling = mdp.absorbing, np.zeros(mdp.n_states, bool)
        if isinstance(plan.policy, Policy):
            self.picks = plan.policy.picks(mdp)
            if out_of_reach or (stop_loops and len(env.endings) and plan.horizon is None):
                used = np.zeros(mdp.n_choices, bool)
                used[plan.policy.choices] = True
                self.circling = graph.ways_to(mdp, mdp.choices_with(mdp.endings), used) < 0

    def play(self, seed: int, start: int | None) -> Episode:
        plan, mdp = self.plan, self.plan.env.mdp
        world = plan.env.simulator or self.model
        state = world.reset(seed)
        if start is not None:
            if not world.jump(start):
                world = self.model
                world.reset(seed)
                world.jump(start)
            state = start
        if self.absorbing[state]:
            won = state in plan.env.wins.starts
            return Episode([state], [], [], "success" if won else "failure", self._final(state))
        dice = random.Random(f"policy {seed}")
        absorbing, circling, names = self.absorbing.data, self.circling.data, mdp.action.data
        states, actions, rewards, circled = [state], [], [], set()
        outcome: EndReason = "step limit" if self.limit else "gave up"
        ended = False
        for time in range(self.limit or self.patience):
            if circling[state]:
                if state in circled:
                    outcome = "loop"
                    break
                circled.add(state)
            if time % 10_000 == 9_999:
                report("running an episode")
            choice = self.choose(state, time, dice)
            state, reward, ended = world.step(names[choice])
            states.append(state)
            actions.append(names[choice])
            rewards.append(reward)
            if ended or absorbing[state]:
                outcome = self._outcome(choice, state, reward)
                break
        cut_short = ended or outcome in ("loop", "gave up")
        return Episode(states, actions, rewards, outcome, 0.0 if cut_short else self._final(state))

    def _final(self, state: int) -> float:
        """What the horizon pays here. A state that only loops for free waits for it."""
        if self.paid_at_end is None or not self.plan.env.mdp.choices(state):
            return 0.0
        return float(self.paid_at_end[state])

    def choose(
        self, state: int, time: int, dice: random.Random, around: Around | None = None
    ) -> int:
        """The choice after `time` steps. Only a continuous task asks what is `around`."""
        policy = self.plan.policy
        if not isinstance(policy, Policy):
            return int(policy[len(policy) - 1 - time, state])
        if (choice := self.picks.data[state]) >= 0:
            return choice
        assert policy.chances is not None
        place, luck = bisect_left(policy.choices.data, self.model.columns[0][state]), dice.random()
        beyond = bisect_left(policy.choices.data, self.model.columns[0][state + 1], place)
        while place + 1 < beyond and (luck := luck - policy.chances.data[place]) >= 0:
            place += 1
        return policy.choices.data[place]

    def _outcome(self, choice: int, state: int, reward: float) -> EndReason:
        """Judged by the model's ending that is most like the real one."""
        env = self.plan.env
        unlike = [
            (not (o.ends or env.mdp.absorbing[o.state]), o.state != state, abs(o.reward - reward))
            for o in env.mdp.outcomes(choice)
        ]
        outcome = env.mdp.table.first_outcome[choice] + np.uint32(unlike.index(min(unlike)))
        place = env.successes.searchsorted(outcome)
        return "success" if outcome in env.successes[place : place + 1] else "failure"


class _ContinuousPlayer(_Player):
    """Plays a task whose real state lies between the states of the model."""

    def __init__(self, plan: Plan) -> None:
        super().__init__(plan, stop_loops=False)
        # The real state can move on where the nearest state of the model seems stuck.
        self.absorbing = self.circling = np.zeros(plan.env.mdp.n_states, bool)
        self.tables: dict[int, Floats] = {}  # of Q-values, by the steps left

    def choose(
        self, state: int, time: int, dice: random.Random, around: Around | None = None
    ) -> int:
        """The best interpolated Q-value. A policy that was given acts as at the nearest state."""
        plan, mdp = self.plan, self.plan.env.mdp
        if plan.q_values is None:
            return super().choose(state, time, dice)
        steps_left = 1 if isinstance(plan.policy, Policy) else len(plan.policy) - time
        if (table := self.tables.get(steps_left)) is None:
            # A weight of 0 times minus infinity would be NaN.
            table = np.maximum(plan.q_values(steps_left), -1e300)
            if len(self.tables) * table.size < KEPT_Q_VALUES:
                self.tables[steps_left] = table
        states, weights = around or cast(Interpolating, plan.env.simulator).neighbours()
        worths, choices = (weights @ table[states]).tolist(), mdp.choices(state)
        return max(choices, key=lambda choice: worths[mdp.action[choice]])

    def _outcome(self, choice: int, state: int, reward: float) -> EndReason:
        env = self.plan.env
        if not env.defines_win:
            return "ended"
        always = 0 < len(env.successes) == len(env.mdp.endings)
        return "success" if always or state in env.mdp.target[env.successes] else "failure"
