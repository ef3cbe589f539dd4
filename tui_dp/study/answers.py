"""Reading someone's values or policy, in whatever form they have them."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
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
    keys = [key(state) for state in env.mdp.states]
    if entries.keys().isdisjoint(keys):
        keys = list(map(str, range(len(keys))))
    if entries.keys().isdisjoint(keys):
        raise InputError(
            f"the keys of {name} are not this model's states, such as {env.mdp.states[0]!r}."
        )
    # A state beyond the observation, such as a natural in blackjack, is simply left out.
    return [entries.get(each, "nan") for each in keys]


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
