"""How long the app and a small solve take to start."""

import sys

import pexpect
from timing import TUI_DP, compare, process, seconds, side_by_side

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


if __name__ == "__main__":
    main()
