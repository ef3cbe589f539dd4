"""The range of a slider, and the round values at which it stops."""

import math
from dataclasses import dataclass, replace

STEPS = 100  # At most so many presses of a key cross the range.
DIGITS = 12  # Rounding to these takes away the error of adding up steps.


def written(value: float) -> str:
    """A value of a slider as text."""
    return f"{value + 0.0:.9g}"  # Adding 0 turns -0 into 0.


def rounded_up(size: float) -> float:
    """The least of 1, 2 and 5 times a power of ten that is not below the size."""
    power = 10.0 ** math.floor(math.log10(size))
    return next(times * power for times in (1, 2, 5, 10) if times * power >= size * (1 - 1e-9))


@dataclass(frozen=True)
class Scale:
    """From `low` to `high`, which is greater."""

    low: float
    high: float
    whole: bool = False

    @property
    def step(self) -> float:
        """What one press of a key adds."""
        step = rounded_up((self.high - self.low) / STEPS)
        return max(step, 1) if self.whole else step

    def share(self, value: float) -> float:
        """How far along the range the value lies, from 0 to 1."""
        return (value - self.low) / (self.high - self.low)

    def at(self, share: float) -> float:
        """The stop that is nearest to this share of the way along."""
        if not 0 < share < 1:
            return self.low if share <= 0 else self.high
        return self._stop(round((self.low + share * (self.high - self.low)) / self.step))

    def moved(self, value: float, steps: int) -> float:
        """The stop so many steps from the value, which may itself lie between two stops."""
        place = round(value / self.step, 6)
        return self._stop(steps + (math.floor(place) if steps > 0 else math.ceil(place)))

    def _stop(self, multiple: int) -> float:
        return max(self.low, min(float(f"{multiple * self.step:.{DIGITS}g}"), self.high))

    def holding(self, value: float) -> "Scale":
        """The range, made wider if the value lies outside it."""
        whole = self.whole and value == int(value)
        return replace(self, low=min(self.low, value), high=max(self.high, value), whole=whole)

    def just_past(self, point: float, limit: float) -> float:
        """A round value a little beyond the point, on the way to `limit`."""
        direction = 1 if limit > point else -1
        room = min(abs(limit - point), self.step)
        if not room:
            return point
        # Close to the point, the actions on its two sides would look like a tie.
        aim, slack = point + direction * room / 2, room / 3
        unit = 10.0 ** math.floor(math.log10(2 * slack))
        return float(f"{round(aim / unit) * unit:.{DIGITS}g}")
