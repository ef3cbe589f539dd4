"""What things are called. An amount's name depends on whether it is a reward or a cost."""

from typing import NamedTuple

from ..base.text import brief, printable
from ..model.environment import Environment
from ..model.exits import signed
from ..results.solution import APPROXIMATE_MODEL
from ..solvers.criteria.criterion import Criterion

RUN_NAMES = ("A", "B")  # of two runs that are compared


class Nouns(NamedTuple):
    reward: str  # of one step
    value: str  # of a state, as a heading
    values: str
    total: str  # of an episode
    gain: str  # the average a step
    loss: str  # how much worse an action is than the best
    pays: str  # what an exit does
    plus: str  # the sign before an amount above 0, which a cost does without
    amount: str  # a value in one word
    expected: str  # the mean of the total
    best: str  # of an action
    trapped: str  # the value of a state with no sure way to an end
    trapped_meaning: str  # for a legend
    trapped_key: str  # for a figure's
    trapped_clause: str  # for a sentence


REWARDS = Nouns(
    reward="reward",
    value="value",
    values="values",
    total="return",
    gain="gain",
    loss="loss",
    pays="pays",
    plus="+",
    amount="value",
    expected="expected return",
    best="best",
    trapped="-inf",
    trapped_meaning="trapped: worth -inf",
    trapped_key="trapped (−∞)",
    trapped_clause="worth -inf",
)
COSTS = Nouns(
    reward="cost",
    value="cost to go",
    values="costs to go",
    total="total cost",
    gain="average cost",
    loss="extra",
    pays="costs",
    plus="",
    amount="cost",
    expected="expected cost",
    best="cheapest",
    trapped="inf",
    trapped_meaning="trapped: costs inf",
    trapped_key="trapped (∞)",
    trapped_clause="the cost is inf",
)


def nouns(env: Environment) -> Nouns:
    return COSTS if env.costs else REWARDS


def reward_words(env: Environment, reward: float) -> str:
    """One step's reward, such as "reward -2" or "cost 2"."""
    return f"{nouns(env).reward} {brief(env.mdp.for_user(reward))}"


def exit_amount(env: Environment, reward: float) -> str:
    """What is written on an exit that pays this reward, such as "+10", or "3" for a cost."""
    return brief(env.mdp.for_user(reward)) if env.costs else signed(reward)


def total_words(env: Environment, total: float) -> str:
    """A sum of rewards, such as "return -8" or "total cost 8"."""
    return f"{nouns(env).total} {brief(env.mdp.for_user(total))}"


def state_name(env: Environment, state: int) -> str:
    """The state's name as text. The parts of a tuple are joined by commas."""
    name = env.mdp.states[state]
    return ",".join(map(str, name)) if isinstance(name, tuple) else str(name)


def percent(chance: float) -> str:
    """A probability as a percentage. Only a certainty shows as 0% or 100%."""
    if chance in (0, 1) or 1 - chance < 1e-12:
        return f"{chance:.0%}"
    return "<0.1%" if chance < 0.0005 else ">99.9%" if chance > 0.9995 else f"{chance:.1%}"


def value_name(env: Environment, criterion: Criterion, plural: bool = False) -> str:
    """What the number of a state is called, such as "cost to go" or "relative value"."""
    words = nouns(env)
    if criterion.qualifier:
        return criterion.qualifier + words.amount + ("s" if plural else "")
    return words.values if plural else words.value


def gain_words(env: Environment, gain: float) -> str:
    """The gain, and the state to which the numbers of the others are relative."""
    first = printable(env.mdp.states[0])
    amount = f"a cost of {gain:.6g}" if env.costs else f"{gain:.6g}"
    return f"{amount} a step, and the {nouns(env).amount}s are relative to state {first}"


def approximation_note(env: Environment) -> str:
    """One part of a heading. Empty for a model that is exact."""
    return env.approximation and f"approximation: {env.approximation}"


def which_model(env: Environment, preposition: str) -> str:
    """Words to add to a number of an approximation, such as " in the approximate model"."""
    return f" {preposition} {APPROXIMATE_MODEL}" if env.approximation else ""


def approximation_words(env: Environment) -> str:
    """Empty for a model that is exact."""
    return env.approximation and f"an approximation: {printable(env.approximation)}"
