"""What keeps a new row of the table from going wrong in silence."""

from collections import Counter

import pytest

from tui_dp import InputError
from tui_dp.solvers.algorithms import BY_NAME, Algorithm
from tui_dp.solvers.method import Method
from tui_dp.solvers.textbook.value_iteration import value_iteration


def test_no_option_implies_two_algorithms():
    claims = Counter(option for algorithm in BY_NAME.values() for option in algorithm.implied_by)
    assert [option for option in claims if claims[option] > 1] == []


def test_an_algorithm_sweeps_in_place_only_if_its_row_says_that_it_can(monkeypatch):
    monkeypatch.setitem(BY_NAME, "new", Algorithm(name="new", steps=value_iteration, menu=()))
    with pytest.raises(InputError, match="new makes no in-place sweeps"):
        Method.of("new", update="in-place")
    assert not Method("new", update="in-place").in_place  # as the menu carries the option over
