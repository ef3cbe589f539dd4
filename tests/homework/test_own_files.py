"""--algorithm FILE.py, on files as students write them, and algorithms from plugins."""

import os
import subprocess
import sys
import time
from pathlib import Path

import pytest
from conftest import COMMAND

HOMEWORK = """
import gym
import missing_plots
import numpy as np
from helpers import backup

env = gym.make("FrozenLake-v0")
GAMMA = 0.1
n_states = env.observation_space.n
ORDER = []
for s in range(n_states):
    ORDER.append(s)
input("ready?")

def policy_improvement(env, V):
    return [np.argmax([backup(o, V, GAMMA) for o in env.P[s].values()]) for s in ORDER]

def value_iteration(env: gym.Env):
    assert isinstance(env.action_space, gym.spaces.Discrete)
    V, delta = np.zeros(n_states), 1
    while delta > THETA:
        old = V.copy()
        for s in ORDER:
            V[s] = max(backup(outcomes, old, GAMMA) for outcomes in env.P[s].values())
        delta = np.abs(V - old).max()
        print("\\x1b[2Jdelta", delta)
        yield V
    return policy_improvement(env, V), V

if __name__ == "__main__":
    THETA = 1e-12
    policy, V = value_iteration(env)
    open("result.txt", "w").write(str(V))
    missing_plots.show(V)
"""
HELPERS = "def backup(o, V, g):\n    return sum(p * (r + g * V[to]) for p, to, r, _ in o)\n"


def test_homework_runs_as_it_is_written(cli):
    folder = Path("week 3")
    folder.mkdir()
    (folder / "mine.py").write_text(HOMEWORK)
    (folder / "helpers.py").write_text(HELPERS)
    result = cli("solve", "FrozenLake8x8-v1", "--algorithm", folder / "mine.py", "--json")
    assert (result.status, result.json["converged"]) == (0, True)
    assert result.json["start_value"] == pytest.approx(0.4146404, abs=1e-6)
    assert result.json["algorithm"] == f"{folder / 'mine.py'}:value_iteration"
    assert "\\x1b[2Jdelta" in result.err
    assert "GAMMA" in result.err
    assert {path.name for path in Path().rglob("*")} == {"week 3", "mine.py", "helpers.py"}


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("return P[99]", "mine.py, line 3: KeyError: 99\n    return P[99]"),
        ("sys.exit(3)", "line 3: it called exit(3)"),
        ("os._exit(7)", "it ended Python, with status 7"),
        ("input()", "line 3: EOFError"),
        ("return absent.solve(P)", "line 1: ModuleNotFoundError: No module named 'absent'"),
        ("return (", "line 3: SyntaxError"),
    ],
)
def test_a_fault_is_shown_at_its_line(cli, body, said):
    Path("mine.py").write_text(f"import os, sys, absent\ndef f(P):\n    {body}\n")
    result = cli("solve", "four-by-three", "--algorithm", "mine.py")
    assert (result.status, result.out) == (2, "")
    assert said in result.err


def test_a_table_that_failed_to_fill_is_never_used(cli):
    code = "T = []\nprint(T[0])\nfor i in range(3):\n    T.append(1 / i)\ndef f(P):\n    return T\n"
    Path("mine.py").write_text(code)
    assert "line 4: ZeroDivision" in cli("solve", "four-by-three", "--algorithm", "mine.py").err


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("while True: print(1)", "line 2: it was still"),
        ("import threading; threading.Event().wait()", "line 2: it was still"),
        ("sum(range(10**15))", "time limit"),
    ],
)
def test_the_time_limit_ends_any_loop(cli, monkeypatch, body, said):
    if "sum" in body:  # It never lets the child look at its own clock.
        monkeypatch.setattr("tui_dp.homework.running.workers.GRACE", 0.5)
    Path("mine.py").write_text(f"def f(P):\n    {body}\n")
    result = cli("solve", "four-by-three", "--algorithm", "mine.py", "--time-limit", 0.1)
    assert result.status == 2
    assert said in result.err


@pytest.mark.skipif(sys.platform != "linux", reason="It reads /proc.")
def test_the_function_dies_with_us():
    code = "import os\ndef f(P):\n    print(os.getpid())\n    sum(range(10**15))\n"
    Path("mine.py").write_text(code)
    words = [COMMAND, "solve", "four-by-three", "--algorithm", "mine.py"]
    with subprocess.Popen(words, stderr=subprocess.PIPE, env=os.environ) as parent:
        status = Path(f"/proc/{int(parent.stderr.readline())}/status")
        parent.kill()
    for _ in range(3000):
        try:
            if "zombie" in status.read_text():
                return
        except OSError:
            return
        time.sleep(0.01)
    pytest.fail("It is still running.")


PLUGIN = """
import tui_dp

def guess(nS):
    print("guessing")
    return [0.5] * nS

@tui_dp.hookimpl
def register_algorithms(register):
    register("guess", guess)
"""


def test_a_plugin_adds_an_algorithm(cli):
    Path("extra.py").write_text(PLUGIN)
    words = ("solve", "four-by-three", "--plugin", "extra.py")
    result = cli(*words, "--algorithm", "guess", "--json")
    assert (result.status, result.json["algorithm"]) == (1, "guess")
    assert set(result.json["values"]) == {0.5}
    assert "guessing" in result.err
    assert "guess;" in cli(*words, "--help").out
    assert "Did you mean 'guess'?" in cli(*words, "--algorithm", "gues").err
