"""A grid world that can be painted on and saved."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

import tui_dp

from ..worlds import dynamics, painting
from ..worlds.world import World

if TYPE_CHECKING:
    from .maze import Found


class Origin(NamedTuple):
    """A map's file, and how it was read."""

    file: tui_dp.File
    reader: str  # the name of its module
    found: Found


@dataclass(frozen=True, eq=False)
class MapEditor:
    """A `tui_dp.Editor` that can also write its edits into the file that the map came from."""

    world: World
    origin: Origin | None = None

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
        for name in ("goal", "hole", "trap"):
            paid = {ground.reward for ground in world.legend if ground.name == name}
            if len(paid) == 1 and world.rewards is None and (reward := paid.pop()) is not None:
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

        Raises InputError if no map file can.
        """
        from .saving.patching import patched

        if not self.origin:
            return None
        data = patched(*self.origin, self.world)
        if data is None and self.world.costs:
            raise self.origin.file.error(
                "a grid of costs cannot hold these edits. Undo the last ones, such as a cost on "
                "the start or a trap, or one below 0."
            )
        return data

    def text(self, suffix: str, gamma: float | None = None) -> str:
        """With the original's suffix, that file patched: its gamma, line ends and BOM stay."""
        from .saving.changes import encoding_of
        from .saving.new_file import YAML_SUFFIXES, world_text

        if self.original and suffix.lower() == self.original.suffix:
            if data := self.patched():
                return data.decode(encoding_of(data))
            if suffix.lower() not in YAML_SUFFIXES:
                raise self.original.error("its format cannot hold these edits. Save it as .yaml.")
        return world_text(self.world, suffix, self.world.gamma if gamma is None else gamma)


def editable(world: World) -> tui_dp.Environment:
    """The world's environment, with an editor for its map."""
    return MapEditor(world).environment()
