"""The interface of a view: one way to draw a scene as characters.

A subclass must say how to draw. The other methods have defaults, which treat the states as a list.
"""

from abc import ABC, abstractmethod
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np

from ..base.arrays import Floats, Indices
from ..model.environment import Environment
from ..scene.display import Display, Selection
from ..scene.pictures import TABLE, class_named, picture_for
from ..scene.scene import Quantity, Scene
from ..scene.titles import played, time_remark
from ..scene.words import state_name
from .canvas import Canvas
from .palette import Palette, tint

MAX_WHOLE_ROWS = 200  # A model that needs more rows than this is too large to print.
Viewport = TypeVar("Viewport")


@dataclass(frozen=True, eq=False)
class DrawSpec(Display):
    """A display, and the colours that the terminal has for it."""

    palette: Palette
    _: KW_ONLY
    shaded: bool = False  # use shades of one ink, for want of colours or half blocks
    half_blocks: bool = True  # whether large type may use them

    def tints(self, numbers: Floats) -> Indices:
        """The colour on the ramp for each of the numbers."""
        return tint(np.abs(numbers) if self.quantity == "change" else numbers, *self.scale)


@dataclass(frozen=True)
class Drawing(Generic[Viewport]):
    """What a view drew."""

    canvas: Canvas
    viewport: Viewport  # the view's own record of which part it drew, for scrolling and clicks


class View(ABC, Generic[Viewport]):
    """Draws one environment. It keeps no state: its caller holds the selection and the zoom."""

    # What the user can cycle through. The first is shown at the start.
    quantities: tuple[Quantity, ...] = ("values", "Q-values", "change", "true error")
    # These come second, in the runs that have them.
    extras: ClassVar[tuple[Quantity, ...]] = ("departures", "long run")
    wheel_step: ClassVar[int] = 1  # how many moves a notch of the mouse wheel makes

    def __init__(self, env: Environment) -> None:
        self.env = env

    @property
    def first_quantity(self) -> Quantity:
        """A grid over a continuous task has no policy to show until its values have spread."""
        return "values" if self.env.is_continuous else self.quantities[0]

    @property
    def first_selection(self) -> Selection:
        """The start, if the view draws it."""
        return self.select(self.env.first_state) or self.nearest(Selection(state=None))

    def offered(self, scene: Scene) -> tuple[Quantity, ...]:
        """The quantities that the user can cycle through in this run."""
        first, *others = self.quantities
        return (first, *filter(scene.offers, self.extras), *others)

    @abstractmethod
    def draw(
        self,
        spec: DrawSpec,
        width: int,
        height: int,
        zoom: int | None = None,
        previous: Viewport | None = None,
    ) -> Drawing[Viewport]:
        """Draw what fits in so many columns and rows, with its legend. Either may be 0.

        `zoom` is a level that `zoomed` gave. Scrolling goes on from the `previous` viewport.
        """

    def draw_whole(self, spec: DrawSpec, width: int) -> Canvas | None:
        """Draw all the states in at most `width` columns. Gives None if they are too many."""
        return self.draw(spec, min(width, 120), 24).canvas.without_blank_end()

    def detail(self, quantity: Quantity, width: int, height: int, tallest: int) -> int:
        """A score for how much this size can show. Panels give way if that raises the score.

        `tallest` is the height that the view would get with the screen to itself.
        """
        wide_enough = width >= (70 if quantity == "Q-values" else 44)
        return int(wide_enough) + int(height >= 12)

    def caption(self, spec: DrawSpec) -> str:
        """What a reader must know besides the quantity, such as the layer. It may be empty."""
        if spec.quantity == "long run" and spec.visits is None:
            return f"under {played(spec.scene)}"
        return time_remark(spec.scene) if spec.shows_time_left else ""

    def state_title(self, state: int) -> str:
        """The heading over the state's backup."""
        return f"state {state_name(self.env, state)}"

    def action_label(self, action: int) -> str:
        """The action's name, with the sign that this view draws for it, if any."""
        return str(self.env.mdp.actions[action])

    def select(self, state: int) -> Selection | None:
        """The selection of this state, or None if the view does not draw it."""
        return Selection(state=state)

    def nearest(self, selection: Selection) -> Selection:
        """The valid selection nearest to one that is out of range, or from another model."""
        return Selection(state=max(0, min(selection.state or 0, self.env.mdp.n_states - 1)))

    def move(
        self, selection: Selection, down: int, right: int, drawing: Drawing[Viewport] | None
    ) -> Selection:
        """The selection after so many presses of the arrow keys. It stops at the edges."""
        return self.nearest(replace(selection, state=(selection.state or 0) + down + right))

    def page(
        self, selection: Selection, down: int, right: int, drawing: Drawing[Viewport]
    ) -> Selection:
        """The selection after moving by so many screens."""
        return self.move(selection, down, right * self.env.mdp.n_states, drawing)

    def hit(self, drawing: Drawing[Viewport], x: int, y: int) -> Selection | None:
        """What a click on this column and row of the drawing selects, if anything."""
        return None

    def zoomed(
        self, zoom: int | None, step: int, quantity: Quantity, drawing: Drawing[Viewport]
    ) -> int | None:
        """The zoom level one step in (1) or out (-1). The level None fits the view to its pane."""
        return None

    def change_layer(self, selection: Selection, by: int) -> Selection:
        """The selection so many layers on."""
        return selection

    def turned(self) -> "View[Any]":
        """The view on the next pair of the states' parts, or this one if there is no other."""
        return self

    def resorted(self) -> "View[Any]":
        """The view with its states in the next order, or this one if there is no other."""
        return self

    def arranged_like(self, other: "View[Any]") -> "View[Any]":
        """This view, turned or sorted as one of an earlier version of the model was."""
        return self

    def with_agent(self, spec: DrawSpec, agent: int, acting: int) -> DrawSpec:
        """The spec with a rollout's agent in it. `acting` is the last state where it could act."""
        return replace(spec, agent=agent)


def view_for(env: Environment) -> View[Any]:
    """The view that draws this environment."""
    view: View[Any] = class_named("views", picture_for(env).view)(env)
    return view


def table_for(view: View[Any]) -> View[Any]:
    """The table of the same environment, which is this view if it is the table already."""
    table: View[Any] = class_named("views", TABLE.view)(view.env)
    return view if type(view) is type(table) else table
