"""A check of the Markov property: the state and the action alone must decide a step."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

import tui_dp

from .. import real
from ..clock import Clock
from .lattice import Floats, Lattice
from .settable import Settable, StepResult

PLAYED_STEPS = 400  # in episodes as they come
LONGEST_EPISODE = 3000  # A step limit beyond this is found only if it is declared.
OTHER_RESETS, STATES_PER_RESET = 8, 40
STATES_PER_EDGE = 10


class MarkovCheck:
    """Compares steps in episodes of `live` with those that `probe` makes from the same state."""

    def __init__(
        self, live: Settable, probe: Settable, lattice: Lattice, actions: Sequence[Any]
    ) -> None:
        self.live, self.probe, self.lattice, self.actions = live, probe, lattice, actions
        self.rng = np.random.default_rng(0)
        self.clock = Clock()

    def run(self) -> None:
        """Raises InputError if a step depends on more than the state, action and `np_random`."""
        self.live.reset(0)
        self.live.step(self.actions[0])
        if self.live.is_whole:
            raise tui_dp.InputError(
                f"the state of {self.live.name} is whole numbers, so a grid cannot interpolate it. "
                "Give it a table P, or finite actions and observations of whole numbers."
            )
        self._play_episodes()
        # Random actions may end every episode long before its step limit.
        self._episode(0, LONGEST_EPISODE, held=True)
        self._try_other_resets()
        self._check_wrapping()

    def _play_episodes(self) -> None:
        """Reveals hidden state that changes over an episode, such as fuel."""
        seed = total = 0
        while total < PLAYED_STEPS:
            seed += 1
            total += self._episode(seed, PLAYED_STEPS, held=False)

    def _episode(self, seed: int, most: int, held: bool) -> int:
        """Act at random, and give the number of steps. If `held`, each begins at the start."""
        start = self.live.reset(seed)
        for count in range(1, most + 1):
            if held:
                self.live.put(start)
            result = self._compared_step()
            if not result.ended or (held and result.truncated):
                self.clock.watch(count, result.truncated)
            if result.ended or result.truncated:
                return count
        return most

    def _try_other_resets(self) -> None:
        """Reveals hidden state that a reset draws at random, such as a goal."""
        for seed in range(1, OTHER_RESETS + 1):
            for _ in range(STATES_PER_RESET):
                self.live.reset(seed)
                self.live.put(self._any_state())
                self._compared_step()

    def _check_wrapping(self) -> None:
        """Both ends of a range that wraps must be the same place."""
        for index, part in enumerate(self.lattice.parts):
            for _ in range(STATES_PER_EDGE if part.wraps else 0):
                state, action, results = self._any_state(), self._any_action(), []
                for end in (part.low, part.high):
                    state[index] = end
                    self._share_random_state()
                    results.append(self.probe.step_from(state, action))
                if self._difference(results[0], results[1], tolerance=1e-2):
                    raise tui_dp.InputError(
                        f"{part.name} does not wrap from {part.high:g} to {part.low:g}: steps from "
                        "the two differ. Give it a whole turn as its range, such as -pi:pi, or "
                        "leave it out of `wrap`. For no wrapping at all, --set wrap=false."
                    )

    def _any_state(self) -> Floats:
        return self.rng.uniform(self.lattice.low, self.lattice.high)

    def _any_action(self) -> Any:
        return self.actions[int(self.rng.integers(len(self.actions)))]

    def _share_random_state(self) -> None:
        ours, theirs = (getattr(each.core, "np_random", None) for each in (self.probe, self.live))
        if isinstance(ours, np.random.Generator) and isinstance(theirs, np.random.Generator):
            ours.bit_generator.state = theirs.bit_generator.state

    def _compared_step(self) -> StepResult:
        state, action = self.live.state, self._any_action()
        self._share_random_state()
        expected, seen = self.probe.step_from(state, action), self.live.step(action)
        difference = self._difference(expected, seen, tolerance=1e-4)
        if not difference and not _look_alike(expected.observation, seen.observation):
            difference = "led to two different observations"
        if difference:
            held = ", ".join(self.live.attributes)
            raise tui_dp.InputError(
                f"setting `{held}` does not decide a step of {self.live.name}: from "
                f"{state_text(state)}, action {real.hashable(action)!r} {difference}. If it "
                "remembers more, name all the attributes, as in --set state=x,speed. If it is "
                "random, let it draw from self.np_random. A wrapper must remember nothing."
            )
        return seen

    def _difference(self, one: StepResult, other: StepResult, tolerance: float) -> str:
        """Words for how two results differ, or none. The tolerance allows for single precision."""
        apart = self.lattice.difference(one.state, other.state)
        scale = np.maximum(self.lattice.gaps, 0.01 * np.abs(one.state))
        if (apart > tolerance * scale).any():
            return f"led once to {state_text(one.state)} and once to {state_text(other.state)}"
        if abs(one.reward - other.reward) > tolerance * max(abs(one.reward), 0.01):
            return f"paid once {one.reward:g} and once {other.reward:g}"
        # Many environments raise both flags when time is up.
        if one.ended != other.ended and not other.truncated:
            return "ended the episode only once (when time is up, return truncated instead)"
        return ""


def _look_alike(one: Any, other: Any) -> bool:
    """A goal that pays too seldom to be met by chance often shows in the observation."""
    if isinstance(one, Mapping):
        return all(_look_alike(one[key], other[key]) for key in one)
    if isinstance(one, tuple):
        return all(map(_look_alike, one, other))
    if np.asarray(one).dtype.kind != "f":
        return bool(np.array_equal(one, other))
    return not (np.abs(np.subtract(one, other)) > 1e-4 * (1 + np.abs(one))).any()


def state_text(state: Floats) -> str:
    """A state for a message."""
    return "(" + ", ".join(f"{number:.6g}" for number in state) + ")"
