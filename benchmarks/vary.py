"""`vary` over 100 values, with its search for switches, against 100 separate solves."""

from functools import partial

import numpy as np
from timing import compare, seconds, side_by_side

import tui_dp

POINTS = 100
LAKE = {"holes": 0.1, "seed": 1}
# The environment, its settings, what is varied, its range, and the rounds to time.
CASES = (
    ("four-by-three", {"edition": 3}, "step_reward", (-2, -0.01), 5),
    ("four-by-three", {}, "slip", (0, 0.5), 5),
    ("FrozenLake8x8-v1", {}, "gamma", (0.5, 0.99), 5),
    ("Taxi-v4", {}, "gamma", (0.5, 0.99), 5),
    ("gambler", {}, "win_probability", (0.1, 0.45), 3),
    ("car-rental", {}, "gamma", (0.5, 0.99), 1),
    ("frozen-lake", {"size": 30, **LAKE}, "gamma", (0.9, 0.99), 1),
    ("frozen-lake", {"size": 100, **LAKE}, "gamma", (0.9, 0.99), 1),
    ("frozen-lake", {"size": 100, **LAKE}, "goal_reward", (1, 10), 1),
)


def separately(env, name, values):
    """The figures of each row, by the quickest script that solves each value on its own."""
    figures = []
    for value in values:
        if name == "gamma":
            solution = tui_dp.solve(env, value)
        else:
            solution = tui_dp.solve(tui_dp.load(env.source, **{**env.settings, name: value}))
        figures.append((solution.start_value, solution.success_probability))
    return figures


def measure(source, settings, name, ends, rounds):
    env = tui_dp.load(source, **settings)
    together = partial(tui_dp.vary, env, name, ends, points=POINTS)
    found = together()
    apart = partial(separately, env, name, [row.value for row in found.rows])
    figures = [(row.start_value, row.success_probability) for row in found.rows]
    np.testing.assert_allclose(figures, apart(), rtol=1e-6, atol=1e-7)
    ours, theirs = side_by_side(partial(seconds, together), partial(seconds, apart), rounds)
    located = sum(switch.located for switch in found.switches)
    search = f"{located} switches located{', and more left' if found.reached_limit else ''}"
    what = f"{source}, {env.mdp.n_states:,} states, {name} ({search})"
    compare(what, ours, f"{POINTS} solves", theirs)
    if found.extra_solves > POINTS:  # The switches, and not the rows, are then most of the work.
        rows = partial(seconds, partial(together, max_solves=0))
        ours, theirs = side_by_side(rows, partial(seconds, apart), rounds)
        compare("  the same with no switch located", ours, f"{POINTS} solves", theirs)


if __name__ == "__main__":
    for case in CASES:
        measure(*case)
