"""A new plugin package."""

import importlib.util
import keyword
import re
from collections.abc import Container
from pathlib import Path
from string import Template

from ..base.errors import InputError
from .files import expanded, write_text

FILES = {
    "pyproject.toml": """\
[build-system]
requires = ["setuptools>=68"]
build-backend = "setuptools.build_meta"

# tui-dp is not on PyPI, so it is not listed as a dependency. Install this package beside it.
[project]
name = "tui-dp-$name"
version = "0.1.0"
requires-python = ">=3.11"

[project.entry-points.tui_dp]
$module = "$module"

[tool.setuptools]
py-modules = ["$module"]

[tool.pytest.ini_options]
pythonpath = ["."]
""",
    "$module.py": '''\
import tui_dp


def build(length: int = 5, grip: float = 0.9) -> tui_dp.Environment:
    """Walk to the door on a wet floor.

    length: The cells before the door.
    grip: The chance that a step does not slip.
    """
    if length < 1:
        raise tui_dp.InputError("length must be at least 1.")

    def outcomes(cell: int, action: str):
        ahead = max(cell - 1, 0) if action == "left" else cell + 1
        # Probability, next state, reward, and whether the episode ends.
        yield grip, ahead, -1.0, ahead == length
        yield 1 - grip, cell, -1.0, False

    mdp = tui_dp.MDP.explore(0, ["left", "right"], outcomes)
    door = {(0, length): tui_dp.Tile("door", "D", "goal")}
    layout = tui_dp.Grid.of(mdp, lambda cell: (0, cell), door)
    return tui_dp.Environment(mdp, gamma=1, layout=layout, success=lambda cell, _: cell == length)


@tui_dp.hookimpl
def register_environments(register):
    register("$name", build)
''',
    "test_$module.py": """\
import pytest

import tui_dp
from $module import build


def test_the_model_has_no_faults():
    assert tui_dp.check_environment(build).faults == []


def test_each_cell_takes_one_over_grip_steps():
    assert tui_dp.solve(build(length=3, grip=0.5)).start_value == pytest.approx(-6)
""",
    "README.md": """\
# $name

An environment for tui-dp. Run it as it is with `tui-dp $module.py`. To have it in `tui-dp list`,
run `pip install -e .` where tui-dp is installed. Test it with `pytest`.
""",
}


def scaffold(folder: Path, taken: Container[str]) -> Path:
    """Gives the path of the plugin's module. Its environment needs a name that is not `taken`."""
    folder = expanded(folder)
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} already exists, and is not an empty folder.")
    name = "-".join(re.findall("[a-z0-9]+", folder.resolve().name.lower())) or "world"
    if name in taken:
        raise InputError(f"there is already an environment called {name!r}. Choose another name.")
    module = name.replace("-", "_")
    if not module.isidentifier() or keyword.iskeyword(module) or importlib.util.find_spec(module):
        module = f"env_{module}"
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{folder} cannot be made: {error.strerror}.") from None
    for file, text in FILES.items():
        path, contents = (
            Template(each).substitute(name=name, module=module) for each in (file, text)
        )
        write_text(folder / path, contents, replace=False)
    return folder / f"{module}.py"
