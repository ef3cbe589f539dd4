"""The hooks that a plugin may implement."""

from collections.abc import Callable, Sequence
from typing import Any, Literal, Protocol

import pluggy

from ..model.environment import Environment
from .files import File
from .legend import Legend

hookimpl = pluggy.HookimplMarker("tui_dp")
hookspec = pluggy.HookspecMarker("tui_dp")

Factory = Callable[..., Any]
Recogniser = Callable[[File], bool | Literal["perhaps"]]
LegendReader = Callable[[File], Legend | None]


class Register(Protocol):
    """The type of `register` for environments, generators and algorithms."""

    def __call__(self, name: str, function: Factory, /) -> None: ...


class RegisterFormat(Protocol):
    """The type of `register` for formats."""

    def __call__(
        self,
        name: str,
        read: Factory,
        /,
        suffixes: Sequence[str] = (),
        recognise: Recogniser | None = None,
        priority: int = 0,
        hidden: bool = False,
        legend: LegendReader | None = None,
    ) -> None: ...


@hookspec
def register_environments(register: Register) -> None:
    """Call `register(name, function)`. The function's keyword arguments are its settings."""


@hookspec
def register_formats(register: RegisterFormat) -> None:
    """Call `register(name, read, suffixes)`, where `read(file, **settings)` builds the model.

    A format takes the files for which `recognise(file)` is true, or without that, those with its
    suffixes. The highest priority is asked first. If several formats of one priority take a file,
    or `recognise` gives "perhaps", the user is asked. A format of grids may give `legend(file)`,
    its best guess at the lines and symbols, for the user to correct.
    """


@hookspec
def register_generators(register: Register) -> None:
    """Call `register(kind, function)`, where `function(width, height, seed)` gives a map's text."""


@hookspec
def register_algorithms(register: Register) -> None:
    """Call `register(name, function)`, with a function such as `--algorithm FILE.py` takes."""


@hookspec(firstresult=True)
def resolve_name(name: str) -> Factory | None:
    """Give the function for a name that cannot be listed beforehand, or None."""


@hookspec(firstresult=True)
def adapt(candidate: object) -> Environment | None:
    """Turn a foreign object into an Environment, or give None."""


@hookspec(firstresult=True)
def resolve_object(candidate: object) -> Factory | None:
    """For a foreign object that is loaded with settings, give the function that takes them."""
