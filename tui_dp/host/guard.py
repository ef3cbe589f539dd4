"""Running other people's code, so that what it raises or prints harms nothing."""

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..base.capture import capturing
from ..base.errors import InputError


@contextmanager
def guarded(who: str, warnings: list[str]) -> Iterator[None]:
    """Run foreign code. What it raises becomes an InputError, and what it prints a warning."""
    printed = io.StringIO()
    try:
        with capturing(printed):
            yield
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        raise InputError(f"{who} failed: {type(error).__name__}: {error}{_place(error)}") from error
    finally:
        if text := " ".join(printed.getvalue()[:2000].split()):
            warnings.append(f"{who} printed: {text:.300}")


def _place(error: BaseException) -> str:
    """The last line that ran outside this package and the libraries."""
    import traceback

    ours = str(Path(__file__).parents[1])
    frames = [
        f
        for f in traceback.extract_tb(error.__traceback__)
        if not f.filename.startswith((ours, "<"))
    ]
    frames = [
        frame for frame in frames if not frame.filename.startswith((sys.prefix, sys.base_prefix))
    ]
    if not frames or isinstance(error, SyntaxError):
        return ""
    return f" ({Path(frames[-1].filename).name}, line {frames[-1].lineno})"
