"""Whatever is done to a file, it gives the same model or a refusal, and the advice is right."""

import os
import random
import re
import shlex

import numpy as np
import pytest
from writers import WRITERS, cells_of, exits, maze, rewards, transitions

import tui_dp
from tui_dp import InputError

SEEDS = int(os.environ.get("READING_SEEDS", 6))
JUNK = ["?", "n/a", "error", "#REF!", "1..2", "qz", "é"]
COMMENTS = [
    "# a note",
    "# do not use is_slippery=False or gamma = 0.5 here",
    "# goal = (0, 1)",
    "# was [[0, 1], [1, 0]]",
    "// 1, 2, 3",
    "# transition 0 0 0 5 1 was left out",
]
HEADERS = ["My world", "Homework 3", "Exported on 2024-01-05", "TEST", "Level 2", "Name: Robin"]


def model_of(env):
    stored = tui_dp.pack(env)
    about = stored.pop("about")
    arrays = {key: array.tolist() for key, array in stored.items() if key != "tiles"}
    return arrays, about["gamma"], about["step_limit"], about["actions"]


def changes(dice, written):
    """Each with its kind, and the lines of the changed file."""
    for junk in JUNK:
        rows = [list(row) for row in written.rows]
        row = dice.choice([rows[0], rows[-1], dice.choice(rows)])
        row[dice.randrange(len(row))] = junk
        yield "damage", written._replace(rows=rows).lines
    for comment in COMMENTS:
        lines = written.lines
        lines.insert(dice.choice([0, len(lines), dice.randrange(len(lines))]), comment)
        yield "comment", lines
    for header in HEADERS:
        yield "header", [header, *[""] * dice.randint(0, 1), *written.lines]
    for first in (0, 1):
        numbers = range(first, first + len(written.rows[0]))
        if len(numbers) > 3:
            yield "numbers", [",".join(map(str, numbers)), *written.lines]


@pytest.mark.parametrize("format", WRITERS)
def test_a_changed_file_gives_the_same_model_or_a_refusal(opened, format):
    for seed in range(SEEDS):
        dice = random.Random(f"{format} {seed}")
        written = WRITERS[format](dice)
        clean = opened(text := "\n".join(written.lines) + "\n")
        assert tui_dp.solve(clean).start_value == pytest.approx(written.value, abs=1e-6), text
        model = model_of(clean)
        for kind, lines in changes(dice, written):
            text = "\n".join(lines) + "\n"
            try:
                assert model_of(opened(text)) == model, text
            except InputError as error:
                assert "failed:" not in str(error), text
                # Only a format with a syntax of its own may object to a comment or a title.
                strict = format in ("json table", "yaml map", "yaml model")
                assert strict or kind in ("damage", "numbers") or "TEST" in text, (text, error)


def values_by_advice(cli, path, *settings):
    """The start values that all advice leads to. Each piece must lead somewhere."""
    result = cli("solve", path, *settings, "--json")
    if result.status == 0:
        return [result.json["start_value"] or 0]
    pieces = re.findall(r"(?m)^  (--set .*?)(?:  |$)", result.err)
    pieces += re.findall(r"--set (?:format=exits|columns=\S+)", result.err)
    assert pieces, result.err
    return [
        value
        for piece in pieces
        for value in values_by_advice(cli, path, *settings, *shlex.split(piece))
    ]


def with_heading(written):
    return written._replace(head=(written.line(map(str, range(len(written.rows[0])))),))


def solvable(dice, *arguments, **options):
    while np.isinf((found := maze(dice, *arguments, **options))[0].value):
        pass
    return found


def counted_from_one(dice):
    written, start, goal = solvable(dice, "#...", walled=True)
    size = f"{len(written.rows)} {len(written.rows[0])}"
    return written._replace(head=(size, *(f"{r + 1} {c + 1}" for r, c in (start, goal))))


def ones_are_open(dice):
    written, start, goal = solvable(dice, "0111")
    return written._replace(line=" ".join, foot=(f"start = {start}", f"goal = {goal}"))


def two_maps(dice):
    first, second = (solvable(dice, walled=True)[0] for _ in range(2))
    return second._replace(head=(*first.lines[:3], "and another"))


def no_header(dice):
    rows, value, _ = transitions(dice, 0.99)
    lines = [[str(cell) for cell in (s, a, to, r, p)] for s, a, to, p, r in rows]
    return maze(dice)[0]._replace(rows=lines, value=value, line=",".join)


def exit_of_one(dice):
    written = exits(dice, "0", " ".join)
    cells = cells_of(written.rows)
    (r, c), (to_r, to_c) = (next(at for at in cells if cells[at] == s) for s in ("S", "5"))
    rows = [[{"S": "S", "5": "1"}.get(cell, "0") for cell in row] for row in written.rows]
    return written._replace(rows=rows, value=0.9 ** (abs(r - to_r) + abs(c - to_c) - 1))


DOUBTS = {
    "unknown wall": lambda dice: solvable(dice, "Q.SG")[0],
    "unknown wall and floor": lambda dice: solvable(dice, "QLSG")[0],
    "unknown goal": lambda dice: solvable(dice, "#.S!")[0],
    "zeros around blanks": lambda dice: solvable(dice, "0 SG", walled=True)[0],
    "another digit for the goal": lambda dice: solvable(dice, "1029")[0]._replace(line=" ".join),
    "heading over digits": lambda dice: with_heading(
        solvable(dice, "1023")[0]._replace(line=",".join)
    ),
    "heading over rewards": lambda dice: with_heading(rewards(dice, ",".join)),
    "counted from 1": counted_from_one,
    "ones are open": ones_are_open,
    "two maps": two_maps,
    "no header": no_header,
    "an exit of 1": exit_of_one,
}


@pytest.mark.parametrize("doubt", DOUBTS)
def test_the_advice_of_a_refusal_leads_to_the_right_model(cli, tmp_path, doubt):
    for seed in range(SEEDS // 2):
        written = DOUBTS[doubt](random.Random(f"{doubt} {seed}"))
        (tmp_path / "m.txt").write_text(text := "\n".join(written.lines) + "\n")
        assert pytest.approx(written.value, abs=1e-6) in values_by_advice(cli, "m.txt"), text
