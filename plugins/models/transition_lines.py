"""IIT Bombay's form: `transition STATE ACTION NEXT REWARD PROBABILITY`, one to a line."""

import re
from typing import Any

import numpy as np

import tui_dp
from tui_dp import Row

from ..reading.margins import read_margins
from ..reading.words import without_comment
from .listing import listed_mdp

MAX_STATES = 50_000_000
# How many numbers each keyword takes. `end` takes any number of states.
KEYWORDS = {"numstates": 1, "numactions": 1, "start": 1, "end": None, "discount": 1}
TYPE = re.compile(r"(mdptype )?(episodic|continuing)")


def recognise(file: tui_dp.File) -> bool:
    """Its lines begin with at least two of the format's keywords."""
    opening = file.text[:5000]
    keywords = re.findall(r"(?mi)^\s*(numStates|numActions|transitions?)[ \t]+\d", opening)
    return len({keyword.lower() for keyword in keywords}) > 1


def read(file: tui_dp.File) -> tuple[tui_dp.Environment, str]:
    """The environment, and what the file was taken for."""
    said: dict[str, Row] = {}
    transitions, others = [], []
    for line in tui_dp.split_lines(file):
        keyword, *cells = without_comment(line.text).lower().split() or [""]
        if keyword in ("transition", "transitions"):
            transitions.append(Row(line.number, cells))
        elif keyword in said:
            raise file.error(f"{keyword} is given twice.", line.number)
        elif keyword in KEYWORDS:
            said[keyword] = Row(line.number, cells)
        elif not TYPE.fullmatch(" ".join([keyword, *cells])):
            if len(cells) > 2 and all(re.fullmatch(r"[-+.\de]+", cell) for cell in cells):
                raise file.error(f"expected transition, not {keyword[:30]!r}.", line.number)
            others.append(line)
    margins = read_margins(file, others)
    if margins.doubts:
        raise margins.doubts[0]
    for number, _ in [*margins.bare, *(stated for _, stated in margins.statements)]:
        raise file.error(f"expected transition, {', '.join(KEYWORDS)} or mdptype.", number)
    for keyword in ("numStates", "numActions", "discount"):
        if keyword.lower() not in said:
            raise file.error(f"the line {keyword} is missing.")
    return _environment(file, said, transitions), f"transition lines{margins.remarks}"


def _environment(file: tui_dp.File, said: dict[str, Row], rows: list[Row]) -> tui_dp.Environment:
    def stated(keyword: str, below: float) -> list[int]:
        row = said[keyword]
        return _whole(file, [row], _numbers(file, [row], KEYWORDS[keyword]), below)[0].tolist()  # type: ignore[no-any-return]

    (n_states,), (n_actions,) = (stated(key, MAX_STATES) for key in ("numstates", "numactions"))
    numbers = _numbers(file, rows, 5)
    state, action, target = _whole(file, rows, numbers[:, :3], [n_states, n_actions, n_states]).T
    has_ends = "end" in said and list(said["end"].cells) != ["-1"]
    # Nothing happens in an end state, whatever transitions are listed for it.
    acts = ~np.isin(state, stated("end", n_states) if has_ends else [])
    mdp = listed_mdp(
        range(n_states),
        range(n_actions),
        state=state[acts],
        action=action[acts],
        target=target[acts],
        probability=numbers[acts, 4],
        amount=numbers[acts, 3],
    )
    start = stated("start", n_states)[0] if "start" in said else None
    return tui_dp.Environment(mdp, start, float(_numbers(file, [said["discount"]], 1)[0, 0]))


def _numbers(file: tui_dp.File, rows: list[Row], count: int | None) -> Any:
    """An array with a row for each of `rows`, which must hold `count` numbers each."""
    numbers = []
    for line, cells in rows:
        if count and len(cells) != count:
            raise file.error(f"this line needs {count} numbers, not {len(cells)}.", line)
        try:
            numbers.append(list(map(tui_dp.parse_number, cells)))
        except ValueError:
            raise file.error("this line holds something that is not a number.", line) from None
    return np.array(numbers, float).reshape(len(rows), count or len(rows[0].cells))


def _whole(file: tui_dp.File, rows: list[Row], numbers: Any, below: Any) -> Any:
    """The numbers as integers. Each must be from 0 to just under its column's limit."""
    limits = np.broadcast_to(below, numbers.shape)
    for row, column in np.argwhere((numbers % 1 != 0) | (numbers < 0) | (numbers >= limits))[:1]:
        wanted = f"a whole number from 0 to {limits[row, column] - 1:,}"
        raise file.error(f"expected {wanted}, not {numbers[row, column]:g}.", rows[row].line)
    return numbers.astype(int)
