"""What the names in homework stand for."""

import re
from functools import cache
from typing import Literal

Role = Literal[
    "P", "R", "env", "gamma", "nS", "nA", "S", "A", "policy", "theta", "values", "count", "state"
]
Kind = Literal["values", "policy", "q", "record"]  # A record of the run is no answer.

# In lower case, and without underscores.
_COUNT = "(n|num|nb|no|numof|noof|numberof|total)"
_TABLE = "(table|model|probs?|probability|probabilities|dict|matrix|fn|func|function)?"
ROLES: dict[Role, str] = {
    "P": f"p|t|envp|dynamics|probs|probabilities|trans(itions?)?{_TABLE}",
    "R": f"r|rewards?{_TABLE}",
    "env": "env|environment|gymenv|mdp",
    "gamma": "gamma|γ|gama|discount|discount(ing)?(factor|rate)",
    "nS": f"ns|{_COUNT}(states?|obs|observations)|states?(count|size|num|n)|statespacesize",
    "nA": f"na|{_COUNT}actions?|actions?(count|size|num|n)|actionspacesize",
    "S": "states|state(space|set)",
    "A": "actions|action(space|set)",
    "policy": "(init|initial|start|current)?(policy|pi)|π|pol",
    "theta": "theta|θ|tol|tolerance|threshold|thresh|th|eps|epsilon|convergencethreshold",
    "values": "(init|initial|start|opt|optimal)?(u|v|v0|v(table|star|func))|.*value.*",
    "count": f"(max|{_COUNT})?(iters?|iterations?|itr|sweeps)",
    "state": "s|state|action|a",
}
WORDS: dict[Kind, set[str]] = {
    "q": {"q", "qs", "qvalues", "qtable", "qsa"},
    "values": {
        "v",
        "vs",
        "u",
        "j",
        "val",
        "vals",
        "value",
        "values",
        "utility",
        "utilities",
        "vf",
        "cost",
        "costs",
    },
    "policy": {"policy", "pi", "π", "pol", "actions", "action"},
}
RECORDS = {"history", "hist", "track", "trace", "log", "deltas", "diffs", "errors", "changes"}


@cache
def role_of(parameter: str) -> Role | None:
    """What a parameter of this name is to be given."""
    if parameter in ("S", "A"):  # as in the textbook, where `s` is one state of S
        return "S" if parameter == "S" else "A"
    plain = parameter.lower().replace("_", "")
    return next((role for role, pattern in ROLES.items() if re.fullmatch(pattern, plain)), None)


@cache
def kind_of(variable: str) -> Kind | None:
    """What a variable of this name holds, such as `new_V`, `optimalPolicy` or `Q_pi`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", variable).lower()
    words = set(re.split(r"[\W_\d]+", spaced))
    # As in V_pi, the policy is only a subscript in R_pi and P_pi, which are parts of the model.
    if words & RECORDS or (variable.endswith("_pi") and role_of(variable[:-3]) in ("P", "R")):
        return "record"
    if "action" in words and words & WORDS["values"]:
        return "q"
    return next((kind for kind, known in WORDS.items() if words & known), None)
