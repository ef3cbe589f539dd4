"""Where runs start, and what they seek, as the model changes beneath them."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import tui_dp
from tui_dp.host.registry import Registry
from tui_dp.session.carrying import for_another, under
from tui_dp.session.numbers import numbers_of
from tui_dp.session.session import Session
from tui_dp.session.slider import WhatIf
from tui_dp.session.workbench import Workbench
from tui_dp.solvers.criteria import Average
from tui_dp.solvers.method import Method

FINAL = [0, 2, 4, 6]
THREE_MONTHS = [5.125, 8.65625, 12.5625, 15.125]  # Puterman's shop, with that final payment


def shop():
    method = Method.of(horizon=3, initial_values=FINAL)
    return Workbench(Registry(), Session(tui_dp.load("inventory"), 1, method))


def shown(workbench):
    return workbench.session.timeline().scene.numbers("values", slice(None)).tolist()


def test_initial_values_follow_their_states_through_settings():
    workbench = shop()
    workbench.configure({"capacity": 2}, 1)
    assert shown(workbench) == FINAL[:3] and not workbench.status().gap
    workbench.configure({"capacity": 5}, 1)
    assert shown(workbench) == [*FINAL, 0, 0] and "2 new states" in workbench.status().gap
    workbench.configure({}, 1)
    workbench.session.finish()
    assert shown(workbench) == pytest.approx(THREE_MONTHS)
    workbench.session.rewind()
    assert shown(workbench) == FINAL


def test_a_slider_keeps_the_final_payment():
    workbench = shop()
    capacity = next(each for each in numbers_of(workbench.env, 1) if each.name == "capacity")
    what_if = WhatIf(workbench.registry, workbench.env, capacity, workbench.status())
    what_if.show(workbench, 3)
    assert shown(workbench) == pytest.approx(THREE_MONTHS)


def test_another_algorithm_and_a_rival_start_from_the_initial_values():
    workbench = shop()
    workbench.choose(under(Average, True, Method(), workbench.env))
    workbench.compare(0.5, Method())
    starts = [run.scene.values.tolist() for run in workbench.session.timeline().runs]
    assert starts == [FINAL, FINAL]
    assert [history.run.problem.criterion.relative for history in workbench.session.histories] == [
        True,
        False,
    ]


def test_an_edited_map_keeps_its_costs_its_horizon_and_its_final_payment():
    Path("m.txt").write_text("S..G\n....\n")
    drawn = tui_dp.load("m.txt")
    final = np.where(drawn.mdp.absorbing, 0, 5.0)
    env = replace(drawn, costs=True, horizon=1, initial_values=final, gamma=1.0)
    workbench = Workbench(Registry(), Session(env, None, Method()))
    workbench.begin_editing()
    workbench.paint(1, 1, "wall", 0)
    edited, start = workbench.env, workbench.env.first_state
    assert edited.costs and edited.horizon == 1
    step_cost = drawn.mdp.table.reward[drawn.mdp.choices(drawn.first_state)[0]]
    assert shown(workbench)[start] == pytest.approx(step_cost + 5)
    workbench.end_editing("zero")
    assert shown(workbench)[start] == 5
    with pytest.raises(tui_dp.InputError, match="costs"):
        workbench.save(Path("n.yaml"), overwrite=False)
    assert not Path("n.yaml").exists()


def test_another_environment_gets_its_own_horizon_and_no_stale_values():
    env = replace(tui_dp.load("forest"), horizon=4)
    method = for_another(env, Method.of("pi", average=True, initial_values=FINAL))
    session = Session(env, None, method)
    assert session.method.horizon == 4 and not session.timeline().scene.values.any()
