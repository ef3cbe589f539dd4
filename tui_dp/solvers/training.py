"""A learner's loop as steps: where it starts, how much it plays at a time, and what is kept."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..base.arrays import Floats, Indices, frozen, padded
from ..base.kernel import ALWAYS_LARGE, Kernel
from ..model.environment import Environment
from .criteria import Problem
from .experience import MOST_LOGGED, Diary, Learner, MoveLog, World, values_of
from .options import Options
from .step import Step

FEWEST_AT_ONCE, MOST_AT_ONCE = 10_000, 2_000_000  # updates in a step that nobody watches
UPDATE_WORK = 6  # counted in outcomes, besides looking through the actions and their outcomes
LOADING_WORK = 2 * ALWAYS_LARGE  # what plain Python gets done in the time that numba takes to load


def with_values(env: Environment, options: Options, start: Step) -> Step:
    """The first step of a learner of values. Those of terminal states are 0, as the book says."""
    dice = np.random.default_rng(options.learning.seed).bit_generator.state
    values = frozen(np.where(env.mdp.absorbing, 0.0, start.values))
    return replace(start, values=values, learner=Learner(World.of(env), dice))


def with_q_table(env: Environment, options: Options, start: Step) -> Step:
    """The first step of a learner of Q-values, each of which starts at its state's value."""
    start = with_values(env, options, start)
    return replace(start, q=frozen(start.values[env.mdp.owner]))


def training(
    loop: Kernel[..., None],
    problem: Problem,
    options: Options,
    step: Step,
    *settings: object,
    memory: tuple[Indices, ...] = (),
) -> Iterator[Step]:
    """Call `loop(world, table, dice, diary, gamma, *settings, *memory)` for each further step.

    The table is the Q-table if there is one, and else the values. `memory` is as at the start.
    """
    assert step.learner
    mdp, world, dice = problem.mdp, step.learner.world, np.random.default_rng(0)
    dice.bit_generator.state = step.learner.dice
    table = padded(step.values).copy() if step.q is None else step.q.copy()
    memory = tuple(part.copy() for part in step.learner.memory or memory)
    longest = world.limit * (1 + options.learning.planning)
    log = _blank_log(min(longest, MOST_LOGGED) if options.watched else 0)
    per_update = UPDATE_WORK + mdp.n_choices // mdp.n_states + mdp.width // 4
    pace = 0.0  # updates an episode, of late
    while True:
        left = min(options.learning.training_episodes - step.sweep, MOST_AT_ONCE)
        episodes = 1 if options.watched else max(left, 1)
        enough = min(max(step.backups // 8, mdp.n_choices, FEWEST_AT_ONCE), MOST_AT_ONCE)
        diary = Diary(np.zeros(2, np.int64), episodes, enough, log)
        arguments = (world, table, dice, diary, problem.gamma, *settings, *memory)
        work = per_update * max(longest, enough, min(int(pace * episodes), MOST_AT_ONCE))
        is_nearly_over = pace and not options.watched and work < LOADING_WORK
        if is_nearly_over and loop.calls == 1 and not loop.compiled:
            # A first run ends sooner as it is, and is no reason to compile what follows it.
            spent = Kernel.spent
            loop.run_plain(*arguments)
            Kernel.spent = spent
        else:
            loop(work, *arguments)

        episodes, updates = diary.done.tolist()
        pace = updates / episodes
        kept = tuple(frozen(part.copy()) for part in memory)
        q: Floats | None = None if step.q is None else frozen(table.copy())
        step = step.after_episodes(
            episodes,
            updates,
            values=frozen(table[:-1].copy()) if q is None else values_of(mdp, q),
            q=q,
            learner=Learner(world, dice.bit_generator.state, kept),
            moves=_first_rows(log, updates) if options.watched else None,
        )
        yield step


def _first_rows(log: MoveLog, rows: int) -> MoveLog:
    return MoveLog._make(frozen(column[:rows].copy()) for column in log)


def _blank_log(rows: int) -> MoveLog:
    return MoveLog(*np.empty((2, rows), np.int64), *np.empty((3, rows)))
