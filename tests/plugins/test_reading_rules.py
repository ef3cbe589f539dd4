"""Each rule of the map readers, with a file that needs it. The values are counted on the maps."""

import pytest

import tui_dp

OPEN_ONES = "1111111\n1111111\n1101111\n1111011\n1111111\n1011111\n1111111"
HARSH_FRAME = "-9 -9 -9 -9 -9\n-9 -1 -1  5 -9\n-9 -1 -9 -1 -9\n-9 -9 -9 -9 -9"


def short(value):
    return repr(value)[:30]


@pytest.mark.parametrize(
    ("text", "settings", "value"),
    [
        # Lines.
        ("m = '''\nS#G\n...\n'''", {}, -4),
        ('m = """S#G\n...\n..."""', {}, -4),
        ("S (the start)\nS#G\n...", {}, -4),
        ("My maze\n-------\nS..G\n....", {}, -3),
        ("Maze 12, 8x3 cells\nS#G\n...", {}, -4),
        ("S....\n#....\n##..G\n//end", {}, -6),
        ("S...\nlava\n...G", {"lines": "1-3", "trap": "la", "floor": "v."}, -5),
        (",c0,c1\n0,2,1\n1,0,3", {}, -2),
        ("2,3,\n2,1,3\n0,0,0", {}, -4),
        ("S  #\n\n## #\n\n G  ", {}, -5),
        ("\tS\t#\tG\n\t\t\t", {"lines": "1-2"}, -4),
        (",#,,\n,S,#,\n,#,#,\n,#,#,\n,G,,", {}, -5),
        ("# 1 = wall, 7 = trap\n2 1 3\n0 0 0", {}, -4),
        ("We gain a reward 5 times on the way home\nS#G\n...", {}, -4),
        ("Board 3x2\nS#G\n...", {}, -4),
        # Spacing.
        ("Start Wall Goal\nFloor Floor Floor", {}, -4),
        ("S|.\n.|G\n...", {"legend": "|=wall"}, -5),
        ("######\n######\n##S ##\n## G##\n######\n######", {}, -2),
        # Formats.
        ("#####\n#P .#\n#####", {}, -2),
        ("0 None 10\nS 0 0", {}, 8.1),
        ("S _ 10\nlivingReward = -1\nnoise = 0\ndiscount = 1", {}, 8),
        ("0 0 G\nS -5 0", {"goal_reward": 10}, 8.1),
        ("goal reward = 10\nS 0 G\n0 20 0", {}, 18),
        ("_ _ _ 1\n_ _ 1 1", {}, 0.81),
        ("S 0 0 0 5\n-10 -10 -10 -10 0\n0 0 0 0 0", {}, 3.645),
        ("SF\nHG", {"legend": "F=floor H=wall"}, -2),
        ("S -1 G\n-1 -1 -1\n-2 -2 -2", {"legend": "-1=floor -2=wall"}, -2),
        ("2 0 3\n0 0 3", {"format": "digits"}, -2),
        ("max steps = 20\nS.G", {}, -2),
    ],
    ids=short,
)
def test_a_file_opens(opened, text, settings, value):
    assert tui_dp.solve(opened(text, **settings)).start_value == pytest.approx(value)


@pytest.mark.parametrize(
    ("text", "settings", "words"),
    [
        (OPEN_ONES, {}, "1s look like the paths"),
        ("1111111\n1P0C0E1\n1111111", {}, "a coin"),
        ("Width=5\nRobot={0,0}\nNoise=0.2", {}, "no map here"),
        ("+--+--+\n|S  | |\n+--+--+", {}, "format=tiles"),
        ("+--+\n|S |\n+  +\n# G|\n+--+", {}, r"\|=wall"),
        ("0 0 9\n0 0 0", {}, "unknown tile '9'"),
        ("S -1 G\n-1 -1 -1", {"legend": "G=goal"}, "unknown tile '-1'"),
        ("S..G\n....\n7777", {}, "unknown tile '7'"),
        ("0 0\n1 1\n...\n...", {}, "nothing explains these numbers"),
        ("S.......\n........\n..a b..G", {}, "lines=1-3"),
        (HARSH_FRAME, {}, "code for a wall"),
        ("S..G\n....\n====\n....", {}, "unknown tile '='"),
        ("S..G\n....\nQRVZ", {}, "unknown tile"),
        ("012345678901\nS..........G\n............", {}, "heading or a row"),
        ("3 2\n2 0\n0 1\n0 3", {}, "heading or a row"),
        ("0,0,0,0\nnan,none,nan,null\nS,0,0,-4", {}, "unknown tile"),
        ("Start,Ice,Goal\nFloor,Floor,Floor", {}, "unknown tile 'Ice'"),
        ("gamma = 0.5\ngamma = 0.9\nS.G", {}, "given twice"),
        ("gamma = 0.5, 0.9\nS.G", {}, "takes one number"),
        ("gamma = 2\nS.G", {}, "from 0 to 1"),
        ("lava 1 2 3\nS#G\n...", {}, "no setting"),
        ("beware of (1, 1) here\nS#G\n...", {}, "no setting"),
        ("start = (0.5, 1)\n..G", {}, "must be a cell"),
        ("start = (9, 9)\n..G", {}, "on a wall or off the map"),
        ("S#G", {"start": "0,1"}, "on the wall"),
        ("S#G", {"start": "0,7"}, "off the map"),
        ("S#G", {"wall": "x"}, "names no tile"),
        ("S#G", {"wall": "#", "floor": "#"}, "both wall and floor"),
        ("S#G", {"lines": "3-1"}, "such as 2-9"),
        ("K.K\n.!G", {"legend": "K=start !=cliff"}, "a cliff returns to the start"),
        ("type octile\nheight 1\nwidth 1\nmap", {}, "missing below its header"),
    ],
    ids=short,
)
def test_a_file_does_not_open_unasked(opened, text, settings, words):
    with pytest.raises(tui_dp.InputError, match=words):
        opened(text, **settings)
