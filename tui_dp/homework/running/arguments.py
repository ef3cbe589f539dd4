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
from .outline import named_in
from .report import Unfit

MAX_OUTCOMES = 5_000_000  # As tuples in lists, these take about a gigabyte.
FILLED = "P, R, env, gamma, nS, nA and policy"
FINE_THETA, MANY_SWEEPS = 1e-10, 5000  # for parameters that nobody gives a value
MIXED = (
    "it takes one action for each state, but the policy mixes actions. "
    "Give one that does not, with --policy ACTION or --policy FILE."
)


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
    bonus: float = 0.0  # that each step pays beyond what the table says
    most_rounds: int = 0  # after which a `while` loop that is not coming to rest is ended

    def on_step(self) -> None:
        """Called for each step in the environment."""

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
        shown |= {"seed": lambda *_: None, "reward_range": (-np.inf, np.inf)}
        shape: tuple[int, ...] = (1, shown["nS"])
        if self.cells is not None and self.cells.size == shown["nS"]:
            shape = self.cells.shape
        letters = np.where(self.env.mdp.absorbing, b"H", b"F").reshape(shape)
        shown |= {"nrow": shape[0], "ncol": shape[1], "shape": shape, "desc": letters}
        shown |= {name: getattr(core, name) for name in ("desc", "isd") if hasattr(core, name)}
        layer, step = env, core.step

        def counted_step(action: Any) -> Any:
            self.on_step()
            state, reward, *rest = step(action)
            return state, reward + self.bonus if self.bonus else reward, *rest

        vars(core).update(step=counted_step, render=lambda *_, **__: None)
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

    @property
    def sizes(self) -> set[int]:
        """The lengths of ranges over the model. One over the states may leave out its ends."""
        states, actions = self.value("nS"), self.value("nA")
        board = () if self.cells is None else self.cells.shape
        return {*range(states - 2, states + 3), actions, states * actions, 1, 2, 3, *board}

    def for_call(
        self, function: Callable[..., Any], ours: dict[str, Any], authors: dict[str, Any]
    ) -> tuple[list[Any], dict[str, Any]]:
        """The positional and the keyword arguments. Raises Unfit.

        `ours` has, by role, what differs in the form that is tried. `authors` has, by name, what
        the file's own call gave.
        """
        positional, keywords = [], {}
        size = ours.get("nS", self.value("nS"))
        spare = {"theta": FINE_THETA, "count": MANY_SWEEPS, "values": np.zeros(size)}
        ours = {"S": list(range(size)), "A": list(range(self.value("nA")))} | ours
        for name, parameter in named_in(function).items():
            role, required = role_of(name), parameter.default is parameter.empty
            if role in ("P", "R") and not isinstance(parameter.default, type | dict | list | None):
                role = None  # as in `p=0.4`
            if role in ("S", "A") and not required:
                role = None
            if role == "policy" and (required or self.policy):
                value = self._policy(ours["policy"], size)
            elif role in ours and role != "policy":
                value = ours[role]
            elif role in ("P", "env", "gamma", "nS", "nA") or (role == "theta" and self.theta):
                value = self.value(role)
            elif not required:
                value = parameter.default
            elif name in authors and (role != "values" or np.size(authors[name]) in (1, size)):
                value = authors[name]
            elif role in spare:
                value = spare[role]
            else:
                raise Unfit(
                    f"there is nothing to give for the parameter {name!r}. Those that are filled "
                    f"by name are {FILLED}. Rename it, or give it a default."
                )
            if parameter.kind == parameter.POSITIONAL_ONLY:
                positional.append(value)
            else:
                keywords[name] = value
        return positional, keywords

    @property
    def mixes(self) -> bool:
        """Whether the policy mixes actions in a state where that matters."""
        mdp, policy = self.env.mdp, self.policy
        if policy is None or policy.chances is None:
            return False
        return bool(
            ((policy.chances < 1) & ~indifferent_states(mdp)[mdp.owner[policy.choices]]).any()
        )

    def _policy(self, form: str, size: int) -> Any:
        mdp = self.env.mdp
        policy = self.policy or as_policy(mdp, "uniform" if form in ("chances", "dicts") else 0)
        chances = np.zeros((size, max(mdp.n_actions, 1)))
        weights = 1.0 if policy.chances is None else policy.chances
        chances[mdp.owner[policy.choices], mdp.action[policy.choices]] = weights
        chances[~chances.any(axis=1), 0] = 1
        if form == "chances":
            return chances
        if form == "dicts":
            return {state: dict(enumerate(row)) for state, row in enumerate(chances.tolist())}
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
