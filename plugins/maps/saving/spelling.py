"""Choosing the symbol for an edited cell: the file's own, or else the format's usual one."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from ...worlds.world import World
from ..maze import MapDrawing
from ..options import Cell, MapOptions
from ..symbols import BLANK

# By role. The first symbol that means nothing else in the file is taken.
USUAL = {"wall": "#", "floor": ".", "start": "S", "goal": "G", "trap": "T", "cliff": "C"}
USUAL_BY_READER = {
    "digits": {"wall": "10", "floor": "01", "start": "2", "goal": "3"},
    "exits": {"floor": "0_"},
    "berkeley": {"floor": "_"},
    "lake": {"floor": "F", "hole": "H"},
    "thin_walls": {"floor": BLANK},
}
# The role of a cell that holds a number, where numbers are rewards or costs.
PAYING_ROLE = {"exits": "exit", "berkeley": "exit", "rewards": "floor", "costs": "floor"}


def number_text(number: float) -> str:
    """The shortest text that reads back as exactly this number."""
    return repr(float(number)).removesuffix(".0")


@dataclass(frozen=True)
class Speller:
    reader: str
    drawing: MapDrawing
    world: World  # with the edits

    def new_symbols(self, roles: Mapping[Cell, str]) -> dict[Cell, str]:
        """For those cells whose symbol does not give them their role and their reward already."""
        sheet, rewards = self.drawing.sheet, self.world.own_rewards()
        paying_role = PAYING_ROLE.get(self.reader)
        symbols = {}
        for cell, role in roles.items():
            present, reward = sheet.symbol_at(cell), rewards[cell]
            if role == paying_role and math.isnan(reward):
                reward = self.world.step_reward
            if paying_role and not math.isnan(reward):
                if sheet.numbers.get(present) != reward:
                    symbols[cell] = self._number(reward)
            elif self.drawing.roles.get(present) != role:
                symbols[cell] = self._symbol(role)
        return symbols

    def _number(self, reward: float) -> str:
        numbers = self.drawing.sheet.numbers
        for symbol, number in numbers.items():
            if number == reward:
                return symbol
        if any("," in symbol for symbol in numbers):
            return number_text(reward).replace(".", ",")
        return number_text(reward)

    def _symbol(self, role: str) -> str:
        sheet, roles = self.drawing.sheet, self.drawing.roles
        drawn = [symbol for symbol in sheet.counts if roles[symbol] == role]
        if drawn:
            return drawn[0]
        # The map has no such tile yet, but its legend, a setting or its format may name one.
        named = [s for s, meant in (sheet.margins.legend | dict(roles)).items() if meant == role]
        given = MapOptions.of(sheet.file.settings).symbols.get(role, "")
        usual = (USUAL | USUAL_BY_READER.get(self.reader, {}))[role]
        letters = "".join(symbol for symbol in sheet.counts if symbol.upper() in "SGFH")
        if letters.islower():
            usual = usual.lower()
        choices = [*named, *given.replace("space", "").replace(",", ""), *usual]
        # A blank that the map does not use yet would be taken for spacing.
        free = [symbol for symbol in choices if symbol not in (*sheet.counts, BLANK)]
        return free[0] if free else usual[0]
