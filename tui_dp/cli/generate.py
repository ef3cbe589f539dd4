import re
from functools import partial
from pathlib import Path

import click

from ..base.errors import InputError
from ..host.files import write_text
from ..host.guard import guarded
from ..host.settings import Signature
from .help import ExampleFirst
from .options import registry, settings_of, with_plugins
from .output import write


@click.command("generate", cls=ExampleFirst)
@click.argument("kind")
@click.option("--size", default="21x11", metavar="WxH", help="Columns and rows. Default: 21x11.")
@click.option(
    "--seed",
    type=click.IntRange(0),
    default=0,
    metavar="S",
    help="The same seed gives the same map. Default: 0.",
)
@click.option(
    "--set",
    "pairs",
    multiple=True,
    metavar="KEY=VALUE",
    help="loops=SHARE for a maze, holes=SHARE for a lake.",
)
@click.option(
    "--out", type=click.Path(path_type=Path), help="A file to write, in place of standard output."
)
@click.option("--force", is_flag=True, help="Replace the file if it exists.")
@with_plugins
def command(
    kind: str, size: str, seed: int, pairs: tuple[str, ...], out: Path | None, force: bool
) -> None:
    """Print a random map that can be solved. KIND is maze or lake.

    \b
    Example:
      tui-dp generate maze --size 41x21 --seed 7 --out maze.txt
    """
    if not (sides := re.fullmatch(r"(\d{1,9})[xX×](\d{1,9})", size)):
        raise InputError(f"--size takes WIDTHxHEIGHT, such as 41x21, not {size!r}.")
    generate = partial(registry().generator(kind), int(sides[1]), int(sides[2]), seed)
    with guarded(f"the {kind} generator", []):
        text = generate(**Signature.of(generate).read(settings_of(pairs)))
    if out:
        write_text(out, text, force)
    else:
        write(text.removesuffix("\n"))
