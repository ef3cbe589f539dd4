"""Maps in files, and the bundled maps.

`lines` says what each line of a file is, and `sheet` makes a rectangle of the rows. `formats` holds
what symbols mean by custom. `maze` adds what the user says, and builds the world or asks.
"""

from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

import tui_dp

from ..worlds import lakes, random_maze
from .settings import open_costs, open_lake, open_maze, open_yaml_map

SUMMARIES = {
    "berkeley": "Berkeley's grid world: a number is paid by the action exit.",
    "movingai": "A MovingAI map, with four moves.",
    "hex-walls": "A maze of rooms, each a hex digit for its walls.",
    "thin-walls": "A maze of rooms, with thin walls between them.",
    "lake": "A slippery lake of S, F, H and G tiles.",
    "pacman": "A Pacman layout.",
    "tiles": "A maze of tiles.",
    "digits": "A maze: 1 wall, 0 floor, 2 start, 3 goal.",
    "exits": "Each number off the floor is an exit that pays once.",
    "costs": "Each number is the cost of entering its cell.",
    "rewards": "Each number is the reward for entering its cell.",
}
OPENERS: dict[str, Any] = {"lake": open_lake, "costs": open_costs}  # Others take a maze's settings.


def _lazily(module: str, function: str, *arguments: Any) -> Any:
    """A reader is imported only when there is a file to read."""
    return getattr(import_module(f"{__name__}.{module}"), function)(*arguments)


@tui_dp.hookimpl
def register_formats(register: tui_dp.RegisterFormat) -> None:
    register("yaml-map", open_yaml_map, (), partial(_lazily, "yaml_map", "recognise"), priority=-4)
    for name, summary in SUMMARIES.items():
        read = partial(OPENERS.get(name, open_maze), name)
        read.__doc__ = summary
        recognise = partial(_lazily, "formats", "is_in", name)
        legend = partial(_lazily, "formats", "legend_of")
        register(name, read, (), recognise, priority=-10, legend=legend)


@tui_dp.hookimpl
def register_environments(register: tui_dp.Register) -> None:
    readers: dict[str, Any] = {".txt": partial(open_maze, "tiles"), ".yaml": open_yaml_map}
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
