"""Telling values, policies and Q-tables apart in whatever the user's function gives."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ...base.arrays import Floats, Indices
from ...model.mdp import MDP
from ...model.policy import indifferent_states
from ...model.table import SUM_TOLERANCE
from .names import Kind, kind_of
from .report import Report, Unfit

NOUNS: dict[Kind, str] = {"values": "values", "policy": "a policy", "q": "a Q-table"}
MOST_THINGS = 9  # in one tuple
HOW_TO_SAY = 'Call the variables V, policy and Q, or give a dict such as {"values": ...}.'


class NoAnswer(Unfit):
    """Nothing that was given has the shape of values, a policy or a Q-table."""


class NoPolicy(Unfit):
    """What is named like a policy has numbers that no policy has."""


class Part(NamedTuple):
    """One of the things that were given together."""

    array: Floats  # of shape (S) or (S, A)
    kinds: tuple[Kind, ...]  # what it could be
    named: bool


class Reader:
    """Reads what one run gives. Shapes and numbers decide first, and then the variables' names."""

    def __init__(self, mdp: MDP, cells: Indices | None, spare: int = 0) -> None:
        """`spare` states were added to the model that the function got, and are dropped here."""
        self.mdp, self.cells, self.spare = mdp, cells, spare
        self.shape = (mdp.n_states, max(mdp.n_actions, 1))
        # Where the action cannot matter, people write anything or nothing.
        self.matters = ~indifferent_states(mdp) & (np.diff(mdp.table.first_choice) > 0)
        self.has = np.zeros(self.shape, bool)
        self.has[mdp.owner, mdp.action] = True
        self.known: dict[tuple[int, int], Kind] = {}  # by how many were given, and the position

    def read(self, given: Any, returned: bool, variables: Mapping[str, Any]) -> Report:
        """`variables` are the function's own. Raises Unfit."""
        is_plain = isinstance(given, np.ndarray) and given.shape == self.shape[:1]
        if (
            is_plain
            and not returned
            and given.dtype == float
            and self.known.get((1, 0)) == "values"
        ):
            return Report(np.array(given), returned=returned)  # `yield V`, which must be quick
        things, names = self._split(given)
        parts: dict[int, Part] = {}
        misnamed: dict[int, NoPolicy] = {}
        for place, (thing, name) in enumerate(zip(things, names, strict=True)):
            before = self.known.get((len(things), place))
            try:
                part = self._part(thing, name or _named_in(variables, thing), before, returned)
            except NoPolicy as fault:
                misnamed[place] = fault
                part = self._part(thing, None, before, returned)
            if part and not any(self._are_one_policy(part, other) for other in parts.values()):
                parts[place] = part
        # Unless a policy is there beside it, the name is believed, and the policy is faulty.
        if misnamed and not any(part.kinds == ("policy",) for part in parts.values()):
            raise misnamed[min(misnamed)]
        if not parts:
            verb = "returned" if returned else "yielded"
            raise NoAnswer(
                f"it {verb} {_described(given)}. Expected {self.shape[0]} values, an action for "
                f"each state, a table of shape {self.shape}, or a tuple of these."
            )
        found = _assigned(parts, returned)
        self.known |= {(len(things), place): kind for kind, place in found.items()}
        arrays = {kind: parts[place].array for kind, place in found.items()}
        policy = self._policy(arrays["policy"]) if "policy" in arrays else None
        return Report(arrays.get("values"), policy, arrays.get("q"), returned)

    def policy_in(self, thing: Any) -> Any:
        """The policy that a thing is, or that is among several things. Raises Unfit."""
        given = thing if self._is_several(thing) else {"policy": thing}
        policy = self.read(given, returned=True, variables={}).policy
        if policy is None:
            raise Unfit("it gave no policy.")
        return policy

    def numbers_in(self, thing: Any) -> Floats | None:
        """A copy of the values or the Q-table that a variable may hold. It is asked very often."""
        if not isinstance(thing, np.ndarray | list | dict) or getattr(thing, "ndim", 1) == 0:
            return None
        if not 0 < len(thing) <= (self.shape[0] + self.spare) * self.shape[1]:
            return None
        first: Any = thing
        for _ in range(2):  # The model's own table is deeper, and is passed over here.
            if isinstance(first, list | dict) and first:
                first = next(iter(first.values())) if isinstance(first, dict) else first[0]
        array = None if isinstance(first, list | dict | tuple | str) else self._array(thing)
        return None if array is None or array.dtype == bool else np.array(array, float)

    def _are_one_policy(self, *parts: Part) -> bool:
        """Code may give its policy both as actions and as chances."""
        if any(part.kinds != ("policy",) for part in parts):
            return False
        first, second = (self._policy(part.array)[self.matters] for part in parts)
        return np.array_equal(first, second)

    def _split(self, given: Any) -> tuple[Sequence[Any], Sequence[Kind | None]]:
        if hasattr(given, "_asdict"):
            given = given._asdict()
        elif hasattr(given, "__dataclass_fields__"):
            given = {name: getattr(given, name) for name in given.__dataclass_fields__}
        if isinstance(given, dict) and given and isinstance(next(iter(given)), str):
            return list(given.values()), [kind_of(str(key)) for key in given]
        things = given if self._is_several(given) else [given]
        return things, [None] * len(things)

    def _is_several(self, given: Any) -> bool:
        """In a model of two states and two actions, `V, policy` has the shape of a Q-table."""
        if not isinstance(given, tuple | list) or len(given) > MOST_THINGS:
            return False
        if all(each is None or np.isscalar(each) for each in given):
            return False
        return isinstance(given, tuple) or self._array(given) is None

    def _part(
        self, thing: Any, name: Kind | None, before: Kind | None, returned: bool
    ) -> Part | None:
        """None for what is no answer, such as a count of sweeps or a list of changes."""
        if name == "record":
            return None
        if callable(thing):
            thing, name = [thing(state) for state in range(self.shape[0])], "policy"
        array = self._tied_actions(thing) if name == "policy" else None
        array = self._array(thing) if array is None else array
        if array is None:
            if name and isinstance(thing, np.ndarray) and thing.ndim == 1:
                raise Unfit(
                    f"it gave {NOUNS[name]} of length {len(thing)}, for {self.shape[0]} states."
                )
            return None
        plain: Kind = "values" if array.ndim == 1 else "q"
        is_whole = array.dtype.kind != "f"
        array = array.astype(float)
        if name == plain or (name and name != "policy" and array.ndim == 2):
            return Part(array, (plain,), named=True)
        fault = self._why_no_policy(array)
        if name == "policy" and fault:
            if not returned and not array.any():
                return None  # It has yet to be filled in.
            raise NoPolicy(f"its policy {fault}.")
        if fault or (before == plain and not name):
            return Part(array, (plain,), named=False)
        # Whole numbers are actions, and rows that add up to 1 are chances. But zeros may be either.
        if name == "policy" or before == "policy" or array.ndim == 2 or (is_whole and array.any()):
            return Part(array, ("policy",), named=name == "policy")
        return Part(array, ("policy", plain) if is_whole else (plain, "policy"), named=False)

    def _tied_actions(self, policy: Any) -> Floats | None:
        """Even chances, for a policy that lists several actions in a state, or marks them by 1."""
        marks, (states, actions) = self._array(policy), self.shape
        if marks is None or not np.isin(marks, (0, 1)).all():
            try:
                lists = [list(policy[state]) for state in range(states)]
                marks = np.array([[a in each for a in range(actions)] for each in lists])
            except (TypeError, LookupError, ValueError):
                return None
            if marks.sum() != sum(map(len, lists)) or isinstance(policy[0], Mapping):
                return None
        return marks / np.maximum(marks.sum(axis=1, keepdims=True), 1) if marks.ndim == 2 else None

    def _array(self, thing: Any) -> Any:
        """As an array of shape (S) or (S, A), or None."""
        if isinstance(thing, Mapping):
            thing = self._listed(thing)
        try:
            array = np.asarray(thing)
            if array.dtype == object:
                array = array.astype(float)  # None becomes NaN.
        except (TypeError, ValueError, OverflowError):
            return None
        states, cells = self.shape[0], self.cells
        if array.dtype.kind not in "fiub":
            return None
        if self.spare and array.shape[:1] == (states + self.spare,):
            array = array[:states]
        if array.shape in ((states,), self.shape):
            return array
        if array.shape in ((states, 1), (1, states)):
            return array.ravel()
        if cells is not None and array.shape in (cells.shape, (*cells.shape, self.shape[1])):
            by_state = np.zeros((states, *array.shape[2:]), array.dtype)
            by_state[cells[cells >= 0]] = array[cells >= 0]
            return by_state
        return None

    def _listed(self, table: Mapping[Any, Any]) -> list[Any] | None:
        """A dict by state, or by state and action. It may leave out what is 0 or cannot matter."""
        states, actions = range(self.shape[0] + self.spare), range(self.shape[1])
        if all(isinstance(key, tuple) for key in table) and table:
            if not all(len(key) == 2 and key[0] in states and key[1] in actions for key in table):
                return None
            return [[table.get((state, action), 0.0) for action in actions] for state in states]
        if not all(key in states for key in table):
            return None
        if not hasattr(table, "default_factory") and any(
            state not in table for state in np.flatnonzero(self.matters).tolist()
        ):
            return None
        first = next(iter(table.values()), 0.0)
        if isinstance(first, Mapping):
            return [[table.get(s, {}).get(action, 0.0) for action in actions] for s in states]
        return [table.get(state, np.zeros(np.shape(first), int)) for state in states]

    def _why_no_policy(self, array: Floats) -> str | None:
        if array.ndim == 1:
            fits = (array >= 0) & (array < self.shape[1]) & (array == np.floor(array))
            wanted = f"an action from 0 to {self.shape[1] - 1}"
        else:
            fits = (array >= 0).all(axis=1) & (np.abs(array.sum(axis=1) - 1) <= SUM_TOLERANCE)
            wanted = "chances that add up to 1"
        if (fits | ~self.matters).all():
            return None
        state = int((~fits & self.matters).argmax())
        return f"has {array[state].tolist()!s:.80} in state {state}, and not {wanted}"

    def _policy(self, array: Floats) -> Any:
        """An action that a state lacks does what its first does, as it did in `P`."""
        states, first = np.arange(self.shape[0]), self.has.argmax(axis=1)
        if array.ndim == 2:
            chances = np.where(self.has & self.matters[:, None], array, 0.0)
            lacking = 1 - chances.sum(axis=1)
            chances[states, first] += np.where(lacking > SUM_TOLERANCE, lacking, 0)
            if (np.count_nonzero(chances, axis=1) > 1).any():
                return chances
            array = chances.argmax(axis=1)
        actions = np.where(np.isin(array, np.arange(self.shape[1])), array, first).astype(int)
        actions = np.where(self.has[states, actions], actions, first)
        return np.where(self.has.any(axis=1), actions, -1)


def _named_in(variables: Mapping[str, Any], thing: Any) -> Kind | None:
    names = [name for name, value in variables.items() if value is thing]
    if not names and isinstance(thing, np.ndarray):  # It may be a copy, or in another shape.
        arrays = ((name, each) for name, each in variables.items() if isinstance(each, np.ndarray))
        names = [name for name, each in arrays if each.tobytes() == thing.tobytes()]
        # An answer may equal something else by chance, as one step's rewards do if all ends then.
        names = [name for name in names if kind_of(name) != "record"]
    kinds = {kind_of(name.rpartition(".")[2]) for name in names} - {None}
    return kinds.pop() if len(kinds) == 1 else None


def _assigned(parts: dict[int, Part], returned: bool) -> dict[Kind, int]:
    """The position of each kind. A named part goes before one that only has the same shape."""
    found: dict[Kind, int] = {}
    for place, part in sorted(parts.items(), key=lambda p: (not p[1].named, len(p[1].kinds))):
        free = [kind for kind in part.kinds if kind not in found]
        if not free and not part.named and all(parts[found[kind]].named for kind in part.kinds):
            continue
        if not free:
            raise Unfit(f"it gave {NOUNS[part.kinds[0]]} twice. Give each once. {HOW_TO_SAY}")
        # Floats beside whole numbers are the values, and so are floats that are yielded alone.
        others = [other.kinds for other in parts.values() if other is not part]
        is_told = part.kinds[::-1] in others or (not others and not returned)
        if len(free) > 1 and not is_told:
            raise Unfit(f"it gave whole numbers that could be values or actions. {HOW_TO_SAY}")
        is_alone = len(free) > 1 and not others
        found["values" if is_alone else free[0]] = place
    return found


def _described(given: Any) -> str:
    if given is None:
        return "nothing"
    if isinstance(given, np.ndarray):
        return f"an array of shape {given.shape}"
    if isinstance(given, tuple) and len(given) <= MOST_THINGS:
        return f"({', '.join(map(_described, given))})"
    size = f" of length {len(given)}" if isinstance(given, list | tuple | dict) else ""
    return f"a value of type {type(given).__name__}{size}"
