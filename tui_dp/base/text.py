"""Numbers and names as they are read and shown."""

import math
import re
import sys
from typing import Any

# Control characters, line breaks, direction overrides and halves of surrogate pairs.
UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(name: object) -> str:
    """One line of text that no terminal can take for a command."""
    return UNSAFE.sub(lambda match: ascii(match[0])[1:-1], str(name))


def shell_word(text: str) -> str:
    """The text as one word of a command, quoted for this system's shell."""
    import shlex
    import subprocess

    if sys.platform != "win32":
        return shlex.quote(text)
    word = subprocess.list2cmdline([text])  # It quotes spaces, but not the shell's own signs.
    return word if word.startswith('"') or re.fullmatch(r"[\w.:/\\+-]+", word) else f'"{word}"'


def parse_number(text: str) -> float:
    """A finite decimal, or a fraction such as 1/3. Raises ValueError; see `File.number`."""
    top, slash, bottom = text.replace("−", "-").partition("/")
    divisor = float(bottom) if slash else 1.0
    if not divisor or not math.isfinite(value := float(top) / divisor):
        raise ValueError(text)
    return value


def as_number(given: Any) -> float:
    """Whatever `float` takes, or a fraction written as text. Raises as `float` does."""
    try:
        return float(given)
    except ValueError:
        return parse_number(str(given))


def not_a_number(what: str, given: object) -> str:
    """The complaint about something that `as_number` refuses."""
    if given is None:
        return f"the {what} is missing (null). Give a number, such as 0.5 or 1/2."
    return f"the {what} {given!r:.80} is not a number, such as 0.5 or 1/2."


def number(value: float, width: int = 8, decimals: int = 3) -> str:
    """`value` in at most `width` characters if at all possible. A tiny one never shows as 0."""
    if value == 0:
        return f"{0:.{max(min(decimals, width - 2), 0)}f}"
    if not math.isfinite(value):
        return str(value)
    for places in range(decimals, -1, -1):
        if abs(value) < 10.0**-places:
            break
        if len(text := f"{value:.{places}f}") <= width:
            return text
    digits, power = f"{value:.1e}".split("e")
    if len(f"{digits}e{int(power)}") > width:
        digits, power = f"{value:.0e}".split("e")
    return f"{digits.removesuffix('.0')}e{int(power)}"


def brief(value: float) -> str:
    """Like `number`, but whole numbers have no decimals."""
    text = number(value, 12)
    return text.rstrip("0").rstrip(".") if "." in text and "e" not in text else text


def at_most(bound: float) -> str:
    """Two digits, rounded up, so that a bound stays true."""
    if not 0 < bound < math.inf:
        return f"{bound:g}"
    unit = 10.0 ** max(math.floor(math.log10(bound)) - 1, -300)
    return f"{math.ceil(bound / unit) * unit:.2g}"


def counted(count: int, noun: str) -> str:
    """A count with its noun, such as "1 state" or "1,200 states"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
