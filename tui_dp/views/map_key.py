"""The key beneath a policy map."""

from collections.abc import Sequence

import numpy as np

from .action_signs import Signs
from .canvas import Canvas, spread
from .legend import Mark
from .map_cells import badge
from .palette import MUTED
from .spec import DrawSpec

MAX_SWATCHES = 13


def draw_key(spec: DrawSpec, signs: Signs, marks: Sequence[Mark], width: int, rows: int) -> Canvas:
    """The actions and then the marks, on so many rows. An ellipsis says that some found no room."""
    canvas, y, x = Canvas(width, rows), 0, 1
    if signs.numeric:
        x = _write_numbers(canvas, spec, signs) + 3
        if signs.meaning:
            marks = [Mark("=", MUTED, signs.meaning), *marks]
    else:
        actions = zip(signs.texts, signs.actions, signs.papers, strict=True)
        marks = [*(badge(spec, f" {t} ", str(name), int(p)) for t, name, p in actions), *marks]
    for mark in marks:
        if x > 1 and x + mark.width > width:
            if y == rows - 1:
                canvas.write(y, min(x - 1, width - 1), "…", MUTED)
                break
            y, x = y + 1, 1
        x = canvas.write(y, _write_glyph(canvas, y, x, mark) + 1, mark.meaning, MUTED) + 2
    return canvas


def key_width(signs: Signs) -> int:
    """The columns that the actions take up, if they are on one row."""
    if signs.numeric:
        swatches = sum(len(signs.texts[a]) + 2 for a in _swatches(signs, MAX_SWATCHES))
        return len("action ") + swatches + len(spread(signs.meaning))
    pairs = zip(signs.texts, signs.actions, strict=True)
    return sum(len(spread(f" {text}  {name}  ")) for text, name in pairs)


def _write_numbers(canvas: Canvas, spec: DrawSpec, signs: Signs) -> int:
    x = canvas.write(0, 1, "action ", MUTED)
    room = (canvas.width - x) // (max(map(len, signs.texts)) + 2)
    for action in _swatches(signs, max(2, min(room, MAX_SWATCHES))):
        swatch = badge(spec, f" {signs.texts[action]} ", "", int(signs.papers[action]))
        x = _write_glyph(canvas, 0, x, swatch)
    return x


def _swatches(signs: Signs, most: int) -> list[int]:
    """So many of the numeric actions at most, evenly from the least to the greatest."""
    rising = np.argsort([float(text) for text in signs.texts])
    chosen = np.linspace(0, len(rising) - 1, min(most, len(rising))).round().astype(int)
    return [int(action) for action in rising[chosen]]


def _write_glyph(canvas: Canvas, y: int, x: int, mark: Mark) -> int:
    end = canvas.write(y, x, mark.glyph, mark.ink, mark.flags)
    canvas.paper[y, x:end] = mark.paper
    return end
