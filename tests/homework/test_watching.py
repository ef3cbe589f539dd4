"""Code as people write it: with no `yield`, in any form, and with its demos."""

import csv
import json
from pathlib import Path

import pytest

import tui_dp
from tui_dp.host.registry import Registry
from tui_dp.session.session import Session
from tui_dp.session.workbench import Workbench
from tui_dp.solvers.method import Method

LAKE, CLIFF = "FrozenLake-v1", "CliffWalking-v1"
SWEEPS = """
import numpy as np
def {name}(P, gamma):
    V = np.zeros(len(P))
    while True:
        old = V.copy()
        for s in {states}:
            best = max(sum(p * ({term}) for p, t, r, done in P[s][a]) for a in P[s])
            V[s] = {stored}
        if abs(old - V).max() < {theta}:
            return V
"""


def sweeps(**changes):
    usual = {"name": "value_iteration", "states": "P", "stored": "best", "theta": 1e-12}
    return SWEEPS.format(**usual | {"term": "r + gamma * V[t] * (not done)"} | changes)


LEAK = sweeps(name="leaky", term="r + gamma * V[t]")


def check(text, env=LAKE, gamma=0.9, file="mine.py", **settings):
    Path(file).write_text(text)
    return tui_dp.check(env and tui_dp.load(env, **settings), gamma=gamma, algorithm=file)


def test_sweeps_are_stepped_and_blamed_without_a_yield():
    found = check(LEAK, CLIFF).difference
    assert (found.sweep, found.state, found.got, found.expected) == (2, 35, -1.9, -1)
    first = next(iter(tui_dp.steps(CLIFF, 0.9, "mine.py")))
    assert (first.kind, first.values[0]) == ("sweep", -1)


@pytest.mark.parametrize(
    ("changes", "env", "gamma", "settings"),
    [
        ({"term": "round(r, 2) + V[t] * (not done)"}, "four-by-three", 1, {"step_reward": -0.0409}),
        ({"term": "r + (5e-4 if r else 0) + V[t] * (not done)"}, "four-by-three", 1, {}),
        ({"stored": "int(1000 * best) / 1000"}, LAKE, 0.99, {"map_name": "8x8"}),
        ({"stored": "round(best, 3)"}, LAKE, 0.99, {"map_name": "8x8"}),
        ({"stored": "0.997 * best"}, LAKE, 0.99, {}),
    ],
)
def test_a_slightly_wrong_backup_is_no_rough_stop(changes, env, gamma, settings):
    assert not check(sweeps(**changes), env, gamma, **settings)


@pytest.mark.parametrize("line", ["", "env.unwrapped.desc"])
def test_a_rough_stop_passes_in_a_shuffled_order(line):
    text = sweeps(states="np.random.permutation(len(P))", theta=1e-3)
    text = text.replace("(P, gamma):", f"(env, gamma):\n    P = env.unwrapped.P; {line}")
    assert check(text, gamma=0.99)


SCRIPT = """
import gym
import matplotlib.pyplot as plt
import numpy as np
from pathlib import Path
env = gym.make("Taxi-v0")
discount = 0.5
V = np.zeros(env.nS)
for sweep in range(300):
    for s in range(env.nS):
        V[s] = max(sum(p * (r + discount * V[t] * (not d)) for p, t, r, d in o) for o in env.P[s].values())
np.save("values", V)
Path(__file__).with_name("log.txt").write_text("done")
open({folder!r} + "/log.txt", "w")
figure, axes = plt.subplots()
input()
while True:
    env.reset()
    env.step(0)
"""  # noqa: E501


def test_a_script_is_judged_whatever_its_demo_does_and_leaves_nothing_behind():
    assert check(SCRIPT.format(folder=str(Path.cwd())), CLIFF)
    assert [path.name for path in Path().iterdir()] == ["mine.py"]


def test_a_script_with_a_model_of_its_own_is_told_what_to_change():
    with pytest.raises(tui_dp.InputError, match=r"model of its own.*gym\.make.*--values"):
        check("V = [0.0] * 16\nfor sweep in range(50):\n    V = [1 + v / 2 for v in V]\n")


def test_python_2_is_named():
    with pytest.raises(tui_dp.InputError, match="Python 2"):
        check(sweeps() + "print 'done'\n")


METHOD = """
class Agent:
    def __init__(self, env, sweeps):
        self.P, self.gamma, self.sweeps = env.P, 0.5, sweeps
        self.V = {s: 0.0 for s in self.P}

    def q(self, s, a):
        return sum(p * (r + self.gamma * self.V[t] * (not d)) for p, t, r, d in self.P[s][a])

    def plan(self):
        for _ in range(self.sweeps):
            self.V = {s: max(self.q(s, a) for a in self.P[s]) for s in self.P}

import gymnasium
Agent(gymnasium.make("Taxi-v0"), 300).plan()
"""
ARRAYS = """
import numpy as np
def solve(T, R, gamma):
    V = np.zeros(T.shape[1])
    for _ in range(300):
        V = np.array([R[:, a] + gamma * T[a] @ V for a in range(len(T))]).max(axis=0)
    return V
"""
BERKELEY = """
def solve(mdp, discount):
    V = dict.fromkeys(mdp.getStates(), 0.0)
    def q(s, a):
        ahead = mdp.getTransitionStatesAndProbs(s, a)
        return sum(p * (mdp.getReward(s, a, t) + discount * V[t]) for t, p in ahead)
    for _ in range(40):
        V = {s: max((q(s, a) for a in mdp.getPossibleActions(s)), default=0.0) for s in V}
    return V
"""
AIMA = """
def solve(mdp):
    U = {s: 0 for s in mdp.states}
    for _ in range(40):
        best = {s: max(sum(p * U[t] for p, t in mdp.T(s, a)) for a in mdp.actions(s)) for s in U}
        U = {s: mdp.R(s) + mdp.gamma * best[s] for s in U}
    return U
"""
ON_ENTERING = AIMA.replace("p * U[t]", "p * (mdp.R(t) + mdp.gamma * U[t])").replace(
    "mdp.R(s) + mdp.gamma * best[s]", "best[s]"
)
COURSE = """
def solve(env):
    V = dict.fromkeys(env.states, 0.0)
    for _ in range(40):
        for s in [s for s in V if not env.is_terminal(s)]:
            ahead = [env.transitions(s, a) for a in range(env.n_actions)]
            V[s] = max(sum(p * (r + env.gamma * V[t]) for p, t, r in each) for each in ahead)
    return V
"""
POOL = """
from multiprocessing import Pool
def best(job):
    row, V, gamma = job
    return max(sum(p * (r + gamma * V[t] * (not d)) for p, t, r, d in o) for o in row.values())
def solve(P, gamma):
    V = [0.0 for s in P]
    with Pool(2) as pool:
        for _ in range(40):
            V = pool.map(best, [(P[s], V, gamma) for s in P])
    return V
"""


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (METHOD, "Right"),
        (ARRAYS, "shape (A, S, S)"),
        (BERKELEY, "`getStates`"),
        (AIMA, "`R(S)`"),
        (ON_ENTERING, "`R(S')`"),
        (COURSE, "(probability, next state, reward)"),
        (POOL, "Right"),
    ],
    ids=["method", "arrays", "berkeley", "aima", "entering", "course", "pool"],
)
def test_code_gets_the_model_in_its_own_form(text, said):
    verdict = check(text, CLIFF)
    assert verdict.right and said in str(verdict)


def test_outcomes_that_are_wanted_in_another_order_earn_no_verdict():
    with pytest.raises(tui_dp.InputError, match=r"\(probability, next state, reward\)"):
        check(COURSE.replace("for p, t, r", "for t, p, r"), CLIFF)


def test_a_notebook_counts_as_a_file():
    cells = [{"cell_type": "code", "source": [text]} for text in ("!pip install gym", sweeps())]
    assert check(json.dumps({"cells": cells}), file="lab.ipynb")


def test_a_discount_may_be_kept_next_door_but_one_that_is_given_must_be_used():
    Path("settings.py").write_text("GAMMA = 0.5\n")
    assert check("from settings import GAMMA as gamma" + sweeps().replace(", gamma)", ")"))
    ignored = check(sweeps().replace("    V = np", "    gamma = 0.5\n    V = np"))
    assert ignored.causes[0].words == "gamma is 0.5, not 0.9"


def test_a_value_that_is_stored_too_soon_is_named():
    def value_iteration(P, gamma):
        V = [0.0] * len(P)
        for _ in range(100):
            for s in P:
                for a in P[s]:
                    q = sum(p * (r + gamma * V[t] * (not done)) for p, t, r, done in P[s][a])
                    V[s] = max(V[s], q) if a else q
        return V

    assert tui_dp.check(algorithm=value_iteration).causes[0].kind == "overwritten"


def test_every_solver_gets_a_row_and_a_place_in_the_menu(cli):
    Path("mine.py").write_text(sweeps() + LEAK + "def main():\n    print(leaky(P, 0.5))\n")
    result = cli("check", CLIFF, "--gamma", 0.9, "--algorithm", "mine.py", "--json")
    rows = {row["solver"]: row["right"] for row in result.json["solvers"]}
    assert (result.status, rows) == (1, {"value_iteration": True, "leaky": False})
    session = Session(tui_dp.load(CLIFF), 0.9, Method.of("mine.py"))
    offered = Workbench(Registry(), session, session.method).status().offered()
    assert [each.algorithm for each in offered[1:]] == ["mine.py:value_iteration", "mine.py:leaky"]


def test_a_class_is_marked_into_one_table_and_a_hang_costs_only_its_row(cli):
    Path("class").mkdir()
    endless = "def value_iteration(P, gamma):\n    while True:\n        print('again')\n"
    for name, text in {"ann": endless, "bob": sweeps(), "cy": LEAK, "di": "def f(:"}.items():
        Path(f"class/{name}.py").write_text(text)
    words = ("--gamma", 0.9, "--algorithm", "class", "--time-limit", 2, "--out", "marks.csv")
    result = cli("check", CLIFF, *words)
    rows = list(csv.reader(Path("marks.csv").read_text("utf-8-sig").splitlines()))[1:]
    assert [row[1] for row in rows] == ["", "true", "false", ""]
    assert (result.status, rows[2][4], "again\nagain" in result.err) == (1, "leak", False)


def test_a_function_may_make_its_environment_itself():
    making = "(gamma):\n    P = gym.make('Taxi-v0').P"
    assert check("import gym" + sweeps().replace("(P, gamma):", making))


def test_a_script_that_may_be_an_evaluation_is_asked_and_not_blamed():
    text = SCRIPT.format(folder=".").replace("max(sum", "0.25 * sum(sum")
    with pytest.raises(tui_dp.InputError, match="--policy uniform"):
        check(text)
    assert tui_dp.check(LAKE, policy="uniform", gamma=0.9, algorithm="mine.py")


HELPERS = """
def greedy(P, V, gamma):
    return [max(P[s], key=lambda a: sum(p * (r + gamma * V[t]) for p, t, r, _ in P[s][a])) for s in P]
def plot_value_iteration(history):
    for each in history:
        print(each)
def play(env, policy):
    while True:
        env.step(policy[0])
class Agent:
    def __init__(self, env, gamma, theta):
        self.n = env.nS
    def is_stable(self):
        for s in range(self.n):
            pass
        return True
"""  # noqa: E501


def test_helpers_and_demos_are_no_solvers(monkeypatch):
    monkeypatch.setattr("tui_dp.homework.running.program.TRIAL_SECONDS", 1)
    Path("mine.py").write_text(HELPERS + sweeps())
    assert Method.of("mine.py").algorithm == "mine.py:value_iteration"


def test_a_broken_solver_beside_a_right_one_is_not_passed_over():
    verdict = check(sweeps() + "def policy_iteration(P):\n    while True:\n        P[99]\n")
    assert not verdict.right and "KeyError: 99" in str(verdict)
    assert verdict.lines[-1] == "2 solvers: 1 right, 0 wrong, 1 not judged"


TWO_AT_THE_TOP = """
import gymnasium as gym
P = gym.make("FrozenLake-v1").unwrapped.P
gamma = 0.9
V = [0.0] * len(P)
for sweep in range(500):
    for s in P:
        V[s] = max(sum(c * (r + {} * V[t]) for c, t, r, _ in P[s][a]) for a in P[s])
W = [0.0] * len(P)
for sweep in range(500):
    for s in P:
        W[s] = max(sum(c * (r + {} * W[t]) for c, t, r, _ in P[s][a]) for a in P[s])
"""


@pytest.mark.parametrize(
    ("first", "second"), [("gamma", "0.5"), ("0.5", "gamma"), ("gamma", "gamma")]
)
def test_no_loop_of_a_script_hides_behind_another(first, second):
    verdict = check(TWO_AT_THE_TOP.format(first, second))
    assert verdict.right == (first == second)
    assert "lines6-9" in str(verdict) and "lines10-12" in str(verdict)
