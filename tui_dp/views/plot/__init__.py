"""The plot: states along a line, with their numbers above and the policy beneath."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...base.arrays import Indices
from ...scene.actions import policy_ranges
from ...scene.display import ALL_TIE, READ, VISITED, Selection
from ...scene.pictures import StateLine, axis_names
from ...scene.scene import Quantity
from ...scene.words import nouns, state_name
from ..axes import Tick, label_start, ticks_across, write_across
from ..canvas import Canvas, spread
from ..grid import scrolled
from ..legend import LegendEntry, draw_key, entry, write_entries
from ..palette import ACCENT, BAD, BOLD, FAINT, GOOD, MARK, MUTED, REVERSE, TEXT
from ..time_picture import TimePicture
from ..view import Drawing, DrawSpec, View
from .curve import Curve, Stretch, focus_mark
from .steps import PolicySteps, steps_of

FEWEST_IN_SIGHT = 6  # Zooming in stops before there are fewer states than this.
LABEL_WIDTH = 6  # the least room for the labels at the left, so that the axis seldom moves
TEXT_ROWS = 5  # two headings, the axis, its labels and its title
TIME_X = LABEL_WIDTH + 2  # the column where the picture of the time left begins
SMALLEST = (16, TEXT_ROWS + 2)  # the columns and rows below which nothing is drawn
LEGEND_ROWS = 2  # whatever the marks, so that the plot stays still as they come
HANDFUL = 8  # So few states are labelled by name, even if not every name has room.


@dataclass(frozen=True)
class PlotViewport:
    """The states in sight, and where they were drawn."""

    stretch: Stretch
    x: int = 0  # the column where the stretch begins
    ends: tuple[tuple[int, int, int], ...] = ()  # each named terminal state, its row and column


class PlotView(View[PlotViewport]):
    """For states that are numbers, and for any environment whose layout is a `Plot`."""

    quantities = ("values", "change", "true error")
    extras = ("departures", "long run", "time left")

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
        curve, steps = Curve.of(spec, widest), steps_of(spec.scene, widest)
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
        marks = _axis_marks(spec, steps)
        canvas.write(room + 2, x - 1, "└", FAINT)
        canvas.paste(room + 2, x, _draw_axis(spec, stretch, marks))
        ends = self._write_axis_title(canvas, room + 4, x, spec)
        signs = [*_signs_in_panels(spec, curve, steps)]
        signs[1:1] = [sign for sign, _ in reversed(marks)]
        bold = [sign._replace(flags=BOLD) for sign in signs]
        canvas.paste(room + TEXT_ROWS, 0, write_entries(Canvas(width, LEGEND_ROWS), bold))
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
        marks = _axis_marks(spec, steps_of(spec.scene, stretch))
        canvas.paste(foot + 1, TIME_X, _draw_axis(spec, stretch, marks))
        ends = self._write_axis_title(canvas, foot + 3, TIME_X, spec)
        key = draw_key(spec, picture.signs, [sign for sign, _ in marks], canvas.width, LEGEND_ROWS)
        canvas.paste(foot + 4, 0, key)
        return Drawing(canvas, PlotViewport(stretch, TIME_X, ends))

    def draw_whole(self, spec: DrawSpec, width: int) -> Canvas | None:
        return self.draw(spec, min(width, 110), 28).canvas.without_blank_end()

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
        closest = self._closest_zoom
        return max(0, min(min(zoom or 0, closest) + step, closest)) or None

    @property
    def _closest_zoom(self) -> int:
        """Each level of zoom halves the number of states in sight, and level 0 shows them all."""
        return max((self.line.length // FEWEST_IN_SIGHT).bit_length() - 1, 0)

    def _ranks(
        self, spec: DrawSpec, zoom: int | None, previous: PlotViewport | None
    ) -> tuple[int, int]:
        """The first rank in sight, and the one after the last."""
        total = self.line.length
        count = total >> max(0, min(zoom or 0, self._closest_zoom))
        focus = 0 if spec.focus is None else int(self.line.rank_of[spec.focus])
        first = focus - count // 2
        if previous and previous.stretch.count == count:
            first = previous.stretch.first
        first = scrolled(first, shown=count, total=total, focus=focus)
        return first, first + count

    def _write_curve_heading(self, canvas: Canvas, spec: DrawSpec, curve: Curve) -> None:
        """What the line shows, and then the agent's path or how much of the model is in sight."""
        names = {
            "values": spec.scene.criterion.qualifier + nouns(self.env).value,
            "long run": "share of time",
        }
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

    def _write_steps_heading(
        self, canvas: Canvas, y: int, spec: DrawSpec, steps: PolicySteps
    ) -> None:
        """Whose actions these are, and then the policy in words if it is short enough."""
        name = axis_names(self.env).actions
        heading = f"policy's {name}" if spec.scene.follows_policy else f"best {name}"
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
    spec: DrawSpec, part: Curve | PolicySteps, labels: dict[int, str], x: int, height: int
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


def _axis_marks(spec: DrawSpec, steps: PolicySteps) -> list[tuple[LegendEntry, Indices]]:
    """The marks in use along the axis, with their columns. Later kinds cover earlier ones."""
    stretch, scene = steps.stretch, spec.scene
    states, ends = stretch.states, stretch.line.mdp.absorbing
    marked: list[tuple[LegendEntry, Indices]] = [
        (LegendEntry("■", MUTED, "terminal"), np.flatnonzero(ends)),
        (
            LegendEntry("!", BAD, nouns(scene.env).trapped_meaning),
            np.flatnonzero(scene.trapped),
        ),
    ]
    if spec.agent is None:
        marked.append((entry(READ, TEXT), np.array([*spec.successors], int)))
    for mark, has_it in spec.badges(steps.states):
        marked.append((entry(mark, BAD), states[has_it[states]]))
    marked.append((entry(VISITED, MARK, "━"), np.asarray(spec.trail, int)))
    on_top = np.full(stretch.width, -1)
    for place, (_, which) in enumerate(marked):
        on_top[stretch.columns(which)] = place
    placed = [(sign, np.flatnonzero(on_top == place)) for place, (sign, _) in enumerate(marked)]
    return [(sign, columns) for sign, columns in placed if len(columns)]


def _draw_axis(
    spec: DrawSpec, stretch: Stretch, marks: list[tuple[LegendEntry, Indices]]
) -> Canvas:
    """Two rows: the axis with its marks, and its labels, among them that of the state in focus."""
    canvas, ticks = Canvas(stretch.width, 2), _ticks(spec, stretch)
    canvas.write(0, 0, "─" * stretch.width, FAINT)
    for tick in ticks:
        canvas.write(0, tick.cell, "┬", FAINT)
    for sign, columns in marks:
        canvas.chars[0, columns], canvas.ink[0, columns] = ord(sign.glyph), sign.ink
    if spec.focus is not None:
        for column in stretch.columns(np.array([spec.focus])).tolist():
            if stretch.line.mdp.absorbing[spec.focus]:  # It has no place on the line above.
                focus_mark(spec).write_glyph(canvas, 0, column)
            name = f" {state_name(spec.env, spec.focus)} "
            size = len(spread(name))
            x = max(min(column - size // 2, stretch.width - size), 0)
            ticks = [tick for tick in ticks if not _touches(tick, x, x + size, stretch.width)]
            canvas.write(1, x, name, TEXT if spec.agent is None else MARK, BOLD | REVERSE)
    write_across(canvas, 1, 0, stretch.width, ticks, MUTED)
    return canvas


def _touches(tick: Tick, left: int, right: int, width: int) -> bool:
    start = label_start(tick, width)
    return start <= right and left <= start + len(spread(tick.label))


def _ticks(spec: DrawSpec, stretch: Stretch) -> list[Tick]:
    """Every state's name if all fit. Otherwise round numbers, or as many whole names as fit."""
    if stretch.count <= stretch.width // 4:
        ticks = _named_ticks(spec, stretch, stretch.states)
        if len(ticks) == stretch.count or stretch.count <= HANDFUL:
            return ticks
    if stretch.line.numeric:
        return ticks_across(*stretch.limits, stretch.width, stretch.line.whole)
    return _named_ticks(spec, stretch, stretch.states[:: stretch.count // stretch.width + 1])


def _named_ticks(spec: DrawSpec, stretch: Stretch, states: Indices) -> list[Tick]:
    ticks, filled = [], -2
    for state, column in zip(states.tolist(), stretch.columns(states).tolist(), strict=True):
        tick = Tick(stretch.line.place_of[state], state_name(spec.env, state), column)
        size = len(spread(tick.label))
        if size <= stretch.width and not _touches(tick, 0, filled + 1, stretch.width):
            ticks.append(tick)
            filled = max(column - len(tick.label) // 2, 0) + size
    return ticks


def _signs_in_panels(spec: DrawSpec, curve: Curve, steps: PolicySteps) -> Iterator[LegendEntry]:
    """The marks in use above the axis. The two lines need none, for their headings name them."""
    if spec.focus is not None and len(steps.stretch.columns(np.array([spec.focus]))):
        yield focus_mark(spec)
    if curve.rival:
        yield LegendEntry("⠒ ⠒", MUTED, "the other run")
    if len(steps.ties[0]):
        yield LegendEntry("⠢" if steps.lanes is None else "·", MUTED, "as good")
    if steps.undecided.any():
        yield entry(ALL_TIE, GOOD, "gap in the line:")
    if curve.has_points and not curve.is_empty:
        yield LegendEntry("•", ACCENT, "a state")
