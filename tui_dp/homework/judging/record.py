"""All that is kept of a function's run."""

from __future__ import annotations

from dataclasses import dataclass

from .path import Path
from .task import Entry, Task
from .ways import EXACT


@dataclass(frozen=True, eq=False)
class Record:
    """A run that is over."""

    task: Task
    last: Entry
    reports: list[Entry]
    entries: list[Entry]  # the reports that have values
    paths: list[Path]  # of the right rule
    rounding: float
    yields: int
    inner: list[Entry]  # the sweeps that were seen on the way to its last yield
    gave_values: bool = True  # If not, they were only seen on its way to a policy.
    is_cut: bool = False  # The run was too long for all its steps to be kept.

    def whole_path(self) -> Path | None:
        """The likeliest way that accounts for every step."""
        paths = sorted(self.paths, key=lambda path: path.way.order not in EXACT)
        sweeping = (path for path in paths if path.way.order != "some states")
        whole = (path for path in sweeping if path.follow(self.entries).is_whole)
        if not self.yields or self.is_cut:
            return None
        return next((p for p in whole if p.from_zeros or len(self.entries) > 1), None)
