"""A series of pictures as an animated GIF."""

import io
from collections.abc import Iterable
from typing import IO, NamedTuple

import numpy as np
from matplotlib.transforms import Bbox
from PIL import Image

from .kinds import Picture, draw, picture_for
from .sheet import MARGIN, SCREEN_DPI, blank_axis, house_style
from .spec import FigureSpec


class Frame(NamedTuple):
    spec: FigureSpec
    seconds: float


class _Drawn(NamedTuple):
    """A frame's image, and where its top left corner lies from the axis, in pixels."""

    image: Image.Image
    left: int
    top: int


def write_gif(stream: IO[bytes], frames: Iterable[Frame]) -> None:
    """Write the frames, all of one environment, as a GIF that loops. Only images are kept."""
    drawn, durations, picture = [], [], None
    with house_style("gif"):
        for spec, seconds in frames:
            picture = picture or picture_for(spec.env)
            drawn.append(_draw(picture, spec))
            durations.append(round(seconds * 1000))
    # Titles and keys differ in size, so each image is placed such that the axis stays still.
    left, top = min(each.left for each in drawn), min(each.top for each in drawn)
    right = max(each.left + each.image.width for each in drawn)
    bottom = max(each.top + each.image.height for each in drawn)

    def placed(each: _Drawn) -> Image.Image:
        page = Image.new("RGB", (right - left, bottom - top), "white")
        page.paste(each.image, (each.left - left, each.top - top))
        return _few_colours(page)

    first, others = placed(drawn[0]), map(placed, drawn[1:])
    first.save(stream, "GIF", save_all=True, append_images=others, duration=durations, loop=0)


def _draw(picture: Picture, spec: FigureSpec) -> _Drawn:
    figure, ax = blank_axis(picture.size())
    draw(picture, ax, spec)
    pixels = np.round(figure.get_tightbbox().padded(MARGIN).get_points() * SCREEN_DPI)
    stream = io.BytesIO()
    box = Bbox(pixels / SCREEN_DPI + [[0, 0], [1e-6, 1e-6]])  # Sizes are rounded down.
    figure.savefig(stream, format="png", bbox_inches=box, pil_kwargs={"compress_level": 1})
    figure.clear()  # Its parts refer to each other, and would wait for the collector.
    (left, _), (_, top) = pixels
    return _Drawn(Image.open(stream), left=int(left), top=-int(top))


def _few_colours(image: Image.Image) -> Image.Image:
    return image.quantize(method=Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
