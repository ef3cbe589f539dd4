"""A function from Python: what it is given, how its answer is read, and when its run ends."""

import copy
import signal
import threading
from itertools import islice

import gymnasium
import numpy as np
import pytest

import tui_dp
from tui_dp.homework.running.program import Program
from tui_dp.homework.running.report import ProgramError
from tui_dp.results.running import run_of
from tui_dp.solvers.method import Method

# Action 1 moves on, and is paid 1 as it leaves state 1. At gamma 0.5, that is worth 0.5, 1 and 0.
LINE = {
    0: {0: [(1.0, 0, 0.0, False)], 1: [(1.0, 1, 0.0, False)]},
    1: {0: [(1.0, 0, 0.0, False)], 1: [(1.0, 2, 1.0, True)]},
    2: {0: [(1.0, 2, 0.0, True)], 1: [(1.0, 2, 0.0, True)]},
}
VALUES, POLICY, Q = [0.5, 1.0, 0.0], [1, 1, 0], [[0.25, 0.5], [0.25, 1.0], [0.0, 0.0]]


def line():
    return tui_dp.Environment(tui_dp.MDP.from_table(LINE), gamma=0.5)


def backup(outcomes, values, gamma):
    return sum(p * (r + gamma * values[to] * (not done)) for p, to, r, done in outcomes)


def value_iteration(P, gamma):
    V = np.zeros(len(P))
    while True:
        V[:] = [max(backup(P[s][a], V, gamma) for a in P[s]) for s in P]
        yield V


def giving(answer):
    return tui_dp.solve(line(), algorithm=lambda P: answer)


def test_a_function_that_yields_for_ever_ends_at_the_textbooks_values():
    solution = tui_dp.solve("four-by-three", algorithm=value_iteration)
    assert solution.converged
    assert solution.start_value == pytest.approx(0.7453, abs=5e-5)  # Russell and Norvig, 4th ed.


def test_each_yield_is_a_step_with_its_own_copy():
    steps = list(tui_dp.steps(line(), algorithm=value_iteration))
    assert [step.values.tolist() for step in steps[:2]] == [[0, 1, 0], VALUES]


def test_a_gymnasium_environment_is_given_as_a_script_would_get_it():
    real, seen = gymnasium.make("CliffWalking-v1"), {}
    table = copy.deepcopy(real.unwrapped.P)

    def vandal(env, P, n_states, num_actions, discount_factor, other=7):
        seen.update(P=copy.deepcopy(P), kind=type(env.unwrapped), old=(env.nS, env.env.P is P))
        seen.update(numbers=(n_states, num_actions, discount_factor, other))
        P.clear()
        return np.full(n_states, -1.5)

    tui_dp.solve(real, 0.9, vandal)
    assert seen["P"] == table == real.unwrapped.P
    assert (seen["kind"], seen["old"]) == (type(real.unwrapped), (48, True))
    assert seen["numbers"] == (48, 4, 0.9, 7)


def test_a_wrappers_rewards_are_in_the_table():
    doubled = gymnasium.wrappers.TransformReward(gymnasium.make("FrozenLake-v1"), lambda r: 2 * r)
    solution = tui_dp.solve(doubled, 0.99, value_iteration)
    assert solution.start_value == pytest.approx(2 * 0.542026, abs=1e-5)


@pytest.mark.parametrize(
    "answer",
    [
        VALUES,
        POLICY,
        np.array(Q),
        (np.array(POLICY, float), np.array(VALUES)),
        (VALUES, POLICY, 17, "done", [0.1, 0.01]),
        (np.eye(2)[POLICY], VALUES),
        (Q, VALUES, POLICY.__getitem__),
        {"V": VALUES, "pi": {0: 1, 1: 1, 2: None}, "deltas": [0.3, 0.2, 0.1]},
        dict(enumerate(VALUES)),
        {(s, a): Q[s][a] for s in range(3) for a in range(2)},
    ],
)
def test_an_answer_is_read_in_any_form(answer):
    solution = giving(answer)
    assert solution.converged
    assert (solution.values.tolist(), solution.policy.tolist()) == (VALUES, POLICY)


def test_values_may_be_a_grid():
    truth = tui_dp.solve("FrozenLake-v1").values
    assert tui_dp.solve("FrozenLake-v1", algorithm=lambda P: truth.reshape(4, 4)).converged


@pytest.mark.parametrize(
    ("answer", "said"),
    [
        (np.array([1.0, 1.0, 0.0]), "could be values or actions"),
        ((VALUES, [0.4, 1.0, 0.0]), "values twice"),
        (None, "returned nothing"),
        (np.zeros(5), r"shape \(5,\)"),
        ({"policy": [1, 2, 0]}, "has 2.0 in state 1"),
        ([0.5, np.nan, 0], "state 1 the value nan"),
    ],
)
def test_an_unclear_answer_gets_a_message(answer, said):
    with pytest.raises(ProgramError, match=said):
        giving(answer)


def test_names_tell_whole_values_from_actions():
    def function(P):
        V, policy = np.array([0, 1, 0]), np.array([1.0, 1.0, 0.0])
        return policy, V.copy()

    [report] = Program(function).reports(line(), 0.5)
    assert (report.values.tolist(), report.policy.tolist()) == ([0, 1, 0], POLICY)


def test_wrong_answers_do_not_converge():
    wrong = giving([0.75, 1.0, 0.0])
    assert (wrong.converged, wrong.stop.failed) == (False, True)
    assert wrong.error_bound == pytest.approx(0.25)
    rough = giving([0.5001, 1.0, 0.0])
    assert (rough.converged, rough.stop.failed) == (False, False)
    lazy = giving((VALUES, [0, 1, 0]))
    assert (lazy.converged, lazy.policy[0], lazy.success_probability) == (False, 0, 0)


def test_a_right_policy_does_not_hide_the_wrong_values_before_it():
    def function(P):
        yield [0.75, 1.0, 0.0]
        return POLICY

    solution = tui_dp.solve(line(), algorithm=function)
    assert (solution.converged, solution.values[0]) == (False, 0.75)


def test_a_wrong_function_that_yields_for_ever_is_stopped():
    def flickering(P):
        while True:
            yield [0.1, 0.2, 0.0]
            yield [0.2, 0.1, 0.0]

    assert "repeats itself" in tui_dp.solve(line(), algorithm=flickering).stop.reason


def by_chances(policy, env, gamma):
    V = np.zeros(env.nS)
    while True:
        for s in range(env.nS):
            V[s] = sum(c * backup(env.P[s][a], V, gamma) for a, c in enumerate(policy[s]))
        yield V


def by_actions(P, policy, gamma):
    V = np.zeros(len(P))
    while True:
        for s in P:
            action = policy[s]
            V[s] = backup(P[s][action], V, gamma)
        yield V


def by_function(pi, P, gamma):
    V = np.zeros(len(P))
    while True:
        V = np.array([backup(P[s][pi(s)], V, gamma) for s in P])
        yield V


@pytest.mark.parametrize("function", [by_chances, by_actions, by_function])
def test_a_policy_is_given_in_the_form_that_the_function_uses(function):
    solution = tui_dp.solve(line(), algorithm=function, policy=[0, 1, 0])
    assert solution.converged
    assert solution.values.tolist() == [0, 1, 0]


def test_the_uniform_policy_is_the_default_where_it_fits():
    values = tui_dp.solve("small-gridworld", algorithm=by_chances).values
    assert values[1:4] == pytest.approx([-14, -20, -22])  # Sutton and Barto, figure 4.1
    with pytest.raises(ProgramError, match="--policy ACTION"):
        tui_dp.solve("small-gridworld", algorithm=by_actions)


def test_a_parameter_that_cannot_be_filled_is_named():
    with pytest.raises(ProgramError, match="parameter 'rounds'"):
        tui_dp.solve(line(), algorithm=lambda P, rounds: VALUES)
    assert tui_dp.solve(line(), algorithm=lambda P, tol: [0.5 + tol, 1, 0]).converged
    assert tui_dp.solve(line(), algorithm=lambda P, tol: [tol, 1, 0], theta=0.5).converged


def test_an_endless_loop_is_ended_by_the_time_limit_and_by_ctrl_c():
    threads = []

    def endless(P, interrupt=False):
        threads.append(threading.current_thread())
        if len(threads) == 2:
            signal.raise_signal(signal.SIGINT)
        while True:
            pass

    with pytest.raises(ProgramError, match="time limit") as caught:
        list(Program(endless).reports(line(), 0.5, time_limit=0.5))
    assert caught.value.text in ("while True:", "pass")
    with pytest.raises(KeyboardInterrupt):
        tui_dp.solve(line(), algorithm=endless)
    for thread in threads:
        thread.join(30)
        assert not thread.is_alive()


@pytest.mark.parametrize(("budget", "calls"), [(10**6, 1), (0, 2)])
def test_rewinding_calls_the_function_again_only_past_the_budget(monkeypatch, budget, calls):
    monkeypatch.setattr("tui_dp.homework.running.tape.BUDGET", budget)
    made = []

    def counting(P):
        made.append(1)
        for sweep in range(1, 9):
            yield [sweep + 0.5, 0.0, 0.0]

    env = line()
    run = run_of(env, Method().problem(env, None), Method.of(counting))
    steps = list(run.steps())
    again = [step.values[0] for step in islice(run.after(steps[1]), 2)]
    assert (again, len(made)) == ([3.5, 4.5], calls)
