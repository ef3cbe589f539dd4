"""A run and a rollout as one web page, for a file or a notebook.

The app's views draw the boards and word the backups, and all numbers are written here, in Python.
The page holds once whatever repeats, and its script only puts each step's parts together.
"""

import sys
from contextlib import closing
from html import escape
from typing import IO, Any

import numpy as np

from ...base.errors import InputError
from ...homework import judge_for
from ...model.environment import Environment
from ...results.solution import Solution
from ...session.session import Session
from ...solvers.run import Run
from ..runs import HISTORY_BYTES, require_steps
from .frames import recording_of
from .page import page_of

MAX_STEPS = 100_000
MAX_VALUES = 1_000_000_000  # steps times states
WITHOUT_HTML = "A player for the run. If it does not show, trust this notebook or run the cell."


def write_player(stream: IO[bytes], env: Environment, run: Run) -> Solution:
    page, solution = player_of(env, run)
    stream.write(page.encode())
    return solution


def display_player(env: Environment, run: Run) -> None:
    """Show it under a notebook's cell. Its own frame keeps its keys and styles from any other."""
    page, _ = player_of(env, run)
    frame = (
        f'<iframe title="tui-dp" sandbox="allow-scripts" srcdoc="{escape(page)}" '
        'style="width: 100%; max-width: 1250px; height: 620px; border: 0"></iframe>'
    )
    ipython: Any = sys.modules["IPython.display"]
    ipython.display({"text/html": frame, "text/plain": WITHOUT_HTML}, raw=True)


def player_of(env: Environment, run: Run) -> tuple[str, Solution]:
    """The page, and the run's result. Raises InputError if the run has no steps, or too many."""
    require_steps(run.method)
    run.require_an_end()
    with closing(Session(env, run.problem.gamma, run.method, HISTORY_BYTES, judge_for)) as session:
        if not np.array_equal(session.histories[0].run.start.values, run.start.values):
            session.start_over(run.start.values)  # The app goes on from the values before an edit.
        history, most = session.histories[0], min(MAX_STEPS, MAX_VALUES // env.mdp.n_states)
        history.reach(most)
        if not history.finished:
            raise InputError(
                f"this run has over {most:,} steps, the most that a player takes for this model. "
                f"Shorten it, with {run.algorithm.length_option} for example."
            )
        page = page_of(recording_of(session))
        session.go(len(history))
        return page, session.solution()
