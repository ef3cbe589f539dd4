"""The grids that suit Gymnasium's own control tasks."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from .lattice import Part


class Known(NamedTuple):
    parts: Sequence[Part]
    action_names: Sequence[str] = ()  # if the actions are finite
    ending_wins: bool = False  # whether every episode that terminates is known to be won


def _angle(name: str, bins: int) -> Part:
    return Part(name, -math.pi, math.pi, bins, wraps=True)


def _within(name: str, limit: float, bins: int) -> Part:
    return Part(name, -limit, limit, bins)


def _mountain_car(env: Any) -> Known:
    parts = [
        Part("position", env.min_position, env.max_position, 91),
        _within("speed", env.max_speed, 101),
    ]
    return Known(parts, ("push left", "coast", "push right"), ending_wins=True)


def _cart_pole(env: Any) -> Known:
    # The outermost points lie just past the limits, so that nearing a limit looks dangerous.
    # With narrower ranges of speed, the policy leans on their edges and the cart swings widely.
    parts = [
        _within("position", round(1.04 * env.x_threshold, 2), 9),
        _within("speed", 3, 9),
        _within("angle", round(1.05 * env.theta_threshold_radians, 3), 15),
        _within("spin", 3, 15),
    ]
    return Known(parts, ("push left", "push right"))


def _pendulum(env: Any) -> Known:
    return Known([_angle("angle", 60), _within("speed", env.max_speed, 61)])


def _acrobot(env: Any) -> Known:
    # A good swing is over long before the speeds reach their limits.
    parts = [
        _angle("shoulder", 12),
        _angle("elbow", 12),
        _within("shoulder_speed", 4, 11),
        _within("elbow_speed", 8, 11),
    ]
    return Known(parts, ("torque -1", "torque 0", "torque +1"), ending_wins=True)


BY_CLASS: dict[str, Callable[[Any], Known]] = {
    "MountainCarEnv": _mountain_car,
    "Continuous_MountainCarEnv": _mountain_car,
    "CartPoleEnv": _cart_pole,
    "PendulumEnv": _pendulum,
    "AcrobotEnv": _acrobot,
}


def known(core: Any, size: int) -> Known | None:
    """The defaults for one of these tasks or a subclass, if its state still has `size` parts."""
    for kind in type(core).__mro__:
        if kind.__name__ in BY_CLASS and ".classic_control." in kind.__module__:
            found = BY_CLASS[kind.__name__](core)
            if kind is not type(core):  # A subclass may end its episodes for reasons of its own.
                found = found._replace(ending_wins=False)
            return found if len(found.parts) == size else None
    return None
