"""What `vary` found, as plain data and as files."""

import csv
import io
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

from ..base.errors import unknown
from ..base.progress import report
from ..host.files import writing
from ..host.settings import spelt
from ..results.vary.search import PRECISION
from ..results.vary.setting import is_number
from ..results.vary.switch import Switch
from ..results.vary.variation import Variation, VariationRow
from .files import PICTURES
from .record import as_json, finite, names
from .tables import spreadsheet_text
from .variation_words import (
    change_words,
    has_odds,
    heading,
    outcomes,
    search_words,
    switch_words,
    work,
)

VERSION = 1
FEW_SWITCHES = 8  # Up to this many are each described beneath a figure.
SUFFIXES = (".json", ".csv", *PICTURES)


def export_variation(find: Callable[[], Variation], path: Path, replace: bool) -> Variation:
    """Call `find` once the file is known to be free, and write its result. Raises InputError."""
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        raise unknown("kind of file", suffix, SUFFIXES)
    with writing(path, replace) as stream:
        variation = find()
        if suffix == ".json":
            stream.write(as_json(variation_record(variation)).encode() + b"\n")
        elif suffix == ".csv":
            _write_csv(stream, variation)
        else:
            stream.write(_figure(variation, suffix[1:]))
    return variation


def variation_record(variation: Variation) -> dict[str, Any]:
    """What `vary --json` prints."""
    env, method = variation.env, variation.method
    first = next(row for row in variation.rows if row.error is None)
    return {
        "tui_dp_variation": VERSION,
        "environment": env.source or env.name,
        "settings": {k: _plain(v) for k, v in env.settings.items() if k != variation.name},
        "name": variation.name,
        "gamma": variation.gamma,
        "algorithm": method.algorithm,
        **method.criterion_options,
        "costs": env.costs,
        "approximation": variation.approximation,
        "defines_win": env.defines_win,
        "states": names(first.states),
        "actions": names(first.actions),
        "rows": [_row_record(row, first) for row in variation.rows],
        "switches": [_switch_record(switch) for switch in variation.switches],
        "search": {
            "between": variation.between,
            "spacing": variation.spacing,
            "precision": PRECISION if variation.between == "numbers" else None,
            "extra_solves": variation.extra_solves,
            "max_solves": variation.max_solves,
            "reached_limit": variation.reached_limit,
            "complete": variation.complete,
            "words": " ".join(search_words(variation)),
        },
    }


def _plain(value: Any) -> Any:
    return value if isinstance(value, int | float | str | None) else spelt(value)


def _row_record(row: VariationRow, first: VariationRow) -> dict[str, Any]:
    record = {"value": _plain(row.value), "sweeps": row.sweeps, "error": row.error}
    if first.gain is not None:
        record["gain"] = row.gain
    if row.policy is None or row.start_value is None or row.success_probability is None:
        return record | dict.fromkeys(("start_value", "success_probability", "policy"))
    record |= {
        "start_value": finite(row.start_value),
        "success_probability": finite(float(row.success_probability)),
        "policy": [None if action < 0 else action for action in row.policy.tolist()],
        "shortfall": row.shortfall,
    }
    for key, own, usual in (
        ("states", row.states, first.states),
        ("actions", row.actions, first.actions),
    ):
        if own is not usual and list(own) != list(usual):
            record[key] = names(own)
    return record


def _switch_record(switch: Switch) -> dict[str, Any]:
    return {
        "at": _plain(switch.at),
        "states": switch.states,
        "changes": [dict(zip(c._fields, names(c), strict=True)) for c in switch.changes],
        "low": _plain(switch.low),
        "high": _plain(switch.high),
        "located": switch.located,
    }


def _write_csv(stream: IO[bytes], variation: Variation) -> None:
    """One table, whose first column tells the rows from the switches."""

    def cell(value: Any) -> Any:
        return value if is_number(value) else spreadsheet_text(spelt(value))

    env, text = variation.env, io.StringIO()
    start = "start_cost" if env.costs else "start_value"
    headings = ["kind", "value", start, "success_probability", "sweeps", "low", "high", "note"]
    headings += ["gain"] if variation.method.kind.relative else []
    headings += ["approximation"] if variation.approximation else []
    writer = csv.DictWriter(text, headings, extrasaction="ignore")
    writer.writeheader()
    for row in variation.rows:
        writer.writerow(
            {
                "kind": "row",
                "value": cell(row.value),
                start: row.start_value,
                "success_probability": None if variation.approximation else row.success_probability,
                "sweeps": row.sweeps,
                "note": spreadsheet_text(row.error or row.shortfall or ""),
                "gain": row.gain,
                "approximation": spreadsheet_text(variation.approximation),
            }
        )
    for switch in variation.switches:
        writer.writerow(
            {
                "kind": "switch" if switch.located else "switches not located",
                "value": cell(switch.at),
                "low": cell(switch.low),
                "high": cell(switch.high),
                "note": spreadsheet_text("; ".join(map(change_words, switch.changes))),
            }
        )
    # Without the mark, Excel takes the file for a legacy encoding.
    stream.write(text.getvalue().encode("utf-8" if text.getvalue().isascii() else "utf-8-sig"))


def _figure(variation: Variation, kind: str) -> bytes:
    from ..figures.variation import Chart, variation_file

    report("drawing the figure")
    rows, switches = variation.rows, variation.switches
    curves: dict[str, list[Any]] = dict([outcomes(variation)])
    if has_odds(variation):
        curves["chance of success"] = [row.success_probability for row in rows]
    curves |= work(variation)
    labels = None
    places = [row.value for row in rows]
    lines = [switch.at for switch in switches if switch.located]
    if variation.between == "nothing" and not all(map(is_number, places)):
        labels, places = [spelt(value) for value in places], list(range(len(rows)))
        steps = [(spelt(switch.low), spelt(switch.high)) for switch in switches]
        lines = [at - 0.5 for at in places[1:] if (labels[at - 1], labels[at]) in steps]
    described = switches if len(switches) <= FEW_SWITCHES else []
    chart = Chart(
        title=heading(variation),
        name=variation.name,
        places=places,
        labels=labels,
        curves=curves,
        switches=lines,
        policy="the first step's optimal policy" if variation.has_horizon else "the optimal policy",
        notes=[switch_words(variation, switch) for switch in described],
        crowded=[(switch.low, switch.high) for switch in switches if not switch.located],
        refused=[at for at, row in zip(places, rows, strict=True) if row.error],
    )
    return variation_file(chart, kind)
