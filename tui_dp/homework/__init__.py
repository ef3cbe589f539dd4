"""The user's own code as an algorithm. `running` calls and watches it, and `judging` marks it."""

from ..model.environment import Environment
from ..scene.findings import LiveJudge
from ..solvers.method import Method


def judge_for(env: Environment, gamma: float, method: Method) -> LiveJudge:
    """The judge of a run that is watched. Its code is imported only when there is one."""
    from .judging.in_the_app import RunJudge

    return RunJudge(env, gamma, method)
