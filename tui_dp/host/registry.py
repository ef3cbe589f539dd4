"""All plugins, and the way from a name or a file to an Environment."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from importlib import metadata
from pathlib import Path
from typing import Any

from ..base.errors import InputError, suggest, unknown
from ..model.environment import Environment
from ..model.mdp import MDP
from .files import File, missing
from .hooks import Factory
from .plugin import Format, Plugin, guarded, importable, run_file
from .settings import Setting, Signature, docstring


@dataclass(frozen=True, eq=False)
class Source:
    """Something that can build an environment, given settings."""

    registry: Registry
    key: str  # what `find` takes
    name: str
    function: Factory
    file: File | None = None
    formats: tuple[str, ...] = ()  # the choices for `format`, if the file is data
    notes: list[str] = field(default_factory=list)

    @cached_property
    def signature(self) -> Signature:
        with guarded(self.name, self.notes):
            signature = Signature.of(self.function)
        if not self.formats:
            return signature
        format = Setting("format", (str, type(None)), None, f"One of {', '.join(self.formats)}.")
        return replace(signature, settings=signature.settings | {"format": format})

    @property
    def summary(self) -> str:
        return docstring(self.function).partition("\n")[0]

    def build(self, given: Mapping[str, Any]) -> Environment:
        settings, notes = self.signature.read(given), list(self.notes)
        arguments = {k: v for k, v in settings.items() if k != "format" or not self.formats}
        with guarded(self.name, notes):
            env = self.registry.adapted(self.function(**arguments), f"{self.name} returned")
            _ = env.successes if callable(env.success) else None  # That is foreign code too.
        return replace(
            env,
            name=self.name if env.name == Environment.name else env.name,
            notes=(*notes, *env.notes),
            source=self.key,
            settings=settings,
            form=self.signature.settings,
            path=self.file.path if self.file else None,
        )


class Registry:
    """Other packages' plugins are imported only when the built-in ones do not have the answer."""

    def __init__(self) -> None:
        self.plugins: list[Plugin] = []
        self._complete = False
        for point in metadata.distribution("tui-dp").entry_points.select(group="tui_dp"):
            self._add(point, "built in", "")

    def load_all(self) -> Registry:
        if not self._complete:
            self._complete = True
            for point in sorted(metadata.entry_points(group="tui_dp"), key=lambda each: each.name):
                if point.dist and not point.value.startswith("tui_dp_plugins."):
                    self._add(point, point.dist.name, point.dist.version)
        return self

    def _add(self, point: metadata.EntryPoint, source: str, version: str) -> None:
        plugin = Plugin(point.name, source, version)
        plugin.load(point.load)
        for earlier in self.plugins:
            for kind in ("environments", "formats", "generators"):
                for name in getattr(plugin, kind).keys() & getattr(earlier, kind).keys():
                    del getattr(plugin, kind)[name]
                    taken = f"plugin {earlier.name!r} has that name already"
                    plugin.warnings.append(
                        f"plugin {plugin.name!r}: {name!r} is left out; {taken}."
                    )
        self.plugins.append(plugin)

    def _widening(self) -> Iterator[None]:
        """Yields with the plugins that are loaded, and then again with all."""
        yield
        if not self._complete:
            self.load_all()
            yield

    @property
    def troubles(self) -> list[str]:
        failures = [str(plugin.failure) for plugin in self.plugins if plugin.failure]
        return failures + [warning for plugin in self.plugins for warning in plugin.warnings]

    def sources(self) -> list[Source]:
        return [
            Source(self, name, name, function)
            for plugin in self.load_all().plugins
            for name, function in plugin.environments.items()
        ]

    def generator(self, kind: str) -> Factory:
        for _ in self._widening():
            known = {name: f for plugin in self.plugins for name, f in plugin.generators.items()}
            if kind in known:
                return known[kind]
        raise unknown("kind of map", kind, known)

    def load(self, what: object, settings: Mapping[str, Any]) -> Environment:
        if isinstance(what, str | os.PathLike):
            return self.find(os.fspath(what), settings.get("format")).build(settings)
        if callable(what):
            name = getattr(what, "__name__", "model")
            return replace(Source(self, name, name, what).build(settings), source=None, form={})
        if settings:
            raise InputError("settings go with a name or a file, not with an object that is built.")
        return self.adapted(what, "cannot load")

    def adapted(self, candidate: object, complaint: str) -> Environment:
        if isinstance(candidate, MDP):
            return Environment(candidate)
        if not isinstance(candidate, Environment):
            for _ in self._widening():
                for plugin in self.plugins:
                    if isinstance(env := plugin.ask("adapt", candidate=candidate), Environment):
                        return env
            wanted = "an MDP, an Environment or a gymnasium.Env"
            raise InputError(f"{complaint} {type(candidate).__name__}, which is not {wanted}.")
        return candidate

    def find(self, name: str, format: str | None = None) -> Source:
        script = re.fullmatch(r"(.+\.py)(?::(.+))?", name, re.IGNORECASE)
        for _ in self._widening():
            for plugin in self.plugins:
                if name in plugin.environments:
                    function = plugin.environments[name]
                    return Source(self, name, name, function, notes=list(plugin.warnings))
            if script:
                return self._from_script(name, File.read(script[1]), script[2])
            if name == "-" or _is_there(name):
                return self.from_file(name, File.read(name), format)
            for plugin in self.plugins:
                if function := self._resolved(plugin, name):
                    return Source(self, name, name, function, notes=list(plugin.warnings))
        if os.path.isdir(name):  # noqa: PTH112
            raise InputError(f"{name} is a folder, not a file.")
        if Path(name).suffix or len(Path(name).parts) > 1:
            raise missing(name)
        near = suggest(name, (source.name for source in self.sources()))
        failures = "".join(f"\nNote that {p.failure}" for p in self.plugins if p.failure)
        cause = next((plugin.failure for plugin in self.plugins if plugin.failure), None)
        said = f"there is no environment or file called {name!r}.{near} See `tui-dp list`."
        raise InputError(said + failures) from cause

    def _resolved(self, plugin: Plugin, name: str) -> Any:
        with guarded(f"plugin {plugin.name!r}", plugin.warnings):
            try:
                if ":" not in name:
                    return plugin.ask("resolve_name", name=name)
                with importable(Path.cwd()):  # The user has named a module, which may be here.
                    return plugin.ask("resolve_name", name=name)
            except InputError:
                raise
            except Exception as error:
                plugin.failure = InputError(f"plugin {plugin.name!r} failed on {name!r}: {error!r}")
                plugin.failure.__cause__ = error

    def _from_script(self, key: str, file: File, wanted: str | None) -> Source:
        plugin = Plugin(file.name, str(file.path))
        plugin.load(partial(run_file, file))
        if plugin.failure:
            raise plugin.failure
        if not plugin.environments:
            raise file.error("this plugin registers no environment.")
        name = wanted or next(iter(plugin.environments))
        if name not in plugin.environments:
            raise unknown("environment", name, plugin.environments)
        if not wanted and len(plugin.environments) > 1:
            others = ", ".join(f"{file.name}:{other}" for other in list(plugin.environments)[1:])
            plugin.warnings.append(f"{file.name} also has {others}.")
        return Source(self, key, name, plugin.environments[name], file, notes=plugin.warnings)

    def from_file(self, key: str, file: File, wanted: str | None) -> Source:
        wanted = None if wanted in ("", "none") else wanted
        if not any(file.suffix in ("", *each.suffixes) for each in self._formats().values()):
            self.load_all()
        for _ in self._widening():
            formats, notes = self._formats(), list[str]()
            for name, format in formats.items():
                if name == wanted or (not wanted and self._takes(name, format, file, notes)):
                    reader = partial(format.read, file)
                    return Source(self, key, file.name, reader, file, tuple(formats), notes)
        if wanted:
            raise unknown("format", wanted, formats)
        # The format that is asked last is the most general, and so has the best complaint.
        reader = partial(list(formats.values())[-1].read, file)
        return Source(self, key, file.name, reader, file, tuple(formats), notes)

    def _takes(self, name: str, format: Format, file: File, notes: list[str]) -> bool:
        try:
            with guarded(f"format {name!r}", notes):
                return format.takes(file)
        except InputError as error:
            notes.append(str(error))
            return False

    def _formats(self) -> dict[str, Format]:
        found = [each for plugin in self.plugins for each in plugin.formats.items()]
        return dict(sorted(found, key=lambda each: -each[1].priority))


def _is_there(name: str) -> bool:
    """A folder does not count: a plugin's own often has the name of its environment."""
    try:
        path = Path(name).expanduser()
        return path.exists() and not path.is_dir()
    except (OSError, ValueError, RuntimeError):
        return False
