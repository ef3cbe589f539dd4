"""Rewrite the parts of the reference that the code already lists: `python docs/generate.py`.

A part stands between `<!-- generated: NAME -->` and `<!-- end -->`, and `PARTS` names its maker.
"""

import inspect
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

import click

import tui_dp
from tui_dp.checking.mistakes import MISTAKES
from tui_dp.cli import cli
from tui_dp.host.formats import offered
from tui_dp.host.registry import Registry
from tui_dp.solvers.algorithms import ALGORITHMS
from tui_dp.ui.keys import ACTIONS, shown

PAGES = sorted(Path(__file__).with_name("reference").glob("*.md"))
PART = re.compile(r"(<!-- generated: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)
SHARED = 3  # An option of this many commands stands once, and not under each of them.


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    escaped = ([cell.replace("|", r"\|") for cell in line] for line in lines)
    return "\n".join(f"| {' | '.join(cells)} |" for cells in escaped)


def names(words: Iterable[str]) -> str:
    return ", ".join(f"`{word}`" for word in dict.fromkeys(words))


def subcommands(parent: click.Context) -> Iterator[click.Context]:
    assert isinstance(parent.command, click.Group)
    for name in parent.command.list_commands(parent):
        command = parent.command.get_command(parent, name)
        assert command
        context = click.Context(command, parent, name)
        yield from subcommands(context) if isinstance(command, click.Group) else [context]


def options_of(context: click.Context) -> list[tuple[str, str]]:
    """Each option as it is typed, and its help."""
    return [
        (f"`{record[0]}`", option.help or "")
        for option in context.command.params
        if isinstance(option, click.Option) and (record := option.get_help_record(context))
    ]


def commands() -> str:
    """Each command with the options of its own, and then the options that are shared."""
    contexts = list(subcommands(click.Context(cli)))
    every = [option for context in contexts for option in options_of(context)]
    shared = [option for option in dict.fromkeys(every) if every.count(option) >= SHARED]
    lines = []
    for context in contexts:
        usage = [context.command_path, *context.command.collect_usage_pieces(context)[1:]]
        lines.append(f"- `{' '.join(usage)}`: {context.command.get_short_help_str(200)}")
        lines += [f"  - {': '.join(own)}" for own in options_of(context) if own not in shared]
    return "\n".join([*lines, "", table(["Shared option", "Does"], shared)])


def keys() -> str:
    rows = [(f"`{shown(id, {})}`", action.help, f"`{id}`") for id, action in ACTIONS.items()]
    return table(["Key", "Does", "Name"], rows)


def environments() -> str:
    by_settings = defaultdict(list)
    for source in Registry().sources():
        if source.plugin and source.plugin.source == "built in":
            by_settings[names(source.signature.settings) or "None"].append(source.name)
    rows = [(names(alike), settings) for settings, alike in by_settings.items()]
    return table(["Environment", "Settings"], rows)


def formats() -> str:
    built_in = [plugin for plugin in Registry().plugins if plugin.source == "built in"]
    return names(name for plugin in built_in for name in offered(plugin.formats)) + "."


def algorithms() -> str:
    by_name = defaultdict(list)
    for algorithm in ALGORITHMS:
        by_name[algorithm.name].append(algorithm)
    rows = []
    for name, alike in by_name.items():
        entries = dict.fromkeys(entry.name for each in alike for entry in each.menu)
        rows.append((names(filter(None, [name, alike[0].short_name])), ", ".join(entries)))
    return table(["`--algorithm`", "In the app's menu"], rows)


def mistakes() -> str:
    """The commonest mistake of each kind."""
    first: dict[str, str] = {}
    for cause, _ in MISTAKES:
        first.setdefault(cause.kind, cause.worded(costs=False).words)
    return "\n".join(f"- {words[0].upper()}{words[1:]}." for words in first.values())


def functions() -> str:
    """Each public function, with its positional parameters and its docstring's first line."""
    lines, others = [], []
    for name in tui_dp.__all__:
        if inspect.isfunction(function := inspect.unwrap(getattr(tui_dp, name))):
            parameters = ", ".join(inspect.getfullargspec(function).args)
            summary = (inspect.getdoc(function) or "").splitlines()[0]
            lines.append(f"- `{name}({parameters})`: {summary}")
        else:
            others.append(name)
    return "\n".join([*lines, "", f"The other names are {names(others)}."])


PARTS: dict[str, Callable[[], str]] = {
    part.__name__: part
    for part in (commands, keys, environments, formats, algorithms, mistakes, functions)
}


def current(page: str) -> str:
    """The page with each generated part made afresh."""
    return PART.sub(lambda part: f"{part[1]}{PARTS[part[2]]()}\n{part[3]}", page)


if __name__ == "__main__":
    for path in PAGES:
        path.write_text(current(path.read_text("utf-8")), "utf-8")
