"""The owner of a grid can say what its lines and symbols mean."""

import random
import shlex
import textwrap

import pytest
from writers import WRITERS

import tui_dp
from tui_dp import InputError
from tui_dp.host.registry import Registry
from tui_dp.scene.scene import Scene


def start_value(env):
    return tui_dp.solve(env).start_value


@pytest.mark.parametrize(
    ("text", "legend", "value"),
    [
        ("K+W\n++Z", "K=start +=floor W=wall Z=goal", -3),
        ("2 5 3\n0 0 0", "0=floor 2=start 3=goal:10 5=trap:-1", 7),
        ("S+.G\n....", "+=floor:0.5", -1.5),
        ("S=:\n  G", "==wall :=cliff space=floor", -3),
        ("S 0 7", "S=start 0=floor 7=exit", 6),
        # Beside the legend's floor, blanks only set the tiles apart.
        ("K + Z", "K=start +=floor Z=goal", -2),
        ("|K|+|+|\n|W|W|+|\n|Z|+|+|", "K=start +=floor W=wall Z=goal", -6),
        # What the legend names is a tile, however much it looks like something else.
        ("S=G", "==floor", -2),
        ("S[[\n..G", "[=wall", -3),
        ("S...\n[ab]\n...G", "[=floor ]=wall a=wall b=wall", -5),
        ("S,,.\n,,,,\n.,,G", ",=floor", -5),
        ("S...\nlava\n...G", "l=floor a=trap v=trap", -5),
        ("D53\nD56", "D=wall 5=floor 3=start 6=goal", -1),
        ("2 3\nK+W\n++Z", "K=start +=floor W=wall Z=goal", -3),
        ("🐭⬛\ufe0f🧀\n⬜\ufe0f⬜\ufe0f⬜\ufe0f", "🐭=start ⬛=wall ⬜=floor 🧀=goal", -4),
    ],
)
def test_a_legend_gives_each_symbol_its_role_and_reward(opened, text, legend, value):
    env = opened(text, legend=legend)
    assert start_value(env) == pytest.approx(value)
    assert start_value(opened(env.editor.text(".yaml", 1), "m.yaml")) == pytest.approx(value)


@pytest.mark.parametrize(
    ("legend", "words"),
    [("W", "SYMBOL=ROLE"), ("W=wal", "'wall'"), ("W=trap:x", "not a number"), ("W=wall:1", "pay")],
)
def test_a_misspelt_legend_is_refused(opened, legend, words):
    with pytest.raises(InputError, match=words):
        opened("SWG", legend=legend)


def test_a_format_that_the_user_names_is_not_replaced(tmp_path):
    assert legend_of(tmp_path, "S.G", format="thin-walls").settings()["format"] == "thin-walls"


def test_a_goal_that_the_map_lacks_is_not_made_up(opened):
    with pytest.raises(InputError, match="the goal is 'Z', but no cell"):
        opened("S..\n...", legend="Z=goal")


def test_lines_may_begin_with_an_empty_row_but_not_beyond_the_file(opened):
    assert start_value(opened("\nS#G\n # ", lines="1-3")) == -4
    with pytest.raises(InputError, match="the last line is 1"):
        opened("S.G", lines="4")


def test_a_blank_row_through_the_walls_is_asked_about_and_kept(opened):
    with pytest.raises(tui_dp.LegendError, match=r"line 3: .*may be a row") as doubt:
        opened(text := "######\n######\n      \n######\n######\n")
    assert doubt.value.legend.settings()["lines"] == "1-5"
    for corridor in (text, text.replace(" ", "")):
        assert start_value(opened(corridor, lines="1-5")) == -5


def legend_of(tmp_path, text, **settings):
    (tmp_path / "m.txt").write_text(text)
    return Registry().legend_of(tmp_path / "m.txt", settings)


def test_the_legend_of_a_file_has_its_lines_and_symbols(tmp_path):
    legend = legend_of(tmp_path, "My maze\ngamma = 0.5\nS#G\n...")
    assert [line.kind for line in legend.lines] == ["note", "setting", "row", "row"]
    assert legend.settings() == {"lines": "2-4", "legend": ".=floor #=wall G=goal S=start"}


def test_a_line_that_explains_no_tile_is_a_note(tmp_path):
    legend = legend_of(tmp_path, "S#G\n...\nS = start\nButton 1: left")
    assert [line.kind for line in legend.lines[2:]] == ["setting", "note"]


def test_rewards_that_cancel_are_shown_as_zero_but_a_tiny_value_is_not(opened):
    def shown(**settings):
        solution = tui_dp.solve(opened("S" + "." * 10 + "G", goal_reward=1, **settings))
        return Scene.of(solution).user_values[0]

    assert shown(step_reward=-0.1) == 0
    assert shown(step_reward=0, discount=0.15) == pytest.approx(0.15**10, abs=1e-12)


def test_a_paying_floor_is_marked_with_the_sign_of_its_pay(opened):
    tiles = opened("SabcG", legend="a=floor:-0.1 b=floor:0 c=floor:2").grid.legend
    assert [tile.glyph for tile in tiles[-3:]] == ["-", "0", "+"]


@pytest.mark.parametrize("setting", ["noise", "discount", "success_rate", "misspelt"])
def test_no_other_setting_hides_the_legend(tmp_path, setting):
    assert len(legend_of(tmp_path, "SF\nHG", **{setting: "0.5"}).symbols) == 4


@pytest.mark.parametrize("text", ["state,action,next,reward\na,go,b,1", '{"a":1}'])
def test_a_model_has_no_legend(tmp_path, text):
    assert legend_of(tmp_path, text) is None


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("    S X\nXC X  G", -3),
        ("4 3\n**S\n   \nT G\n * ", -2),
        ("Start,Floor,Goal", -2),
    ],
)
def test_rows_and_other_lines_that_look_alike_are_told_apart(opened, text, value):
    assert start_value(opened(text)) == value


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (",,about 5\n,#,-3\nS,,", "line 1.*'about 5'"),
        (",,5,\n,#,-3,\nS,,,", "ends in a separator"),
        ("-1,n/a,10\n-1,-5,-1\n-1,-1,-1", "line 1, column 4.*'n/a'"),
        ("3\n0.9\nS.G\n...\n...", "line 1: nothing explains these numbers"),
        ("size: 9 9\nS.G\n...", "does not fit"),
        ("terminal_states = [(0, 2)]\n-1 -1 5\n-1 -1 -1", "line 1.*no setting"),
        ("start: top right\n...\n..G", "line 1.*no setting"),
        ("start, goal = (0,1), (1,2)\n...\n...", "line 1.*no setting"),
        ("Lecture 3: noise 0.2\nS.G", "line 1.*no setting"),
        ("start_row=0\n...\n..G", "line 1.*no setting"),
        ('gym.make("FrozenLake-v1", desc=["SF", "HG"], is_slippery=flag)', "no setting"),
        ("horizon 10\nS.G", "line 1.*no setting"),
        ("success_rate = 0.8\nS.G", "no setting success_rate"),
        ("+ W -\n  S  ", "unknown tile"),
        ("0 0 G\nS -5 0", "what the goal pays"),
    ],
    ids=lambda each: repr(each)[:30],
)
def test_a_question_names_its_cause(opened, text, words):
    with pytest.raises(tui_dp.LegendError, match=words):
        opened(text)


@pytest.mark.parametrize(
    ("text", "doubts"),
    [
        # Symbols that nothing explains.
        ("SWG\n...", "W=wall"),
        ("K++#\n+#+Z", "+=floor K=start Z=goal"),
        ("0,0,nan\nS,0,-4", "nan=wall"),
        ("S..\n//.\n..G", "/=wall"),
        ("K+W\n++Z", "+=floor K=start W=goal Z=wall"),
        ("c..#\n...G", "c=start"),
        ("E = enemy\nSE#\n..G", "E=trap"),
        ("0,,6\nS,0,-4\n0,0,0", "space=wall"),
        ("S.P.\nA..G", "A=trap P=wall"),
        ("P.P.P\n.#..G", "P=trap"),
        ("S...\n..\n...G", "space=floor"),
        # Symbols whose usual meaning something speaks against.
        ("S..X", "X=goal"),
        ("SCC#\n#CCG", "C=floor"),
        ("# 0 = wall\n2 0 3\n0 0 1", "0=wall"),
        ("S 0 2\n1 0 3", "2=start S=start"),
        ("0 0 0\n1 1 0\n2 0 0", "2=goal"),
        ("0000\n0000\n2221", "1=goal 2=trap"),
        ("2 1 1 0 0\n0 0 1 0 0\n0 1 1 1 0\n0 1 0 1 3", "0=wall 1=floor"),
        ("1 0 0\n1 1 0\n0 1 1", "0=wall 1=floor"),
        ("1 1 1 3\n1 1 1 0\n1 1 1 0\n2 0 0 0", "0=wall 1=floor"),
        ("#####\n#S. #\n#. G#\n#####", ".=floor"),
        ("......\n.SXXG.\n.    .\n......", ".=wall X=trap"),
        ("0 0 0 0 0\n0 0 0 0 0\n0 1 1 1 0", "1=cliff"),
        ("S..\nX..\nX..\nX..\nG..", "X=cliff"),
        ("%%%%%\n%PG.%\n%%%%%", "G=trap"),
        ("b b -1 -1\nS # -1 -1\nb b b b\nb b b b", "-1=exit:-1 b=floor"),
        # Numbers that may be codes.
        ("0 0 0 0\n0 0 4 0\n2 4 0 3", "4=wall"),
        ("0 0 0 9\n0 1 1 0\n0 0 0 0", "9=goal"),
        ("0 0 1\nS 0 0", "1=goal"),
        ("S 0 0 0 10\n0 -1 -1 -1 0\n0 -1 0 0 0", "-1=wall 10=goal"),
        ("4 4 4 4\n4 2 0 4\n4 0 3 4\n4 4 4 4", "4=wall"),
        ("-1 -1 -1 -1\n0 0 -1 9\n-1 0 0 -1", "-1=wall 0=floor:0"),
        ("5 5 5\n5 5 9", "5=floor:5 9=floor:9"),
        # Lines.
        ("0,1,2\n-1,-1,9\n-1,-5,-1", "1"),
        ("A,B\n-1,-5\n-1,10", "1"),
        (",,5\nS,#,-3\n,,\n", "3"),
        ("\n # G\nS   ", "1"),
        ("S.#\n..G\n\nS#.\n...\n..G", "1 2"),
        ("[[2,0],\n [1,3]]\n\n[[2,1],\n [0,0],\n [0,3]]", "1 2"),
        ("-1\n-1\n10", ""),
        ("0,-1,-1\n1,-1,-1\n2,-1,-1\n3,-1,9", ""),
    ],
    ids=lambda each: repr(each)[:30],
)
def test_a_grid_in_doubt_carries_the_best_guess_which_opens_it(opened, text, doubts):
    with pytest.raises(tui_dp.LegendError) as doubt:
        opened(text)
    legend = doubt.value.legend
    lines = [str(line.number) for line in legend.lines if line.kind == "doubt"]
    assert lines + sorted(str(s) for s in legend.symbols if s.in_doubt) == doubts.split()
    assert opened(text, **legend.settings()).grid


def test_the_commands_print_one_line_to_edit(cli, tmp_path):
    (tmp_path / "m.txt").write_text("My cave\nS?G\n...")
    asked = cli("solve", "m.txt")
    (line,) = [line for line in asked.err.splitlines() if "--set" in line]
    assert asked.status == 2 and "in doubt: ? wall" in asked.err
    edited = shlex.split(line.replace("?=wall", "?=floor:-0.5"))
    assert cli("solve", "m.txt", *edited, "--json").json["start_value"] == -1.5


@pytest.mark.parametrize("format", [name for name in WRITERS if "table" not in name])
def test_the_legend_of_any_reading_repeats_it(opened, tmp_path, format):
    for seed in range(4):
        written = WRITERS[format](random.Random(seed))
        legend = legend_of(tmp_path, text := "\n".join(written.lines))
        assert (legend is None) == (format.startswith(("yaml", "transition")))
        again = opened(text, **legend.settings() if legend else {})
        assert again.mdp.to_table() == opened(text).mdp.to_table(), text


@pytest.mark.parametrize("other", ["map:", "gamma = 0.5", "score: 2 * (steps + 1)", "[[1], [0]]"])
def test_nothing_outside_the_lines_matters(opened, other):
    assert start_value(opened(f"{other}\nS#G\n...\n{other}", lines="2-3")) == -4


def test_where_another_symbol_is_the_start_an_s_is_asked_about(opened):
    with pytest.raises(tui_dp.LegendError, match="unknown tile 'S'"):
        opened("D.G\n.S.", start="D")


def test_a_legend_says_what_the_missing_cells_of_short_rows_are(opened):
    assert start_value(opened("S..\n.\n..G", legend="space=wall")) == -4


def test_a_text_that_is_refused_as_a_model_still_has_a_legend(tmp_path):
    assert legend_of(tmp_path, "map:\nS#G\n...").settings()["lines"] == "2-3"


def test_coordinates_get_no_guess_but_a_yaml_map_to_start_from(opened, tmp_path):
    text = "Width=5\nRobot={0,0}\nNoise=0.2"
    with pytest.raises(InputError, match="no drawn grid was found") as refusal:
        opened(text)
    assert "legend=" not in str(refusal.value) and not legend_of(tmp_path, text).symbols
    assert legend_of(tmp_path, text, lines="2-3").symbols
    example = str(refusal.value).partition("\n")[2]
    # Five steps to the exit that pays 1, of which the first four cost 1.
    assert start_value(opened(textwrap.dedent(example), "m.yaml", slip=0)) == -3


def test_one_of_many_maps_is_still_guessed(opened):
    with pytest.raises(tui_dp.LegendError, match="second map"):
        opened("S..\n.#.\n..G\n\n" * 9)
