"""Models in files, with one reader a format. A reader is imported only when it is needed."""

from __future__ import annotations

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from importlib import import_module
from typing import Any, Literal

import tui_dp


def _recognise(module: str, file: tui_dp.File) -> Any:
    return import_module(f"{__name__}.{module}").recognise(file)


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Parsing makes millions of lists and no cycles, and Python would search them over and over."""
    was_running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_running:
            gc.enable()


def _opened(module: str, file: tui_dp.File, *settings: Any) -> tui_dp.Environment:
    """What the module's `read` finds, with a note on it."""
    with _collector_paused():
        env, kind = import_module(f"{__name__}.{module}").read(file, *settings)
    size = f"{env.mdp.n_states:,} states and {env.mdp.n_actions:,} actions"
    return replace(env, notes=[f"read as {kind}, with {size}"])  # type: ignore[no-any-return]


def open_yaml(file: tui_dp.File) -> tui_dp.Environment:
    """A model with named states and actions."""
    return _opened("yaml_model", file)


def open_json(file: tui_dp.File) -> tui_dp.Environment:
    """Gymnasium's table, as json.dump(env.unwrapped.P) writes it, or an exported model."""
    return _opened("json_table", file)


def open_records(file: tui_dp.File) -> tui_dp.Environment:
    """A list of transitions in JSON or YAML, with the keys that a table has for columns."""
    return _opened("records", file)


def open_npz(file: tui_dp.File, order: Literal["SAS", "ASS"] | None = None) -> tui_dp.Environment:
    """NumPy arrays P and R, or an exported model.

    order: The axes of P, where its shape leaves doubt. pymdptoolbox uses ASS.
    """
    return _opened("arrays", file, order)


def open_transitions(file: tui_dp.File, columns: str | None = None) -> tui_dp.Environment:
    """A table with a row for each transition.

    columns: What they hold, if no header says: such as state,action,next,probability,reward.
    """
    return _opened("transitions", file, columns)


def open_transition_lines(file: tui_dp.File) -> tui_dp.Environment:
    """IIT Bombay's form, with a line for each transition."""
    return _opened("transition_lines", file)


def _is_archive(file: tui_dp.File) -> bool:
    return file.data.startswith(b"PK\x03\x04")


@tui_dp.hookimpl
def register_formats(register: tui_dp.RegisterFormat) -> None:
    def signs(module: str) -> Any:
        return partial(_recognise, module)

    register("npz", open_npz, recognise=_is_archive, priority=-1)
    register("foreign", partial(_opened, "foreign"), (), signs("foreign"), priority=-2, hidden=True)
    register("table", open_json, recognise=signs("json_table"), priority=-3)
    register("records", open_records, recognise=signs("records"), priority=-3)
    register("yaml-model", open_yaml, recognise=signs("yaml_model"), priority=-4)
    register("transition-lines", open_transition_lines, (), signs("transition_lines"), priority=-5)
    register("transitions", open_transitions, recognise=signs("transitions"), priority=-6)
