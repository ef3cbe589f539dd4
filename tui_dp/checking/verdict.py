"""The result of a check, and the words for it."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..base.arrays import Indices, Mask
from ..base.text import brief, counted, printable
from ..model import graph
from ..model.environment import Environment
from ..model.mdp import MDP
from .hypotheses import EARLY_STOPS
from .mistakes import Cause
from .reference import Reference
from .states import left_out, terminal_states

HARMLESS_LEAK = (
    "Ignoring `done` is harmless where each terminal state loops on itself for nothing, as on "
    "FrozenLake. It is not on this model, nor on CliffWalking or Taxi."
)


@dataclass(frozen=True)
class Verdict:
    right: bool
    lines: list[str]
    wrong: Mask  # the states
    largest_error: float = 0.0
    state: int | None = None  # where that is
    earns: float | None = None  # or costs, from the start: the policy, or the values' greedy one
    causes: list[Cause] = field(default_factory=list)  # those that reproduce the answer
    lookalikes: list[Cause] = field(default_factory=list)  # what its digits cannot rule out
    periods: int = 1  # of a horizon, that were judged
    too_few_digits: bool = False  # It matches, but so would a wrong answer.
    fault: str = ""  # in a few words, if a saved answer is wrong
    unchecked: str = ""  # the part of a right answer that could not be checked, and why

    @classmethod
    def failing(cls, fault: str, details: list[str], wrong: Mask, **facts: Any) -> "Verdict":
        return cls(False, [f"Wrong: {fault}", *details], wrong, fault=fault, **facts)

    def __bool__(self) -> bool:
        return self.right

    def __str__(self) -> str:
        return "\n".join(self.lines)

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        """How a notebook shows a verdict."""
        return {"text/plain": str(self)}


def from_the_start(reference: Reference, earned: float) -> str:
    """Such as "earns 3 from the start", for an amount in rewards."""
    return f"{earns(reference.env.mdp, earned)}{reference.measure.rate} from the start"


def beside_the_best(reference: Reference, earned: float) -> str:
    best = reference.env.at_start(reference.measure.best(reference.answer))
    return f"{from_the_start(reference, earned)}; the best {earns(reference.env.mdp, best)}."


def place_of(env: Environment, state: int) -> str:
    place, name = env.grid and env.grid.place(state), env.mdp.states[state]
    if place and place[1:] != name:
        return f"state {name!r} (row {place[1]}, column {place[2]})"
    return f"state {name!r}"


def left_out_lines(reference: Reference, compared: Mask) -> list[str]:
    """How many states were not compared, and why."""
    unvisited = left_out(reference.env)
    terminal = unvisited & terminal_states(reference.env)
    reasons = {
        "terminal": terminal,
        "where the agent cannot stay": unvisited & ~terminal,
        "trapped": ~reference.judged & ~unvisited,
        "with nothing to compare": reference.judged & ~compared,
    }
    counts = {
        reason: int(np.count_nonzero(states)) for reason, states in reasons.items() if states.any()
    }
    if not counts:
        return []
    why = ", ".join(
        f"{n:,} {reason}" if len(counts) > 1 else reason for reason, n in counts.items()
    )
    return [f"Left out: {counted(sum(counts.values()), 'state')} ({why})."]


def approximation_lines(env: Environment) -> list[str]:
    if not env.approximation:
        return []
    return [
        f"This model is an approximation ({printable(env.approximation)}). The verdict is for the "
        "model, and not for the real environment."
    ]


def cause_lines(found: list[Cause]) -> list[str]:
    if not found:
        return ["No cause was found: this answer proves none of the usual mistakes."]
    others = [f"It would be the same if {cause.words}." for cause in found[1:3]]
    if found[0].kind in EARLY_STOPS.values():
        others.append("If it was meant to stop there, give its rule with --theta or --sweeps.")
    if found[0].kind == "leak":
        others.append(HARMLESS_LEAK)
    return [f"Likely cause: {found[0].words}.", *others]


def apart(got: float, expected: float) -> tuple[str, str]:
    """Both numbers, with enough digits to tell them apart."""
    digits = next((d for d in range(4, 17) if f"{got:.{d}g}" != f"{expected:.{d}g}"), 4)
    return f"{got + 0.0:.{max(digits, 6)}g}", f"{expected + 0.0:.{max(digits, 6)}g}"


def can_end(mdp: MDP, choices: Indices) -> Mask:
    """Marks the states from which these choices may lead to the end of an episode."""
    allowed = np.zeros(mdp.n_choices, bool)
    allowed[choices] = True
    return graph.ways_to(mdp, mdp.choices_with(mdp.endings), allowed) >= 0


def earns(mdp: MDP, amount: float) -> str:
    """Such as "earns 3", or "costs 3", for an amount in rewards."""
    return f"{'costs' if mdp.costs else 'earns'} {brief(mdp.for_user(amount))}"
