"""One plugin, kept from harming the others."""

from __future__ import annotations

import importlib
import sys
import threading
import types
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pluggy

from ..base.errors import InputError, suggest, unknown
from . import hooks
from .files import File
from .formats import Format
from .guard import guarded

BUILT_IN = "built in"  # the source of the plugins that come with tui-dp
KINDS = ("environments", "formats", "generators", "algorithms")  # of things to register
HOOKS = (*(f"register_{kind}" for kind in KINDS), "resolve_name", "adapt", "resolve_object")

_neighbours: dict[str, Path] = {}  # the modules that came from a user's folder, with that folder
_importing = threading.RLock()


@dataclass(eq=False)
class Plugin:
    """What one plugin has registered, and what went wrong with it."""

    name: str
    source: str
    version: str = ""
    folder: Path | None = None  # if it is a file that is not installed
    failure: InputError | None = None
    warnings: list[str] = field(default_factory=list)
    environments: dict[str, hooks.Factory] = field(default_factory=dict)
    formats: dict[str, Format] = field(default_factory=dict)
    generators: dict[str, hooks.Factory] = field(default_factory=dict)
    algorithms: dict[str, hooks.Factory] = field(default_factory=dict)
    manager: pluggy.PluginManager = field(default_factory=lambda: pluggy.PluginManager("tui_dp"))

    @property
    def built_in(self) -> bool:
        """Whether it comes with tui-dp."""
        return self.source == BUILT_IN

    def load(self, importer: Callable[[], object], wanted: str | None = None) -> None:
        """Import it and take its registrations. If that fails, it has none, and a `failure`.

        The function or class that is `wanted` by name counts as an environment, with no hook.
        """
        self.manager.add_hookspecs(hooks)
        try:
            with guarded(f"plugin {self.name!r}", self.warnings):
                self._register(importer(), wanted)
        except InputError as error:
            self.failure = error
            for kind in KINDS:
                getattr(self, kind).clear()

    def _register(self, module: object, wanted: str | None) -> None:
        manager = self.manager
        manager.register(module)
        used = [caller.name for caller in manager.get_hookcallers(module) or []]
        for name in used:
            if name not in HOOKS:
                raise InputError(
                    f"plugin {self.name!r}: no hook is called {name!r}.{suggest(name, HOOKS)}"
                )
        if not (used or wanted):
            raise InputError(
                f"plugin {self.name!r} has no hook. Name the function or class that builds the "
                f"environment, as in {self.name}:NAME. Or mark a function "
                "`register_environments(register)` "
                "with @tui_dp.hookimpl, and let it call register(name, function). "
                "If the file only holds a map, rename it to .txt."
            )
        manager.hook.register_environments(register=self._adder(self.environments, lambda f: f))
        manager.hook.register_formats(register=self._adder(self.formats, Format))
        manager.hook.register_generators(register=self._adder(self.generators, lambda f: f))
        manager.hook.register_algorithms(register=self._adder(self.algorithms, lambda f: f))
        if wanted and wanted not in self.environments:
            self.environments[wanted] = self._defined(module, wanted)

    def _defined(self, module: object, name: str) -> hooks.Factory:
        """The function or class of this name in the module."""
        defined: dict[str, hooks.Factory] = {
            key: each for key, each in vars(module).items() if callable(each)
        }
        if name in defined:
            return defined[name]
        if name in vars(module):
            kind = type(vars(module)[name]).__name__
            raise InputError(f"{self.name}: {name} is of type {kind}. Name a function or a class.")
        here = vars(module)["__name__"]
        own = [key for key, each in defined.items() if getattr(each, "__module__", "") == here]
        raise unknown("environment", name, [*self.environments, *own])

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


def run_file(file: File) -> types.ModuleType:
    """Run a plugin's source afresh, and with it the neighbours that it imports."""
    assert file.path
    module = types.ModuleType(f"tui_dp_file_{file.path.stem}")
    module.__file__ = str(file.path)
    with _importing:
        sys.modules[module.__name__] = module  # Dataclasses look their module up.
        _forget_neighbours()
        importlib.invalidate_caches()  # A neighbour may be new.
        with importable(file.path.resolve().parent):
            exec(compile(file.data, str(file.path), "exec", dont_inherit=True), vars(module))
    return module


@contextmanager
def importable(folder: Path | None) -> Iterator[None]:
    """Last on the path, so that it cannot stand in for a library."""
    if folder is None:
        yield
        return
    _forget_neighbours(but_in=folder)  # Two folders may each have a file of one name.
    known = set(sys.modules)
    sys.path.append(str(folder))
    try:
        yield
    finally:
        sys.path.remove(str(folder))
        _note_neighbours(folder, known)


def _note_neighbours(folder: Path, known: set[str]) -> None:
    """Note the new modules that are the user's own. A library may lie in the same folder."""
    libraries = [Path(sys.prefix).resolve() / "lib", Path(sys.base_prefix).resolve() / "lib"]
    for name in set(sys.modules) - known:
        package = name.partition(".")[0]
        if package in known and package not in _neighbours:
            continue
        if not (spec := getattr(sys.modules.get(name), "__spec__", None)):
            continue
        # A folder with no __init__.py is a package too.
        places = [spec.origin] if spec.has_location else spec.submodule_search_locations or []
        for place in (Path(each).resolve() for each in places):
            is_library = "site-packages" in place.parts or any(map(place.is_relative_to, libraries))
            if place.is_relative_to(folder) and not is_library:
                _neighbours[name] = folder
                # Bytecode would miss an edit of the same size in the same second.
                if spec.cached and place.suffix == ".py":
                    with suppress(OSError):
                        Path(spec.cached).unlink()


def _forget_neighbours(but_in: Path | None = None) -> None:
    with _importing:
        for name, folder in list(_neighbours.items()):
            if folder != but_in:
                del _neighbours[name]
                sys.modules.pop(name, None)
