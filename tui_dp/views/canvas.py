"""A rectangle of characters with their colours, and text that is cut to fit it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise

import numpy as np

from ..base.arrays import Floats, Indices
from ..base.text import printable
from .palette import FAINT, MUTED, PAPER, TEXT, Palette

SPILL = "\uffff"  # holds the second column of a wide character
Span = tuple[str, int] | tuple[str, int, int]  # text, ink, and perhaps attributes

_PLAIN = {
    "<": "←◂«", ">": "→▸»▶", "^": "↑▲", "v": "↓▼", "\\": "↖↘", "/": "↗↙", "x": "×✗", "g": "γ",
    "#": "█▉▊▋▌▆▇■", "%": "▓", "_": "▁", "=": "━▂▃▄▅═", "-": "─−–—▔┄",
    "|": "│┃▕▏▎▍┊▐", ".": "·…░", ":": "▒",
    "+": "╭╮╰╯┌┐└┘├┤┬┴┼┏┓┗┛±", "@": "●", "o": "◦•", "*": "★◆", "!": "≠", " ": "▀",
    "a": "α", "e": "ε",
}  # fmt: skip
ASCII = {ord(fancy): plain for plain, fancies in _PLAIN.items() for fancy in fancies}
ASCII |= dict.fromkeys(range(0x2801, 0x2900), "*")
BRAILLE = np.array([[1, 8], [2, 16], [4, 32], [64, 128]], np.uint8)


def spread(text: object) -> str:
    """The text made printable, with one character for each column that it takes up."""
    return _spread(str(text))


@lru_cache(maxsize=4096)  # Most of a frame's texts were in the last one too.
def _spread(text: str) -> str:
    text = printable(text)
    if text.translate(ASCII).isascii():  # Our own symbols are all one column wide.
        return text
    from rich.cells import get_character_cell_size as size

    return "".join(("", char, char + SPILL)[size(char)] for char in text.replace(SPILL, ""))


def to_ascii(text: str, prose: bool = False) -> str:
    """The text in ASCII, with a look-alike for each of our symbols.

    It keeps its width, so any other character becomes a `?` for each column. In `prose` the width
    does not matter, so our Greek letters are spelt out, and other characters become escapes.
    """
    if text.isascii():
        return text
    if prose:
        text = text.replace("γ", "gamma").replace("α", "alpha").replace("ε", "epsilon")
        text = text.replace(" · ", ", ")
    text = text.translate(ASCII)
    if prose:
        return text.encode("ascii", "backslashreplace").decode()
    return spread(text).encode("ascii", "replace").decode()


def clipped(text: object, width: int, mark: str = "…") -> str:
    """The text as `spread` gives it, cut to `width` columns and ended by `mark` if it was cut."""
    if len(wide := spread(text)) <= width:
        return wide
    keep = max(width - len(mark), 0)
    return (wide[: keep - 1] + " " if wide[keep] == SPILL else wide[:keep]) + mark[: max(width, 0)]


@lru_cache(maxsize=4096)
def _codes(text: str, width: int) -> Indices:
    """The code point in each column of the clipped text."""
    return np.frombuffer(clipped(text, width).encode("utf-32-le"), np.uint32)


def bar(share: float, width: int) -> str:
    """A bar of blocks that fills this share of `width` columns, to an eighth of a column."""
    whole, eighths = divmod(round(max(0.0, min(share, 1.0)) * max(width, 0) * 8), 8)
    return "█" * whole + " ▏▎▍▌▋▊▉"[eighths].strip()


class Canvas:
    """Characters, each with an ink (its colour), a paper (its background) and flags."""

    def __init__(self, width: int, height: int) -> None:
        self.width, self.height = max(width, 0), max(height, 0)
        shape = (self.height, self.width)
        self.chars = np.full(shape, ord(" "), np.uint32)
        self.ink, self.paper = np.full(shape, TEXT, np.uint8), np.full(shape, PAPER, np.uint8)
        self.flags = np.zeros(shape, np.uint8)

    @property
    def planes(self) -> tuple[Indices, ...]:
        """The four arrays, each with an entry for every character."""
        return self.chars, self.ink, self.paper, self.flags

    def write(self, y: int, x: int, text: object, ink: int = TEXT, flags: int = 0) -> int:
        """Write at row `y` and column `x`, as far as fits. Gives the column after the text."""
        if not (0 <= y < self.height and 0 <= x < self.width):
            return x
        codes = _codes(str(text), self.width - x)
        span = y, slice(x, x + len(codes))
        self.chars[span], self.ink[span], self.flags[span] = codes, ink, flags
        return x + len(codes)

    def put(self, cells: tuple[Indices, Indices], char: str, ink: int) -> None:
        """Put a character at each of these rows and columns, which must all be on the canvas."""
        self.chars[cells], self.ink[cells] = ord(char), ink

    def line(self, y: int, x: int, spans: Iterable[Span]) -> int:
        """Write the spans one after another. Gives the column after the last."""
        for span in spans:
            x = self.write(y, x, *span)
        return x

    def right(self, y: int, text: object, ink: int = TEXT, flags: int = 0) -> int:
        """Write against the right edge. Gives the column where the text begins."""
        x = max(self.width - len(spread(text)), 0)
        self.write(y, x, text, ink, flags)
        return x

    def without_blank_end(self) -> Canvas:
        """A copy that stops at the last row with anything written in it."""
        shorter = Canvas(self.width, len(self.text().rstrip().splitlines()))
        shorter.paste(0, 0, self)
        return shorter

    def paste(self, y: int, x: int, other: Canvas) -> None:
        """Copy another canvas to row `y` and column `x`, as far as it fits."""
        rows, columns = min(other.height, self.height - y), min(other.width, self.width - x)
        if min(rows, columns) > 0 and min(y, x) >= 0:
            for ours, theirs in zip(self.planes, other.planes, strict=True):
                ours[y : y + rows, x : x + columns] = theirs[:rows, :columns]

    def dots(self, across: Floats, up: Floats, ink: int) -> None:
        """Plot points in braille. Both coordinates run from 0 to 1; NaN is left out."""
        known = np.isfinite(across + up)
        if self.width and self.height:
            x = (across[known].clip(0, 1) * (2 * self.width - 1)).round().astype(int)
            y = ((1 - up[known].clip(0, 1)) * (4 * self.height - 1)).round().astype(int)
            lit = np.zeros((4 * self.height, 2 * self.width), np.uint8)
            lit.ravel()[y * lit.shape[1] + x] = 1
            bits = np.einsum("yixj,ij->yx", lit.reshape(self.height, 4, self.width, 2), BRAILLE)
            cells = bits > 0
            old = self.chars[cells]
            self.chars[cells] = np.where(old >> 8 == 0x28, old, 0x2800) | bits[cells]
            self.ink[cells] = ink

    def rule(self, x: int, ink: int = FAINT) -> None:
        """Draw a dotted line down column `x`."""
        if 0 <= x < self.width:
            self.chars[:, x], self.ink[:, x] = ord("┊"), ink

    def framed(self, width: int, height: int, margin: int, title: str, subtitle: str) -> Canvas:
        """A canvas of this size with a titled border, and this one `margin` columns inside it."""
        outer = Canvas(width, height)
        if min(width, height) >= 2:
            outer.chars[:, [0, -1]], outer.chars[[0, -1]], outer.ink[:] = ord("│"), ord("─"), FAINT
            outer.chars[[0, 0, -1, -1], [0, -1, 0, -1]] = list(map(ord, "╭╮╰╯"))
            while len(spread(subtitle)) > width - 6 and " · " in subtitle:
                subtitle = subtitle.rpartition(" · ")[0]  # Half a word would only puzzle.
            for y, text in ((0, title), (height - 1, subtitle)):
                if text and width > 7:
                    outer.write(y, 2, f" {clipped(text, width - 6)} ", MUTED)
            outer.paste(1, margin, self)
        return outer

    def rows_unlike(self, other: Canvas) -> Indices:
        """The rows that differ from another canvas's: all of them, if its size does."""
        if self.chars.shape != other.chars.shape:
            return np.arange(self.height)
        differs = np.zeros(self.chars.shape, bool)
        for ours, theirs in zip(self.planes, other.planes, strict=True):
            differs |= ours != theirs
        return np.flatnonzero(differs.any(axis=1))

    def runs(self, rows: Indices | slice = slice(None)) -> list[list[tuple[str, int]]]:
        """Each of the rows as texts with their style keys, equal neighbours merged."""
        chars, ink, paper, flags = (plane[rows] for plane in self.planes)
        if not self.width:
            return [[] for _ in chars]
        keys = ink.astype(np.int32) << 16 | paper.astype(np.int32) << 8 | flags
        begins = np.ones(keys.shape, bool)
        begins[:, 1:] = keys[:, 1:] != keys[:, :-1]
        text, starts = chars.tobytes().decode("utf-32-le"), np.flatnonzero(begins).tolist()
        pieces = [text[a:b] for a, b in pairwise([*starts, len(text)])]
        if SPILL in text:
            pieces = [piece.replace(SPILL, "") for piece in pieces]
        runs = list(zip(pieces, keys[begins].tolist(), strict=True))
        return [runs[a:b] for a, b in pairwise([0, *begins.sum(axis=1).cumsum().tolist()])]

    def text(self, colours: Palette | None = None, levels: str = "truecolor") -> str:
        """The canvas as lines of text.

        With `colours`, it has escape codes for Rich's colour system `levels`.
        """
        if colours is None:
            return "\n".join("".join(text for text, _ in row).rstrip() for row in self.runs())
        from rich.console import COLOR_SYSTEMS

        return "\n".join(
            "".join(
                colours.style(key).render(text, color_system=COLOR_SYSTEMS[levels])
                for text, key in row
            )
            for row in self.runs()
        )


@lru_cache(maxsize=64)
def shortened(names: tuple[str, ...], width: int) -> tuple[str, ...]:
    """The names in at most `width` columns each.

    A long name loses its end. If it then looks like another, it loses its middle instead, and if
    that does not help either, it ends in its position among the names.
    """
    width = max(width, 0)
    cut = [clipped(name, width) for name in names]
    for index in _look_alikes(cut):
        cut[index] = _without_middle(names[index], width)
    for index in _look_alikes(cut):
        position = f"#{index}"
        cut[index] = clipped(names[index], max(width - len(position), 0)) + position
    return tuple(name.replace(SPILL, "") for name in cut)


def _look_alikes(names: list[str]) -> list[int]:
    counts = Counter(names)
    return [index for index, name in enumerate(names) if counts[name] > 1]


def _without_middle(name: str, width: int) -> str:
    wide = spread(name)
    if len(wide) <= width:
        return wide
    end = wide[len(wide) - width // 2 :].lstrip(SPILL)
    return clipped(name, width - len(end)) + end
