"""Compiled loops on disk. They only save time, so no fault of the cache may stop a run.

Numba's own cache notices changes only to a loop's own file. Here a compiled loop is named after all
that went into it, so one that is out of date is never even opened.

Numba has no public way to replace its cache, so this file, and no other, uses its private names.
With a release that lacks one of them, loops are compiled afresh in each process.
"""

import hashlib
from collections.abc import Iterator
from contextlib import suppress
from enum import EnumType
from functools import cache
from pathlib import Path
from pickle import UnpicklingError
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np

FAULTS = (OSError, EOFError, UnpicklingError)  # a full or forbidden disk, or a file cut short
API_CHANGES = (ImportError, AttributeError, TypeError)


def cache_if_possible(compiled: Any) -> None:
    """What numba's `enable_caching` does, but with the cache below.

    Catching errors around the first compiling would not do: any call with new types compiles too.
    """
    # A RuntimeError says that neither the install folder nor the user's can be written.
    with suppress(RuntimeError, *API_CHANGES):
        compiled._cache = _cache_class()(compiled.py_func)


def would_store(compiled: Any, signature: Any) -> bool:
    """Whether the cache works, and lacks this loop for these types."""
    with suppress(*FAULTS, *API_CHANGES):
        return bool(compiled._cache.lacks(signature, compiled.targetctx.codegen()))
    return False


@cache
def _cache_class() -> Any:
    from numba.core.caching import FunctionCache, IndexDataCacheFile

    class Cache(FunctionCache):  # type: ignore[misc]
        """Its files are called LOOP.CODE.TYPES, of which the last two are digests."""

        _cache_file: Any

        def __init__(self, function: FunctionType) -> None:
            super().__init__(function)
            # Fails if numba keeps its index elsewhere, and so would load outdated loops.
            del self._cache_file
            # Numba's name holds the line number, and each change of that would leave files behind.
            loop, _, line_and_python = self._impl.filename_base.rpartition("-")
            self._loop = f"{loop}-{line_and_python.partition('.')[2]}"
            self._code = f"{self._loop}.{_digest(function, numba.__version__, np.__version__)}"

        def _file_name(self, signature: Any, codegen: Any) -> str:
            return f"{self._code}.{_digest(signature, codegen.magic_tuple())}"

        def lacks(self, signature: Any, codegen: Any) -> bool:
            return not Path(self.cache_path, f"{self._file_name(signature, codegen)}.nbi").exists()

        def _select_file(self, signature: Any, codegen: Any) -> None:
            name = self._file_name(signature, codegen)
            self._cache_file = IndexDataCacheFile(self.cache_path, name, source_stamp=None)

        def load_overload(self, sig: Any, target_context: Any) -> Any:
            with suppress(*FAULTS, *API_CHANGES):
                self._select_file(sig, target_context.codegen())
                return super().load_overload(sig, target_context)
            return None

        def save_overload(self, sig: Any, data: Any) -> None:
            with suppress(*FAULTS, *API_CHANGES):
                self._select_file(sig, data.codegen)
                self.flush()  # The index may be the file that could not be read.
                super().save_overload(sig, data)
                for file in Path(self.cache_path).glob(f"{self._loop}.*.nb[ic]"):
                    if not file.name.startswith(self._code):
                        file.unlink()

    return Cache


def _digest(*things: object) -> str:
    return hashlib.sha256(repr(list(_facts(things, set()))).encode()).hexdigest()[:16]


def _facts(thing: Any, seen: set[FunctionType]) -> Iterator[object]:
    """All that compiled code can depend on in a thing, and nothing that differs between runs."""
    parts: Any = ()
    if hasattr(thing, "__qualname__"):
        yield getattr(thing, "__module__", None), thing.__qualname__
        if hasattr(thing, "compile_options") and thing not in seen:  # a loop or a helper
            seen.add(thing)
            parts = [thing.__code__, thing.__defaults__, thing.compile_options, *_used_by(thing)]
        elif isinstance(thing, EnumType):
            parts = thing.__members__.items()
        elif hasattr(thing, "_fields"):
            parts = [thing._fields, thing._field_defaults]
    elif isinstance(thing, CodeType):
        yield thing.co_code, thing.co_names, thing.co_varnames, thing.co_argcount
        parts = thing.co_consts
    elif isinstance(thing, ModuleType):
        yield thing.__name__
    elif isinstance(thing, numba.types.BaseTuple):
        parts = [getattr(thing, "instance_class", tuple), *thing.types]
    elif isinstance(thing, np.ndarray):
        yield thing.dtype, thing.shape, thing.tobytes()
    elif isinstance(thing, tuple):
        parts = [type(thing), *thing]
    elif isinstance(thing, dict):
        parts = thing.items()
    elif isinstance(thing, set | frozenset):
        parts = sorted(thing, key=repr)
    else:
        yield repr(thing)
    for part in parts:
        yield list(_facts(part, seen))


def _used_by(function: FunctionType) -> list[Any]:
    """The values that a function takes from around it, and from the modules among them."""
    names = _names(function.__code__)
    used = [cell.cell_contents for cell in function.__closure__ or ()]
    spaces = [function.__globals__]
    for space in spaces:
        for value in (space[name] for name in names if name in space):
            used.append(value)
            if isinstance(value, ModuleType) and all(vars(value) is not each for each in spaces):
                spaces.append(vars(value))
    return used


def _names(code: CodeType) -> list[str]:
    inner = [each for each in code.co_consts if isinstance(each, CodeType)]
    return [*code.co_names, *(name for each in inner for name in _names(each))]
