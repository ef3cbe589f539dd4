"""`auto`: the fast solver, as an algorithm with a single step."""

from collections.abc import Iterator
from dataclasses import replace

from .algorithm import Algorithm, MenuEntry, Section
from .estimate import TOLERANCE, Estimate
from .fast.methods import optimise
from .fast.solver import optimum
from .options import Options
from .problem import Problem
from .step import Step


def solve_at_once(problem: Problem, options: Options) -> Estimate:
    """The optimal values, to the tolerance. Raises InputError if there are none."""
    return optimise(problem, options.tolerance or TOLERANCE)


def jump_to_optimum(problem: Problem, options: Options, step: Step) -> Iterator[Step]:
    """The same as a step, for the app."""
    while True:
        step = step.after_estimate(optimum(problem))
        yield step


_AUTO = Algorithm(
    name="auto",
    steps=jump_to_optimum,
    menu=(MenuEntry("auto", "the answer in one step", Section.FAST),),
    describe_step=lambda step: [],
    updates=(),
    solve_at_once=solve_at_once,
)
AUTO = replace(_AUTO, with_average=_AUTO)
