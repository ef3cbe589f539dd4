"""YAML maps and models, JSON tables, and arrays."""

import io
import json
import random
import re
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from conftest import DATA, ROOT

import tui_dp
from tui_dp import InputError

LEDGE = """\
name: Windy ledge
gamma: 1
step_reward: -4e-2
slip: 1/5
legend:
  "+": {reward: 1, ends: true}
  "-": {reward: -1, ends: yes}
map: |
  ...+
  .#.-
  S...
"""
MACHINE = """\
gamma: 0.9
start: good
states:
  good:
    run: [{to: good, p: 2/3, reward: 10}, {to: worn, p: 1/3, reward: 10}]
  worn:
    run: [{to: worn, p: 0.5, reward: 6}, {to: broken, p: 0.5, reward: -20}]
    repair: [{to: good, reward: -5}]
  broken: {}
"""


@pytest.mark.parametrize("name", ["ledge.yaml", "ledge.txt"])
def test_a_yaml_map_of_the_4x3_world(opened, name):
    solution = tui_dp.solve(opened(LEDGE, name))
    assert solution.start_value == pytest.approx(0.745308219178)
    assert solution.env.name == "Windy ledge"
    assert 0.9 < solution.success_probability < 1


@pytest.mark.parametrize(
    ("rules", "rows", "value"),
    [
        ("legend: {a: {teleport: b}, b: {}}", ["Sa#bG"], -2),
        ("legend: {m: {reward: -5}}", ["SmG"], -6),
        ("legend: {'<': {one_way: left}}", ["S<G", "..."], -4),
        ("legend: {'>': {one_way: right}}", ["S>G", "..."], -2),
        ("legend: {w: {wind: right, strength: 2}}", ["Sw..G"], -2),
        ("legend: {w: {wind: right, strength: 5}}", ["Sw.........G"], -6),
        ("legend: {w: {wind: right, strength: 6}}", ["Sw.........G"], -5),
        ("legend: {i: {slip: 0.5}}", ["SiG"], -3),
        ("moves: 8", ["S..", "...", "..G"], -2),
        ("moves: 8", ["S#", "#G"], -np.inf),
        ("legend: {X: wall, 0: floor}", ["SXG", "000"], -4),
        ("pay: leaving\nlegend: {G: {reward: 010}}", ["S.G"], 8),
        ("wall_right: [[0, 0]]\nrewards: [[1, 1, -3]]", ["SG", ".."], -5),
    ],
)
def test_each_kind_of_tile(opened, rules, rows, value):
    text = f"{rules}\nmap: |\n" + "".join(f"  {row}\n" for row in rows)
    assert tui_dp.solve(opened(text, "m.yaml")).start_value == pytest.approx(value)


def test_sutton_and_bartos_windy_gridworld_takes_15_steps(opened):
    rows = ["...111221."] * 3 + ["S..1112G1."] + ["...111221."] * 3
    text = "legend: {1: {wind: up}, 2: {wind: up, strength: 2}}\nmap:\n" + "".join(
        f"  - '{row}'\n" for row in rows
    )
    assert tui_dp.solve(opened(text, "m.yaml")).start_value == -15


def test_a_yaml_model(opened):
    # good = 10 + 0.6 good + 0.3 worn, and worn = -5 + 0.9 good.
    solution = tui_dp.solve(opened(MACHINE, "m.yaml"))
    np.testing.assert_allclose(solution.values, [850 / 13, 700 / 13, 0], atol=1e-8)
    assert (list(solution.env.mdp.actions), solution.policy.tolist()) == (
        ["run", "repair"],
        [0, 1, -1],
    )


def test_names_in_yaml_stay_as_written(opened):
    env = opened(
        (
            "start: 010\nstates:\n  no: {on: {to: 010}}\n  010: {1e3: [{to: null, reward: "
            "1e-3}]}\n  null:\n"
        ),
        "m.yaml",
    )
    assert (list(env.mdp.states), list(env.mdp.actions)) == (["no", "010", "null"], ["on", "1e3"])
    assert tui_dp.solve(env).start_value == pytest.approx(0.001)


BOMB = (
    "description:\n  - &a0 [x, x]\n"
    + "".join(f"  - &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))
    + "states: {}"
)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (LEDGE.replace("slip", "slipp"), "line 4: unknown key 'slipp'. Did you mean 'slip'"),
        (LEDGE.replace("ends: true", "end: true"), "line 6.*Did you mean 'ends'"),
        (LEDGE + "gamma: 0.5", "line 12: 'gamma' is given twice"),
        (LEDGE.replace("1/5", "2"), "line 4.*from 0 to 1"),
        (LEDGE.replace(".#.-", ".#q-"), "line 10, column 5: unknown tile 'q'"),
        (LEDGE.replace("map: |", "map:"), "map: |"),
        (LEDGE.replace("map:", "mpa:"), "Did you mean 'map'"),
        (MACHINE.replace("states", "staets"), "Did you mean 'states'"),
        (
            MACHINE.replace("to: good, r", "to: god, r"),
            "line 8: there is no state 'god'. Did you mean 'good'",
        ),
        (MACHINE.replace("2/3", "1/3"), "line 5: state 'good', action 'run'.*0.666"),
        (MACHINE.replace("2/3", "2/0"), "expected a number"),
        (MACHINE.replace("{}", "{"), "not YAML"),
        ("states: !!python/object/apply:os.getcwd []", "tags"),
        ("states: " + "[" * 500, "nested deeper"),
        (BOMB, "expands to more than"),
    ],
    ids=lambda each: each[-25:],
)
def test_a_yaml_fault_gives_its_line(opened, text, words):
    with pytest.raises(InputError, match=words):
        opened(text, "m.yaml")


@pytest.mark.parametrize(
    ("name", "options"), [("t.json", {}), ("t.txt", {"indent": 1, "sort_keys": True})]
)
def test_gymnasiums_table_as_json(opened, name, options):
    text = json.dumps(gymnasium.make("FrozenLake-v1").unwrapped.P, **options)
    assert tui_dp.solve(opened(text, name), 1).values[0] == pytest.approx(14 / 17)


def npz(**arrays):
    np.savez(stream := io.BytesIO(), **arrays)
    return stream.getvalue()


# pymdptoolbox's forest example, whose documented values at gamma 0.9 are these.
FOREST = np.array([[[0.1, 0.9, 0], [0.1, 0, 0.9], [0.1, 0, 0.9]], [[1, 0, 0]] * 3])
FOREST_REWARDS, FOREST_VALUES = np.array([[0, 0], [0, 1], [4, 2]]), [26.244, 29.484, 33.484]


@pytest.mark.parametrize("P", [FOREST, FOREST.transpose(1, 0, 2)])
def test_arrays_in_either_order(opened, P):
    solution = tui_dp.solve(opened(npz(P=P, R=FOREST_REWARDS, gamma=0.9), "f.npz"))
    np.testing.assert_allclose(solution.values, FOREST_VALUES)


def test_arrays_whose_order_is_in_doubt_need_the_setting(opened):
    data = npz(P=FOREST[[0, 1, 1]], R=FOREST_REWARDS[:, [0, 1, 1]])
    with pytest.raises(InputError, match="order=ASS"):
        opened(data, "f.npz")
    np.testing.assert_allclose(
        tui_dp.solve(opened(data, "f.npz", order="ASS"), 0.9).values, FOREST_VALUES
    )


def test_nothing_is_unpickled(opened):
    with pytest.raises(InputError, match="pickle"):
        opened(npz(P=np.array([{}], object), R=FOREST_REWARDS), "f.npz")


def test_a_model_stored_in_format_1_still_opens():
    solution = tui_dp.solve(DATA / "format-1.json")
    assert solution.start_value == pytest.approx(0.705308219178)
    assert solution.env.grid.shape == (3, 4)


@pytest.mark.parametrize(
    "name",
    [
        "FrozenLake-v1",
        "no-reverse-lake",
        "four-by-three",
        "crosswind",
        "wormhole",
        "thin-ice",
        "many-ways",
        DATA / "maps" / "plus-dash.txt",
    ],
)
def test_an_edited_map_reads_back_as_the_same_model(opened, name):
    dice, editor = random.Random(str(name)[-9:]), tui_dp.load(name).editor
    rows, columns = editor.environment().grid.shape
    for _ in range(12):
        try:
            painted = editor.paint(
                dice.randrange(rows), dice.randrange(columns), dice.choice(editor.brushes), -2.5e-7
            )
            ours, editor = painted.environment(), painted
        except InputError:
            continue
        again = opened(editor.text(".yaml"), "m.yaml")
        assert (again.mdp.to_table(), again.gamma, again.step_limit) == (
            ours.mdp.to_table(),
            ours.gamma,
            ours.step_limit,
        )
        assert (again.start_chances.tolist(), again.successes.tolist()) == (
            ours.start_chances.tolist(),
            ours.successes.tolist(),
        )


def test_the_editor_paints_the_maps_own_goal(opened):
    edited = opened(LEDGE.replace("1/5", "0"), "m.yaml").editor.paint(2, 1, "goal", 0)
    assert tui_dp.solve(edited.environment()).start_value == 1


def test_plain_text_is_written_only_if_nothing_is_lost():
    assert (
        tui_dp.load("frozen-lake").editor.paint(0, 1, "hole", 0).text(".txt")
        == "SHFF\nFHFH\nFFFH\nHFFG\n"
    )
    with pytest.raises(InputError, match=r"\.yaml"):
        tui_dp.load("four-by-three").editor.text(".txt")


def test_a_json_table_with_a_null_action_is_not_taken_for_a_grid(tmp_path):
    path = tmp_path / "table.json"
    path.write_text('{"0": {"2": null, "0": [[0.25, 0, -2], [0, 0, 1.5], [0.75, 0, 0]]}}')
    with pytest.raises(InputError, match="state 0, action 2: expected a list of outcomes"):
        tui_dp.load(path)


@pytest.mark.parametrize("name", ["about", "values"])
@pytest.mark.parametrize("held", ["my own notes", '{"by": "me"}', [1, 2]])
def test_an_array_of_the_users_own_is_not_taken_for_part_of_an_export(name, held):
    np.savez("m.npz", P=np.ones((1, 1, 1)), R=np.ones((1, 1)), **{name: held})
    with pytest.raises(tui_dp.InputError, match=f"unknown array '{name}'"):
        tui_dp.load("m.npz")


def test_a_state_may_be_called_about(opened):
    env = opened('{"about": {"go": [[1, "about", 3, true]]}}', "m.json")
    assert tui_dp.solve(env).start_value == 3


@pytest.mark.parametrize("name", ["CliffWalking-v1", "FrozenLake-v1"])
def test_the_manuals_recipe_for_json_works(name):
    page = (ROOT / "docs" / "reference" / "formats.md").read_text("utf-8")
    (recipe,) = re.findall(r"`(json\.dump.*?)`", page)
    with Path("P.json").open("w") as file:
        exec(recipe, {"json": json, "env": gymnasium.make(name), "file": file})
    expected = tui_dp.solve(name, 0.9).values
    assert tui_dp.solve("P.json", 0.9).values == pytest.approx(expected)


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        ("", "line 3: the next state is empty"),
        ("?", "line 3: the next state '\\?' marks a missing value"),
        ("l", "line 3: the next state 'l' is the only name that is not a number"),
    ],
)
def test_a_next_state_that_is_no_name_is_refused_with_the_reason(opened, cell, message):
    with pytest.raises(tui_dp.InputError, match=message):
        opened(f"state,action,next,reward\n0,go,1,5\n1,go,{cell},5\n", "m.csv")


def test_an_error_names_the_file_even_if_its_words_hold_that_name(opened):
    with pytest.raises(tui_dp.ModelError, match=r"^state: state 0, action 0: probabilities"):
        opened('{"0": {"0": [[0.5, 0, 1, false]]}}', "state")
