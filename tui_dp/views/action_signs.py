"""A short sign and a colour for each action, so that no two look alike."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from numbers import Real
from string import ascii_uppercase, digits
from typing import Any, NamedTuple

import numpy as np

from ..base.arrays import Indices
from ..model.layout import Grid
from .canvas import spread
from .palette import ACTION, HUES, tint

LETTERS = ascii_uppercase + digits
LONGEST_NUMBER = 5


class Signs(NamedTuple):
    """Each has an entry for every action."""

    actions: Sequence[Any]
    texts: list[str]
    papers: Indices
    numeric: bool  # whether each action is a number, and is its own sign
    meaning: str = ""  # of such a number, if the layout says


def action_signs(actions: Sequence[Any], grid: Grid | None = None) -> Signs:
    """Numbers stand for themselves, on the ramp. Any other action gets a letter and a hue."""
    numbers = [float(a) for a in actions if isinstance(a, Real) and not isinstance(a, bool)]
    texts = [f"{number:g}" for number in numbers]
    numeric = (
        not (grid and grid.glyphs)
        and 0 < len(set(texts)) == len(actions)
        and max(map(len, texts)) <= LONGEST_NUMBER
        and all(map(math.isfinite, numbers))
    )
    if not numeric:
        texts = _letters([grid.glyph(action) if grid else str(action) for action in actions])
        numbers = list(range(len(actions)))
    meaning = grid.action_meaning if grid and numeric else ""
    if len(actions) <= (2 if numeric else HUES):
        return Signs(actions, texts, ACTION + np.arange(len(actions)), numeric, meaning)
    low, high = min(numbers), max(numbers)
    # The ramp's first colours are too like the background, which means that there is no state.
    papers = tint(np.array(numbers), low - (high - low) / 6, high)
    return Signs(actions, texts, papers, numeric, meaning)


def _letters(names: list[str]) -> list[str]:
    """A different character for each name, from the name if possible. Too many are numbered."""
    if len(names) > len(LETTERS):
        return [str(position) for position in range(len(names))]
    words = [re.findall("[A-Z]+|[0-9]+", name.upper()) for name in names]
    shared = set(words[0]).intersection(*words) if len(words) > 1 else set()
    uses = Counter(word for own in words for word in set(own))
    wishes = []
    for name, own in zip(names, words, strict=True):
        # The rarest words come first, so that "push left" beside "push right" and "coast" is L.
        telling = sorted((word for word in own if word not in shared), key=uses.__getitem__)
        itself = name.strip() if len(name) == len(spread(name)) == 1 else ""
        initials = "".join(word[0] for word in telling)
        wishes.append(itself + initials + "".join(telling) + LETTERS)
    letters = [""] * len(names)
    for reach in (1, None):  # Every name's first wish comes before any name's second.
        for position, wished in enumerate(wishes):
            free = [letter for letter in wished[:reach] if letter not in letters]
            if free and not letters[position]:
                letters[position] = free[0]
    return letters
