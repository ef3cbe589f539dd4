import click
from click.shell_completion import get_completion_class

from .help import ExampleFirst
from .output import write


@click.command("completion", cls=ExampleFirst)
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def command(ctx: click.Context, shell: str) -> None:
    """Print the script that sets up Tab completion in your shell.

    \b
    Example, for ~/.bashrc:
      eval "$(tui-dp completion bash)"
    """
    completion = get_completion_class(shell)
    assert completion
    write(completion(ctx.find_root().command, {}, "tui-dp", "_TUI_DP_COMPLETE").source())
