"""The command and the library in awkward places: shells, broken streams, full disks."""

import asyncio
import importlib.util
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import COMMAND, ROOT

import tui_dp

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="It needs bash and /dev/full.")

# A job that claims to be large, so that its loop is compiled.
LARGE_JOB = """
import numpy as np
from tui_dp.model.structure import longest_row
print(longest_row(10**7, np.array([0, 2, 7], np.uint32)))
"""


def shell(line, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
    return subprocess.run(["bash", "-c", f'"$0" {line}', COMMAND], text=True, **options)


@pytest.mark.parametrize(
    ("line", "status", "said"),
    [
        ("solve corner-grid >/dev/full", 2, "standard output cannot be written: No space"),
        ("--help >&-", 2, "standard output cannot be written"),
        ("export corner-grid --out a.csv >&- <&-", 0, "wrote a.csv"),
        ("export corner-grid --out a.csv 2>/dev/full", 0, ""),
        ("solve - <&-", 2, "standard input is empty"),
        ("solve nothing 2>&-", 2, ""),
    ],
)
def test_a_broken_stream_gives_one_line_at_most(line, status, said):
    result = shell(line)
    assert (result.returncode, result.stdout) == (status, "")
    assert said in result.stderr and result.stderr.count("\n") <= 1


def test_a_reader_that_has_left_ends_the_command_quietly():
    reading, writing = os.pipe()
    os.close(reading)
    result = shell("solve corner-grid", stdout=writing)
    os.close(writing)
    assert (result.returncode, result.stderr) == (141, "")


def python(code, **variables):
    command = [sys.executable, "-c", code]
    return subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)


def test_loops_run_plain_where_compiling_is_turned_off():
    assert python(LARGE_JOB, NUMBA_DISABLE_JIT="1").stdout == "5\n"


def test_a_compile_cache_that_cannot_be_written_is_done_without(tmp_path):
    no_room = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))"
    assert python(no_room + LARGE_JOB, NUMBA_CACHE_DIR=str(tmp_path)).stdout == "5\n"


async def test_show_in_a_pipe_says_that_it_needs_a_terminal():
    assert asyncio.get_running_loop()
    with pytest.raises(tui_dp.InputError, match="needs a terminal"):
        tui_dp.show("corner-grid")


def test_show_works_inside_a_running_event_loop():
    import pexpect

    code = """
import asyncio, tui_dp
async def main():
    tui_dp.show("corner-grid")
    await asyncio.sleep(0.001)
    print("the loop goes on")
asyncio.run(main())
"""
    child = pexpect.spawn(sys.executable, ["-c", code], timeout=120)
    child.expect("sweep 0")
    child.send("q")
    child.expect("the loop goes on")
    child.close()


def test_tab_completes_in_real_bash(tmp_path):
    import pexpect

    (tmp_path / "zigzag.txt").touch()
    path = f"{Path(COMMAND).parent}{os.pathsep}{os.environ['PATH']}"
    variables = os.environ | {"PATH": path, "TERM": "dumb", "HISTFILE": os.devnull}
    bash = pexpect.spawn("bash", ["--norc"], env=variables, timeout=120, encoding="utf-8")
    bash.sendline('eval "$(tui-dp completion bash)"')
    for typed, completed in [
        ("sol", "solve"),
        ("--vers", "--version"),
        ("solve gambler --gam", "solve gambler --gamma"),
        ("gambl", "gambler"),
        ("zig", "zigzag.txt"),
    ]:
        bash.send(f"tui-dp {typed}\t\x01printf '<%s>' \"\x05\"\n")  # Prints the line, unrun.
        bash.expect("<tui-dp (.*?) ?>")
        assert bash.match[1] == completed
    bash.close()


def test_a_copy_of_the_checkout_is_installed_afresh(tmp_path, monkeypatch):
    calls = []
    monkeypatch.setattr("subprocess.call", lambda command, **_: calls.append(command))
    monkeypatch.setattr("venv.create", lambda *_, **__: None)

    def installs(folder):
        spec = importlib.util.spec_from_file_location("start", folder / "start.py")
        spec.loader.exec_module(start := importlib.util.module_from_spec(spec))
        calls.clear()
        start.install("")
        return bool(calls)

    first = tmp_path / "first"
    (first / ".venv" / "bin").mkdir(parents=True)
    (first / ".venv" / "bin" / "python").touch()
    for name in ("start.py", "pyproject.toml"):
        shutil.copy(ROOT / name, first)
    assert installs(first) and not installs(first)
    second = shutil.copytree(first, tmp_path / "second")
    assert installs(second) and not installs(second)
