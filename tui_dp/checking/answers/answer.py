"""What an answer is, once it has been read."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

Kind = Literal["values", "policy", "q_values"]
Cells = NDArray[np.object_]
LABELS: dict[Kind, re.Pattern[str]] = {
    "q_values": re.compile(r"\bq\b|\bq_?(val|tab|func|star|cost)|action[- _]value"),
    "policy": re.compile(r"polic|\bpi\b|π|\bactions?\b|\bpi_|_actions?\b"),
    "values": re.compile(r"val|\b[vu]\b|\bv_|\bvs\b|utilit|cost|\bj\b"),
}
NO_ENTRY = "nan"


@dataclass(frozen=True)
class Answer:
    """Entries as text, which keeps the digits that they were given with."""

    cells: Cells  # one for each state, or a row with one for each action
    on_grid: Cells | None = None  # as they were given, if they cover the map with its walls
    results: int = 1  # how many the file holds, of which this is the last
    is_short: bool = False  # It has no entries for some terminal states.
    positions: bool = False  # Its numbers are known to be positions in the list of actions.


def kind_of(label: str) -> Kind | None:
    """What a heading announces. In `policy iteration: values` its last words count."""
    words = re.sub(r"(value|policy)[- _](iteration|evaluation)", "", label.lower())
    for part in reversed(words.split(":")):
        if re.search(r"values? (of|for|under)\b", part) and not LABELS["q_values"].search(part):
            return "values"
        for kind, pattern in LABELS.items():
            if pattern.search(part):
                return kind
    return None


def is_collection(data: Any) -> bool:
    """Whether it is a dict, a list or an array, and not a single entry."""
    return isinstance(data, Mapping | list | tuple) or np.ndim(data) > 0
