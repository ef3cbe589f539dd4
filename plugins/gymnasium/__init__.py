"""Gymnasium's environments, and anyone's that follow its interface."""

from __future__ import annotations

import re
from dataclasses import replace
from functools import partial
from typing import Any, Literal

import tui_dp

GRID_SETTINGS = ("bins", "ranges", "actions", "wrap", "names", "state", "samples")


def make(id: str, /, **options: Any) -> tui_dp.Environment:
    """A Gymnasium environment. Its settings go to gymnasium.make.

    Without a table, `seed` and `reset_options` go to reset(), and fix the layout that is explored.
    A continuous one gets a grid, by `bins`, `ranges`, `actions`, `wrap`, `names`, `state` and
    `samples`.
    """
    import gymnasium

    from .adapter import adapted

    for_reset = {"seed": options.pop("seed", 0), "options": options.pop("reset_options", None)}
    grid = {name: options.pop(name) for name in _for_the_grid(id, options)}
    try:
        env = gymnasium.make(id, **options)
    except TypeError as error:
        if not (wrong := re.search(r"unexpected keyword argument '(\w+)'", str(error))):
            raise
        near = tui_dp.suggest(wrong[1], GRID_SETTINGS)
        raise tui_dp.InputError(f"unknown setting {wrong[1]!r} for {id}.{near}") from error
    name = " · ".join([id, *_traits(env.unwrapped, options)])
    return replace(adapted(env, for_reset, own=True, grid=grid), name=name)


def _for_the_grid(id: str, options: dict[str, Any]) -> list[str]:
    """The settings of a grid among the options. An environment keeps those that it names itself."""
    import inspect

    from gymnasium.envs.registration import load_env_creator, spec

    if not (given := [name for name in GRID_SETTINGS if name in options]):
        return []
    creator: Any = spec(id).entry_point
    creator = load_env_creator(creator) if isinstance(creator, str) else creator
    return [name for name in given if name not in inspect.signature(creator).parameters]


def _traits(env: Any, options: dict[str, Any]) -> list[str]:
    """The words that tell the variants of one id apart."""
    words = {"is_slippery": "slippery", "is_rainy": "rainy", "natural": "naturals pay 1.5"}
    return [
        word
        for option, word in words.items()
        if options.get(option) and "Slippery" not in env.spec.id
    ]


def frozen_lake(
    id: str,
    /,
    map_name: Literal["4x4", "8x8"] = "4x4",
    desc: str | list[str] | None = None,
    is_slippery: bool = True,
    success_rate: float = 1 / 3,
    reward_schedule: tuple[float, ...] = (1, 0, 0),
    max_episode_steps: int | None = None,
) -> tui_dp.Environment:
    """Gymnasium's slippery lake: reach the goal without falling into a hole.

    map_name: One of Gymnasium's two maps.
    desc: Your own map, such as SFFF,FHFH,FFFH,HFFG.
    is_slippery: If false, every move goes as meant.
    success_rate: The chance that a move goes as meant.
    reward_schedule: The rewards for the goal, a hole and any other move.
    max_episode_steps: The step limit, in place of Gymnasium's; -1 for none.
    """
    from ..maps.editor import MapEditor
    from ..worlds.lakes import lake_world, rows_of

    if len(reward_schedule) != 3:
        raise tui_dp.InputError("reward_schedule needs three numbers: goal, hole and other.")
    rate = success_rate if is_slippery else 1
    if not 0 <= rate <= 1:
        raise tui_dp.InputError(f"success_rate must be from 0 to 1, not {rate:g}.")
    env = make(
        id,
        map_name=map_name,
        desc=None if desc is None else [list(row) for row in rows_of(desc)],
        is_slippery=is_slippery,
        success_rate=success_rate,
        reward_schedule=reward_schedule,
        max_episode_steps=max_episode_steps,
    )
    assert env.grid and env.grid.tiles is not None
    rows = [
        "".join(env.grid.legend[tile].glyph or "F" for tile in row)
        for row in env.grid.tiles[0].tolist()
    ]
    world = lake_world(rows, rate, reward_schedule, step_limit=env.step_limit)
    return replace(env, editor=MapEditor(world))


def cliff_walking(
    id: str, /, is_slippery: bool = False, max_episode_steps: int | None = None
) -> tui_dp.Environment:
    """Gymnasium's walk along a cliff. A fall costs 100 and sends you back to the start.

    is_slippery: If true, two moves in three go sideways.
    max_episode_steps: A step limit.
    """
    return make(id, is_slippery=is_slippery, max_episode_steps=max_episode_steps)


def taxi(
    id: str,
    /,
    is_rainy: bool = False,
    rainy_probability: float = 0.8,
    fickle_passenger: bool = False,
    max_episode_steps: int | None = None,
) -> tui_dp.Environment:
    """Gymnasium's taxi: fetch a passenger from one stand and drop them at another.

    is_rainy: If true, a move may go sideways.
    rainy_probability: The chance that a move in the rain goes as meant.
    fickle_passenger: Refused, as the observation does not show if the passenger will change.
    max_episode_steps: The step limit, in place of Gymnasium's; -1 for none.
    """
    rain = {"is_rainy": is_rainy, "rainy_probability": rainy_probability}
    return make(id, **rain, fickle_passenger=fickle_passenger, max_episode_steps=max_episode_steps)


def blackjack(id: str, /, sab: bool = True, natural: bool = False) -> tui_dp.Environment:
    """Gymnasium's blackjack with an endless deck: hit or stick?

    sab: Sutton & Barto's rule, that a natural wins unless the dealer has one too.
    natural: A winning natural pays 1.5. As in Gymnasium, this counts only with sab=false.
    """
    env = make(id, sab=sab, natural=natural and not sab)
    if sab and natural:
        ignored = "natural=true has no effect unless sab=false, as in Gymnasium."
        return replace(env, notes=[*env.notes, ignored])
    return env


def control_task(
    id: str,
    /,
    bins: Any = None,
    ranges: Any = None,
    actions: Any = None,
    max_episode_steps: int | None = None,
    **options: Any,
) -> tui_dp.Environment:
    """One of Gymnasium's control tasks, approximated on a grid.

    bins: How many points lie along each part of the state, such as 50, or 80,40.
    ranges: How far the grid reaches in each part, such as -1.2:0.6,-0.07:0.07.
    actions: The actions to keep, such as 0,2. Of a continuous action, also a number of levels.
    max_episode_steps: The step limit, in place of Gymnasium's; -1 for none.
    """
    grid = {"bins": bins, "ranges": ranges, "actions": actions}
    return make(id, **grid, max_episode_steps=max_episode_steps, **options)


CONTROL_TASKS = {
    "MountainCar-v0": "Gymnasium's weak car, which must swing to climb a hill. On a grid.",
    "CartPole-v1": "Gymnasium's pole, to be balanced on a cart. On a grid.",
    "Pendulum-v1": "Gymnasium's pendulum, to be swung up and held. On a grid.",
}
STOCK = {
    "FrozenLake-v1": partial(frozen_lake, "FrozenLake-v1"),
    "FrozenLake8x8-v1": partial(frozen_lake, "FrozenLake8x8-v1", map_name="8x8"),
    "CliffWalking-v1": partial(cliff_walking, "CliffWalking-v1"),
    "CliffWalkingSlippery-v1": partial(cliff_walking, "CliffWalkingSlippery-v1", is_slippery=True),
    "Taxi-v4": partial(taxi, "Taxi-v4"),
    "Blackjack-v1": partial(blackjack, "Blackjack-v1"),
}
STOCK["FrozenLake8x8-v1"].__doc__ = "Gymnasium's larger slippery lake, with 200 steps to cross it."
STOCK["CliffWalkingSlippery-v1"].__doc__ = "Gymnasium's walk along a cliff, on slippery ground."
for task, summary in CONTROL_TASKS.items():
    STOCK[task] = partial(control_task, task)
    STOCK[task].__doc__ = summary


@tui_dp.hookimpl
def register_environments(register: tui_dp.Register) -> None:
    for id, function in STOCK.items():
        register(id, function)


@tui_dp.hookimpl
def resolve_name(name: str) -> Any:
    """The function for any registered id, `module:Id` or retired version; else None."""
    import importlib

    import gymnasium

    from . import classics

    module, _, id = name.rpartition(":")
    if module and not re.fullmatch(r"[\w.]{2,}", module):
        return None  # A path on Windows.
    try:
        if module:
            classics.register(importlib.import_module(module))
    except (Exception, SystemExit) as error:
        raise tui_dp.InputError(f"module {module!r} cannot be imported: {error!r}") from error
    stem, asked = re.fullmatch(r"(.*?)(?:-v(\d+))?", id, re.DOTALL).groups()  # type: ignore[union-attr]
    versions = {
        spec.version or 0: spec.id
        for spec in gymnasium.registry.values()
        if spec.id in (stem, f"{stem}-v{spec.version}")
    }
    if id in gymnasium.registry:
        return STOCK.get(id, partial(make, id))
    if not versions or (asked and int(asked) > max(versions)):
        if module:
            raise tui_dp.InputError(
                f"module {module!r} registers no {id!r}.{tui_dp.suggest(id, gymnasium.registry)}"
            )
        return None
    current = versions[max(versions)]
    return _noting(
        STOCK.get(current, partial(make, current)),
        f"{id} is retired, so this is {current}." if asked else f"This is {current}.",
    )


def _noting(function: partial[tui_dp.Environment], note: str) -> Any:
    import inspect

    def load(**settings: Any) -> tui_dp.Environment:
        env = function(**settings)
        return replace(env, notes=[note, *env.notes])

    load.__doc__ = function.func.__doc__
    vars(load)["__signature__"] = inspect.signature(function, eval_str=True)
    return load


@tui_dp.hookimpl
def adapt(candidate: object) -> tui_dp.Environment | None:
    """An Environment for an object with a table `P` or with `step`; else None."""
    return _from_object(candidate) if hasattr(candidate, "P") or _can_step(candidate) else None


@tui_dp.hookimpl
def resolve_object(candidate: object) -> Any:
    """The function that takes the settings of a grid, for an object with `step`; else None."""
    return partial(_from_object, candidate) if _can_step(candidate) else None


def _can_step(candidate: object) -> bool:
    return hasattr(candidate, "step") and hasattr(candidate, "action_space")


def _from_object(env: object, /, **grid: Any) -> tui_dp.Environment:
    from .adapter import adapted

    for name in grid:
        if name not in GRID_SETTINGS:
            raise tui_dp.InputError(
                f"unknown setting {name!r}.{tui_dp.suggest(name, GRID_SETTINGS)} An object that is "
                f"built takes only the settings of a grid: {', '.join(GRID_SETTINGS)}."
            )
    return adapted(env, {"seed": 0, "options": None}, own=False, grid=grid)
