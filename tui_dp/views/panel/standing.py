"""How actions stand beside their state's best one, in the app's panel and in the player's."""

import numpy as np

from ...base.arrays import Floats, Indices, Mask
from ...base.text import counted
from ...scene.scene import Scene
from ...scene.words import nouns

SHORTEST_BAR = 0.2  # as a share of the longest
TAGS = "policy", "best", "better", "as good", "tiny", ""  # With the last, the loss stands alone.


def q_heading(scene: Scene, width: int) -> str:
    """What the Q-values are."""
    if not scene.stationary:
        return f"Q with {counted(max(scene.step.sweep, 1), 'step')} left"
    if scene.gain is not None:
        return f"Q, less the {nouns(scene.env).gain}"
    if scene.env.costs:
        full = "Q as costs: the lowest is best"
        return full if len(full) <= width else "Q: lowest is best"
    if scene.learnt is not None:
        return "Q, as it has learnt"
    longer = ("Q, one step ahead of the board", "Q, one step ahead")
    return next((words for words in longer if len(words) <= width), "Q, look-ahead")


def bar_lengths(scene: Scene, room: int, best: Mask, share_of_worst: Floats) -> Indices:
    """A loss shortens a bar of reward, and lengthens one of cost. Even the least loss shows."""
    spread = room * (1 - SHORTEST_BAR)
    gaps = np.where(best, 0, np.maximum(np.rint(spread * share_of_worst), 1))
    lengths = room - round(spread) + gaps if scene.env.costs else room - gaps
    return np.asarray(np.nan_to_num(lengths).clip(0, room), int)


def tags_of(scene: Scene, shown: Mask, best: Mask, improvable: Mask, losses: Floats) -> Indices:
    """Each action's place in `TAGS`. It is `improvable` if its state shows one that is not best."""
    cases = [shown & scene.follows_policy, shown & best, best & improvable, best, ~(losses > 0)]
    return np.select(cases, range(len(cases)), len(cases))
