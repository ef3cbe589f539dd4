"""The `tui-dp` command. Each subcommand is a module, imported only when it is called."""

import gc
import importlib
import io
import os
import sys
from collections import Counter
from typing import Any, TextIO

import click

from ..base.errors import InputError, suggest
from ..base.progress import left_running
from ..base.signals import ending_as_on_ctrl_c
from .help import ExampleFirstGroup
from .output import say, showing_progress

COMMANDS = (
    "show",
    "list",
    "solve",
    "rollout",
    "check",
    "vary",
    "export",
    "generate",
    "plugins",
    "completion",
)
SOLVING = ("solve", "rollout", "check", "vary", "export")  # They give an answer, and end.
PUT_OFF = "tui_dp.put_off"  # the key of the loops that are to be compiled after such a command
BROKEN_PIPE = 141  # what a shell reports for any other program whose reader has left


class Commands(ExampleFirstGroup):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*COMMANDS]  # Once `cli.list` is imported, it hides the built-in of that name.

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        return importlib.import_module(f"{__name__}.{cmd_name}").command  # type: ignore[no-any-return]

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Anything that is not a command opens the app."""
        plugins: list[str] = []  # They may be named before the command too.
        while args[:1] == ["--plugin"] and len(args) > 1:
            plugins, args = plugins + args[:2], args[2:]
        first = args[0] if args else ""
        if first not in (*COMMANDS, "--help", "-h", "--version") and (
            args or not ctx.resilient_parsing
        ):
            two_words = len(args) > 1 and not any(arg.startswith("-") for arg in args[:2])
            if two_words and not ctx.resilient_parsing:
                raise click.UsageError(
                    f"there is no command {first!r}.{suggest(first, COMMANDS)}", ctx
                )
            args = ["show", *args]
        return super().parse_args(ctx, args + plugins)

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        name, command, rest = super().resolve_command(ctx, args)
        if command and not ctx.resilient_parsing:
            _refuse_repeats(ctx, command, rest)
        return name, command, rest

    def invoke(self, ctx: click.Context) -> None:
        try:
            super().invoke(ctx)
        except KeyboardInterrupt:
            ctx.meta.get(PUT_OFF, {}).clear()  # The user wants all work to stop.
            ctx.exit(130)

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[Any]:
        from .options import complete_env

        offers = [*super().shell_complete(ctx, incomplete), *complete_env(ctx, None, incomplete)]
        # In bash, an offer to complete file names wipes out all the others.
        return [offer for offer in offers if offer.type == "plain"] or offers


def _refuse_repeats(ctx: click.Context, command: click.Command, args: list[str]) -> None:
    """Of an option that takes one value, click would keep the last and drop the others."""
    lenient = click.Context(command, ctx, resilient_parsing=True)  # Other slips come up later.
    _, _, given = command.make_parser(lenient).parse_args(args.copy())
    for option, count in Counter(given).items():
        if (
            count > 1
            and isinstance(option, click.Option)
            and not (option.multiple or option.is_flag)
        ):
            raise InputError(f"{option.opts[0]} is given {count} times, but takes only one value.")


@click.group(
    cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100}
)
@click.version_option(package_name="tui-dp", prog_name="tui-dp")
@click.pass_context
def cli(context: click.Context) -> None:
    """Watch, debug and trust dynamic programming on Markov decision processes.

    \b
    Examples:
      tui-dp FrozenLake-v1
      tui-dp solve my-maze.txt --gamma 0.9

    `tui-dp ENV` opens the app on ENV: a name from `tui-dp list`, a Gymnasium id, or a file.
    With no ENV it opens the picker. Add --debug to any command to see tracebacks.
    """
    if context.invoked_subcommand in SOLVING:
        from ..base.compile_later import compiling_later

        context.meta[PUT_OFF] = context.with_resource(compiling_later())


def main() -> None:
    # Start-up makes many objects and no garbage, so collecting would only slow it.
    gc.set_threshold(200_000)
    guard_streams()
    # No command opens a window, and matplotlib fails on a notebook's backend that it cannot find.
    os.environ["MPLBACKEND"] = "agg"
    try:
        _run()
    except SystemExit as ending:
        if left_running():  # Python would wait for it, though its result is not wanted.
            sys.stdout.flush()
            sys.stderr.flush()
            os._exit(ending.code if isinstance(ending.code, int) else 0)
        raise
    finally:
        gc.freeze()  # Nor is there any point in collecting on the way out.


def _run() -> None:
    arguments = [argument for argument in sys.argv[1:] if argument != "--debug"]
    try:
        with ending_as_on_ctrl_c(), showing_progress():
            cli.main(arguments, prog_name="tui-dp")
    except (InputError, MemoryError) as error:
        if "--debug" in sys.argv:
            import traceback

            traceback.print_exception(error)
        cause = error if isinstance(error, InputError) else "there is not enough memory for this."
        say(f"tui-dp: {cause}", aside=True)
        sys.exit(2)


class _Output(io.FileIO):
    """After a write has failed it drops the rest, or Python would complain again as it exits."""

    def __init__(self, descriptor: int, is_essential: bool) -> None:
        super().__init__(descriptor, "w", closefd=False)
        self.is_essential, self.has_failed = is_essential, False

    def write(self, data: Any, /) -> int:
        if self.has_failed:
            return len(data)
        try:
            return super().write(data)
        except OSError as error:
            self.has_failed = True
            if not self.is_essential:
                return len(data)
            if isinstance(error, BrokenPipeError):
                raise SystemExit(BROKEN_PIPE) from None
            raise InputError(f"standard output cannot be written: {error.strerror}.") from None


def guard_streams() -> None:
    """A result that cannot be written becomes an error, and a remark that cannot is dropped.

    Python gives None for a stream that is closed. Closed input is read as empty.
    """
    if sys.stdin is None:
        sys.stdin = open(os.devnull)  # noqa: PTH123, SIM115
    if sys.stdout is sys.__stdout__:
        sys.stdout = _guarded(sys.stdout, is_essential=True)
    if sys.stderr is sys.__stderr__:
        sys.stderr = _guarded(sys.stderr, is_essential=False)
    if sys.__stderr__ is None:  # Textual draws the app there.
        sys.__stderr__ = sys.__stdout__  # type: ignore[misc]


def _guarded(stream: TextIO | None, is_essential: bool) -> TextIO:
    if stream is None:
        # Writing to this fails just as it does on a closed descriptor.
        descriptor, encoding, errors = os.open(os.devnull, os.O_RDONLY), "utf-8", None
    elif stream.isatty():
        return stream
    else:
        descriptor, encoding, errors = stream.fileno(), stream.encoding, stream.errors
    output = io.BufferedWriter(_Output(descriptor, is_essential))
    return io.TextIOWrapper(output, encoding, errors or "backslashreplace", line_buffering=True)
