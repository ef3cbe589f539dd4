"""What a file finds around it in its own process, so that its demos cost and harm nothing."""

import builtins
import os
import shutil
import sys
import sysconfig
import time
from collections.abc import Callable, Iterator
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

DISPLAYS = {"matplotlib", "mpl_toolkits", "pylab", "seaborn", "plotly", "IPython", "pygame"}
STANDARD = sysconfig.get_path("stdlib")
WRITING = os.O_WRONLY | os.O_RDWR
CHANGES = {"os.mkdir", "os.remove", "os.rename", "os.rmdir", "os.truncate", "shutil.rmtree"}


class _Inert:
    """Stands in for a library that draws, and for all that it gives."""

    __all__: tuple[str, ...] = ()

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return self

    def _itself(self, *_: Any, **__: Any) -> Any:
        return self

    def __iter__(self) -> Iterator[Any]:
        return iter((self, self))  # as in `figure, axes = plt.subplots()`

    __call__ = __getitem__ = __setitem__ = __enter__ = _itself

    def __exit__(self, *_: object) -> None:
        return None


def _without_a_bar(items: Any = None, *_: Any, **__: Any) -> Any:
    return _Inert() if items is None else items


class Counter(dict[Any, Any]):
    """The table of Berkeley's course, in which each key starts at 0."""

    def __missing__(self, key: Any) -> int:
        return self.setdefault(key, 0)  # type: ignore[no-any-return]

    def copy(self) -> "Counter":
        return Counter(self)

    def argMax(self) -> Any:  # noqa: N802
        return max(self, key=self.__getitem__, default=None)


# What homework takes from modules that may not be there.
STAND_INS: dict[str, dict[str, Any]] = {
    "tqdm": {"tqdm": _without_a_bar, "trange": lambda *ends, **_: range(*ends)},
    "util": {"Counter": Counter, "sys": sys},
    "utils": {"argmax": max},
}


class _StandIn:
    def __init__(self, package: str) -> None:
        vars(self).update(STAND_INS[package], __all__=list(STAND_INS[package]))
        self._package = package

    def __getattr__(self, name: str) -> Any:
        raise ModuleNotFoundError(f"No module named {self._package!r}")


def lend_environment(make: Callable[..., Any]) -> None:
    """From now on `gym.make` is `make`, the old `gym` is Gymnasium, and nothing draws or pauses."""
    plain_import = builtins.__import__

    def importing(
        name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> Any:
        package, dot, rest = name.partition(".")
        importer = (globals or {}).get("__file__") or ""
        if level or "site-packages" in importer or importer.startswith(STANDARD):
            return plain_import(name, globals, locals, fromlist, level)
        if package in DISPLAYS:
            return _Inert()
        if package in STAND_INS and not find_spec(package):
            return _StandIn(package)
        if package in ("gym", "gymnasium"):
            vars(plain_import("gymnasium"))["make"] = make
            name = f"gymnasium{dot}{rest}"
        if package in ("multiprocessing", "concurrent"):
            _use_threads()
        return plain_import(name, globals, locals, fromlist, level)

    vars(builtins)["__import__"] = importing
    vars(time)["sleep"] = lambda seconds: None


def restore_old_numpy() -> None:
    """Courses are older than the removal of these names, which were only aliases."""
    aliases: dict[str, Any]
    aliases = {"int": int, "float": float, "object": object, "str": str, "float_": np.float64}
    aliases |= {"Inf": np.inf, "Infinity": np.inf, "infty": np.inf, "NINF": -np.inf, "NaN": np.nan}
    vars(np).update(aliases, product=np.prod, alltrue=np.all, round_=np.round)


def _use_threads() -> None:
    """Another process could not import the file, nor be watched."""
    futures = import_module("concurrent.futures")
    vars(futures)["ProcessPoolExecutor"] = futures.ThreadPoolExecutor
    vars(import_module("multiprocessing"))["Pool"] = import_module(
        "multiprocessing.pool"
    ).ThreadPool


def work_in(scratch: Path, folder: Path) -> None:
    """Make `scratch` stand for the disk, so that even `../results` lies within it.

    The code starts in the twin of its own folder. What it reads is copied there when it asks.
    """
    folder, scratch = folder.resolve(), scratch.resolve()
    guarded, twin = (folder, Path.cwd().resolve()), scratch / folder.relative_to(folder.anchor)
    twin.mkdir(parents=True, exist_ok=True)
    os.chdir(twin)

    def audit(event: str, details: tuple[Any, ...]) -> None:
        if event != "open" and event not in CHANGES:
            return
        writes = event != "open" or details[2] & WRITING
        for given in details[: 2 if event == "os.rename" else 1]:
            if isinstance(given, int):
                continue
            path = Path(os.fsdecode(given)).resolve()
            if not path.is_relative_to(scratch):
                if writes and any(map(path.is_relative_to, guarded)):
                    raise PermissionError(f"code that is being checked may not change {path}")
            elif event == "open" and not path.exists():
                original = folder.anchor / path.relative_to(scratch)
                if original.parent.is_dir() and not path.parent.exists():
                    path.parent.mkdir(parents=True)
                if not writes and original.is_file():
                    shutil.copyfile(original, path)

    sys.addaudithook(audit)
