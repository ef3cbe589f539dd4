"""Giving each symbol of a sheet its role: by the user's word, the file's legend, or its format."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

import tui_dp
from tui_dp import Reading

from ..worlds.world import CLIFF, EXIT, World
from .options import MapOptions
from .sheet import SymbolGrid
from .symbols import BLANK
from .words import word_roles

IN_YAML = "The legend of a YAML map can say what each tile does and pays."


def named_roles(sheet: SymbolGrid, options: MapOptions) -> dict[str, str]:
    """The roles, by symbol, that the user, the file's legend or the tiles' own words give."""
    roles: dict[str, str] = {}
    for role, word in options.symbols.items():
        for symbol in _symbols_in(word, sheet, role):
            if roles.setdefault(symbol, role) != role:
                raise sheet.file.error(f"{symbol!r} cannot be both {roles[symbol]} and {role}.")
    roles |= {s: given for s in sheet.counts if (given := options.meaning(s)[0])}
    legend = (word_roles(sheet.counts) | sheet.margins.legend).items()
    for symbol, role in legend:
        if role in ("start", "goal") and symbol.isdigit() and symbol not in sheet.counts:
            raise sheet.file.error(f"the {role} is said to be {symbol}, but the map has none.")
    overruled = [role for role in ("start", "goal") if options.names(role)]
    return {s: "floor" if r in overruled else r for s, r in legend if s in sheet.counts} | roles


def _symbols_in(word: str, sheet: SymbolGrid, role: str) -> list[str]:
    """A setting names whole tiles, set apart by commas, or characters."""
    symbols: list[str] = []
    for part in [word] if word in sheet.counts else word.split(","):
        symbols += [BLANK] if part == "space" else [part] if part in sheet.counts else part
    if not (found := [symbol for symbol in symbols if symbol in sheet.counts]):
        raise sheet.file.error(f"{role}={word} names no tile of this map.")
    return found


def marks(sheet: SymbolGrid, known: Mapping[str, str]) -> dict[str, str]:
    """The roles of the letters that mark the start, the goal, traps and cliffs."""
    letters = {symbol.upper() for symbol in sheet.counts if symbol not in known}
    start = next((letter for letter in "SAP" if letter in letters), None)
    goal = next((each for each in ("BGE" if start == "A" else "GEFB") if each in letters), None)
    meanings = {start: "start", goal: "goal"}
    if goal or "goal" in known.values():  # With no goal in sight, a T may as well be the target.
        meanings |= {"T": "trap", "C": "cliff"}
    if not (start or "start" in known.values()):  # Likewise, a lone C may be the car or the cat.
        for letter in "TC":
            if sheet.count((letter, letter.lower())) == 1:
                meanings.pop(letter, None)
    roles = {}
    for symbol, count in sheet.counts.items():
        role = None if symbol in known else meanings.get(symbol.upper())
        # Many starts or goals are more likely spaces, blocks, empty or free cells.
        if role and (role in ("trap", "cliff") or count <= max(4, sheet.codes.size // 4)):
            roles[symbol] = role
    return roles


def with_tiles(
    blank: World, sheet: SymbolGrid, usual: Mapping[str, str], options: MapOptions
) -> tuple[World, dict[str, str]]:
    """The blank world with the sheet's tiles, and the role that each symbol was taken for.

    `usual` has the format's own roles. Raises InputError for a symbol that has none.
    """
    overruled = [role for role in ("start", "goal") if options.names(role)]
    roles = {symbol: "floor" if role in overruled else role for symbol, role in usual.items()}
    roles |= named_roles(sheet, options)
    names = [ground.name for ground in blank.legend]
    if "hole" in names:
        roles = {symbol: "hole" if role == "trap" else role for symbol, role in roles.items()}
    for ground in (CLIFF, EXIT):  # A legend can ask for these in any format.
        if ground.name in roles.values() and ground.name not in names:
            blank = replace(blank, legend=(*blank.legend, ground))
            names.append(ground.name)
    if unknown := [symbol for symbol in sheet.counts if roles.get(symbol) not in names]:
        raise _unknown_tiles(sheet, unknown, roles, names, options)
    kinds = [names.index(roles[s]) if s in sheet.counts else 0 for s in sheet.symbols]
    return replace(blank, tiles=np.array(kinds, np.uint16)[sheet.codes]), roles


def in_words(sheet: SymbolGrid, roles: Mapping[str, str]) -> str:
    by_role: dict[str, list[str]] = {}
    for symbol in sheet.counts:
        by_role.setdefault(roles[symbol], []).append("space" if symbol == BLANK else symbol)
    return ", ".join(
        f"{' '.join(symbols[:6])}{' ...' if symbols[6:] else ''} {role}"
        for role, symbols in by_role.items()
    )


def _unknown_tiles(
    sheet: SymbolGrid,
    unknown: Sequence[str],
    roles: Mapping[str, str],
    names: Sequence[str],
    options: MapOptions,
) -> tui_dp.InputError:
    """A question, if a setting can say what the commonest of them is; or else a refusal."""
    symbol, count = unknown[0], sheet.counts[unknown[0]]
    complaint, place = f"unknown tile {symbol[:20]!r}.", sheet.place(symbol)
    pays = any(each in ("+", "$") for each in unknown)
    if len(unknown) > 4 or pays:
        listed = " ".join(each[:8] for each in unknown[:12])
        return sheet.file.error(
            f"{complaint} Nothing says what these are: {listed}. {IN_YAML}", *place
        )
    among_words = symbol.isalpha() and not sheet.numbers and word_roles(sheet.counts)
    if len(symbol) > 1 and count == 1 and symbol not in sheet.numbers and not among_words:
        return sheet.file.error(f"{complaint} It is no number either.", *place)
    present = {roles.get(each) for each in sheet.counts} | options.cells.keys()
    offered = [name for name in ("wall", "floor", "trap", "hole", "cliff") if name in names]
    if count <= 4:
        offered += ["goal"] if "start" in present else ["goal", "start"]
    elif not {"wall", "floor"} <= present or 4 * count > sheet.codes.size:
        offered = offered[:2]
    readings = [Reading(options.adding(role, symbol)) for role in offered]
    return sheet.file.doubt(complaint, readings, *place, otherwise=IN_YAML)
