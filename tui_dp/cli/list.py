import click

from ..base.columns import aligned
from ..base.errors import InputError
from ..host.registry import Source
from ..host.settings import REQUIRED, Setting, spelt
from .help import ExampleFirst
from .options import as_json, complete_env, registry, with_plugins
from .output import say, say_json


@click.command("list", cls=ExampleFirst)
@click.argument("env", required=False, shell_complete=complete_env)
@with_plugins
@as_json
def command(env: str | None, as_json: bool) -> None:
    """List the environments, or the settings of one.

    \b
    Examples:
      tui-dp list
      tui-dp list frozen-lake
    """
    known, sources = registry(), []
    reported = known.troubles
    for source in [known.find(env)] if env else known.sources():
        try:
            sources += [source] if source.signature else []
        except InputError as error:
            say(f"tui-dp: {error}", aside=True)
    for trouble in known.troubles:
        if trouble not in reported:
            say(f"tui-dp: {trouble}", aside=True)
    if as_json:
        say_json([_described(source) for source in sources])
    elif env and sources:
        say(f"{sources[0].name}: {sources[0].signature.description}")
        for name, setting in sources[0].signature.settings.items():
            say(f"\n  --set {name}={_default_and_kind(setting)}")
            if setting.help:
                say(f"      {setting.help}")
    else:
        say("\n".join(aligned((source.name, source.summary) for source in sources)))


def _default_and_kind(setting: Setting) -> str:
    if setting.default is REQUIRED:
        return f"...  ({setting.expects}; required)"
    if setting.default is None:
        return f"...  ({setting.expects}; optional)"
    return f"{spelt(setting.default)}  ({setting.expects})"


def _described(source: Source) -> dict[str, object]:
    settings = {
        name: {
            "default": None if s.default is REQUIRED else spelt(s.default),
            "expects": s.expects,
            "help": s.help,
        }
        for name, s in source.signature.settings.items()
    }
    return {"name": source.name, "description": source.signature.description, "settings": settings}
