"""The waits that a user meets first: the app, a small solve, a first large one, and a GIF."""

import os
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from unittest.mock import patch

import pexpect
from timing import TUI_DP, compare, process, seconds, side_by_side

FIRST_SOLVES = ("car-rental", "MountainCar-v0", "frozen-lake --set size=100")
COMPILING_SECONDS = 20  # for which a first command's lesser loops may be compiled after it
BARE = """
from textual.app import App
from textual.widgets import Static
class Bare(App):
    def compose(self):
        yield Static("0.000")
Bare().run()
"""


def first_frame(*command):
    children = []

    def start():
        children.append(pexpect.spawn(command[0], list(command[1:]), dimensions=(48, 160)))
        children[0].expect_exact("0.000")

    took = seconds(start)
    children[0].close(force=True)
    return took


def first_solve(words):
    """The seconds that a command takes with no loop compiled yet, and once they all are."""
    with tempfile.TemporaryDirectory() as cache, patch.dict(os.environ, NUMBA_CACHE_DIR=cache):
        first = process(TUI_DP, "solve", *words)[0]
        time.sleep(COMPILING_SECONDS)
        return first, min(process(TUI_DP, "solve", *words)[0] for _ in range(3))


def export(path):
    return process(TUI_DP, "export", "FrozenLake8x8-v1", "--out", path, "--force")[0]


def main():
    ours, bare = side_by_side(
        lambda: first_frame(TUI_DP, "FrozenLake-v1"),
        lambda: first_frame(sys.executable, "-c", BARE),
        15,
    )
    compare("first board of FrozenLake-v1", ours, "bare Textual", bare)
    make = (sys.executable, "-c", "import gymnasium; gymnasium.make('FrozenLake-v1')")
    ours, bare = side_by_side(
        lambda: process(TUI_DP, "solve", "FrozenLake-v1")[0], lambda: process(*make)[0], 21
    )
    compare("solve FrozenLake-v1", ours, "gymnasium.make alone", bare)
    for job in FIRST_SOLVES:
        first, later = first_solve(job.split())
        compare(f"the first solve of {job}", first, "a later one", later)
    with tempfile.TemporaryDirectory() as folder:
        picture = partial(export, Path(folder, "run.png"))
        for name in ("run.gif", "run.html"):
            ours, theirs = side_by_side(partial(export, Path(folder, name)), picture, 3)
            compare(f"{name} of FrozenLake8x8-v1", ours, "a PNG", theirs)


if __name__ == "__main__":
    main()
