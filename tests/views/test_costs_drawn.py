"""A model of costs is drawn as its negated twin is, but for the signs and the words."""

import re
from dataclasses import replace

import numpy as np
import pytest

import tui_dp
from tui_dp.scene.titles import step_line, title_of
from tui_dp.session.explain import explain, look_ahead
from tui_dp.session.session import Session
from tui_dp.solvers.method import Method
from tui_dp.views.palette import palette
from tui_dp.views.panel.inspector import draw_state
from tui_dp.views.printed import draw_listing
from tui_dp.views.view import DrawSpec, table_for, view_for

NAMES = {
    "board": list(range(4)),
    "plot": [10, 20, 30, 40, *range(50, 90)],
    "cards": ["new", "used", "worn", "scrap"],
    "map": [(row, column) for row in range(6) for column in range(7)],
}
NEGATIVE = re.compile(r"(?<![\de])-(\d|inf)")
REWARD_WORDS = re.compile("reward|return|pays|worth|loss")


def chain(shape, costs):
    """Walking on costs 2, and a jump to the end costs 5."""
    names, sign = NAMES[shape], 1 if costs else -1
    model = {names[-1]: {}}
    for place, name in enumerate(names[:-1]):
        ends = place == len(names) - 2
        walk = [(1.0, names[place + 1], 2 * sign, ends)]
        model[name] = {"right": walk, "down": [(1.0, names[-1], 5 * sign, True)]}
    layout = tui_dp.Grid(np.arange(4).reshape(1, 1, 4)) if shape == "board" else None
    mdp = tui_dp.MDP.from_table({name: model[name] for name in names})
    return tui_dp.Environment(mdp, layout=layout, gamma=1, costs=costs)


def after(env, sweeps):
    session = Session(env, None, Method.of("value-iteration"))
    for _ in range(sweeps):
        session.forward()
    return session.timeline().scene


def panel(scene, state):
    options, backup = look_ahead(scene, state), explain(scene, state)
    return draw_state(view_for(scene.env), scene, options, backup, 40, 14).text()


def pictures(env):
    scene = after(env, 3)
    for view in (view_for(env), table_for(view_for(env))):
        for quantity in view.quantities:
            spec = DrawSpec(scene, palette("dark"), quantity=quantity, selection=view.select(0))
            yield title_of(spec) + "\n" + view.draw(spec, 130, 30).canvas.text()
    yield panel(scene, 0) + step_line(scene)
    yield draw_listing(tui_dp.solve(env), 100).text()


@pytest.mark.parametrize("shape", NAMES)
def test_costs_show_no_minus_and_no_reward_and_the_same_numbers_as_their_twin(shape):
    twins = zip(pictures(chain(shape, True)), pictures(chain(shape, False)), strict=True)
    for costs, rewards in twins:
        assert not NEGATIVE.search(costs) and not REWARD_WORDS.search(costs), costs
        assert set(re.findall(r"\d\.000", costs)) == set(re.findall(r"\d\.000", rewards))


def test_the_cheapest_action_is_best_and_has_the_shortest_bar():
    lines = panel(after(chain("cards", True), 3), 0).split("\n")
    walk, jump = (next(line for line in lines if line.startswith(x)) for x in ("right", "down"))
    assert "6.000" in walk and "5.000" in jump and jump.endswith("best")
    assert 0 < jump.count("▆") < walk.count("▆")
    assert any("cost + γ × old value" in line for line in lines)


def test_cards_list_the_dearer_actions_in_rising_order():
    actions = {
        name: [(1.0, "end", cost, True)] for name, cost in zip("abc", (9, 1, 4), strict=True)
    }
    env = tui_dp.Environment(tui_dp.MDP.from_table({"here": actions, "end": {}}), costs=True)
    spec = DrawSpec(after(env, 1), palette("dark"))
    text = view_for(env).draw_whole(replace(spec, quantity="Q-values"), 80).text()
    assert re.findall(r"([abc]) +\d\.000", text) == ["b", "c", "a"]
