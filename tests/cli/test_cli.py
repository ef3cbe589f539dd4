import json
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from conftest import COMMAND, DATA

import tui_dp
from tui_dp.cli import COMMANDS


def test_solve_prints_values_and_arrows(cli):
    result = cli("solve", "corner-grid")
    assert result.status == 0
    assert all(
        part in result.out for part in ("converged", "-4.686", "↓→", "goal", "start value -4.68559")
    )


def test_solve_json(cli):
    data = cli("solve", "four-by-three", "--json").json
    assert data["actions"] == ["left", "down", "right", "up"]
    assert (
        len(data["states"])
        == len(data["values"])
        == len(data["policy"])
        == len(data["best_actions"])
        == 11
    )
    assert data["value_grid"][1][1] is None and data["policy"][3] is None
    assert (data["start_value"], data["gamma"], data["converged"], data["step_limit"]) == (
        pytest.approx(0.745308219178),
        1,
        True,
        None,
    )
    assert 0 <= data["error_bound"] <= 1e-8 and 0.9 < data["success_probability"] < 1


def test_minus_infinity_is_null(cli):
    assert (
        cli("solve", DATA / "maps" / "sealed-room.txt", "--json").json["value_grid"][1][5] is None
    )


def test_rollout_json(cli):
    data = cli("rollout", "CliffWalking-v1", "--episodes", 2, "--json").json
    assert data["episodes"] == [{"return": -13, "steps": 13, "outcome": "success"}] * 2
    assert (data["mean_return"], data["success_rate"]) == (-13, 1)


def test_rollout_says_why_episodes_fail(cli):
    out = cli("rollout", "FrozenLake8x8-v1", "--gamma", 0.9, "--episodes", 40).out
    assert "wins 73.9% within 200 steps (best possible 91.3%)" in out


def test_a_policy_can_be_an_action_or_a_file(cli, tmp_path):
    (tmp_path / "p.txt").write_text(">>>v\n>>>v\n>>>v\n>>>G\n")
    assert cli("solve", "corner-grid", "--policy", "p.txt", "--json").json[
        "start_value"
    ] == pytest.approx(-4.68559)
    assert cli("solve", "corner-grid", "--policy", "left", "--json").json[
        "start_value"
    ] == pytest.approx(-10)
    assert (
        cli("rollout", "corner-grid", "--policy", "left", "--json").json["episodes"][0]["outcome"]
        == "loop"
    )


def test_a_retired_id_loads_the_current_one_and_says_so(cli):
    result = cli("solve", "Taxi-v3", "--gamma", 1, "--json")
    assert result.json["start_value"] == pytest.approx(7.93)
    assert "Taxi-v3 is retired, so this is Taxi-v4" in result.err


def test_a_terminal_without_arrows_gets_ascii(cli):
    for result in (
        cli("solve", "corner-grid", encoding="ascii"),
        cli("solve", "corner-grid", "--ascii"),
    ):
        assert result.out.isascii() and "v>" in result.out


def test_a_large_map_gets_a_summary(cli):
    maze = cli("generate", "maze", "--size", "151x151").out
    assert len(cli("solve", "-", stdin=maze.encode()).out) < 400


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("solve FrozenLak-v1", "Did you mean 'FrozenLake-v1'"),
        ("solve corner_grid", "Did you mean 'corner-grid'"),
        ("solve nothing.txt", "no file 'nothing.txt'"),
        ("solve .", "is a folder"),
        ("slove Taxi-v4", "Did you mean 'solve'"),
        ("solve frozen-lake --set slippery=no", "Did you mean 'is_slippery'"),
        ("solve frozen-lake --set is_slippery=perhaps", "true or false"),
        ("solve frozen-lake --set success_rate=2", "from 0 to 1"),
        ("solve FrozenLake-v1 --set desc=SFX,FFG", "'X'"),
        ("solve FrozenLake-v1 --set desc=FFF,FFG", "no start"),
        ("solve frozen-lake --set size", "KEY=VALUE"),
        ("solve Taxi-v4 --gamma 1.5", "from 0 to 1"),
        ("solve Taxi-v4 --gamma nan", "from 0 to 1"),
        ("solve Taxi-v4 --algorithm value-iteraton", "Did you mean 'value-iteration'"),
        ("solve Taxi-v4 --algorithm vi --policy uniform", "evaluates no policy"),
        ("solve Taxi-v4 --policy suoth", "Did you mean 'south'"),
        ("solve Taxi-v4 --set fickle_passenger=true", "hidden"),
        ("solve Taxi-v4 --tolerance 0", "above 0"),
        ("solve teleport-gridworld --gamma 1", "unbounded"),
        ("solve CartPole-v1 --set bins=1000", "Give fewer bins"),
        ("solve nowhere:Thing-v0", "cannot be imported"),
        ("generate maze --size 99999x99999", "limit"),
        ("Taxi-v4", "use `tui-dp solve Taxi-v4`"),
    ],
)
def test_bad_input_gets_one_clear_message(cli, words, message):
    result = cli(*words.split())
    assert (result.status, result.out) == (2, "")
    assert message in result.err and "Traceback" not in result.err


def test_the_exit_status_tells_a_stop_from_a_failure(cli):
    assert cli("solve", "FrozenLake-v1", "--sweeps", 3).status == 0
    result = cli("solve", "FrozenLake-v1", "--tolerance", 1e-30, "--json")
    assert (result.status, result.json["converged"]) == (1, False)
    assert "floating point" in result.err


def test_names_cannot_command_the_terminal(cli, tmp_path):
    (tmp_path / "m.yaml").write_text(
        'name: "\\e]0;x\\a"\nstates:\n  "\\e[2J[red]": {"\\ngo": {to: "\\e[2J[red]"}}'
    )
    result = cli("solve", "m.yaml")
    assert "\x1b" not in result.out + result.err and "[red]" in result.out


def test_list_names_every_built_in_environment_and_its_settings(cli):
    names = {entry["name"] for entry in cli("list", "--json").json}
    assert {"frozen-lake", "no-reverse-lake", "car-rental", "Taxi-v4", "risky-shortcut"} <= names
    assert "--set win_probability=0.4" in cli("list", "gambler").out


VALUE_ITERATION = """
def value_iteration(P, gamma):
    V = [0.0] * len(P)
    for _ in range(3000):
        V = [
            max(sum(p * (r + gamma * V[t] * (not end)) for p, t, r, end in P[s][a]) for a in P[s])
            for s in P
        ]
    return V
"""


@pytest.fixture
def homework(cli, tmp_path):
    """The files that the examples name."""
    for folder in ("homework", "class"):
        (tmp_path / folder).mkdir()
    for name in ("mine.py", "class/ada.py"):
        (tmp_path / name).write_text(VALUE_ITERATION)
    (tmp_path / "my-maze.txt").write_text("S.#\n..G\n")
    np.save("V.npy", tui_dp.solve("FrozenLake-v1", gamma=0.9).values)
    np.save("homework/ada.npy", tui_dp.solve("small-gridworld", policy="uniform", sweeps=3).values)


@pytest.mark.parametrize("command", ["", *COMMANDS, "plugins new", "plugins list", "plugins check"])
def test_help_leads_with_examples_that_work(cli, command, homework):
    summary, examples, *_ = cli(*command.split(), "--help").out.split("\n\n")
    heading, *lines = examples.splitlines()
    assert heading.startswith("Example") and lines and "\n" not in summary
    for line in lines:
        words = re.search(r"tui-dp ([^)]*)", line)[1].split()
        # The app needs a terminal, and `solve` takes the same arguments.
        assert cli(*["solve"] * (words[0] not in COMMANDS), *words).status == 0, line


def test_help_lists_a_commands_own_options_first_and_the_rest_by_section(cli):
    own, shared = cli("rollout", "-h").out.split("\nEnvironment:\n")
    assert "--episodes" in own and "--seed" in own and "--gamma  " not in own
    assert "--theta" in shared.split("When to stop:")[1].split("\n\n")[0]


@pytest.mark.parametrize(
    ("typed", "offer"),
    [
        ("sol", "solve"),
        ("solve Tax", "Taxi-v4"),
        ("Tax", "Taxi-v4"),
        ("solve gambler --algorithm prio", "prioritized-sweeping"),
    ],
)
def test_the_shell_completes(typed, offer):
    asking = {
        "_TUI_DP_COMPLETE": "bash_complete",
        "COMP_WORDS": f"tui-dp {typed}",
        "COMP_CWORD": str(len(typed.split())),
    }
    assert (
        f"plain,{offer}"
        in subprocess.run([COMMAND], env=os.environ | asking, capture_output=True, text=True).stdout
    )


def test_a_small_solve_imports_no_heavy_library_and_nothing_from_the_current_folder(tmp_path):
    (tmp_path / "gymnasium.py").write_text("raise SystemExit('imported from the current folder')")
    command = [
        sys.executable,
        "-X",
        "importtime",
        "-m",
        "tui_dp",
        "solve",
        "FrozenLake-v1",
        "--json",
    ]
    result = subprocess.run(command, capture_output=True, text=True)
    assert json.loads(result.stdout)["converged"]
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "numpy" in imported and not imported & {"numba", "scipy", "textual"}


def test_a_model_that_is_too_large_to_print_is_given_no_policy(cli, monkeypatch):
    monkeypatch.delattr("tui_dp.Solution.picks")
    assert "start value" in cli("solve", "frozen-lake", "--set", "size=120").out


def test_a_final_payment_is_pointed_out(cli):
    Path("end.yaml").write_text("states: {a: {stay: [{to: a, reward: 1}]}}")
    words = ("solve", "end.yaml", "--horizon", 2)
    assert "paid at the horizon" in cli(*words, "--initial-values", 5).out
    assert "paid at the horizon" not in cli(*words).out
