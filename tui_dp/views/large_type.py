"""Digits, arrows and a disc that are several rows high, made of blocks."""

from functools import lru_cache
from math import isnan
from typing import NamedTuple

import numpy as np

from ..base.arrays import Mask
from ..base.text import number

SIGNS = "0123456789.-+e?"
# A face has a line for each row of pixels, and in it a word for each of the signs.
SMALL = """
### .#. ### ### #.# ### ### ### ### ### . .. ... ... ###
#.# ##. ..# ..# #.# #.. #.. ..# #.# #.# . .. .#. ### ..#
#.# .#. ### ### ### ### ### ..# ### ### . ## ### ### .##
#.# .#. #.. ..# ..# ..# #.# ..# #.# ..# . .. .#. #.. ...
### ### ### ### ..# ### ### ..# ### ### # .. ... ### .#.
"""
LARGE = """
.##. ..#. .##. ###. #..# #### .##. #### .##. .##. . ... ..... .... .##.
#..# .##. #..# ...# #..# #... #... ...# #..# #..# . ... ..#.. .... #..#
#..# ..#. ...# ...# #..# ###. #... ...# #..# #..# . ... ..#.. .##. ...#
#..# ..#. ..#. .##. #### ...# ###. ..#. .##. .### . ### ##### #..# ..#.
#..# ..#. .#.. ...# ...# ...# #..# ..#. #..# ...# . ... ..#.. #### .#..
#..# ..#. #... ...# ...# #..# #..# .#.. #..# ...# . ... ..#.. #... ....
.##. .### #### ###. ...# .##. .##. .#.. .##. .##. # ... ..... .### .#..
"""
TURNS = {"↑": 0, "←": 1, "↓": 2, "→": 3}  # quarter turns from pointing up
PLAIN_ARROWS = {  # for where there are no half blocks
    "↑": [r"//^\\"],
    "←": [" //", "<< ", r" \\"],
    "↓": [r"\\v//"],
    "→": [r"\\ ", " >>", "// "],
}
SHORTEST_ARROW, LONGEST_ARROW = 3, 4  # in pixels, from the tip to the base
WIDEST = "-0.000"  # A font is chosen for this, so that it does not change from step to step.


class Font(NamedTuple):
    """A face, with the columns and the half rows that each of its pixels takes up."""

    face: str
    across: int
    down: int

    @property
    def size(self) -> tuple[int, int]:
        """The rows and the columns that a usual number needs."""
        lines = lettered(self, WIDEST)
        return len(lines), len(lines[0])


FONTS = (
    Font(LARGE, across=2, down=2),
    Font(SMALL, across=2, down=2),
    Font(LARGE, across=1, down=1),
    Font(SMALL, across=1, down=1),
)
WHOLE_BLOCK_FONTS = (*FONTS[:2], Font(SMALL, across=1, down=2))


def font_for(rows: int, columns: int, half_blocks: bool) -> Font | None:
    """The largest font in which a number fits this room, if there is one."""
    for font in FONTS if half_blocks else WHOLE_BLOCK_FONTS:
        if font.size[0] <= rows and font.size[1] <= columns:
            return font
    return None


@lru_cache(maxsize=1024)
def lettered(font: Font, text: str) -> list[str]:
    """The lines of a text that is made of `SIGNS`."""
    rows = [line.split() for line in font.face.strip().splitlines()]
    pixels = _pixels([".".join(row[SIGNS.index(sign)] for sign in text) for row in rows])
    return _blocks(pixels.repeat(font.down, axis=0).repeat(font.across, axis=1))


def large_text(font: Font, text: str, columns: int) -> list[str]:
    """The lines of the text in the font, or the text itself if the font cannot set it here."""
    if set(text) <= set(SIGNS) and len(lettered(font, text)[0]) <= columns:
        return lettered(font, text)
    return [text]


def large_number(font: Font, value: float, columns: int) -> list[str]:
    """All the font's lines for a number, with as many of its three decimals as fit in `columns`."""
    if not (lines := fitted_number(font, value, columns)):
        lines = [""] * font.size[0]
        lines[len(lines) // 2] = number(value, 9)
    return [line.center(columns) for line in lines]


def fitted_number(font: Font, value: float, columns: int) -> list[str]:
    """The lines of the longest form of the number that the font can set here, or none."""
    for width in (9, 7, 6, 5):
        text = "?" if isnan(value) else number(value, width)
        if len(lines := large_text(font, text, columns)) > 1:
            return lines
    return []


@lru_cache
def large_arrow(glyph: str, length: int) -> list[str]:
    """The lines of one of the arrows in `TURNS`, as a triangle."""
    up = np.abs(np.arange(1 - length, length)) <= np.arange(length)[:, None]
    return _blocks(np.rot90(up, TURNS[glyph]))


@lru_cache
def disc(rows: int) -> list[str]:
    """The lines of a disc that is so many rows high, and one column more than twice as wide."""
    down = (np.arange(2 * rows) + 0.5 - rows) / rows
    across = np.arange(-rows, rows + 1) / (rows + 0.5)
    return _blocks(np.hypot(down[:, None], across) <= 1.05)


def _pixels(rows: list[str]) -> Mask:
    return np.array([[pixel == "#" for pixel in row] for row in rows])


def _blocks(pixels: Mask) -> list[str]:
    """Two rows of pixels in each line."""
    pixels = np.pad(pixels, ((len(pixels) % 2, 0), (0, 0)))
    blocks = np.array(list(" ▄▀█"))[2 * pixels[::2] + pixels[1::2]]
    return ["".join(line) for line in blocks]
