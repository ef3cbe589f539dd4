"""JSON and YAML that list transitions as records. Of other shapes, only a grid is a map."""

import json
import re
from typing import Any

import tui_dp
from tui_dp import Row

from ..reading.margins import TELLING
from . import json_table
from .text_table import TextTable, checked_table, columns_named, is_header
from .transitions import environment

RULES = ("gamma", "horizon", "step_limit")


def _parsed(file: tui_dp.File) -> tuple[str, Any] | None:
    """The language and the contents of a file that has keys, and is valid."""
    try:
        if file.text.lstrip().startswith(("{", "[")):
            return ("JSON", json.loads(file.text, parse_float=str)) if "{" in file.text else None
        is_yaml_list = file.suffix in (".yaml", ".yml") and re.search(r"(?m)^- ", file.text)
        if is_yaml_list or re.search(r"(?m)^ {0,4}- +\{?\w\w+: ", file.text[:20_000]):
            from ..reading.yaml_tree import document

            return "YAML", document(file).value
    except (ValueError, RecursionError):
        pass
    return None


def _are_records(value: Any) -> bool:
    is_list = isinstance(value, list) and value and all(isinstance(each, dict) for each in value)
    return bool(is_list) and is_header(list(value[0]))


def _are_rows(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], str | list)


def recognise(file: tui_dp.File) -> bool:
    """It has keys, and is no YAML model, no table of Gymnasium's, and no grid with its settings."""
    if json_table.recognise(file) or re.search(r"(?m)^(map:|states:\s*\n +[^-\s])", file.text):
        return False
    if not (parsed := _parsed(file)):
        return False
    top = parsed[1] if isinstance(parsed[1], dict) else {"": parsed[1]}
    if any(map(_are_records, top.values())) or "" in top:
        return True
    is_flat = not any(isinstance(value, dict) for value in top.values())
    is_grid = is_flat and sum(map(_are_rows, top.values())) == 1 and file.text.count("{") == 1
    is_model = isinstance(top.get("states"), dict) and '"to"' in file.text
    return parsed[0] == "JSON" and not (is_grid or is_model)


def read(file: tui_dp.File) -> tuple[tui_dp.Environment, str]:
    """The environment, and what the file was taken for. Raises InputError for any other shape."""
    language, contents = _parsed(file) or ("text", None)
    top: dict[str, Any] = dict(contents) if isinstance(contents, dict) else {"": contents}
    lists = [key for key, value in top.items() if _are_records(value)]
    if len(lists) != 1:
        raise file.error(
            f"this is {language} of a shape that tui-dp does not know. It reads a list of records "
            "with the keys state, action, next, probability and reward, or a YAML model."
        )
    records: list[dict[str, Any]] = top.pop(lists[0])
    start = top.pop("start", None)
    rules = {key: top.pop(key) for key in list(top) if columns_named([key])[0] in RULES}
    for key in filter(lambda key: TELLING.search(key.lower()), top):
        raise file.error(f"the key {key!r} seems to be a part of the model, but is not known.")
    keys = list(dict.fromkeys(key for record in records for key in record))
    rows = [[*map(record.get, keys), *rules.values()] for record in records]
    cells = [Row(0, ["" if cell is None else str(cell) for cell in row]) for row in rows]
    table: TextTable = checked_table(file, [*keys, *rules], cells, 0)
    skipped = f"; skipped {', '.join(top)}" if top else ""
    return environment(table, {}, start), f"{language} records of transitions{skipped}"
