"""One plugin, kept from harming the others."""

from __future__ import annotations

import io
import sys
import types
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import pluggy

from ..base.errors import InputError, suggest
from . import hooks
from .files import File

HOOKS = (
    "register_environments",
    "register_formats",
    "register_generators",
    "resolve_name",
    "adapt",
)


class Format(NamedTuple):
    read: hooks.Factory
    suffixes: Sequence[str] = ()
    recognise: Callable[[File], bool] | None = None
    priority: int = 0

    def takes(self, file: File) -> bool:
        try:
            return self.recognise(file) if self.recognise else file.suffix in self.suffixes
        except InputError:
            return False


@dataclass(eq=False)
class Plugin:
    name: str
    source: str
    version: str = ""
    failure: InputError | None = None
    warnings: list[str] = field(default_factory=list)
    environments: dict[str, hooks.Factory] = field(default_factory=dict)
    formats: dict[str, Format] = field(default_factory=dict)
    generators: dict[str, hooks.Factory] = field(default_factory=dict)
    manager: pluggy.PluginManager = field(default_factory=lambda: pluggy.PluginManager("tui_dp"))

    def load(self, importer: Callable[[], object]) -> None:
        """Import it and take its registrations. If that fails, it has none, and a `failure`."""
        self.manager.add_hookspecs(hooks)
        try:
            with guarded(f"plugin {self.name!r}", self.warnings):
                self._register(importer())
        except InputError as error:
            self.failure, self.environments, self.formats, self.generators = error, {}, {}, {}

    def _register(self, module: object) -> None:
        manager = self.manager
        manager.register(module)
        used = [caller.name for caller in manager.get_hookcallers(module) or []]
        for name in used:
            if name not in HOOKS:
                raise InputError(
                    f"plugin {self.name!r}: no hook is called {name!r}.{suggest(name, HOOKS)}"
                )
        if not used:
            raise InputError(
                f"plugin {self.name!r} has no hook. Mark a function "
                "`register_environments(register)` "
                "with @tui_dp.hookimpl, and let it call register(name, function). "
                "If the file only holds a map, rename it to .txt."
            )
        manager.hook.register_environments(register=self._adder(self.environments, lambda f: f))
        manager.hook.register_formats(register=self._adder(self.formats, Format))
        manager.hook.register_generators(register=self._adder(self.generators, lambda f: f))

    def _adder(self, entries: dict[str, Any], entry: Callable[..., Any]) -> Callable[..., None]:
        def register(name: str, function: hooks.Factory, *more: Any, **options: Any) -> None:
            if not (isinstance(name, str) and name and callable(function)):
                got = f"{type(name).__name__} and {type(function).__name__}"
                raise TypeError(f"register takes a name and a function, not {got}")
            if name in entries:
                self.warnings.append(
                    f"plugin {self.name!r} registers {name!r} twice; the first counts."
                )
            entries.setdefault(name, entry(function, *more, **options))

        return register

    def ask(self, hook: str, **arguments: Any) -> Any:
        return None if self.failure else getattr(self.manager.hook, hook)(**arguments)


@contextmanager
def guarded(who: str, warnings: list[str]) -> Iterator[None]:
    """Run foreign code. What it raises becomes an InputError, and what it prints a warning."""
    printed = io.StringIO()
    try:
        with redirect_stdout(printed):
            yield
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        raise InputError(f"{who} failed: {type(error).__name__}: {error}{_place(error)}") from error
    finally:
        if text := " ".join(printed.getvalue()[:2000].split()):
            warnings.append(f"{who} printed: {text:.300}")


def _place(error: BaseException) -> str:
    """The last line that ran outside this package and the libraries."""
    import traceback

    ours = str(Path(__file__).parents[1])
    frames = [
        f
        for f in traceback.extract_tb(error.__traceback__)
        if not f.filename.startswith((ours, "<"))
    ]
    frames = [
        frame for frame in frames if not frame.filename.startswith((sys.prefix, sys.base_prefix))
    ]
    if not frames or isinstance(error, SyntaxError):
        return ""
    return f" ({Path(frames[-1].filename).name}, line {frames[-1].lineno})"


def run_file(file: File) -> types.ModuleType:
    """Run a plugin's source afresh. Like a script, it may import its neighbours."""
    assert file.path
    module = types.ModuleType(f"tui_dp_file_{file.path.stem}")
    module.__file__ = str(file.path)
    sys.modules[module.__name__] = module  # Dataclasses look their module up.
    with importable(file.path.resolve().parent):
        exec(compile(file.data, str(file.path), "exec", dont_inherit=True), vars(module))
    return module


@contextmanager
def importable(folder: Path) -> Iterator[None]:
    """Last on the path, so that it cannot stand in for a library."""
    sys.path.append(str(folder))
    try:
        yield
    finally:
        sys.path.remove(str(folder))
