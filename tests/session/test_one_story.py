"""The board, the panel and the rollout agree on what to do."""

import numpy as np
import pytest

import tui_dp
from tui_dp.session.explain import explain, look_ahead
from tui_dp.session.session import Session
from tui_dp.solvers.algorithms import BY_NAME, Algorithm
from tui_dp.solvers.method import Method
from tui_dp.views.panel.inspector import draw_state
from tui_dp.views.view import view_for

METHODS = {
    "value iteration": Method.of("value-iteration"),
    "in place": Method.of("value-iteration", update="in-place"),
    "policy iteration": Method.of("policy-iteration"),
    "modified": Method.of("policy-iteration", evaluation=2),
    "exact": Method.of("policy-iteration", evaluation="exact"),
    "random policy": Method.of("policy-evaluation"),
    "given policy": Method.of("policy-evaluation", policy="up"),
    "prioritized": Method.of("prioritized-sweeping"),
    "horizon": Method.of(horizon=6),
    "auto": Method.of("auto"),
}


def panel(scene, state, width=44, height=20):
    options, backup = look_ahead(scene, state), explain(scene, state)
    return draw_state(view_for(scene.env), scene, options, backup, width, height).text()


def places(session):
    """The start, whole steps and single backups in turn, and the end."""
    for turn in range(14):
        yield session.timeline().scene
        if turn % 3 == 2:
            session.back_up_one()
        else:
            session.forward()
    session.go(10**6)
    yield session.timeline().scene


@pytest.mark.parametrize("name", ["small-gridworld", "four-by-three"])
@pytest.mark.parametrize("method", METHODS.values(), ids=METHODS)
def test_the_panel_and_the_rollout_take_the_actions_that_the_board_shows(name, method):
    env = tui_dp.load(name)
    session, states = Session(env, 0.9, method), np.flatnonzero(env.acting)
    labels = [view_for(env).action_label(action) for action in range(env.mdp.n_actions)]
    for scene in places(session):
        word = " policy" if scene.follows_policy else " best"
        played = session.plan().policy
        picks = played[-1] if isinstance(played, np.ndarray) else played.picks(env.mdp)
        for state, arrows in zip(states, scene.arrows(states).shown, strict=True):
            rows = [row for row in panel(scene, state).splitlines() if word in row]
            assert [any(row.startswith(label) for row in rows) for label in labels] == list(arrows)
            assert arrows[env.mdp.action[picks[state]]]


def after_three_sweeps():
    session = Session(tui_dp.load("small-gridworld"), None, Method.of("policy-evaluation"))
    session.go(3)
    return session.timeline().scene


def test_q_looks_ahead_and_only_the_sum_looks_back():
    # Sutton & Barto's figure 4.1, in the top row's third cell. Its left neighbour is worth -1.75
    # after two sweeps and -2.4375 after three.
    ahead, back = panel(after_three_sweeps(), 2).split("how sweep 3 got -2.938")
    left, _, right, _ = (row.split() for row in ahead.splitlines() if "▆" in row)
    assert (left[2], left[-1]) == ("-3.438", "best")
    assert (right[2], right[-1]) == ("-4.000", "0.562")
    assert "0.25 × (-1 + 1 × -1.750)" in back and back.count("0.25 × (-1 + 1 × -2.000)") == 3


def test_a_greater_loss_has_a_shorter_bar():
    left, down, right, up = (
        row.count("▆") for row in panel(after_three_sweeps(), 2).splitlines() if "▆" in row
    )
    assert left > up > down == right > 0


@pytest.mark.parametrize("width", [0, 1, 12, 26, 70])
def test_the_panel_fits_any_room(width):
    scene = after_three_sweeps()
    for height in range(18):
        text = panel(scene, 2, width, height)
        assert width < 26 or height < 6 or ("best" in text and "how sweep 3" in text)


@pytest.mark.parametrize("method", METHODS.values(), ids=METHODS)
def test_the_textbook_algorithms_store_what_their_backups_give(method):
    for scene in places(Session(tui_dp.load("four-by-three"), 0.9, method)):
        for state in range(scene.env.mdp.n_states):
            assert explain(scene, state).stored is None


def test_the_panel_says_so_if_an_algorithm_stores_another_value(monkeypatch):
    def halfway(problem, options, step):
        while True:
            values = (step.values + tui_dp.sweep(problem.mdp, step.values, problem.gamma)) / 2
            step = step.after_sweep(values, np.abs(values - step.values).max())
            yield step

    monkeypatch.setitem(BY_NAME, "halfway", Algorithm(name="halfway", steps=halfway, menu=()))
    session = Session(tui_dp.load("small-gridworld"), 0.9, Method("halfway"))
    session.forward()
    assert "backup -1.000, stored as -0.500" in panel(session.timeline().scene, 5)
