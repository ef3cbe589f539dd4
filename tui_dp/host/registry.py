"""All plugins, and the way from a name or a file to an Environment."""

from __future__ import annotations

import os
import re
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from importlib import metadata
from pathlib import Path
from typing import Any

from ..base.errors import AmbiguousError, InputError, suggest, unknown
from ..model.environment import Environment
from ..model.mdp import MDP
from .files import File, expanded, missing
from .formats import Format, format_of, offered
from .guard import guarded
from .hooks import Factory
from .legend import Legend
from .plugin import BUILT_IN, KINDS, Plugin, importable, run_file
from .settings import Setting, Signature, docstring

# The words with which files give some settings. They work with --set and `vary` too.
SYNONYMS = {"noise": "slip", "livingReward": "step_reward", "living_reward": "step_reward"}
DISCOUNT = Setting("discount", (float, type(None)), None, "Gamma, in place of the file's.")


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
    folder: Path | None = None  # of the code that the user named, which may import its neighbours
    plugin: Plugin | None = None  # that lists it, if it came from `Registry.sources`
    format: Format | None = None  # whose reader the function is

    @cached_property
    def _own_signature(self) -> Signature:
        with guarded(self.name, self.notes):
            return self.format.signature if self.format else Signature.of(self.function)

    @cached_property
    def signature(self) -> Signature:
        signature = self._own_signature
        if not self.formats:
            return signature
        help = f"One of {', '.join(self.formats)}."
        format = Setting("format", (str, type(None)), None, help, usual=("none", *self.formats))
        own = signature.settings | {"format": format}
        return replace(signature, settings=own | self._synonyms(own))

    def _synonyms(self, own: Mapping[str, Setting]) -> dict[str, Setting]:
        found = {
            word: replace(own[name], name=word, help=f"Another word for {name}.")
            for word, name in SYNONYMS.items()
            if name in own
        }
        return {word: s for word, s in (found | {"discount": DISCOUNT}).items() if word not in own}

    @property
    def summary(self) -> str:
        return docstring(self.function).partition("\n")[0]

    def build(self, given: Mapping[str, Any]) -> Environment:
        further = self._for_the_adapter(given)
        settings = self.signature.read({k: v for k, v in given.items() if k not in further})
        arguments, form = dict(settings), dict(self.signature.settings)
        discount = self._take_file_settings(arguments, form) if self.formats else None
        notes = list(self.notes)
        with guarded(self.name, notes), importable(self.folder):
            with self.file.naming_errors() if self.file and self.formats else nullcontext():
                built = self.function(**arguments)
            if further:
                built = self._with_further(built, further)
            env = self.registry.adapted(built, f"{self.name} returned")
            if callable(env.success):  # That is foreign code too, so it is run under the guard.
                _ = env.wins
        return replace(
            env,
            name=self.name if env.name == Environment.name else env.name,
            notes=(*notes, *env.notes),
            source=self.key,
            settings=settings | further,
            form=form,
            gamma=env.gamma if discount is None else discount,
            path=self.file.path if self.file else None,
        )

    def _take_file_settings(self, arguments: dict[str, Any], form: dict[str, Setting]) -> Any:
        """Leave only the reader's own arguments, and a synonym in the form only if it is in use.

        Gives the discount, if that is set.
        """
        arguments.pop("format", None)
        discount = None
        for word in self._synonyms(self._own_signature.settings):
            if (value := arguments.pop(word, None)) is None:
                del form[word]
            elif word == DISCOUNT.name:
                discount = value
            elif arguments.get(SYNONYMS[word]) is None:
                arguments[SYNONYMS[word]] = value
            else:
                raise InputError(f"{word} is another word for {SYNONYMS[word]}. Give only one.")
        return discount

    def _for_the_adapter(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """The settings that a class does not take. They say how to model it, as `samples` does."""
        if not isinstance(self.function, type) or self.signature.open_ended:
            return {}
        own = [*self.signature.settings, "gamma"]
        return {name: value for name, value in given.items() if name not in own}

    def _with_further(self, built: object, further: Mapping[str, Any]) -> Environment:
        try:
            return self.registry.load(built, further)
        except InputError as error:
            own = ", ".join(self.signature.settings) or "none"
            raise InputError(f"{error} Settings of {self.name} itself: {own}.") from error


class Registry:
    """Other packages' plugins are imported only for a file, or a name that no other one knows."""

    def __init__(self, scripts: Sequence[str] = ()) -> None:
        """`scripts` are plugin files to use as if installed. Raises InputError if one fails."""
        self.plugins: list[Plugin] = []
        self._complete, self._loading = False, threading.RLock()
        for point in metadata.distribution("tui-dp").entry_points.select(group="tui_dp"):
            self._add(_installed(point, BUILT_IN, ""))
        for script in scripts:
            self._add(_scripted(File.read(script)))

    def load_all(self) -> Registry:
        with self._loading:
            if not self._complete:
                self._complete = True
                points = sorted(metadata.entry_points(group="tui_dp"), key=lambda each: each.name)
                for point in points:
                    if point.dist and not point.value.startswith("tui_dp_plugins."):
                        self._add(_installed(point, point.dist.name, point.dist.version))
        return self

    def _add(self, plugin: Plugin) -> None:
        for earlier in self.plugins:
            for kind in KINDS:
                for name in getattr(plugin, kind).keys() & getattr(earlier, kind).keys():
                    del getattr(plugin, kind)[name]
                    taken = f"plugin {earlier.name!r} has that name already"
                    plugin.warnings.append(
                        f"plugin {plugin.name!r}: {name!r} is left out; {taken}."
                    )
        self.plugins.append(plugin)

    def _loaded_then_all(self) -> Iterator[list[Plugin]]:
        """The plugins that are loaded; and then all, for a search that those did not end."""
        known = len(self.plugins)
        yield self.plugins
        if len(self.load_all().plugins) > known:
            yield self.plugins

    def _answers(self, hook: str, candidate: object) -> Iterator[Any]:
        for plugins in self._loaded_then_all():
            yield from (plugin.ask(hook, candidate=candidate) for plugin in plugins)

    @property
    def troubles(self) -> list[str]:
        failures = [str(plugin.failure) for plugin in self.plugins if plugin.failure]
        return failures + [warning for plugin in self.plugins for warning in plugin.warnings]

    def sources(self) -> list[Source]:
        return [
            Source(self, name, name, function, plugin=plugin)
            for plugin in self.load_all().plugins
            for name, function in plugin.environments.items()
        ]

    def algorithms(self) -> dict[str, Factory]:
        """The functions that plugins have registered as algorithms, by name."""
        plugins = self.load_all().plugins
        return {name: f for plugin in plugins for name, f in plugin.algorithms.items()}

    def generator(self, kind: str) -> Factory:
        for plugins in self._loaded_then_all():
            known = {name: f for plugin in plugins for name, f in plugin.generators.items()}
            if kind in known:
                return known[kind]
        raise unknown("kind of map", kind, known)

    def load(self, what: object, settings: Mapping[str, Any]) -> Environment:
        if isinstance(what, str | os.PathLike):
            return self.find(os.fspath(what), settings).build(settings)
        if callable(what):
            return self._built(getattr(what, "__name__", "model"), what, settings)
        if not settings:
            return self.adapted(what, "cannot load")
        for function in self._answers("resolve_object", what):
            if function:
                return self._built(type(what).__name__, function, settings)
        raise InputError("settings go with a name or a file, not with an object that is built.")

    def _built(self, name: str, function: Factory, settings: Mapping[str, Any]) -> Environment:
        """What a function gives. No name can load it again, so it has no source and no form."""
        return replace(Source(self, name, name, function).build(settings), source=None, form={})

    def adapted(self, candidate: object, complaint: str) -> Environment:
        if isinstance(candidate, MDP):
            return Environment(candidate)
        if isinstance(candidate, Environment):
            return candidate
        for env in self._answers("adapt", candidate):
            if isinstance(env, Environment):
                return env
        wanted = "an MDP, an Environment, a gymnasium.Env or a QuantEcon DiscreteDP"
        raise InputError(f"{complaint} {type(candidate).__name__}, which is not {wanted}.")

    def find(self, name: str, settings: Mapping[str, Any] | None = None) -> Source:
        """What a name or a path stands for. The settings may help to tell a file's format."""
        script = re.fullmatch(r"(.+\.py)(?::(.+))?", name, re.IGNORECASE)
        folder = Path.cwd() if ":" in name else None  # The user has named a module.
        for plugins in self._loaded_then_all():
            for plugin in plugins:
                if name in plugin.environments:
                    function, notes = plugin.environments[name], list(plugin.warnings)
                    return Source(self, name, name, function, notes=notes, folder=plugin.folder)
            if script:
                return self._from_script(name, File.read(script[1]), script[2])
            if name == "-" or _is_there(name):
                return self._from_file(name, File.read(name), settings or {})
            for plugin in plugins:
                if function := self._resolved(plugin, name, folder):
                    notes = list(plugin.warnings)
                    return Source(self, name, name, function, notes=notes, folder=folder)
        if os.path.isdir(name):  # noqa: PTH112
            raise InputError(f"{name} is a folder, not a file.")
        if Path(name).suffix or len(Path(name).parts) > 1:
            raise missing(name)
        near = suggest(name, (source.name for source in self.sources()))
        failures = "".join(f"\nNote that {p.failure}" for p in self.plugins if p.failure)
        cause = next((plugin.failure for plugin in self.plugins if plugin.failure), None)
        said = f"there is no environment or file called {name!r}.{near} See `tui-dp list`."
        raise InputError(said + failures) from cause

    def _resolved(self, plugin: Plugin, name: str, folder: Path | None) -> Any:
        with guarded(f"plugin {plugin.name!r}", plugin.warnings):
            try:
                with importable(folder):
                    return plugin.ask("resolve_name", name=name)
            except InputError:
                raise
            except Exception as error:
                plugin.failure = InputError(f"plugin {plugin.name!r} failed on {name!r}: {error!r}")
                plugin.failure.__cause__ = error

    def _from_script(self, key: str, file: File, wanted: str | None) -> Source:
        plugin = _scripted(file, wanted)
        if plugin.algorithms and not plugin.environments:
            first = next(iter(plugin.algorithms))
            raise file.error(
                "this plugin registers no environment. To run its algorithm, name one, and add "
                f"--plugin {file.name} --algorithm {first}."
            )
        if not plugin.environments:
            raise file.error("this plugin registers no environment.")
        name = wanted or next(iter(plugin.environments))
        if not wanted and len(plugin.environments) > 1:
            others = ", ".join(f"{file.name}:{other}" for other in list(plugin.environments)[1:])
            plugin.warnings.append(f"{file.name} also has {others}.")
        return Source(
            self, key, name, plugin.environments[name], file, (), plugin.warnings, plugin.folder
        )

    def legend_of(self, path: str | Path, settings: Mapping[str, Any]) -> Legend | None:
        """The best guess at a file's grid, whether or not it opens. None if it holds no grid.

        What `settings` say is obeyed. Raises InputError if `lines` or `legend` is misspelt.
        """
        try:
            file = replace(File.read(Path(path)), settings=settings)
            _ = file.text
        except InputError:
            return None
        if file.suffix == ".py":
            return None
        formats = self._formats()
        general = next((format.legend for format in formats.values() if format.legend), None)
        try:
            legend = format_of(file, formats, []).legend
        except InputError:  # No format is sure of it.
            legend = general
        with guarded(file.name, []):
            if legend or not general or file.suffix in (".yaml", ".yml"):
                return legend(file) if legend else None
            guess = general(file)
        # It was taken for a model. If that fails, and each cell is one sign, it may be a grid.
        # Braces and quotes are the signs of JSON.
        signs = {symbol.text for symbol in guess.symbols} if guess else set()
        if signs and all(len(sign) == 1 for sign in signs) and signs.isdisjoint('{}"'):
            try:
                self._from_file(file.name, file, settings).build(settings)
            except InputError:
                return guess
        return None

    def _formats(self) -> dict[str, Format]:
        plugins = self.load_all().plugins
        return {name: format for plugin in plugins for name, format in plugin.formats.items()}

    def _from_file(self, key: str, file: File, settings: Mapping[str, Any]) -> Source:
        file, notes = replace(file, settings=settings), list[str]()
        formats = self._formats()
        try:
            format = format_of(file, formats, notes)
            reader = partial(format.read, file)
        except AmbiguousError as doubt:
            format, reader = None, partial(_undecided, doubt)
        return Source(self, key, file.name, reader, file, offered(formats), notes, format=format)


def _undecided(doubt: AmbiguousError, /, **settings: Any) -> None:
    """This file can be read in more than one way. Open it to choose."""
    raise doubt


def _installed(point: metadata.EntryPoint, source: str, version: str) -> Plugin:
    plugin = Plugin(point.name, source, version)
    plugin.load(point.load)
    return plugin


def _scripted(file: File, wanted: str | None = None) -> Plugin:
    if not file.path:
        raise InputError("a plugin cannot come from standard input.")
    plugin = Plugin(file.name, str(file.path), folder=file.path.resolve().parent)
    plugin.load(partial(run_file, file), wanted)
    if plugin.failure:
        raise plugin.failure
    return plugin


def _is_there(name: str) -> bool:
    """A folder does not count: a plugin's own often has the name of its environment."""
    try:
        path = expanded(name)
        return path.exists() and not path.is_dir()
    except (OSError, ValueError):
        return False
