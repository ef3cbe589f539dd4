"""The charts beside a run: its convergence, its timeline, and the spread of its returns."""

import math
from collections.abc import Sequence
from itertools import pairwise, takewhile
from typing import NamedTuple

import numpy as np

from ...base.arrays import Floats, Indices
from ...base.text import brief, number
from ...scene.words import RUN_NAMES
from ...session.session import RunProgress, Timeline
from ..axes import draw_line, round_label, round_spacings, ticks_across, ticks_up, write_across
from ..canvas import Canvas
from ..own_code import WORDINGS
from ..palette import ACCENT, BOLD, FAINT, GOOD, MARK, MUTED, TEXT

SOLID, DASHED = "⠒⠒⠒", "⠒ ⠒"


class Series(NamedTuple):
    """One line of the plot."""

    label: str
    present: str  # its number at the step on the board
    steps: Indices
    numbers: Floats  # NaN where there is none
    ink: int
    dashed: bool


class LogScale(NamedTuple):
    """From one power of ten to another, over so many rows.

    A log scale has no 0, so that lies some rows beneath them. Infinity gets a row above them.
    """

    low: float
    high: float
    rows: int
    zero_rows: int
    has_infinity: bool

    @classmethod
    def of(cls, numbers: Floats, height: int) -> "LogScale":
        """The scale that just holds these numbers in `height` rows. At least one is known."""
        positive = numbers[(numbers > 0) & (numbers < np.inf)]
        zero_rows = max(height // 5, 1) if (numbers == 0).any() else 0
        has_infinity = bool((numbers == np.inf).any())
        powers = np.log10(positive) if len(positive) else np.zeros(1)
        # In single precision 0.1 is a little more than a tenth, yet it should get that label.
        low, high = float(powers.min()) - 1e-6, float(powers.max()) + 1e-6
        if high - low < 1e-3:  # A level line goes in the middle.
            low, high = low - 1, high + 1
        return cls(low, high, max(height - zero_rows - has_infinity, 1), zero_rows, has_infinity)

    def heights(self, numbers: Floats) -> Floats:
        """Where the numbers lie, from 0 at the foot of the plot to 1 at its top."""
        with np.errstate(divide="ignore"):
            shares = (np.log10(numbers) - self.low) / (self.high - self.low)
        zero_dots, log_dots = 4 * self.zero_rows, 4 * self.rows - 1
        dots = np.where(numbers > 0, zero_dots + shares * log_dots, 0)
        return np.minimum(dots / (zero_dots + log_dots + 4 * self.has_infinity), 1)

    def labels(self) -> dict[int, str]:
        """The label of each row that has one."""
        ticks = ticks_up(self.low, self.high, self.rows, whole=True)
        labels = {tick.cell: _power_of_ten(round(tick.value)) for tick in ticks}
        if len(labels) < 2:  # One label alone gives no scale.
            labels = self._labels_within_a_power()
        if self.zero_rows:
            labels[self.rows + self.zero_rows - 1] = "0"
        if self.has_infinity:
            return {0: "inf"} | {row + 1: label for row, label in labels.items()}
        return labels

    def _labels_within_a_power(self) -> dict[int, str]:
        """Round numbers, or if there is no room for two of those, the ends of the scale."""
        least, most = 10**self.low, 10**self.high
        ticks = {tick.value: tick.label for tick in ticks_up(least, most, self.rows)}
        if 5 * least < most < 100 * least:  # Even steps would crowd at the top.
            rounds = takewhile(lambda value: value <= most, round_spacings(least))
            ticks = {value: f"{value:g}" for value in rounds}
        labels = {}
        for value, label in ticks.items():
            if value > 0:  # A very small end is rounded to 0.
                down = (self.high - math.log10(value)) / (self.high - self.low)
                labels[round(down * (4 * self.rows - 1)) // 4] = label
        bottom, top = (brief(float(number(end, 5))) for end in (least, most))
        ends = {self.rows - 1: bottom, 0: top}
        return labels if len(labels) > 1 else ends


def draw_convergence(runs: Sequence[RunProgress], width: int, height: int) -> Canvas:
    """Plot a run's largest change and true error, or the errors of two runs, above a key."""
    canvas = Canvas(width, height)
    series = _of_one(runs[0]) if len(runs) == 1 else _of_two(runs)
    key = [
        (DASHED if line.dashed else SOLID, line.ink, line.label, line.present) for line in series
    ]
    marked = height >= 8 + len(runs) and any(run.curve.optimal_from is not None for run in runs)
    if marked:
        key += _optimal_rows(runs)
    top = max(height - len(key), 0)
    for y, (sign, ink, label, text) in enumerate(key, top):
        canvas.line(y, 0, [(sign, ink), (f" {label}", MUTED)])
        canvas.right(y, text and f" {text}", TEXT)
    if all(np.isnan(line.numbers).all() for line in series):
        if top:
            canvas.write((top - 1) // 2, max((width - 19) // 2, 0), "nothing to plot yet", MUTED)
    elif top >= 3 and width >= 16:
        canvas.paste(0, 0, _draw_plot(runs, series, marked, width, top))
    return canvas


def _of_one(run: RunProgress) -> list[Series]:
    step, error = run.scene.step, _error(run, "true error", MARK)
    if step.q is not None:
        return [_regret(run, "regret", ACCENT, dashed=True), error]
    return [error] if step.learner else [_change(run, "largest change", ACCENT, dashed=True), error]


def _of_two(runs: Sequence[RunProgress]) -> list[Series]:
    """The true errors, or the changes if a run has no true values to be measured against."""
    measure, label = _error, "true error"
    if any(np.isnan(run.curve.errors).all() for run in runs):
        measure, label = _change, "largest change"
    elif all(run.scene.step.q is not None for run in runs):  # Learners are judged by how they act.
        measure, label = _regret, "regret"
    return [
        measure(runs[0], f"{RUN_NAMES[0]} {label}", MARK),
        measure(runs[1], f"{RUN_NAMES[1]} {label}", ACCENT, dashed=True),
    ]


def _change(run: RunProgress, label: str, ink: int, dashed: bool = False) -> Series:
    step = run.scene.step
    present = number(step.change) if step.kind == "sweep" else ""
    return Series(label, present, run.curve.steps, run.curve.changes, ink=ink, dashed=dashed)


def _error(run: RunProgress, label: str, ink: int, dashed: bool = False) -> Series:
    return Series(label, _measured(run, run.error), run.curve.steps, run.curve.errors, ink, dashed)


def _regret(run: RunProgress, label: str, ink: int, dashed: bool = False) -> Series:
    present = _measured(run, run.regret)
    return Series(label, present, run.curve.steps, run.curve.regrets, ink, dashed)


def _measured(run: RunProgress, amount: float) -> str:
    """An amount that takes the true values to know."""
    if run.scene.caveat:
        return "undefined"
    if np.isnan(amount):
        return "…" if run.position else ""
    return number(amount)


def _optimal_marks(runs: Sequence[RunProgress]) -> Sequence[tuple[str, int]]:
    """The sign and the ink that mark where each run's policy became optimal."""
    return [("▲", GOOD)] if len(runs) == 1 else list(zip(RUN_NAMES, (MARK, ACCENT), strict=True))


def _optimal_rows(runs: Sequence[RunProgress]) -> list[tuple[str, int, str, str]]:
    return [
        (f" {sign} ", ink, "policy optimal", f"step {run.curve.optimal_from:,}")
        for run, (sign, ink) in zip(runs, _optimal_marks(runs), strict=True)
        if run.curve.optimal_from is not None
    ]


def _draw_plot(
    runs: Sequence[RunProgress], series: list[Series], marked: bool, width: int, height: int
) -> Canvas:
    """The lines with their axes. In a low plot, the steps are written on the axis itself."""
    canvas, rows = Canvas(width, height), height - (2 if height > 5 else 1)
    scale = LogScale.of(np.concatenate([line.numbers for line in series]), rows)
    labels = scale.labels()
    left = max(len("step"), *map(len, labels.values())) + 1
    plot, last = Canvas(width - left, rows), max(max(int(line.steps[-1]) for line in series), 1)

    def column(step: int) -> int:
        return round(step / last * (2 * plot.width - 1)) // 2

    if (now := max(run.position for run in runs)) < last:
        plot.rule(column(now))
    # A cell has one colour. Dashes go on top, since the other line shows through their gaps.
    for line in sorted(series, key=lambda line: line.dashed):
        known = ~np.isnan(line.numbers)
        heights = scale.heights(line.numbers[known])
        draw_line(plot, line.steps[known] / last, heights, line.ink, line.dashed)
    if now < last:
        _name_rule(plot, column(now))
    canvas.paste(0, left, plot)
    for y in range(rows):
        tick = "┤" if y in labels else "┊" if y >= rows - scale.zero_rows else "│"
        canvas.line(y, 0, [(labels.get(y, "").rjust(left - 1), MUTED), (tick, FAINT)])
    canvas.write(rows, left - 1, "└" + "─" * plot.width, FAINT)
    ticks = ticks_across(0, last, plot.width, whole=True)
    for tick_across in ticks:
        canvas.write(rows, left + tick_across.cell, "┬", FAINT)
    canvas.write(height - 1, 0, "step", MUTED)
    write_across(canvas, height - 1, left, plot.width, ticks, MUTED)
    if marked:
        for run, (sign, ink) in zip(runs, _optimal_marks(runs), strict=True):
            if run.curve.optimal_from is not None:
                canvas.write(rows, left + column(run.curve.optimal_from), sign, ink)
    return canvas


def _name_rule(plot: Canvas, column: int) -> None:
    """Write "now" across the rule, in the lowest row where that hides no line."""
    x = min(max(column - 1, 0), plot.width - 3)
    clear = np.isin(plot.chars[:, x : x + 3], [ord(" "), ord("┊")]).all(axis=1)
    if clear.any():
        plot.write(int(np.flatnonzero(clear)[-1]), x, "now", MUTED)


def _power_of_ten(power: int) -> str:
    return f"{10.0**power:g}" if -2 <= power <= 3 else f"1e{power}"


def timeline_width(width: int) -> int:
    """The columns that the track takes, in a timeline of this width."""
    return max(width - 27, 1)


def draw_timeline(timeline: Timeline, width: int) -> Canvas:
    """Draw one row: a track with a knob at the present step, and the step's number."""
    canvas, length = Canvas(width, 1), timeline_width(width)
    knob = round(timeline.position / max(timeline.length, 1) * (length - 1))
    spans = [("━" * knob, ACCENT), ("●", ACCENT, BOLD), ("─" * (length - 1 - knob), FAINT)]
    canvas.line(0, 1, [*spans, ("┤" if timeline.finished else "┄", FAINT)])  # type: ignore[list-item]
    findings = timeline.scene.findings
    if findings and (error := findings.judgement.error):
        column = round(error.position / max(timeline.length, 1) * (length - 1))
        if column == knob and not findings.error_here:  # It must not hide the knob.
            column += 1 if error.position > timeline.position else -1
        canvas.write(0, 1 + column, "✗", WORDINGS[error.kind].ink, BOLD)
    of_all = f" of {timeline.length:,}"
    if not timeline.finished:
        of_all = f"{of_all}+" if timeline.position < timeline.length else ""
    canvas.right(0, f"step {timeline.position:,}{of_all} ", MUTED)
    return canvas


def draw_spread(
    returns: Sequence[float] | Floats, width: int, height: int, heading: str = "return"
) -> Canvas:
    """A histogram on its side, with a row for each return, or for each range of them."""
    canvas = Canvas(width, height)
    labels, counts = _bins(np.asarray(returns), max(height - 1, 2))
    x = max(len(heading), *map(len, labels)) + 1
    canvas.line(0, 0, [(heading.rjust(x - 1), MUTED), (" │", FAINT), ("episodes", MUTED)])
    room = width - x - len(f" {max(counts):,}") - 1
    for y, (label, count) in enumerate(zip(labels[::-1], counts[::-1], strict=True), 1):
        length = round(count / max(counts) * room)
        bar = "▆" * length or "▏"
        canvas.line(y, 0, [(label.rjust(x - 1), TEXT), (" ┤", FAINT)])
        if count:
            canvas.line(y, x + 1, [(bar, ACCENT), (f" {count:,}", TEXT)])
    return canvas


def _bins(returns: Floats, most: int) -> tuple[list[str], list[int]]:
    """The label and the count of each row, from the lowest return up. Ranges have round ends."""
    returns = returns.round(9)
    values, counts = np.unique(returns, return_counts=True)
    if len(values) <= most and len(set(labels := list(map(brief, values)))) == len(values):
        return labels, counts.tolist()
    for spacing in round_spacings((values[-1] - values[0]) / most):
        first, last = (math.floor(end / spacing + 1e-9) for end in (values[0], values[-1]))
        if last - first < most:
            break
    places = np.floor(returns / spacing + 1e-9) - first
    edges = [round_label(multiple * spacing, spacing) for multiple in range(first, last + 2)]
    labels = [f"[{low}, {high})" for low, high in pairwise(edges)]
    return labels, np.bincount(places.astype(int)).tolist()
