"""The grid's dimensions and the actions: from the user's settings, or else the task's defaults."""

import keyword
import math
from collections.abc import Callable, Hashable, Sequence
from itertools import product
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces

import tui_dp

from ..actions import actions_in, is_finite
from ..real import hashable
from .lattice import Dimension
from .settable import Settable

MAX_PARTS = 8
MAX_ACTIONS = 1000
USUAL_POINTS, USUAL_BINS = 10_000, 101  # at most, in a grid whose bins are not given
USUAL_LEVELS = 5  # of each number in a continuous action
UNBOUNDED = 1e30  # Many spaces give the largest float in place of infinity.


class TaskDefaults(NamedTuple):
    parts: Sequence[Dimension]
    action_names: Sequence[str] = ()  # if the actions are finite
    ending_wins: bool = False  # whether every episode that terminates is known to be won


def _angle(name: str, bins: int) -> Dimension:
    return Dimension(name, -math.pi, math.pi, bins, wraps=True)


def _within(name: str, limit: float, bins: int) -> Dimension:
    return Dimension(name, -limit, limit, bins)


def _mountain_car(env: Any) -> TaskDefaults:
    parts = [
        Dimension("position", env.min_position, env.max_position, 91),
        _within("speed", env.max_speed, 101),
    ]
    return TaskDefaults(parts, ("push left", "coast", "push right"), ending_wins=True)


def _cart_pole(env: Any) -> TaskDefaults:
    # The outermost points lie just past the limits, so that nearing a limit looks dangerous.
    # With narrower ranges of speed, the policy leans on their edges and the cart swings widely.
    parts = [
        _within("position", round(1.04 * env.x_threshold, 2), 9),
        _within("speed", 3, 9),
        _within("angle", round(1.05 * env.theta_threshold_radians, 3), 15),
        _within("spin", 3, 15),
    ]
    return TaskDefaults(parts, ("push left", "push right"))


def _pendulum(env: Any) -> TaskDefaults:
    return TaskDefaults([_angle("angle", 60), _within("speed", env.max_speed, 61)])


def _acrobot(env: Any) -> TaskDefaults:
    # A good swing is over long before the speeds reach their limits.
    parts = [
        _angle("shoulder", 12),
        _angle("elbow", 12),
        _within("shoulder_speed", 4, 11),
        _within("elbow_speed", 8, 11),
    ]
    return TaskDefaults(parts, ("torque -1", "torque 0", "torque +1"), ending_wins=True)


BY_CLASS: dict[str, Callable[[Any], TaskDefaults]] = {
    "MountainCarEnv": _mountain_car,
    "Continuous_MountainCarEnv": _mountain_car,
    "CartPoleEnv": _cart_pole,
    "PendulumEnv": _pendulum,
    "AcrobotEnv": _acrobot,
}


def task_defaults(core: Any, size: int) -> TaskDefaults | None:
    """The defaults for one of these tasks or a subclass, if its state still has `size` parts."""
    for kind in type(core).__mro__:
        if kind.__name__ in BY_CLASS and ".classic_control." in kind.__module__:
            found = BY_CLASS[kind.__name__](core)
            if kind is not type(core):  # A subclass may end its episodes for reasons of its own.
                found = found._replace(ending_wins=False)
            return found if len(found.parts) == size else None
    return None


def listed(given: Any) -> list[Any]:
    """The items of a setting, which may be typed with commas, or be one item or a list of them."""
    if isinstance(given, str):
        return [item.strip() for item in given.split(",")]
    return list(given) if isinstance(given, list | tuple | np.ndarray) else [given]


def parts_of(
    world: Settable, defaults: TaskDefaults | None, bins: Any, ranges: Any, wrap: Any, names: Any
) -> list[Dimension]:
    """Each setting that is None comes from what is known of the task, or from its spaces."""
    size = len(world.state)
    if size > MAX_PARTS:
        raise tui_dp.InputError(
            f"the state of {world.name} has {size} parts; the limit for a grid is {MAX_PARTS}."
        )
    usual = defaults.parts if defaults else _usual_parts(world)
    titles = [part.name for part in usual] if names is None else _names(listed(names), size)
    if ranges is None:
        bounds = [(part.low, part.high) for part in usual]
    else:
        bounds = [_range(each) for each in _for_each("ranges", listed(ranges), titles)]
    for title, (low, high) in zip(titles, bounds, strict=True):
        if not -UNBOUNDED < low < high < UNBOUNDED:
            raise tui_dp.InputError(
                f"{world.name} is continuous, and does not say how far {title} can go. Give a grid "
                f"a range for each of {', '.join(titles)}: --set ranges="
                + ",".join(["LOW:HIGH"] * size)
            )
    counts = [part.bins for part in usual]
    if bins is not None:
        counts = listed(bins) * size if len(listed(bins)) == 1 else listed(bins)
        counts = [_count("bins", count) for count in _for_each("bins", counts, titles)]
    wraps = [part.wraps for part in usual] if wrap is None else _wraps(listed(wrap), titles)
    rows = zip(titles, bounds, counts, wraps, strict=True)
    return [Dimension(title, float(low), float(high), n, w) for title, (low, high), n, w in rows]


def _usual_parts(world: Settable) -> list[Dimension]:
    """The observation's bounds are the state's only if the observation is the state."""
    state, space = world.state, world.env.observation_space
    size = len(state)
    lows, highs = [-math.inf] * size, [math.inf] * size
    alike = isinstance(space, spaces.Box) and space.low.size == size
    alike = alike and np.shape(world.observation) == space.shape
    if alike and np.allclose(np.ravel(world.observation), state, rtol=1e-5, atol=0):
        # By way of text, a bound in single precision is the round number that was meant.
        lows, highs = ([float(str(x)) for x in side.flat] for side in (space.low, space.high))
    names = [f"part_{number + 1}" for number in range(size)]
    if len(world.attributes) == size > 1:
        names = [attribute.lstrip("_") for attribute in world.attributes]
    # An odd count puts a point in the middle, where many tasks have their goal.
    bins = min(USUAL_BINS, int(USUAL_POINTS ** (1 / size)) | 1)
    return [Dimension(*part, bins) for part in zip(names, lows, highs, strict=True)]


def _for_each(setting: str, items: list[Any], titles: Sequence[str]) -> list[Any]:
    if len(items) != len(titles):
        raise tui_dp.InputError(
            f"{setting} needs an entry for each part of the state ({', '.join(titles)}), "
            f"but has {len(items)}."
        )
    return items


def _names(names: list[Any], size: int) -> list[str]:
    words = [str(name).replace(" ", "_") for name in names]
    fit = all(w.isidentifier() and not keyword.iskeyword(w) and w[0] != "_" for w in words)
    if not (fit and len(set(words)) == len(words) == size):
        raise tui_dp.InputError(
            f"names needs a different word for each of the state's {size} parts, such as "
            f"position,speed; not {','.join(words)!r}."
        )
    return words


def _number(given: Any) -> float:
    """Raises ValueError for what is neither a number nor pi."""
    text = str(given).strip()
    angles = {"pi": math.pi, "-pi": -math.pi, "2pi": math.tau}
    return angles[text] if text in angles else tui_dp.parse_number(text)


def _range(given: Any) -> tuple[float, float]:
    ends = given.split(":") if isinstance(given, str) else listed(given)
    try:
        low, high = (-_number(ends[0]), _number(ends[0])) if len(ends) == 1 else map(_number, ends)
    except (ValueError, ArithmeticError):
        low = high = math.nan
    if not -UNBOUNDED < low < high - 1e-9 * max(abs(high), 1e-9) < UNBOUNDED:
        raise tui_dp.InputError(
            f"ranges: {given!r} is not a range. Write LOW:HIGH with the lower end first, such as "
            "-1.2:0.6 or -pi:pi, or 3 for -3:3."
        )
    return low, high


def _count(setting: str, given: Any) -> int:
    whole = isinstance(given, Integral) or (isinstance(given, str) and given.isdecimal())
    if not (whole and len(str(given)) < 16 and int(given) >= 2):
        raise tui_dp.InputError(f"{setting} must be whole numbers of 2 or more, not {given!r}.")
    return int(given)


def _wraps(given: list[Any], titles: list[str]) -> list[bool]:
    names = [str(name).replace(" ", "_") for name in given if name not in (False, "false")]
    for name in names:
        if name not in titles:
            raise tui_dp.InputError(
                f"wrap: the state has no part {name!r}. Its parts are {', '.join(titles)}."
            )
    return [title in names for title in titles]


def actions_of(space: Any, given: Any, defaults: TaskDefaults | None) -> dict[Hashable, Any]:
    """What step() takes, by the action's name in the model."""
    if is_finite(space):
        every = actions_in(space)
        names: Sequence[Hashable] = [hashable(action) for action in every]
        if defaults and type(space) is spaces.Discrete and len(defaults.action_names) == len(every):
            names = defaults.action_names
        actions = dict(zip(names, every, strict=True))
        return actions if given is None else _some_of(actions, listed(given))
    if not isinstance(space, spaces.Box):
        raise tui_dp.InputError(f"the action space {space} is neither finite nor a Box.")
    items = listed(USUAL_LEVELS if given is None else given)
    rows = _levels(space, _count("actions", items[0])) if len(items) == 1 else _rows(space, items)
    return {
        row[0] if len(row) == 1 else row: np.array(row, space.dtype).reshape(space.shape)
        for row in rows
    }


def _some_of(actions: dict[Hashable, Any], wanted: list[Any]) -> dict[Hashable, Any]:
    spellings = {str(hashable(action)): name for name, action in actions.items()}
    spellings |= {str(name): name for name in actions}
    if len(wanted) < 2 or not all(str(each) in spellings for each in wanted):
        options = ", ".join(str(hashable(action)) for action in list(actions.values())[:20])
        raise tui_dp.InputError(
            f"this environment has finitely many actions, so `actions` lists two or more of them "
            f"to keep. They are {options}."
        )
    return {spellings[str(each)]: actions[spellings[str(each)]] for each in wanted}


def _levels(space: spaces.Box, count: int) -> list[tuple[float, ...]]:
    if max(np.abs(space.low).max(), np.abs(space.high).max()) >= UNBOUNDED:
        raise tui_dp.InputError("the actions have no bounds. List them: --set actions=-1,0,1.")
    if count**space.low.size > MAX_ACTIONS:
        raise tui_dp.InputError(
            f"that makes {count**space.low.size:,} actions; the limit is {MAX_ACTIONS:,}. "
            "Give fewer levels, as in --set actions=3, or list the actions."
        )
    sides = zip(space.low.ravel().tolist(), space.high.ravel().tolist(), strict=True)
    levels = [np.linspace(low, high, count) for low, high in sides]
    if space.dtype.kind != "f":
        levels = [np.round(each) for each in levels]
    return list(product(*([float(f"{level:.6g}") for level in each] for each in levels)))


def _rows(space: spaces.Box, items: list[Any]) -> list[tuple[float, ...]]:
    rows = []
    for item in items:
        try:
            row = tuple(map(_number, listed(item)))
            fits = space.contains(np.array(row, space.dtype).reshape(space.shape))
        except (ValueError, ArithmeticError):
            fits = False
        if not fits:
            raise tui_dp.InputError(f"actions: {item!r} is not in the action space, {space}.")
        rows.append(row)
    if not rows:
        raise tui_dp.InputError("actions is empty. Give a number of levels, or list the actions.")
    return rows
