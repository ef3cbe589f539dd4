"""On random models, every algorithm agrees with an oracle, and every bound is true."""

import random
import signal
import threading
from fractions import Fraction

import numpy as np
import oracles
import pytest
from conftest import OPTIMISERS
from scipy import sparse
from scipy.sparse.linalg import spsolve

import tui_dp
from tui_dp import MDP, InputError
from tui_dp.base.kernel import Kernel
from tui_dp.model import structure
from tui_dp.solvers import bellman, libraries, linear


def random_table(dice, states, rewards, width, ending):
    def outcomes():
        weights = [dice.randint(1, 5) for _ in range(dice.randint(1, width))]
        return [
            (w / sum(weights), dice.randrange(states), rewards(), dice.random() < ending)
            for w in weights
        ]

    table = [
        {a: outcomes() for a in sorted(dice.sample(range(3), dice.choice([0, 1, 2, 2, 3, 3, 3])))}
        for _ in range(states)
    ]
    for row in table:
        if len(row) > 1 and dice.random() < 0.3:
            row[max(row)] = row[min(row)][::-1]  # A tie.
    return table


def as_mdp(table):
    return MDP.from_table([{action: row.get(action, []) for action in range(3)} for row in table])


def error(values, truths):
    return max(
        abs(Fraction(value) - truth) for value, truth in zip(values.tolist(), truths, strict=True)
    )


@pytest.mark.parametrize("seed", range(60))
def test_discounted_models(seed):
    dice = random.Random(seed)
    scale, gamma = 10.0 ** dice.randint(-9, 9), dice.choice([0, 0.3, 0.9, 0.9, 0.99, 0.995])
    spread = dice.choice([0, 0, 4])
    table = random_table(
        dice,
        dice.randint(1, 8),
        lambda: dice.randint(-3, 3) * scale * 10.0 ** -dice.randint(0, spread),
        width=dice.choice([1, 3, 3, 12]),
        ending=dice.choice([0, 0.1]),
    )
    mdp, (program, size) = as_mdp(table), oracles.linear_program(table, gamma)
    exact = oracles.exact_optimum(table, gamma, [min(row, default=-1) for row in table])
    for method in OPTIMISERS:
        solution = tui_dp.solve(mdp, gamma, **method)
        assert solution.converged, method
        assert (
            error(solution.values, exact)
            <= solution.error_bound
            <= max(1e-8, 1e-11 * size / (1 - gamma))
        ), method
        np.testing.assert_allclose(solution.values, program, atol=1e-8 + 1e-6 * size / (1 - gamma))
        earned = oracles.exact_values(table, gamma, solution.policy)
        assert (
            max(truth - value for truth, value in zip(exact, earned, strict=True)) <= 1e-9 * size
        ), method
    for method in OPTIMISERS[1:]:
        short = tui_dp.solve(mdp, gamma, sweeps=dice.randint(0, 5), **method)
        assert error(short.values, exact) <= short.error_bound, method


@pytest.mark.parametrize("seed", range(150))
def test_undiscounted_models(seed):
    dice = random.Random(seed)
    scale = 2.0 ** dice.choice([0, 0, 0, -30, 30])
    prizes = dice.choice([[-1, -2], [0, 0, -1], [0, 0, 0, 1], [-3, -2, -1, 0, 0, 1]])
    table = random_table(
        dice, dice.randint(1, 4), lambda: dice.choice(prizes) * scale, dice.choice([1, 2]), 0.25
    )
    mdp, best = as_mdp(table), oracles.best_long_run(table)
    for method in OPTIMISERS:
        try:
            solution = tui_dp.solve(mdp, 1, **method)
        except InputError as refusal:
            assert ("unbounded" in str(refusal)) == (best == np.inf).any()
            assert "unbounded" in str(refusal) or (
                min(prizes) < 0 < max(prizes) and "cancel" in str(refusal)
            )
            continue
        finite = np.isfinite(best)
        assert (
            np.abs(solution.values[finite] - best[finite]).max(initial=0)
            <= solution.error_bound + 1e-15 * scale
        )
        if not solution.converged:
            assert method != {"algorithm": "auto"} and method != {"algorithm": "pi"}
            assert "no best policy earns" in solution.stop.reason
            continue
        np.testing.assert_array_equal(np.isneginf(solution.values), ~finite)
        np.testing.assert_allclose(
            oracles.long_run(table, solution.policy), best, atol=1e-9 * scale
        )


@pytest.mark.parametrize("seed", range(12))
def test_undiscounted_models_that_surely_end_agree_with_the_linear_program(seed):
    dice = random.Random(seed)
    table = random_table(dice, 8, lambda: dice.uniform(-1, 1), 4, 0)
    table = [
        {a: [(0.1, 0, 1, True), *((0.9 * p, *rest) for p, *rest in row[a])] for a in row}
        for row in table
    ]
    for method in OPTIMISERS:
        values = tui_dp.solve(as_mdp(table), 1, **method).values
        np.testing.assert_allclose(values, oracles.linear_program(table, 1)[0], atol=1e-6)


@pytest.mark.parametrize("seed", range(8))
def test_any_stochastic_policy_is_evaluated_exactly(seed):
    rng = np.random.default_rng(seed)
    P, R, policy = (
        rng.dirichlet(np.ones(6), (6, 3)),
        rng.normal(size=(6, 3)),
        rng.dirichlet(np.ones(3), 6),
    )
    exact = np.linalg.solve(
        np.eye(6) - 0.9 * np.einsum("sa,sat->st", policy, P), (policy * R).sum(axis=1)
    )
    for evaluation in (None, "sweeps", "exact"):
        solution = tui_dp.solve(MDP.from_arrays(P, R), 0.9, policy=policy, evaluation=evaluation)
        assert np.abs(solution.values - exact).max() <= solution.error_bound + 1e-14 <= 1.1e-8


def structured(kind, rng, states=1500):
    """Targets of shape (states, actions, outcomes), and whether state 0 is absorbing."""
    here = np.arange(states)[:, None, None]
    if kind == "dense":
        return np.broadcast_to(np.arange(200), (200, 4, 200)), False
    if kind == "gaps":  # Rows of 30 to 250 states, once repeats are added up.
        return rng.integers(rng.integers(30, 400, (400, 4, 1)), size=(400, 4, 400)), False
    if kind == "banded":
        return (here + np.arange(4)[:, None] * 3 - np.arange(20)).clip(0, states - 1), False
    if kind == "ring":  # Over-relaxation does not suit it.
        return (here + rng.integers(1, 3, (states, 2, 2))) % states, True
    if kind == "wear":  # It drifts upward until it is replaced.
        ahead = np.minimum(here + np.arange(4), states - 1)
        return np.concatenate((ahead, np.broadcast_to(np.arange(4), ahead.shape)), axis=1), False
    if kind == "downhill":  # Its last states are nearest the end, so it is read downward.
        return np.where(here > states - 9, 0, here + np.array([[1, 2], [1, 8]])), True
    if kind == "walk":
        return (here + np.array([[-1, 1, -2], [-1, 1, 2]])).clip(0, states - 1), True
    width = {"sure": 1, "sparse": 3, "random": 12}[kind]
    return rng.integers(states, size=(states, 3, width)), kind != "random"


@pytest.mark.parametrize(
    ("kind", "gamma", "method"),
    [
        ("sure", 0.9999, "dijkstra"),
        ("sure", 1, "dijkstra"),
        ("sparse", 0.9, "outward"),
        ("sparse", 1, "stages"),
        ("walk", 0.9, "outward"),
        ("downhill", 1, "stages"),
        ("downhill", 0.99, "outward"),
        ("wear", 0.9, "mixing"),
        ("wear", 0.999, "mixing"),
        ("ring", 0.9999, "outward"),
        ("random", 0.999, "mixing"),
        ("dense", 0.99, "mixing"),
        ("gaps", 0.99, "mixing"),
        ("banded", 0.99, "mixing"),
        # On these, the first method that is tried cannot prove its result, and hands over.
        ("sure", 0.95, "outward"),
        ("walk", 0.999, "exact"),
        ("walk", 1, "stages"),
    ],
)
def test_each_method_of_the_fast_solver(kind, gamma, method):
    rng = np.random.default_rng(7)
    targets, absorbing = structured(kind, rng)
    states, actions, width = targets.shape
    targets, R = targets.copy(), -rng.random((states, actions)) - 0.1
    if absorbing:
        targets[0], R[0] = 0, 0
    if kind in ("sure", "sparse"):
        targets[1:, 0, 0] = np.arange(states - 1)
    if (kind, gamma) == ("sparse", 1):
        R[rng.random(R.shape) < 0.05] = 0
    starts = np.arange(0, targets.size + 1, width)
    P = sparse.csr_array(
        (rng.dirichlet(np.ones(width), R.size).ravel(), targets.ravel(), starts), (R.size, states)
    )
    P.sum_duplicates()
    solution = tui_dp.solve(MDP.from_sparse(P, R), gamma)
    assert solution.solved_by == method
    assert solution.converged

    rows, live = np.arange(states) * actions + solution.policy, slice(int(absorbing), None)
    earned = np.zeros(states)
    system = sparse.eye_array(states) - gamma * P[rows]
    earned[live] = spsolve(system.tocsc()[live, live], R.ravel()[rows][live])
    rounding = 1e-11 * np.abs(earned).max()
    assert ((R + gamma * (P @ earned).reshape(R.shape)).max(axis=1) - earned).max() <= 10 * rounding
    assert np.abs(solution.values - earned).max() <= solution.error_bound + rounding


def test_a_large_well_mixed_policy_is_evaluated_without_factors(monkeypatch):
    rng = np.random.default_rng(0)
    P = sparse.csr_array(
        (np.full(40_000, 0.1), rng.integers(4000, size=40_000), np.arange(0, 40_001, 10))
    )
    R = rng.random((4000, 1))
    monkeypatch.setattr(libraries, "_factorised", None)
    values = linear.evaluate(MDP.from_sparse(P, R), 0.99)[0]
    np.testing.assert_allclose(values, R[:, 0] + 0.99 * (P @ values), rtol=1e-14)


def test_a_chain_that_restarts_is_factorised_at_once(monkeypatch):
    def outcomes(age, action):
        return [(0.99, min(age + 1, 2999), -age), (0.01, 0, -age)]

    monkeypatch.setattr(libraries.Iterating, "__call__", None)
    values = linear.evaluate(MDP.explore(0, ["wait"], outcomes), 0.9)[0]
    assert values[0] == pytest.approx(-0.891 / (0.1 * (1 - 0.891)), rel=1e-12)


def test_factors_are_freed_in_the_thread_that_made_them(monkeypatch):
    """In any other, SuperLU leaks them."""
    threads, factorise = [], libraries._factors

    class Factors:
        def __init__(self, matrix):
            self.inner = factorise(matrix)
            threads.append(threading.current_thread())

        def solve(self, reward):
            return self.inner.solve(reward)

        def __del__(self):
            threads.append(threading.current_thread())

    monkeypatch.setattr(libraries, "_factors", Factors)
    lake = tui_dp.load("frozen-lake", size=40, holes=0)
    tui_dp.solve(lake, 0.99, policy="uniform", evaluation="exact")
    made, freed = threads
    assert made is freed


def uphill(length, actions):
    """A step costs 1 and goes toward the end with its action's chance, or else away from it."""

    def outcomes(place, chance):
        return [(chance, place - 1, -1, place == 1), (1 - chance, min(place + 1, length), -1)]

    return MDP.explore(list(range(1, length + 1)), actions, outcomes)


def steps_from_the_first(length, chance):
    odds = (1 - Fraction(chance)) / Fraction(chance)
    return float(sum(odds**power for power in range(length)) / Fraction(chance))


@pytest.mark.parametrize(("length", "chance"), [(40, 0.25), (100, 0.25), (900, 0.4375)])
def test_a_policy_that_takes_astronomically_long_still_has_its_values(length, chance):
    solution = tui_dp.solve(uphill(length, [chance]), 1, policy="uniform", evaluation="exact")
    assert solution.values[0] == pytest.approx(-steps_from_the_first(length, chance), rel=1e-11)


@pytest.mark.parametrize("algorithm", ["auto", "pi"])
@pytest.mark.parametrize("length", [100, 900])
def test_such_a_policy_does_not_lead_policy_iteration_astray(length, algorithm):
    solution = tui_dp.solve(uphill(length, [0.1875, 0.625]), 1, algorithm)
    assert solution.converged
    assert solution.values[0] == pytest.approx(-steps_from_the_first(length, 0.625), rel=1e-8)


@pytest.mark.parametrize("length", [6000, 20_000])
def test_a_fair_walk_of_millions_of_steps_has_a_tight_and_true_bound(length):
    def outcomes(place, action):
        if action == "stop":
            return [(1, place, 0, True)]
        wins = place + 1 == length
        return [(0.5, place + 1, 2 * wins, wins), (0.5, place - 1, 0, place == 1)]

    mdp = MDP.explore(list(range(1, length)), ["stop", "walk"], outcomes)
    solution = tui_dp.solve(mdp, 1)
    truths = [Fraction(2 * place % (2 * length), length) for place in mdp.states]
    assert solution.converged
    assert error(solution.values, truths) <= solution.error_bound <= 1e-9


@pytest.mark.parametrize("gamma", [0.9, 0.999, 1])
@pytest.mark.parametrize("holes", [0.05, 0.2])
def test_a_large_lake_has_even_its_tiny_values_right(holes, gamma):
    env = tui_dp.load("frozen-lake", size=60, holes=holes, seed=3)
    solution, table = tui_dp.solve(env, gamma), env.mdp.table
    P = sparse.csr_array((table.probability, table.successor, table.first_outcome.astype(int)))
    live = solution.picks >= 0
    P, picks = P[:, np.flatnonzero(live)], solution.picks[live]
    if gamma == 1:  # It was solved exactly, so the policy needs no second solve.
        assert solution.problem.optimum.values is solution.values
    system = sparse.eye_array(len(picks)) - min(gamma, 1 - 1e-15) * P[picks]
    earned = spsolve(system.tocsr(), table.reward[picks])
    best = (table.reward + gamma * (P @ earned)).reshape(-1, 4).max(axis=1)
    counted = earned > 1e-200
    assert counted.sum() > 2000
    np.testing.assert_allclose(best[counted], earned[counted], rtol=1e-9)
    assert np.abs(solution.values[live] - earned).max() <= solution.error_bound + 1e-9


@pytest.mark.parametrize("name", ["FrozenLake8x8-v1", "Taxi-v4", "gambler", "teleport-gridworld"])
def test_plain_and_compiled_loops_give_the_same_bits(name, monkeypatch):
    def results():
        solutions = [
            tui_dp.solve(name, **method)
            for method in (
                {},
                {"sweeps": 5, "update": "in-place"},
                {"algorithm": "prioritized-sweeping", "sweeps": 1},
            )
        ]
        return [solution.values.tobytes() for solution in solutions]

    call = Kernel.__call__
    monkeypatch.setattr(Kernel, "__call__", lambda self, work, *args: call(self, 10**9, *args))
    compiled = results()
    assert bellman._sweep.compiled
    monkeypatch.setattr(Kernel, "__call__", lambda self, work, *args: self.run_plain(*args))
    assert results() == compiled


def test_ctrl_c_waits_until_a_compiled_loop_has_returned_its_arrays(monkeypatch):
    events = []

    def compiled(table):
        signal.raise_signal(signal.SIGINT)
        events.append("returned")

    monkeypatch.setattr(structure.reverse, "compiled", compiled)
    handler = signal.signal(signal.SIGINT, lambda *_: events.append("interrupted"))
    try:
        structure.reverse(10**6, None)
    finally:
        signal.signal(signal.SIGINT, handler)
    assert events == ["returned", "interrupted"]


def test_a_long_wait_among_tiny_values_does_not_loosen_the_bound():
    wait = {0: [(1 - 2**-14, 1, 0, False), (2**-14, 0, 2**-40, True)]}
    table = [
        wait,
        {0: [(1, 0, 0, False)]},
        {0: [(0.25, 0, 0, False), (0.5, 3, 1, False), (0.25, 2, 0, True)]},
    ]
    table.append({0: [(0.75, 2, 0, False), (0.25, 3, 0.1, True)]})
    solution = tui_dp.solve(as_mdp(table), 1, tolerance=1e-13)
    assert solution.converged
    assert error(solution.values, oracles.exact_values(table, 1, [0] * 4)) <= solution.error_bound
