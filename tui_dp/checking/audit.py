"""Checking an environment for the faults that plugin authors make."""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import numpy as np

from ..base.errors import InputError, ModelError
from ..base.progress import report
from ..base.text import counted
from ..model import graph
from ..model.environment import Environment, Simulator
from ..model.table import MAX_FAULTS
from ..solvers.method import Method

FALSE_ALARM = 1e-6  # the chance, at most, that a right table is blamed at all
SAMPLES = 100_000

Seen = dict[int, Counter[tuple[int, float, bool]]]


@dataclass(frozen=True)
class Audit:
    faults: list[str]
    notes: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        found = f"{counted(len(self.faults), 'fault')} found."
        return "\n".join([*self.notes, *self.faults, found])

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        """How a notebook shows an audit."""
        return {"text/plain": str(self)}


def audit(load: Callable[[], Environment]) -> Audit:
    try:
        env = load()
    except ModelError as error:
        return Audit(error.faults)
    faults = [*check_layout(env), *check_bounded(env)]
    if not env.is_continuous:  # A grid has points that the real thing never comes near.
        faults = [*check_goals(env), *check_dead_ends(env), *faults]
    notes = [
        *env.notes,
        (
            f"{env.mdp.n_states:,} states, {env.mdp.n_actions:,} actions and "
            f"{env.mdp.n_outcomes:,} outcomes."
        ),
    ]
    if env.approximation:
        notes.append(f"It is an approximation ({env.approximation}).")
    if env.is_continuous:
        notes.append("Real steps are not held to its table. Measure it with `tui-dp rollout`.")
    elif env.simulator and not getattr(env.simulator, "made_the_table", False):
        try:
            seen = _sampled(env, env.simulator)
        except InputError as error:
            return Audit([*faults, str(error)], notes)
        faults += list(check_steps(env, seen))[:MAX_FAULTS]
        notes.append(
            f"Compared {sum(each.total() for each in seen.values()):,} real steps with the table."
        )
    return Audit(faults, notes)


def check_goals(env: Environment) -> Iterator[str]:
    mdp, grid = env.mdp, env.grid
    reached = graph.reachable(mdp, env.start_chances > 0)
    reached[mdp.target[env.endings]] = True
    goals = np.zeros(mdp.n_states, bool)
    if grid and grid.tiles is not None:
        drawn = np.array([tile.kind == "goal" for tile in grid.legend])[grid.tiles] & (
            grid.cells >= 0
        )
        # A cell's layers, such as a car's speeds, need not all be possible there.
        drawn &= ~(drawn & reached[grid.cells]).any(axis=0)
        goals[grid.cells[drawn]] = True
    if not len(env.endings):
        goals |= mdp.absorbing
        goals[mdp.target[mdp.endings]] = True
    elif env.success is None:
        goals[
            mdp.target[
                mdp.endings[mdp.rewards(mdp.endings) > max(mdp.rewards(env.endings).max(), 0)]
            ]
        ] = True
    elif not env.can_succeed:
        yield "no ending that counts as success can be reached from the start."
    for state in np.flatnonzero(goals & ~reached)[:MAX_FAULTS].tolist():
        yield f"state {mdp.states[state]!r} is a goal, but is unreachable from the start."


def check_dead_ends(env: Environment) -> Iterator[str]:
    mdp = env.mdp
    if env.horizon:  # Time ends every episode.
        return
    if len(mdp.endings) or mdp.absorbing.any():  # Else it is simply a task that goes on for ever.
        stuck = env.acting & (graph.ways_to(mdp, mdp.choices_with(mdp.endings)) < 0)
        for state in np.flatnonzero(stuck)[:MAX_FAULTS].tolist():
            yield (
                f"state {mdp.states[state]!r} is a dead end: from it, no action ever ends the "
                "episode."
            )


def check_layout(env: Environment) -> Iterator[str]:
    if env.grid:
        undrawn = np.setdiff1d(np.flatnonzero(env.acting), env.grid.cells)
        for state in undrawn[:MAX_FAULTS].tolist():
            yield f"state {env.mdp.states[state]!r} has no cell in the layout."


def check_bounded(env: Environment) -> Iterator[str]:
    try:
        _ = Method().problem(env, None).trapped
    except InputError as error:
        yield str(error)


def check_steps(env: Environment, seen: Seen) -> Iterator[str]:
    """Chernoff's bound on each outcome's count, with the risk shared among all that are tested."""
    mdp = env.mdp
    # The factor of SAMPLES covers a count of trials that itself depends on the outcomes.
    threshold = math.log(2 * mdp.n_outcomes * SAMPLES / FALSE_ALARM)
    for choice, counts in sorted(seen.items()):
        if strange := [step for step in counts if not mdp.allows(choice, *step)]:
            state, paid, ends = strange[0]
            if mdp.costs and mdp.allows(choice, state, -paid, ends):
                yield (
                    f"{mdp.place(choice)}: step() gave the cost {paid:g}. A simulator gives "
                    f"rewards, so it must give {-paid:g}."
                )
            else:
                yield mdp.surprise(choice, state, paid, ends)
            continue
        outcomes, trials = mdp.outcomes(choice), counts.total()
        for outcome in outcomes:
            expected = min(
                1.0,
                sum(other.probability for other in outcomes if other.matches(mdp, *outcome[1:])),
            )
            share = sum(n for step, n in counts.items() if outcome.matches(mdp, *step)) / trials
            sides = ((share, expected), (1 - share, 1 - expected))
            if trials * sum(a * math.log(a / max(b, 1e-12)) for a, b in sides if a > 0) > threshold:
                yield (
                    f"{mdp.place(choice)}: the table gives state {mdp.states[outcome.state]!r} a "
                    f"chance of {expected:.3g}, but step() went there in {share:.1%} of {trials:,} "
                    "tries."
                )
                break


def _sampled(env: Environment, real: Simulator) -> Seen:
    """From every state in turn if the environment can be put there, or else along random walks."""
    mdp, dice = env.mdp, random.Random(0)
    seen: Seen = defaultdict(Counter)
    choices = np.flatnonzero(env.acting[mdp.owner]).tolist()
    state, age = real.reset(0), 0
    for count in range(min(SAMPLES, 3000 * len(choices))):
        if not count % 1000:
            report("stepping the real environment", count / SAMPLES)
        if not real.jump(int(mdp.owner[choice := choices[count % len(choices)]])):
            choice = dice.choice(mdp.choices(state) or choices)
        state, reward, ended = real.step(int(mdp.action[choice]))
        seen[choice][state, reward, ended] += 1
        if ended or mdp.absorbing[state] or (age := age + 1) >= (env.step_limit or 200):
            state, age = real.reset(count), 0
    return seen
