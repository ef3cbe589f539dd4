"""Timing two things side by side."""

import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

TUI_DP = str(Path(sys.executable).with_name("tui-dp"))
REPEAT_SECONDS = 0.5
FEWEST_RUNS = 4  # The first few may compile.


def timed(call, *args, **options):
    """The seconds that a call takes, and its result."""
    began = time.perf_counter()
    result = call(*args, **options)
    return time.perf_counter() - began, result


def seconds(call):
    return timed(call)[0]


def best_of(timer):
    """The least time that a timer gives in about half a second, or in a few runs if it is slow."""
    times, deadline = [], time.monotonic() + REPEAT_SECONDS
    while len(times) < FEWEST_RUNS or time.monotonic() < deadline:
        times.append(timer())
    return min(times)


def side_by_side(ours, theirs, rounds):
    """The medians of two timers that take turns, after a round to warm up."""
    times = [(ours(), theirs()) for _ in range(rounds + 1)][1:]
    return tuple(map(statistics.median, zip(*times, strict=True)))


def process(*command):
    """The seconds and the peak megabytes of a command."""
    began = time.perf_counter()
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = status
    if status:
        raise SystemExit(f"{command} failed")
    return time.perf_counter() - began, usage.ru_maxrss / (
        2**20 if sys.platform == "darwin" else 2**10
    )


def compare(what, ours, other, theirs):
    print(
        f"{what}: {ours * 1000:.2f} ms; {other}: {theirs * 1000:.2f} ms; ratio {ours / theirs:.3g}",
        flush=True,
    )
