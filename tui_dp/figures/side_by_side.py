"""Several pictures in rows, under one title and with one caption."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from matplotlib.figure import Figure
from matplotlib.transforms import Bbox

from ..results.solution import Solution
from ..scene.display import Display
from ..scene.pictures import grid_of
from ..scene.titles import action_words
from .maps import HeatMap, PolicyMap
from .panels import arrangement
from .sheet import Plotter, blank_axis, place, plotter_for
from .style import KEY_SIZE, PLAIN, plain, put_title

WIDEST_GRID = 3.6  # inches, of each among several
PAGE_WIDTH, GAP = 16, 0.2  # inches


class Picture(NamedTuple):
    plotter: Plotter
    display: Display
    heading: str


def boards_figure(
    boards: Sequence[tuple[Solution, str]], title: str, needs_values: bool = False
) -> Figure:
    """Results for the same states, each under its heading, and all on one scale."""
    displays = [Display.of(solution) for solution, _ in boards]
    scenes, pictures = [display.scene for display in displays], []
    is_mixed = len({scene.follows_policy for scene in scenes}) > 1
    for display, (_, heading) in zip(displays, boards, strict=True):
        if is_mixed:  # The shared key cannot tell whose arrows are whose.
            heading = f"{heading.rstrip()}\n{action_words(display.scene).key}"
        plotter = plotter_for(display.env)
        if needs_values and isinstance(plotter, PolicyMap):
            plotter = HeatMap(display.env)
        pictures.append(Picture(plotter, replace(display, peers=scenes), heading))
    return side_by_side(pictures, title)


def side_by_side(pictures: Sequence[Picture], title: str) -> Figure:
    """The pictures must have one size and one scale."""
    figure, whole = blank_axis(_size(pictures[0]))
    axes, captions = [figure.add_axes((0, 0, 1, 1)) for _ in pictures], []
    for ax, (plotter, display, heading) in zip(axes, pictures, strict=True):
        captions.append(plotter.draw(ax, display))
        ax.set_title("\n".join(map(plain, heading.splitlines())), fontsize=KEY_SIZE + 1, **PLAIN)

    # From here on, lengths are shares of one picture's size.
    wide, high = figure.get_size_inches()
    taken = Bbox.union([box for ax in axes if (box := ax.get_tightbbox())])
    room = taken.transformed(figure.transFigure.inverted())
    right, down = room.width + GAP / wide, room.height + GAP / high
    rows = math.ceil(len(axes) / max(min(PAGE_WIDTH // (right * wide), 4), 1))
    columns = math.ceil(len(axes) / rows)
    for at, ax in enumerate(axes):
        place(ax, Bbox.unit().translated(at % columns * right, -(at // columns) * down))
    last = room.translated((columns - 1) * right, -(rows - 1) * down)
    place(whole, Bbox.union([room, last]))
    whole.set_axis_off()
    key = [entry for caption in captions for entry in caption.key]
    captions[-1]._replace(key=key, drop=8).put(whole)
    put_title(whole, title)
    return figure


def _size(picture: Picture) -> tuple[float, float]:
    """A grid can shrink, but a chart needs its room for labels."""
    (width, height), grid = picture.plotter.size(), grid_of(picture.display.env)
    if not grid:
        return width, height
    down, across = arrangement(grid)
    share = min(WIDEST_GRID / math.sqrt(width / across * height / down), 1)
    return width * share, height * share
