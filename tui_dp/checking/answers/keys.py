"""The states and the actions that people's words stand for."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from ...base.errors import InputError
from ...model.environment import Environment
from ...model.layout import ARROWS

SIGNS = {"<": "←", "v": "↓", "V": "↓", ">": "→", "^": "↑", "⬅": "←", "⬇": "↓", "➡": "→", "⬆": "↑"}
SIGNS |= {"L": "←", "D": "↓", "R": "→", "U": "↑", "W": "←", "E": "→", "N": "↑"}
SIGNS |= {"◀": "←", "▼": "↓", "▶": "→", "▲": "↑"}
PREFIX = re.compile(r"^[a-z]+_?(?=-?\d)|^state")  # of a numbered state, as in "s3"
WHOLE = re.compile(r"[-+]?\d{1,9}(\.0*)?(e\+0\d)?")


def plain_key(key: Any) -> str:
    """A state as text, with none of the brackets, quotes and spaces in which spellings differ."""
    text = re.sub(
        r"np\.\w+\(|\b\w+=|(?i:(?<=, )action )|[\s()\[\]'\"]", "", str(key).replace("][", ",")
    )
    return text.replace("True", "1").replace("False", "0")


def by_state(
    env: Environment, entries: Mapping[Any, Any], name: str, missing: Any, inherit: bool = False
) -> list[Any]:
    """Each state's entry, where the keys are names, numbers or cells.

    With `inherit`, a state that says more than its observation, as a natural in Blackjack does,
    gets that observation's entry. Raises InputError for a key that looks like a state, and is none.
    """
    count, keys = 0, list[str]()
    for keyed, names in _spellings(env, entries):
        if (fitting := len(keyed.keys() & names)) > count:
            count, given, keys = fitting, keyed, names
        if count == len(entries):  # No later spelling can fit better.
            break
    if not count:
        raise InputError(
            f"the keys of {name} are not this model's states, such as {env.mdp.states[0]!r}."
        )
    walls = _walls(env)
    for key in given.keys() - set(keys) - walls:
        if re.fullmatch(r"[-\d,]+", key) and "," not in key:
            raise InputError(f"{name} has an entry for {key[:30]}, which is no state.")
    if inherit:
        return [given.get(key, given.get(key.rpartition(",")[0], missing)) for key in keys]
    return [given.get(key, missing) for key in keys]


def _spellings(
    env: Environment, entries: Mapping[Any, Any]
) -> Iterator[tuple[dict[str, Any], list[str]]]:
    """The entries and the states' names, in each way that they may be written, likeliest first."""
    given = {plain_key(key): entry for key, entry in entries.items()}
    numbered = None
    for names in _namings(env):
        yield given, names
        numbered = numbered or {PREFIX.sub("", key.lower()): entry for key, entry in given.items()}
        yield numbered, [name.lower() for name in names]


def _namings(env: Environment) -> Iterator[list[str]]:
    count, grid = env.mdp.n_states, env.grid
    yield list(map(plain_key, env.mdp.states))
    yield list(map(str, range(count)))
    if grid and len(grid.cells) == 1:
        places = [grid.place(state) or (0, -1, -1) for state in range(count)]
        yield [f"{row},{column}" for _, row, column in places]
        # Russell and Norvig, and Berkeley, count x and y from the bottom left.
        for first in (0, 1):
            rows = grid.shape[0]
            yield [f"{column + first},{rows - 1 - row + first}" for _, row, column in places]
        yield [str(row * grid.shape[1] + column) for _, row, column in places]
    yield list(map(str, range(1, count + 1)))


def _walls(env: Environment) -> set[str]:
    """Where cells are numbered with the walls among them, these numbers are no states."""
    grid = env.grid
    return {str(cell) for cell in (grid.cells.ravel() < 0).nonzero()[0]} if grid else set()


def action_at(env: Environment, word: Any) -> int | None:
    """The position of the one action that a word, a sign or a number stands for."""
    named = actions_in(env, str(word), by_position=False) or actions_in(env, str(word), True)
    return named.pop() if len(named) == 1 and len(str(word)) < 40 else None


def actions_in(env: Environment, entry: str, by_position: bool, compass: bool = False) -> set[int]:
    """The positions of the actions that an entry lists; none if any part of it is no action.

    With `compass`, S is south. Else it may mark the start.
    """
    actions, entry = env.mdp.actions, entry.strip().removeprefix("'")
    names = [str(action).lower() for action in actions]
    if WHOLE.fullmatch(entry):
        number = int(float(entry))
        # A number is a position, unless the actions have numbers for names.
        if by_position or not any(WHOLE.fullmatch(name) for name in names):
            return {number} if 0 <= number < len(names) else set()
        entry = str(number)
    word = re.sub(r"^(\w+\.|move |go )(?=[a-z])", "", entry.lower())
    word = word if word in names else word.replace(" ", "")
    if word in names:
        exact = [str(action) for action in actions]
        return {exact.index(entry) if entry in exact else names.index(word)}
    glyphs = [
        env.grid.glyph(a) if env.grid else ARROWS.get(str(a).lower(), str(a)) for a in actions
    ]
    if (glyph := ARROWS.get(word, entry)) in glyphs:
        return {glyphs.index(glyph)}
    if len(parts := re.findall(r"[^\s,/()]+", entry)) > 1:
        each = [actions_in(env, part, by_position, compass) for part in parts]
        return set().union(*each) if all(each) else set()
    signs = SIGNS | ({"S": "↓"} if compass else {})
    arrows = {signs.get(sign, signs.get(sign.upper(), sign)) for sign in entry}
    is_initial = len(word) == 1 and word.isalpha()
    initials = [action for action, name in enumerate(names) if is_initial and name[0] == word]
    # In Berkeley's worlds E is east, though an action is called exit.
    if len(initials) == 1 and not (names[initials[0]] == "exit" and arrows <= set(glyphs)):
        return set(initials)
    return {glyphs.index(arrow) for arrow in arrows} if arrows <= set(glyphs) else set()
