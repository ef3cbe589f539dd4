"""Checks of costs, horizons and average reward. The inventory's figures are Puterman's."""

from dataclasses import replace

import numpy as np
import pytest

import tui_dp
from tui_dp.checking.on_screen import check_on_screen
from tui_dp.session.session import Session
from tui_dp.solvers.method import Method

SHOP = tui_dp.load("inventory")
FINAL = [0, 2, 4, 6]
RELATIVE = np.array([0.0, 3.72727273, 7.54545455, 10.0])
BY_STEPS_LEFT = [[0, 0, 0, 0], [0, 5, 6, 5], [2, 6.25, 10, 10.5], [4.1875, 8.0625, 12.125, 14.1875]]
ORDERS = [[0, 0, 0, 0], [2, 0, 0, 0], [3, 0, 0, 0]]

RANDOM = np.random.default_rng(0)
CHANCES, COSTS = RANDOM.dirichlet(np.ones(6), (6, 3)), RANDOM.uniform(1, 9, (6, 3))
MACHINE = tui_dp.Environment(tui_dp.MDP.from_arrays(CHANCES, COSTS), gamma=0.8, costs=True)


def sweeps(count, pick=np.min, start=(0,) * 6):
    run = [np.array(start, float)]
    for _ in range(count):
        run.append(pick(COSTS + 0.8 * CHANCES @ run[-1], axis=1))
    return np.array(run)


def cause(verdict):
    assert not verdict.right
    return verdict.causes[0].kind if verdict.causes else None


def test_costs_are_judged_and_reported_as_costs():
    values = sweeps(150)[-1]
    q = COSTS + 0.8 * CHANCES @ values
    assert tui_dp.check(MACHINE, values)
    assert tui_dp.check(MACHINE, q_values=q)
    assert tui_dp.check(MACHINE, policy=q.argmin(axis=1)).earns == pytest.approx(values[0])
    assert cause(tui_dp.check(MACHINE, -values)) == "negated"
    highest = tui_dp.check(MACHINE, sweeps(150, np.max)[-1])
    assert cause(highest) == "worst action"
    assert "cost is maximised" in str(highest)
    for verdict in (highest, tui_dp.check(MACHINE, policy=q.argmax(axis=1))):
        assert not any(word in str(verdict) for word in ("-", "reward", "earns"))


def minimises(P, gamma):
    V = np.zeros(len(P))
    while True:
        for s in P:
            V[s] = min(
                sum(p * (c + gamma * V[t] * (not d)) for p, t, c, d in P[s][a]) for a in P[s]
            )
        yield V


def compares(P, gamma):
    V, delta = np.zeros(len(P)), 1
    while delta > 1e-9:
        delta = 0
        for s in P:
            best = np.inf
            for a in P[s]:
                q = sum(p * (r + gamma * V[t]) for p, t, r, _ in P[s][a])
                if q < best:
                    best = q
            delta, V[s] = max(delta, abs(best - V[s])), best
    return V


def for_rewards(P, gamma):
    V = np.zeros(len(P))
    while True:
        for s in P:
            V[s] = max(sum(p * (r + gamma * V[t]) for p, t, r, _ in P[s][a]) for a in P[s])
        yield V


def maximises_costs(P: "costs", gamma):  # noqa: F821
    V = np.zeros(len(P))
    while True:
        for s in P:
            V[s] = max(sum(p * (cost + gamma * V[t]) for p, t, cost, _ in P[s][a]) for a in P[s])
        yield V


def sorts(P, gamma):
    V = np.zeros(len(P))
    while True:
        for s in P:
            qs = sorted(sum(p * (x + gamma * V[t]) for p, t, x, _ in P[s][a]) for a in P[s])
            V[s] = qs[0]
        yield V


def annotated(P: "costs", gamma):  # noqa: F821
    yield from minimises(P, gamma)


def policy_iteration(P, gamma, nS, nA):
    policy, V = np.eye(nA)[np.zeros(nS, int)], np.zeros(nS)
    for _ in range(150):
        Q = np.array(
            [[sum(p * (r + gamma * V[t]) for p, t, r, _ in P[s][a]) for a in P[s]] for s in P]
        )
        policy = np.eye(nA)[Q.argmin(axis=1)]
        taken = np.argmax(policy, axis=1)
        V = Q[np.arange(nS), taken]
    return policy, V


@pytest.mark.parametrize(
    "function", [policy_iteration, minimises, compares, for_rewards, annotated, sorts]
)
def test_a_function_is_right_on_costs_whichever_it_is_written_for(function):
    assert tui_dp.check(MACHINE, algorithm=function)
    solution = tui_dp.solve(MACHINE, algorithm=function)
    assert solution.values == pytest.approx(sweeps(150)[-1])


def test_a_function_that_maximises_costs_is_shown_its_own_numbers():
    verdict = tui_dp.check(MACHINE, algorithm=maximises_costs)
    assert "max in place of min" in verdict.causes[0].words
    assert verdict.difference.got == pytest.approx(COSTS[0].max())
    assert verdict.difference.expected == pytest.approx(COSTS[0].min())


def test_a_function_that_does_not_tell_is_asked_and_one_that_does_gets_tiny_costs():
    with pytest.raises(tui_dp.InputError, match='P: "costs"'):
        tui_dp.check(MACHINE, algorithm=lambda P: [0.5] * len(P))
    assert tui_dp.check(algorithm=annotated)


def test_the_environments_horizon_and_final_payment_say_what_is_wanted():
    env, paid = (
        replace(SHOP, gamma=1, horizon=3, initial_values=FINAL),
        [5.125, 8.65625, 12.5625, 15.125],
    )
    assert tui_dp.check(env, paid)
    assert tui_dp.check(SHOP, paid, gamma=1, horizon=3, initial_values=FINAL)
    assert cause(tui_dp.check(env, BY_STEPS_LEFT[3])) == "final payment"
    assert cause(tui_dp.check(env, paid, horizon=4)) == "horizon"
    assert cause(tui_dp.check(env, paid, horizon=2)) == "horizon"
    with pytest.raises(tui_dp.InputError, match="--horizon none"):
        tui_dp.check(env, algorithm=for_rewards)


@pytest.mark.parametrize("first", [0, 1])
@pytest.mark.parametrize("turn", [np.array, np.flipud, np.transpose, lambda t: t[::-1].T])
def test_every_period_of_a_table_is_judged_whichever_way_it_runs(first, turn):
    table = np.array(BY_STEPS_LEFT[first:])
    assert f"in {4 - first} periods" in str(tui_dp.check(SHOP, turn(table), gamma=1, horizon=3))
    table[-2, 1] += 0.5
    verdict = tui_dp.check(SHOP, turn(table), gamma=1, horizon=3)
    assert "with 2 steps left, at state 1: 6.75 should be 6.25" in str(verdict)


def test_a_table_of_periods_gets_its_cause():
    start = [9, 0, 4, 1, 7, 3]
    env = replace(MACHINE, horizon=4, initial_values=start)
    assert tui_dp.check(env, sweeps(4, start=start))
    assert cause(tui_dp.check(env, sweeps(4))) == "final payment"
    assert cause(tui_dp.check(env, sweeps(3, start=start)[::-1])) == "horizon"
    assert cause(tui_dp.check(env, sweeps(4, np.max, start))) == "worst action"


def test_a_final_payment_with_the_wrong_sign_is_named():
    salvage = [-9, 0, -4, -1, -7, -3]
    env = replace(MACHINE, horizon=4, initial_values=salvage)
    table = np.array(sweeps(4, start=np.negative(salvage)))
    for answer in (table, table[-1]):
        assert "final payment has the wrong sign" in str(tui_dp.check(env, answer))
    assert "wrong sign" not in str(tui_dp.check(env, table[-1] + [0, 0, 0.5, 0, 0, 0]))


def test_a_transposed_transition_matrix_is_named():
    # In the forest, waiting is best: it burns with a chance of 0.1, or else grows older.
    waiting = np.array([[0.1, 0.9, 0], [0.1, 0, 0.9], [0.1, 0, 0.9]])
    right, wrong = (np.linalg.solve(np.eye(3) - 0.9 * p, [0, 0, 4]) for p in (waiting, waiting.T))
    assert tui_dp.check("forest", right, gamma=0.9)
    assert cause(tui_dp.check("forest", wrong, gamma=0.9)) == "transposed matrix"
    assert cause(tui_dp.check("forest", wrong, gamma=0.9, policy="wait")) == "transposed matrix"
    assert not tui_dp.check("forest", wrong + np.array([0, 0.5, 0]), gamma=0.9).causes


def test_a_policy_is_judged_in_every_period(tmp_path):
    def verdict(orders):
        rows = [f"{k + 1},{s},{a}" for k, row in enumerate(orders) for s, a in enumerate(row)]
        (tmp_path / "plan.csv").write_text("\n".join(["steps_left,state,action", *rows]))
        return tui_dp.check(SHOP, policy=tmp_path / "plan.csv", gamma=1, horizon=3)

    assert verdict(ORDERS)
    assert "with 1 step left, at state 0" in str(verdict([ORDERS[2], *ORDERS[1:]]))
    assert tui_dp.check(SHOP, policy=ORDERS[::-1], gamma=1, horizon=3)


@pytest.mark.parametrize("constant", [0, -10, 1234.5])
def test_relative_values_are_right_whatever_they_are_relative_to(constant):
    assert tui_dp.check(SHOP, RELATIVE + constant, average=True)
    verdict = tui_dp.check(SHOP, RELATIVE + constant + [0.01, 0, 0, 0], average=True)
    assert verdict.wrong.tolist() == [True, False, False, False]


def test_discounted_values_are_named_under_the_average():
    verdict = tui_dp.check(SHOP, [17.53, 21.72, 25.44, 27.53], average=True)
    assert (cause(verdict), verdict.causes[0].detail) == ("discounted", 0.9)


def test_the_gain_is_no_relative_value_and_one_value_earns_no_verdict():
    assert cause(tui_dp.check(SHOP, [2.2045] * 4, average=True)) == "gain"
    one_step = tui_dp.MDP.from_table({0: {0: [(1.0, 1, 3.0, True)]}, 1: {}})
    with pytest.raises(tui_dp.InputError, match="one relative value"):
        tui_dp.check(one_step, [7.5, 0], average=True)


def two_homes():
    """Staying pays 1 in both states, and moving pays 0, so their values may differ by up to 1."""
    return tui_dp.MDP.from_table(
        {s: {0: [(1.0, s, 1.0, False)], 1: [(1.0, 1 - s, 0.0, False)]} for s in (0, 1)}
    )


def test_any_solution_of_the_optimality_equation_is_right():
    for gap, right in [(0.0, True), (0.625, True), (-0.875, True), (1.125, False)]:
        assert tui_dp.check(two_homes(), [5.0, 5 + gap], average=True).right == right


def test_a_policy_is_right_if_it_earns_the_best_gain_from_every_state():
    assert tui_dp.check(two_homes(), policy=[1, 0], average=True).earns == 1
    assert not tui_dp.check(two_homes(), policy=[1, 1], average=True)
    assert tui_dp.check(SHOP, policy=[3, 0, 0, 0], average=True).earns == pytest.approx(2.20454545)
    assert not tui_dp.check(SHOP, policy=[2, 0, 0, 0], average=True)


def test_the_app_checks_by_the_criterion_on_screen(tmp_path):
    def verdict(env, values, **options):
        np.save(tmp_path / "mine.npy", values)
        session = Session(env, None, Method.of("value-iteration", **options))
        return check_on_screen(session, "values", tmp_path / "mine.npy")

    assert verdict(MACHINE, sweeps(150)[-1])
    assert verdict(SHOP, RELATIVE - 3, average=True)
    env = replace(MACHINE, horizon=4, initial_values=COSTS[:, 0])
    table = sweeps(4, start=COSTS[:, 0])[::-1].copy()
    assert verdict(env, table)
    table[2, 0] += 1  # Its last row is still the step on screen.
    assert not verdict(env, table)


def test_a_check_on_an_approximation_says_so():
    env = replace(MACHINE, approximation="a grid of 6 points")
    assert "approximation (a grid of 6 points)" in str(tui_dp.check(env, sweeps(150)[-1]))


@pytest.mark.parametrize("name", ["student", "recycling-robot", "inventory", "racetrack"])
def test_the_course_models_have_no_faults(name):
    assert not tui_dp.check_environment(name).faults


def test_a_horizon_excuses_endless_rewards_and_ends_a_gymnasium_episode():
    env = tui_dp.Environment(two_homes(), gamma=1, horizon=2, initial_values=[10, 0])
    assert not tui_dp.check_environment(env).faults
    assert tui_dp.check_environment(replace(env, horizon=None)).faults
    game = tui_dp.to_gymnasium(env)
    game.reset(seed=0)
    assert [game.step(0)[1:4] for _ in range(2)] == [(1, False, False), (11, False, True)]
