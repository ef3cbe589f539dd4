"""Tables that are read in batches, of which some may be in an unusual form."""

import pytest

import tui_dp
from tui_dp import MDP, ModelError
from tui_dp.model.builders import BATCH

LENGTH = 2 * BATCH + 5
MIDDLE = BATCH + 3


def corridor():
    """Each step costs 1, so a state is worth minus its distance from the far end."""
    table = {state: {0: [(1.0, state + 1, -1, False)], 1: []} for state in range(LENGTH)}
    return table | {LENGTH: {}}


@pytest.mark.parametrize(
    "row",
    [
        {0: [(1.0, MIDDLE + 1, -1, False)]},
        {0: [("1/2", MIDDLE + 1, -1), (0.5, MIDDLE + 1, "-1", 0)]},
        {0: (MIDDLE + 1, -1, False)},
        {"0": [(1.0, str(MIDDLE + 1), -1, False)]},
        [[(1.0, MIDDLE + 1, -1, False), (0, "nowhere", 0, False)]],
    ],
)
def test_one_row_in_another_form_changes_no_value(row):
    mdp = MDP.from_table(corridor() | {MIDDLE: row})
    assert list(tui_dp.solve(mdp, 1).values) == pytest.approx(range(-LENGTH, 1))


def test_outcomes_from_an_iterator_are_not_lost():
    table = {0: {0: iter([("1/1", 0, 3, True)])}}
    assert tui_dp.solve(MDP.from_table(table), 1).values[0] == pytest.approx(3)


@pytest.mark.parametrize(
    ("outcome", "said"),
    [
        ((None, 0, 0, False), "the probability is missing"),
        ((1, 0, None, False), "the reward is missing"),
        ((1, -1, 0, False), "there is no next state -1"),
        ((1, 0, 0, "no"), ".* is not .probability, next state"),
    ],
)
def test_a_fault_in_a_later_batch_names_its_state(outcome, said):
    with pytest.raises(ModelError, match=f"state {MIDDLE}, action 0: {said}"):
        MDP.from_table(corridor() | {MIDDLE: {0: [outcome]}})
