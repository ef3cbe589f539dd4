"""What the amounts of a model are called, which depends on whether they are rewards or costs."""

from typing import NamedTuple

from ..base.text import brief
from ..model.environment import Environment


class Nouns(NamedTuple):
    reward: str  # of one step
    value: str  # of a state, as a heading
    values: str
    total: str  # of an episode
    gain: str  # the average a step
    loss: str  # how much worse an action is than the best
    pays: str  # what an exit does
    trapped: str  # the value of a state with no sure way to an end


REWARDS = Nouns(
    reward="reward",
    value="value",
    values="values",
    total="return",
    gain="gain",
    loss="loss",
    pays="pays",
    trapped="-inf",
)
COSTS = Nouns(
    reward="cost",
    value="cost to go",
    values="costs to go",
    total="total cost",
    gain="average cost",
    loss="extra",
    pays="costs",
    trapped="inf",
)


def nouns(env: Environment) -> Nouns:
    return COSTS if env.costs else REWARDS


def reward_words(env: Environment, reward: float) -> str:
    """One step's reward, such as "reward -2" or "cost 2"."""
    return f"{nouns(env).reward} {brief(env.mdp.for_user(reward))}"


def total_words(env: Environment, total: float) -> str:
    """A sum of rewards, such as "return -8" or "total cost 8"."""
    return f"{nouns(env).total} {brief(env.mdp.for_user(total))}"


def trapped_meaning(env: Environment) -> str:
    """For a legend."""
    return "trapped: costs inf" if env.costs else "trapped: worth -inf"
