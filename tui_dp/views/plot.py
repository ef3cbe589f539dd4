"""The plot: states along a line, with their numbers above and the policy beneath."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..model.environment import Environment
from ..model.layout import Plot
from ..model.number_line import number_line
from .canvas import Canvas, spread
from .map_key import draw_key
from .nouns import nouns
from .palette import ACCENT, BOLD, FAINT, GOOD, MARK, MUTED, REVERSE, TEXT
from .plot_axis import StateLine, Stretch
from .plot_curve import Curve
from .plot_marks import LEGEND_ROWS, axis_marks, draw_axis, draw_signs, signs_in_panels
from .plot_steps import Steps, steps_of
from .ranges import axis_names, policy_ranges
from .spec import DrawSpec, Quantity, Selection
from .time_picture import TimePicture
from .view import Drawing, View
from .window import scrolled
from .words import state_name

LABEL_WIDTH = 6  # the least room for the labels at the left, so that the axis seldom moves
TEXT_ROWS = 5  # two headings, the axis, its labels and its title
TIME_X = LABEL_WIDTH + 2  # the column where the picture of the time left begins
SMALLEST = (16, TEXT_ROWS + 2)  # the columns and rows below which nothing is drawn


@dataclass(frozen=True)
class PlotViewport:
    """The states in sight, and where they were drawn."""

    stretch: Stretch
    x: int = 0  # the column where the stretch begins
    ends: tuple[tuple[int, int, int], ...] = ()  # each named terminal state, its row and column


class PlotView(View[PlotViewport]):
    """For states that are numbers, and for any environment whose layout is a `Plot`."""

    quantities = ("values", "change", "true error")
    extras = ("long run", "time left")

    @staticmethod
    def suits(env: Environment) -> bool:
        if env.layout is None:
            return number_line(env.mdp) is not None
        return isinstance(env.layout, Plot)

    @cached_property
    def line(self) -> StateLine:
        return StateLine(self.env.mdp)

    def draw(
        self,
        spec: DrawSpec,
        width: int,
        height: int,
        zoom: int | None = None,
        previous: PlotViewport | None = None,
    ) -> Drawing[PlotViewport]:
        canvas, (first, stop) = Canvas(width, height), self._ranks(spec, zoom, previous)
        if width < SMALLEST[0] or height < SMALLEST[1]:
            return Drawing(canvas, PlotViewport(Stretch(self.line, first, stop, width=1)))
        if spec.shows_time_left:
            return self._draw_time_left(
                canvas, spec, Stretch(self.line, first, stop, width - TIME_X)
            )
        # What is drawn decides the labels, and they decide how many columns are left for it.
        widest = Stretch(self.line, first, stop, width)
        curve, steps = Curve.of(spec, widest), steps_of(spec.snapshot, widest)
        if spec.rival:
            steps = replace(steps, rival=steps_of(spec.rival, widest))
        legend_rows = LEGEND_ROWS if height >= 12 else 0
        room = height - TEXT_ROWS - legend_rows
        lower = steps.height(room) or 1
        gap = 1 if room > 16 else 0
        upper = room - lower - gap
        labels = curve.labels(upper), steps.labels(lower, max(width // 4, LABEL_WIDTH))
        sizes = [len(label) for panel in labels for label in panel.values()]
        x = min(max([LABEL_WIDTH, *sizes]) + 2, width - 1)
        stretch = Stretch(self.line, first, stop, width - x)
        curve, steps = replace(curve, stretch=stretch), replace(steps, stretch=stretch)

        self._write_curve_heading(canvas, spec, curve)
        canvas.paste(1, 0, _panel(spec, curve, labels[0], x, upper))
        self._write_steps_heading(canvas, upper + gap + 1, spec, steps)
        canvas.paste(upper + gap + 2, 0, _panel(spec, steps, labels[1], x, lower))
        marks = axis_marks(spec, steps)
        canvas.write(room + 2, x - 1, "└", FAINT)
        canvas.paste(room + 2, x, draw_axis(spec, stretch, marks))
        ends = self._write_axis_title(canvas, room + 4, x, spec)
        signs = [*signs_in_panels(spec, curve, steps)]
        signs[1:1] = [sign for sign, _ in reversed(marks)]
        canvas.paste(room + TEXT_ROWS, 1, draw_signs(signs, width - 1))
        return Drawing(canvas, PlotViewport(stretch, x, ends))

    def _draw_time_left(
        self, canvas: Canvas, spec: DrawSpec, stretch: Stretch
    ) -> Drawing[PlotViewport]:
        """The states across as ever, and the steps left upwards."""
        picture = TimePicture(spec, canvas.height - TEXT_ROWS - 1, thickest=5)
        foot = picture.length
        states = np.array([stretch.state_at(column) for column in range(stretch.width)])
        middles = range((picture.thickness - 1) // 2, foot, picture.thickness)
        canvas.write(0, 1, "steps left", ACCENT, BOLD)
        canvas.paste(1, TIME_X, picture.paint(picture.actions(states)[::-1], middles))
        for y in range(1, foot + 2):
            canvas.write(y, TIME_X - 1, "│" if y <= foot else "└", FAINT)
        for tick in picture.ticks(apart=1 if picture.count <= 12 else 2):
            label = [(tick.label.rjust(TIME_X - 2), MUTED), (" ┤", FAINT)]
            canvas.line(foot - tick.cell, 0, label)
        marks = axis_marks(spec, steps_of(spec.snapshot, stretch))
        canvas.paste(foot + 1, TIME_X, draw_axis(spec, stretch, marks))
        ends = self._write_axis_title(canvas, foot + 3, TIME_X, spec)
        key = draw_key(spec, picture.signs, [sign for sign, _ in marks], canvas.width, LEGEND_ROWS)
        canvas.paste(foot + 4, 0, key)
        return Drawing(canvas, PlotViewport(stretch, TIME_X, ends))

    def draw_whole(self, spec: DrawSpec, width: int) -> Canvas | None:
        drawn = self.draw(spec, min(width, 110), 28).canvas
        trimmed = Canvas(drawn.width, len(drawn.text().rstrip().split("\n")))
        trimmed.paste(0, 0, drawn)
        return trimmed

    def detail(self, quantity: Quantity, width: int, height: int, tallest: int) -> int:
        return int(width >= 44) + int(height >= 16)

    def move(
        self, selection: Selection, down: int, right: int, drawing: Drawing[PlotViewport] | None
    ) -> Selection:
        """Up moves the same way as right: to a larger number."""
        rank = int(self.line.rank_of[selection.state or 0]) + right - down
        return Selection(state=int(self.line.order[max(0, min(rank, self.env.mdp.n_states - 1))]))

    def page(
        self, selection: Selection, down: int, right: int, drawing: Drawing[PlotViewport]
    ) -> Selection:
        """Sideways it moves by all that is in sight, and up or down by a tenth of that."""
        count = drawing.viewport.stretch.count
        return self.move(selection, down * max(count // 10, 1), right * count, drawing)

    def hit(self, drawing: Drawing[PlotViewport], x: int, y: int) -> Selection | None:
        viewport = drawing.viewport
        for state, row, column in viewport.ends:
            if y == row and x >= column:
                return Selection(state=state)
        if 0 <= x - viewport.x < viewport.stretch.width:
            return Selection(state=viewport.stretch.state_at(x - viewport.x))
        return None

    def zoomed(
        self, zoom: int | None, step: int, quantity: Quantity, drawing: Drawing[PlotViewport]
    ) -> int | None:
        closest = self.line.closest_zoom
        return max(0, min(min(zoom or 0, closest) + step, closest)) or None

    def _ranks(
        self, spec: DrawSpec, zoom: int | None, previous: PlotViewport | None
    ) -> tuple[int, int]:
        """The first rank in sight, and the one after the last."""
        total = self.line.length
        count = total >> max(0, min(zoom or 0, self.line.closest_zoom))
        focus = 0 if spec.focus is None else int(self.line.rank_of[spec.focus])
        first = focus - count // 2
        if previous and previous.stretch.count == count:
            first = previous.stretch.first
        first = scrolled(first, shown=count, total=total, focus=focus)
        return first, first + count

    def _write_curve_heading(self, canvas: Canvas, spec: DrawSpec, curve: Curve) -> None:
        """What the line shows, and then the agent's path or how much of the model is in sight."""
        relative = "relative " if spec.snapshot.method.average else ""
        names = {"values": relative + nouns(self.env).value, "long run": "share of time"}
        quantity = names.get(spec.quantity, spec.quantity)
        x = canvas.write(0, 1, quantity if spec.visits is None else "visits", ACCENT, BOLD) + 2
        if curve.is_empty and spec.quantity == "true error":
            canvas.write(0, x, "not known", MUTED)
        elif spec.agent is not None:
            canvas.write(0, x, self._path(spec, spec.agent, canvas.width - x), MARK)
        elif curve.stretch.count < self.line.length:
            shown = f"{curve.stretch.count:,} of {self.line.length:,} states in sight"
            canvas.write(0, x, shown, MUTED)

    def _path(self, spec: DrawSpec, agent: int, width: int) -> str:
        """As many of the agent's latest states as fit, in order."""
        path = state_name(self.env, agent)
        for state in spec.trail[::-1]:
            longer = f"{state_name(self.env, int(state))} → {path}"
            if len(spread(longer)) + len("… → ") > width:
                return f"… → {path}"
            path = longer
        return path

    def _write_steps_heading(self, canvas: Canvas, y: int, spec: DrawSpec, steps: Steps) -> None:
        """Whose actions these are, and then the policy in words if it is short enough."""
        name = axis_names(self.env).actions
        heading = f"policy's {name}" if spec.snapshot.follows_policy else f"best {name}"
        x = canvas.write(y, 1, heading, GOOD, BOLD) + 2
        if steps.stride > 1:
            # A picture with no selection is a printed one, and cannot zoom.
            advice = ": zoom in for all" if spec.selection else ""
            canvas.write(y, x, f"in a sample of the states{advice}", MUTED)
        elif self.line.numeric:
            words = " · ".join(policy_ranges(self.env, steps.states, steps.actions, most=8))
            if x + len(spread(words)) <= canvas.width:
                canvas.write(y, x, words, TEXT)

    def _write_axis_title(
        self, canvas: Canvas, y: int, x: int, spec: DrawSpec
    ) -> tuple[tuple[int, int, int], ...]:
        """Write the title, and at the right the named terminal states. Gives where those are."""
        title = axis_names(self.env).states
        ends, right = [], canvas.width
        for state in reversed(self.line.named_ends):
            text = f"■ {state_name(self.env, state)}"
            right -= len(spread(text)) + 1
            ink = MARK if state == spec.agent else MUTED
            canvas.write(y, right, text, ink, REVERSE if state == spec.focus else 0)
            ends.append((state, y, right))
        size = len(spread(title))
        canvas.write(y, min((x + canvas.width - size) // 2, right - size - 2), title, TEXT, BOLD)
        return tuple(ends)


def _panel(
    spec: DrawSpec, part: Curve | Steps, labels: dict[int, str], x: int, height: int
) -> Canvas:
    """One half of the plot, with its vertical axis in the first `x` columns."""
    inside = Canvas(part.stretch.width, height)
    if spec.focus is not None:
        for column in part.stretch.columns(np.array([spec.focus])).tolist():
            inside.rule(column, FAINT if spec.agent is None else MARK)
    part.draw(inside)
    canvas = Canvas(x + inside.width, height)
    canvas.chars[:, x - 1], canvas.ink[:, x - 1] = ord("│"), FAINT
    for y, label in labels.items():
        canvas.write(y, x - 2 - len(label), label, MUTED)
        canvas.write(y, x - 1, "┤", FAINT)
    canvas.paste(0, x, inside)
    return canvas
