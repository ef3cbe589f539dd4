"""What the algorithm, criterion and compare menus offer."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from ..base.errors import InputError
from ..model.environment import Environment
from ..session.carrying import on_average, without_end
from ..solvers.algorithms import BACKWARD_INDUCTION, BY_NAME, Algorithm, MenuEntry, algorithms_for
from ..solvers.method import Method

DISCOUNTED, HORIZON, AVERAGE = "discounted", "horizon", "average"


class MenuItem(NamedTuple):
    name: str
    about: str
    method: Method | None  # None needs a further question


def algorithms(now: Method, env: Environment, offered: Sequence[Method] = ()) -> list[MenuItem]:
    """The algorithm menu: the built-in ones, and then the functions that are `offered`.

    The built-in ones keep the update, tolerance and policy of the present method, and its search
    for the average. Only backward induction has a horizon.
    """
    offers = [
        (algorithm, offer)
        for algorithm in (*BY_NAME.values(), BACKWARD_INDUCTION)
        if now.horizon or algorithm.name in algorithms_for(now.kind)
        for offer in algorithm.menu
    ]
    offers.sort(key=lambda pair: pair[1].section)
    entries = [_built_in(algorithm, offer, now, env) for algorithm, offer in offers]
    for method in offered:
        offer = method.definition.menu[0]
        entries.append(MenuItem(offer.name, offer.about, without_end(method, env)))
    return entries


def _built_in(algorithm: Algorithm, offer: MenuEntry, now: Method, env: Environment) -> MenuItem:
    if algorithm is BACKWARD_INDUCTION:
        return MenuItem(offer.name, offer.about, None)
    method = Method(
        algorithm.name,
        update=now.update,
        evaluation=offer.evaluation,
        policy=now.policy if algorithm.takes_policy else None,
        tolerance=now.tolerance,
    )
    if not now.average:
        return MenuItem(offer.name, offer.about, without_end(method, env))
    # Left to itself, the average evaluates a policy exactly, and another entry offers that.
    method = on_average(replace(method, evaluation=offer.evaluation or "sweeps"))
    if len(method.definition.menu) == len(algorithm.menu):  # It may go by another name.
        offer = method.definition.menu[algorithm.menu.index(offer)]
    return MenuItem(offer.name, offer.about, method)


def criteria(gamma: float, env: Environment) -> dict[str, str]:
    """The criterion menu: what each one seeks."""
    best = "the least" if env.costs else "the most"
    amount = "cost" if env.costs else "reward"
    endless = f"with gamma {gamma:g}" if gamma < 1 else "in total, as gamma is 1"
    own = f"; its own is {env.horizon:,}" if env.horizon else ""
    return {
        DISCOUNTED: f"{best} {amount}, {endless}",
        HORIZON: f"{best} {amount} within so many steps{own}",
        AVERAGE: f"{best} {amount} a step, in the long run",
    }


def criterion_of(now: Method) -> str:
    """The entry of the criterion menu that is running."""
    return now.kind.name


def position_of(now: Method, entries: list[MenuItem]) -> int:
    """The entry that is running, or else the first with the same algorithm."""
    for position, entry in enumerate(entries):
        if _is_running(entry, now):
            return position
    names = [entry.method and entry.method.algorithm for entry in entries]
    return names.index(now.algorithm) if now.algorithm in names else 0


def _is_running(entry: MenuItem, now: Method) -> bool:
    if entry.method is None or now.horizon:
        return entry.method is None and bool(now.horizon)
    evaluation = now.evaluation
    if now.average and now.definition.takes_policy:
        evaluation = evaluation or "exact"
    return (entry.method.algorithm, entry.method.evaluation) == (now.algorithm, evaluation)


def other_update(now: Method) -> Method:
    """The same method with the other kind of sweep. Raises InputError if it has only one."""
    if not now.has_choice_of_update:
        raise InputError(f"{now} has only one kind of update.")
    return replace(now, update="sync" if now.in_place else "in-place")


def rivals(now: Method, env: Environment, offered: Sequence[Method] = ()) -> list[MenuItem]:
    """The compare menu: other ways to reach the optimum step by step."""
    others = [
        entry
        for entry in algorithms(now, env, offered)
        if entry.method
        and not _is_running(entry, now)
        and entry.method.definition.optimises
        and not entry.method.definition.solve_at_once
        and entry.method.kind.has_gamma == now.kind.has_gamma
    ]
    if now.has_choice_of_update:
        other = other_update(now)
        others.insert(1, MenuItem(f"{other.update} updates", "the same algorithm", other))
    if not now.kind.has_gamma:
        others.insert(2, MenuItem("a gamma", "the same algorithm, discounted", None))
    else:
        others.insert(2, MenuItem("another gamma", "the same algorithm", None))
    return others
