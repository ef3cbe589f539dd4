"""Answers in the forms that people save them, one at a time and by the folder."""

import csv
import json
import random
from pathlib import Path

import numpy as np
import pytest
from test_check_verdicts import loop

import tui_dp

LAKE = tui_dp.load("FrozenLake-v1")
V, Q = loop(LAKE, 0.9)
PI, NAMES = Q.argmax(axis=1), ["left", "down", "right", "up"]
ACTING = [s for s in range(16) if s not in (5, 7, 11, 12, 15)]
CHECK = ("check", "FrozenLake-v1", "--gamma", 0.9)


def lines(form, states=range(16)):
    return lambda V, Q, PI: "".join(
        form.format(s=s, n=s + 1, r=s // 4, c=s % 4, v=V[s], a=PI[s], name=NAMES[PI[s]], q=Q[s])
        + "\n"
        for s in states
    )


def under(head, form):
    return lambda *answer: head + form(*answer)


def grid(cells, separator, start="", end=""):
    rows = np.reshape(cells, (4, 4))
    return "".join(start.format(n) + separator.join(row) + end + "\n" for n, row in enumerate(rows))


def fixed(numbers):
    return [f"{number:.4f}" for number in numbers]


def arrows(PI):
    return ["←↓→↑"[action] for action in PI]


VALUES = [
    lines("V({s}) = {v:.4f}"),
    lines("V[{s}] = {v:.4f}", ACTING),
    lines("v(({r}, {c})): {v:.4f}"),
    lines("V[{r}][{c}] = {v:.4f}"),
    lines("s{s}: {v:.4f}"),
    lines("({r}, {c}) {v:.4f}"),
    lines("{n}\t{v:.4f}"),
    lines("state {s} {v:.4f}"),
    lines("{v:.4f}", range(15)),
    under("0\n", lines("{v:.4f}")),
    under(",0\n", lines("{s},{v:.4f}")),
    under("value\n", lines("{v:.4f}")),
    under("# my values\n", lines("{v:.4f}")),
    under("row,col,V\n", lines("{r},{c},{v:.4f}")),
    under("state,value\n", lines("{s},{v:.4f}", range(15, -1, -1))),
    lambda *answer: under("state,value\n", lines("{s},{v}"))(*answer) + "Total,2.17\n",
    lambda *answer: lines("{s}    {v:.4f}")(*answer) + "dtype: float64\n",
    lambda V, Q, PI: "0,1,2,3\n" + grid(fixed(V), ","),
    lambda V, Q, PI: "   0  1  2  3\n" + grid(fixed(V), "  ", "{}  "),
    lambda V, Q, PI: (
        "| | 0 | 1 | 2 | 3 |\n|-|-|-|-|-|\n" + grid(fixed(V), " | ", "| row {} | ", " |")
    ),
    lambda V, Q, PI: grid(fixed(V), "|", "-----------\n ", "|"),
    lambda V, Q, PI: grid(fixed(V), ", ", "[", "]"),
    lambda V, Q, PI: grid(fixed(V), " ", "Row {}: "),
    lambda V, Q, PI: grid(fixed(V), " ", end="\n"),
    lambda V, Q, PI: f"gamma = 0.9\nConverged after 57 iterations\n{V}\nTime: 0.02 s\n",
    lambda V, Q, PI: f"Values at sweep 1:\n{V * 0}\nValues at sweep 99:\n{V}",
    lambda V, Q, PI: json.dumps([{"state": s, "value": v} for s, v in enumerate(V)]),
    lambda V, Q, PI: ",0\n" + "".join(f"{s},{V[s]}\n" for s in np.argsort(V)),
    lambda V, Q, PI: " ".join(f"{v:.9f}"[:5] for v in V),
    lambda V, Q, PI: f"Out[12]: {V.reshape(4, 4)!r}",
    lambda V, Q, PI: str(list(enumerate(V.tolist()))),
    lambda V, Q, PI: ", ".join(f"{s}: {v:.4f}" for s, v in enumerate(V)),
    lambda V, Q, PI: repr(np.array([V * 0, V / 2, V])),
    lambda V, Q, PI: f"{loop(LAKE, 0.9)[0].tolist()}\n{V.tolist()}",
    lambda V, Q, PI: 'values_k_100: """\n' + grid(fixed(V), "  ") + '"""',
    lambda V, Q, PI: "\\begin{bmatrix}\n" + grid(fixed(V), " & ", end=" \\\\")[:-4],
    lines("The value of state {s} is {v:.4f}"),
    lambda V, Q, PI: f"tensor({V.tolist()}, dtype=torch.float64)",
]
BOTH = [
    lines("V({s}) = {v:.4f}, pi({s}) = {name}"),
    lines("State {s}: value = {v:.4f}, action = {name}"),
    lines("{s}: {v:.4f} {name}"),
    lines("{s} {v:.4f} {a}"),
    under("State  Value  Action\n", lines("{s}  {v:.4f}  {name}")),
    under("| state | V | policy |\n|---|---|---|\n", lines("| {s} | {v:.4f} | {name} |")),
    lambda V, Q, PI: f"Optimal policy:\n{PI.reshape(4, 4)}\n\nOptimal values:\n{V.reshape(4, 4)}",
    lambda V, Q, PI: f"V = {V!r}\npolicy = {PI!r}",
    lambda V, Q, PI: repr((V, PI, 61)),
    lambda V, Q, PI: json.dumps({"gamma": 0.9, "V": V.tolist(), "pi": PI.tolist()}),
    lambda V, Q, PI: "Values\n" + grid(fixed(V), " ") + "\nPolicy\n" + grid(arrows(PI), " "),
    lambda V, Q, PI: grid(fixed(V), " ") + "\n" + grid(arrows(PI), " "),
]
POLICIES = [
    lines("pi({s}) = {name}", ACTING),
    lines("{s} -> {name}"),
    lines("{name}"),
    lines("{s} Action.{name}"),
    lines("State {s}: {a} ({name})"),
    lambda V, Q, PI: grid([NAMES[a].upper() for a in PI], " "),
    lambda V, Q, PI: grid([NAMES[a][0] for a in PI], ""),
    lambda V, Q, PI: json.dumps({s: {NAMES[PI[s]]: "1/1"} for s in ACTING}),
    lambda V, Q, PI: (
        "left,down,right,up\n" + "".join(",".join(map(str, row)) + "\n" for row in np.eye(4)[PI])
    ),
]
Q_TABLES = [
    lambda V, Q, PI: str(Q),
    lambda V, Q, PI: repr(Q.reshape(4, 4, 4)),
    lambda V, Q, PI: str(dict(enumerate(Q))),
    lambda V, Q, PI: str(dict(np.ndenumerate(Q))),
    lambda V, Q, PI: json.dumps({s: dict(zip(NAMES, Q[s], strict=True)) for s in ACTING}),
    lambda V, Q, PI: "".join(f"Q({s}, {NAMES[a]}) = {q:.5f}\n" for (s, a), q in np.ndenumerate(Q)),
    lambda V, Q, PI: (
        "state,action,q\n" + "".join(f"{s},{a},{q}\n" for (s, a), q in np.ndenumerate(Q))
    ),
    under("state,up,right,down,left\n", lines("{s},{q[3]},{q[2]},{q[1]},{q[0]}")),
    under(",0,1,2,3\n", lines("{s},{q[0]},{q[1]},{q[2]},{q[3]}")),
    lines("State {s}: {q}"),
    lambda V, Q, PI: "".join(f"State {s}, Action {a}: {q}\n" for (s, a), q in np.ndenumerate(Q)),
]
FORMS = [
    *(("--values", form) for form in VALUES + BOTH),
    *(("--policy", form) for form in POLICIES + BOTH),
    *(("--q-values", form) for form in Q_TABLES),
]


@pytest.mark.parametrize(("option", "form"), FORMS)
def test_each_form_passes_when_right_and_fails_with_one_slip(cli, option, form):
    Path("answer").write_text(text := form(V, Q, PI), "utf-8")
    assert (result := cli(*CHECK, option, "answer")).status == 0, (text, result)
    if option == "--policy":
        evaluated = cli("solve", *CHECK[1:], "--policy", "answer", "--json")
        assert evaluated.json["values"] == pytest.approx(V, abs=1e-7), text
    slipped = [each.copy() for each in (V, Q, PI)]
    slipped[0][9], slipped[1][9, 2], slipped[2][9] = 0.2, 0.1, 0
    Path("answer").write_text(text := form(*slipped), "utf-8")
    assert cli(*CHECK, option, "answer", "--json").json["wrong_states"] == [9], text


@pytest.mark.parametrize("seed", range(3))
def test_a_damaged_file_gives_a_verdict_or_a_clear_error(seed):
    dice = random.Random(seed)
    for option, form in FORMS:
        text = form(V, Q, PI)
        at, junk = dice.randrange(len(text)), "".join(dice.choices("\n[]{}(),:|=\"' x9-", k=2))
        Path("answer").write_text(text[:at] + junk + text[at + dice.choice([0, 3, 900]) :], "utf-8")
        try:
            said = str(tui_dp.check(LAKE, gamma=0.9, **{option[2:].replace("-", "_"): "answer"}))
        except tui_dp.InputError as error:
            said = str(error)
        assert said.startswith(("Right", "Wrong")) or "answer" in said


@pytest.mark.parametrize("suffix", [".json", ".npz", ".csv", ".md", ".tex", ".svg"])
@pytest.mark.parametrize(
    "name", ["four-by-three", "gambler", "Taxi-v4", "car-rental", "Blackjack-v1"]
)
def test_every_export_passes(cli, name, suffix):
    small = {"car-rental": ["--set", "cars=4"], "gambler": ["--set", "goal=10"]}.get(name, [])
    assert cli("export", name, *small, "--out", f"r{suffix}").status == 0
    for option in ["--values", "--policy", *["--q-values"] * (suffix in (".json", ".npz", ".csv"))]:
        assert (result := cli("check", name, *small, option, f"r{suffix}")).status == 0, result


@pytest.mark.parametrize("suffix", [".json", ".npz", ".csv", ".md", ".tex"])
def test_an_export_of_every_sweep_is_judged_by_its_last(cli, suffix):
    cli("export", "corner-grid", "--every-sweep", "--sweeps", 3, "--out", f"r{suffix}")
    statuses = [
        cli("check", "corner-grid", "--values", f"r{suffix}", "--sweeps", k).status for k in (2, 3)
    ]
    assert statuses == [1, 0]


def test_the_books_policy_with_its_exits(cli):
    Path("p.txt").write_text("east east east exit\nnorth ____ north exit\nnorth west west west")
    assert cli("check", "four-by-three", "--set", "edition=3", "--policy", "p.txt").status == 0


def test_cells_as_x_and_y_from_the_bottom_left():
    book = {(1, 3): 0.812, (2, 3): 0.868, (3, 3): 0.918, (4, 3): 1, (1, 2): 0.762, (3, 2): 0.660}
    book |= {(4, 2): -1, (1, 1): 0.705, (2, 1): 0.655, (3, 1): 0.611, (4, 1): 0.388}
    assert tui_dp.check(tui_dp.load("four-by-three", edition=3), values=book)


def test_an_earlier_result_does_not_stand_in_for_the_last(cli):
    Path("v.txt").write_text(f"Iteration 1\n{V}\nIteration 2\n{V / 2}")
    result = cli(*CHECK, "--values", "v.txt")
    assert result.status == 1 and "Of the 2 results" in result.out
    Path("v.txt").write_text(f"Values:\n{V}\nValues:\n[0.06]")
    assert cli(*CHECK, "--values", "v.txt").status == 2


def test_a_very_long_field_is_an_error(cli):
    Path("v.csv").write_text("state,value\n0," + "1" * 200_000 + "\n1,2\n")
    assert "cannot be split" in cli(*CHECK, "--values", "v.csv").err


def test_a_folder_gives_a_row_for_each_file(cli):
    Path("class/late").mkdir(parents=True)
    np.save("class/=ann.npy", V)
    np.savetxt("class/late/bo.txt", loop(LAKE, 0.99)[0])
    np.save("class/cy.npy", np.zeros(16, "f8,i4"))
    Path("class/.DS_Store").write_bytes(b"\0")
    result = cli(*CHECK, "--values", "class", "--json", "--out", "class/marks.csv")
    rows = [
        (r["file"], r["right"], r["cause"] and r["cause"]["kind"]) for r in result.json["results"]
    ]
    assert rows == [
        ("=ann.npy", True, None),
        ("cy.npy", None, None),
        ("late/bo.txt", False, "gamma"),
    ]
    with Path("class/marks.csv").open(encoding="utf-8-sig") as stream:
        marks = [(row["file"], row["right"]) for row in csv.DictReader(stream)]
    assert marks == [("'=ann.npy", "true"), ("cy.npy", ""), ("late/bo.txt", "false")]
    again = cli(*CHECK, "--values", "class", "--out", "class/marks.csv", "--force")
    assert again.status == 1 and "3 files: 1 right, 1 wrong, 1 not judged" in again.out
