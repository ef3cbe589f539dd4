"""Maps in files, with one reader a format, and the bundled maps."""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

import tui_dp

from ..worlds import lakes, random_maze
from .settings import open_costs, open_lake, open_maze, open_yaml_map, reader


class MapFormat(NamedTuple):
    """A row of the table of formats. `open` has the settings that the format takes."""

    priority: int  # The more particular a format's signs are, the sooner it is asked.
    summary: str
    open: Callable[..., tui_dp.Environment] = open_maze
    hidden: bool = False


# Each is read by the module of the same name.
FORMATS = {
    "yaml-map": MapFormat(-4, "A map with its own legend.", open_yaml_map),
    "berkeley": MapFormat(-7, "Berkeley's grid world: a number is paid by the action exit."),
    "movingai": MapFormat(-7, "A MovingAI map, with four moves."),
    "hex-walls": MapFormat(-7, "A maze of rooms, each a hex digit for its walls."),
    "thin-walls": MapFormat(-8, "A maze of rooms, with thin walls between them."),
    "lake": MapFormat(-9, "A slippery lake of S, F, H and G tiles.", open_lake),
    "pacman": MapFormat(-9, "A Pacman layout."),
    "wall-masks": MapFormat(-9, "Bit masks of each room's sides.", hidden=True),
    "tiles": MapFormat(-10, "A maze of tiles."),
    "digits": MapFormat(-10, "A maze: 1 wall, 0 floor, 2 start, 3 goal."),
    "exits": MapFormat(-10, "Each number off the floor is an exit that pays once."),
    "costs": MapFormat(-10, "Each number is the cost of entering its cell.", open_costs),
    "rewards": MapFormat(-10, "Each number is the reward for entering its cell."),
}


def _legend(name: str, file: tui_dp.File) -> tui_dp.Legend | None:
    from .legends import legend_of
    from .options import MapOptions

    try:
        found = reader(name.replace("-", "_")).read(file, MapOptions.of(_places(file)))
    except tui_dp.InputError:
        found = None
    return legend_of(file, found, name if name in ("lake", "exits", "costs", "rewards") else None)


def _places(file: tui_dp.File) -> dict[str, Any]:
    from .options import ROLES

    return {key: file.settings.get(key) for key in (*ROLES, "lines", "legend")}


def _recognise(module: str, file: tui_dp.File) -> Any:
    if file.settings.get("legend") and FORMATS[module.replace("_", "-")].priority <= -9:
        return module == "tiles"
    return reader(module).recognise(file)


@tui_dp.hookimpl
def register_formats(register: tui_dp.RegisterFormat) -> None:
    for name, format in FORMATS.items():
        module = name.replace("-", "_")
        read = partial(format.open, module)
        read.__doc__ = format.summary
        recognise = partial(_recognise, module)
        legend = None if name == "yaml-map" else partial(_legend, name)
        register(name, read, (), recognise, format.priority, format.hidden, legend)


@tui_dp.hookimpl
def register_environments(register: tui_dp.Register) -> None:
    readers = {".txt": partial(open_maze, "tiles"), ".yaml": partial(open_yaml_map, "yaml_map")}
    for path in sorted(Path(import_module("tui_dp_maps").__path__[0]).iterdir()):
        if path.suffix in readers:
            file = tui_dp.File(path.name, path.read_bytes())
            bundled = partial(readers[path.suffix], file)
            bundled.__doc__ = file.data.decode().splitlines()[0].lstrip("# ")
            register(path.stem, bundled)


@tui_dp.hookimpl
def register_generators(register: tui_dp.Register) -> None:
    register("maze", random_maze.generate)
    register("lake", lakes.generate)
