"""Reading someone's values or policy, in whatever form they have them."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..base.arrays import Floats
from ..base.errors import InputError
from ..host.files import File
from ..model.environment import Environment
from .answer_files import COLUMNS, NUMBER, contents_of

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
            given, name = contents_of(file, what), file.name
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
    states, grid = env.mdp.states, env.grid
    namings: list[Iterable[Any]] = [states, range(len(states))]
    if grid and len(grid.cells) == 1:
        namings.append((grid.place(state) or (0,))[1:] for state in range(len(states)))
    for naming in namings:
        if not entries.keys().isdisjoint(keys := list(map(key, naming))):
            # A state that says more than its observation, as a natural does, gets that one's entry.
            return [entries.get(each, entries.get(each.rpartition(",")[0], "nan")) for each in keys]
    raise InputError(f"the keys of {name} are not this model's states, such as {states[0]!r}.")


def numbers_of(cells: Cells) -> tuple[Floats, Floats]:
    """The numbers, NaN where there is none, and how far each may have been rounded."""
    texts = [_shortest(text) if NUMBER.fullmatch(text) else "nan" for text in cells.tolist()]
    numbers = np.array(texts, float)
    parts = [text.partition("e") for text in texts if text[-1].isdigit() or text[-1] == "."]
    # People round to decimal places or to significant digits, and then drop the last zeros.
    decimals = max((len(head.partition(".")[2]) for head, e, _ in parts if not e), default=0)
    digits = max((len(re.sub(r"\D", "", head).lstrip("0")) for head, _, _ in parts), default=0)
    with np.errstate(divide="ignore", invalid="ignore"):
        significant = 10.0 ** (np.floor(np.log10(np.abs(numbers))) + 1 - digits)
    places = 10.0**-decimals if decimals or not any(e for _, e, _ in parts) else 0
    return numbers, 0.5 * np.maximum(np.nan_to_num(significant, posinf=0), places)


def _shortest(text: str) -> str:
    """Saving can turn a rounded 0.54 into 5.400000000000000355e-01, or 0.5400000214576721."""
    if len(text) <= 12:
        return text.lower()
    number = float(text)
    single = abs(number) < 1e38 and float(np.float32(number)) == number
    return str(np.float32(number)) if single else f"{number:.15g}"
