"""Saving a map changes only what was edited."""

import codecs
import json
import random
from pathlib import Path

import pytest
from writers import WRITERS, cells_of, drawn

from tui_dp import InputError

ENCODINGS = [
    (b"", "utf-8"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
]


def doubled(row):
    return "".join(cell + " " if cell in "SG" else 2 * cell for cell in row)


MAPS = WRITERS | {"doubled": drawn("█ SG", walled=True, line=doubled)}
# For each kind of map, the symbols of the brushes that it is painted with.
PALETTES = {
    "tiles": {"wall": "#", "floor": ".", "trap": "T"},
    "walled tiles": {"wall": "#", "floor": " "},
    "doubled": {"wall": "█", "floor": " "},
    "spaced tiles": {"wall": "#", "floor": "."},
    "tiles in fields": {"wall": "X", "floor": "O"},
    "list of strings": {"wall": "#", "floor": "."},
    "digits": {"wall": "1", "floor": "0"},
    "spaced digits": {"wall": "1", "floor": "0"},
    "digits in fields": {"wall": "1", "floor": "0"},
    "pacman": {"wall": "%", "floor": " "},
    "yaml map": {"wall": "#", "floor": ".", "trap": "T"},
    "ends above": {"wall": "*", "floor": "."},
    "movingai": {"wall": "@", "floor": "."},
    "lake": {"hole": "H", "floor": "F"},
    "rewards": {"wall": "#", "reward": "-2.5"},
    "spaced rewards": {"wall": "#", "reward": "-2.5"},
    "exits on zeros": {"wall": "#", "floor": "0"},
    "exits on underscores": {"wall": "#", "floor": "_"},
    "exits in a list": {"wall": "#", "floor": " "},
    "berkeley": {"wall": "#", "floor": "_"},
}


def dressed(kind, written, seed):
    """The file's bytes, with a title and comments, in an encoding and line ends of the seed's."""
    title = [] if kind in ("yaml map", "berkeley") else ["My little world"]
    lines = ["# drawn on a café napkin", *title, *written.lines, "# the end of it"]
    mark, encoding = ENCODINGS[seed % 4]
    return mark + ("\n", "\r\n", "\r")[seed % 3].join([*lines, ""]).encode(encoding)


@pytest.mark.parametrize("kind", PALETTES)
def test_only_the_edited_cells_differ(opened, kind):
    for seed in range(6):
        dice, palette = random.Random(f"{kind} {seed}"), PALETTES[kind]
        written = MAPS[kind](dice)
        env = opened(dressed(kind, written, seed))
        states = list(env.mdp.states)
        ends = [states[state] for state in (env.first_state, *env.mdp.target[env.successes])]
        height, width = len(written.rows), len(written.rows[0])
        plain = [
            (row, column)
            for (row, column), symbol in cells_of(written.rows).items()
            if symbol in (*palette.values(), "-1") and (row, column) not in ends
            if 0 < row < height - 1 and 0 < column < width - 1
        ]
        editor = env.editor
        for row, column in dice.sample(plain, 2):
            brush = dice.choice(list(palette))
            editor = editor.paint(row, column, brush, -2.5)
            written.rows[row][column] = palette[brush]
        assert editor.patched() == dressed(kind, written, seed)


@pytest.mark.parametrize("kind", ["thin walls", "hex walls"])
def test_only_the_edited_walls_differ(opened, kind):
    for seed in range(6):
        dice = random.Random(f"{kind} {seed}")
        written = MAPS[kind](dice)
        editor, rows = opened(dressed(kind, written, seed)).editor, written.rows
        row, column = dice.randrange(2), dice.randrange(3)
        editor = editor.paint(row, column, "wall to the right", 0)
        editor = editor.paint(row, column, "wall below", 0)
        if kind == "hex walls":
            for down, right, bits in ((0, 0, 2 + 4), (0, 1, 8), (1, 0, 1)):
                digit = rows[row + down][column + right]
                rows[row + down][column + right] = f"{int(digit, 16) ^ bits:X}"
        else:
            room, floor = rows[2 * row + 1][column + 1], rows[2 * row + 2][column + 1]
            rows[2 * row + 1][column + 1] = room[:3] + {"|": " ", " ": "|"}[room[3]]
            rows[2 * row + 2][column + 1] = {"---+": "   +", "   +": "---+"}[floor]
        assert editor.patched() == dressed(kind, written, seed)


@pytest.mark.parametrize("kind", [*PALETTES, "thin walls", "hex walls"])
def test_any_strokes_are_refused_or_read_back_with_the_comments(opened, kind):
    dice = random.Random(kind)
    editor = opened(dressed(kind, MAPS[kind](dice), 0)).editor
    rows, columns = editor.environment().grid.shape
    for _ in range(8):
        stroke = dice.randrange(rows), dice.randrange(columns), dice.choice(editor.brushes), 7
        try:
            text = editor.paint(*stroke).text(".txt")
        except InputError:
            continue
        editor = editor.paint(*stroke)
        ours, again = editor.environment(), opened(text, "again.txt")
        assert again.mdp.to_table() == ours.mdp.to_table()
        assert again.start_chances.tolist() == ours.start_chances.tolist()
        assert "café napkin" in text and "the end of it" in text


def painted(env, strokes):
    """`strokes` is such as "0 1 wall; 1 1 reward=5"."""
    editor = env.editor
    for stroke in strokes.split("; "):
        row, column, brush = stroke.split(" ", 2)
        brush, _, reward = brush.partition("=")
        editor = editor.paint(int(row), int(column), brush, float(reward or 0))
    return editor


BOX = "┌──┬──┐\n│S    │\n├  ┼  ┤\n│    G│\n└──┴──┘\n"
HEX = "d53\nd56\n\n0,0\n0,1\n"
MOVINGAI = "type octile\nheight 2\nwidth 3\nmap\n.@.\n...\n"


@pytest.mark.parametrize(
    ("before", "strokes", "after"),
    [
        ("S.G  // top\n...\r\n...", "1 1 wall; 2 2 start", "..G  // top\n.#.\r\n..S"),
        ("s..\n..g\n", "0 2 trap", "s.t\n..g\n"),
        ("S\n #\n#  G\n", "0 2 wall", "S #\n #\n#  G\n"),
        ("#\xa0\xa0S\n##\xa0G\n", "0 1 wall", "##\xa0S\n##\xa0G\n"),
        ("# # # #\n# S\n#   # G\n", "1 3 wall", "# # # #\n# S   #\n#   # G\n"),
        ('m = """S..\n.#.\n..G"""\n', "0 1 wall; 2 1 wall", 'm = """S#.\n.#.\n.#G"""\n'),
        ("  SFF\n  FHG\n", "0 1 hole", "  SHF\n  FHG\n"),
        ('"S", ".", "G"\n".", ".", "."\n', "1 1 wall", '"S", ".", "G"\n".", "#", "."\n'),
        ("S,,\n,#,\n,,G\n", "0 2 wall; 1 0 wall; 1 1 floor", "S,,#\n#,,\n,,G\n"),
        (",0,1,2\n0,0,0,0\n1,2,1,3\n", "0 0 wall", ",0,1,2\n0,1,0,0\n1,2,1,3\n"),
        ("0 = wall, 1 = open\n2 1 3\n1 1 1\n", "1 1 wall", "0 = wall, 1 = open\n2 1 3\n1 0 1\n"),
        ("[[2, 0, 3], # top\n [0, 1, 0]]", "1 0 start", "[[0, 0, 3], # top\n [2, 1, 0]]"),
        ('["S\\u2588G", "..."]', "1 0 wall; 0 2 trap; 1 2 goal", '["S\\u2588T", "\\u2588.G"]'),
        ("0;0;1,5\nS;0;-4\n", "1 2 reward=-0.25", "0;0;1,5\nS;0;-0,25\n"),
        ("0 0  6\nS X -4\n", "0 2 reward=12", "0 0 12\nS X -4\n"),
        # A start or a goal that is not marked.
        ("...\n.#.\n...\n", "0 1 wall", ".#.\n.#.\n...\n"),
        ("...\n.#.\n...\n", "1 0 start", "...\nS#.\n...\n"),
        ("#..\n.#.\n...\n", "0 0 floor", ".S.\n.#.\n...\n"),
        ("...\n.#.\n...\n", "0 2 goal", "..G\n.#.\n..G\n"),
        (MOVINGAI, "1 0 start", MOVINGAI + "start = (1, 0)\n"),
        # One that is stated beside the map.
        ("start = (0, 0) // home\n.#.\n...\n", "1 1 start", "start = (1, 1) // home\n.#.\n...\n"),
        ("start: 0 0\nS#G\n...\n", "1 2 start", "start: 1 2\n.#G\n..S\n"),
        ("goal: 0 2\n.#.\n...\n", "1 1 goal", "goal: 0 2\ngoal: 1 1\n.#.\n...\n"),
        ("goal: 0 2\ngoal: 1 1\n.#.\n...\n", "0 2 wall", "goal: 1 1\n.##\n...\n"),
        ("2 3\n1 1\n2 3\n.#.\n...\n", "1 0 start", "2 3\n2 1\n2 3\n.#.\n...\n"),
        (HEX, "0 2 start; 0 0 wall below", "953\nc56\n\n2,0\n0,1\n"),
        # Thin walls.
        (
            BOX,
            "0 0 wall to the right; 0 1 wall below",
            BOX.replace("S  ", "S │").replace("┼  ", "┼──"),
        ),
        (BOX, "1 0 start", BOX.replace("S", " ").replace("│    G", "│S   G")),
        (
            " _____\n|   | |\n| |_  |\n|_____|\n",
            "0 0 wall below",
            " _____\n|_  | |\n| |_  |\n|_____|\n",
        ),
        (
            " S\n+  +--+\n|     |\n+--+  +\n",
            "0 1 start; 0 0 goal",
            "  \n+  +--+\n|G  S |\n+--+  +\n",
        ),
    ],
)
def test_an_edit_is_written_in_the_files_own_way(opened, before, strokes, after):
    assert painted(opened(before), strokes).text(".txt") == after


ROWS = "map: |  # rows\n    S.G\n    ...\n"


@pytest.mark.parametrize(
    ("before", "strokes", "after"),
    [
        ("gamma: 9/10\n" + ROWS, "1 0 wall", "gamma: 9/10\n" + ROWS.replace("...", "#..")),
        ("map:\n- S.G # a\n- ... # b\n", "0 1 wall; 1 0 wall", "map:\n- S#G # a\n- '#..' # b\n"),
        ("map: ['S.G', \"...\"]", "0 1 wall; 1 0 wall", "map: ['S#G', \"#..\"]"),
        ("legend: {X: wall}\nmap: SX.G", "0 2 wall", "legend: {X: wall}\nmap: SXXG"),
        ("map: |\n  S #G\n  #\n", "0 2 floor; 1 2 wall", "map: |\n  S  G\n  # #\n"),
        ("map: |\n  #..G\n", "0 0 floor", "map: |\n  .S.G\n"),
        (ROWS, "1 1 reward=5", ROWS + "rewards: [[1, 1, 5]]\n"),
        ("rewards:\n" + ROWS, "1 1 reward=5", "rewards: [[1, 1, 5]]\n" + ROWS),
        (
            "rewards: [[1,0,-2], [1,1,1/2], [1,2,-3]] # mud\n" + ROWS,
            "1 0 floor; 1 2 floor; 0 1 reward=-4",
            "rewards: [[1,1,1/2], [0, 1, -4]] # mud\n" + ROWS,
        ),
        (
            "rewards:\n  - [1, 0, -2] # mud\n  - [1, 1, -3]\n  - [1, 2, -3] # bog\n" + ROWS,
            "1 0 floor; 1 1 floor; 1 2 reward=-9; 0 1 reward=-4",
            "rewards:\n  # mud\n  - [1, 2, -9] # bog\n  - [0, 1, -4]\n" + ROWS,
        ),
        (
            ROWS + "wall_right: [[0, 0]]",
            "0 0 wall to the right; 0 1 wall below",
            ROWS + "wall_right: []\nwall_below: [[0, 1]]",
        ),
    ],
)
def test_an_edit_is_written_into_a_yaml_map(opened, before, strokes, after):
    assert painted(opened(before, "m.yaml"), strokes).text(".yaml", 0.5) == after


@pytest.mark.parametrize(
    "text",
    [
        "gamma: 0.9\t# why\nmap: |\n  S.G\n  ...\n",
        "name:\tcafé 北 🙂\t\nmap:\t[S.G,\t'...']\t# rows\n",
        "map: |\t# rows\n  S.G\n  ...\nrewards: [[0, 1, 2]]\t# prizes\n",
        "---\n---\nmap: |\n  S.G\n  ...\n---\n",
    ],
)
def test_a_yaml_map_that_opens_can_be_saved(opened, text):
    assert painted(opened(text, "m.yaml"), "1 1 wall").text(".yaml") == text.replace("...", ".#.")


def test_settings_are_obeyed_and_not_written(opened):
    env = opened("S.q\n..G\n", wall="q", slip=0.2)
    assert painted(env, "1 0 wall").text(".txt") == "S.q\nq.G\n"


@pytest.mark.parametrize(
    ("text", "settings", "strokes"),
    [
        ("S.G\n...\n", {}, "1 1 reward=5"),
        ("..G\n.#.\n", {"start": "1,0"}, "0 0 start"),
        # These cells could then count from 0 as well as from 1, so the file would be asked about.
        ("3 4\n0 0\n2 2\n....\n....\n...#\n", {}, "1 1 start"),
    ],
)
def test_what_a_format_cannot_hold_is_refused(opened, text, settings, strokes):
    with pytest.raises(InputError, match=r"cannot hold.*\.yaml"):
        painted(opened(text, **settings), strokes).text(".txt")


def test_checking_a_map_never_runs_it_as_code(opened):
    code = "open('ran','w')"
    legend = dict.fromkeys(code, "floor")
    editor = opened(f'legend: {json.dumps(legend)}\nmap: "{code}#SG"', "m.yaml").editor
    with pytest.raises(InputError):
        editor.text(".py")
    assert not Path("ran").exists()


def test_a_new_line_ends_as_the_others_do_and_a_byte_order_mark_takes_no_column(opened):
    editor = painted(opened("\ufeffmap: S.G\r\n", "m.yaml"), "0 1 trap; 0 1 reward=-3")
    assert editor.patched() == "\ufeffmap: STG\r\nrewards: [[0, 1, -3]]\r\n".encode()
