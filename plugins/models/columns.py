"""The columns of a table of transitions, and how their headings are spelt."""

import re
from collections.abc import Sequence

SPELLINGS = {
    "state": "state s from statefrom fromstate currentstate current source src origin s0 st start "
    "startstate sourcestate initialstate state0",
    "action": "action a act at move choice control decision",
    "next": "next nextstate to stateto tostate s' state' sp sprime stateprime s2 state2 snext "
    "nexts ns statenext newstate snew st1 successor target destination dest dst end endstate "
    "targetstate destinationstate resultstate",
    "probability": "probability prob p pr proba chance t transitionprobability transitionprob "
    "transprob probabilities",
    "reward": "reward r rew rewards payoff rt rt1 immediatereward expectedreward",
    "ends": "ends done terminal terminated isterminal isdone",
    "cost": "cost c costs immediatecost expectedcost",
    "success": "success",
    "start_chance": "startchance",
    "gamma": "gamma discount",
    "step_limit": "steplimit",
    "horizon": "horizon",
    "initial_value": "initialvalue initialvalues finalvalue",
    "approximation": "approximation",
    "note": "note notes comment comments description remark remarks index unnamed0",
}
MEANINGS = {word: column for column, words in SPELLINGS.items() for word in words.split()}
ESSENTIAL = ("state", "action", "next", "probability", "reward", "cost")
# For tables with no header. The commonest come first.
USUAL_ORDERS = (
    "state,action,next,probability,reward",
    "state,action,next,reward,probability",
    "state,action,probability,next,reward",
    "state,action,reward,next,probability",
    "state,next,action,probability,reward",
    "state,next,action,reward,probability",
    "action,state,next,probability,reward",
    "state,action,probability,next,reward,ends",
    "state,action,next,probability,reward,ends",
    "state,action,next,reward,probability,ends",
    "state,action,next,probability",
)


def columns_named(headings: Sequence[str]) -> list[str | None]:
    """What each heading stands for, or None. A column with no heading holds notes."""
    words = [_plain(heading) for heading in headings]
    columns = [MEANINGS.get(word) if word else "note" for word in words]
    # The 1 of s1 comes after an s or an s0, but before an s2.
    first = "next" if "state" in columns else "state"
    return [first if w in ("s1", "state1") else c for w, c in zip(words, columns, strict=True)]


def _plain(heading: str) -> str:
    """`Next state (s')`, `id_state_to` and `P(s'|s,a)` become nextstate, stateto and p."""
    word = re.sub(r"[’′]", "'", re.sub(r"(?<=.)\(.*", "", heading.lower()))
    return re.sub(r"^id|id$|name$", "", re.sub(r"[^\w']|_", "", word)) or word.strip()


def is_header(headings: Sequence[str]) -> bool:
    """Whether enough of them are spelt as a table of transitions spells them."""
    known = set(columns_named(headings)) & set(ESSENTIAL)
    # Letters such as S, A and T are tiles too, so each must stand once.
    return (
        len(known) >= 3
        and len(set(headings) - {""}) == sum(map(bool, headings))
        and (len(known) > 3 or any(len(heading) > 1 for heading in headings))
    )
