"""JSON and YAML that list transitions as records. Of other shapes, only a grid is a map."""

import json
import re
from typing import Any

import tui_dp
from tui_dp import Row

from ..reading.margins import setting_named
from . import json_table
from .text_table import TextTable, checked_table, is_header
from .transitions import environment

RULES = ("gamma", "horizon", "step_limit")
# Keys that change nothing in the model: words about it, lists of its names, a solver's settings.
HARMLESS = re.compile(
    r"_.*|name|title|description|comments?|notes?|author|version|date|id|source"
    r"|(n|num)?_?(states|actions)|sweeps|\w*iterations|epsilon|theta|tolerance",
    re.IGNORECASE,
)
TERMINAL = re.compile(r"(terminal|absorbing)s?_?(states?)?", re.IGNORECASE)
GRID = re.compile(
    r"grid|map|maze|laby|desc|layout|board|field|terrain|tile|cell|world|level|lake|rows|matrix"
    r"|data|reward|cost"
)


def _parsed(file: tui_dp.File) -> tuple[str, Any] | None:
    """The language and the contents of a file that has keys. Raises InputError if it is broken."""
    text = file.text
    if text.lstrip().startswith(("{", "[")):
        if re.match(r"\s*\{.*\}\s*\n\s*\{", text):  # JSON Lines has a record on each line.
            text = "[" + re.sub(r"\}(?=\s*\n\s*\{)", "},", text) + "]"
        try:
            return ("JSON", json.loads(text, parse_float=str)) if "{" in text else None
        except json.JSONDecodeError as error:
            raise file.error(f"this is not JSON: {error.msg}.", error.lineno) from None
        except (ValueError, RecursionError):
            raise file.error("this JSON is nested too deeply, or has an enormous number.") from None
    is_yaml_list = file.suffix in (".yaml", ".yml") and re.search(r"(?m)^- ", text)
    if is_yaml_list or re.search(r"(?m)^ {0,4}- +\{?\w\w+: ", text[:20_000]):
        from ..reading.yaml_tree import document

        return "YAML", document(file).value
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
    try:
        if not (parsed := _parsed(file)):
            return False
    except tui_dp.InputError:  # It may be Python, or a map with a list among its notes.
        return is_header(list(dict.fromkeys(re.findall(r"""(\w+)["']? *:""", file.text[:500]))))
    top = parsed[1] if isinstance(parsed[1], dict) else {"": parsed[1]}
    if any(map(_are_records, top.values())) or "" in top:
        return True
    is_flat = not any(isinstance(value, dict) for value in top.values())
    grids = [GRID.search(key.lower()) for key, value in top.items() if _are_rows(value)]
    is_grid = is_flat and len(grids) == 1 and grids[0] and file.text.count("{") == 1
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
            "with the keys state, action, next, probability and reward, or a YAML model. If some "
            "of its lines hold a grid, name them, as in --set lines=2-9."
        )
    records: list[dict[str, Any]] = top.pop(lists[0])
    rules, terminal, skipped = dict[str, Any](), list[Any](), list[str]()
    for key, value in top.items():
        if (rule := setting_named(key) or key) in (*RULES, "start") and rule not in rules:
            rules[rule] = value
        elif TERMINAL.fullmatch(key):
            terminal += value if isinstance(value, list) else [value]
        elif HARMLESS.fullmatch(key):
            skipped.append(key)
        else:
            raise file.error(
                f"the key {key[:30]!r} may be a part of the model, but is not known. If it is only "
                "a note, put _ before it."
            )
    start = rules.pop("start", None)
    keys = list(dict.fromkeys(key for record in records for key in record))
    rows = [[*map(record.get, keys), *rules.values()] for record in records]
    cells = [Row(0, ["" if cell is None else str(cell) for cell in row]) for row in rows]
    table: TextTable = checked_table(file, [*keys, *rules], cells, 0)
    for state in set(map(str, terminal)) & set(table.without_actionless_rows().cells("state")):
        raise file.error(f"the state {state[:30]!r} is called terminal, but has transitions.")
    remark = f"; skipped {', '.join(skipped)}" if skipped else ""
    return environment(table, {}, start), f"{language} records of transitions{remark}"
