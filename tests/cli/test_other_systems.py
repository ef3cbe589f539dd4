"""What differs on macOS and Windows, as far as it can be tried anywhere."""

import os
import signal
import subprocess
import sys

import pytest

from tui_dp import Reading


@pytest.mark.parametrize(
    ("value", "posix", "windows"),
    [
        ("2-4", "2-4", "2-4"),
        ("my track.txt", "'my track.txt'", '"my track.txt"'),
        ("|", "'|'", '"|"'),
        (r"C:\maps\a.txt", r"'C:\maps\a.txt'", r"C:\maps\a.txt"),
    ],
)
def test_a_suggested_setting_is_quoted_for_the_systems_shell(monkeypatch, value, posix, windows):
    for system, word in (("darwin", posix), ("win32", windows)):
        monkeypatch.setattr(sys, "platform", system)
        assert Reading({"key": value}).options == f"--set key={word}"


@pytest.mark.skipif(not hasattr(os, "killpg"), reason="Windows has no groups of processes")
def test_without_linuxs_signal_a_function_and_its_children_still_end_with_the_parent():
    code = """
import subprocess, sys
from tui_dp.homework.running import child
sleeper = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(20); print('alive')"])
sys.platform = "darwin"
child._end_with_parent(sys.stdin.buffer)
sleeper.wait()
"""
    command = [sys.executable, "-c", code]
    ended = subprocess.run(command, input=b"", capture_output=True, start_new_session=True)
    assert (ended.returncode, ended.stdout) == (-signal.SIGKILL, b"")
