"""The best guess at symbols whose meaning is unknown. It only starts a question, never a model."""

from collections.abc import Mapping

from tui_dp import Symbol

from .options import MapOptions
from .roles import marks, named_roles
from .sheet import SymbolGrid
from .symbols import BLANK, FLOORS

DIGITS: dict[float, str] = {0: "floor", 1: "wall", 2: "start", 3: "goal"}


def guessed_symbols(
    sheet: SymbolGrid, known: Mapping[str, str], options: MapOptions
) -> tuple[Symbol, ...]:
    """Every symbol of the sheet. Those that are neither `known` nor named are in doubt."""
    roles = {**known, **named_roles(sheet, options)}
    roles |= marks(sheet, roles)
    symbols = []
    for text, cells in sheet.counts.items():
        role = roles.get(text) or DIGITS.get(sheet.numbers.get(text, -1))
        role = role or ("floor" if text in (BLANK, *FLOORS) else "wall")
        symbols.append(Symbol(text, cells, role, options.meaning(text)[1], text not in roles))
    return tuple(symbols)
