"""A learner in the app: its moves, its table, and its measures."""

import numpy as np
import pytest

import tui_dp
from tui_dp.scene.titles import step_line
from tui_dp.session.explain import explain, look_ahead
from tui_dp.session.session import Session
from tui_dp.solvers.method import Method
from tui_dp.ui import menus
from tui_dp.views.panel.charts import draw_convergence
from tui_dp.views.panel.inspector import draw_state
from tui_dp.views.view import view_for

CORRIDOR = {0: {"on": [(1, 1, 2)]}, 1: {"on": [(1, 1, 8, True)]}}


def panel(scene, state, width=44, height=20):
    options, backup = look_ahead(scene, state), explain(scene, state)
    return draw_state(view_for(scene.env), scene, options, backup, width, height).text()


@pytest.mark.parametrize("costs", [False, True])
@pytest.mark.parametrize("name", ["q-learning", "sarsa", "td"])
def test_a_move_is_written_out(name, costs):
    env = tui_dp.Environment(tui_dp.MDP.from_table(CORRIDOR), costs=costs)
    session = Session(env, 0.5, Method.of(name, alpha=0.5))
    session.forward()  # The states are now worth 1 and 4.
    scene = session.timeline().scene
    assert scene.where == "episode 1" and "ended after 2 moves" in step_line(scene)
    session.back_up_one()
    scene = session.timeline().scene
    assert (scene.where, scene.backed_up) == ("episode 2 · move 1", 0)
    assert scene.user_values.tolist() == [2.5, 4]
    assert f"in state 0 it chose on and reached 1, {'cost' if costs else 'reward'} 2" in step_line(
        scene
    )
    text = panel(scene, 0)
    assert "how move 1 got 2.500" in text
    assert "= 1.000 + 0.5 × (4.000 − 1.000)" in text and "= 2 + 0.5 × 4.000" in text
    assert "= 1.000 + 0.5 × (2 + 0.5 × 4.000 − 1.000)" in panel(scene, 0, height=3)
    assert "no update here yet" in panel(scene, 1)
    for width in (0, 12, 26, 70):
        for height in range(14):
            text = panel(scene, 0, width, height)
            assert width < 26 or height < 6 or "0.5" in text


def test_planning_is_stepped_through_after_its_move():
    env = tui_dp.Environment(tui_dp.MDP.from_table(CORRIDOR))
    session, places = Session(env, 0.5, Method.of("q-learning", planning=1)), []
    for _ in range(5):
        session.back_up_one()
        places.append(session.timeline().scene.where.removeprefix("episode "))
    moves = ["1 · move 1", "1 · move 1 · replay 1", "1 · move 2", "1 · move 2 · replay 1"]
    assert places == [*moves, "2 · move 1"]


@pytest.mark.parametrize("name", ["q-learning", "sarsa"])
def test_the_board_the_panel_and_the_rollout_read_the_q_table(name):
    env = tui_dp.load("four-by-three")
    mdp, states = env.mdp, np.flatnonzero(env.acting)
    session = Session(env, 0.9, Method.of(name, training_episodes=4))
    table = np.zeros(mdp.n_choices)
    for step in tui_dp.steps(env, 0.9, name, training_episodes=4):
        for choice, new in zip(mdp.choice_of(step.moves.outcomes), step.moves.new, strict=True):
            table[choice] = new
            session.back_up_one()
            scene, picks = session.timeline().scene, session.plan().policy.picks(mdp)
            assert scene.q_values(np.arange(mdp.n_choices)).tolist() == table.tolist()
            for state, arrows in zip(states, scene.arrows(states).shown, strict=True):
                row = table[mdp.choices(state)]
                assert list(arrows[mdp.action[mdp.choices(state)]]) == list(row == row.max())
                assert [option.q for option in look_ahead(scene, state)] == list(row)
                assert table[picks[state]] == row.max()


def test_a_run_with_little_memory_is_rewound_to_the_same_numbers():
    env, options = tui_dp.load("four-by-three"), {"planning": 2, "training_episodes": 60}
    session = Session(env, 0.9, Method.of("q-learning", **options), budget=100_000)
    session.finish()
    assert session.histories[0].stride > 1
    for step in list(tui_dp.steps(env, 0.9, "q-learning", **options))[::-7]:
        session.go(step.sweep)
        assert session.timeline().scene.step.q.tobytes() == step.q.tobytes()


def test_the_plot_has_the_true_error_and_the_regret_of_each_episode():
    env = tui_dp.load("CliffWalking-v1")
    session = Session(env, 1, Method.of("q-learning", alpha=1, training_episodes=80))
    (history,) = session.histories
    history.learn(tui_dp.solve(env, 1).values)
    session.finish()
    for episodes in (1, 30, 80):
        solution = tui_dp.solve(env, 1, "q-learning", alpha=1, training_episodes=episodes)
        (episode,) = solution.rollout()
        assert history.regrets[episodes] == (-13 - episode.total if episode.ended else np.inf)
        assert history.errors[episodes] == pytest.approx(solution.true_error)
    assert (history.regrets[1], history.regrets[80]) == (np.inf, 0)
    text = draw_convergence(session.timeline().runs, 44, 12).text()
    assert "regret" in text and "true error" in text and "inf┤" in text


def test_a_learner_is_compared_level_in_backups():
    env = tui_dp.load("four-by-three")
    session = Session(env, 0.9, Method.of("value-iteration"))
    session.compare(None, Method.of("sarsa"))
    session.go(20)
    first, second = (run.scene.step for run in session.timeline().runs)
    assert second.backups <= first.backups < session.histories[1].backups[second.sweep + 1]


def test_the_menu_keeps_a_learner_s_options():
    env, now = tui_dp.load("four-by-three"), Method.of("q-learning", alpha=0.5, planning=3)
    entries = menus.algorithms(now, env)
    methods = {entry.name: entry.method for entry in entries}
    assert entries[menus.position_of(now, entries)].name == "Dyna-Q"
    assert str(methods["Q-learning"]) == "Q-learning · α 0.5 · ε 0.1"
    assert str(methods["SARSA"]) == "SARSA · α 0.5 · ε 0.1"
