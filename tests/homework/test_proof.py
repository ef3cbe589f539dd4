"""A chance likeness is no proof: of a cause, of being a solver, or of being a policy."""

from functools import cache, partial
from pathlib import Path

import numpy as np
import pytest
from homework import (
    best_action,
    best_value,
    q_value,
    returning_value_iteration,
    stanford_value_iteration,
)

import tui_dp
from tui_dp.homework.running.program import Program
from tui_dp.homework.running.trials import trial_model

LAKE, CLIFF = "FrozenLake-v1", "CliffWalking-v1"
load = cache(tui_dp.load)
PLAIN = trial_model()  # A file is run on it without waiting for Gymnasium.


def stopping_on(measure, most=1000, threshold=1e-3):
    def value_iteration(P, gamma, theta=threshold):
        V = np.zeros(len(P))
        for _ in range(most):
            old = V.copy()
            for s in P:
                V[s] = best_value(P[s], V, gamma)
            yield V
            if measure(V - old) < theta:
                return

    return value_iteration


def largest(change):
    return np.abs(change).max()


@pytest.mark.parametrize(
    ("env", "function", "kinds"),
    [
        (LAKE, stopping_on(lambda change: np.linalg.norm(change) / 10), []),
        (LAKE, stopping_on(largest, most=50), []),
        (LAKE, stopping_on(largest, most=2), []),
        (LAKE, stopping_on(lambda change: abs(change[-1])), ["last change"]),
        (LAKE, stopping_on(lambda change: (-change).max()), ["no abs"]),
        (CLIFF, stopping_on(np.max), ["no abs"]),
        (LAKE, stopping_on(lambda change: 0), ["aliased copy"]),
    ],
    ids=["norm", "50 sweeps", "2 sweeps", "last state", "only falls", "only rises", "at once"],
)
def test_a_stopping_test_is_blamed_only_if_the_code_has_it(env, function, kinds):
    verdict = tui_dp.check(load(env), gamma=0.99, algorithm=function)
    assert verdict.difference.kind == "stop"
    assert [cause.kind for cause in verdict.causes] == kinds


def test_a_copy_that_is_lost_after_the_first_sweep_is_still_named():
    function = partial(stanford_value_iteration, slip="aliased copy")
    assert tui_dp.check(load(LAKE), gamma=0.9, algorithm=function).causes[0].kind == "aliased copy"


def test_a_threshold_that_was_never_reached_is_not_called_too_loose():
    function = stopping_on(largest, most=4, threshold=0.01)
    assert "there are too few" in str(tui_dp.check(load(LAKE), gamma=0.99, algorithm=function))


SOLVER = """\
import numpy as np
def solve(P, gamma):
    V = np.zeros(len(P), dtype={dtype})
    for _ in range(30):
        for s in P:
            V[s] = max(sum(p * (r + gamma * V[t]) for p, t, r, _ in P[s][a]) for a in P[s])
    return V
"""
COUNTER = """\
def count_visits(P):
    visits = [1] + [0] * (len(P) - 1)
    while sum(visits) < 50:
        for s in P:
            visits[P[s][1][0][1]] += visits[s]
    return visits
"""


def saved(text):
    Path("mine.py").write_text(text)
    return "mine.py"


def test_a_loop_that_heeds_neither_rewards_nor_discount_is_no_solver():
    assert list(Program(saved(SOLVER.format(dtype="float") + COUNTER)).solvers) == ["solve"]


def test_such_a_loop_is_not_judged_even_if_it_is_alone():
    with pytest.raises(tui_dp.InputError, match="no solver of this model"):
        tui_dp.check(PLAIN, gamma=0.5, algorithm=saved(COUNTER))


def test_what_only_shows_values_is_not_blamed_for_a_solver_that_fails():
    text = """\
def plan(env):
    for s in range(env.nS):
        missing(s)
def show(env, V):
    rows = []
    for _ in range(1):
        rows.append([1] * env.nS)
    return V(0)
"""
    assert list(Program(saved(text)).solvers) == ["plan"]


def test_the_old_aliases_of_numpy_work():
    assert tui_dp.check(PLAIN, gamma=0.5, algorithm=saved(SOLVER.format(dtype="np.float")))


def test_a_missing_name_is_traced_to_the_line_that_failed_first():
    text = """\
P = {s: [[(1.0, s, 1.0, False)]] for s in range(16)}
V = [0.0] * 16
pi = [0] * int("sixteen")
while True:
    for s in P:
        V[s] = sum(p * (r + V[t]) for p, t, r, _ in P[s][pi[s]])
        pi[s] = 0
"""
    with pytest.raises(tui_dp.InputError, match="line 3: ValueError"):
        tui_dp.check(PLAIN, gamma=0.5, algorithm=saved(text))


def test_a_form_of_the_model_that_only_broadcasts_is_passed_over():
    def value_iteration(P, R, gamma):
        V = np.zeros(len(P))
        while True:
            with np.errstate(all="ignore"):
                old, V = V, (P * (R + gamma * V)[None, None]).sum(axis=2).max(axis=1)
                if np.abs(V - old).max() < 1e-8:
                    return V

    verdict = tui_dp.check(load(LAKE), gamma=0.5, algorithm=value_iteration)
    assert verdict.right
    assert "rewards of shape (S')" in str(verdict)


def test_values_under_a_policys_name_are_read_by_their_numbers():
    def solve(P, gamma):
        current_policy = returning_value_iteration(P, gamma)
        policy = [best_action(P[s], current_policy, gamma) for s in P]
        return policy, current_policy

    assert "Its policy is optimal." in tui_dp.check(load(LAKE), gamma=0.5, algorithm=solve).lines


def test_a_policy_that_holds_no_actions_is_still_a_fault():
    def solve(P, gamma):
        V = returning_value_iteration(P, gamma)
        policy = [best_value(P[s], V, gamma) for s in P]
        return V, policy

    with pytest.raises(tui_dp.InputError, match="not an action from 0 to 3"):
        tui_dp.check(load(LAKE), gamma=0.5, algorithm=solve)


def test_a_policys_rewards_are_not_the_policy():
    def evaluate(P, R, pi, gamma):
        R_pi, P_pi = (pi * R).sum(axis=1), np.einsum("sa,sat->st", pi, P)
        V = np.linalg.solve(np.eye(len(R)) - gamma * P_pi, R_pi)
        return V, R_pi, P_pi

    assert tui_dp.check(load(LAKE), gamma=0.5, algorithm=evaluate)


def test_code_that_never_improves_its_policy_is_not_told_to_run_further():
    def policy_iteration(P, gamma):
        V = np.zeros(len(P))
        for _ in range(30):
            V = np.array([q_value(P[s][1], V, gamma) for s in P])
        return V

    said = str(tui_dp.check(load(LAKE), gamma=0.5, algorithm=policy_iteration))
    assert "how it improves the policy" in said
    assert "run further" not in said


def test_a_cause_that_fits_one_tiny_model_by_chance_is_not_named():
    def value_iteration(P, gamma):
        V = np.zeros(len(P))
        for _ in range(30):
            V = np.array([best_value(P[s], V, -gamma) for s in P])
        return V

    verdict = tui_dp.check(algorithm=value_iteration)
    assert not verdict
    assert not verdict.causes


def test_values_that_equal_the_rewards_are_still_values():
    def evaluate(P, pi, gamma):
        r_pi = np.array([q_value(P[s][pi[s]], np.zeros(len(P)), 0) for s in P])
        P_pi = np.zeros((len(P), len(P)))
        for s in P:
            for chance, after, _, done in P[s][pi[s]]:
                P_pi[s, after] += chance * (not done)
        return np.linalg.solve(np.eye(len(P)) - gamma * P_pi, r_pi)

    assert tui_dp.check(algorithm=evaluate)


AGENT = """\
import numpy as np
class Agent:
    def __init__(self, env, gamma):
        self.env, self.gamma, self.bounds = env, gamma, env.reward_range
        self.V = np.linspace(0.1, 0.2, env.nS)
    def plan(self):
        for _ in range(150):
            for s, row in self.env.P.items():
                self.V[s] = max(self.worth(row[a]) for a in row)
        return self.V
    def worth(self, outcomes):
        return sum(p * (r + self.gamma * self.V[t] * (not done)) for p, t, r, done in outcomes)
"""


def test_a_demo_that_holds_values_is_no_solver():
    demo = """\
    def play(self):
        self.env.reset()
        steps = 0
        while steps < 5:
            self.env.step(0)
            steps += 1
"""
    assert list(Program(saved(AGENT + demo)).solvers) == ["Agent.plan"]


def test_every_verdict_says_that_a_policy_which_crashes_was_not_checked(cli):
    broken = "    def get_policy(self, state):\n        return best[state]\n"
    said = "Its policy was not checked, since `Agent.get_policy` raised NameError"
    file = saved(AGENT + broken)
    assert said in str(tui_dp.check(PLAIN, gamma=0.5, algorithm=file))
    assert said in str(tui_dp.check(algorithm=file))
    assert said in cli("check", "--algorithm", ".").out
