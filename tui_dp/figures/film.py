"""Frames as a GIF.

Drawing is slow and pasting is quick. So a frame is pasted together from sprites: the picture of its
scene, its agent, what its cells say, its caption and its title. Only what is new is drawn.
"""

import math
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import partial
from typing import IO, Any, NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.text import Text
from matplotlib.transforms import Bbox, IdentityTransform
from PIL import Image

from ..scene.display import Display
from ..scene.pictures import grid_of
from .panels import shown_layers
from .sheet import MARGIN, SCREEN_DPI, blank_axis, fit, house_style, plotter_for
from .style import Caption, ColourBar, Key, put_title

PALE = 245  # of 255
SAMPLES = 8  # frames from which the colours of the whole GIF are chosen


class Frame(NamedTuple):
    display: Display
    title: str
    seconds: float


class Sprite(NamedTuple):
    """A transparent image, and where its top left corner lies from the axis, in pixels."""

    image: Image.Image
    left: int
    top: int


def _renderer(width: int, height: int) -> Any:
    return RendererAgg(width, height, SCREEN_DPI)  # type: ignore[no-untyped-call]


class Camera:
    """Turns artists into sprites, and remembers those that may be wanted again."""

    def __init__(self) -> None:
        self.renderer = _renderer(1, 1)  # Keeping it also keeps its measures of text.
        self.remembered: dict[Hashable, list[Sprite]] = {}

    def sprite(self, ax: Axes, artists: Sequence[Artist]) -> Sprite:
        """These artists, which lie on or around an axis that `blank_axis` has made."""
        boxes = [box for each in artists if (box := each.get_tightbbox(self.renderer))]
        boxes = [box for box in boxes if np.isfinite(box.get_points()).all()]
        needed = Bbox.union(boxes or [ax.bbox]).padded(MARGIN * SCREEN_DPI)
        box, figure = Bbox(np.round(needed.get_points())), ax.get_figure(root=True)
        assert figure
        fit(figure, Bbox(box.get_points() / SCREEN_DPI))
        x, y = _corner(ax)
        return Sprite(self._image(artists, box), left=-x, top=y - int(box.height))

    def _image(self, artists: Sequence[Artist], box: Bbox) -> Image.Image:
        width, height = int(box.width), int(box.height)
        if width > self.renderer.width or height > self.renderer.height:
            size = max(width, self.renderer.width), max(height, self.renderer.height)
            self.renderer = _renderer(*size)
        pixels = np.asarray(self.renderer.buffer_rgba())[-height:, :width]
        for each in sorted(artists, key=Artist.get_zorder):
            each.draw(self.renderer)
        image = Image.fromarray(pixels.copy())
        pixels[:] = 0
        return image

    def writing(self, text: Text, corner: tuple[int, int]) -> Sprite:
        """What is written in a cell. Most of it has been written before, in some cell."""
        x, y = text.get_transform().transform(text.get_position()) - corner
        looks = text.get_text(), text.get_fontsize(), text.get_color()
        if looks not in self.remembered:
            text.set(transform=IdentityTransform(), position=(0, 0), visible=True)
            box = Bbox(np.round(text.get_window_extent(self.renderer).padded(3).get_points()))
            text.set_position((-box.x0, -box.y0))
            self.remembered[looks] = [Sprite(self._image([text], box), int(box.x0), -int(box.y1))]
        ((image, left, top),) = self.remembered[looks]
        return Sprite(image, left + round(x), top - round(y))

    def added_by(self, ax: Axes, add: Callable[[], object]) -> list[Sprite]:
        """What that function adds to the axis, which is then taken off it again."""
        axes = [ax, *ax.child_axes]
        before = {each for part in axes for each in part.get_children()}
        add()
        added = [each for part in axes for each in part.get_children() if each not in before]
        sprites = [self.sprite(ax, added)] if added else []
        for each in added:
            each.remove()
        return sprites

    def caption(self, ax: Axes, caption: Caption) -> list[Sprite]:
        """In one film, keys with the same words look the same, as do bars within a shade."""
        key = caption._replace(bar=None)
        parts: dict[Hashable, Caption | ColourBar] = {(key.title, *(w for _, w in key.key)): key}
        if bar := caption.bar:
            low, high = bar.colours.get_clim()
            shade = 2.0 ** math.floor(math.log2((high - low) / bar.colours.cmap.N))
            parts[bar.title, shade, low // shade, high // shade] = bar
        for looks, part in parts.items():
            if looks not in self.remembered:
                self.remembered[looks] = self.added_by(ax, partial(part.put, ax))
        return [sprite for looks in parts for sprite in self.remembered[looks]]


class Stage:
    """An axis with one scene on it, over which the agent and the title may change."""

    def __init__(self, display: Display, camera: Camera) -> None:
        self.scene, self.layers, self.camera = display.scene, _layers(display), camera
        self.plotter = plotter_for(display.env)
        _, self.ax = blank_axis(self.plotter.size())
        self.caption = self.plotter.draw(self.ax, display)
        texts = [each for ax in (self.ax, *self.ax.child_axes) for each in ax.texts]
        texts = [each for each in texts if not each.get_in_layout()]  # those of `style.write`
        for each in texts:
            each.set_visible(False)
        self.picture = camera.sprite(self.ax, [self.ax])
        corner = _corner(self.ax)
        self.writing = [camera.writing(each, corner) for each in texts]

    def shows(self, display: Display) -> bool:
        return display.scene is self.scene and _layers(display) == self.layers

    def shot(self, frame: Frame) -> list[Sprite]:
        """The sprites of a frame that it `shows`."""
        ax, camera, sprites = self.ax, self.camera, [self.picture]
        key: Key = []
        if frame.display.agent is not None:
            sprites += camera.added_by(
                ax, lambda: key.extend(self.plotter.draw_agent(ax, frame.display))
            )
        sprites += self.writing + camera.caption(ax, self.caption.adding(key))
        return [*sprites, camera.sprite(ax, [put_title(ax, frame.title)])]


def _corner(ax: Axes) -> tuple[int, int]:
    """The lower left corner of the room that the axis was given, in pixels."""
    x, y = ax.figure.transSubfigure.transform(ax.get_position(original=True).min)
    return round(x), round(y)


def _layers(display: Display) -> list[int]:
    grid = grid_of(display.env)
    return shown_layers(display, grid) if grid else []


def _looks(caption: Caption) -> Hashable:
    """Captions of one environment that agree in this look the same."""
    bar = caption.bar and (caption.bar.title, caption.bar.colours.get_clim())
    return caption.title, bar, *(words for _, words in caption.key)


def write_gif(stream: IO[bytes], frames: Iterable[Frame]) -> None:
    """Write the frames, all of one environment, as a GIF that loops. Only images are kept."""
    shots, durations, camera, stage = [], [], Camera(), None
    with house_style("gif"):
        for frame in frames:
            if not (stage and stage.shows(frame.display)):
                stage = Stage(frame.display, camera)
            shots.append(stage.shot(frame))
            durations.append(round(frame.seconds * 1000))
    sprites = [sprite for shot in shots for sprite in shot]
    left, top = min(each.left for each in sprites), min(each.top for each in sprites)
    right = max(each.left + each.image.width for each in sprites)
    bottom = max(each.top + each.image.height for each in sprites)

    def pasted(shot: list[Sprite]) -> Image.Image:
        page = Image.new("RGB", (right - left, bottom - top), "white")
        for each in shot:
            page.paste(each.image, (each.left - left, each.top - top), mask=each.image)
        return page

    sampled = np.unique(np.linspace(0, len(shots) - 1, SAMPLES).astype(int))
    palette = _palette([pasted(shots[at]) for at in sampled])
    images = (pasted(shot).quantize(palette=palette, dither=Image.Dither.NONE) for shot in shots)
    how: dict[str, Any] = {"duration": durations, "loop": 0, "optimize": False}
    next(images).save(stream, "GIF", save_all=True, append_images=images, **how)


def _palette(pages: list[Image.Image]) -> Image.Image:
    """One for all frames, so that what stays the same neither flickers nor is stored again."""
    pixels = np.vstack([np.asarray(page)[::2, ::2] for page in pages])
    palette = Image.fromarray(pixels).quantize(255, Image.Quantize.MAXCOVERAGE)
    # Pillow looks a colour up by its six highest bits, and so may take white for a pale grey.
    colours = np.reshape(palette.getpalette() or [], (-1, 3))
    colours[colours.min(axis=1) > PALE] = 255
    palette.putpalette(colours.ravel().tolist())
    return palette
