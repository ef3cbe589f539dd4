"""`python -m tui_dp`."""

import sys
from pathlib import Path

from .cli import main

# `python -m` puts the current folder first, where a stray file could stand in for a library.
if not sys.flags.safe_path and Path(sys.path[0]) == Path.cwd():
    del sys.path[0]
main()
