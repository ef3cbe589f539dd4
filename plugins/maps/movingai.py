"""A map from the MovingAI benchmarks, with four moves."""

import re

import tui_dp
from tui_dp import Row

from ..reading.prose import is_comment, is_prose
from .maze import Found, blank_maze, laid_out
from .options import MapOptions
from .sheet import lines_of, rectangle

ROLES = dict.fromkeys(".GS", "floor") | dict.fromkeys("@OTW", "wall")
HEADER = re.compile(r"type \w+ (height|width) (\d{1,9}) (height|width) (\d{1,9}) map")


def recognise(file: tui_dp.File) -> bool:
    """It has the lines `type` and `height` of the header."""
    opening = file.text[:5000]
    return all(re.search(sign, opening) for sign in (r"(?m)^\s*type \w+", r"(?m)^\s*height +\d"))


def read(file: tui_dp.File, options: MapOptions) -> Found:
    """The world in the file. Raises InputError, or AmbiguousError if the user must be asked."""
    others = [line for line in lines_of(file) if is_comment(line.text)]
    lines = [line for line in lines_of(file) if not (line.blank or is_comment(line.text))]
    top = next((n for n, line in enumerate(lines) if line.text.split()[:1] == ["type"]), 0)
    header = HEADER.fullmatch(" ".join(" ".join(t.split()) for _, t in lines[top : top + 4]))
    if not header or header[1] == header[3]:
        raise file.error("a MovingAI map begins with the lines type, height, width and map.", 1)
    sides = {header[1]: int(header[2]), header[3]: int(header[4])}
    others += lines[:top]
    rows: list[Row] = []
    for line in lines[top + 4 :]:
        if len(rows) >= sides["height"] and is_prose(line.text, ROLES.keys()):
            others.append(line)
        else:
            rows.append(Row(line.number, line.text.strip()))
    if not rows:
        raise file.error("the map is missing below its header.")
    sheet, size = rectangle(file, rows, sorted(others)), f"{sides['width']}x{sides['height']}"
    if sheet.size != size:
        raise file.error(f"the header says {size}, but the map is {sheet.size}.")
    kind = f"a MovingAI map of {size}, with four moves"
    return laid_out(kind, blank_maze(sheet, options), sheet, ROLES, options)
