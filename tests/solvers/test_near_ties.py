"""At gamma 1, a loss too small to see beside huge values can be paid without end."""

import pytest

import tui_dp
from tui_dp import MDP


def attempt(cost, chance, back="a"):
    return [(1 - chance, back, -cost), (chance, "done", -cost)]


@pytest.mark.parametrize("method", [{}, {"algorithm": "pi"}, {"evaluation": "exact"}])
@pytest.mark.parametrize("chance", [1e-12, 1e-15])
@pytest.mark.parametrize("rival", ["waits", "is cheaper but slower", "is quicker but dearer"])
def test_a_converged_policy_earns_its_huge_value(method, chance, rival):
    other = {
        "waits": [(1, "a", -1)],
        "is cheaper but slower": attempt(1, chance / 1000),
        "is quicker but dearer": attempt(50, chance * 10),
    }[rival]
    table = {"a": {"other": other, "try": attempt(2, chance)}, "done": {}}
    solution = tui_dp.solve(MDP.from_table(table), 1, **method)
    if solution.converged:
        assert solution.odds.expected_return == pytest.approx(solution.start_value)
    assert solution.converged or chance < 1e-12


@pytest.mark.parametrize(("chance", "action"), [(0.75, "try"), (0.001, "go")])
def test_the_first_tied_action_is_taken_unless_it_wanders(chance, action):
    table = {
        "a": {"try": [(1, "b", 0)], "go": [(1, "done", 1)]},
        "b": {"try": [(1 - chance, "a", 0), (chance, "done", 1)]},
        "done": {},
    }
    assert tui_dp.solve(MDP.from_table(table), 1).action_at("a") == action
