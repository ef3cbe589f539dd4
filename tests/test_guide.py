"""The guide's examples run, print what it shows, and teach what it says."""

import re
import shlex
from pathlib import Path

import numpy as np
import pytest
from conftest import ROOT
from test_docs import BLOCK, run_examples

import tui_dp

GUIDE = {path.stem: path for path in (ROOT / "docs" / "guide").glob("*.md")}


def text_of(page):
    return GUIDE[page].read_text("utf-8")


def blocks(page, language):
    return [text for *_, each, text in BLOCK.findall(text_of(page)) if each == language]


def saved(page, name):
    (text,) = (text for _, each, _, text in BLOCK.findall(text_of(page)) if each == name)
    Path(name).write_text(text, "utf-8")
    return text


def assert_prints(cli, transcript):
    """The command after `$` prints the lines beneath it, in which `...` stands for anything."""
    command, *lines = transcript.splitlines()
    result = cli(*shlex.split(command.removeprefix("$ tui-dp ")))
    for line in lines:
        pattern = ".*".join(map(re.escape, line.split("...")))
        assert re.search(f"(?m)^{pattern}$", result.err + result.out), (line, result)


@pytest.mark.parametrize("page", sorted(GUIDE.keys() - {"homework"}))
def test_the_examples_run_and_print_what_is_shown(cli, page):
    assert run_examples(cli, text_of(page))
    for transcript in blocks(page, "console"):
        assert_prints(cli, transcript)


def test_the_homework_is_mended_in_two_steps(cli):
    on_the_lake, on_tiny_models, by_hand, whole_class = blocks("homework", "console")
    first = saved("homework", "mine.py")
    second = first.replace("old[to]", "gamma * old[to]")
    third = first.replace("old[to]", "gamma * old[to] * (not done)")
    assert_prints(cli, on_the_lake)

    Path("mine.py").write_text(second)
    assert cli("check", "FrozenLake-v1", "--algorithm", "mine.py").status == 0
    assert_prints(cli, on_tiny_models)

    saved("homework", "answer.txt")
    assert_prints(cli, by_hand)

    Path("class").mkdir()
    for name, code in {"ann": first, "bo": second, "cy": third}.items():
        Path("class", f"{name}.py").write_text(code)
    assert_prints(cli, whole_class)


def test_every_page_has_a_picture():
    for page in [ROOT / "README.md", *GUIDE.values()]:
        assert "![" in page.read_text("utf-8"), page


def first_move(name, gamma=None, **settings):
    solution = tui_dp.solve(tui_dp.load(name, **settings), gamma)
    return solution.env.mdp.actions[solution.policy[solution.env.first_state]]


def test_the_best_route_depends_on_slip_and_gamma():
    assert first_move("risky-shortcut") == "up"
    assert first_move("risky-shortcut", slip=0.01) == "right"
    assert (first_move("two-prizes", 0.71), first_move("two-prizes", 0.73)) == ("left", "right")


def test_one_sweep_in_place_fills_the_top_row():
    swept = [tui_dp.solve("long-corridor", update=kind, sweeps=1) for kind in ("sync", "in-place")]
    assert [(each.values[:8] > 0).sum() for each in swept] == [1, 7]


def test_a_small_change_is_no_proof_of_a_small_error():
    *_, step = tui_dp.steps("FrozenLake-v1", algorithm="vi", sweeps=12)
    best = tui_dp.solve("FrozenLake-v1")
    error = np.abs(step.values - best.values).max()
    assert np.round([step.values[14], step.change, error], 3).tolist() == [0.735, 0.018, 0.479]
    assert np.round([best.success_probability, best.odds.best_success], 3).tolist() == [0.74, 0.744]


def test_the_learners_do_as_the_guide_says():
    def regret(episodes):
        return tui_dp.solve("FrozenLake-v1", None, "q-learning", training_episodes=episodes).regret

    def moves(learner):
        solution = tui_dp.solve("CliffWalking-v1", 1, learner, alpha=0.5, training_episodes=500)
        return solution.rollout()[0].steps

    assert (round(regret(1000), 2), round(regret(10_000), 2)) == (0.14, 0)
    assert (moves("q-learning"), moves("sarsa")) == (13, 17)


def test_the_shop_orders_less_as_it_comes_to_close():
    for_ever = tui_dp.solve("inventory", average=True)
    assert (round(for_ever.gain, 5), round(for_ever.long_run[0], 2)) == (2.20455, 0.31)
    assert for_ever.policy.tolist() == [3, 0, 0, 0]
    closing = tui_dp.solve("inventory", horizon=6)
    assert [closing.policy_at(months)[0] for months in (1, 2)] == [0, 2]


def test_the_route_goes_round_pits_and_through_mud():
    saved("maps", "cave.csv")
    caves = [
        tui_dp.load("cave.csv", legend=f"1=wall 0=floor 5={role} 2=start 3=goal")
        for role in ("trap:-10", "floor:-2")
    ]
    assert [tui_dp.solve(cave).rollout()[0].steps for cave in caves] == [9, 5]


def test_the_quoted_sum_is_in_the_key(cli):
    cli("export", "four-by-three", "--sweeps", "2", "--worked", "--out", "key.md")
    (quoted,) = re.findall(r"(?m)^> (.*)", text_of("figures"))
    assert quoted in Path("key.md").read_text("utf-8")
