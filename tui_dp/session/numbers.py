"""The numbers among an environment's settings, which a slider can change."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from numbers import Integral, Real
from typing import Any, Protocol, runtime_checkable

from ..base.errors import InputError
from ..base.text import parse_number
from ..host.settings import Setting
from ..model.environment import Environment
from .scale import Scale, rounded_up, written

CHANCE_NAME = re.compile(r"(^|_)(probability|prob|chance|slip|success_rate)$")
CHANCE_HELP = re.compile(r"(the )?(chance|probability) (of|that)\b", re.IGNORECASE)
STATED_RANGE = re.compile(r"\bfrom (\d+(?:,\d{3})*) to (\d+(?:,\d{3})*)\.$", re.IGNORECASE)
LEAST_REACH = 2.0  # A small reward matters when it comes near the usual prizes of 1 and -1.


@runtime_checkable
class EditorWithRules(Protocol):
    """What an `Editor` may add, so that the form can show the values that a map's file sets."""

    def rules(self) -> Mapping[str, Any]:
        """The values in force, by the names of their settings."""


def fallbacks(env: Environment) -> dict[str, Any]:
    """What the environment uses where a setting is not set, as far as that is known."""
    rules: dict[str, Any] = {"step_limit": env.step_limit, "max_episode_steps": env.step_limit}
    if isinstance(env.editor, EditorWithRules):
        rules |= env.editor.rules()
    return rules


@dataclass(frozen=True)
class Number:
    """Gamma, a setting that is a number, or one of the numbers in a setting's list."""

    setting: str | None  # None for gamma
    value: float | None  # None if it is not set, and what counts instead is not known
    help: str = ""
    whole: bool = False
    may_be_fraction: bool = True  # It may only look whole, as in `reward=1` with no type.
    limits: tuple[float, float] | None = None  # which no range may pass
    part: int | None = None  # its position in `parts`
    parts: tuple[float, ...] = ()

    @property
    def name(self) -> str:
        name = self.setting or "gamma"
        return name if self.part is None else f"{name}[{self.part}]"

    def settings_at(self, env: Environment, value: float) -> dict[str, Any] | None:
        """The settings that load `env` with this value. None if it need not be loaded again."""
        if self.setting is None:
            return None
        settings = {
            name: env.form[name].to_give(given) if name in env.form else given
            for name, given in env.settings.items()
        }
        typed = int(value) if self.whole and value == int(value) else value
        if self.part is None:
            return settings | {self.setting: typed}
        parts = (*self.parts[: self.part], typed, *self.parts[self.part + 1 :])
        return settings | {self.setting: parts}

    def usual_scale(self, value: float) -> Scale:
        """A range that holds the value, and is likely to hold what is worth seeing."""
        reach = rounded_up(max(2 * abs(value), LEAST_REACH))
        if self.whole and value > 0:
            low, high = self.limits or (1, max(2 * value, 10))
            return Scale(low, min(high, max(2 * value, 10)), whole=True)
        if self.limits:
            return Scale(*self.limits, whole=self.whole)
        if value == 0:
            return Scale(-reach, reach, whole=self.whole)
        if value > 0:
            return Scale(0.0, reach)
        return Scale(-reach, 0.0, whole=self.whole)

    def read(self, text: str) -> float:
        """A value that the user typed. Raises InputError if this number cannot have it."""
        try:
            value = parse_number(text.strip())
        except ValueError:
            raise InputError(f"{text.strip()!r} is not a number.") from None
        if abs(value) > 1e15:
            raise InputError(f"a slider reaches from -1e15 to 1e15, and not to {text.strip()}.")
        if not self.may_be_fraction and value != int(value):
            raise InputError(f"{self.name} must be a whole number, not {text.strip()}.")
        if self.limits and not self.limits[0] <= value <= self.limits[1]:
            low, high = map(written, self.limits)
            raise InputError(f"{self.name} must be from {low} to {high}, not {text.strip()}.")
        return value

    def read_scale(self, text: str) -> Scale:
        """A range that the user typed as LOW:HIGH. Raises InputError."""
        if text.count(":") != 1:
            raise InputError(f"write the range as LOW:HIGH, such as 0:1, not {text!r}.")
        low, high = map(self.read, text.split(":"))
        if high - low <= 1e-9 * max(abs(low), abs(high), 1):
            raise InputError(f"the range {text} must rise: put the lower end first.")
        return Scale(low, high, whole=self.whole and low == int(low) and high == int(high))


def numbers_of(env: Environment, gamma: float) -> list[Number]:
    """Gamma, and then each number in the settings, in the order of the form."""
    numbers = [Number(None, gamma, "The discount.", limits=(0, 1))]
    if env.source is None:
        return numbers
    rules = fallbacks(env)
    extra = {name: Setting(name, (Any,), None) for name in env.settings if name not in env.form}
    for name, setting in {**env.form, **extra}.items():
        value = env.settings.get(name, setting.default)
        numbers += _numbers_in(setting, rules.get(name) if value is None else value)
    return numbers


def holds_number(setting: Setting, value: Any) -> bool:
    """Whether a slider can change the setting, which now has this value."""
    return any(_numbers_in(setting, value))


def _numbers_in(setting: Setting, value: Any) -> Iterator[Number]:
    kinds = setting.kinds
    if setting.offered:
        return
    if _is_number(value):
        yield _number(setting, value)
    elif value is None and (float in kinds or int in kinds):
        yield _number(setting, None)
    elif tuple[float, ...] in kinds and isinstance(value, tuple) and all(map(_is_number, value)):
        for part, each in enumerate(value):
            yield Number(setting.name, float(each), setting.help, part=part, parts=value)


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and abs(float(value)) <= 1e15


def _number(setting: Setting, value: float | None) -> Number:
    only_whole = int in setting.kinds and float not in setting.kinds
    may_be_whole = int in setting.kinds or Any in setting.kinds
    number = Number(
        setting.name,
        value=None if value is None else float(value),
        help=setting.help,
        whole=only_whole or (may_be_whole and isinstance(value, Integral)),
        may_be_fraction=not only_whole,
    )
    is_chance = CHANCE_NAME.search(setting.name) or CHANCE_HELP.match(setting.help)
    if is_chance and not only_whole and 0 <= (value or 0) <= 1:
        return replace(number, whole=False, limits=(0, 1))
    if stated := STATED_RANGE.search(setting.help):
        low, high = (float(end.replace(",", "")) for end in stated.groups())
        if low < high and (value is None or low <= value <= high):
            return replace(number, limits=(low, high))
    return number
