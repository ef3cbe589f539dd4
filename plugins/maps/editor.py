"""A grid world that can be painted on and saved."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

import tui_dp

from ..worlds import dynamics, painting
from ..worlds.world import World

if TYPE_CHECKING:
    from .saving.cells import Replacement

YAML_SUFFIXES = (".yaml", ".yml")


class Found(NamedTuple):
    """What a format finds in a file, and how it writes an edited world back."""

    file: tui_dp.File
    world: World
    words: str  # on how the file was read
    attempts: Callable[[World], Iterator[list[Replacement]]]  # from the smallest change up


@dataclass(frozen=True, eq=False)
class MapEditor:
    """A `tui_dp.Editor` that can also write its edits into the file that the map came from."""

    world: World
    origin: Found | None = None

    @property
    def brushes(self) -> Sequence[str]:
        return painting.brushes(self.world)

    def rules(self) -> dict[str, float]:
        """The values in force, by the names of their settings, for the form to show."""
        world = self.world
        amount = "cost" if world.costs else "reward"
        rules = {
            f"step_{amount}": world.step_reward,
            "slip": world.slip,
            "is_slippery": bool(world.slip > 0),
            "success_rate": 1 - world.slip,
        }
        for name in ("goal", "hole", "trap", "cliff"):
            kinds = [kind for kind, ground in enumerate(world.legend) if ground.name == name]
            paid = {world.legend[kind].reward for kind in kinds}
            own = world.own_rewards()[np.isin(world.tiles, kinds)]
            is_overruled = own.size and not np.isnan(own).any()
            if len(paid) == 1 and not is_overruled and (reward := paid.pop()) is not None:
                rules[f"{name}_{amount}"] = reward
        return rules

    def paint(self, row: int, column: int, brush: str, reward: float) -> MapEditor:
        return replace(self, world=painting.painted(self.world, row, column, brush, reward))

    def strokes_to(self, other: MapEditor) -> Sequence[tuple[int, int, str, float]]:
        return painting.strokes_between(self.world, other.world)

    def environment(self, *notes: str) -> tui_dp.Environment:
        return dynamics.environment(self.world, self, notes)

    @property
    def original(self) -> tui_dp.File | None:
        return self.origin.file if self.origin else None

    def patched(self) -> bytes | None:
        """The original with only the edits changed, or None if only YAML can hold them.

        An edit can change how the rest is read: a wall may move a start that is not marked. So
        the first attempt that reads back is taken. Raises InputError if no map file can hold them.
        """
        from .saving.cells import applied

        if not self.origin:
            return None
        file, tried = self.origin.file, set()
        for changes in self.origin.attempts(self.world):
            data = applied(file, changes)
            if data not in tried and _reads_back(self.world, data, file.suffix, file.settings):
                return data
            tried.add(data)
        if self.world.costs:
            raise self.origin.file.error(
                "a grid of costs cannot hold these edits. Undo the last ones, such as a cost on "
                "the start or a trap, or one below 0."
            )
        return None

    def text(self, suffix: str, gamma: float | None = None) -> str:
        """With the original's suffix, that file patched: its gamma, line ends and BOM stay."""
        from .saving.cells import encoding_of
        from .saving.yaml_maps import as_yaml

        if self.original and suffix.lower() == self.original.suffix:
            if data := self.patched():
                return data.decode(encoding_of(data))
            if suffix.lower() not in YAML_SUFFIXES:
                raise self.original.error("its format cannot hold these edits. Save it as .yaml.")
        if self.world.costs:
            raise tui_dp.InputError(
                "a map of costs can be saved only as a grid of numbers. Give it the suffix of the "
                "file that it came from."
            )
        if suffix.lower() in YAML_SUFFIXES:
            return as_yaml(self.world if gamma is None else replace(self.world, gamma=gamma))
        text = "\n".join(self.world.rows()) + "\n"
        if not _reads_back(self.world, text.encode(), suffix, settings={}):
            raise tui_dp.InputError(
                "plain text cannot hold this map's rules or rewards. Save it as .yaml."
            )
        return text


def editable(world: World) -> tui_dp.Environment:
    """The world's environment, with an editor for its map."""
    return MapEditor(world).environment()


def _reads_back(world: World, data: bytes, suffix: str, settings: Mapping[str, Any]) -> bool:
    """Whether the file opens unasked, and gives this world. No other file is written."""
    from tempfile import TemporaryDirectory

    if suffix.lower() == ".py":  # Opening it would run it.
        return False
    try:
        # A real file, so that every format has its say, as it will when the user opens it.
        with TemporaryDirectory(prefix="tui-dp-") as folder:
            path = Path(folder, f"map{suffix}")
            path.write_bytes(data)
            again = tui_dp.load(path, **{k: v for k, v in settings.items() if k != "discount"})
    except tui_dp.InputError:
        return False
    except OSError as error:
        raise tui_dp.InputError(f"the map cannot be checked for saving: {error}.") from None
    ours, theirs = tui_dp.pack(dynamics.environment(world)), tui_dp.pack(again)
    same_rules = all(ours["about"][key] == theirs["about"][key] for key in ("gamma", "step_limit"))
    parts = ours.keys() - {"about", "tiles"}
    return same_rules and all(np.array_equal(ours[part], theirs.get(part, ())) for part in parts)
