"""Finding the policy of code that makes one, but does not return it."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np

from ...base.arrays import Floats
from ...solvers.kernels import choice_q_values
from .names import kind_of, role_of
from .outline import named_in
from .reading import Reader
from .report import Unfit
from .script import Cut, Script
from .source import names_in
from .watch import Watch


def worst_of(
    found: Mapping[str, Any], reader: Reader, values: Floats, gamma: float
) -> tuple[str, Any]:
    """The name and the policy that does worst, so that a wrong one cannot hide; or nothing."""
    policies = {}
    for name, thing in found.items():
        with suppress(Unfit):
            policies[name] = reader.policy_in(thing)
    mdp = reader.mdp
    q = choice_q_values(mdp, np.nan_to_num(values), gamma)

    def worth(name: str) -> float:
        policy = policies[name]
        taken = (
            policy[mdp.owner, mdp.action] if policy.ndim > 1 else policy[mdp.owner] == mdp.action
        )
        return float(q @ taken)

    worst = min(policies, key=worth, default="")
    return worst, policies.get(worst)


def extracted(
    script: Script,
    reader: Reader,
    owner: Any,
    things: list[Any],
    values: Floats,
    call: Callable[[Any, Mapping[str, Any]], Any],
) -> Iterator[tuple[str, Any]]:
    """What each of the file's functions gives that turns the solver's values into a policy.

    One of the `things` holds the values as the code keeps them. `call` fills parameters by role.
    For a function that raises, it gives the error.
    """
    held = ((thing, reader.numbers_in(thing)) for thing in things)
    tables = [thing for thing, array in held if array is not None and np.array_equal(array, values)]
    if not tables:
        return
    table = tables[0]
    watch, definitions = script.watch, script.source.definitions
    prefix, _, solver = script.outline.name.rpartition(".")
    others = [used for each in definitions.values() if solver not in (used := names_in(each))]
    for name in [each for each in definitions if each not in watch.calls]:
        kind, _, short_name = name.rpartition(".")
        function = getattr(owner, short_name, None) if kind else script.names.get(name)
        if kind not in ("", prefix) or not callable(function):
            continue
        roles = set(map(role_of, named_in(function)))
        is_likely = kind_of(short_name) == "policy" or ("values" in roles and "state" not in roles)
        if not is_likely or any(short_name in used for used in others):
            continue  # It serves other code, which answers for it.

        def policy(function: Any = function, by_state: bool = "state" in roles) -> Any:
            if not by_state:
                return reader.policy_in(call(function, {"values": table}))
            actions = [0] * reader.shape[0]
            for state in np.flatnonzero(reader.matters).tolist():
                actions[state] = call(function, {"values": table, "state": state})
            return reader.policy_in(actions)

        try:
            with suppress(Unfit, SystemExit, Cut), _in_one_pass(watch):
                first = policy()
                if "values" in roles or _follows(table, policy, first):
                    yield name, first
        except Exception as error:
            if kind_of(short_name) == "policy":
                yield name, error


def _follows(table: Any, policy: Callable[[], Any], first: Any) -> bool:
    """Whether the policy depends on the values, and not on chance."""
    if not np.array_equal(first, policy()):
        return False
    keys = list(table) if isinstance(table, dict) else range(len(table))
    for key in keys:
        table[key] = -table[key]
    try:
        return not np.array_equal(first, policy())
    finally:
        for key in keys:
            table[key] = -table[key]


@contextmanager
def _in_one_pass(watch: Watch) -> Iterator[None]:
    """What goes round and round, or plays, is a solver or a demo."""
    rounds, steps = watch.rounds, watch.steps

    def limit() -> None:
        if (watch.rounds, watch.steps) != (rounds, steps):
            raise Cut

    watch.limit = limit
    try:
        yield
    finally:
        watch.limit = None
