"""Options that an algorithm cannot obey."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from ..base.errors import InputError
from .algorithm import Algorithm

if TYPE_CHECKING:
    from .own.program import Program


def check_fit(chosen: Algorithm, given: Mapping[str, Any], table: Sequence[Algorithm]) -> None:
    """Raises InputError if a given option does not fit. It names those in `table` that take it."""
    in_place = given["update"] == "in-place"
    if given["average"]:
        if not chosen.with_average:
            others = ", ".join(each.name for each in table if each.with_average)
            raise InputError(f"{chosen.name} cannot find an average. Use one of {others}.")
        if in_place and "in-place" not in chosen.with_average.updates:
            raise InputError("--average needs sync sweeps. Leave out --update in-place.")
    if in_place and "in-place" not in chosen.updates:
        raise InputError(f"{chosen.name} makes no in-place sweeps.")
    if not chosen.takes_policy and (given["policy"] is not None or given["evaluation"]):
        others = " or ".join(each.name for each in table if each.takes_policy)
        raise InputError(f"{chosen.name} evaluates no policy. Use {others}.")
    if given["horizon"]:
        if not chosen.with_horizon:
            raise InputError(f"a horizon is solved by backward induction, not {chosen.name}.")
        if in_place or given["evaluation"] or given["theta"]:
            raise InputError("a horizon takes exactly that many sync sweeps, and no other rule.")


def check_own(program: Program, policy: Any, built_in_only: Mapping[str, Any]) -> None:
    """Raises InputError if the user's function is given an option that it cannot take."""
    for name, option in built_in_only.items():
        if option is not None:
            raise InputError(f"--{name} is for the built-in algorithms, not for {program.label}.")
    if policy is not None and not (program.takes_policy or program.fault):
        raise InputError(f"{program.label} has no parameter called `policy`, to take --policy.")
