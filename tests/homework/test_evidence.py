"""A verdict claims no more than was seen: of a policy, and of a cause."""

from functools import cache, partial

import numpy as np
import pytest
from homework import best_action, best_value, q_value, returning_value_iteration

import tui_dp
from tui_dp.checking.check import checker_for
from tui_dp.homework.judging.judge import Judge
from tui_dp.homework.judging.task import Task
from tui_dp.homework.running.report import Report

GAMMA = 0.9
load = cache(tui_dp.load)


def verdict_on(*reports, env=None):
    judge = Judge(Task(env or load("FrozenLake-v1"), GAMMA))
    for report in reports:
        judge.see(report)
    return judge.finish()


def on_tiny_models(function):
    checker, method = checker_for(None, algorithm=function)
    return checker.verdict(method)


@cache
def on_the_lake(gamma):
    P = load("FrozenLake-v1").mdp.to_table()
    values = returning_value_iteration(P, gamma, 1e-10)
    return values, np.array([best_action(P[s], values, gamma) for s in P])


@pytest.mark.parametrize("is_right", [True, False])
def test_a_policy_is_judged_in_whichever_step_it_comes(is_right):
    values, best = on_the_lake(GAMMA)
    policy = best if is_right else (best + 1) % 4
    for reports in (
        [Report(values, policy), Report(values, returned=True)],
        [Report(policy=policy), Report(values)],
        [Report(values), Report(policy=policy)],
        [Report(policy=policy, returned=True)],
    ):
        verdict = verdict_on(*reports)
        assert verdict.right == is_right
        assert ("Its policy is optimal." in verdict.lines) == is_right


def test_a_right_policy_that_is_yielded_last_excuses_no_wrong_values():
    values, best = on_the_lake(GAMMA)
    assert not verdict_on(Report(2 * values), Report(policy=best))


def test_a_verdict_says_what_it_had_no_chance_to_check():
    values, best = on_the_lake(GAMMA)
    assert "only its values were checked" in str(verdict_on(Report(values, returned=True)))
    assert "only its values were checked" in str(on_tiny_models(returning_value_iteration))
    seen = Report(2 * values, watched=True)
    said = str(verdict_on(seen, Report(policy=best, returned=True)))
    assert "only a policy" in said and "optimal values" not in said


def test_a_policy_alone_earns_no_cause():
    verdict = verdict_on(Report(policy=on_the_lake(0.5)[1], returned=True))
    assert (verdict.right, verdict.causes) == (False, [])


def test_a_saved_policy_is_not_told_which_gamma_it_had():
    env = load("FrozenLake8x8-v1")
    verdict = tui_dp.check(env, gamma=0.99, policy=tui_dp.solve(env, gamma=0.5).policy)
    assert "gamma is not 0.99, but another, such as" in str(verdict)


def test_a_discount_of_its_own_is_not_taken_for_another_mistake():
    # Staying pays 7 and ends with a chance of 0.3, so a discount of 0.93 makes 7 / (1 - 0.651).
    table = [[[(0.7, 0, 7.0, False), (0.3, 1, 7.0, True)]], []]
    env = tui_dp.Environment(tui_dp.MDP.from_table(table))
    verdict = verdict_on(Report(np.array([7 / 0.349, 0]), np.zeros(2, int)), env=env)
    assert (verdict.right, verdict.causes) == (False, [])


@pytest.mark.parametrize(("sweeps", "kinds"), [(1, ["aliased copy"]), (3, []), (4, [])])
def test_a_count_of_sweeps_is_not_taken_for_a_wrong_measure_of_change(sweeps, kinds):
    def value_iteration(P, gamma):
        V = np.zeros(len(P))
        for _ in range(sweeps):
            V = np.array([best_value(P[s], V, gamma) for s in P])
            yield V

    verdict = on_tiny_models(value_iteration)
    assert (verdict.right, [cause.kind for cause in verdict.causes]) == (False, kinds)


def storing_too_soon(P, gamma, only_a_policy=False):
    V = np.zeros(len(P))
    for _ in range(200):
        for s in P:
            for a in P[s]:
                q = sum(p * (r + gamma * V[t] * (not done)) for p, t, r, done in P[s][a])
                V[s] = q if a == 0 else max(V[s], q)
    return {"policy": [best_action(P[s], V, gamma) for s in P]} if only_a_policy else V


def test_the_tiny_models_catch_a_value_that_is_stored_too_soon_by_its_policy_alone():
    verdict = on_tiny_models(partial(storing_too_soon, only_a_policy=True))
    assert (verdict.right, verdict.model) == (False, "second thoughts")


def test_a_value_that_is_stored_too_soon_is_named_in_a_run_and_in_its_saved_values():
    lake = load("FrozenLake-v1")
    saved = storing_too_soon(lake.mdp.to_table(), GAMMA)
    for given in ({"algorithm": storing_too_soon}, {"values": saved}):
        assert tui_dp.check(lake, gamma=GAMMA, **given).causes[0].kind == "overwritten"


def test_a_second_mistake_is_not_hidden_behind_the_first():
    def value_iteration(P, gamma):
        V = np.zeros(len(P))
        for _ in range(90):
            V = np.array([max(0, best_value(P[s], V, gamma, "leak")) for s in P])
        return V

    assert "second mistake may show on 'toll road'" in str(on_tiny_models(value_iteration))


def test_sweeps_that_were_never_seen_earn_no_mistake_in_the_loop():
    first_sweep = np.eye(16)[14] / 3
    verdict = verdict_on(Report(first_sweep, returned=True))
    assert (verdict.difference.kind, verdict.causes) == ("stop", [])


def test_the_sum_that_is_shown_is_that_of_the_policy_which_the_run_seems_to_follow():
    P, values, reports = load("FrozenLake-v1").mdp.to_table(), np.zeros(16), []
    for _ in range(30):
        values = np.array([np.mean([q_value(P[s][a], values, 0.5) for a in P[s]]) for s in P])
        reports.append(Report(values, watched=True))
    found = verdict_on(*reports).difference
    assert found.causes[0].words == "gamma is 0.5, not 0.9"
    assert found.sum.total == pytest.approx(found.expected)


def test_a_leak_is_told_where_it_is_harmless():
    cliff = load("CliffWalking-v1")
    values = returning_value_iteration(cliff.mdp.to_table(), GAMMA, slip="leak")
    for verdict in (
        tui_dp.check(cliff, gamma=GAMMA, values=values),
        verdict_on(Report(values, returned=True), env=cliff),
    ):
        assert str(verdict).count("Ignoring `done` is harmless where") == 1


def test_a_sweep_that_changes_nothing_is_a_wrong_backup_and_no_early_stop():
    def in_integers(P, gamma):
        V, change = np.zeros(len(P), int), 1
        while change:
            old = V.copy()
            for s in P:
                V[s] = best_value(P[s], old, gamma)
            change = np.abs(V - old).max()
        return V

    found = tui_dp.check(load("CliffWalking-v1"), gamma=GAMMA, algorithm=in_integers).difference
    assert (found.kind, found.sweep, found.got, found.expected) == ("backup", 2, -1, -1.9)
    assert found.causes[0].kind == "integers"


def test_values_that_pass_are_not_blamed_for_a_slightly_worse_action():
    # The second action pays 0.0015 more, and the values are 0.0001 short of 10.015.
    env = tui_dp.Environment(tui_dp.MDP.from_table([[[(1, 0, 1.0)], [(1, 0, 1.0015)]]]))
    verdict = verdict_on(Report(np.array([10.0149]), np.zeros(1, int), returned=True), env=env)
    assert (verdict.lines[0], verdict.difference.kind) == (
        "Wrong: its values are right, but its policy is not the best.",
        "action",
    )


@pytest.mark.parametrize(
    "form", [np.flatnonzero, lambda marks: 1.0 * marks], ids=["lists", "marks"]
)
@pytest.mark.parametrize("pick", [max, min])
def test_a_policy_may_list_or_mark_all_its_best_actions(form, pick):
    def solve(P, gamma):
        V = on_the_lake(gamma)[0]
        Q = np.array([[q_value(P[s][a], V, gamma) for a in P[s]] for s in P])
        return {"values": V, "policy": [form(row == pick(row)) for row in Q]}

    verdict = tui_dp.check(load("FrozenLake-v1"), gamma=GAMMA, algorithm=solve)
    assert (verdict.right, "Its policy is optimal." in verdict.lines) == (pick is max,) * 2


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("costs", [False, True])
def test_values_that_grow_without_bound_are_told_just_that(costs):
    def diverging(P, gamma):
        V = np.zeros(len(P))
        while True:
            for _ in range(3):
                V = -1e9 * V + [best_value(P[s], V, gamma) for s in P]
            yield V

    env = tui_dp.Environment(tui_dp.MDP.from_table([[[(1, 0, 1.0)]]]), costs=costs)
    assert "out of all bounds" in str(tui_dp.check(env, gamma=GAMMA, algorithm=diverging))
    with pytest.raises(tui_dp.InputError, match="gave state 0 the value"):
        tui_dp.solve(env, GAMMA, diverging)
