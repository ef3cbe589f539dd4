"""The user's function as a row for the table of algorithms."""

from collections.abc import Iterator
from functools import partial

from ..algorithms import Algorithm, MenuEntry, Section, sweep_number
from ..criteria import Problem
from ..options import Options
from ..step import Step
from .ending import UntilItEnds
from .program import Program


def algorithm_of(program: Program) -> Algorithm:
    return Algorithm(
        name=program.label,
        steps=_from_the_tape,
        menu=(MenuEntry(program.title or program.name, program.about, Section.VARIANT),),
        abbreviation=program.title or program.name,
        stopping_rule=partial(UntilItEnds, program),
        describe_step=_describe,
        updates=(),
        takes_policy=program.takes_policy or program.fault is not None,
        optimises=not program.evaluates,
    )


def _from_the_tape(problem: Problem, options: Options, step: Step) -> Iterator[Step]:
    raise NotImplementedError("A function cannot go on from any step, so its `Run` keeps a tape.")


def _describe(step: Step) -> list[str]:
    """A function that only returns shows no sweeps to count."""
    return [] if step.kind == "solve" and not step.sweep else sweep_number(step)
