"""Maps whose cells are words, such as Start, Wall and Goal. Elsewhere a line of words is a note."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from tui_dp import Line

from ..reading.legend import role_of
from ..reading.prose import is_comment, is_prose
from .spacing import SAMPLE
from .symbols import FLOORS, LETTERS

SEPARATOR = re.compile(r"[,;\t]")
CELL = re.compile(r"[^\W\d_]*|\D")  # nothing, a word or a sign


def tile_words(lines: Sequence[Line]) -> frozenset[str]:
    """The cells of a table that is drawn in words. Any other file has none."""
    cells = Counter[str]()
    for _, text in lines[:SAMPLE]:
        fields = [field.strip(' "') for field in SEPARATOR.split(text)]
        if len(fields) > 1 and all(map(CELL.fullmatch, fields)):
            cells.update(filter(None, fields))
        elif text.strip() and not is_comment(text) and not is_prose(text, LETTERS):
            return frozenset()
    # Beside a map of signs, such words are a heading or a key.
    signs = sum(count for cell, count in cells.items() if len(cell) == 1 and cell not in FLOORS)
    named = sum(count for cell, count in cells.items() if role_of(cell))
    return frozenset(cells) if named > max(signs, 1) else frozenset()


def word_roles(symbols: Iterable[str]) -> dict[str, str]:
    """The roles that tiles name. Two words for a role, like Exit and Goal, may mean two things."""
    roles = {symbol: role for symbol in symbols if (role := role_of(symbol))}
    words = Counter(role for _, role in {(word.lower(), role) for word, role in roles.items()})
    return {word: role for word, role in roles.items() if words[role] == 1 or role == "floor"}
