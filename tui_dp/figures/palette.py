"""A colour for each action, and the key to them."""

from collections.abc import Hashable, Sequence

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize, to_rgba_array
from matplotlib.ticker import MaxNLocator

from ..base.arrays import Indices
from ..model.layout import Grid
from ..model.number_line import as_numbers
from . import style
from .style import Key, label, plain, swatch

# Okabe and Ito's colours, which people with colour blindness can tell apart.
COLOURS = ("#0072b2", "#f0b030", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442")
MAX_KEY = 24  # actions


class Palette:
    """Each action's colour and glyph. With no grid to give it one, its glyph is its name."""

    def __init__(self, actions: Sequence[Hashable], grid: Grid | None) -> None:
        self.actions = actions
        amounts = as_numbers(actions) if len(actions) > 3 else None
        self.scale: ScalarMappable | None = None
        if amounts is not None:  # Colours in order show how the amount rises and falls.
            self.scale = ScalarMappable(Normalize(amounts.min(), amounts.max()), style.RAMP)
            self.colours = np.asarray(self.scale.to_rgba(amounts))
        elif len(actions) <= len(COLOURS):
            self.colours = to_rgba_array(COLOURS[: len(actions)])
        else:
            self.colours = colormaps["turbo"](np.linspace(0.05, 0.95, len(actions)))
        self.glyphs = [plain(grid.glyph(action) if grid else action) for action in actions]

    def key(self, ax: Axes, meaning: str, used: Indices) -> Key:
        """Entries for the actions in use. Many amounts get a colour bar in their place."""
        if self.scale and len(self.actions) > 12:
            bar = style.put_colour_bar(ax, self.scale, meaning)
            bar.set_ticks(MaxNLocator(integer=True))
            return []
        key: Key = []
        for action in used[:MAX_KEY].tolist():
            name, glyph = label(self.actions[action], action), self.glyphs[action]
            words = name if glyph == plain(self.actions[action]) else f"{name} ({glyph})"
            key.append((swatch(self.colours[action]), words))
        if len(used) > MAX_KEY:
            key.append((style.sign(""), f"and {len(used) - MAX_KEY:,} more"))
        return key
