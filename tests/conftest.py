import gc
import io
import json
import sys
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import NamedTuple
from unittest.mock import Mock

import pytest

import tui_dp
from tui_dp.cli import main
from tui_dp.solvers.algorithms import BY_NAME

DATA = Path(__file__).parent / "data"
ROOT = Path(__file__).parents[1]
COMMAND = str(Path(sys.executable).with_name("tui-dp"))

gc.set_threshold(50_000)  # By default, a tenth of the tests' time goes on collecting garbage.


def optimisers():
    """The options for each row of the table of algorithms that finds the optimum."""
    for name, algorithm in BY_NAME.items():
        if algorithm.optimises and not algorithm.learning:
            yield {"algorithm": name}
            if len(algorithm.updates) > 1:
                yield {"algorithm": name, "update": "in-place"}
            for entry in algorithm.menu:
                if entry.evaluation:
                    yield {"algorithm": name, "evaluation": entry.evaluation}


OPTIMISERS = list(optimisers())
every_optimiser = pytest.mark.parametrize(
    "method", OPTIMISERS, ids=lambda m: "-".join(map(str, m.values()))
)


def strict(constant):
    raise ValueError(f"{constant} is not JSON")


class Result(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out, parse_constant=strict)


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Each test has its own folder and its own settings file."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TUI_DP_SETTINGS", str(tmp_path / "config" / "settings.yaml"))
    # A rollout moves only when a test moves it, however slow the machine is.
    monkeypatch.setattr("tui_dp.ui.state.STEP_SECONDS", 1e6)
    monkeypatch.setattr("tui_dp.ui.state.LONGEST_SECONDS", 1e9)
    monkeypatch.setenv("TERM", "xterm-256color")
    for name in ("NO_COLOR", "COLUMNS", "LINES"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def cli(monkeypatch):
    monkeypatch.setattr("tui_dp.cli.gc", Mock())
    monkeypatch.setattr("tui_dp.cli.SOLVING", ())  # This process goes on, so it puts nothing off.
    monkeypatch.setattr("locale.getencoding", lambda: "utf-8")

    def run(*words, encoding="utf-8", stdin=b""):
        out, err = (io.TextIOWrapper(io.BytesIO(), encoding, write_through=True) for _ in range(2))
        monkeypatch.setattr(sys, "argv", ["tui-dp", *map(str, words)])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        with redirect_stdout(out), redirect_stderr(err), pytest.raises(SystemExit) as ending:
            main()
        return Result(
            ending.value.code or 0, *(s.buffer.getvalue().decode(encoding) for s in (out, err))
        )

    return run


@pytest.fixture
def opened(tmp_path):
    """Load text or bytes as a file."""

    def load(contents, name="map.txt", **settings):
        path = tmp_path / name
        path.unlink(missing_ok=True)  # Some file systems wait for the disk when a file is emptied.
        path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
        return tui_dp.load(path, **settings)

    return load
