"""Stepping the user's own function in the app."""

import re
import subprocess
from pathlib import Path

import pytest
from user import using

import tui_dp
from tui_dp.homework.judging.in_the_app import RunJudge
from tui_dp.host.registry import Registry
from tui_dp.session.explain import explain
from tui_dp.session.session import Session
from tui_dp.session.workbench import Workbench
from tui_dp.solvers.method import Method

RIGHT = """\
def value_iteration(P, gamma):
    V = [0.0] * len(P)
    for sweep in range(1, 500):
        old = list(V)
        for s in P:
            V[s] = max(sum(p * (r + gamma * old[t] * (not d)) for p, t, r, d in P[s][a]) for a in P[s])
        pass
        yield V
"""  # noqa: E501
NO_GAMMA = RIGHT.replace("gamma * ", "")
IN_PLACE = RIGHT.replace("list(V)", "V")
HALFWAY = RIGHT.replace("pass", "V = [(new + was) / 2 for new, was in zip(V, old)]")
CORRIDOR = "S...G\n"  # Each move costs 1.


def with_line(line):
    return RIGHT.replace("pass", line)


def function(text):
    names = {}
    exec(text, names)
    return names["value_iteration"]


def session_of(text, env="FrozenLake-v1"):
    return Session(tui_dp.load(env), 0.9, Method.of(function(text)), judge_for=RunJudge)


def mine(text, env="FrozenLake-v1", size=(120, 40)):
    Path("mine.py").write_text(text)
    return using(env, size, gamma=0.9, algorithm="mine.py")


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    """A function is judged before its first step is shown, however slow the machine is."""
    monkeypatch.setattr("tui_dp.homework.recording.SCOUTING_SECONDS", 1e6)
    monkeypatch.setattr("tui_dp.homework.recording.SLOW_SECONDS", 1e6)


@pytest.fixture
def children(monkeypatch):
    """The processes that have been started."""
    started, start = [], subprocess.Popen

    def noting(*arguments, **options):
        started.append(start(*arguments, **options))
        return started[-1]

    monkeypatch.setattr(subprocess, "Popen", noting)
    return started


async def test_it_stops_at_the_first_wrong_backup_and_a_save_mends_it_in_place(children):
    async with mine(NO_GAMMA) as user:
        # Sweep 1 gives state 14 a third. Sweep 2 passes on a third of that, times gamma.
        screen = await user.press("enter")
        assert "first wrong backup, state 10: yours 0.111111, textbook 0.1\n" in screen
        assert "step 2 of" in screen and "gamma is left out" in screen
        assert "0.333333 × (0 + 0.9 × 0.333333)" in screen
        assert re.search(r"✗ +10 ", await user.press("T"))
        assert "textbook gets 0.433 instead" in await user.press("T down")
        assert "first wrong backup: step 2, state 10" in await user.press("space")
        assert "Sweep 2, state 10" in await user.press("C")
        await user.press("escape")

        Path("mine.py").write_text(RIGHT)
        await user.until("textbook gets 0.100 too")
        assert "step 2 of" in user.screen and "✗" not in user.screen and "reloaded" in user.screen
        assert "Right: it ends within" in await user.press("enter")
    assert len(children) == 2 and all(child.poll() is not None for child in children)


async def test_a_faulty_file_is_shown_and_the_place_outlasts_it():
    async with mine(with_line("if sweep ="), size=(80, 24)) as user:
        assert "mine.py, line 7: SyntaxError" in await user.press("space enter r escape")
        Path("mine.py").write_text(RIGHT)
        await user.until("has not given anything yet")
        await user.press("space space space")
        Path("mine.py").write_text(with_line("print('[b]', sweep); 1 / (sweep - 2)"))
        await user.until("mine.py, line 7: ZeroDivisionError")
        await user.settle()  # The parts of the screen are not all drawn at once.
        assert "[b] 2" in user.screen and "step 1 of 1" in user.screen
        Path("mine.py").write_text(with_line("print('at', sweep)"))
        await user.until("step 3 of")
        await user.settle()
        assert "at 3" in user.screen and "at 4" not in user.screen


async def test_an_endless_loop_ends_on_escape_on_a_save_and_on_quitting(children):
    endless = with_line("print('stuck')\n        while True: pass")
    async with mine(endless) as user:
        await user.pilot.press("space")
        await user.until("it printed: stuck … escape cancels")
        assert "cancelled before its next yield" in await user.press("escape")
        await user.pilot.press("enter")
        await user.until("escape cancels")
        Path("mine.py").write_text(endless.replace("stuck", "stuck again"))
        await user.until("has not given anything yet")
        await user.pilot.press("space")
        await user.until("stuck again")
        Path("mine.py").write_text(endless)  # A single step is broken off too.
        await user.until("has not given anything yet")
        await user.pilot.press("space")
        await user.until("it printed: stuck …")
    assert len(children) == 4 and all(child.poll() is not None for child in children)


@pytest.mark.parametrize(("text", "order"), [(RIGHT, "sync"), (IN_PLACE, "in-place")])
def test_the_sum_beside_a_right_function_reads_what_it_read(text, order):
    session = session_of(text)
    session.go(2)
    backup = explain(session.timeline().scene, 14)
    # In place, the goal's neighbour reads the 0.1 that the state to its left has just got.
    expected = {"sync": 1 / 3 + 0.1, "in-place": 1 / 3 + 0.1 + 0.03}[order]
    assert (backup.order, backup.stored, session.wrong_at) == (order, None, None)
    assert backup.result == pytest.approx(expected)


def test_no_backup_is_said_to_have_made_a_number_that_it_does_not_give():
    session = session_of(HALFWAY)
    session.go(1)
    assert not explain(session.timeline().scene, 14).made
    with pytest.raises(tui_dp.InputError, match="from yield to yield"):
        session.back_up_one()


def test_a_wrong_policy_is_shown_and_played_even_at_the_end():
    session = session_of("def value_iteration(P):\n    policy = [3] * len(P)\n    return policy")
    while session.forward():
        pass
    snapshot = session.timeline().scene
    assert snapshot.findings.source == "policy" and snapshot.findings.error_here.kind == "action"
    assert snapshot.arrows(snapshot.env.mdp.owner[56:57]).shown.tolist() == [[0, 0, 0, 1]]
    assert session.solution().success_probability == 0


def test_it_runs_again_for_another_gamma_an_edit_and_a_way_back_from_the_menu():
    Path("m.txt").write_text(CORRIDOR)
    session = session_of(RIGHT, "m.txt")
    workbench = Workbench(Registry(), session, session.method)
    session.go(2)
    workbench.configure(None, 0.5)
    assert workbench.session.timeline().scene.values[0] == -1.5
    workbench.begin_editing()
    workbench.paint(0, 1, "goal", 0)
    workbench.end_editing("solution")
    snapshot = workbench.session.timeline().scene
    assert snapshot.values[0] == -1 and snapshot.findings.judgement.right
    workbench.choose(Method.of("pi"))
    assert workbench.status().offered() == [session.method]


def test_another_path_is_marked_without_blame_until_it_ends_right(monkeypatch):
    monkeypatch.setattr("tui_dp.homework.recording.SCOUTING_SECONDS", 0)
    session = session_of(HALFWAY)
    session.go(4)
    judgement = session.timeline().scene.findings.judgement
    assert (judgement.right, judgement.error.kind, judgement.error.state) == (None, "parting", 14)
    session.go(1000)
    assert session.wrong_at is None and session.timeline().scene.findings.judgement.right


@pytest.mark.parametrize("env", ["gambler", "Blackjack-v1", "corner-grid"])
async def test_every_picture_marks_the_state_and_explains_the_mark(env):
    async with using(env, (80, 24), gamma=0.9, algorithm=function(NO_GAMMA)) as user:
        screen = await user.press("enter")
        pane = user.app.screen.panes.main.canvas.text()
    assert pane.count("✗") >= 2 and "wrong" in pane and "textbook" in screen


async def test_the_menus_offer_a_plugins_algorithm_and_the_way_back_to_your_own(monkeypatch):
    plugged = {"halfway": function(HALFWAY)}
    monkeypatch.setattr(Registry, "algorithms", lambda _: plugged)
    async with using("corner-grid", algorithm=function(RIGHT)) as user:
        screen = await user.press("a up enter space")
        # It has -0.5 where the furthest state is worth -(1 - 0.9^6) / 0.1.
        assert "halfway yielded" in screen and re.search(r"true error +4\.186", screen)
        assert "value_iteration" in await user.press("c")
        assert "value_iteration yielded" in await user.press("escape a end enter space")
