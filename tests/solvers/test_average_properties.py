"""Average reward on seeded models, against a linear program and plain matrix algebra."""

import re

import numpy as np
import pytest
from scipy.optimize import linprog

import tui_dp
from tui_dp import MDP, InputError

KINDS = ("dense", "sparse", "sure", "periodic", "islands", "ending")
METHODS = (
    {},
    {"algorithm": "vi"},
    {"algorithm": "pi"},
    {"algorithm": "pi", "evaluation": 3},
    {"algorithm": "pi", "evaluation": "sweeps"},
)


def random_model(kind, seed, most=8):
    """Chances of shape (S, A, S + 1), where the last column is the end, and rewards."""
    dice = np.random.default_rng(seed)
    size, period = int(dice.integers(3, most)), int(dice.integers(2, 4))
    chances, states = np.zeros((size, 2, size + 1)), np.arange(size)
    for state, action in np.ndindex(size, 2):
        onward = {
            "periodic": states[states % period == (state + 1) % period],
            "islands": states[(states % 2 == state % 2) | (state == 0)],
            "ending": np.arange(size + 1),
        }.get(kind, states)
        count = {"dense": size, "sure": 1}.get(kind, dice.integers(1, 3))
        np.add.at(chances[state, action], dice.choice(onward, count), dice.integers(1, 4, count))
    rewards = dice.integers(-2, 3, (size, 2)).astype(float)
    return chances / chances.sum(axis=2, keepdims=True), rewards


def as_mdp(chances, rewards):
    size = len(chances)

    def outcomes(state, action):
        row, reward = chances[state, action], rewards[state, action]
        return [(row[to], int(to % size), reward, to == size) for to in np.flatnonzero(row)]

    return MDP.from_table([[outcomes(state, action) for action in (0, 1)] for state in range(size)])


def best_gains(chances, rewards):
    """The multichain linear program (Puterman, 9.3). The end's gain and bias are 0."""
    size = len(chances)
    own = np.repeat(np.eye(size), 2, axis=0)
    moves = chances[..., :size].reshape(-1, size) - own
    rows = np.block([[moves, 0 * moves], [-own, moves]])
    limits = np.concatenate([np.zeros(2 * size), -rewards.ravel()])
    return linprog(np.repeat([1, 0], size), rows, limits, bounds=(None, None)).x[:size]


def long_run_of(chances, rewards, weights):
    """A policy's limiting matrix, gains and bias, with the end as the last state."""
    size = len(chances) + 1
    moves = np.vstack([np.einsum("sa,sat->st", weights, chances), np.eye(size)[-1]])
    paid = np.append((weights * rewards).sum(axis=1), 0)
    limit = (moves + np.eye(size)) / 2
    for _ in range(60):
        limit = limit @ limit
        limit /= limit.sum(axis=1, keepdims=True)
    return limit, limit @ paid, np.linalg.solve(np.eye(size) - moves + limit, paid - limit @ paid)


def check_optimum(chances, rewards, methods):
    mdp, truth = as_mdp(chances, rewards), best_gains(chances, rewards)
    for options in methods:
        if np.ptp(truth) > 1e-7:
            with pytest.raises(InputError, match="depends on the start") as refusal:
                tui_dp.solve(mdp, average=True, **options)
            named = re.findall(r"(-?[\d.e-]+) (?:a step )?from state (\d+)", str(refusal.value))
            assert [float(gain) for gain, _ in named] == pytest.approx(
                [truth[int(state)] for _, state in named], abs=1e-5
            )
            assert len({gain for gain, _ in named}) == 2
            continue
        solution = tui_dp.solve(mdp, average=True, **options)
        assert solution.converged, (options, solution.stop)
        assert abs(solution.gain - truth[0]) <= solution.error_bound + 1e-12 <= 1.1e-8
        assert solution.values[0] == 0
        assert solution.q_values.max(axis=1) == pytest.approx(solution.values, abs=1e-7)
        _, gains, bias = long_run_of(chances, rewards, np.eye(2)[solution.policy])
        assert gains[:-1] == pytest.approx(truth, abs=1e-9)
        if not options:
            assert solution.values == pytest.approx(bias[:-1] - bias[0], abs=1e-8)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("seed", range(10))
def test_every_algorithm_finds_the_linear_programs_gain_or_names_two(kind, seed):
    check_optimum(*random_model(kind, seed), METHODS)


@pytest.mark.parametrize("kind", KINDS)
def test_sweeps_in_the_fast_solver_do_too(kind, monkeypatch):
    monkeypatch.setattr("tui_dp.solvers.fast.solver.FEW_OUTCOMES", 0)
    for seed in range(8):
        check_optimum(*random_model(kind, seed, most=20), [{}])


@pytest.mark.parametrize(
    ("kind", "name"),
    [("ending", "totals"), ("dense", "relative mixing"), ("periodic", "multichain")],
)
def test_each_method_for_the_average_is_reached(kind, name, monkeypatch):
    monkeypatch.setattr("tui_dp.solvers.fast.solver.FEW_OUTCOMES", 0 if kind == "dense" else 1000)
    reached = 0
    for seed in range(20):
        chances, rewards = random_model(kind, seed)
        truth = best_gains(chances, rewards - 1)
        if np.ptp(truth) < 1e-9:
            solution = tui_dp.solve(as_mdp(chances, rewards - 1), average=True)
            assert solution.gain == pytest.approx(truth[0], abs=1e-8)
            reached += solution.solved_by == name
    assert reached >= 3


@pytest.mark.parametrize("kind", KINDS)
def test_the_bound_holds_after_every_sweep(kind):
    for seed in range(5):
        chances, rewards = random_model(kind, seed)
        truth = best_gains(chances, rewards)
        for sweeps in (1, 2, 5, 20):
            solution = tui_dp.solve(as_mdp(chances, rewards), average=True, sweeps=sweeps)
            assert np.abs(solution.gain - truth).max() <= solution.error_bound + 1e-12


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("dense_states", [0, 600])
def test_the_long_run_is_the_limit_of_the_chain(kind, dense_states, monkeypatch):
    from tui_dp.model.policy import as_policy
    from tui_dp.solvers.average.long_run import long_run

    monkeypatch.setattr("tui_dp.solvers.libraries.DENSE_STATES", dense_states)
    monkeypatch.setattr("tui_dp.solvers.average.visits.DENSE_STATES", dense_states)
    monkeypatch.setattr("tui_dp.solvers.libraries._fills_in", lambda system: False)
    for seed in range(8):
        chances, rewards = random_model(kind, seed)
        dice, mdp = np.random.default_rng(seed), as_mdp(chances, rewards)
        weights = np.array([[1, 0], [0, 1], [0.25, 0.75]])[dice.integers(3, size=len(chances))]
        start = dice.dirichlet(np.ones(len(chances)))
        shares = start @ long_run_of(chances, rewards, weights)[0][:-1]
        shares[0] += shares[-1]  # `as_mdp` ends every episode in state 0.
        found = long_run(mdp, as_policy(mdp, weights), start)
        assert found == pytest.approx(shares[:-1], abs=1e-12)
