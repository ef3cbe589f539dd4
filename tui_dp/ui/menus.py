"""What the algorithm and compare menus offer."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from ..base.errors import InputError
from ..solvers.algorithm import Algorithm, MenuEntry
from ..solvers.method import ALGORITHMS, Method


class Entry(NamedTuple):
    name: str
    about: str
    method: Method | None  # None needs a further question


def algorithms(now: Method, offered: Sequence[Method] = ()) -> list[Entry]:
    """The algorithm menu: the built-in ones, and then the functions that are `offered`.

    The built-in ones keep the update, tolerance and policy of the present method.
    """
    offers = [(algorithm, offer) for algorithm in ALGORITHMS for offer in algorithm.menu]
    offers.sort(key=lambda pair: pair[1].section)
    built_in = [
        Entry(offer.name, offer.about, _method(algorithm, offer, now))
        for algorithm, offer in offers
    ]
    functions = [(method.definition.menu[0], method) for method in offered]
    return built_in + [Entry(offer.name, offer.about, method) for offer, method in functions]


def _method(algorithm: Algorithm, offer: MenuEntry, now: Method) -> Method | None:
    if algorithm.needs_horizon:
        return None
    return Method(
        algorithm.name,
        update=now.update,
        evaluation=offer.evaluation,
        policy=now.policy if algorithm.takes_policy else None,
        tolerance=now.tolerance,
    )


def position_of(now: Method, entries: list[Entry]) -> int:
    """The entry that is running, or else the first with the same algorithm."""
    for position, entry in enumerate(entries):
        if _is_running(entry, now):
            return position
    names = [entry.method and entry.method.algorithm for entry in entries]
    return names.index(now.algorithm) if now.algorithm in names else 0


def _is_running(entry: Entry, now: Method) -> bool:
    if entry.method is None or now.horizon:
        return entry.method is None and bool(now.horizon)
    return (entry.method.algorithm, entry.method.evaluation) == (now.algorithm, now.evaluation)


def other_update(now: Method) -> Method:
    """The same method with the other kind of sweep. Raises InputError if it has only one."""
    if not now.has_choice_of_update:
        raise InputError(f"{now} has only one kind of update.")
    return replace(now, update="sync" if now.in_place else "in-place")


def rivals(now: Method, offered: Sequence[Method] = ()) -> list[Entry]:
    """The compare menu: other ways to reach the optimum step by step."""
    others = [
        entry
        for entry in algorithms(now, offered)
        if entry.method
        and not _is_running(entry, now)
        and entry.method.definition.optimises
        and not entry.method.definition.solve_at_once
    ]
    if now.has_choice_of_update:
        other = other_update(now)
        others.insert(1, Entry(f"{other.update} updates", "the same algorithm", other))
    others.insert(2, Entry("another gamma", "the same algorithm", None))
    return others
