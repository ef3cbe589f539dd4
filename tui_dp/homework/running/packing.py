"""Pickling a Gymnasium environment as it is now, for another process."""

import io
from typing import Any

import cloudpickle  # type: ignore[import-untyped]


def pickled_as_it_is(env: Any) -> bytes:
    """Raises whatever pickling does, if the environment holds a window or a lock."""
    stream = io.BytesIO()
    _Pickler(stream).dump(env)
    return stream.getvalue()


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    """Unlike the standard one, it takes classes from the file of a plugin."""

    def reducer_override(self, part: Any) -> Any:
        # An EzPickle would be built anew, without its changes. The old gym has that class too.
        if any(kind.__name__ == "EzPickle" for kind in type(part).__mro__):
            return object.__new__, (type(part),), vars(part), None, None, _restore
        return super().reducer_override(part)


def _restore(part: Any, attributes: dict[str, Any]) -> None:
    vars(part).update(attributes)
