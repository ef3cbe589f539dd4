"""A learner's moves and their updates, in the user's terms."""

from typing import NamedTuple

import numpy as np

from ..base.text import brief, counted, number
from ..model.mdp import Outcome
from ..solvers.experience import NO_CHOICE
from .scene import Scene
from .words import reward_words, state_name, total_words


class Update(NamedTuple):
    """new = old + alpha * (target - old), and target = reward + gamma * ahead."""

    move: int  # of the episode, from 1
    planned: bool  # It replays a move from memory, after that real one.
    state: int
    action: int
    outcome: Outcome  # It ends if nothing can follow. Its chance is that of landing in its state.
    following: int | None  # the action whose Q-value was read ahead, unless the best one's was
    ahead: float
    target: float
    old: float
    new: float


def update_at(scene: Scene, row: int) -> Update:
    """The update in this row of the step's log."""
    mdp, log, learner = scene.env.mdp, scene.step.moves, scene.step.learner
    assert log and learner
    drawn, following = log.outcomes[row], log.following[row]
    choice, landed = int(mdp.choice_of(log.outcomes[row : row + 1])[0]), int(mdp.target[drawn])
    reward, ahead, old, new = (
        mdp.for_user(float(amount))
        for amount in (learner.world.reward[drawn], log.ahead[row], log.old[row], log.new[row])
    )
    chance = sum(each.probability for each in mdp.outcomes(choice) if each.state == landed)
    ends = bool(learner.world.successor[drawn] == learner.world.end)
    moves_before, planned = divmod(row, scene.updates_a_move)
    return Update(
        move=moves_before + 1,
        planned=planned > 0,
        state=int(mdp.owner[choice]),
        action=int(mdp.action[choice]),
        outcome=Outcome(chance, landed, reward, ends),
        following=None if following == NO_CHOICE else int(mdp.action[following]),
        ahead=ahead,
        target=reward + scene.gamma * ahead,
        old=old,
        new=new,
    )


def latest_update(scene: Scene, state: int) -> Update | None:
    """The state's last update in this episode so far, among those that were logged."""
    if not scene.step.moves:
        return None
    rows = np.flatnonzero(scene.updated_states[: scene.cursor] == state)
    return update_at(scene, int(rows[-1])) if len(rows) else None


def update_sum(scene: Scene, update: Update, target: str) -> str:
    """The arithmetic that gave the new number, with this text for the target."""
    old = number(update.old)
    less_old = f"+ {number(-update.old)}" if update.old < 0 else f"− {old}"
    return f"{old} + {scene.method.learning.alpha:g} × ({target} {less_old})"


def target_sum(scene: Scene, update: Update) -> str:
    """The arithmetic of the target."""
    reward = brief(update.outcome.reward)
    return reward if update.outcome.ends else f"{reward} + {scene.gamma:g} × {number(update.ahead)}"


def update_line(scene: Scene, update: Update) -> str:
    """What happened in a move, and what was learnt from it."""
    env, outcome = scene.env, update.outcome
    action, verb = env.mdp.actions[update.action], "recalled" if update.planned else "chose"
    result = "ended" if outcome.ends else f"reached {state_name(env, outcome.state)}"
    paid = reward_words(env, env.mdp.from_user(outcome.reward))
    old, new = number(update.old), number(update.new)
    change = f"stayed {new}" if update.old == update.new else f"{old} → {new}"
    return (
        f"in state {state_name(env, update.state)} it {verb} {action} and {result}, {paid}: "
        f"{'V' if scene.learnt is None else 'Q'} {change}"
    )


def episode_line(scene: Scene) -> str:
    """How the step's episode went."""
    step, log = scene.step, scene.step.moves
    if not (log and log.is_whole and step.learner):
        return f"episode {step.sweep:,} is over"
    world, real = step.learner.world, log.outcomes[:: scene.updates_a_move]
    ended = not len(real) or world.successor[real[-1]] == world.end
    total = total_words(scene.env, float(world.reward[real].sum()))
    verb = "ended" if ended else "was cut off"
    return f"episode {step.sweep:,} {verb} after {counted(len(real), 'move')}, with {total}"
