"""From outcomes that are listed one by one, in a table or by a function, to flat arrays."""

from array import array
from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import reduce
from itertools import chain
from numbers import Real
from operator import iadd
from typing import Any, NamedTuple

import numpy as np

from ..base.arrays import Floats, Indices, Mask, entries_of, starts_of
from ..base.errors import InputError
from ..base.progress import report
from ..base.text import as_number, not_a_number
from .table import MAX_FAULTS, REWARDS, Outcomes, check_names

MAX_EXPLORED_OUTCOMES = 100_000_000
BATCH = 1024  # states read at once: enough to pay for NumPy's calls, few enough for the cache


class _OutcomeColumns(NamedTuple):
    """The outcomes of several choices, one after another."""

    counts: Indices  # for each choice
    probability: Floats
    target: Indices
    reward: Floats
    ends: Mask


def _in_columns(choices: list[Any], positions: Mapping[Hashable, int]) -> _OutcomeColumns | None:
    """Each choice is a list of `(probability, next state, reward, ends)`, or all lack `ends`.

    Reading these a column at a time is far quicker than one by one. Gives None for any other form
    and for any fault, which the caller must then read one by one.
    """
    try:
        return _usual_columns(choices, positions)
    except (KeyError, TypeError, ValueError, OverflowError):
        return None


def _usual_columns(choices: list[Any], positions: Mapping[Hashable, int]) -> _OutcomeColumns | None:
    outcomes = _joined(choices)
    fields = _joined(outcomes)
    widths, count = set(map(len, outcomes)), len(outcomes)
    if widths == {4} and set(ends := fields[3::4]) <= {True, False}:
        width, ending = 4, np.fromiter(ends, bool, count)
    elif widths == {3} and bool not in map(type, fields[2::3]):
        width, ending = 3, np.zeros(count, bool)
    else:
        return None
    probability = np.fromiter(fields[0::width], float, count)
    reward = np.fromiter(fields[2::width], float, count)
    if np.isnan(probability).any() or np.isnan(reward).any():  # NumPy reads None as NaN.
        return None
    return _OutcomeColumns(
        counts=np.fromiter(map(len, choices), np.int64, len(choices)),
        probability=probability,
        target=np.fromiter(map(positions.__getitem__, fields[1::width]), np.int64, count),
        reward=reward,
        ends=ending,
    )


def _joined(lists: list[Any]) -> list[Any]:
    """Raises TypeError for all but lists and tuples, as an iterator could not be read again."""
    if not all(issubclass(kind, list | tuple) for kind in set(map(type, lists))):
        raise TypeError
    return reduce(iadd, lists, [])  # This takes half the time of itertools.chain.


class _Collector:
    """Gathers choices that come one at a time, in any order of states."""

    def __init__(self, actions: Iterable[Hashable]) -> None:
        self.actions = {action: position for position, action in enumerate(actions)}
        self.owner, self.action, self.counts, self.target = (array("q") for _ in range(4))
        self.probability, self.reward, self.ends = array("d"), array("d"), array("b")
        self.faults: list[str] = []

    def add(
        self,
        owner: int,
        state: Hashable,
        action: Hashable,
        outcomes: Iterable[Sequence[Any]],
        locate: Callable[[Any, bool], int | None],
    ) -> None:
        """`locate` gives a next state's position, and is told if the episode goes on there."""
        before, listed, forbidden = len(self.target), False, REWARDS.forbidden
        for outcome in outcomes:
            listed = True
            try:
                chance, landing, reward, ends = outcome if len(outcome) == 4 else (*outcome, False)
                if len(outcome) == 3 and isinstance(reward, bool):
                    raise ValueError  # That is an `ends`, so something else is missing.
                try:
                    chance, reward = float(chance), float(reward)
                except ValueError:  # Tried second, since tables can have millions of outcomes.
                    chance, reward = as_number(chance), as_number(reward)
                if ends not in (True, False):
                    raise ValueError
                happens = chance > 0 and reward != forbidden
                target = locate(landing, not ends) if happens else owner
            except (TypeError, ValueError, OverflowError):
                self.fault(state, action, _complaint(outcome))
                chance, target, reward, ends = 0, owner, 0, False
            if target is None:
                self.fault(state, action, f"there is no next state {landing!r}.")
            self.probability.append(chance)
            self.target.append(target or 0)
            self.reward.append(reward)
            self.ends.append(bool(ends))
        if listed:
            self.owner.append(owner)
            self.action.append(self.actions.setdefault(action, len(self.actions)))
            self.counts.append(len(self.target) - before)

    def add_columns(self, owner: Indices, action: Indices, columns: _OutcomeColumns) -> None:
        """Many choices at once. `owner` and `action` hold the positions of each."""
        listed = columns.counts > 0
        for store, column in (
            (self.owner, owner[listed]),
            (self.action, action[listed]),
            (self.counts, columns.counts[listed]),
            (self.probability, columns.probability),
            (self.target, columns.target),
            (self.reward, columns.reward),
            (self.ends, columns.ends),
        ):
            store.frombytes(np.asarray(column, store.typecode).tobytes())

    def fault(self, state: Hashable, action: Hashable, complaint: str) -> None:
        if len(self.faults) < MAX_FAULTS:
            self.faults.append(f"state {state!r}, action {action!r}: {complaint}")

    def finish(self, states: Sequence[Hashable]) -> Outcomes:
        owner, action, counts = map(np.asarray, (self.owner, self.action, self.counts))
        order = np.lexsort((action, owner))
        spans, counts = entries_of(starts_of(counts), order)
        return Outcomes(
            states,
            tuple(self.actions),
            np.bincount(owner, minlength=len(states)),
            action[order],
            counts,
            np.asarray(self.probability)[spans],
            np.asarray(self.target)[spans],
            np.asarray(self.reward)[spans],
            np.asarray(self.ends, bool)[spans],
            faults=self.faults,
        )


def _complaint(outcome: Any) -> str:
    """Why an outcome could not be read."""
    if isinstance(outcome, list | tuple) and len(outcome) in (3, 4):
        reward = outcome[2]
        if isinstance(reward, list | tuple) or (isinstance(reward, np.ndarray) and reward.ndim):
            return (
                f"the reward {reward!r:.80} is a vector. Dynamic programming needs one number: "
                "give a weighted sum of its parts."
            )
        for what, given in (("probability", outcome[0]), ("reward", reward)):
            try:
                as_number(given)
            except (TypeError, ValueError, OverflowError):
                return not_a_number(what, given)
    shape = "(probability, next state, reward, ends), with a hashable state"
    return f"{outcome!r:.80} is not {shape}."


def read_table(P: Any) -> Outcomes:
    """The outcomes for `MDP.from_table`, which explains the argument."""
    rows = {
        state: row if type(row) is dict else _keyed(row, f"state {state!r}")
        for state, row in _keyed(P, "the table").items()
    }
    states = _ordered(rows)
    # JSON turns keys into text, but leaves the next states as numbers.
    positions: dict[Hashable, int] = {str(state): place for place, state in enumerate(states)}
    positions |= {state: place for place, state in enumerate(states)}
    keys = dict.fromkeys(chain.from_iterable(rows.values()))
    collector = _Collector(_ordered(dict.fromkeys(map(_plain, keys))))
    actions = {key: collector.actions[_plain(key)] for key in keys}
    has_synonyms = len(actions) > len(collector.actions)  # such as 1 and "1"

    def locate(state: Any, goes_on: bool) -> int | None:
        return positions[state] if state in positions else positions.get(str(state))

    for first in range(0, len(states), BATCH):
        report("reading the table", first / len(states))
        names = states[first : first + BATCH]
        batch = [rows[state] for state in names]
        choices = list(chain.from_iterable(map(dict.values, batch)))
        if not has_synonyms and (columns := _in_columns(choices, positions)):
            owners = np.repeat(np.arange(first, first + len(batch)), list(map(len, batch)))
            chosen = np.fromiter(map(actions.__getitem__, chain.from_iterable(batch)), np.int64)
            collector.add_columns(owners, chosen, columns)
            continue
        for owner, state in enumerate(names, first):
            for action, given in _keyed(rows[state], f"state {state!r}").items():
                collector.add(owner, state, action, _listed(state, action, given), locate)
    return collector.finish(states)


def _listed(state: Hashable, action: Hashable, outcomes: Any) -> Iterable[Sequence[Any]]:
    if not isinstance(outcomes, Iterable):
        raise InputError(f"state {state!r}, action {action!r}: expected a list of outcomes.")
    if isinstance(outcomes, tuple) and outcomes and isinstance(outcomes[-1], Real | np.bool_):
        # Course code often has one bare outcome, or (next, reward, done) for a sure move.
        sure = len(outcomes) == 3 and isinstance(outcomes[-1], bool | np.bool_)
        return [(1, *outcomes) if sure else outcomes]
    return outcomes


def _keyed(entries: Any, what: str) -> dict[Hashable, Any]:
    if isinstance(entries, list | tuple | np.ndarray):
        return dict(enumerate(entries))
    if not isinstance(entries, Mapping):
        raise InputError(f"{what} must be a dict or a list, not {type(entries).__name__}.")
    return {_plain(key): entry for key, entry in entries.items()}


def _plain(key: Any) -> Any:
    if isinstance(key, str) and key.isdecimal() and len(key) < 19 and key == str(int(key)):
        return int(key)
    return key.item() if isinstance(key, np.generic) else key


def _ordered(names: Mapping[Hashable, Any]) -> Sequence[Hashable]:
    """Numbers from 0 are their own positions, so that `policy[observation]` works."""
    numbers = range(len(names))
    return numbers if all(number in names for number in numbers) else tuple(names)


def explore(
    start: Any,
    actions: Iterable[Any] | Callable[[Any], Iterable[Any]],
    outcomes: Callable[[Any, Any], Iterable[Sequence[Any]]],
    limit: int,
) -> Outcomes:
    """The outcomes for `MDP.explore`, which explains the arguments."""
    positions: dict[Hashable, int] = {}
    queued: set[Hashable] = set()
    queue: deque[Hashable] = deque()

    def locate(state: Hashable, goes_on: bool) -> int:
        if goes_on and state not in queued:
            queued.add(state)
            queue.append(state)
        return positions.setdefault(state, len(positions))

    if isinstance(start, np.ndarray):
        start = [tuple(row) if start.ndim > 1 else row for row in np.atleast_1d(start).tolist()]
    for state in start if isinstance(start, list | dict | range | Iterator) else [start]:
        if not isinstance(state, Hashable):
            raise InputError(f"a state must be hashable, such as a tuple; {state!r:.80} is not.")
        locate(state, True)
    everywhere = () if callable(actions) else tuple(actions)
    check_names("action", everywhere)
    collector = _Collector(everywhere)
    while queue:
        state = queue.popleft()
        for action in dict.fromkeys(actions(state) if callable(actions) else everywhere):
            collector.add(positions[state], state, action, outcomes(state, action), locate)
        if not (len(queued) - len(queue)) % 64:
            report(f"exploring: {len(positions):,} states so far")
        if len(positions) > limit or len(collector.target) > MAX_EXPLORED_OUTCOMES:
            raise InputError(
                f"exploring stopped at the limit of {limit:,} states or "
                f"{MAX_EXPLORED_OUTCOMES:,} outcomes, near state {state!r:.80}. Does a part of the "
                "state grow without end? If the model is really so large, pass a higher limit=."
            )
    return collector.finish(tuple(positions))
