"""Compiled loops on disk follow their source."""

import importlib
import subprocess
import sys
from pathlib import Path

import pytest

from tui_dp.base.compile_later import compiling_later
from tui_dp.base.kernel import ALWAYS_LARGE, Kernel

PARTS = """
from typing import NamedTuple
import numpy as np
from tui_dp.base.kernel import helper

FACTOR, OFFSET, TABLE = 2, 100, np.array([0])

class Pair(NamedTuple):
    first: int
    second: int

@helper
def inner(x, extra=0):
    return FACTOR * x + extra + TABLE[0]

@helper
def outer(x):
    return inner(x) + 10

def unrelated():
    return "before"

GIVEN = Pair(1, 3)
"""
LOOP = """
import parts
from parts import outer
from tui_dp.base.kernel import Kernel

@Kernel
def loop(pair):
    return outer(pair.first) + parts.OFFSET
"""


@pytest.fixture
def run(monkeypatch, tmp_path):
    """Imports the two files afresh. Gives the loop's result, and whether it came from the disk."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr(Kernel, "spent", 1.0)
    monkeypatch.setattr("numba.config.CACHE_DIR", "")
    Path("loops.py").write_text(LOOP)

    def run(parts):
        Path("parts.py").write_text(parts)
        importlib.invalidate_caches()
        try:
            loop = importlib.import_module("loops").loop
            return loop(ALWAYS_LARGE, sys.modules["parts"].GIVEN), any(
                loop.compiled.stats.cache_hits
            )
        finally:
            del sys.modules["loops"], sys.modules["parts"]

    return run


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("+ 10", "+ 20", 122),
        ("FACTOR * x", "FACTOR - x", 111),
        ("= 2, 100", "= 5, 100", 115),
        ("= 2, 100", "= 2, 200", 212),
        ("[0])", "[7])", 119),
        ("extra=0", "extra=4", 116),
        ("first: int\n    second", "second: int\n    first", 116),
        ("Pair", "Couple", 112),
    ],
)
def test_a_loop_is_compiled_again_when_anything_in_it_changes(run, old, new, expected):
    assert run(PARTS) == (112, False)
    assert run(PARTS.replace(old, new)) == (expected, False)


def test_a_loop_is_not_compiled_again_for_a_change_that_it_does_not_use(run):
    run(PARTS)
    assert run("\n\n" + PARTS.replace("before", "after")) == (112, True)


def test_an_outdated_loop_is_deleted_and_a_damaged_one_is_replaced(run):
    run(PARTS.replace("+ 10", "+ 20"))
    run(PARTS)
    (index,) = Path("__pycache__").glob("*.nbi")
    index.write_bytes(b"")
    assert [run(PARTS), run(PARTS)] == [(112, False), (112, True)]


def test_loops_run_without_a_cache_if_numba_renames_its_private_parts(run, monkeypatch):
    from numba.core.caching import Cache

    original = Cache.__init__

    def renaming(self, function):
        original(self, function)
        self._index = vars(self).pop("_cache_file")

    monkeypatch.setattr(Cache, "__init__", renaming)
    assert [run(PARTS), run(PARTS)] == [(112, False), (112, False)]


def test_a_command_leaves_a_brief_loop_for_another_process_to_compile(run, monkeypatch, tmp_path):
    started, start = [], subprocess.Popen
    monkeypatch.setattr(subprocess, "Popen", lambda *a, **k: started.append(start(*a, **k)))
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    Path("parts.py").write_text(PARTS)
    loop, given = importlib.import_module("loops").loop, sys.modules["parts"].GIVEN
    with pytest.raises(SystemExit), compiling_later():  # as `check` ends
        assert loop(1000, given) == 112
        raise SystemExit(1)
    assert not loop.compiled
    assert [process.wait() for process in started] == [0]
    with compiling_later():
        assert loop(1000, given) == 112
    assert loop.compiled.stats.cache_hits
    assert len(started) == 1
    del sys.modules["loops"], sys.modules["parts"]
