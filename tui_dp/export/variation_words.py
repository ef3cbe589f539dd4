"""What `vary` found, as lines of text."""

from collections.abc import Hashable, Iterator
from itertools import groupby
from typing import Any

from ..base.columns import aligned
from ..base.text import at_most, counted, printable
from ..host.settings import spelt
from ..results.vary.switch import Change, Switch
from ..results.vary.variation import Variation, VariationRow
from ..scene.titles import settings_words
from ..scene.words import percent

MOST_CHANGES = 3  # on the line of one switch
LONG_TABLE, BRIEF_TABLE = 21, 11  # Of more rows than the first, the second are printed.
DIGITS = 6


def heading(variation: Variation) -> str:
    """One line that names the environment, the method and gamma."""
    parts = [variation.title, settings_words(variation.env, variation.name), str(variation.method)]
    if variation.gamma is not None and variation.method.kind.has_gamma:
        parts.append(f"γ {variation.gamma:g}")
    if variation.approximation:
        parts.append(f"an approximation: {variation.approximation}")
    return printable(" · ".join(filter(None, parts)))


def outcomes(variation: Variation) -> tuple[str, list[float | None]]:
    """The number that judges each row, with its name. Under the average, that is the gain."""
    rows, costs = variation.rows, variation.env.costs
    if variation.method.kind.relative:
        return "average cost" if costs else "gain", [row.gain for row in rows]
    return "start cost" if costs else "start value", [row.start_value for row in rows]


def has_odds(variation: Variation) -> bool:
    """The real odds of an approximation are not known."""
    return variation.env.defines_win and not variation.approximation


def work(variation: Variation) -> dict[str, list[int | None]]:
    """Each row's sweeps or episodes, under that name, unless they only repeat a varied horizon."""
    counts = [row.sweeps for row in variation.rows]
    is_horizon = variation.name == "horizon"
    if all(r.sweeps is None or (is_horizon and r.sweeps == r.value) for r in variation.rows):
        return {}
    return {f"{variation.method.definition.unit}s": counts}


def variation_lines(variation: Variation) -> list[str]:
    """The switches, a brief table of the rows, and how finely the switches were searched for."""
    lines = [heading(variation), "", *switch_lines(variation), "", *_table(variation)]
    if troubles := list(_troubles(variation)):
        lines += ["", *troubles]
    return [*lines, "", *search_words(variation)]


def _table(variation: Variation) -> list[str]:
    rows, (title, numbers) = variation.rows, outcomes(variation)
    columns = [
        [variation.name, *(_value(row.value) for row in rows)],
        [title, *("no answer" if number is None else f"{number:.8g}" for number in numbers)],
    ]
    if has_odds(variation):
        columns.append(["success", *(_chance(row.success_probability) for row in rows)])
    for unit, counts in work(variation).items():
        columns.append([unit, *("" if count is None else f"{count:,}" for count in counts)])
    headings, *cells = zip(*columns, strict=True)
    notes = []
    if len(rows) > LONG_TABLE:
        cells = [cells[(len(rows) - 1) * step // (BRIEF_TABLE - 1)] for step in range(BRIEF_TABLE)]
        notes = [f"({BRIEF_TABLE} of {len(rows):,} rows; --out FILE.csv or --json gives them all)"]
    return aligned([headings, *cells], right=range(len(columns))) + notes


def _chance(chance: float | None) -> str:
    if chance is None:
        return ""
    return percent(chance) if chance >= 0 else "unknown"


def _value(value: Any) -> str:
    return f"{value:.12g}" if isinstance(value, float) else printable(spelt(value))


def _troubles(variation: Variation) -> Iterator[str]:
    """A line for each run of rows that have no answer or fell short, with the first's reason."""

    def trouble(row: VariationRow) -> str:
        if row.error:
            return "No answer"
        return "The algorithm fell short" if row.shortfall else ""

    for words, run in groupby(variation.rows, trouble):
        first, *rest = run
        if words:
            where = f"{variation.name} = {_value(first.value)}"
            more = f" and the next {counted(len(rest), 'value')}" if rest else ""
            yield f"{words} at {where}{more}: {first.error or first.shortfall}"


def switch_lines(variation: Variation) -> list[str]:
    """How often the policy switches, and a line for each time."""
    switches = variation.switches
    if not switches:
        return ["No switch of the optimal policy was found."]
    places = [_place(variation, switch) for switch in switches]
    width = max(map(len, places))
    lines = [f"{_how_often(variation)}:"]
    for place, switch in zip(places, switches, strict=True):
        lines.append(f"  {place:>{width}}  {_changes(switch)}")
    return lines


def switch_words(variation: Variation, switch: Switch) -> str:
    """Where one switch is, and what changes there."""
    return f"{_place(variation, switch)}, {_changes(switch)}"


def _how_often(variation: Variation) -> str:
    switches = variation.switches
    times = {1: "once", 2: "twice"}.get(len(switches), counted(len(switches), "time"))
    least = "" if variation.complete else "at least "
    first_step = " for the first step" if variation.has_horizon else ""
    return f"The optimal policy{first_step} switches {least}{times}"


def _changes(switch: Switch) -> str:
    changes = [change_words(change) for change in switch.changes[:MOST_CHANGES]]
    if rest := len(switch.changes) - len(changes):
        changes.append(f"and {rest:,} more")
    return "; ".join(changes)


def _place(variation: Variation, switch: Switch) -> str:
    if not switch.located:
        return f"between {_value(switch.low)} and {_value(switch.high)}"
    if variation.between != "numbers":
        return f"from {_value(switch.low)} to {_value(switch.high)}"
    # Six decimals, or six digits if that is more.
    words = f"{switch.at:.{DIGITS}f}" if abs(switch.at) >= 0.1 else f"{switch.at:.{DIGITS}g}"
    if abs(switch.at) >= 10:
        words = f"{switch.at:.{DIGITS + 1}g}"
    doubt = switch.high - switch.low
    if doubt > 10.0**-DIGITS * max(abs(switch.at), variation.spacing or 0):
        words += f" ± {at_most(doubt)}"
    return f"at {words}"


def change_words(change: Change) -> str:
    """One state, with its old action and its new one."""
    return f"state {_name(change.state)}: {_name(change.before)} → {_name(change.after)}"


def _name(name: Hashable) -> str:
    return printable(",".join(map(str, name)) if isinstance(name, tuple) else name)


def search_words(variation: Variation) -> list[str]:
    """How finely the switches were searched for, a sentence to a line."""
    values = counted(len(variation.rows), "value")
    if variation.between == "nothing":
        return [f"Compared {values}, each with the next, and nothing between them."]
    if variation.complete:
        count = variation.rows[-1].value - variation.rows[0].value + 1
        return [f"Searched all {count:,} whole numbers."]
    lines = [
        f"Searched {values} at most {variation.spacing:g} apart, and "
        f"{variation.extra_solves:,} more between them.",
        "A switch there and back within one such step may be missed.",
    ]
    if variation.reached_limit:
        limit = counted(variation.max_solves, "more solve")
        lines.append(f"The search is not complete: it would pass its limit of {limit}.")
        lines.append("Narrow the range, or raise --max-solves.")
    return lines
