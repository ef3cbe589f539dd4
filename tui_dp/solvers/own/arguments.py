"""What the user's function is given: `P`, `env`, `gamma` and the rest, each a copy of its own."""

from __future__ import annotations

import pickle
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ...base.arrays import Indices
from ...base.errors import InputError
from ...model.environment import Environment
from ...model.mdp import MDP
from ...model.policy import Policy, as_policy, indifferent_states
from ...model.simulator import gymnasium_table
from .names import Role, role_of
from .outline import Outline, named_in
from .policy_form import FORMS

MAX_OUTCOMES = 5_000_000  # As tuples in lists, these take about a gigabyte.
FILLED = "P, env, gamma, nS, nA and policy"


class Unfit(Exception):  # noqa: N818
    """The function and what there is to give it, or what it gave, do not fit. It says how."""


@dataclass(eq=False)
class Arguments:
    """It can be pickled until it is first used."""

    env: Environment  # with positions for names, and none of a plugin's code
    gamma: float
    policy: Policy | None
    theta: float | None
    cells: Indices | None  # the state in each cell, if the states lie on one flat grid
    original: Any  # a copy of the Gymnasium environment, or its pickle
    table: Any  # its `P`

    @classmethod
    def of(
        cls, env: Environment, gamma: float, policy: Any, theta: float | None, costs: bool = False
    ) -> Arguments:
        """With `costs`, these stand where Gymnasium has rewards.

        Raises InputError if the policy does not fit, or the model is too large.
        """
        mdp = env.mdp
        if max(mdp.n_outcomes, mdp.n_states * mdp.n_actions) > MAX_OUTCOMES:
            raise InputError(
                f"this model's P would pass the limit of {MAX_OUTCOMES:,} outcomes for your own "
                "function. Try it on a smaller one."
            )
        numbered = replace(mdp, states=range(mdp.n_states), actions=range(mdp.n_actions))
        numbered = replace(numbered, costs=False)
        if costs:  # Changing the signs a second time gives the amounts as the user wrote them.
            numbered = replace(numbered.as_costs(), costs=False)
        original, table = _original(env, numbered)
        return cls(
            env=Environment(numbered, env.start_chances, step_limit=env.step_limit),
            gamma=gamma,
            policy=None if policy is None else as_policy(mdp, policy),
            theta=theta,
            cells=env.grid.cells[0] if env.grid and len(env.grid.cells) == 1 else None,
            original=original,
            table=table,
        )

    def pickled(self) -> bytes:
        """The environment is packed apart, so that only who uses it has to import Gymnasium."""
        packed = None
        if self.original is not None:
            from .packing import pickled_as_it_is

            try:
                packed = pickled_as_it_is(self.original)
            except Exception:  # It holds a window or a lock, so the model stands in for it.
                packed = None
        return pickle.dumps(replace(self, original=packed))

    @cached_property
    def P(self) -> Any:  # noqa: N802
        return gymnasium_table(self.env.mdp) if self.table is None else self.table

    @cached_property
    def gymnasium_env(self) -> Any:
        """Each layer shows `P`, `nS` and `nA`, as in the old gym of most courses."""
        env = self.original
        if isinstance(env, bytes):
            try:
                env = pickle.loads(env)
            except Exception:  # Its class cannot be imported here.
                env = None
        if env is None:
            from ...model.as_gymnasium import ModelEnv

            env = ModelEnv(self.env)
            env.reset(seed=0)
        core = getattr(env, "unwrapped", env)
        if hasattr(core, "np_random_seed"):  # A run that is made again should come out the same.
            core.np_random = np.random.default_rng(0)
            env.action_space.seed(0)
        shown = {"nS": self.value("nS"), "nA": self.value("nA"), "env": core}
        if self.cells is not None and self.cells.size == shown["nS"]:
            rows, columns = self.cells.shape
            shown |= {"nrow": rows, "ncol": columns, "shape": (rows, columns)}
        shown |= {name: getattr(core, name) for name in ("desc", "isd") if hasattr(core, name)}
        layer = env
        while True:
            vars(layer)["P"] = self.P
            for name, value in shown.items():
                vars(layer).setdefault(name, value)
            if layer is core:
                return env
            layer = layer.env

    def value(self, role: Role) -> Any:
        """What a name with this role is given. For a policy, see `for_call`."""
        if role == "P":
            return self.P
        if role == "env":
            return self.gymnasium_env
        mdp = self.env.mdp
        numbers = {"nS": mdp.n_states, "nA": max(mdp.n_actions, 1), "gamma": self.gamma}
        return self.theta if role == "theta" else numbers[role]

    def for_call(
        self, function: Callable[..., Any], outline: Outline
    ) -> tuple[list[Any], dict[str, Any]]:
        """The positional and the keyword arguments. Raises Unfit."""
        positional, keywords = [], {}
        parameters = named_in(function)
        for name, parameter in parameters.items():
            role, required = role_of(name), parameter.default is parameter.empty
            if role == "P" and not isinstance(parameter.default, type | dict | list | None):
                role = None  # as in `p=0.4`
            if name.startswith("eps") and outline.explores:
                role = None  # It is the chance of exploring.
            if role == "policy" and (required or self.policy):
                value = self._policy(name, outline)
            elif role == "theta" and required and self.theta is None:
                raise Unfit(
                    f"the parameter {name!r} has no default. Give it one, as in {name}=1e-10, "
                    "or pass --theta."
                )
            elif role and role != "policy" and self.value(role) is not None:
                value = self.value(role)
            elif required:
                raise Unfit(
                    f"there is nothing to give for the parameter {name!r}. Those that are filled "
                    f"by name are {FILLED}. Rename it, or give it a default."
                )
            else:
                value = parameter.default
            if parameter.kind == parameter.POSITIONAL_ONLY:
                positional.append(value)
            else:
                keywords[name] = value
        return positional, keywords

    def _policy(self, name: str, outline: Outline) -> Any:
        mdp, form = self.env.mdp, outline.policy_form
        if form is None:
            raise Unfit(
                f"it is not plain in which form {name!r} is wanted. Say so in the `def` line: "
                f'`{name}: "{FORMS[0]}"` for an action in each state, or `{name}: "{FORMS[1]}"` '
                "for a table of states by actions."
            )
        policy = self.policy or as_policy(mdp, "uniform" if form in FORMS[1:3] else 0)
        chances = np.zeros((mdp.n_states, max(mdp.n_actions, 1)))
        weights = 1.0 if policy.chances is None else policy.chances
        chances[mdp.owner[policy.choices], mdp.action[policy.choices]] = weights
        chances[~chances.any(axis=1), 0] = 1
        if form == "chances":
            return chances
        if form == "dicts":
            return {state: dict(enumerate(row)) for state, row in enumerate(chances.tolist())}
        if ((chances.max(axis=1) < 1) & ~indifferent_states(mdp)).any():
            raise Unfit(
                f"it takes one action for each state in {name!r}, but the policy mixes actions. "
                "Give one that does not, with --policy ACTION or --policy FILE."
            )
        actions = chances.argmax(axis=1)
        return actions if form == "actions" else actions.tolist().__getitem__


def _original(env: Environment, mdp: MDP) -> tuple[Any, Any]:
    """A copy of the Gymnasium environment behind a model, and its `P`, if that is `mdp`."""
    original = getattr(env.simulator, "original", lambda: None)()
    table = getattr(getattr(original, "unwrapped", original), "P", None)
    if table is None:
        return None, None
    try:
        theirs = MDP.from_table(table)
    except InputError:
        return None, None
    numbered = list(theirs.states) == list(range(theirs.n_states))
    numbered = numbered and list(theirs.actions) == list(range(theirs.n_actions))
    # A wrapper may have changed the rewards or the actions, which `P` does not show.
    if not numbered or not all(map(np.array_equal, theirs.table, mdp.table)):
        return None, None
    if isinstance(table, dict):  # It may be of a class that another process cannot import.
        table = {state: dict(row) if isinstance(row, dict) else row for state, row in table.items()}
    return original, table
