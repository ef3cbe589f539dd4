"""Errors that are the input's fault, and so are shown without a traceback."""

from collections.abc import Iterable, Sequence


class InputError(ValueError):
    """Something the user can mend. The message says where, what and how."""


class ModelError(InputError):
    """A model that breaks the rules. The message gives the first fault, `faults` the rest too."""

    def __init__(self, faults: Sequence[str]) -> None:
        more = " There are more faults: `tui-dp plugins check` lists them." * (len(faults) > 1)
        super().__init__(faults[0] + more)
        self.faults = list(faults)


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
