"""The help page."""

import textwrap

from ..views.canvas import Canvas
from ..views.palette import ACCENT, BOLD, GOOD, MUTED
from .keys import GROUPS, shown

LEGEND = (
    "The legend under each picture explains the marks in use. Click to select, or drag along the "
    "timeline. While editing, 1 to 9 pick a tile and paint it. "
    "On a slider, left and right change the number, the timeline's two keys jump to the next "
    "switch of the policy, enter keeps the value and escape undoes it."
)


def help_page(keymap: dict[str, str], width: int) -> Canvas:
    """Draw every action with its key, in as many columns as fit, above the legend."""
    columns: list[list[tuple[str, str]]] = [[] for _ in range(max(1, min(3, width // 36)))]
    for group, actions in GROUPS.items():
        rows = [(shown(action.id, keymap), action.help) for action in actions]
        min(columns, key=len).extend([("", group), *rows, ("", "")])
    legend, height = textwrap.wrap(LEGEND, max(width, 1)), max(map(len, columns))
    canvas, size = Canvas(width, height + len(legend)), width // len(columns)
    for index, column in enumerate(columns):
        part, indent = Canvas(size - 1, height), 1 + max(len(key) for key, _ in column)
        for y, (key, words) in enumerate(column):
            part.write(y, 0, key or words, ACCENT if key else GOOD, BOLD)
            part.write(y, indent, words if key else "")
        canvas.paste(0, index * size, part)
    for y, line in enumerate(legend, height):
        canvas.write(y, 0, line, MUTED)
    return canvas
