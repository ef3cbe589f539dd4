"""Remake every picture of the README and the guide: `python docs/animate.py [NAME ...]`.

The screens are those of the real app in a terminal, and the figures are the ones that the guide's
own examples write. It needs the `dev` extras, a POSIX system and the DejaVu Sans Mono font.
"""

import contextlib
import os
import re
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pexpect
import pyte
from PIL import Image, ImageDraw, ImageFont

from tui_dp.views.canvas import BRAILLE

DOCS = Path(__file__).resolve().parent
PICTURES = DOCS / "pictures"
GUIDE = "".join(page.read_text("utf-8") for page in sorted(DOCS.glob("guide/*.md")))
COMMAND = str(Path(sys.executable).with_name("tui-dp"))

# The app's arguments, and then keys to press, each with the words that show that they have worked.
SCREENS = {
    "why.png": ("FrozenLake-v1", [("g 1 2 enter", "sweep 12"), ("j j j l l", "0.479")]),
    "learner.png": (
        "FrozenLake-v1 --algorithm q-learning",
        [("c enter", "B: value iteration"), ("enter", "0.542"), ("i", "")],
    ),
    "slider.png": ("four-by-three --set edition=3", [("V down enter", "◆"), ("<", "-0.04")]),
    "legend.png": ("cave.csv", []),
    "cards.png": ("machine.csv --gamma 0.9", [("enter", "converged"), ("l", "53.846")]),
    "shop.png": ("shop.py:shop", [("enter", "converged"), ("s down down down", "The cost")]),
    "policy-map.png": ("car-rental", [("enter", "converged")]),
    "bug.png": ("FrozenLake-v1 --algorithm mine.py", [("enter", "Likely cause")]),
}
FIGURES = ["q.png", "sweeps.png", "switches.png", "race.png"]
FIGURE_SIZE = (1000, 640)  # at most, in pixels
# The keys before each frame of the animation, and the seconds for which it stays.
ANIMATION = [
    ("g 1 2 enter j j j l l", 2.5),
    ("0", 0.8),
    *[("space", 0.35)] * 12,
    ("k k k h h enter", 1.8),
    ("r p", 0.5),
    *[("space", 0.2)] * 10,
    ("enter", 2.5),
]

KEYS = {"enter": "\r", "space": " ", "down": "\x1b[B"}
COLUMNS, ROWS = 104, 30
PATIENCE = 60  # seconds
WIDTH, HEIGHT = 10, 20  # of a character
# Blocks are drawn as shapes, since no font makes them meet: left, top, width and height.
BLOCKS: dict[str, tuple[float, float, float, float]] = {
    "█": (0, 0, 1, 1),
    "▀": (0, 0, 1, 0.5),
    "▄": (0, 0.5, 1, 0.5),
    "▐": (0.5, 0, 0.5, 1),
}
BLOCKS |= {char: (0, 1 - n / 8, 1, n / 8) for n, char in enumerate("▁▂▃▄▅▆▇", 1)}
BLOCKS |= {char: (0, 0, n / 8, 1) for n, char in enumerate("▏▎▍▌▋▊▉", 1)}
FONTS = [ImageFont.truetype(f"DejaVuSansMono{weight}.ttf", 16) for weight in ("", "-Bold")]
LINES = ImageFont.truetype("DejaVuSansMono.ttf", 18)  # A little large, so that they meet.


class Terminal:
    """The app, running in a terminal of its own."""

    def __init__(self, arguments):
        self.screen = pyte.Screen(COLUMNS, ROWS)
        self.stream = pyte.ByteStream(self.screen)
        self.app = pexpect.spawn(COMMAND, shlex.split(arguments), dimensions=(ROWS, COLUMNS))
        self.wait_for("quit")

    def close(self):
        self.app.close(force=True)

    def press(self, keys, words=""):
        for key in keys.split():
            self.app.send(KEYS.get(key, key))
            self.text_after(0.15)
        self.wait_for(words)

    def text_after(self, seconds):
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            with contextlib.suppress(pexpect.TIMEOUT):
                self.stream.feed(self.app.read_nonblocking(2**16, 0.05))
        return "\n".join(self.screen.display)

    def wait_for(self, words):
        """Wait until the screen has these words, and has stopped changing."""
        before = None
        for _ in range(PATIENCE):
            text = self.text_after(1)
            if text == before and words in text:
                return
            before = text
        sys.exit(f"{text}\nThe screen did not come to rest with the words {words!r}.")

    def picture(self):
        image = Image.new("RGB", (COLUMNS * WIDTH, ROWS * HEIGHT))
        for row, column in np.ndindex(ROWS, COLUMNS):
            image.paste(drawn(self.screen.buffer[row][column]), (column * WIDTH, row * HEIGHT))
        return image


def drawn(cell):
    ink = "white" if cell.fg == "default" else f"#{cell.fg}"
    paper = "black" if cell.bg == "default" else f"#{cell.bg}"
    if cell.reverse:
        ink, paper = paper, ink
    image, char = Image.new("RGB", (WIDTH, HEIGHT), paper), cell.data
    pen = ImageDraw.Draw(image)
    if char in BLOCKS:
        left, top, width, height = np.multiply(BLOCKS[char], (WIDTH, HEIGHT) * 2)
        pen.rectangle((left, top, left + width - 1, top + height - 1), ink)
    elif "\u2800" <= char <= "\u28ff":
        for row, column in np.argwhere(BRAILLE & (ord(char) - 0x2800)):
            pen.rectangle((5 * column + 1, 5 * row + 1, 5 * column + 3, 5 * row + 3), ink)
    else:
        font = LINES if "\u2500" <= char <= "\u257f" else FONTS[cell.bold]
        pen.text((WIDTH / 2, 15), char, ink, font, anchor="ms")
    if cell.underscore:
        pen.line((0, HEIGHT - 2, WIDTH, HEIGHT - 2), ink)
    return image


def few_colours(image):
    """The image with a palette, which makes its file a third of the size."""
    return image.quantize(255, dither=Image.Dither.NONE)


def make_screen(name):
    arguments, script = SCREENS[name]
    with contextlib.closing(Terminal(arguments)) as terminal:
        for keys, words in script:
            terminal.press(keys, words)
        few_colours(terminal.picture()).save(PICTURES / name, optimize=True)


def make_figure(name):
    """Run the command or the Python in the guide that writes this file."""
    if command := re.search(rf"tui-dp (.* --out {name})", GUIDE):
        subprocess.run([COMMAND, *shlex.split(command[1])], check=True, stdout=subprocess.DEVNULL)
    else:
        exec(re.search(rf'```python\n([^`]*"{name}"[^`]*)```', GUIDE)[1], {})
    image = Image.open(name).convert("RGB")
    image.thumbnail(FIGURE_SIZE, Image.Resampling.LANCZOS)
    few_colours(image).save(PICTURES / name, optimize=True)


def make_animation(name):
    images = []
    with contextlib.closing(Terminal("FrozenLake-v1")) as terminal:
        for keys, _ in ANIMATION:
            terminal.press(keys)
            images.append(terminal.picture())
    # With one palette for all, each frame need hold only what has changed.
    shared = few_colours(Image.fromarray(np.vstack([images[0], images[3], images[-1]])))
    first, *rest = (image.quantize(palette=shared, dither=Image.Dither.NONE) for image in images)
    durations = [1000 * seconds for _, seconds in ANIMATION]
    first.save(PICTURES / name, append_images=rest, save_all=True, duration=durations, loop=0)


MAKERS = {
    **dict.fromkeys(SCREENS, make_screen),
    **dict.fromkeys(FIGURES, make_figure),
    "demo.gif": make_animation,
}

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        os.environ.pop("NO_COLOR", None)
        os.environ.update(TERM="xterm-256color", COLORTERM="truecolor")
        os.environ["TUI_DP_SETTINGS"] = str(Path(folder) / "settings.yaml")
        for name, text in re.findall(r"(?s)<!-- save: (\S+) -->\n```\w+\n(.*?)```", GUIDE):
            Path(name).write_text(text, "utf-8")
        for name in sys.argv[1:] or MAKERS:
            MAKERS[name](name)
            print(f"{name}: {(PICTURES / name).stat().st_size // 1000} KB")
