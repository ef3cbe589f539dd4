"""A Pacman layout with one food dot."""

import tui_dp

from .maze import Found, blank_maze, laid_out
from .options import MapOptions
from .sheet import sheet_of

ROLES = {"%": "wall", "#": "wall", " ": "floor", "o": "floor", "P": "start", ".": "goal"}


def recognise(file: tui_dp.File) -> bool:
    """It has Pacman and his food, and walls of % or else just one dot."""
    counts = sheet_of(file).counts
    if "P" not in counts or "." not in counts:
        return False
    return "%" in counts or (counts["."] == 1 and "G" not in counts)


def read(file: tui_dp.File, options: MapOptions) -> Found:
    """The world in the file. Raises InputError, or AmbiguousError if the user must be asked."""
    sheet = sheet_of(file, options)
    if "G" in sheet.counts and "G" not in options.letters:
        raise file.error(
            "this Pacman layout has a ghost, and no map can hold one that moves. A plugin can.",
            *sheet.place("G"),
        )
    if sheet.count(".") > 1 and not options.names("goal"):
        raise file.error(
            f"this Pacman layout has {sheet.count('.')} food dots, and eating all is another "
            "problem, which a plugin can hold. To end at any one dot, set the goal to that symbol.",
            *sheet.place("."),
        )
    kind = f"a Pacman layout of {sheet.size}"
    return laid_out(kind, blank_maze(sheet, options), sheet, ROLES, options)
