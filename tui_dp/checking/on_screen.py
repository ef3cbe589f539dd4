"""Checking an answer in the app: against the step that is shown, and against the run's goal."""

from dataclasses import replace
from pathlib import Path

from ..base.errors import InputError
from ..base.text import counted
from ..session.session import Session
from ..solvers.criteria import with_end_value
from ..solvers.method import Method
from .answers.answer import Kind
from .check import Checker
from .reference import Reference, Result
from .verdict import Verdict, approximation_lines


def check_on_screen(session: Session, kind: Kind, path: Path) -> Verdict:
    """It is right if it matches either. Raises InputError if the file cannot be read."""
    env, problem, method = session.env, session.problem, session.method
    horizon = problem.criterion.horizon
    goal = Method("auto", no_horizon=True, asked=method.asked)
    if horizon or (not method.definition.optimises and kind != "policy"):
        goal = replace(method, sweeps=None, theta=None, evaluation="sweeps" if horizon else None)
    if goal.definition.learning:
        goal = replace(goal, algorithm="policy-evaluation")
    shown = session.solution()
    mdp = with_end_value(env.mdp, shown.step.end_value if shown.step else 0.0)
    step = Result(mdp, problem.gamma, shown.solver_values, shown.ahead)
    endless = Reference(env, problem, method).without_end
    reference = replace(endless.but(algorithm="value-iteration", sweeps=shown.sweeps), shown=step)
    try:
        on_screen = Checker(reference, kind).verdict(path)
    except InputError:
        if not horizon:
            raise
        return Checker(Reference(env, problem, goal), kind).verdict(path)  # It may hold periods.
    where = f"the step on screen, {method.definition.unit} {shown.sweeps:,}"
    try:
        verdict = Checker(Reference(env, problem, goal), kind).verdict(path)
    except InputError as error:  # The sweeps may have no answer to reach.
        return replace(on_screen, lines=[f"Against {where}:", *on_screen.lines, str(error)])
    if verdict.periods > 1:  # Such a table is no one step.
        return verdict
    if on_screen.right and not verdict.right:
        lines = [f"Right for {where}.", "That is not yet the final answer. Against that:"]
        return replace(on_screen, lines=[*lines, verdict.lines[0], *approximation_lines(env)])
    if on_screen.right or verdict.right or shown.converged:
        return verdict
    # The answer is taken to be meant for the one that it is nearer to.
    if on_screen.wrong.sum() < verdict.wrong.sum() and not verdict.causes:
        lines = [f"Against {where}:", *on_screen.lines, "It is not the final answer, either."]
        return replace(on_screen, lines=lines)
    states = counted(int(on_screen.wrong.sum()), "state")
    verdict.lines.insert(1, f"It differs from {where}, too, in {states}.")
    return verdict
