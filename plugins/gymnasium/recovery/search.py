"""Finding every state and its outcomes, and whether the observation really is the state.

The first snapshot that shows an observation gives its outcomes. Later ones are stepped too, and
must have the same outcomes: first those with a new value of some attribute, then any others. If
they are too many, as with a counter, long episodes reach those that lie far from the start.
"""

import heapq
import math
import random
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import count
from typing import Any, NamedTuple

import numpy as np

import tui_dp

from .. import real
from ..clock import Clock, TruncationError
from ..copies import copied
from ..rooms import Rooms
from .draws import MAX_BRANCHES, TooManyBranches, Unlistable
from .generators import StandIns, is_unused, state_of
from .snapshots import Rewindable, Snapshot

MAX_STATES, MAX_STEPS = 20_000, 3_000_000
MAX_SAMPLED_STEPS = 1_000_000
RESETS = 500  # if they are sampled
SURE_VALUES = 2  # of each attribute, that are tried in every state
SPARE_STEPS = 5000  # for trying further snapshots, and as many again for long episodes
NOTHING_NEW = 1000  # the rank of a snapshot whose values have all been tried, but not together
SPARE_STEPS_FOR_DRAWS = 200_000  # for trying all values of what reset() draws
DRAWN = "what reset() draws"
SIGMAS = 6  # how far two sampled means may lie apart


class HiddenStateError(tui_dp.InputError):
    """The observation does not determine what happens next."""


class BeyondLimitError(TruncationError):
    """The states that lie beyond the step limit cannot be found."""


class Terms(NamedTuple):
    """How an environment is to be taken."""

    samples: int  # of each step that cannot be listed
    one_seed: bool = False
    ends_at_limit: bool = False  # Truncation is an ending, as the observation shows the time.


class Outcome(NamedTuple):
    state: Hashable
    reward: float
    ended: bool


class Row(NamedTuple):
    """What an action does. If it was sampled, each reward is a mean."""

    chances: dict[Outcome, float]
    spread: float | None = None  # the standard deviation of the rewards, if it was sampled


class Visit(NamedTuple):
    """One way to be in a state."""

    state: Hashable
    snapshot: Snapshot
    steps: int | None = 0  # None once the episode has been truncated
    before: Any = None  # the previous Visit
    action: int = 0

    def history(self) -> str:
        actions: list[int] = []
        visit = self
        while visit.before:
            actions, visit = [visit.action, *actions], visit.before
        last = ", ".join(map(str, actions[-12:]))
        return f"the actions {'..., ' * (len(actions) > 12)}{last}" if actions else "a reset"


class Arrival(NamedTuple):
    outcome: Outcome
    truncated: bool
    snapshot: Snapshot | None  # None if the episode has ended


class Search:
    """`watched` are real generators that an environment may use behind the stand-ins' backs."""

    def __init__(
        self,
        world: Rewindable,
        stand_ins: StandIns,
        actions: Sequence[Any],
        terms: Terms,
        samples: int,
        watched: Sequence[Any],
    ) -> None:
        self.world, self.draws, self.actions = world, stand_ins.draws, actions
        self.samples, self.watched = samples, watched  # A first search takes fewer samples.
        self.samples_wanted, self.one_seed, self.ends_at_limit = terms
        self.name = type(world.core).__name__
        self.starts: dict[Hashable, float] = defaultdict(float)
        self.rows: dict[Hashable, list[Row]] = {}
        self.shown: dict[Hashable, Any] = {}
        self.rooms, self.clock = Rooms(), Clock()
        self.steps = self._sampled_rows = 0
        self.sampled_start = self.sampled_steps = self.reward_shrinks = self.time_ends = False
        self.untried_draws = self.keeps_state_outside = False
        self.time_is_up_at: int | None = None  # a step that `terminated` every episode
        self._first: dict[Hashable, Visit] = {}
        self._met: set[tuple[Hashable, Snapshot]] = set()
        self._values: dict[Hashable, dict[Hashable, set[Hashable]]] = {}  # by state and attribute
        self._drawn: set[Hashable] = set()  # attributes in which resets that look alike differ
        self._beginnings: list[Visit] = []
        self._queue: list[tuple[int, int, Visit]] = []
        self._order = count()

    def run(self, seed: int, options: Any) -> None:
        """Raises InputError if the environment hides its state, or is too large."""
        self._begin(seed, options)
        spent = spent_on_draws = 0
        while self._queue:
            rank, _, visit = heapq.heappop(self._queue)
            if rank > SURE_VALUES and spent > SPARE_STEPS:
                self._wander()
                break
            if rank == 1 and spent_on_draws > SPARE_STEPS_FOR_DRAWS:
                self.untried_draws = True
                continue
            before = self.steps
            self._expand(visit)
            spent += (self.steps - before) * (rank > SURE_VALUES)
            spent_on_draws += (self.steps - before) * (rank == 1)
            self._check_size(visit)
        self.world.check_constants()
        self.untried_draws |= self.sampled_steps and bool(self._drawn)
        for visit in self._first.values():
            if visit.steps is not None and visit.steps + 1 == self.time_is_up_at:
                raise HiddenStateError(
                    f"{self.name} hides a part of its state: time ends every episode at step "
                    f"{self.time_is_up_at}, before all its states are found. Return only "
                    "truncated=True when time is up, or put the time in the observation."
                )

    def _wander(self) -> None:
        """Play random episodes that last, and compare each step's outcomes with the known ones."""
        dice, limit = random.Random(0), self.steps + SPARE_STEPS
        while self.steps < limit:
            visit = dice.choice(self._beginnings)
            while self.steps < limit and visit.steps is not None and visit.state in self.rows:
                lasting = [
                    sum(p for each, p in row.chances.items() if not each.ended)
                    for row in self.rows[visit.state]
                ]
                weights = [chance**8 + 1e-9 for chance in lasting]
                (action,) = dice.choices(range(len(lasting)), weights)
                row, arrivals = self._row(visit, action)
                self._compare(visit, action, row, arrivals)
                if not (onward := list(self._onward(visit, action, arrivals))):
                    break
                visit = dice.choice(onward)

    def _begin(self, seed: int, options: Any) -> None:
        blank, self.draws.most = self.world.rewind(), MAX_BRANCHES

        def reset(seed: int | None = None) -> Arrival:
            self.world.restore(blank)
            self.world.new_generators.clear()
            return self._arrival(real.reset(self.world.env, seed, options), 0.0, False, False)

        found = [(1.0, reset(seed))] if self.one_seed else self._listed(reset)
        if found is None:
            found = [(1.0, reset(seed))]
            made = list(self.world.new_generators)
            # A reset may only make a generator for the steps to use.
            idle = made and all(is_unused(each, seed) for each in made)
            if not (idle and self._is_certain(lambda: reset(seed))):
                found = [(1 / RESETS, reset(seed + n)) for n in range(RESETS)]
                self.sampled_start = True
        self.draws.most = MAX_BRANCHES
        facts: dict[Hashable, dict[Hashable, Hashable]] = {}
        for chance, (outcome, _, snapshot) in found:
            assert snapshot is not None
            self.starts[outcome.state] += chance
            own = self.world.facts(snapshot)
            first = facts.setdefault(outcome.state, own)
            self._drawn |= {attribute for attribute, _ in own.items() ^ first.items()}
            self._beginnings.append(Visit(outcome.state, snapshot))
        for visit in self._beginnings:
            self._offer(visit)

    def _is_certain(self, call: Callable[[], Arrival]) -> bool:
        """Whether the call draws nothing from the stand-ins."""
        with suppress(Unlistable, Exception):
            return len(list(self.draws.branches(call))) == 1
        return False

    def _listed(self, call: Callable[[], Arrival]) -> list[tuple[float, Arrival]] | None:
        """Every way that the call can go, or None if they cannot be listed."""
        # Another thread may move a generator once, but hardly during every one of several tries.
        for _ in range(5):
            before = list(map(state_of, self.watched))
            self.world.new_generators.clear()
            try:
                found = list(self.draws.branches(call))
            except TooManyBranches:
                # The model is now an estimate, so listing must not cost more than sampling.
                self.draws.most = min(self.draws.most, self.samples)
                return None
            except (Unlistable, TypeError, ValueError, AttributeError, IndexError, ArithmeticError):
                return None  # If the fault is the environment's, a real draw meets it too.
            if self.world.new_generators or abs(math.fsum(p for p, _ in found) - 1) > 1e-12:
                return None
            if before == list(map(state_of, self.watched)):
                return found
        return None

    def _arrival(self, observation: Any, reward: float, ended: bool, truncated: bool) -> Arrival:
        state = self.rooms.state(self.world.core, observation)
        if state not in self.shown:
            self.shown[state] = copied(observation)
        self.keeps_state_outside |= self.world.has_changed_outside()
        snapshot = None if ended else self.world.save()
        return Arrival(Outcome(state, reward, ended), truncated, snapshot)

    def _expand(self, visit: Visit) -> None:
        first = self._first[visit.state]
        rows = self.rows.setdefault(visit.state, [])
        for action in range(len(self.actions)):
            row, arrivals = self._row(visit, action)
            if visit is first:
                rows.append(row)
            else:
                self._compare(visit, action, row, arrivals)
            for later in self._onward(visit, action, arrivals):
                self._offer(later)

    def _onward(self, visit: Visit, action: int, arrivals: list[Arrival]) -> Iterator[Visit]:
        """The visits that follow, where the episode goes on."""
        for outcome, truncated, snapshot in arrivals:
            if snapshot is not None:
                if visit.steps is not None:
                    truncated |= visit.steps + 1 >= self.world.time_limit
                    self.clock.watch(visit.steps + 1, truncated)
                steps = None if truncated or visit.steps is None else visit.steps + 1
                yield Visit(outcome.state, snapshot, steps, visit, action)

    def _row(self, visit: Visit, action: int) -> tuple[Row, list[Arrival]]:
        def step() -> Arrival:
            self.steps += 1
            if not self.steps % 256:
                tui_dp.report(f"recovering the model: {len(self._first):,} states so far")
            self.world.restore(visit.snapshot)
            observation, reward, ended, truncated = real.step(self.world.env, self.actions[action])
            if self.ends_at_limit and visit.steps is not None:
                ended |= truncated or visit.steps + 1 >= self.world.time_limit
            return self._arrival(observation, reward, ended, truncated)

        try:
            found = self._listed(step)
            if found is None:
                self.sampled_steps, self._sampled_rows = True, self._sampled_rows + 1
                return _sampled([step() for _ in range(self.samples)])
        except (AssertionError, RuntimeError, LookupError, ValueError) as error:
            if visit.steps is not None:
                raise
            raise self._cut_short(f"a step beyond raised {error!r}") from error
        chances: dict[Outcome, float] = defaultdict(float)
        for chance, arrival in found:
            chances[arrival.outcome] += chance
        return Row(chances), list(dict.fromkeys(arrival for _, arrival in found))

    def _offer(self, visit: Visit) -> None:
        """Queue a visit that holds something new. The more values came before, the later."""
        if (visit.state, visit.snapshot) in self._met:
            return
        self._met.add((visit.state, visit.snapshot))
        first = self._first.setdefault(visit.state, visit)
        if first is visit:
            heapq.heappush(self._queue, (0, next(self._order), visit))
            return
        if visit.steps is None:
            return
        facts = self._facts(visit.snapshot)
        if visit.state not in self._values:
            known = self._facts(first.snapshot)
            self._values[visit.state] = {attribute: {known[attribute]} for attribute in known}
        values, ranks = self._values[visit.state], [NOTHING_NEW]
        for attribute in facts.keys() | values.keys():
            # An attribute that a snapshot lacks still has the value that it began with.
            tried = values.setdefault(attribute, {...})
            if (value := facts.get(attribute, ...)) not in tried:
                tried.add(value)
                ranks.append(1 if attribute == DRAWN else len(tried))
        heapq.heappush(self._queue, (min(ranks), next(self._order), visit))

    def _facts(self, snapshot: Snapshot) -> dict[Hashable, Hashable]:
        """The value of each attribute, and of all those together that reset() draws."""
        facts = self.world.facts(snapshot)
        return facts | {DRAWN: frozenset((each, facts.get(each)) for each in self._drawn)}

    def _compare(self, visit: Visit, action: int, row: Row, arrivals: list[Arrival]) -> None:
        """Raises HiddenStateError unless only time can explain how two visits differ."""
        first, known = self._first[visit.state], self.rows[visit.state][action]
        assert visit.steps is not None
        if self._agree(known, row, lambda outcome: outcome):
            return
        later = first.steps is not None and visit.steps > first.steps
        all_end = all(outcome.ended for outcome in row.chances)
        is_last = later and all_end and visit.steps >= self.clock.longest
        if is_last and self._agree(known, row, lambda outcome: outcome._replace(ended=True)):
            self.time_is_up_at = visit.steps + 1
            self.clock.watch(visit.steps + 1, truncated=True)
            self.time_ends |= not all(arrival.truncated for arrival in arrivals)
        elif (
            later
            and _mean_reward(row) < _mean_reward(known)
            and self._agree(known, row, _without_last_reward)
        ):
            self.reward_shrinks = True
        else:
            ours, theirs = (self.world.facts(each.snapshot) for each in (first, visit))
            paths: Any = {attribute for attribute, _ in ours.items() ^ theirs.items()}
            names = ", ".join(sorted({f"`{path[1]}`" for path in paths}))
            raise HiddenStateError(
                f"{self.name} hides a part of its state: after {first.history()}, and after "
                f"{visit.history()}, it shows {self.shown[visit.state]!r:.80}, but action {action} "
                f"then has different outcomes. The two differ in {names}. Dynamic programming "
                "needs an observation that determines what happens next."
            )

    def _agree(self, one: Row, other: Row, seen_as: Callable[[Outcome], Outcome]) -> bool:
        sampled = one.spread is not None or other.spread is not None
        gaps: dict[Outcome, float] = defaultdict(float)
        for sign, row in ((1, one), (-1, other)):
            for outcome, chance in row.chances.items():
                state, reward, ended = seen_as(outcome)
                # A reward may be a difference of running totals, and so carry their rounding.
                gaps[Outcome(state, 0 if sampled else round(reward, 9), ended)] += sign * chance
        if not sampled:
            return all(abs(gap) < 1e-12 for gap in gaps.values())
        noise = SIGMAS * math.sqrt(2 / self.samples)
        spread = max(one.spread or 0, other.spread or 0)
        same_pay = abs(_mean_reward(one) - _mean_reward(other)) <= noise * spread + 1e-9
        return noise > 1 or (same_pay and all(abs(gap) < noise / 2 for gap in gaps.values()))

    def _check_size(self, visit: Visit) -> None:
        if len(self._first) > MAX_STATES:
            if visit.steps is None:
                raise self._cut_short(f"over {MAX_STATES:,} states lie beyond")
            raise tui_dp.InputError(
                f"{self.name} has no table P, and over {MAX_STATES:,} states. Give it a P."
            )
        most = MAX_SAMPLED_STEPS if self.sampled_steps else MAX_STEPS
        steps = self.steps + self._sampled_rows * (self.samples_wanted - self.samples)
        if steps / len(self.rows) * len(self._first) > most:
            advice = "Give it a P"
            if self.sampled_steps:
                advice = f"For a rough model, set samples far below {self.samples_wanted:,}"
            raise tui_dp.InputError(
                f"{self.name} has no table P, and its {len(self._first):,} or more states would "
                f"take over {most:,} steps to recover. {advice}."
            )

    def _cut_short(self, trouble: str) -> BeyondLimitError:
        return BeyondLimitError(
            f"{self.name} truncates at step {self.clock.limit}, before all its states are found, "
            f"and {trouble}. Give it a table P, or return terminated=True where its task is over."
        )


def _sampled(arrivals: Iterable[Arrival]) -> tuple[Row, list[Arrival]]:
    """The row, and one arrival for each place where they land."""
    paid: dict[tuple[Hashable, bool], list[float]] = defaultdict(list)
    examples = {}
    for arrival in arrivals:
        place = arrival.outcome.state, arrival.outcome.ended
        paid[place].append(arrival.outcome.reward)
        examples[place] = arrival
    every = [reward for rewards in paid.values() for reward in rewards]
    chances = {
        Outcome(state, math.fsum(rewards) / len(rewards), ended): len(rewards) / len(every)
        for (state, ended), rewards in paid.items()
    }
    return Row(chances, float(np.std(every))), list(examples.values())


def _mean_reward(row: Row) -> float:
    return sum(chance * outcome.reward for outcome, chance in row.chances.items())


def _without_last_reward(outcome: Outcome) -> Outcome:
    return outcome._replace(reward=0.0) if outcome.ended else outcome
