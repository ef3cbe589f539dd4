"""The table of pictures."""

from collections.abc import Callable
from typing import Protocol

from matplotlib.axes import Axes

from ..model.environment import Environment
from .bars import Bars
from .board import Board
from .heat_map import HeatMap
from .line import Line
from .long_run import long_run_picture
from .policy_map import PolicyMap
from .spec import FigureSpec
from .style import put_title, size_in_points
from .time_left import TimeLeft


class Picture(Protocol):
    """One way to draw the states of an environment."""

    def size(self) -> tuple[float, float]:
        """The width and the height that suit it, in inches, without its labels and key."""

    def draw(self, ax: Axes, spec: FigureSpec) -> None:
        """Draw on the axis, with a key to the marks in use."""


# An environment gets the first picture that it is given. Bars suit all, so they stay last.
PICTURES: list[Callable[[Environment], Picture | None]] = [
    HeatMap.of,
    PolicyMap.of,
    Board.of,
    Line.of,
    Bars.of,
]


def picture_for(env: Environment) -> Picture:
    """The picture that draws this environment."""
    return next(picture for kind in PICTURES if (picture := kind(env)))


def companions(picture: Picture, spec: FigureSpec) -> list[Picture]:
    """The pictures that a file adds to this one, for what it leaves unsaid."""
    more: list[Picture] = []
    if isinstance(picture, HeatMap):
        more.append(PolicyMap(spec.env, picture.grid))
    if spec.long_run is not None:
        if isinstance(picture, PolicyMap):
            more.append(HeatMap(picture.grid))
        more.append(long_run_picture(spec.env))
    if spec.schedule is not None and len(spec.schedule) > 1:
        periods = TimeLeft(spec)
        more += [periods] if len(periods.states) else []
    return more


def draw(picture: Picture, ax: Axes, spec: FigureSpec) -> None:
    """Draw the picture under its title."""
    picture.draw(ax, spec)
    put_title(ax, spec.title)


def plot(spec: FigureSpec, ax: Axes | None) -> Axes:
    """Draw on a program's axis, or on a new figure that `pyplot.show` will show."""
    picture = picture_for(spec.env)
    if ax is None:
        from matplotlib import pyplot

        width, height = picture.size()
        # These margins, in inches, hold the labels, the title and the key.
        left, right, bottom, top = 1.2, 1.5, 1.3, 0.6
        wide, high = left + width + right, bottom + height + top
        figure = pyplot.figure(figsize=(wide, high))
        ax = figure.add_axes((left / wide, bottom / high, width / wide, height / high))
    elif ax.get_figure(root=True).get_layout_engine() is None:  # type: ignore[union-attr]
        _make_room_for_key(ax)
    draw(picture, ax, spec)
    return ax


def _make_room_for_key(ax: Axes) -> None:
    """Nothing else will move this axis, so it gives up its lower and right edges."""
    box, (width, height) = ax.get_position(), size_in_points(ax)
    right, bottom = min(35 / width, 0.2), min(50 / height, 0.3)
    ax.set_position(box.shrunk(1 - right, 1 - bottom).translated(0, box.height * bottom))
    ax.set_in_layout(True)  # A later `tight_layout` may still place it.
