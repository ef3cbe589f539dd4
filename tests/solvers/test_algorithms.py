"""What every row in the table of algorithms must do. A new row is tested here by itself."""

from itertools import islice, pairwise

import numpy as np
import pytest

import tui_dp
from tui_dp.solvers.algorithms import ALGORITHMS, BY_NAME
from tui_dp.solvers.method import Method
from tui_dp.solvers.run import Run
from tui_dp.ui import menus


@pytest.mark.parametrize("name", BY_NAME)
def test_an_algorithm_can_go_on_from_any_step(name):
    run = Run(Method().problem(tui_dp.load("four-by-three"), 0.9), Method.of(name))
    steps = [run.start, *islice(run.after(run.start), 60)]
    for before, step in pairwise(steps):
        again = next(run.after(before))
        assert (again.kind, again.sweep, again.round) == (step.kind, step.sweep, step.round)
        assert again.values.tobytes() == step.values.tobytes()


@pytest.mark.parametrize("name", [name for name in BY_NAME if not BY_NAME[name].learning])
def test_an_algorithm_reaches_the_true_values(name):
    # Staying earns 1 / (1 - 0.5), and tossing a coin earns v = (1 + 0.5 * v) / 2.
    mdp = tui_dp.MDP.from_table({0: {"quit": [(1, 0, 0, True)], "stay": [(1, 0, 1)]}})
    solution = tui_dp.solve(mdp, 0.5, name)
    assert solution.converged
    np.testing.assert_allclose(solution.values, 2 if BY_NAME[name].optimises else 2 / 3, atol=1e-8)


def test_every_algorithm_is_in_a_menu_and_no_two_rows_compete():
    env, methods = tui_dp.load("student"), (Method(), Method.of(average=True))
    shown = {entry.name for method in methods for entry in menus.algorithms(method, env)}
    assert all(algorithm.menu[0].name in shown for algorithm in ALGORITHMS)
    assert len({(each.name, each.criteria) for each in ALGORITHMS}) == len(ALGORITHMS)
