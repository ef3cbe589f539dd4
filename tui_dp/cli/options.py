"""The options that the commands share."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import wraps
from typing import Any

import click

from ..base.errors import InputError
from ..base.text import printable
from ..host.registry import Registry
from ..model.environment import Environment, checked_gamma
from ..results.solution import Solution, solution_of
from ..solvers.algorithms import BY_NAME, BY_SHORT_NAME
from ..solvers.criteria import ASKED_BY_NAME
from ..solvers.criteria.criterion import Option
from ..solvers.method import Method, plugged_names
from ..solvers.options import EVALUATIONS, TIME_LIMIT, UPDATES, Learning
from .help import SharedOption
from .output import say

Command = Callable[..., None]


def _note_plugins(ctx: click.Context, param: object, files: tuple[str, ...]) -> None:
    ctx.meta["plugins"] = files


with_plugins = click.option(
    "--plugin",
    multiple=True,
    type=click.Path(),
    metavar="FILE.py",
    expose_value=False,
    is_eager=True,  # so that --help can list what they add
    callback=_note_plugins,
    help="Load this file as a plugin, with no install. May be repeated.",
    cls=SharedOption,
    section="Environment",
)


def registry() -> Registry:
    """The plugins that are installed, and those that --plugin names."""
    meta = click.get_current_context().meta
    if "registry" not in meta:
        meta["registry"] = Registry(meta.get("plugins", ()))
        for trouble in meta["registry"].troubles:
            say(f"tui-dp: {trouble}", aside=True)
    found: Registry = meta["registry"]
    return found


def plugged() -> dict[str, Callable[..., Any]]:
    """The algorithms that plugins add."""
    return registry().algorithms()


class AlgorithmOption(SharedOption):
    """Plugins are imported to list their algorithms only when help or completion is asked for."""

    def get_help_record(self, ctx: click.Context) -> tuple[str, str] | None:
        with ctx.scope(cleanup=False):
            names = dict.fromkeys([*BY_NAME, *map(printable, plugged_names(plugged))])
        self.help = (
            f"One of {', '.join(names)}; or for short {', '.join(BY_SHORT_NAME)}; or your own "
            "function, as FILE.py or FILE.py:FUNCTION."
        )
        return super().get_help_record(ctx)

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[Any]:
        from click.shell_completion import CompletionItem

        names = dict.fromkeys([*BY_NAME, *plugged_names(Registry().algorithms)])
        offers = [CompletionItem(name) for name in names if name.startswith(incomplete)]
        return offers or [CompletionItem(incomplete, type="file")]


def complete_env(ctx: click.Context, param: object, incomplete: str) -> list[Any]:
    from click.shell_completion import CompletionItem

    names = [source.name for source in Registry().sources() if source.name.startswith(incomplete)]
    return [CompletionItem(name) for name in names] or [CompletionItem(incomplete, type="file")]


@dataclass(frozen=True)
class Request:
    """What the shared options ask for."""

    name: str | None
    settings: dict[str, str]
    gamma: float | None
    options: dict[str, Any]
    # The app asks for its method from another thread, where the command's context is not at hand.
    plugged: Mapping[str, Callable[..., Any]] = field(default_factory=dict)

    def choosing(self, options: dict[str, Any]) -> "Request":
        """The same with these options for its method. Raises InputError if they do not fit."""
        chosen = Method.of(**options, plugged=plugged)
        chosen.check_gamma(self.gamma)
        is_plugged = chosen.row and chosen.row.is_listed
        return replace(self, options=options, plugged=plugged() if is_plugged else {})

    def environment(self, quietly: bool = False) -> Environment:
        env = registry().load(self.name, self.settings)
        if not quietly:
            say_remarks(env)
        return env

    def method(self, env: Environment | None, default: str = "auto") -> Method:
        options = dict(self.options)
        if env and options.get("policy") is not None:
            from ..checking.answers.actions import read_policy

            options["policy"] = read_policy(env, options["policy"])
        if env and options.get("initial_values") is not None:
            from .initial_values import read_initial_values

            options["initial_values"] = read_initial_values(env, options["initial_values"])
        return Method.of(**options, default=default, plugged=lambda: self.plugged)

    def solution(self) -> Solution:
        env = self.environment()
        return solution_of(env, self.gamma, self.method(env).judged())


def say_remarks(env: Environment) -> None:
    """Each begins with the environment's name, once."""
    for note in env.remarks:
        say(note if note.startswith(f"{env.name} ") else f"{env.name}: {note}", aside=True)


def finish(solution: Solution) -> None:
    """Exit with 1 if the solver fell short of its aim."""
    if solution.stop.failed:
        say(f"tui-dp: {solution.stop.reason}", aside=True)
        raise SystemExit(1)


def _words(*words: str) -> dict[str, Any]:
    """Completes like a choice, but leaves the checking to `Method`."""
    return {
        "shell_complete": lambda ctx, param, begun: [
            word for word in words if word.startswith(begun)
        ]
    }


def _as_click(option: Option) -> dict[str, Any]:
    if option.metavar is None:
        return {"is_flag": True, "default": None, "help": option.help}
    return {"type": option.parse, "metavar": option.metavar, "help": option.help}


ENVIRONMENT = [
    click.option(
        "--set",
        "pairs",
        multiple=True,
        metavar="KEY=VALUE",
        help="A setting of the environment; `tui-dp list ENV` names them. May be repeated.",
        cls=SharedOption,
        section="Environment",
    ),
    click.option(
        "--gamma",
        type=float,
        metavar="G",
        help="The discount, from 0 to 1. Default: the environment's own.",
        cls=SharedOption,
        section="Environment",
    ),
    click.option(
        "--ascii",
        is_flag=True,
        expose_value=False,
        help="Draw with ASCII characters only.",
        callback=lambda ctx, param, value: ctx.meta.update(ascii=value),
    ),
    with_plugins,
]
SECTIONS: dict[str, dict[str, dict[str, Any]]] = {
    "What to optimise": {
        name: _as_click(each.option) for name, each in ASKED_BY_NAME.items() if each.option
    },
    "Algorithm": {
        "algorithm": {"metavar": "NAME|FILE.py", "cls": AlgorithmOption},
        "update": {
            "metavar": "sync|in-place",
            "help": "A sweep reads the last sweep's values (sync, the default), or the newest "
            "ones (in-place).",
            **_words(*UPDATES),
        },
        "evaluation": {
            "metavar": "sweeps|exact|K",
            "help": "Evaluate a policy by sweeps alone, by a linear solve, or for K sweeps.",
            **_words(*EVALUATIONS),
        },
        "policy": {
            "metavar": "uniform|ACTION|FILE",
            "help": "The policy to evaluate, start from, or roll out.",
        },
        "initial_values": {
            "metavar": "FILE|NUMBER",
            "help": "Where sweeps start; with a horizon, what is paid at its end. Default: the "
            "environment's own, or 0.",
        },
    },
    "When to stop": {
        "sweeps": {"type": int, "metavar": "K", "help": "Stop after K sweeps."},
        "tolerance": {
            "type": float,
            "metavar": "T",
            "help": "The largest error allowed in any value. Default: 1e-8.",
        },
        "theta": {
            "type": float,
            "metavar": "T",
            "help": "Stop when a sweep changes no value by T or more.",
        },
        "time_limit": {
            "type": float,
            "metavar": "SECONDS",
            "help": f"How long your own function may run. Default: {TIME_LIMIT:g}.",
        },
    },
    "Learning from episodes": {
        "training_episodes": {
            "type": int,
            "metavar": "N",
            "help": f"How many episodes a learner plays. Default: {Learning().training_episodes}.",
        },
        "alpha": {
            "type": float,
            "metavar": "A",
            "help": f"A learner's step size. Default: {Learning().alpha}.",
        },
        "epsilon": {
            "type": float,
            "metavar": "E",
            "help": f"A learner's chance of a random action. Default: {Learning().epsilon}.",
        },
        "planning": {
            "type": int,
            "metavar": "N",
            "help": "Make q-learning Dyna-Q, with N updates from memory after each move.",
        },
        "seed": {"type": int, "metavar": "S", "help": "A learner's random numbers. Default: 0."},
    },
}
METHOD = {
    name: {"cls": SharedOption, "section": section, **how}
    for section, options in SECTIONS.items()
    for name, how in options.items()
}
as_json = click.option("--json", "as_json", is_flag=True, help="Print strict JSON.")


def requesting(
    method: bool = True, required: bool = True, own: tuple[str, ...] = ()
) -> Callable[[Command], Command]:
    """Adds ENV and the shared options, and hands them to the command as one `Request`.

    Those in `own` are left to the command.
    """
    shared_names = [name for name in METHOD if method and name not in own]

    def decorate(command: Command) -> Command:
        @wraps(command)
        def call(env: str | None, pairs: tuple[str, ...], gamma: float | None, **rest: Any) -> None:
            options = {name: rest.pop(name) for name in shared_names}
            # A slip in these is reported before a large file is read.
            gamma = None if gamma is None else checked_gamma(gamma)
            command(Request(env, settings_of(pairs), gamma, {}).choosing(options), **rest)

        shared = [
            click.option(f"--{name.replace('_', '-')}", **METHOD[name]) for name in shared_names
        ]
        decorated: Command = call
        for option in reversed([*ENVIRONMENT, *shared]):
            decorated = option(decorated)
        return click.argument("env", required=required, shell_complete=complete_env)(decorated)

    return decorate


def settings_of(pairs: tuple[str, ...]) -> dict[str, str]:
    settings: dict[str, str] = {}
    for pair in pairs:
        if "=" not in pair[1:]:
            raise InputError(f"--set takes KEY=VALUE, not {pair!r}.")
        key, value = pair.split("=", 1)
        key = key.strip().replace("-", "_")
        if settings.setdefault(key, value) != value:
            raise InputError(f"--set gives {key} both as {settings[key]!r} and as {value!r}.")
    return settings
