"""Where `Grid.of` puts negative and fractional coordinates."""

import pytest

import tui_dp
from tui_dp import Grid, Tile


def model_of(states):
    return tui_dp.MDP.from_table({state: {"stay": [(1, state, 0, False)]} for state in states})


@pytest.mark.parametrize(
    ("columns", "row"),
    [
        ([3, 1], [-1, 1, -1, 0]),
        ([1, -2, -1], [1, 2, -1, 0]),
        ([0.5, -0.25, 0.0], [1, 2, -1, 0]),
        ([0.1 + 0.2, 0.1, 0.2], [1, 2, 0]),
        ([100.5, 0.001, 0.01], [1, 2, 0]),
    ],
    ids=["from 0", "negative", "equal steps", "rounding", "uneven steps"],
)
def test_columns_are_in_order_and_keep_their_gaps(columns, row):
    assert Grid.of(model_of((0, column) for column in columns)).cells.tolist() == [[row]]


def test_tiles_take_the_same_coordinates_as_states():
    goal = Tile("goal", "G", "goal")
    grid = Grid.of(model_of([(-1, -0.5), (0, 0.5)]), tiles={(-1, -0.5): goal})
    assert [grid.tile(0), grid.tile(1)] == [goal, Tile()]


@pytest.mark.parametrize("column", [float("nan"), float("inf"), "1"])
def test_a_coordinate_must_be_a_finite_number(column):
    with pytest.raises(tui_dp.ModelError, match="not a row and a column"):
        Grid.of(model_of(["here"]), lambda _: (0, column))


def test_a_goal_hides_no_state_that_goes_on_and_a_tile_may_name_its_layer():
    table = {
        (0, 0, "empty"): {"go": [(1, (0, 1, "empty"), 0)]},
        (0, 1, "empty"): {"go": [(1, (0, 0, "laden"), 0)]},
        (0, 0, "laden"): {"go": [(1, (0, 1, "laden"), 1)]},
        (0, 1, "laden"): {},
    }
    tiles = {(0, 1): Tile("door", "D", "goal"), (0, 0, "empty"): Tile("parcel", "P")}
    grid = Grid.of(tui_dp.MDP.from_table(table), tiles=tiles)
    assert [(grid.tile(state).name, grid.tile(state).kind) for state in range(4)] == [
        ("parcel", "floor"),
        ("door", "floor"),
        ("", "floor"),
        ("door", "goal"),
    ]


def test_numbered_layers_get_their_names_whichever_state_comes_first():
    grid = Grid.of(model_of([(0, 0, 1), (0, 0, 0)]), layers=["zero", "one"])
    assert [grid.layers[grid.place(state)[0]] for state in (0, 1)] == ["one", "zero"]
