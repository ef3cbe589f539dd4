"""What the algorithm, criterion and compare menus offer."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from ..base.errors import InputError
from ..model.environment import Environment
from ..session.carrying import asked_by, under, without_end
from ..solvers.algorithms import BACKWARD_INDUCTION, BY_NAME, Algorithm, MenuEntry, algorithms_for
from ..solvers.criteria import ASKED_BY_NAME, Criterion, Discounted, for_gamma
from ..solvers.method import Method


class MenuItem(NamedTuple):
    name: str
    about: str
    method: Method | None  # None needs a further question


def algorithms(now: Method, env: Environment, offered: Sequence[Method] = ()) -> list[MenuItem]:
    """The algorithm menu: the built-in ones, and then the functions that are `offered`.

    The built-in ones keep the update, tolerance and policy of the present method, and its
    criterion. A horizon is the exception: it comes and goes with backward induction.
    """
    if now.horizon:
        now = without_end(now, env)
    offers = [
        (algorithm, offer)
        for algorithm in (*BY_NAME.values(), BACKWARD_INDUCTION)
        if algorithm.name in algorithms_for(now.kind)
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
        learning=now.learning._replace(
            planning=offer.planning and (now.learning.planning or offer.planning)
        ),
    )
    if not now.asked:
        return MenuItem(offer.name, offer.about, without_end(method, env))
    if now.kind.relative:  # Such values are evaluated exactly by default, as another item offers.
        method = replace(method, evaluation=offer.evaluation or "sweeps")
    method = under(now.kind, now.asked[now.kind.name], method, env)
    if len(method.definition.menu) == len(algorithm.menu):  # It may go by another name.
        offer = method.definition.menu[algorithm.menu.index(offer)]
    return MenuItem(offer.name, offer.about, method)


def criteria(gamma: float, env: Environment) -> dict[type[Criterion], str]:
    """The criterion menu: what gamma alone seeks, and then what each option does."""
    best = "the least cost" if env.costs else "the most reward"
    aims: dict[type[Criterion], str] = {Discounted: for_gamma(gamma).aim}
    aims |= {criterion: criterion.aim for criterion in ASKED_BY_NAME.values()}
    menu = {criterion: aim.format(best=best, gamma=gamma) for criterion, aim in aims.items()}
    for name, given in asked_by(env).items():
        menu[ASKED_BY_NAME[name]] += f"; its own is {given:,}"
    return menu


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
    if now.kind.relative and now.definition.takes_policy:
        evaluation = evaluation or "exact"
    other = entry.method
    is_same = other.algorithm == now.algorithm and bool(other.row) == bool(now.row)
    return is_same and (other.evaluation, other.learning) == (evaluation, now.learning)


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
        item = MenuItem("synchronous updates", "read only the last sweep's values", other)
        if other.in_place:
            item = MenuItem("in-place updates", "read each new value at once", other)
        others.insert(1, item)
    if not now.kind.has_gamma:
        others.insert(2, MenuItem("a gamma", "the same algorithm, discounted", None))
    else:
        others.insert(2, MenuItem("another gamma", "the same algorithm", None))
    return others
