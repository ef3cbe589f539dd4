"""Rewinding, explaining and comparing."""

import random
from itertools import islice

import numpy as np
import pytest

import tui_dp
from tui_dp.session.explain import explain
from tui_dp.session.session import Session
from tui_dp.solvers.method import Method

METHODS = [
    Method(),
    Method(update="in-place"),
    Method("policy-iteration", update="in-place"),
    Method("policy-iteration", evaluation=2),
    Method("policy-evaluation"),
    Method("prioritized-sweeping"),
]


@pytest.mark.parametrize("method", METHODS, ids=str)
def test_rewinding_gives_exactly_what_was_seen_within_the_budget(method):
    session = Session(tui_dp.load("FrozenLake8x8-v1"), 0.95, method, budget=40_000)
    history, seen = session.histories[0], []
    while not seen or session.forward():
        seen.append(history[session.position])
        kept = {
            id(step): step for step in (*history.checkpoints.values(), *history.recent.values())
        }
        assert sum(step.values.nbytes + 1000 for step in kept.values()) <= 40_000
    assert history.stride > 1
    for index in random.Random(0).sample(range(len(seen)), 15):
        session.go(index)
        again, was = session.timeline().scene.step, seen[index]
        assert (again.values.tobytes(), again.kind, again.sweep, again.round) == (
            was.values.tobytes(),
            was.kind,
            was.sweep,
            was.round,
        )


@pytest.mark.parametrize("method", METHODS, ids=str)
def test_the_explanation_adds_up_to_the_value_on_the_board(method):
    session, explained = Session(tui_dp.load("four-by-three"), 0.9, method), 0
    for turn in range(40):
        session.back_up_one() if turn % 4 else session.forward()
        scene = session.timeline().scene
        for backup in (explain(scene, state) for state in range(11)):
            if backup.made:
                assert scene.values[backup.state] == pytest.approx(
                    sum(o.probability * (o.reward + 0.9 * value) for o, value in backup.terms)
                )
                explained += 1
    assert explained > 50


def test_single_backups_add_up_to_the_sweep():
    session = Session(tui_dp.load("corner-grid"), None, Method(update="in-place"))
    for count in range(1, 17):
        session.back_up_one()
        assert np.count_nonzero(session.timeline().scene.values) == min(count, 15)
    session.back_up_one()
    assert session.timeline().scene.where == "sweep 2 · backup 1"


def test_compared_runs_advance_by_equal_work_and_both_finish():
    session = Session(tui_dp.load("CliffWalking-v1"), None, Method())
    session.compare(None, Method("policy-iteration"))
    for _ in range(10):
        session.forward()
    assert [run.scene.step.backups for run in session.timeline().runs] == [480, 480]
    while session.forward():
        pass
    timeline = session.timeline()
    assert (
        all(run.scene.step.converged for run in timeline.runs)
        and timeline.position == timeline.length
    )


def test_the_plot_marks_the_sweep_from_which_the_policy_is_optimal():
    session = Session(tui_dp.load("FrozenLake-v1"), None, Method())
    history, best = session.histories[0], tui_dp.solve("FrozenLake-v1").best_actions
    history.learn(history.run.target.truth().values)
    session.go(10**6)
    optimal = [tui_dp.solve("FrozenLake-v1", sweeps=k).best_actions == best for k in range(60)]
    assert history.optimal_from == 60 - optimal[::-1].index(False)
    (twelfth,) = islice(history.errors, 12, 13)
    assert twelfth == pytest.approx(0.479, abs=5e-4)
