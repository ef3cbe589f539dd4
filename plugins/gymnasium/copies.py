"""Copying an environment as it is now."""

import copy
import pickle
from contextlib import suppress
from typing import Any


def copied(env: Any) -> Any:
    """A deep copy, also of the `EzPickle` parts, which `copy.deepcopy` would build anew."""
    originals = [part for part in parts_of(env) if is_rebuilt(part)]
    # deepcopy takes what its memo holds for the copy, so it never asks these to copy themselves.
    memo: dict[int, Any] = {id(part): object.__new__(type(part)) for part in originals}
    table = getattr(getattr(env, "unwrapped", env), "__dict__", {}).get("P")
    if type(table) is dict:
        with suppress(Exception):  # A plain table is copied several times as fast by pickle.
            memo[id(table)] = pickle.loads(pickle.dumps(table))
    for original in originals:
        attributes = vars(memo[id(original)])
        for name, value in vars(original).items():
            try:
                attributes[name] = copy.deepcopy(value, memo)
            except TypeError:  # A window or a lock cannot be copied, but the constructor makes one.
                attributes[name] = getattr(copy.copy(original), name, None)
    return copy.deepcopy(env, memo)


def parts_of(env: Any) -> list[Any]:
    """The environment, and those that it wraps or holds, at any depth."""
    parts, seen = [env], {id(env)}
    for part in parts:
        for held in getattr(part, "__dict__", {}).values():
            if id(held) not in seen and (hasattr(type(held), "step") or is_rebuilt(held)):
                seen.add(id(held))
                parts.append(held)
    return parts


def is_rebuilt(part: Any) -> bool:
    """Told by name, as the old gym has an EzPickle too. A class may have its own way to copy."""
    kind = type(part)
    by_constructor = getattr(kind.__getstate__, "__qualname__", "") == "EzPickle.__getstate__"
    return by_constructor and not hasattr(kind, "__deepcopy__")
