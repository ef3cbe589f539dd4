"""What a chain pays in a great many steps, undiscounted, without taking them one by one.

Each method gives the total from a start whose chances are given, or None if it cannot be sure.
"""

import math
from typing import Any

import numpy as np

from ..base.arrays import Floats, Indices, Mask
from ..base.progress import report
from ..model import graph
from ..model.mdp import MDP
from .average.gains import SAME_GAIN, Classes, classes_of, gains_of
from .bellman import sweep_with_change

TASK = "working out the odds"
QUICKLY_SQUARED = 500  # states; 30 squarings then take a fraction of a second
SLOWLY_SQUARED = 1500  # and here a few seconds
MIXING_WORK = 300_000_000  # outcomes
MIXING_SWEEPS = 10_000


def total_of(chain: MDP, start: Floats, steps: int) -> float | None:
    """By the quickest method that is sure of nine digits."""
    reached = graph.reachable(chain, start > 0)
    size, is_sure = int(reached.sum()), chain.width <= 1
    if size <= QUICKLY_SQUARED or is_sure:
        return _by_squaring(chain, reached, start, steps)
    total = _by_average_reward(chain, start, steps)
    if total is None and size <= SLOWLY_SQUARED:
        return _by_squaring(chain, reached, start, steps)
    return total


def is_negligible(error: float, total: float) -> bool:
    """Whether the error leaves nine digits of the total right, or is itself only rounding."""
    return error <= 1e-9 * abs(total) + 1e-13


def _moves(chain: MDP) -> tuple[Indices, Indices, Floats]:
    """From where, to where, and how likely. The end, and a state with no choice, stay put."""
    still = np.flatnonzero(np.append(np.diff(chain.table.first_choice) == 0, True))
    origin = chain.sources()
    return (
        np.concatenate((origin, still)),
        np.concatenate((chain.table.successor, still)),
        np.concatenate((chain.table.probability, np.ones(len(still)))),
    )


def _by_state(chain: MDP, by_choice: Floats) -> Floats:
    """With one more entry, for the end."""
    spread = np.zeros(chain.n_states + 1)
    spread[chain.owner] = by_choice
    return spread


def _by_squaring(chain: MDP, reached: Mask, start: Floats, steps: int) -> float:
    """Two leaps of k steps make one of 2k, so a billion steps take 30 doublings."""
    kept = np.append(reached, True)
    position, size = np.cumsum(kept) - 1, int(kept.sum())
    origin, successor, chance = _moves(chain)
    counts = kept[origin]
    places = position[origin[counts]], position[successor[counts]]
    leap: Any
    if chain.width <= 1:  # Where each state has one successor, a leap is just where it lands.
        leap = np.empty(size, int)
        leap[places[0]] = places[1]
    else:
        leap = np.zeros((size, size))
        np.add.at(leap, places, chance[counts])

    def after_leap(ahead: Any) -> Any:
        return ahead[leap] if leap.ndim == 1 else leap @ ahead

    paid_in_leap, values = _by_state(chain, chain.table.reward)[kept], np.zeros(size)
    for bit in range(steps.bit_length()):
        report(TASK, bit / steps.bit_length())
        if steps >> bit & 1:
            values = paid_in_leap + after_leap(values)
        paid_in_leap = paid_in_leap + after_leap(paid_in_leap)
        leap = after_leap(leap)
        if leap.ndim == 2:
            leap[leap < 1e-150] = 0  # Their products underflow, which is very slow.
            leap /= leap.sum(axis=1, keepdims=True)  # Or each doubling would double the rounding.
    return float(start[reached] @ values[:-1])


def _by_average_reward(chain: MDP, start: Floats, steps: int) -> float | None:
    """The total is `steps * gain + bias`, less the bias of the state where the steps run out.

    A state's gain is its reward a step in the long run. Its bias is what it earns beyond that on
    the way to an anchor, which is one chosen state in each class that the chain never leaves.
    """
    classes = classes_of(chain)
    # Half of the steps are for reaching an anchor, and half for mixing once there.
    half, longest_wait = steps // 2, max(float(classes.steps.max()), 1)
    if not (classes.steps.min() >= 0 and math.e * longest_wait < half):
        return None
    # By Markov's inequality, each e times the longest wait leaves at most 1/e still on their way.
    still_on_the_way = math.exp(-(half // (math.e * longest_wait)))

    gain, bias = gains_of(chain, classes)
    middle, doubt = _late_bias(chain, bias, classes, half)
    total = float(start @ (steps * gain + bias - classes.spread(middle)))

    # Gains and losses that cancel leave their rounding, and that adds up with every step.
    stakes = classes.mean_of(np.abs(chain.table.reward))
    error = float(start @ classes.spread(doubt + SAME_GAIN * steps * stakes))
    error += 2 * still_on_the_way * float(np.abs(bias).max())
    return total if is_negligible(error, total) else None


def _late_bias(chain: MDP, bias: Floats, classes: Classes, steps: int) -> tuple[Floats, Floats]:
    """For each class, the expected bias after `steps` or more in it, and how far off that may be.

    A step only averages, so all later expectations lie between a class's least and greatest.
    """
    members = classes.recurrent
    is_member = np.isin(np.arange(chain.n_states), members)
    expected = np.where(is_member, bias, 0.0)
    within = chain.paying(np.zeros(chain.n_choices)).keeping(np.flatnonzero(is_member[chain.owner]))
    affordable = min(MIXING_SWEEPS, MIXING_WORK // (within.n_outcomes + within.n_states))
    for _ in range(min(steps, affordable)):
        report(TASK)
        expected, change = sweep_with_change(within, expected, 1.0, in_place=False)
        if change < 1e-13:
            break
    count = len(classes.anchors)
    least, greatest = np.full(count, np.inf), np.full(count, -np.inf)
    np.minimum.at(least, classes.number, expected[members])
    np.maximum.at(greatest, classes.number, expected[members])
    return (least + greatest) / 2, (greatest - least) / 2
