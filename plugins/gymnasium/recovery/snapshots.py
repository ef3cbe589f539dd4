"""A private copy of an environment, which can be put back into any state that it has been in."""

import io
import math
import pickle
from collections.abc import Hashable, Iterator, Mapping
from enum import Enum
from itertools import pairwise
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

import numpy as np
from gymnasium import Env, Space

from .. import real
from ..approximations import data_in
from ..copies import copied, is_rebuilt, parts_of
from ..wrappers import is_harmless
from .generators import ByThread, StandIn, StandIns

ATOMS = {int, float, bool, str, bytes, type(None), np.int64, np.int32, np.float64, np.bool_}
SHARED = (type, FunctionType, ModuleType, Enum, StandIn, ByThread)
VARIABLES = ATOMS | {list, dict, set, tuple, np.ndarray}
TRUSTED = ("builtins", "typing", "gymnasium")
BYTES_PER_STEP = 64  # of constants that are looked over, on average

Attribute = tuple[int, str]  # a layer's position, and a name


class Snapshot(NamedTuple):
    """The attributes that vary. Those that can be changed in place are pickled together."""

    plain: tuple[tuple[Attribute, Any], ...]
    pickled: bytes


class ConstantChangedError(Exception):
    """An attribute varies after all, so the snapshots that were taken so far lack it."""


class Rewindable:
    """Its generators are stand-ins, and it has only the wrappers that change something.

    Saving a large map at every step would be slow, so an attribute that can be changed in place
    counts as constant until it is seen to change.
    """

    def __init__(self, env: Any, stand_ins: StandIns) -> None:
        *wrappers, self.core = real.layers(copied(env))
        layers = [*(each for each in wrappers if not is_harmless(each)), self.core]
        self.time_limit = min(real.time_limits(wrappers), default=math.inf)
        for outer, inner in pairwise(layers):
            outer.env = inner
        if vars(self.core).get("render_mode"):
            self.core.render_mode = None
        self.env = layers[0]
        layers = [part for part in parts_of(self.env) if hasattr(part, "__dict__")]
        self._held = [vars(layer) for layer in layers]
        self._pickler = _Pickler(stand_ins, layers)
        for layer, held in zip(layers, self._held, strict=True):
            if isinstance(layer, Env):
                _ = layer.np_random  # It is made on first use.
            for name in dir(type(layer)):
                shared = getattr(type(layer), name, None)
                if isinstance(shared, Space) or stand_ins.replacing(shared):
                    held.setdefault(name, shared)
        self._first: dict[Attribute, bytes] = {}  # what those that have changed held at first
        self._constants = self._with_stand_ins()
        self._settle()
        self._outside = list(_outside_places(layers))
        self._outside_at_first, self._outside_credit = self._outside_contents(), 0

    def has_changed_outside(self) -> bool:
        """Whether a variable of its classes or modules has changed. No snapshot holds those."""
        self._outside_credit += BYTES_PER_STEP
        if not self._outside or self._outside_credit < len(self._outside_at_first):
            return False
        self._outside_credit = 0
        return self._outside_contents() != self._outside_at_first

    def _outside_contents(self) -> bytes:
        return data_in([names.get(name) for names, name in self._outside])

    @property
    def new_generators(self) -> list[Any]:
        """The real generators that snapshots have met, and replaced by stand-ins."""
        return self._pickler.generators

    def _with_stand_ins(self) -> dict[Attribute, Any]:
        """Replace the generators at any depth, and give all attributes."""
        able = {}
        for at, held in enumerate(self._held):
            for name, value in held.items():
                try:
                    self._pickler.dumps(value)
                    able[at, name] = value
                except (TypeError, ValueError, pickle.PicklingError):  # A window or a lock.
                    self._pickler.share(value)
        for (at, name), value in self._pickler.loads(self._pickler.dumps(able)).items():
            self._held[at][name] = value
        return {(at, name): v for at, held in enumerate(self._held) for name, v in held.items()}

    def _settle(self) -> None:
        self._contents = self._pickler.contents(self._constants)
        self._fixed: list[dict[str, Any]] = [{} for _ in self._held]
        for (at, name), value in self._constants.items():
            self._fixed[at][name] = value
        self._size, self._credit = sum(map(len, self._contents.values())), 0

    def check_constants(self) -> None:
        """Raises ConstantChangedError, and counts those that changed as varying from now on."""
        self._credit, now = 0, self._pickler.contents(self._constants)
        changed = [attribute for attribute, was in self._contents.items() if now[attribute] != was]
        for at, name in changed:
            del self._constants[at, name]
            self._first[at, name] = self._contents[at, name]
        if changed:
            self._settle()
            raise ConstantChangedError

    def rewind(self) -> Snapshot:
        """Go back to before the first reset."""
        self.restore(Snapshot((), b""))
        for (at, name), data in self._first.items():
            self._held[at][name] = self._pickler.loads(data)
        return self.save()

    def save(self) -> Snapshot:
        self._credit += BYTES_PER_STEP
        if self._credit > self._size:
            self.check_constants()
        plain, mutable = [], []
        for at, held in enumerate(self._held):
            fixed = self._fixed[at]
            for name, value in held.items():
                if fixed.get(name, fixed) is value or name == "_np_random_seed":
                    continue
                kind = type(value)
                if kind in ATOMS or (kind is tuple and ATOMS.issuperset(map(type, value))):
                    plain.append(((at, name), value))
                else:
                    mutable.append(((at, name), value))
        return Snapshot(tuple(plain), self._pickler.dumps(mutable) if mutable else b"")

    def restore(self, snapshot: Snapshot) -> None:
        for held, fixed in zip(self._held, self._fixed, strict=True):
            held.clear()
            held.update(fixed)
        for (at, name), value in snapshot.plain:
            self._held[at][name] = value
        if snapshot.pickled:
            for (at, name), value in self._pickler.loads(snapshot.pickled):
                self._held[at][name] = value

    def facts(self, snapshot: Snapshot) -> dict[Hashable, Hashable]:
        """The value of each attribute that varies, and of each part of an object or a dict."""
        facts: dict[Hashable, Hashable] = dict(snapshot.plain)
        if snapshot.pickled:
            for attribute, value in self._pickler.loads(snapshot.pickled):
                facts.update(self._parts(attribute, value))
        return facts

    def _parts(self, path: tuple[Any, ...], value: Any) -> Iterator[tuple[Hashable, Hashable]]:
        parts = value if isinstance(value, dict) else getattr(value, "__dict__", None)
        if parts and len(path) < 4 and not self._pickler.is_shared(value):
            for name, part in parts.items():
                yield from self._parts((*path, name), part)
        else:
            yield path, value if type(value) in ATOMS else self._pickler.dumps(value)


def _outside_places(layers: list[Any]) -> Iterator[tuple[Mapping[str, Any], str]]:
    """The variables of classes and modules that the layers' own methods name."""
    kinds = {kind for layer in layers for kind in type(layer).__mro__}
    kinds = {kind for kind in kinds if kind.__module__.partition(".")[0] not in TRUSTED}
    methods = [each for kind in kinds for each in vars(kind).values() if type(each) is FunctionType]
    for method in methods:
        for names in (method.__globals__, *map(vars, kinds)):
            for name in method.__code__.co_names:
                if type(names.get(name, method)) in VARIABLES:
                    yield names, name


def _shared(number: int) -> Any:
    """Stands for an object that is not copied. `_Unpickler` finds it."""
    raise NotImplementedError


class _Unpickler(pickle.Unpickler):
    shared: dict[int, Any]

    def find_class(self, module: str, name: str) -> Any:
        return self.shared.__getitem__ if name == "_shared" else super().find_class(module, name)


class _Pickler(pickle.Pickler):
    """Copies data. Code, layers and the objects within constants keep their identity."""

    def __init__(self, stand_ins: StandIns, layers: list[Any]) -> None:
        self._stream = io.BytesIO()
        super().__init__(self._stream, pickle.HIGHEST_PROTOCOL)
        self._stand_ins = stand_ins
        self._shared = {id(layer): layer for layer in layers}
        self._code = set(self._shared)
        self._in_constants: dict[int, Any] = {}
        self._in_a_constant = False
        self.generators: list[Any] = []

    def dumps(self, thing: Any) -> bytes:
        self._stream.seek(0)
        self._stream.truncate()
        self.clear_memo()
        self.dump(thing)
        return self._stream.getvalue()

    def loads(self, data: bytes) -> Any:
        unpickler = _Unpickler(io.BytesIO(data))
        unpickler.shared = self._shared
        return unpickler.load()

    def share(self, thing: Any) -> Any:
        """Never copy this."""
        self._code.add(id(thing))
        return self._reference(thing)

    def is_shared(self, thing: Any) -> bool:
        return id(thing) in self._code or id(thing) in self._in_constants

    def contents(self, constants: dict[Attribute, Any]) -> dict[Attribute, bytes]:
        """The data in each constant. From now on, the objects within them are not copied."""
        self._in_constants, self._in_a_constant = {}, True
        try:
            return {attribute: self.dumps(value) for attribute, value in constants.items()}
        finally:
            self._in_a_constant = False

    def _reference(self, thing: Any) -> Any:
        self._shared[id(thing)] = thing
        return _shared, (id(thing),)

    def reducer_override(self, thing: Any) -> Any:
        kind = type(thing)
        if thing is _shared or kind in ATOMS or kind is np.ndarray:
            return NotImplemented
        if id(thing) in self._code or issubclass(kind, SHARED) or kind is object:
            return self.share(thing)
        if id(thing) in self._in_constants and not self._in_a_constant:
            return self._reference(thing)
        if (stand_in := self._stand_ins.replacing(thing)) is not None:
            self.generators.append(thing)
            return self.share(stand_in)
        if isinstance(thing, Space | Env):
            _ = thing.np_random  # It is made on first use.
        if self._in_a_constant and hasattr(thing, "__dict__"):
            self._in_constants[id(thing)] = thing
        if is_rebuilt(thing):
            return object.__new__, (kind,), vars(thing), None, None, _fill
        return NotImplemented


def _fill(thing: Any, attributes: dict[str, Any]) -> None:
    vars(thing).update(attributes)
