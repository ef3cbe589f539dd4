"""The way from `solve` to the judge. It loads nothing unless there is a function to judge."""

from dataclasses import replace

from ..solvers.method import Method


def judged(method: Method) -> Method:
    """The same method. If it runs someone's function, the run fails unless `check` would pass."""
    if not method.program:
        return method
    from .following.solving import Judged

    return replace(method, program=Judged(method.program, method))
