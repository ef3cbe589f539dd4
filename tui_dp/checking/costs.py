"""The words for a model of costs. Mistakes are made and described in rewards, and reworded here."""

import re

from ..base.text import brief
from ..model.mdp import MDP

IN_COSTS = {
    "reward": "cost",
    "r + ": "c + ",
    "maximum": "minimum",
    "maximised": "minimised",
    "minimised": "maximised",
    "argmax": "argmin",
    "argmin": "argmax",
    "max": "min",
    "min": "max",
    "below 0": "above 0",
    "can fall": "can rise",
    "pays": "charges",
    "paid": "charged",
}
WORD = re.compile(r"\b(r \+ |reward|(?:" + "|".join(map(re.escape, IN_COSTS)) + r")\b)")


def reworded(words: str, costs: bool) -> str:
    """Our own sentence about rewards, as one about costs if that is asked for."""
    return WORD.sub(lambda found: IN_COSTS[found[0]], words) if costs else words


def earns(mdp: MDP, amount: float) -> str:
    """Such as "earns 3", or "costs 3", for an amount in rewards."""
    return f"{'costs' if mdp.costs else 'earns'} {brief(mdp.for_user(amount))}"
