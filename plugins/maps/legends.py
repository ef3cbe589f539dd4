"""A file's reading, or the best guess at one, as a legend that its owner can correct."""

import tui_dp
from tui_dp import FileLine, Legend

from .guessing import guessed_symbols
from .maze import Found
from .options import MapOptions
from .sheet import SymbolGrid, sheet_of


def legend_of(file: tui_dp.File, found: Found | None, format: str | None) -> Legend | None:
    """The legend of what was `found`; or with nothing found, a guess. None if there is no grid."""
    if found and found.drawing:
        return Legend(lines_in(found.drawing.sheet), found.drawing.symbols, format)
    options = MapOptions.of(file.settings)
    try:
        sheet = sheet_of(file, options)
    except tui_dp.InputError:
        lines = tui_dp.split_lines(file)
        return Legend(tuple(FileLine(*x, "note" if x.blank else "doubt") for x in lines), ())
    return Legend(lines_in(sheet), guessed_symbols(sheet, {}, options), format)


def lines_in(sheet: SymbolGrid) -> tuple[FileLine, ...]:
    margins, rows = sheet.margins, set(sheet.lines)
    said = {s.line for s in margins.bare} | {s.line for _, s in margins.statements}
    return tuple(
        FileLine(n, text, "row" if n in rows else "setting" if n in said else "note")
        for n, text in tui_dp.split_lines(sheet.file)
    )
