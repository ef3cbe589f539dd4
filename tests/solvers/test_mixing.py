"""The solver for discounted models that never end or have long rows, without its fallbacks."""

import numpy as np
import pytest
from scipy import sparse

from tui_dp import MDP
from tui_dp.solvers.fast.mixing import mixing

GOAL = 1e-9


def matrix_of(targets, chances):
    """From arrays of shape (states, actions, outcomes)."""
    states, actions, width = targets.shape
    starts = np.arange(0, targets.size + 1, width)
    chances = np.broadcast_to(chances, targets.shape).flatten()
    P = sparse.csr_array((chances, targets.flatten(), starts), (states * actions, states))
    P.sum_duplicates()
    return P


def assert_reaches_the_goal(P, R, gamma, start=None):
    values, claimed = mixing(MDP.from_sparse(P, R), gamma, GOAL, start)
    backed_up = (R + gamma * (P @ values[:-1]).reshape(R.shape)).max(axis=1)
    assert np.abs(backed_up - values[:-1]).max() <= claimed <= GOAL
    assert values[-1] == 0


@pytest.mark.parametrize("shuffled", [False, True])
def test_one_long_cycle_is_solved_however_its_states_are_numbered(shuffled):
    ages, wear = 1000, np.arange(3)
    kept = np.minimum(np.arange(ages)[:, None] + wear, ages - 1)
    targets = np.stack([kept, np.broadcast_to(wear, kept.shape)], axis=1)
    R = -np.column_stack([0.002 * np.arange(ages), np.full(ages, 70)])
    age = np.random.default_rng(0).permutation(ages) if shuffled else np.arange(ages)
    P = matrix_of(np.argsort(age)[targets[age]], [0.7, 0.2, 0.1])
    assert_reaches_the_goal(P, R[age], 0.999)


@pytest.mark.parametrize("start", [None, 0.0, 1e3, -1e3, np.nan])
@pytest.mark.parametrize(("states", "width"), [(7, 3), (200, 150)])
def test_no_better_choice_is_overlooked_from_any_start(states, width, start):
    rng = np.random.default_rng(1)
    # Rows lead to anything from a few states to most, so only some are padded with zeros.
    reach = rng.integers(2, states + 1, (states, 12, 1))
    targets = rng.integers(reach, size=(states, 12, width))
    P = matrix_of(targets, rng.dirichlet(np.ones(width), (states, 12)))
    guess = None if start is None else np.append(start * rng.random(states), 0)
    assert_reaches_the_goal(P, rng.normal(size=(states, 12)), 0.95, guess)


def test_a_choice_that_ends_is_not_overlooked_while_all_values_fall():
    # Staying costs 1 a step, which comes to 10. Leaving costs 5.
    table = {0: {0: [(1.0, 0, -1.0, False)], 1: [(1.0, 0, -5.0, True)]}}
    values, _ = mixing(MDP.from_table(table), 0.9, GOAL, None)
    assert values == pytest.approx([-5, 0])
