"""What is drawn under the average reward, and under a horizon."""

import re
from itertools import pairwise

import numpy as np
import pytest

import tui_dp
from tui_dp.scene.display import Selection
from tui_dp.scene.titles import step_line
from tui_dp.session.explain import explain, look_ahead
from tui_dp.session.session import Session
from tui_dp.solvers.method import Method
from tui_dp.views.palette import palette
from tui_dp.views.panel.inspector import draw_sum
from tui_dp.views.view import DrawSpec, table_for, view_for


def scenes(env, method, most=500):
    session = Session(env, None, method)
    for _ in range(most):
        yield (scene := session.timeline().scene)
        if scene.step.stop:
            return
        session.forward()


def machine(costs=False):
    """It breaks with chance 1/4 and is mended in a step, so it works 4/5 of the time."""
    table = {
        "works": {"run": [(0.75, "works", 10, False), (0.25, "broken", 10, False)]},
        "broken": {"mend": [(1.0, "works", 5, False)]},
    }
    return tui_dp.Environment(tui_dp.MDP.from_table(table), costs=costs)


def cycle():
    table = {state: {"on": [(1.0, (state + 1) % 3, 3 * state, False)]} for state in range(3)}
    return tui_dp.Environment(tui_dp.MDP.from_table(table))


def ending():
    table = {
        "a": {"on": [(1.0, "b", 2, False)]},
        "b": {"on": [(0.5, "a", 1, False), (0.5, "b", 3, True)]},
    }
    return tui_dp.Environment(tui_dp.MDP.from_table(table))


def added_up(lines):
    """The written-out sum, worked out as a reader would."""
    total = 0.0
    for line in lines:
        numbers = [float(text) for text in re.findall(r"-?\d+\.?\d*", line.split("  ")[0])]
        if line.startswith("averaged"):
            total = (total + numbers[0]) / 2
        elif re.search("keeps|gain|average cost", line):
            total += numbers[0] if line[0] == "+" else -numbers[0]
        else:
            total += numbers[0] * sum(numbers[1:]) if "×" in line else sum(numbers)
    return total


@pytest.mark.parametrize("algorithm", ["value-iteration", "policy-iteration"])
@pytest.mark.parametrize("env", [machine(), machine(costs=True), cycle(), ending()])
def test_the_written_backup_adds_up_under_the_average(env, algorithm):
    for scene in scenes(env, Method.of(algorithm, average=True), most=6):
        for state in range(env.mdp.n_states):
            backup = explain(scene, state)
            heading, _, _, *lines = draw_sum(scene, backup, 60, 12).text().strip().split("\n")
            result = float(re.findall(r"-?\d+\.\d+", heading)[0])
            assert added_up(lines) == pytest.approx(result, abs=0.003)
            if backup.made or scene.step.kind == "solve":
                assert result == pytest.approx(scene.numbers("values", state), abs=0.001)


@pytest.mark.parametrize(("costs", "word"), [(False, "gain"), (True, "average cost")])
def test_the_end_gives_the_gain_and_the_long_run(costs, word):
    *_, last = scenes(machine(costs), Method.of("policy-iteration", average=True))
    assert f"{word} is 9 a step, within" in step_line(last)
    assert look_ahead(last, 1)[0].q == pytest.approx(last.user_values[1])
    for view in (view_for(last.env), table_for(view_for(last.env))):
        assert "long run" in view.offered(last) and "time left" not in view.offered(last)
        text = view.draw(DrawSpec(last, palette("dark"), quantity="long run"), 60, 7).canvas.text()
        assert "0.800" in text and "0.200" in text


def investing(names):
    """Taking pays 1. Moving on pays nothing, but the last state pays 2 a step, and 0.5 at the end.

    So the state d moves away moves on if it has k steps left with 2 (k - d) + 0.5 > k: k >= 2 d.
    """
    table = {names[-1]: {"take": [(1.0, names[-1], 2, False)]}}
    for here, there in pairwise(names):
        table[here] = {"take": [(1.0, here, 1, False)], "move": [(1.0, there, 0, False)]}
    mdp = tui_dp.MDP.from_table({name: table[name] for name in names})
    return tui_dp.Environment(mdp, gamma=1, horizon=5, initial_values={names[-1]: 0.5})


def test_the_time_left_shows_when_each_state_changes_its_action():
    env = investing(["far", "near", "there"])
    steps = list(scenes(env, Method.of("value-iteration")))
    changed = [np.flatnonzero(each.arrows(np.arange(3)).changed).tolist() for each in steps]
    assert changed == [[], [], [1], [], [0], []]
    assert "paid at the end" in step_line(steps[0])
    assert explain(steps[1], 2).result == 2.5

    view = view_for(env)
    spec = DrawSpec(steps[-1], palette("none"), quantity="time left", shaded=True)
    drawing = view.draw(spec, 45, 8)
    rows = [line[22:].rstrip() for line in drawing.canvas.text().split("\n")[1:4]]
    assert rows == ["├─T──┤├M─┤", "TT├──M───┤", "├───T────┤"]
    assert view.hit(drawing, 30, 2) == Selection(state=1)


def test_the_plot_has_the_steps_left_upwards_as_far_as_they_are_found():
    env = investing(list(range(40)))
    *_, fourth = scenes(env, Method.of("value-iteration"), most=5)
    spec = DrawSpec(fourth, palette("none"), quantity="time left", shaded=True)
    rows = view_for(env).draw(spec, 48, 11).canvas.text().split("\n")[1:6]
    assert [row.split()[0] for row in rows] == list("54321")
    assert [row.count("M") for row in rows] == [0, 2, 1, 1, 0]


@pytest.mark.parametrize("names", [["far", "near", "there"], list(range(40))])
def test_the_time_left_fills_any_size(names):
    *_, last = scenes(investing(names), Method.of("value-iteration"))
    for size in ((0, 0), (1, 1), (7, 3), (16, 7), (30, 9), (200, 50)):
        canvas = (
            view_for(last.env)
            .draw(DrawSpec(last, palette("dark"), quantity="time left"), *size)
            .canvas
        )
        assert (canvas.width, canvas.height) == size
