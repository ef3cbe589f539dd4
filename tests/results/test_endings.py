"""Winning is spoken of only where a model says what a win is. Other episodes just end."""

import json
import re
from collections import Counter
from dataclasses import replace
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from conftest import DATA
from user import using

import tui_dp
from tui_dp import MDP, Environment, Grid, Tile
from tui_dp.views.rollouts import endings_line

HARBOUR = """
gamma: 1
start: {start}
success: [dock]
states:
  dock: {{}}
  reef: {{}}
  bay: {{row: [{{to: dock, p: 0.6, reward: 1}}, {{to: reef, p: 0.4}}]}}
"""


def harbour(start):
    Path("harbour.yaml").write_text(HARBOUR.format(start=start))
    return "harbour.yaml"


@pytest.mark.parametrize(("start", "wins"), [("dock", "100%"), ("reef", "0%")])
def test_a_terminal_start_is_won_only_if_it_is_a_listed_success(cli, start, wins):
    out = cli("rollout", harbour(start), "--episodes", 5).out
    assert f"5 episodes: {wins} won" in out
    assert f"wins {wins} (best possible {wins}) · expected return 0" in out


@pytest.mark.parametrize("suffix", [None, ".json", ".npz"])
def test_a_start_that_has_won_adds_to_the_odds_but_not_to_the_return(cli, suffix):
    name = harbour("{dock: 0.25, reef: 0.25, bay: 0.5}")
    if suffix:
        cli("export", name, "--model", "--out", name := f"stored{suffix}")
    data = cli("rollout", name, "--episodes", 2000, "--json").json
    assert data["success_probability"] == pytest.approx(0.25 + 0.5 * 0.6)
    assert data["best_success_probability"] == pytest.approx(0.25 + 0.5 * 0.6)
    assert data["expected_return"] == pytest.approx(0.5 * 0.6)
    assert data["success_rate"] == pytest.approx(0.55, abs=0.04)


def test_a_start_on_the_goal_is_not_said_to_be_cut_off_from_it():
    mdp = MDP.from_table([[], [[(1.0, 0, 1.0)]]])
    env = Environment(mdp, start=0, success=np.array([True, False]))
    assert env.remarks == [] and tui_dp.solve(env).success_probability == 1


class Corridor(gymnasium.Env):
    """A foreign grid of one row, with a table and an exit at each end."""

    shape = (1, 5)

    def __init__(self, left, right, step=0):
        self.initial_state_distrib = [0, 0, 1, 0, 0]
        pays = {0: left, 4: right}
        self.P = {0: {}, 4: {}}
        for state in (1, 2, 3):
            sides = enumerate((state - 1, state + 1))
            self.P[state] = {a: [(1.0, to, pays.get(to, step), to in pays)] for a, to in sides}
        self.P = dict(sorted(self.P.items()))

    def reset(self, **options):
        raise NotImplementedError


@pytest.mark.parametrize(
    ("rewards", "left", "right"),
    [
        ((1, 10), ("+1", "goal"), ("+10", "goal")),
        ((-5, 10), ("-5", "trap"), ("+10", "goal")),
        ((-9, -1, -1), ("-9", "trap"), ("exit", "goal")),
        ((-9, -5), ("-9", "trap"), ("-5", "trap")),
    ],
)
def test_a_foreign_grids_exits_show_what_they_pay(rewards, left, right):
    env = tui_dp.load(Corridor(*rewards))
    assert [(tile.name, tile.kind) for tile in map(env.grid.tile, (0, 4))] == [left, right]
    assert env.success is None


def test_a_foreign_map_in_other_letters_has_no_goal():
    corridor = Corridor(10, 1)
    corridor.desc = np.asarray(["$.S.G"], "c")
    assert tui_dp.load(corridor).success is None


WINNING = re.compile(r"\b(wins?|won|success)\b")


def gamble():
    """One bet with two endings, of which nothing says that either is a win."""
    P = [[[0, 0.2, 0.8]], [[0, 1, 0]], [[0, 0, 1]]]
    np.savez("gamble.npz", P=P, R=[[-0.6], [0], [0]], terminal=[False, True, True], gamma=1)
    return "gamble.npz"


def two_exits(**options):
    """Each step leaves by +10 with a chance of 0.3, or by -5 with 0.2."""
    step = [(0.3, 0, 10, True), (0.5, 1, 0, False), (0.2, 2, -5, True)]
    mdp = MDP.from_table([[], [step], []])
    tiles = {(0, 0): Tile("+10", "+", "goal"), (0, 2): Tile("-5", "-", "trap")}
    grid = Grid.of(mdp, lambda state: (0, state), tiles)
    return Environment(mdp, start=1, layout=grid, **options)


def saved(env):
    Path("env.json").write_text(json.dumps(tui_dp.pack(env), default=np.ndarray.tolist))
    return "env.json"


@pytest.mark.parametrize("command", ["solve", "rollout"])
def test_a_model_that_names_no_win_speaks_of_ending(cli, command):
    out = cli(command, gamble()).out
    assert "ends 100% · expected return -0.6" in out and not WINNING.search(out)
    assert command == "solve" or re.search("ended at state [12] · 1 step", out)


def test_the_chance_of_ending_counts_every_exit_within_the_step_limit():
    solution = tui_dp.solve(two_exits(step_limit=2))
    assert solution.ending_probability == pytest.approx(1 - 0.5**2)
    assert solution.success_probability == pytest.approx(0.3 + 0.5 * 0.3)


def test_a_model_that_names_no_win_gives_the_odds_of_the_exit_that_pays_most(cli):
    out = cli("rollout", saved(two_exits())).out
    assert "exactly: ends 100% (60.0% with reward 10) ·" in out  # 0.3 / (0.3 + 0.2)


def test_an_episode_that_starts_in_a_terminal_state_has_ended(cli):
    data = cli("solve", harbour("[reef, bay]"), "--json").json
    assert (data["ending_probability"], data["success_probability"]) == pytest.approx((1, 0.3))


def test_an_endless_loop_does_not_count_as_ending():
    fork = [[[(0.25, 1, 0), (0.75, 2, 0)]], [], [[(1.0, 2, 1)]]]
    assert tui_dp.solve(MDP.from_table(fork)).ending_probability == pytest.approx(0.25)


@pytest.mark.parametrize(
    "name", ["FrozenLake-v1", "CliffWalking-v1", "Taxi-v4", "Blackjack-v1", "gambler"]
)
def test_a_built_in_game_says_what_a_win_is(cli, name):
    assert "exactly: wins " in cli("rollout", name).out


def test_an_exported_model_keeps_whether_it_names_a_win(cli):
    out = cli("rollout", saved(two_exits())).out
    assert re.search(r"ended at (\+10|-5) ·", out) and not WINNING.search(out)
    named = two_exits(success=np.array([True, False, False]))
    assert "wins 60.0%" in cli("rollout", saved(named)).out


@pytest.mark.parametrize(
    ("success", "words", "chance"),
    [(None, "ends 100%", 0.6), (np.array([False, False, True]), "wins 40.0%", 0.4)],
)
def test_an_older_export_names_a_win_if_it_is_not_the_default(cli, success, words, chance):
    path = Path(saved(replace(two_exits(success=success), layout=None)))
    stored = json.loads(path.read_text())
    del stored["about"]["defines_win"]
    path.write_text(json.dumps(stored))
    assert words in cli("solve", path).out
    assert cli("solve", path, "--json").json["success_probability"] == pytest.approx(chance)


def test_an_older_export_with_a_goal_on_its_board_still_wins(cli):
    assert "wins 98.6%" in cli("solve", DATA / "format-1.json").out


def test_episodes_are_counted_by_how_they_ended_in_the_real_lake(cli):
    policy, lake = tui_dp.solve("FrozenLake-v1").policy, gymnasium.make("FrozenLake-v1")
    real = Counter()
    for seed in range(100):
        (state, _), ended, late = lake.reset(seed=seed), False, False
        while not (ended or late):
            state, reward, ended, late, _ = lake.step(policy[state])
        real["goal" if reward else "hole" if ended else "step limit"] += 1
    words = ("rollout", "FrozenLake-v1", "--episodes", 100)
    assert cli(*words, "--json").json["endings"] == real
    assert " · ".join(f"{name} {n}%" for name, n in real.most_common()) in cli(*words).out


def test_hands_of_blackjack_are_counted_by_their_result(cli):
    endings = cli("rollout", "Blackjack-v1", "--episodes", 300, "--json").json["endings"]
    assert set(endings) == {"won", "bust", "reward -1", "reward 0"}


SCATTERED = {f"state {state}": 2 for state in range(200)}


@pytest.mark.parametrize(
    ("counts", "line"),
    [
        ({"goal": 999, "hole": 1}, "goal >99% · hole <1%"),
        (SCATTERED, "200 different endings 100%"),
        (
            {"home": 599, **SCATTERED, "step limit": 1},
            "home 60% · step limit <1% · 200 other endings 40%",
        ),
        (
            {"a" * 90: 4, "b" * 20: 3, "c" * 24: 2, "d": 1},
            f"{'a' * 23}… 40% · {'b' * 20} 30% · 2 other endings 30%",
        ),
    ],
)
def test_endings_are_summed_up_in_a_few_entries_that_fit(counts, line):
    assert endings_line(counts, width=80) == line


async def test_the_app_speaks_of_ending_where_no_win_is_named():
    async with using(saved(two_exits(step_limit=2)), size=(80, 24)) as user:
        many = await user.press("enter R")
        one = await user.press("r enter")
    assert re.search(r"1,000 episodes: \+10 4\d% · -5 [23]\d% · step limit 2\d% · mean", many)
    assert re.search(r"ended at (\+10|-5)|stopped at the step limit", one)
    for screen in (many, one):
        assert "ends 75.0% within 2 steps" in screen and not WINNING.search(screen)
