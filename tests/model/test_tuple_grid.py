"""States that are tuples of numbers get a grid with axes."""

from collections import namedtuple
from itertools import product

import pytest

import tui_dp
from tui_dp.model.tuple_grid import tuple_grid


def model_of(states):
    return tui_dp.MDP.from_table({state: {"stay": [(1, state, 0, False)]} for state in states})


def names_on(grid, mdp, layer=0):
    return [[mdp.states[s] if s >= 0 else None for s in row] for row in grid.cells[layer]]


def test_pairs_are_put_in_numeric_order_whatever_order_they_came_in():
    mdp = model_of([(10, 0.5), (-2, 0.5), (10, -1), (-2, -1)])
    grid = tuple_grid(mdp)
    assert names_on(grid, mdp) == [[(-2, -1), (-2, 0.5)], [(10, -1), (10, 0.5)]]
    assert grid.axes == (("part 1", ["-2", "10"]), ("part 2", ["-1", "0.5"]))
    assert grid.faults(mdp) == []


def test_a_number_that_no_state_has_leaves_a_gap():
    grid = tuple_grid(model_of(product([0, 1], [0, 2, 3])))
    assert grid.axes[1].labels == ["0", "1", "2", "3"]
    assert (grid.cells[0, :, 1] == -1).all()


def test_named_parts_title_the_axes_and_the_layers():
    hand = namedtuple("hand", "total dealer ace")
    mdp = model_of(hand(*parts) for parts in product([12, 13], [1, 2], [True, False]))
    grid = tuple_grid(mdp)
    assert [axis.title for axis in grid.axes] == ["total", "dealer"]
    assert grid.layers == ["ace = False", "ace = True"]
    turned = tuple_grid(mdp, (2, 0))
    assert turned.layers == ["dealer = 1", "dealer = 2"]
    assert names_on(turned, mdp, layer=1)[0] == [(12, 2, False), (13, 2, False)]


def test_a_few_stray_states_get_no_cell():
    mdp = model_of(["end", ("won", 1), *product(range(3), range(3))])
    grid = tuple_grid(mdp)
    assert grid.shape == (3, 3)
    assert grid.place(0) is None and grid.place(1) is None


@pytest.mark.parametrize(
    "states",
    [
        range(9),
        [(n,) for n in range(9)],
        list(product("12", range(5))),
        [(0, n) for n in range(9)],
        [(n, n) for n in range(100)],
        [*product(range(3), range(3)), *"abcd"],
        [(0.3, 0), (0.1 + 0.2, 0), (1, 1)],
    ],
    ids=["numbers", "singles", "text", "one row", "sparse", "many strays", "one cell for two"],
)
def test_states_that_would_make_no_map_get_no_grid(states):
    assert tuple_grid(model_of(states)) is None


@pytest.mark.parametrize("up", [(-1, 0), (1, 0), (0, 1), (0, -1)])
def test_an_action_called_up_leads_up_the_grid(up):
    cells = list(product(range(3), repeat=2))

    def outcomes(cell, action):
        ahead = (cell[0] + up[0], cell[1] + up[1])
        yield 1, ahead if ahead in cells else cell, 0

    mdp = tui_dp.MDP.explore(cells, ["up"], outcomes)
    grid = tuple_grid(mdp)
    top_row = names_on(grid, mdp)[-1 if grid.upward else 0]
    assert top_row[1] == (1 + up[0], 1 + up[1])
