"""One state, explained: its actions as the board has them, and the backup behind its value."""

import math
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..base.arrays import Floats, Indices
from ..model.mdp import MDP, Outcome
from ..scene.actions import Term
from ..scene.findings import ORDERS, Order
from ..scene.moves import Update, latest_update
from ..scene.scene import Scene
from ..solvers import kernels
from ..solvers.step import Step
from ..solvers.textbook.relative_value_iteration import STALLED

MOST_TERMS = 256  # A longer sum keeps only its likeliest terms.
MOST_SUCCESSORS = 64  # A backup with more outcomes than this has none of them marked.
SAME = 1e-9  # Two sums differ only by rounding if their gap is this share of their largest term.
SINGLE = 1e-6  # The same for the user's function, which may work in single precision.


class JudgedAction(NamedTuple):
    """One action of a state, judged by some values."""

    choice: int
    action: int
    q: float
    best: bool
    chance: float | None  # under the policy that is being evaluated
    shown: bool  # It is the policy's own action if the board shows those, and else a best one.
    loss: float = 0.0  # how much worse it is than the best, whether in rewards or in costs


@dataclass(frozen=True)
class Backup:
    """A state's latest backup in this step, or else the one that the board's values would give."""

    state: int
    made: bool  # in this step
    result: float
    used: list[JudgedAction]  # the best action by the values that it read, or the policy's actions
    terms: list[Term]
    omitted: int = 0  # terms too unlikely to be among them
    stored: float | None = None  # the state's new value, if the algorithm did not take the result
    order: Order | None = None  # of the textbook's sweep, if it only stands beside the user's own
    # Only under the average, where the result is the terms' sum after both of these
    half_way_from: float | None = None  # the old value, if the sweep went only half way
    less: float | None = None  # the gain, or in a sweep whatever keeps the first state at 0
    update: Update | None = None  # A learner makes this in place of a sum, and so has no terms.

    @property
    def successors(self) -> dict[int, float]:
        """The states to mark as read, each with its chance."""
        if self.update:
            return {self.update.outcome.state: self.update.outcome.probability}
        chances: dict[int, float] = {}
        if not self.omitted and len(self.terms) <= MOST_SUCCESSORS:
            for outcome, _ in self.terms:
                chances[outcome.state] = chances.get(outcome.state, 0) + outcome.probability
        return chances


@lru_cache(maxsize=1)  # The bars and the sum beneath them both ask.
def look_ahead(scene: Scene, state: int) -> list[JudgedAction]:
    """The state's actions, judged as the board's arrows are, in the user's terms."""
    mdp, solution = scene.env.mdp, scene.solution
    read = scene.ahead[mdp.target[_outcomes_of(mdp, state)]]
    options = _options(scene, state, _with_ends(scene, state, read, scene.step))
    q_values = scene.less_gain(np.array([option.q for option in options])).tolist()
    top, judged = max(q_values, default=0.0), []
    for option, q in zip(options, q_values, strict=True):
        if solution and not scene.follows_policy:  # It has settled the near ties.
            best = bool(solution.best[option.choice])
            option = option._replace(best=best, shown=best)
        judged.append(option._replace(q=mdp.for_user(q), loss=0.0 if q == top else top - q))
    return judged


def explain(scene: Scene, state: int) -> Backup:
    """The state's backup, with the numbers that the step really used, in the user's terms."""
    mdp = scene.env.mdp
    if scene.step.learner:
        update = latest_update(scene, state)
        value = mdp.for_user(float(scene.values[state]))
        return Backup(state, made=bool(update), result=value, used=[], terms=[], update=update)
    others = mdp.target[_outcomes_of(mdp, state)]
    if not scene.method.definition.resumable:
        backup = _beside_own(scene, state, others)
    else:
        backup = _backup(scene, state, *_values_read(scene, state, others))

    def for_user(amount: float | None) -> float | None:
        return None if amount is None else mdp.for_user(amount)

    return replace(
        backup,
        result=mdp.for_user(backup.result),
        used=[option._replace(q=mdp.for_user(option.q)) for option in backup.used],
        terms=[term.for_user(mdp) for term in backup.terms],
        stored=for_user(backup.stored),
        half_way_from=for_user(backup.half_way_from),
        less=for_user(backup.less),
    )


def each_sum(scene: Scene, state: int) -> list[tuple[JudgedAction, list[Term]]]:
    """Every action with its own terms, by the values that the backup of `explain` read."""
    mdp = scene.env.mdp
    outcomes = _outcomes_of(mdp, state)
    read, made = _values_read(scene, state, mdp.target[outcomes])
    read = _with_ends(scene, state, read, scene.before if made and scene.before else scene.step)
    sums = []
    for option in _options(scene, state, read):
        own = mdp.choice_of(outcomes) == option.choice
        terms = _terms(mdp, outcomes[own], mdp.table.probability[outcomes[own]], read[own], True)
        in_users_terms = option._replace(q=mdp.for_user(option.q))
        sums.append((in_users_terms, [term.for_user(mdp) for term in terms]))
    return sums


def _beside_own(scene: Scene, state: int, others: Indices) -> Backup:
    """How the user's function got its number is unknown, so the textbook's backup stands in.

    That is the one which the function is known to get wrong, or one that gives the same number.
    Otherwise it is the one that the board's values would give.
    """
    step, before, findings = scene.step, scene.before, scene.findings
    ahead = _backup(scene, state, scene.ahead[others], made=False)
    if not (before and findings and step.kind == "sweep" and findings.source != "policy"):
        return ahead
    if findings.learns:
        return ahead  # It learns from episodes, and makes no sweeps.
    fresh = {
        "sync": np.zeros(len(others), bool),
        "in-place": others < state,
        "reversed": others > state,
    }
    error = findings.judgement.error
    missed = error.order if error and error.position <= findings.position else None
    for order in [missed] if missed else ORDERS:
        read = np.where(fresh[order], step.values[others], before.values[others])
        backup = replace(_backup(scene, state, read, made=True, same=SINGLE), order=order)
        if missed or backup.stored is None:
            return backup
    return ahead


def _backup(scene: Scene, state: int, read: Floats, made: bool, same: float = SAME) -> Backup:
    """The backup that gets the value `read` at each of the state's outcomes."""
    mdp = scene.env.mdp
    outcomes = _outcomes_of(mdp, state)
    read_from = scene.before if made and scene.before else scene.step
    read = _with_ends(scene, state, read, read_from)
    options = _options(scene, state, read)
    if not options:
        return Backup(state=state, made=False, result=0.0, used=[], terms=[])

    if scene.step.policy:
        used = [option for option in options if option.chance]
    else:  # Among tied actions, write out one that the board shows.
        shown = {option.choice for option in look_ahead(scene, state) if option.shown}
        used = [max(options, key=lambda option: (option.best, option.choice in shown))]
    weights = np.zeros(len(options))
    for option in used:
        weights[option.choice - options[0].choice] = option.chance or 1.0
    chances = mdp.table.probability[outcomes] * weights[mdp.choice_of(outcomes) - options[0].choice]
    possible = np.flatnonzero(chances)
    kept = possible
    if len(possible) > MOST_TERMS:
        kept = np.sort(np.argpartition(-chances, MOST_TERMS)[:MOST_TERMS])
    result = sum((option.chance or 1.0) * option.q for option in used)
    value = float(scene.values[state])
    sizes = np.abs(np.concatenate([read, mdp.rewards(outcomes)]))
    rounding = same * sizes[np.isfinite(sizes)].max()
    taken = made and math.isclose(value, result, abs_tol=rounding)
    backup = Backup(
        state=state,
        made=made,
        result=value if taken else result,
        stored=value if made and not taken else None,
        used=used,
        terms=_terms(mdp, outcomes[kept], chances[kept], read[kept], len(kept) == len(possible)),
        omitted=len(possible) - len(kept),
    )
    return _relative(scene, backup, result) if scene.criterion.relative else backup


def _relative(scene: Scene, backup: Backup, total: float) -> Backup:
    """The backup under the average, given the `total` of its terms."""
    step, before = scene.step, scene.before
    if not (backup.made and before):
        result = float(scene.less_gain(np.array(total)))
        return replace(backup, result=result, less=step.gain)
    if step.span > STALLED * before.span:
        old = float(before.values[backup.state])
        backup, total = replace(backup, half_way_from=old), (old + total) / 2
    value = float(scene.values[backup.state])
    less = 0.0 if math.isclose(total, value, rel_tol=SAME) else total - value
    return replace(backup, result=value, stored=None, less=less)


def _with_ends(scene: Scene, state: int, read: Floats, step: Step) -> Floats:
    """What is read at each outcome, once those that end the episode have the end's value."""
    mdp = scene.env.mdp
    ends = mdp.table.successor[_outcomes_of(mdp, state)] == mdp.n_states
    return np.where(ends, step.end_value, read)


def _outcomes_of(mdp: MDP, state: int) -> Indices:
    choices = mdp.choices(state)
    return np.arange(*mdp.table.first_outcome[[choices.start, choices.stop]].tolist())


def _options(scene: Scene, state: int, read: Floats) -> list[JudgedAction]:
    """The state's actions, given the value that is `read` at each of its outcomes."""
    mdp, policy = scene.env.mdp, scene.step.policy
    choices = mdp.choices(state)
    if not choices:
        return []
    if scene.learnt is None:
        q, best = kernels.look_ahead_from(mdp, state, scene.gamma, read)
    else:
        q = scene.learnt[choices.start : choices.stop]
        best = q == q.max()
    options = []
    for choice, value, top in zip(choices, q.tolist(), best.tolist(), strict=True):
        chance = policy.chance_of(choice) if policy else None
        shown = bool(chance) if scene.follows_policy else top
        action = int(mdp.action[choice])
        options.append(JudgedAction(choice, action, q=value, best=top, chance=chance, shown=shown))
    return options


def _terms(mdp: MDP, outcomes: Indices, chances: Floats, read: Floats, whole: bool) -> list[Term]:
    """The outcomes as terms. In a `whole` sum, those that differ only in their chance are added."""
    ends = mdp.table.successor[outcomes] == mdp.n_states
    columns = (chances, mdp.target[outcomes], mdp.rewards(outcomes), ends, read)
    terms: dict[object, Term] = {}
    for chance, state, reward, end, value in zip(*(each.tolist() for each in columns), strict=True):
        key = (state, reward, end) if whole else len(terms)
        earlier = terms[key].outcome.probability if key in terms else 0.0
        terms[key] = Term(Outcome(earlier + chance, state, reward, end), value)
    return list(terms.values())


def _values_read(scene: Scene, state: int, others: Indices) -> tuple[Floats, bool]:
    """What the state's latest backup in this step saw of the others, and whether there was one."""
    step, before = scene.step, scene.before
    if before and step.kind == "sweep":
        if step.log:
            turns = np.flatnonzero(step.log.states[: scene.cursor] == state)
            if len(turns):
                return scene.values_after(int(turns[-1]))[others], True
        elif scene.cursor is None or state < scene.cursor:
            fresh = (others < state) & scene.method.in_place
            return np.where(fresh, step.values[others], before.next_input[others]), True
    return scene.ahead[others], False
