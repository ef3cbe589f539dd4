"""The layout of `--help`: what a command does and examples of it, then its options by section."""

from collections import defaultdict
from inspect import cleandoc
from typing import Any

import click

OWN_SECTION = "Options"


class SharedOption(click.Option):
    """An option of several commands. The help lists it in its `section`."""

    def __init__(self, *names: Any, section: str, **how: Any) -> None:
        super().__init__(*names, **how)
        self.section = section


class ExampleFirst(click.Command):
    """A command whose help opens with its docstring, in which the examples come second."""

    def format_help(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        formatter.write_text(cleandoc(self.help or ""))
        formatter.write_paragraph()
        self.format_usage(ctx, formatter)
        sections: dict[str, list[tuple[str, str]]] = defaultdict(list, {OWN_SECTION: []})
        for option in self.get_params(ctx):
            if isinstance(option, click.Option) and (record := option.get_help_record(ctx)):
                sections[getattr(option, "section", OWN_SECTION)].append(record)
        for title, records in sections.items():
            with formatter.section(title):
                formatter.write_dl(records, col_max=22)
        if isinstance(self, click.Group):
            self.format_commands(ctx, formatter)


class ExampleFirstGroup(ExampleFirst, click.Group):
    command_class = ExampleFirst
