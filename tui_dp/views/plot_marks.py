"""The plot's horizontal axis as it is drawn: its ticks, the marks along it, and the legend."""

from collections.abc import Iterator

import numpy as np

from ..base.arrays import Indices
from .axes import Tick, ticks_across, write_across
from .canvas import Canvas, spread
from .legend import Mark
from .nouns import trapped_meaning
from .palette import ACCENT, BAD, BOLD, FAINT, GOOD, MARK, MUTED, REVERSE, TEXT
from .plot_axis import Stretch
from .plot_curve import Curve, focus_mark
from .plot_steps import Steps
from .spec import DrawSpec
from .state_marks import wrong_mark
from .words import state_name

LEGEND_ROWS = 2
HANDFUL = 8  # So few states are labelled by name, even if not every name has room.


def axis_marks(spec: DrawSpec, steps: Steps) -> list[tuple[Mark, Indices]]:
    """The marks in use along the axis, with their columns. Later kinds cover earlier ones."""
    stretch, snapshot = steps.stretch, spec.snapshot
    states, ends = stretch.states, stretch.line.mdp.absorbing
    marked: list[tuple[Mark, Indices]] = [
        (Mark("■", MUTED, "terminal"), np.flatnonzero(ends)),
        (Mark("!", BAD, trapped_meaning(snapshot.env)), np.flatnonzero(snapshot.values == -np.inf)),
    ]
    if spec.agent is None:
        marked.append((Mark("◦", TEXT, "read by the backup"), np.array([*spec.successors], int)))
    if spec.rival:
        differing = steps.states[spec.flags(steps.states, steps.shown)]
        marked.append((Mark("≠", BAD, "the runs act differently"), differing))
    elif spec.flagged is not None:
        marked.append((wrong_mark(spec), states[spec.flagged[states]]))
    marked.append((Mark("━", MARK, "visited"), np.asarray(spec.trail, int)))
    on_top = np.full(stretch.width, -1)
    for place, (_, which) in enumerate(marked):
        on_top[stretch.columns(which)] = place
    placed = [(sign, np.flatnonzero(on_top == place)) for place, (sign, _) in enumerate(marked)]
    return [(sign, columns) for sign, columns in placed if len(columns)]


def draw_axis(spec: DrawSpec, stretch: Stretch, marks: list[tuple[Mark, Indices]]) -> Canvas:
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
                canvas.write(0, column, *focus_mark(spec), BOLD)
            name = f" {state_name(spec.snapshot.env, spec.focus)} "
            size = len(spread(name))
            x = max(min(column - size // 2, stretch.width - size), 0)
            ticks = [tick for tick in ticks if not _touches(tick, x, x + size, stretch.width)]
            canvas.write(1, x, name, TEXT if spec.agent is None else MARK, BOLD | REVERSE)
    write_across(canvas, 1, 0, stretch.width, ticks, MUTED)
    return canvas


def _touches(tick: Tick, left: int, right: int, width: int) -> bool:
    size = len(spread(tick.label))
    start = max(min(tick.cell - size // 2, width - size), 0)
    return start <= right and left <= start + size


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
        tick = Tick(stretch.line.place_of[state], state_name(spec.snapshot.env, state), column)
        size = len(spread(tick.label))
        if size <= stretch.width and not _touches(tick, 0, filled + 1, stretch.width):
            ticks.append(tick)
            filled = max(column - len(tick.label) // 2, 0) + size
    return ticks


def signs_in_panels(spec: DrawSpec, curve: Curve, steps: Steps) -> Iterator[Mark]:
    """The marks in use above the axis. The two lines need none, for their headings name them."""
    if spec.focus is not None and len(steps.stretch.columns(np.array([spec.focus]))):
        yield Mark(*focus_mark(spec), "selected" if spec.agent is None else "agent")
    if curve.rival:
        yield Mark("⠒ ⠒", MUTED, "the other run")
    if len(steps.ties[0]):
        yield Mark("⠢" if steps.lanes is None else "·", MUTED, "as good")
    if steps.undecided.any():
        yield Mark("no step:", GOOD, "all actions tie")
    if curve.has_points and not curve.is_empty:
        yield Mark("•", ACCENT, "a state")


def draw_signs(signs: list[Mark], width: int) -> Canvas:
    """The legend. It always has the same height, so that the plot stays still as marks come."""
    canvas, y, x = Canvas(width, LEGEND_ROWS), 0, 0
    for sign in signs:
        if x and x + sign.width > width:
            y, x = y + 1, 0
        x = canvas.line(y, x, [(sign.glyph, sign.ink, BOLD), (f" {sign.meaning}", MUTED)]) + 2
    return canvas
