"""A session as the screen sees it."""

from dataclasses import dataclass
from typing import NamedTuple

from ..base.arrays import Floats, Indices
from .snapshot import Quantity, Snapshot


class Curve(NamedTuple):
    """A sample of the steps so far, for the convergence plot."""

    steps: Indices
    changes: Floats
    errors: Floats
    optimal_from: int | None


class RunProgress(NamedTuple):
    """Where one run stands."""

    snapshot: Snapshot
    position: int  # in its own run
    solves: int  # linear ones so far, which are work too
    error: float
    curve: Curve


@dataclass(frozen=True, eq=False)
class Timeline:
    """Where all the runs stand. It never changes, so it can be handed to another thread."""

    runs: tuple[RunProgress, ...]
    position: int
    length: int  # of the timeline so far
    finished: bool  # the timeline is whole
    quantity: Quantity = "values"  # the one that has been made ready to draw

    @property
    def snapshot(self) -> Snapshot:
        return self.runs[0].snapshot
