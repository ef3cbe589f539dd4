"""Reading someone's values or policy, in whatever form they have them."""

from __future__ import annotations

import csv
import io
import json
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..base.arrays import Floats
from ..base.errors import InputError
from ..host.files import File
from ..model.environment import Environment
from ..model.layout import ARROWS
from ..model.policy import Policy, as_policy, moot_states

NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?|[-+]?inf(inity)?", re.IGNORECASE)
WRAPPING = re.compile(
    r"(np|numpy|torch)?\.?(array|tensor|float\d+|int\d+|str_)\(|,?\s*(dtype|shape)=(\(.*?\)|[^\s,)]+)"
)
SIGNS = {"<": "←", "v": "↓", "V": "↓", ">": "→", "^": "↑", "⬅": "←", "⬇": "↓", "➡": "→", "⬆": "↑"}
SIGNS |= {"L": "←", "D": "↓", "R": "→", "U": "↑", "W": "←", "E": "→", "N": "↑"}
COLUMNS = {"values": ("value", "values", "v"), "policy": ("policy", "action", "pi")}

Cells = NDArray[np.object_]


@dataclass(frozen=True)
class Answer:
    """Entries as text, which keeps the digits that they were given with."""

    cells: Cells
    name: str
    positions: bool = (
        False  # A number is an action's position, even if actions are named by numbers.
    )

    @classmethod
    def of(cls, env: Environment, given: Any, what: str) -> Answer:
        """From a path or from data. `what` is "values" or "policy"."""
        name = f"the {what}"
        if isinstance(given, str | os.PathLike):
            file = File.read(os.fspath(given))
            given, name = _contents(file, what), file.name
        positions = isinstance(given, Mapping) and "actions" in given  # as in our own exports
        if isinstance(given, Mapping):
            key = next((key for key in given if str(key).lower() in COLUMNS[what]), None)
            given = given if key is None or key in env.mdp.states[:100] else given[key]
        if isinstance(given, Mapping):
            given = _by_state(env, given, name)
        if isinstance(given, np.ndarray):
            return cls(np.squeeze(given).astype(str).astype(object), name, positions)
        try:
            rows = [
                list(row) if isinstance(row, list | tuple | np.ndarray) else [row] for row in given
            ]
        except TypeError:
            raise InputError(f"{name} must hold a list, not {type(given).__name__}.") from None
        cells = np.array([str(cell) for row in rows for cell in row], object)
        if len(set(map(len, rows))) == 1:
            cells = np.squeeze(cells.reshape(len(rows), -1))
        return cls(cells, name, positions)

    def by_state(self, env: Environment) -> Cells:
        """An entry for each state, perhaps "nan"."""
        flat, mdp, grid = self.cells.ravel(), env.mdp, env.grid
        entries = np.full(mdp.n_states, "nan", object)
        if grid and len(grid.cells) == 1 and flat.size == grid.cells.size:
            drawn = grid.cells.ravel() >= 0
            entries[grid.cells.ravel()[drawn]] = flat[drawn]
            return flat if flat.size == mdp.n_states and self.cells.ndim < 2 else entries
        for given in (np.ones(mdp.n_states, bool), ~mdp.idle):
            if flat.size == given.sum():
                entries[given] = flat
                return entries
        shaped = (
            f", or a grid of {grid.shape[0]} rows and {grid.shape[1]} columns"
            if grid and len(grid.cells) == 1
            else ""
        )
        raise InputError(
            f"{self.name} has {flat.size:,} entries, but {mdp.n_states:,} are needed{shaped}."
        )


def _by_state(env: Environment, given: Mapping[Any, Any], name: str) -> list[Any]:
    def key(state: Any) -> str:
        return re.sub(r"[\s()\[\]']", "", str(state)).replace("True", "1").replace("False", "0")

    entries = {key(state): entry for state, entry in given.items()}
    keys = [key(state) for state in env.mdp.states]
    if entries.keys().isdisjoint(keys):
        keys = list(map(str, range(len(keys))))
    if entries.keys().isdisjoint(keys):
        raise InputError(
            f"the keys of {name} are not this model's states, such as {env.mdp.states[0]!r}."
        )
    # A state beyond the observation, such as a natural in blackjack, is simply left out.
    return [entries.get(each, "nan") for each in keys]


def _contents(file: File, what: str) -> Any:
    if file.data.startswith((b"\x93NUMPY", b"PK\x03\x04")):
        try:
            loaded = np.load(io.BytesIO(file.data), allow_pickle=False)
            if isinstance(loaded, np.ndarray):
                return loaded
            return loaded[loaded.files[0]] if len(loaded.files) == 1 else dict(loaded)
        except Exception as error:  # NumPy and zipfile raise many kinds.
            raise file.error(f"these arrays cannot be read: {error}.") from None
    with suppress(ValueError, RecursionError):
        return json.loads(file.text, parse_float=str)
    text = WRAPPING.sub("", file.text.replace("−", "-").replace("\ufe0f", ""))
    if "[" in text and re.search(r"(^|[\s\[])\.\.\.([\s,\]]|$)", text):
        raise file.error("NumPy has left part of this array out. Save it with np.save instead.")
    if pairs := re.search(r"\{(.*:.*)\}", text, re.DOTALL):
        return dict(re.findall(r"(\([^)]*\)|[^\s,:]+)\s*:\s*['\"]?([^\s,'\")]+)", pairs[1]))
    if "[" in text:
        return [
            re.findall(r"[^\s,'\")]+", row)
            for row in re.findall(r"\[([^\[\]]*)\]", text[text.index("[") :])
        ]
    return _table(text, what)


def _table(text: str, what: str) -> Any:
    lines = [
        line
        for line in text.split("\n")
        if line.strip(" \t,;") and not re.fullmatch(r"[-+|=: ]{4,}|sep=.", line)
    ]
    separator = next(
        (each for each in "\t;,|" if 2 * sum(each in line for line in lines) > len(lines)), None
    )
    rows = [line.split() for line in lines]
    if separator:
        rows = [
            [cell.strip() for cell in row]
            for row in csv.reader((line.strip("| ") for line in lines), delimiter=separator)
        ]
        rows = [[re.sub(r"^(-?\d+),(\d+)", r"\1.\2", cell) for cell in row] for row in rows]
        while all(row and not row[-1] for row in rows):
            rows = [row[:-1] for row in rows]
    for count, row in enumerate(rows[:3]):
        heads = [cell.lower() for cell in row]
        named = [
            heads.index(head)
            for head in COLUMNS[what]
            if head in heads and (head != "v" or what == "values")
        ]
        if named and len(row) > 1 and all(len(below) == len(row) for below in rows[count:]):
            return [below[named[0]].removeprefix("'") for below in rows[count + 1 :]]
    while rows and _is_title(rows[0], rows, what):
        rows.pop(0)
    while rows and _is_title(rows[-1], rows, what):
        rows.pop()
    counting = [str(n) for n in range(max(len(rows), *map(len, rows), 0) + 1)] if rows else []
    if (
        len(rows) > 2
        and [cell for cell in rows[0] if cell] == counting[: len(rows[1]) - 1]
        and [row[0] for row in rows[1:]] == counting[: len(rows) - 1]
    ):
        return [row[1:] for row in rows[1:]]  # A data frame numbers its rows and columns.
    if (
        len(rows) > 2
        and {len(row) for row in rows} == {2}
        and [row[0].rstrip(":") for row in rows] == counting[: len(rows)]
    ):
        return [row[1] for row in rows]
    if (
        what == "policy"
        and all(len(row) == 1 for row in rows)
        and not any(re.search(r"[a-uw-z]{2}|\d\.", row[0]) for row in rows)
    ):
        if len({len(row[0]) for row in rows}) == 1:
            return [list(row[0]) for row in rows]
    return rows


def _is_title(row: list[str], rows: list[list[str]], what: str) -> bool:
    wordy = any(
        re.search(r"[A-Za-z]{3}", cell) and not NUMBER.fullmatch(cell) and cell.lower() != "nan"
        for cell in row
    )
    if what == "values":
        return wordy and (
            len(row) != len(rows[len(rows) // 2]) or not any(map(NUMBER.fullmatch, row))
        )
    return wordy and (
        row[-1].endswith(":")
        or row[0].lower() in COLUMNS[what]
        or len(row) != len(rows[len(rows) // 2])
    )


def numbers_of(cells: Cells) -> tuple[Floats, Floats]:
    """The numbers, NaN where there is none, and how far each may have been rounded."""
    texts = [text.lower() if NUMBER.fullmatch(text) else "nan" for text in cells.tolist()]
    numbers = np.array(texts, float)
    mantissas = [
        text.partition("e")[0]
        for text, number in zip(texts, numbers, strict=True)
        if np.isfinite(number)
    ]
    fixed = [text for text in texts if "e" not in text]
    decimals = max((len(text.partition(".")[2]) for text in fixed), default=0)
    digits = max((len(re.sub(r"\D", "", text).lstrip("0")) for text in mantissas), default=0)
    with np.errstate(divide="ignore", invalid="ignore"):
        significant = np.nan_to_num(
            10.0 ** (np.floor(np.log10(np.abs(numbers))) + 1 - digits), posinf=0
        )
    places = (
        10.0**-decimals
        if any("e" not in text and text != "nan" for text in texts)
        and (decimals or not any("e" in t for t in texts))
        else 0
    )
    return numbers, 0.5 * np.maximum(significant, places)


def weights_of(env: Environment, answer: Answer) -> Floats:
    """For each state, the chance of each action. An entry that names none gets only zeros."""
    mdp, cells = env.mdp, answer.cells
    on_grid = env.grid and cells.size == env.grid.cells.size
    if cells.shape == (mdp.n_states, mdp.n_actions) and mdp.n_actions > 1 and not on_grid:
        chances = np.nan_to_num(numbers_of(cells.ravel())[0]).reshape(cells.shape)
        totals = chances.sum(axis=1, keepdims=True)
        return chances / np.where(np.abs(totals - 1) < 0.05, totals, 1)
    entries = answer.by_state(env).tolist()
    compass = any(entry in ("N", "E", "W") for entry in entries)
    meanings = {
        entry: _actions_named(env, entry, compass, answer.positions) for entry in set(entries)
    }
    weights = np.zeros((mdp.n_states, mdp.n_actions))
    for state, entry in enumerate(entries):
        for action in meanings[entry]:
            weights[state, action] = 1 / len(meanings[entry])
    return weights


def _actions_named(env: Environment, entry: str, compass: bool, positions: bool) -> set[int]:
    actions = env.mdp.actions
    names = [str(action).lower() for action in actions]
    glyphs = [
        env.grid.glyph(a) if env.grid else ARROWS.get(str(a).lower(), str(a)) for a in actions
    ]
    entry = str(int(float(entry))) if re.fullmatch(r"-?\d+\.0*(e\+0+)?", entry) else entry
    initials = [action for action, name in enumerate(names) if name[:1] == entry.lower()]
    if entry.lower() in names and not (positions and entry.isdecimal()):
        return {names.index(entry.lower())}
    if entry.isdecimal():
        return {int(entry)} if int(entry) < len(names) else set()
    if len(initials) == 1:
        return set(initials)
    signs = SIGNS | ({"S": "↓"} if compass else {})
    arrows = (
        [ARROWS[entry.lower()]]
        if entry.lower() in ARROWS
        else [signs.get(c, signs.get(c.upper(), c)) for c in entry]
    )
    return {glyphs.index(arrow) for arrow in arrows} if set(arrows) <= set(glyphs) else set()


def policy_of(env: Environment, weights: Floats, name: str) -> Policy:
    """Where no episode acts, anything may stand."""
    mdp = env.mdp
    own = weights[mdp.owner, mdp.action]
    silent = np.bincount(mdp.owner, own, mdp.n_states) == 0
    weights = weights.copy()
    spare = np.flatnonzero(
        silent & ~(env.acting & ~moot_states(mdp)) & (np.diff(mdp.table.first_choice) > 0)
    )
    weights[spare] = 0
    weights[spare, mdp.action[mdp.table.first_choice[spare]]] = 1
    try:
        return as_policy(mdp, weights)
    except InputError as error:
        raise InputError(f"{name}, {error}") from None


def read_policy(env: Environment, given: str) -> Policy | str:
    """What `--policy` names: "uniform", an action, or a file."""
    if given == "uniform" or given in map(str, env.mdp.actions):
        return given
    if not (given == "-" or os.path.exists(given) or re.search(r"[./\\]", given)):  # noqa: PTH110
        as_policy(env.mdp, given)
        return given
    file = File.read(given)
    contents = _contents(file, "policy")
    if (
        isinstance(contents, Mapping)
        and any(isinstance(entry, Mapping) for entry in contents.values())
        and "policy" not in contents
    ):
        return as_policy(
            env.mdp,
            {
                s: {a: float(p) for a, p in e.items()} if isinstance(e, Mapping) else e
                for s, e in contents.items()
            },
        )
    answer = Answer.of(env, contents, "policy")
    return policy_of(env, weights_of(env, answer), file.name)
