import os
import sys
import threading

import click

from ..base.errors import InputError
from .help import ExampleFirst
from .options import Request, registry, requesting
from .output import hide_progress, plain_only


@click.command("show", cls=ExampleFirst)
@requesting(required=False)
def command(request: Request) -> None:
    """Open the app. The word `show` can be left out.

    \b
    Example:
      tui-dp CliffWalking-v1 --algorithm pi --gamma 0.9
    """
    known, name = registry(), request.name
    if name == "-":
        raise InputError(
            "the app needs standard input for its keys. Use `tui-dp solve -`, or a file."
        )
    if not name and (request.settings or request.options["policy"]):
        raise InputError("--set and --policy need an ENV.")
    if not name and request.options["initial_values"]:
        raise InputError("--initial-values needs an ENV.")
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        if name:
            known.find(name, request.settings)
        raise InputError(
            f"the app needs a terminal. To print the result, use `tui-dp solve {name or 'ENV'}`."
        )
    from ..ui.app import prepared

    app = prepared(
        known,
        request.name,
        request.settings,
        request.gamma,
        lambda env: request.method(env, "value-iteration"),
        plain_only(),
    )
    hide_progress()
    app.run()
    if any(thread.name == "tui-dp" for thread in threading.enumerate()):
        # Compiling cannot be cancelled, and need not be waited for.
        sys.stdout.flush()
        os._exit(app.return_code or 0)
    raise SystemExit(app.return_code)
