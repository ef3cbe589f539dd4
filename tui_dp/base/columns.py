"""Tables of text whose columns line up in a terminal."""

from collections.abc import Collection, Iterable, Sequence

from .text import printable


def columns_of(text: str) -> int:
    """How many columns the text takes up, once its control characters are escaped."""
    text = printable(text)
    if text.isascii():
        return len(text)
    from rich.cells import get_character_cell_size

    return sum(map(get_character_cell_size, text))


def padded(rows: Iterable[Sequence[str]], right: Collection[int] = ()) -> list[list[str]]:
    """The rows with each text as wide as its column. The columns in `right` are aligned there."""
    columns = []
    for place, column in enumerate(zip(*rows, strict=True)):
        sizes = list(map(columns_of, column))
        widest = max(sizes)
        gaps = (" " * (widest - size) for size in sizes)
        pairs = zip(column, gaps, strict=True)
        columns.append([gap + text if place in right else text + gap for text, gap in pairs])
    return list(map(list, zip(*columns, strict=True)))


def aligned(rows: Iterable[Sequence[str]], right: Collection[int] = ()) -> list[str]:
    """A line for each row, with two spaces between columns."""
    return ["  ".join(row).rstrip() for row in padded(rows, right)]
