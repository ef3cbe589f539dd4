"""The model of a grid: a real step from each point, shared among the points around its end."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

import tui_dp

from .. import real
from .lattice import Floats, Lattice
from .settable import Settable
from .trial import spelt

MAX_STEPS = 2_000_000
MAX_OUTCOMES = 20_000_000
BATCH = 500  # points between two reports of progress
RESETS = 200


class Steps(NamedTuple):
    """A row for each point, action and sample, in that order."""

    landings: Floats
    rewards: Floats
    ended: NDArray[np.bool_]


def check_size(lattice: Lattice, actions: int, samples: int) -> None:
    """Raises InputError for a grid that would take too long, or too much memory."""
    steps = lattice.size * actions * samples
    most = min(MAX_STEPS, MAX_OUTCOMES // 2 ** len(lattice.parts))
    if steps > most:
        sampled = f" and {samples:,} samples" if samples > 1 else ""
        raise tui_dp.InputError(
            f"a grid of {' by '.join(map(str, lattice.shape))} points with {actions:,} actions"
            f"{sampled} takes {steps:,} steps; the limit is {most:,}. Give fewer bins or actions."
        )


def steps_from(probe: Settable, lattice: Lattice, actions: Sequence[Any], samples: int) -> Steps:
    """Raises InputError if steps are random and there is only one sample of each."""
    points, tries = lattice.points(), [action for action in actions for _ in range(samples)]
    batches, dice = [], real.dice(probe.env)
    for first in range(0, lattice.size, BATCH):
        tui_dp.report("stepping from each point of the grid", first / lattice.size)
        batch = points[first : first + BATCH]
        results = [probe.step_from(point, action) for point in batch for action in tries]
        landings, rewards, ended, *_ = zip(*results, strict=True)
        batches.append((np.array(landings), np.array(rewards), np.array(ended)))
        if samples == 1 and real.dice(probe.env) != dice:
            raise tui_dp.InputError(
                f"the steps of {probe.name} are random. Say how many to draw for each point and "
                "action, as in --set samples=10."
            )
    steps = Steps(*map(np.concatenate, zip(*batches, strict=True)))
    sound = np.isfinite(steps.landings).all(axis=1) & np.isfinite(steps.rewards)
    if not sound.all():
        raise tui_dp.InputError(
            f"a step of {probe.name} from {spelt(points[sound.argmin() // len(tries)])} gives a "
            "state or a reward that is not a finite number. Leave that point out of `ranges`."
        )
    return steps


def mdp_of(lattice: Lattice, steps: Steps, actions: Mapping[Hashable, Any]) -> tui_dp.MDP:
    """The weights of the interpolation are the chances."""
    choices = lattice.size * len(actions)
    samples = len(steps.rewards) // choices
    # In pieces, because interpolating takes several times the memory of its result.
    pieces = np.array_split(steps.landings, len(steps.landings) // 10_000 + 1)
    targets, weights = map(np.concatenate, zip(*map(lattice.around, pieces), strict=True))
    # Nothing follows an ending, so the nearest point alone stands for it.
    corners = weights.shape[1]
    weights[steps.ended] = np.eye(corners)[weights[steps.ended].argmax(axis=1)]
    outcomes = tui_dp.Outcomes(
        states=lattice.names(),
        actions=list(actions),
        choice_counts=np.full(lattice.size, len(actions)),
        action=np.tile(np.arange(len(actions)), lattice.size),
        outcome_counts=np.full(choices, samples * corners),
        probability=weights.ravel() / samples,
        target=targets.ravel(),
        reward=steps.rewards if samples == 1 else steps.rewards.repeat(corners),
        ends=steps.ended.repeat(corners),
    )
    return tui_dp.MDP.from_outcomes(outcomes)


def start_chances(live: Settable, lattice: Lattice) -> Floats:
    """From many resets. Raises InputError if one of them is off the grid."""
    starts = np.array([live.reset(seed) for seed in range(RESETS)])
    for start, index in np.argwhere(lattice.outside(starts))[:1]:
        part = lattice.parts[index]
        raise tui_dp.InputError(
            f"an episode starts with {part.name} at {starts[start, index]:.4g}, outside its range "
            f"of {part.low:g}:{part.high:g}. Widen `ranges`."
        )
    points, weights = lattice.around(starts)
    return np.bincount(points.ravel(), weights.ravel(), lattice.size) / RESETS
