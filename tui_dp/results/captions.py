"""What exported documents and figures say of the objective, so that each can stand alone."""

from ..base.text import printable
from ..model.environment import Environment

# What the values and the bound of an approximation hold for, in place of the real environment.
APPROXIMATE_MODEL = "the approximate model"


def quantity(env: Environment, average: bool) -> str:
    """What the number of a state is called."""
    if average:
        return "relative cost" if env.costs else "relative value"
    return "cost to go" if env.costs else "value"


def gain_words(env: Environment, gain: float) -> str:
    """The gain, and the state to which the numbers of the others are relative."""
    first = printable(env.mdp.states[0])
    amount = f"a cost of {gain:.6g}" if env.costs else f"{gain:.6g}"
    numbers = "costs" if env.costs else "values"
    return f"{amount} a step, and the {numbers} are relative to state {first}"


def approximation_words(env: Environment) -> str:
    """Empty for a model that is exact."""
    return env.approximation and f"an approximation: {printable(env.approximation)}"
