"""What the terminal can show."""

import locale
import os
import sys
from typing import TextIO


def lacks_unicode(stream: TextIO) -> bool:
    """Whether only ASCII is safe to write to this stream."""
    # Python writes UTF-8 under LC_ALL=C, whatever the terminal makes of it.
    declared = "utf-8" if sys.platform == "win32" else locale.getencoding()
    encodings = (stream.encoding or "ascii", declared)
    return os.environ.get("TERM") == "dumb" or not all(
        each.lower().startswith("utf") for each in encodings
    )


def in_notebook() -> bool:
    """Whether this runs in a Jupyter kernel. IPython in a terminal has none."""
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")
