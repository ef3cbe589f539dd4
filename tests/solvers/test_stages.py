"""Solving a model's components in order gives true values and true bounds."""

import random
from functools import partial

import numpy as np
import oracles
import pytest
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from test_properties import as_mdp, error, random_table

import tui_dp
from tui_dp.solvers import libraries, linear
from tui_dp.solvers.criteria import Problem, Total, for_gamma
from tui_dp.solvers.fast import collapsing, solver
from tui_dp.solvers.fast.bracket import bracket
from tui_dp.solvers.fast.in_stages import Stage
from tui_dp.solvers.fast.most_steps import most_steps


@pytest.fixture(autouse=True)
def split_even_tiny_models(monkeypatch):
    monkeypatch.setattr("tui_dp.solvers.fast.in_stages.STAGE_STATES", 3)
    monkeypatch.setattr("tui_dp.solvers.fast.solver.FEW_STATES", 0)


def rooms(dice, count, rewards, actions=(1, 2, 3)):
    """Rooms of up to four states. Each step may go down to an earlier room, or end."""
    table = []
    for _ in range(count):
        first, size = len(table), dice.randint(1, 4)

        def outcomes(first=first, size=size):
            down = dice.choice([1 / 2, 1 / 8, 1 / 1024])
            stay = [(1 - down, first + dice.randrange(size), rewards(), False)]
            return [*stay, (down, dice.randrange(max(first, 1)), rewards(), first == 0)]

        table += [{a: outcomes() for a in range(dice.choice(actions))} for _ in range(size)]
    return table


@pytest.mark.parametrize("seed", range(20))
def test_components_are_scipys_and_lead_only_to_earlier_ones(seed):
    mdp = as_mdp(random_table(random.Random(seed), 40, lambda: 0, 1, 0.3))
    source = np.repeat(mdp.owner, np.diff(mdp.table.first_outcome))
    goes_on = mdp.table.successor < 40
    source, target = source[goes_on], mdp.table.successor[goes_on]
    moves = sparse.csr_array((np.ones(len(source)), (source, target)), (40, 40))
    count, expected = connected_components(moves, connection="strong")
    parts = mdp.components
    found = [sorted(parts.members(number)) for number in range(len(parts.first) - 1)]
    assert sorted(found) == sorted(np.flatnonzero(expected == k).tolist() for k in range(count))
    assert all((parts.number[members] == number).all() for number, members in enumerate(found))
    assert (parts.number[target] <= parts.number[source]).all()


FOR_THE_AVERAGE = ("totals", "relative mixing", "multichain")  # They have tests of their own.
FOR_TOTALS = [method for method in solver.METHODS if method.name not in FOR_THE_AVERAGE]


@pytest.mark.parametrize("method", FOR_TOTALS, ids=lambda method: method.name)
def test_every_method_in_the_table_gives_true_bounds(method):
    proven = 0
    for seed in range(150):
        dice = random.Random(seed)
        gamma = 0.9 if method.name == "mixing" else 1
        prizes = dice.choice([[-1, -2], [0, 0, -1], [0, 0, 0, 1]])
        width = {"dijkstra": 1, "mixing": 12}.get(method.name, 2)
        table = random_table(dice, dice.randint(1, 4), partial(dice.choice, prizes), width, 0.25)
        if gamma < 1:
            best = np.array(
                oracles.exact_optimum(table, gamma, [min(row, default=-1) for row in table]), float
            )
        else:
            best = oracles.best_long_run(table)
        problem = (Problem if method.name == "stages" else Stage)(as_mdp(table), for_gamma(gamma))
        has_traps = method.name == "without traps"
        if (best == np.inf).any() or np.isneginf(best).any() != has_traps:
            continue
        if method.suits(problem):
            estimate = method.attempt(problem, 1e-9, None)
            if estimate.error_bound < np.inf:
                proven += 1
                assert estimate.error_bound <= 1e-9
                slack = estimate.error_bound + 1e-14  # The oracle rounds too.
                np.testing.assert_allclose(estimate.values, best, rtol=0, atol=slack)
    assert proven >= 3


def test_a_ring_of_free_steps_becomes_one_state():
    ring = [{0: [(1, (state + 1) % 5, 0, False)], 1: [(1, 5, state, False)]} for state in range(5)]
    mdp = as_mdp([*ring, {0: [(1, 5, -1, True)]}])
    smaller = collapsing.collapsed(mdp, Total().loops(mdp).free)
    assert smaller.place.tolist() == [0, 0, 0, 0, 0, 1]
    assert smaller.mdp.table.reward.tolist() == [0, 1, 2, 3, 4, 0, -1]  # the ways out, then rest


@pytest.mark.parametrize("rounds", [1, 5])
@pytest.mark.parametrize("seed", range(30))
def test_collapsing_keeps_the_values_even_if_the_search_is_cut_short(seed, rounds, monkeypatch):
    monkeypatch.setattr(collapsing, "ROUNDS", rounds)
    dice = random.Random(seed)
    table = random_table(dice, 10, lambda: 0, 2, 0)
    for state, row in enumerate(table):
        row[2] = [(1, state, dice.randint(-5, 9), True)]
    mdp = as_mdp(table)
    if smaller := collapsing.collapsed(mdp, Total().loops(mdp).free):
        found = tui_dp.solve(smaller.mdp, 1).values[smaller.place]
        np.testing.assert_allclose(found, tui_dp.solve(mdp, 1, "pi").values, atol=1e-7)


@pytest.mark.parametrize("seed", range(40))
def test_the_bound_holds_against_exact_fractions(seed):
    dice = random.Random(seed)
    scale = 2.0 ** dice.choice([0, 0, -30, 20])
    table = rooms(dice, 5, lambda: dice.choice([0, 0, 1, -3, 7]) * scale)
    table.append({0: [(1.0, len(table) - 1, 0, False)]})  # a free step
    exact = oracles.exact_optimum(table, 1, [0] * len(table))
    for tolerance in (1e-2 * scale, 1e-5 * scale):
        solution = tui_dp.solve(as_mdp(table), 1, tolerance=tolerance)
        assert solution.solved_by == "stages"
        assert error(solution.values, exact) <= solution.error_bound <= tolerance


@pytest.mark.parametrize("seed", range(150))
def test_free_loops_and_traps_keep_their_values(seed):
    dice = random.Random(seed)
    prizes = dice.choice([[0, 0, -1], [0, 0, 0, 1]])
    table = random_table(dice, dice.randint(2, 5), lambda: dice.choice(prizes), 2, 0.25)
    best = oracles.best_long_run(table)
    if (best < np.inf).all():
        solution = tui_dp.solve(as_mdp(table), 1)
        np.testing.assert_allclose(solution.values, best, atol=solution.error_bound + 1e-14)
        np.testing.assert_allclose(oracles.long_run(table, solution.policy), best, atol=1e-9)
    else:
        with pytest.raises(tui_dp.InputError, match="unbounded"):
            tui_dp.solve(as_mdp(table), 1)


def test_sweeps_prove_nothing_about_a_value_that_a_free_loop_holds_on_to():
    swap = [{0: [(1, 1 - state, 0, False)], 1: [(1, state, 1, True)]} for state in (0, 1)]
    start = np.array([5.0, 5.0])  # The truth is 1, yet no backup changes these.
    assert bracket(as_mdp(swap), start).error_bound == np.inf


@pytest.mark.parametrize("gamma", [0.9, 1])
@pytest.mark.parametrize("seed", range(10))
def test_a_chain_of_small_components_is_evaluated_by_elimination(seed, gamma):
    dice = random.Random(seed)
    table = rooms(dice, 8, lambda: dice.randint(1, 9), actions=[1])
    found = linear.evaluate(as_mdp(table), gamma)
    exact = oracles.exact_values(table, gamma, [0] * len(table))
    np.testing.assert_allclose(found.values, np.array(exact, float), rtol=1e-12)
    assert not found.factorised


def test_no_factorisation_is_larger_than_a_component(monkeypatch):
    """Three dense blocks of 100 states, each of which leaks into the one before."""
    rng, sizes, solver = np.random.default_rng(0), [], libraries._solver
    P = np.kron(0.9 * np.eye(3) + 0.1 * np.eye(3, k=-1), np.ones((100, 100))) * rng.random(
        (300, 300)
    )
    P /= P.sum(axis=1, keepdims=True)
    R = rng.random(300)
    monkeypatch.setattr(
        libraries, "_solver", lambda part: sizes.append(len(part.leak)) or solver(part)
    )
    found = linear.evaluate(tui_dp.MDP.from_arrays(P[:, None], R), 0.9)
    np.testing.assert_allclose(found.values, np.linalg.solve(np.eye(300) - 0.9 * P, R))
    assert found.steps == pytest.approx(1 / (1 - 0.9))
    assert sizes == [100, 100, 100]


def test_large_values_are_not_solved_twice_to_meet_the_default_tolerance():
    dice = random.Random(1)
    table = rooms(dice, 5, lambda: dice.choice([0, -3e9, -7e9]))
    solution = tui_dp.solve(as_mdp(table), 1)
    assert (solution.solved_by, solution.converged) == ("stages", True)
    exact = oracles.exact_optimum(table, 1, [0] * len(table))
    assert error(solution.values, exact) <= solution.error_bound


def ring(prizes, may_wait=True):
    """States in a circle. Each can move on for free, or try for its prize."""
    size = len(prizes)
    onward = [[(1, (state + 1) % size, 0, False)] for state in range(size)]
    tries = [
        [(1 / 4, state, prize, True), (3 / 4, (state + 1) % size, 0, False)]
        for state, prize in enumerate(prizes)
    ]
    return as_mdp(
        [{0: a, 1: b} if may_wait else {1: b} for a, b in zip(onward, tries, strict=True)]
    )


def test_a_loop_whose_prizes_are_all_the_same_needs_no_solving(monkeypatch):
    monkeypatch.setattr(solver, "iterate_policies", None)
    solution = tui_dp.solve(ring([7] * 50), 1)
    assert solution.converged
    assert solution.values == pytest.approx([7] * 50, abs=solution.error_bound)


@pytest.mark.parametrize(
    ("prizes", "may_wait", "worth"),
    [([7, 7, 7 + 1e-9], True, 7 + 1e-9), ([-7] * 3, True, 0), ([-7] * 3, False, -7)],
)
def test_a_loop_is_worth_its_best_prize_unless_waiting_is_better(prizes, may_wait, worth):
    solution = tui_dp.solve(ring(prizes, may_wait), 1)
    assert solution.error_bound < 1e-12
    assert solution.values == pytest.approx([worth] * 3, abs=1e-12)


@pytest.mark.parametrize("first", ["wait", "gamble"])
def test_the_policy_of_a_bare_model_climbs_a_ladder_by_its_sure_steps(first):
    """Gambling wins in the end too, but only after some 2**40 steps."""

    def moves(rung):
        up = (rung + 1) % 40, rung == 39, rung == 39
        actions = {
            "wait": [(1, rung, 0, False)],
            "gamble": [(1 / 2, *up), (1 / 2, 0, 0, False)],
            "climb": [(1, *up)],
        }
        return dict(enumerate(actions[name] for name in (first, "gamble", "climb")))

    solution = tui_dp.solve(as_mdp([moves(rung) for rung in range(40)]), 1)
    assert solution.policy.tolist() == [2] * 40


@pytest.mark.parametrize("seed", range(40))
def test_the_most_steps_are_never_fewer_than_the_slowest_policy_takes(seed):
    table = random_table(random.Random(seed), 4, lambda: 1, 3, 0.25)
    slowest, mdp = oracles.best_long_run(table).max(), as_mdp(table)
    states = np.flatnonzero(~mdp.absorbing).astype(np.uint32)
    bound = partial(most_steps, mdp, np.ones(mdp.n_choices, bool), states)
    assert bound(1e6) >= slowest
    assert bound(0.99 * slowest) == np.inf or not slowest
    assert bound(1e6) < np.inf or slowest > 100
