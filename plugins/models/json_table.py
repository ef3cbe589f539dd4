"""Gymnasium's table as JSON, and exported models."""

import json
import re
from itertools import pairwise

import tui_dp


def recognise(file: tui_dp.File) -> bool:
    """It opens with three levels of lists or dicts, or has the key of our own exports."""
    key = r'\s*"[^"]*"\s*:\s*'
    row = rf"\{{({key}null\s*,)*({key}\[\s*[\[\]]|\s*\}})"  # An action may be null, by mistake.
    table = rf"\s*(\{{{key}|\[)\s*({row}|\[\s*\[\s*\[)"
    return bool(
        re.match(r"(?:\s*(?://|```).*)*+" + table, file.text)
        or ('"tui_dp_' in file.text and re.search(r'"tui_dp_(model|result)"', file.text))
    )


def read(file: tui_dp.File) -> tuple[tui_dp.Environment, str]:
    """The environment, and what the file was taken for."""

    def once_each(pairs: list[tuple[str, object]]) -> dict[str, object]:
        if len(entries := dict(pairs)) < len(pairs):
            keys = sorted(key for key, _ in pairs)
            raise file.error(
                f"the key {next(a for a, b in pairwise(keys) if a == b)!r} is given twice."
            )
        return entries

    try:
        data = json.loads(file.text, object_pairs_hook=once_each)
    except json.JSONDecodeError as error:
        raise file.error(f"this is not JSON: {error.msg}.", error.lineno, error.colno) from None
    except RecursionError:
        raise file.error("this JSON is nested too deeply.") from None
    about = data.get("about") if isinstance(data, dict) else None  # It may be a state's name.
    if isinstance(about, dict) and "tui_dp_model" in about:
        return tui_dp.unpack(data), "an exported model"
    if isinstance(data, dict) and "tui_dp_result" in data:
        raise file.error("this holds a result. To export the model itself, add --model.")
    return tui_dp.Environment(tui_dp.MDP.from_table(data)), "a transition table"
