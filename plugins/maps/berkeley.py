"""Berkeley's grid world, in which a numbered cell has one action, exit, that pays the number."""

import re
from dataclasses import replace

import tui_dp
from tui_dp import Line

from .exits import grid_world
from .maze import Found
from .number_grid import NumberGrid
from .options import MapOptions
from .sheet import lines_of, sheet_in, sheet_of

GRID = re.compile(r'(?m)^grid\s*:\s*"""')
LIVING_REWARD = re.compile(r"""(?m)^\s*["']?livingReward["']?\s*[:=]""")
KEY = re.compile(r"(\w+)\s*:")
# What the course's grader and its learning agents read. None of it is a part of the model.
OTHER_KEYS = re.compile(
    r"class|gridname|modulename|parameterfn|question\w*|policy|path\w+|epsilon|temperature"
    r"|learningrate|alpha|num\w+|\w*iterations|theta|extractor"
)


def recognise(file: tui_dp.File) -> bool:
    """It has the course's own keys."""
    if "grid" in file.text and GRID.search(file.text):
        return True
    return "livingReward" in file.text and bool(LIVING_REWARD.search(file.text))


def read(file: tui_dp.File, options: MapOptions) -> Found:
    """The world in the file. Raises InputError, or AmbiguousError if the user must be asked."""
    if GRID.search(file.text):
        sheet = sheet_in(file, _model_lines(file), options)
    else:
        sheet = sheet_of(file, options)
    kind = "a Berkeley grid world of {}, paid on leaving"
    world, words, drawing = grid_world(NumberGrid(sheet, options), kind, slip=0.2)
    for rule in ("gamma", "slip"):
        if not sheet.margins.stated(rule) and options.rules.get(rule) is None:
            words += f"; {rule} {getattr(world, rule):g}, which is the course's default"
    return Found(replace(world, pay="leaving", exit_action=True), words, drawing)


def _model_lines(file: tui_dp.File) -> list[Line]:
    """The file's lines, with its comments and the grader's entries blanked out."""
    lines, in_block, wanted = [], False, True
    for number, text in lines_of(file):
        if not in_block and (key := KEY.match(text)):
            wanted = not OTHER_KEYS.fullmatch(key[1].lower().replace("_", ""))
        is_comment = not in_block and text.lstrip().startswith("#")
        lines.append(Line(number, text if wanted and not is_comment else ""))
        if text.count('"""') % 2 and not is_comment:
            in_block = not in_block
        wanted = wanted or not in_block
    return lines
