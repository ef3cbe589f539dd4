"""The result of a check, and the words for it."""

from dataclasses import dataclass, field

from ..base.arrays import Floats, Mask
from ..model.environment import Environment
from ..model.policy import Policy
from ..solvers import linear
from ..solvers.problem import Problem
from .causes import Cause


@dataclass(frozen=True)
class Verdict:
    right: bool
    lines: list[str]
    wrong: Mask  # the states
    largest_error: float = 0.0
    state: int | None = None  # where that is
    earns: float | None = (
        None  # from the start: the policy, or the one that is greedy in the values
    )
    causes: list[Cause] = field(default_factory=list)  # those that reproduce the answer

    def __bool__(self) -> bool:
        return self.right

    def __str__(self) -> str:
        return "\n".join(self.lines)


def earnings(problem: Problem, policy: Policy) -> Floats:
    return linear.evaluate(policy.chain(problem.mdp), problem.gamma)[0]


def place_of(env: Environment, state: int) -> str:
    place, name = env.grid and env.grid.place(state), env.mdp.states[state]
    return f"state {name!r}" + (
        f" (row {place[1]}, column {place[2]})" if place and place[1:] != name else ""
    )


def cause_lines(found: list[Cause]) -> list[str]:
    if not found:
        return ["No cause was found: none of the usual mistakes reproduces this answer."]
    others = list(
        {cause.kind: cause.words for cause in found[1:] if cause.kind != found[0].kind}.values()
    )
    return [
        f"Likely cause: {found[0].words}.",
        *(f"It would be the same if {words}." for words in others[:2]),
    ]
