"""The user's function as a row for the table of algorithms."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

from ...model.environment import Environment
from ...solvers.algorithms import Algorithm, MenuEntry, Section, sweep_number
from ...solvers.criteria import Problem
from ...solvers.method import Method
from ...solvers.options import Options
from ...solvers.step import Step
from .ending import UntilItEnds
from .program import Program
from .tape import Tape


@dataclass(frozen=True, eq=False, kw_only=True)
class Watched(Algorithm):
    program: Program

    @classmethod
    def of(cls, program: Program) -> Self:
        path, brief = program.path, program.title or program.outline.entry
        return cls(
            program=program,
            name=program.label,
            title=path.name + ("" if program.fault else f":{brief}") if path else program.label,
            abbreviation=brief,
            steps=partial(_from_the_start, program),
            menu=(MenuEntry(brief, program.about, Section.VARIANT),),
            stopping_rule=partial(UntilItEnds, program),
            describe_step=_describe,
            updates=(),
            takes_policy=program.takes_policy or program.fault is not None,
            optimises=not program.evaluates,
            resumable=False,
            answers_with_policy=True,
            file=path,
            is_listed=bool(program.title),
        )

    def tape(self, env: Environment, problem: Problem, options: Options, start: Step) -> Tape:
        return Tape(self.program, env, problem, options, start)

    def reloaded(self) -> Self:
        return self.of(self.program.reloaded())

    def alternatives(self) -> list[Algorithm]:
        program = self.program
        others = (
            name for name in program.solvers if program.fault or name != program.outline.entry
        )
        return [self.of(program.picking(name)) for name in others]


def program_of(method: Method) -> Program:
    assert isinstance(method.definition, Watched)
    return method.definition.program


def with_program(method: Method, program: Program) -> Method:
    assert isinstance(method.definition, Watched)
    return replace(method, algorithm=program.label, row=method.definition.of(program))


def _from_the_start(
    program: Program, problem: Problem, options: Options, start: Step
) -> Iterator[Step]:
    return Tape(program, Environment(problem.mdp), problem, options, start).call()


def _describe(step: Step) -> list[str]:
    """A function that only returns shows no sweeps to count."""
    return [] if step.kind == "solve" and not step.sweep else sweep_number(step)
