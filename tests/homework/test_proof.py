"""A chance likeness is no proof: of a cause, of being a solver, or of being a policy."""

from functools import cache
from pathlib import Path

import numpy as np
import pytest
from homework import best_action, best_value, q_value

import tui_dp

LAKE, CLIFF = "FrozenLake-v1", "CliffWalking-v1"
load = cache(tui_dp.load)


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
        (LAKE, stopping_on(largest, most=4), []),
        (LAKE, stopping_on(lambda change: abs(change[-1])), ["last change"]),
        (LAKE, stopping_on(lambda change: (-change).max()), ["no abs"]),
        (CLIFF, stopping_on(np.max), ["no abs"]),
        (LAKE, stopping_on(lambda change: 0), ["aliased copy"]),
    ],
    ids=["norm", "50 sweeps", "4 sweeps", "last state", "only falls", "only rises", "at once"],
)
def test_a_stopping_test_is_blamed_only_if_the_code_has_it(env, function, kinds):
    verdict = tui_dp.check(load(env), gamma=0.99, algorithm=function)
    assert verdict.difference.kind == "stop"
    assert [cause.kind for cause in verdict.causes] == kinds


def test_a_threshold_that_was_never_reached_is_not_called_too_loose():
    function = stopping_on(largest, most=4, threshold=0.01)
    assert "there are too few" in str(tui_dp.check(load(LAKE), gamma=0.99, algorithm=function))
