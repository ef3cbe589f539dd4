"""Grids of costs, grids of words, and mazes that may be racetracks."""

import re
import shlex

import pytest

import tui_dp
from tui_dp import InputError

TERRAIN = "S,2,9,1\n1,8,3,1\n1,1,7,2\n5,1,1,G\n"  # The cheapest route enters five 1s.
MARSH = "S,0,0,5\n0,5,0,5\n0,5,0,0\n0,0,5,G\n"
WORDS = "Start,,,Wall,\n,Wall,,Wall,\n,Wall,,,Goal\n"
TRACK = "6,7\n#######\n###FFF#\n#S....#\n#S....#\n#S....#\n#######\n"


def start_value(env):
    return tui_dp.solve(env).start_value


@pytest.mark.parametrize(
    ("text", "settings", "cost"),
    [
        (TERRAIN, {}, 5),
        (TERRAIN, {"goal_cost": 2}, 7),
        (TERRAIN, {"wall": "2"}, 5),
        (MARSH, {}, 0),
        ("7,2,9\n4,8,3\n", {}, 2 + 8 + 3),
        ("S,inf,G\n2,,4\n2,3,0.5\n", {}, 11.5),
        ("S,-1,G\n2,3,4\n", {"wall": "-1"}, 9),
        ("S,T,G\n2,3,4\n", {}, 9),
        ("S,T,G\n2,3,4\n", {"trap_cost": 6}, 6),
    ],
)
def test_each_number_is_the_cost_of_entering(opened, text, settings, cost):
    env = opened(text, "t.csv", format="costs", **settings)
    assert env.costs
    assert start_value(env) == pytest.approx(cost)
    assert not any("reward" in words for words in (*env.notes, *env.form))


@pytest.mark.parametrize(
    "text", [TERRAIN, MARSH, "1,2,9\n1,8,3\n4,1,1\n", "S,1,2\n1,3,1\n1,1,G\n", "S,0,10\n0,0,G\n"]
)
def test_costs_are_offered_and_never_guessed(opened, text):
    with pytest.raises(InputError, match="--set format=costs"):
        opened(text, "t.csv")


@pytest.mark.parametrize("text", [TERRAIN, MARSH])
def test_every_reading_of_a_terrain_opens(cli, tmp_path, text):
    (tmp_path / "t.csv").write_text(text)
    question = cli("solve", "t.csv").err
    assert "format=rewards" in question
    assert "highest" not in question
    (guess,) = re.findall(r"(?m)^  --set .*", question)
    for advice in (guess, "--set format=rewards"):
        assert cli("solve", "t.csv", *shlex.split(advice)).status == 0, advice


def test_a_negative_cost_is_asked_about(opened):
    with pytest.raises(InputError, match="-1=wall"):
        opened("S,-1,G\n2,3,4\n", format="costs")


def test_painted_costs_are_saved_as_costs(opened):
    editor = opened(TERRAIN, "t.csv", format="costs").editor
    editor = editor.paint(1, 0, "reward", 2.5).paint(0, 1, "wall", 0)
    assert start_value(editor.environment()) == pytest.approx(6.5)
    assert editor.text(".csv") == "S,#,9,1\n2.5,8,3,1\n1,1,7,2\n5,1,1,G\n"


def test_costs_are_not_saved_where_they_would_change_their_meaning(opened):
    editor = opened(TERRAIN, "t.csv", format="costs").editor
    for suffix in (".yaml", ".txt"):
        with pytest.raises(InputError, match="only as a grid of numbers"):
            editor.text(suffix)
    with pytest.raises(InputError, match="cannot hold these edits"):
        editor.paint(1, 1, "reward", -3).patched()


@pytest.mark.parametrize(
    ("text", "steps"),
    [
        (WORDS, 6),
        (f"My warehouse\n{WORDS.upper()}# the end\n", 6),
        ("Start,Wall,Goal\nFloor,Floor,Floor\n", 4),
        ("start;obstacle;finish\nfree;free;free\n", 4),
        ("S,Wall,G\n,Wall,\n,Wall,\n,Free,\n", 8),
    ],
)
def test_words_that_name_their_role_are_understood(opened, text, steps):
    assert start_value(opened(text, "w.csv")) == -steps


def test_rows_with_other_words_are_asked_about_and_not_skipped(opened):
    text = f"{WORDS}Lava,,,,\nLava,Lava,,,\n"
    with pytest.raises(InputError, match="Lava=trap"):
        opened(text, "w.csv")
    assert opened(text, "w.csv", trap="Lava").grid.shape == (5, 5)


def test_two_words_for_the_goal_are_asked_about(opened):
    with pytest.raises(InputError, match="unknown tile"):
        opened("Start,,Exit\n,Wall,\nWall,,Goal\n", "w.csv")


def test_a_grid_of_unknown_words_gets_advice(opened):
    with pytest.raises(InputError, match="Mauer=wall"):
        opened("Anfang,,Mauer\n,Mauer,Ziel\n", "w.csv")


def test_an_edited_grid_of_words_stays_in_words(opened):
    editor = opened(WORDS, "w.csv").editor.paint(2, 0, "wall", 0)
    assert editor.text(".csv") == "Start,,,Wall,\n,Wall,,Wall,\nWall,Wall,,,Goal\n"


def test_a_racetrack_opened_by_itself_is_a_question(cli, tmp_path):
    (tmp_path / "L.txt").write_text(TRACK)
    asked = cli("solve", "L.txt")
    assert asked.status == 2
    assert "racetrack --set track=L.txt" in asked.err
    assert cli("solve", "racetrack", "--set", "track=L.txt").status == 0
    as_maze = cli("solve", "L.txt", "--set", "format=tiles", "--json")
    assert as_maze.json["start_value"] == pytest.approx(-4)


@pytest.mark.parametrize("text", [TRACK.partition("\n")[2], TRACK.replace("FFF", "FF#")])
def test_a_maze_that_is_less_like_a_racetrack_opens_with_advice(opened, text):
    assert "racetrack --set track=" in opened(text).notes[0]
