"""Errors that are the input's fault, and so are shown without a traceback."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from .text import shell_word


class InputError(ValueError):
    """Something the user can mend. The message says where, what and how."""

    names_file = False  # whether the message begins with the file at fault


class ModelError(InputError):
    """A model that breaks the rules. The message gives the first fault, `faults` the rest too."""

    def __init__(self, faults: Sequence[str]) -> None:
        more = ""
        if len(faults) > 1:
            more = " There are more faults: `tui-dp plugins check` lists them."
        super().__init__(faults[0] + more)
        self.faults = list(faults)


class CriterionError(InputError):
    """The model cannot be solved under this criterion. The message advises another."""


class Reading(NamedTuple):
    """One way to read a file: the settings that pick it, and words if they do not say it all."""

    settings: Mapping[str, str]
    words: str = ""

    @property
    def options(self) -> str:
        """The settings as one would type them into a shell."""
        return " ".join(f"--set {key}={shell_word(value)}" for key, value in self.settings.items())


class AmbiguousError(InputError):
    """A file that cannot be read with certainty. The message lists the `readings`."""

    def __init__(self, question: str, readings: Sequence[Reading], otherwise: str = "") -> None:
        """`otherwise` is advice for the user whom none of the readings suits."""
        if any(reading.words or len(reading.settings) > 1 for reading in readings):
            width = max(len(reading.options) for reading in readings)
            listed = "".join(f"\n  {r.options:{width}}  {r.words}".rstrip() for r in readings)
            request = "Say which is meant" if len(readings) > 1 else "If this is meant, say so"
            advice = f"{request}:{listed}"
        else:
            advice = f"Say what it is with {' or '.join(reading.options for reading in readings)}"
        super().__init__(f"{question} {advice}\n{otherwise}".rstrip())
        self.question, self.readings = question, list(readings)
        self.otherwise = otherwise


def suggest(word: object, known: Iterable[object]) -> str:
    """A sentence that offers the nearest known word, or nothing if none is near."""
    from difflib import get_close_matches

    spellings = {str(name).lower(): name for name in known}
    typed = str(word).lower()[:200]
    near = [name for name in spellings if sorted(name) == sorted(typed)]  # Letters swapped.
    near = near or get_close_matches(typed, spellings, n=1)
    return f" Did you mean {str(spellings[near[0]])!r}?" if near else ""


def unknown(kind: str, word: object, known: Iterable[object]) -> InputError:
    """The error for a word that is not among the known ones."""
    names = [str(name) for name in known]
    listed = f" Choose from: {', '.join(names)}." if 0 < len(names) <= 16 else ""
    return InputError(f"unknown {kind} {word!r}.{suggest(word, names)}{listed}")
