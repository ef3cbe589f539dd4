"""Text maps, in the forms that people keep them."""

import json
import random

import gymnasium
import numpy as np
import pytest
from conftest import DATA
from writers import around, steps_between

import tui_dp
from tui_dp import InputError

SAMPLES = json.loads((DATA / "maps" / "answers.json").read_text())


@pytest.mark.parametrize("name", SAMPLES)
def test_every_sample_gives_its_answer(cli, name):
    words = (DATA / "maps" / name, *SAMPLES[name]["options"].split(), "--json")
    solved = cli("solve", *words)
    assert solved.json["start_value"] == pytest.approx(SAMPLES[name]["start_value"], abs=1e-9)
    assert "read as" in solved.err
    assert cli("rollout", *words).json["episodes"][0]["steps"] == SAMPLES[name]["steps"]


def random_maze(dice):
    height, width, walled = dice.randint(4, 9), dice.randint(5, 11), dice.random() < 0.5
    inner = [(r, c) for r in range(walled, height - walled) for c in range(walled, width - walled)]
    start, goal, floor, wall = dice.sample(inner, 4)
    free = {cell for cell in inner if dice.random() < 0.7} - {wall} | {start, goal, floor}
    marks = dict.fromkeys(free, ".") | {start: "S", goal: "G"}
    rows = ["".join(marks.get((r, c), "#") for c in range(width)) for r in range(height)]
    return rows, walled, -steps_between(start, goal, lambda cell: free.intersection(around(cell)))


def recoded(symbols, separator=""):
    return lambda rows: "\n".join(
        separator.join(symbols["#.SG".index(tile)] for tile in row) for row in rows
    )


OPEN_FORMS = [
    *map(recoded, ("#.SG", "*.AB", "%.se", "@.SG", "XOSG", "█.SE", "#-SG", "10SG", "1023")),
    *(
        recoded(symbols, separator)
        for symbols in ("#.SG", "1023", "XOab")
        for separator in (" ", "\t", ",", ";", ", ")
    ),
    lambda rows: json.dumps(rows),
    lambda rows: json.dumps(
        [["1023"["#.SG".index(tile)] for tile in row] for row in rows], indent=1
    ).replace('"', ""),
    lambda rows: "maze = [\n" + "".join(f"    {list(row)},  # a row\n" for row in rows) + "]",
    lambda rows: str(np.array([[int("1023"["#.SG".index(tile)]) for tile in row] for row in rows])),
    recoded(["1.0", "0.0", "2.0", "3.0"], " "),
]
WALLED_FORMS = [
    recoded("# SG"),
    recoded("* AB"),
    recoded("% P."),
    recoded("# SG", " "),
    recoded(["██", "  ", "S ", " G"]),
    recoded(["#", "", "S", "G"], ","),
]
DRESSINGS = [
    lambda text: text,
    lambda text: text + "\n",
    lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    lambda text: text.replace("\n", "\r"),
    lambda text: ("\ufeff" + text).encode("utf-16-le"),
    lambda text: ("\ufeff" + text).encode("utf-16-be"),
    lambda text: f"Maze for week 3\n\n{text}\n\nS = start, G = goal\n# is a wall\n",
    lambda text: f"# my maze\n{text}\n// drawn by hand",
    lambda text: f"Level 2\n=======\n{text}",
    lambda text: f"TEST\n{text}\n\n\n",
    lambda text: "\n\n" + text.replace("\n", "  \n"),
    lambda text: text.replace("\n", "\n\n"),
]


@pytest.mark.parametrize("seed", range(25))
def test_random_tile_mazes_in_every_form(opened, seed):
    dice = random.Random(seed)
    rows, walled, value = random_maze(dice)
    solved = {}  # The forms give few different models, and each is solved once.
    for form in OPEN_FORMS + WALLED_FORMS * walled:
        size = dice.choice([f"{len(rows)} {len(rows[0])}", f"{len(rows[0])}x{len(rows)}"])
        for dress in [*dice.sample(DRESSINGS, 3), lambda text: f"{size}\n{text}"]:  # noqa: B023
            contents = dress(form(rows))
            env = opened(contents, dice.choice(["map.txt", "map.csv", "map"]))
            model = (env.gamma, *(each.tobytes() for each in (*env.mdp.table, env.start_chances)))
            if model not in solved:
                solved[model] = tui_dp.solve(env).start_value
            assert (solved[model], env.grid.shape) == (value, (len(rows), len(rows[0]))), contents


@pytest.mark.parametrize("seed", range(25))
def test_random_thin_wall_mazes(opened, seed):
    dice = random.Random(seed)
    height, width = dice.randint(3, 6), dice.randint(4, 7)
    cells = [(r, c) for r in range(height) for c in range(width)]
    doors = {
        frozenset((a, b))
        for a in cells
        for b in around(a)
        if a < b and b in cells and dice.random() < 0.7
    }
    doors -= {frozenset({(0, 0), (0, 1)})}
    start, goal = dice.sample(cells, 2)
    value = -steps_between(
        start, goal, lambda cell: [near for near in around(cell) if {cell, near} in doors]
    )
    for post, room in (("+", 1), ("+", 2), ("o", 3), (" ", 3), (" ", 2), ("┼", 3)):
        lines = []
        for r in range(height + 1):
            lines.append(
                post
                + "".join(
                    (" " if {(r - 1, c), (r, c)} in doors else "-") * room + post
                    for c in range(width)
                )
            )
            marks = [{start: "S", goal: "G"}.get((r, c), " ").center(room) for c in range(width)]
            lines.append(
                "|"
                + "".join(
                    marks[c] + (" " if {(r, c), (r, c + 1)} in doors else "|") for c in range(width)
                )
            )
        text = "\n".join(line.rstrip() for line in lines[:-1])
        text = text.replace("-", "─").replace("|", "│") if post == "┼" else text
        for dress in dice.sample(DRESSINGS[:-1], 3):
            env = opened(dress(text))
            assert (tui_dp.solve(env).start_value, env.grid.shape) == (value, (height, width)), (
                dress(text)
            )


@pytest.mark.parametrize(
    ("text", "settings", "value"),
    [
        ("SG", {}, -1),
        ("S\n.\nG", {}, -2),
        ("S.G.G", {}, -2),
        ("|S|#|G|\n|.|.|.|", {}, -4),
        ("CCC\nS#G", {"floor": "C"}, -4),
        ("TTT\nS.G", {"trap_reward": 5}, 5),
        ("S 1 G\n0 0 0", {}, -4),
        ("     \n ### \nS # G\n#####\n", {}, -8),
        (",,\n,#,G\n,,#\n,,\n#,S,\n", {}, -8),
        ("#S##  \n      \n #  # \n      \n     G\n", {}, -8),
        (" % P%\n     \n. % %\n", {}, -5),
        ("S\t\t\n#\t#\t\nG\t\t\n", {}, -6),
        ("S..#G  <- row 0\n...#.\n.....\n", {}, -8),
        ("0 0 0\n1 1 0\n0 0 0 # last\n", {}, -4),
        (
            "SFFF   (S: starting point)\nFHFH   (H: a hole)\nFFFG   (G: the goal)",
            {"is_slippery": False},
            0.99**4,
        ),
        ('{"maze":[[0,0,0],[1,1,0],[0,0,0]],"start":[0,0],"goal":[2,0]}', {}, -6),
        ("gym.make('FrozenLake-v1', desc=['SFF','FHF','FFG'], is_slippery=False)", {}, 0.99**3),
        ('maze = """\n#####\n#S.G#\n#####"""', {}, -2),
        ("# S to G\n#####\n#S.G#\n#####", {}, -2),
        ("c0,c1,c2\n2,1,3\n0,0,0", {}, -4),
        ("int maze[2][3] = {{2,1,3},\n{0,0,0}};", {}, -4),
        ("  G\n+  +--+\n|     |\n+--+  +\n     S\n", {"step_reward": -2}, -2),
        ("S.G...S", {}, -3),
        ("S  \n\n  G", {}, -4),
        ("  S\nG##", {}, -3),
        ("# ###\n#   #\n### #", {}, -4),
        ("####\n#..#\n#..#\n####", {}, -2),
        ("+--+--+\n      |\n+--+  +\n|      \n+--+--+", {}, -2),
        ("+S-+--+\n|     |\n+--+  +\n|     G\n+--+--+".replace("S-", "S "), {}, -2),
        (" _ _ _\n|S _  |\n|_|G _|", {}, -4),
        ("....\nSCCG", {}, -5),
        ("STG\n...", {}, -4),
        ("STG\n...", {"trap_reward": -0.5}, -0.5),
        ("S.G", {"goal_reward": 10, "step_reward": -2}, 8),
        ("S.G", {"slip": 0.5}, -4),
        ("S#x\n..G", {"floor": "x"}, -3),
        ("SWG\n...", {"wall": "W"}, -4),
        ("S01\n11G", {"wall": "0"}, -3),
        ("S..X", {"goal": "X"}, -3),
        ("S..G", {"goal": (0, 1)}, -1),
        ("S..G", {"start": "0,2"}, -1),
        ("-1 -5 10\n-1 -1 -1", {}, 7),
        ("-0,5;-9;2\n-0,5;-0,5;-0,5", {}, 0.5),
        (",0,1,2\n0,2,1,3\n1,0,0,0\n2,0,0,0", {}, -4),
        ("%%%%%%\n%P ..%\n%%%%%%", {"goal": "."}, -2),
        ("type octile\nheight 2\nwidth 3\nmap\n.TG\nS..", {"start": "0,0", "goal": "0,2"}, -4),
    ],
)
def test_small_maps(opened, text, settings, value):
    assert tui_dp.solve(opened(text, **settings)).start_value == pytest.approx(value)


@pytest.mark.parametrize(
    ("contents", "words"),
    [
        ("#####\n#S.x#\n#..G#", "line 2, column 4: unknown tile 'x'"),
        ("title here\nSFFZ\nFFFG", "line 2, column 4: unknown tile 'Z'"),
        ("S..X", "'X' stands alone"),
        ("0,1,2,3\n0,0,0,0\n1,1,1,0\n", "heading or a row"),
        ("S..T\n.#..", "unknown tile 'T'"),
        ("#####\n#SO #\n#  G#", "both 'O' and a space look like floor"),
        ("S...\n..\n...G", "line 2: this row has 2 tiles"),
        ("S.#\n..G\n\nS#.\n..G", "second map"),
        ("S.#\n..G\nanother one\nS#.\n..G", "line 4.*second map"),
        ("%%%%%%\n%P ..%\n%%%%%%", "2 food dots"),
        ("1 1 1\n0 0 9\n1 1 1", "format=rewards"),
        ("type octile\nheight 3\nwidth 3\nmap\n...\n...", "header says 3x3"),
        ("+--+--+\n|S  | |\n+--+--+", "line 2, column 5"),
        ("Just some words, really.", "no map here"),
        ("", "empty"),
        (" \n\n", "empty"),
        (b"\x89PNG\r\n\x1a\n\0\0", "binary"),
        ("S.G".encode("utf-16-le"), "UTF-16"),
        ("S" + "." * 5000 + "\n" + " .\n" * 4000, "limit of 16,000,000 cells"),
    ],
    ids=lambda each: repr(each)[:30],
)
def test_what_is_doubtful_is_refused_with_its_cause(opened, contents, words):
    with pytest.raises(InputError, match=words):
        opened(contents)


def test_the_reading_says_what_was_guessed(opened):
    (reading,) = opened("My maze\n# ###\n#   #\n### #").notes
    assert "5x3" in reading and "# wall, space floor" in reading and "skipped line 1" in reading
    assert "start at 0,1 (unmarked, so an opening in the border)" in reading


def test_marks_outside_a_thin_wall_maze_are_followed(opened):
    env = opened("  E\n+  +--+\n|     |\n+--+  +\n     S\n")
    assert env.mdp.states[env.first_state] == (0, 1)


def test_a_goal_that_cannot_be_reached_is_explained(cli, tmp_path):
    (tmp_path / "m.txt").write_text("S#G")
    result = cli("solve", "m.txt")
    assert "no goal can be reached" in result.err and "trapped" in result.out


@pytest.mark.parametrize(
    "form", ["\n".join, json.dumps, lambda rows: f"desc={tuple(rows)}", recoded("HFSG", " ")]
)
def test_a_lake_has_gymnasiums_numbers(opened, form):
    rows = ["S..#.", ".#...", "...#G"]
    lake = [row.replace(".", "F").replace("#", "H") for row in rows]
    theirs = tui_dp.solve(gymnasium.make("FrozenLake-v1", desc=lake, success_rate=0.6))
    ours = tui_dp.solve(opened(form(rows).replace(".", "F").replace("#", "H"), success_rate=0.6))
    np.testing.assert_allclose(ours.values, theirs.values, atol=2e-8)


@pytest.mark.parametrize("seed", range(10))
def test_a_damaged_file_gives_a_result_or_a_clear_error(opened, seed):
    dice, readable = random.Random(seed), 0
    samples = [
        path.read_bytes()
        for path in sorted([*(DATA / "maps").iterdir(), *(DATA.parents[1] / "maps").glob("*.yaml")])
    ]
    samples += [
        b"states:\n  a:\n    go: [{to: b, p: 1/2}, {to: a, p: 0.5}]\n  b: {}\n",
        b'{"0": {"0": [[1.0, 0, 1, true]]}}',
    ]
    for sample in samples * 2:
        data = bytearray(sample)
        for _ in range(dice.randint(1, 3)):
            at, junk = (
                dice.randrange(len(data) + 1),
                bytes(dice.choices(b"\n\n  #SG[]{},:|-+_0123'\"\t*&x\xff", k=dice.randint(0, 3))),
            )
            data[at : at + dice.choice([0, 1, 1, 5, 400])] = junk
        try:
            readable += opened(bytes(data)).mdp.n_states > 0
        except InputError as error:
            assert "failed:" not in str(error), bytes(data)
    assert readable


@pytest.mark.parametrize("kind", ["maze", "lake"])
@pytest.mark.parametrize("size", ["4x3", "3x4", "10x7", "21x12"])
def test_generated_maps_are_seeded_solvable_and_of_the_size_asked(cli, kind, size):
    text = cli("generate", kind, "--size", size, "--seed", 3).out
    assert text == cli("generate", kind, "--size", size, "--seed", 3).out
    assert f"{len(text.split()[0])}x{len(text.split())}" == size
    assert cli("solve", "-", "--json", stdin=text.encode()).json["success_probability"] > 0
