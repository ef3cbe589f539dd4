import sys
from importlib import metadata
from pathlib import Path

import click

from ..base.columns import aligned
from .help import ExampleFirstGroup
from .options import Request, as_json, registry, requesting, with_plugins
from .output import say, say_json


@click.group("plugins", cls=ExampleFirstGroup)
def command() -> None:
    """List, start and check plugins.

    \b
    Example:
      tui-dp plugins new my-world
    """


@command.command("list")
@with_plugins
@as_json
def list_plugins(as_json: bool) -> None:
    """Show each plugin's source, version and state.

    \b
    Example:
      tui-dp plugins list
    """
    plugins = registry().load_all().plugins
    rows = [
        {
            "name": plugin.name,
            "source": plugin.source,
            "version": plugin.version or metadata.version("tui-dp"),
            "state": "; ".join([str(plugin.failure or "ok"), *plugin.warnings]),
        }
        for plugin in plugins
    ]
    if as_json:
        return say_json(rows)
    return say("\n".join(aligned([list(row.values()) for row in rows])))


@command.command("new")
@click.argument("folder", type=click.Path(path_type=Path))
def new(folder: Path) -> None:
    """Write a small plugin package, with a test.

    \b
    Example:
      tui-dp plugins new my-world
    """
    from ..host.scaffold import scaffold

    module = scaffold(folder, [source.name for source in registry().sources()])
    python = Path(sys.executable)
    say(f"Wrote {folder}. Try it:\n  tui-dp {module}\nor install and test it:")
    say(f"  {python} -m pip install -e {folder.resolve()} pytest\n  {python} -m pytest {folder}")


@command.command("check")
@requesting(method=False)
@as_json
def check(request: Request, as_json: bool) -> None:
    """Report every fault of an environment. Exits with 1 if there is any.

    \b
    Example:
      tui-dp plugins check Taxi-v4 --set is_rainy=true
    """
    from ..checking.audit import audit

    result = audit(lambda: request.environment(quietly=True))
    if as_json:
        say_json({"faults": result.faults, "notes": result.notes})
    else:
        say(str(result))
    raise SystemExit(1 if result.faults else 0)
