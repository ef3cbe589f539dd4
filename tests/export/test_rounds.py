"""Every step of policy iteration, as an answer key."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest

# Resting is worth 2 at gamma 0.5, and working 4.
MODEL = "states: {home: {rest: {to: home, reward: 1}, work: {to: home, reward: 2}}}"
EXACT = ("--algorithm", "pi", "--policy", "rest", "--evaluation", "exact")


@pytest.fixture
def export(cli):
    def run(out, *options):
        Path("m.yaml").write_text(MODEL)
        words = ("export", "m.yaml", "--gamma", 0.5, "--every-sweep", "--out", out, *options)
        assert cli(*words).status == 0
        return Path(out)

    return run


def titles(path):
    return [line.strip("*") for line in path.read_text().splitlines() if line.startswith("**")]


@pytest.mark.parametrize(
    "options",
    [
        "--algorithm pi --evaluation exact",
        "--algorithm pi --evaluation 2",
        "--algorithm pi",
        "--algorithm pi --average",
        "--policy uniform --evaluation exact",
        "--algorithm vi",
        "--horizon 3",
    ],
)
def test_no_two_tables_have_one_title(cli, options):
    cli("export", "recycling-robot", "--every-sweep", "--out", "key.md", *options.split())
    found = titles(Path("key.md"))
    assert len(set(found)) == len(found) > 1


def test_a_document_names_each_round_and_begins_with_the_first_policy(cli, export):
    key = export("key.md", *EXACT)
    assert [title.partition("round ")[2] for title in titles(key)][:5] == [
        "1, sweep 0: first policy",
        "1, sweep 0: values and best actions",
        "1, evaluated: values and best actions",
        "1, improved: new policy",
        "1, improved: values and best actions",
    ]
    assert key.read_text().splitlines()[6] == "| home | rest |"
    assert cli("check", "m.yaml", "--gamma", 0.5, "--values", key, "--policy", key).status == 0


def test_a_random_first_policy_is_given_with_its_chances(export):
    key = export("key.md", "--algorithm", "pi", "--policy", "uniform")
    assert "| home | rest (0.5), work (0.5) |" in key.read_text()


def test_the_data_formats_hold_each_rounds_policy(cli, export):
    rows = csv.DictReader(export("key.csv", *EXACT).read_text().splitlines())
    assert [(row["round"], row["kind"], row["held_policy"]) for row in rows][:4] == [
        ("1", "start", "rest"),
        ("1", "solve", "rest"),
        ("1", "improve", "work"),
        ("2", "solve", "work"),
    ]
    assert cli("check", "m.yaml", "--gamma", 0.5, "--policy", "key.csv").status == 0
    steps = json.loads(export("key.json", *EXACT).read_text())["steps"]
    assert [step.get("policy_chances") for step in steps[:3]] == [[[1, 0]], None, [[0, 1]]]
    assert np.load(export("key.npz", *EXACT))["policy_chances"][:2, 0].tolist() == [[1, 0], [0, 1]]
