"""An answer key: the arithmetic of every backup in a run, as the app writes it out."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..base.errors import InputError
from ..base.text import brief, counted, number
from ..host.files import writing
from ..model.environment import Environment
from ..model.policy import Policy
from ..results.running import reporting
from ..results.solution import Solution
from ..scene.actions import Term
from ..scene.pictures import listing_order
from ..scene.scene import Scene
from ..scene.titles import criterion_words, method_title, settings_words, step_line
from ..scene.words import approximation_words, nouns, state_name
from ..session.explain import MOST_TERMS, Backup, JudgedAction, each_sum, explain
from ..solvers.run import Run
from ..solvers.step import Step
from ..views.panel.inspector import chance, closing_lines, term_text
from .markup import Latex, Markdown, Markup
from .record import has_rounds, policy_words
from .tables import state_tables

MARKUPS: dict[str, Markup] = {".md": Markdown(), ".tex": Latex("longtable")}
MAX_TERMS = 50_000  # in a key, which is then some hundreds of pages


def export_key(env: Environment, run: Run, path: Path, overwrite: bool) -> Solution:
    """Gives the run's result. Raises InputError if it cannot be written out, or is too long."""
    markup = MARKUPS.get(path.suffix.lower())
    if not markup:
        raise InputError("--worked writes an answer key as .md or .tex.")
    with writing(path, overwrite) as stream:
        steps = _steps(env, run)
        key = AnswerKey(env, run, markup)
        stream.write(markup.document("".join(key.blocks(steps))).encode())
    return Solution.at(env, run, steps[-1])


def _steps(env: Environment, run: Run) -> list[Step]:
    """All of them, from the start, once it is known that they fit in a key."""
    mdp, steps, terms = env.mdp, [run.start], 0
    if not (run.algorithm.resumable and run.problem.criterion.takes_maximum):
        raise InputError(f"the backups of {run.method} are not known, and cannot be written out.")
    if run.algorithm.learning:
        raise InputError(f"{run.algorithm.name} makes no sweeps to write out.")
    if mdp.n_outcomes > MAX_TERMS or mdp.width > MOST_TERMS:
        raise InputError(
            f"a key holds at most {MAX_TERMS:,} terms, and {MOST_TERMS} in one sum, but a sweep of "
            f"this model has {mdp.n_outcomes:,}, and up to {mdp.width:,}. Choose a smaller model."
        )
    run.require_an_end()
    outcomes = np.diff(mdp.table.first_outcome[mdp.table.first_choice]).astype(int)  # by state
    for step in reporting(run, run.steps()):
        terms += max(int(outcomes[step.log.states].sum()) if step.log else mdp.n_outcomes, 1)
        if terms > MAX_TERMS:
            raise InputError(
                f"a key holds at most {MAX_TERMS:,} terms, and this run passes that after "
                f"{counted(steps[-1].sweep, 'sweep')}. Stop it sooner with --sweeps."
            )
        steps.append(step)
    return steps


class AnswerKey:
    def __init__(self, env: Environment, run: Run, markup: Markup) -> None:
        self.env, self.run, self.markup = env, run, markup
        self.states = [state for state in listing_order(env.mdp) if env.mdp.choices(state)]
        self.best = "min" if env.costs else "max"

    def blocks(self, steps: list[Step]) -> Iterator[str]:
        """The whole key, in order."""
        env, run, markup = self.env, self.run, self.markup
        result = Solution.at(env, run, steps[-1])
        in_rounds = has_rounds(result)
        scene = Scene(env, run.problem.criterion, run.method, steps[0])
        title = [
            env.name,
            settings_words(env),
            criterion_words(env, scene.criterion),
            method_title(run.method),
        ]
        yield markup.heading(" · ".join(filter(None, title)), 0)
        yield markup.paragraph(self._how_to_read(scene))
        yield from self._values("The values at the start", scene)
        if scene.step.policy and not in_rounds:
            yield from self._policy("The policy", scene.step.policy)
        for step in steps[1:]:
            before, scene = scene.step, replace(scene, step=step, before=scene.step)
            if in_rounds and before.policy and before.kind in ("start", "improve"):
                yield markup.heading(f"Round {step.round}", 1)
                yield from self._policy("The policy", before.policy)
            if step is steps[-1]:
                scene = replace(scene, solution=result, caveat=result.caveat)
            yield from self._step(scene, in_rounds)
        ending = step_line(replace(scene, solution=result))
        yield markup.paragraph(f"At the end: {ending.rstrip('.')}.")

    def _how_to_read(self, scene: Scene) -> str:
        words, discount = nouns(self.env), "γ × " if scene.criterion.has_gamma else ""
        note = self.env.approximation and f" This model is {approximation_words(self.env)}."
        if scene.stationary and not scene.step.policy:
            note += (
                ' The action after "by" gave the new value, from the old ones. The one that is '
                "greedy in the new values, which boards and tables show, may be another."
            )
        return (
            f"Each term is chance × ({words.reward} + {discount}{words.value} of the next state), "
            "and names that state in brackets. Numbers are rounded only as they are printed, so a "
            f"sum of the printed ones may differ a little.{note}"
        )

    def _step(self, scene: Scene, in_rounds: bool) -> Iterator[str]:
        step, markup = scene.step, self.markup
        name = {"solve": "Exact evaluation", "improve": "Improvement"}.get(step.kind)
        sweep = f"Evaluation, sweep {step.round_sweeps}" if in_rounds else f"Sweep {step.sweep}"
        yield markup.heading(name or sweep, 2 if in_rounds else 1)
        said = step_line(replace(scene, step=replace(step, stop=None), solution=None))
        yield markup.paragraph(f"{said[0].upper()}{said[1:]}.")
        if step.kind == "improve":
            yield from self._improvement(scene)
            return
        if step.kind == "solve":
            yield self._equations(scene)
        elif step.log:
            for count, state in enumerate(step.log.states.tolist(), 1):
                yield self._backup(replace(scene, cursor=count, solution=None), state)
        else:
            yield from (self._backup(scene, state) for state in self._acting(scene))
        yield from self._values("The values now", scene)

    def _acting(self, scene: Scene) -> list[int]:
        """A state in which nothing more can happen is left out, while it is worth nothing."""
        idle = self.env.mdp.absorbing & (scene.previous == 0) & (scene.values == 0)
        states = [state for state in self.states if not idle[state]]
        return sorted(states) if scene.method.in_place else states

    def _equations(self, scene: Scene) -> str:
        """The linear system of an exact evaluation, with its unknowns."""
        names = {state: f"V({state_name(self.env, state)})" for state in self._acting(scene)}
        discount = f"{scene.gamma:g} × " if scene.criterion.has_gamma else ""

        def term_words(share: float, term: Term) -> str:
            outcome = term.outcome
            ahead = None if outcome.ends else names.get(outcome.state)
            inner = f"{brief(outcome.reward)} + {discount}{ahead or brief(term.value)}"
            shares = [chance(each) for each in (share, outcome.probability) if each < 1 - 1e-12]
            return " × ".join([*shares, f"({inner})"]) if shares else inner

        lines = []
        for state, name in names.items():
            taken = [(each.chance, terms) for each, terms in each_sum(scene, state) if each.chance]
            total = " + ".join(term_words(share, term) for share, terms in taken for term in terms)
            lines.append(f"{name} = {total}{'' if scene.gain is None else ' − gain'}")
        if scene.gain is not None:  # The equations leave a constant open.
            lines.append(f"V({state_name(self.env, 0)}) = {brief(scene.user_values[0])}")
        return self.markup.items("They solve these equations", lines)

    def _backup(self, scene: Scene, state: int) -> str:
        backup, policy = explain(scene, state), scene.step.policy
        options, lines = self._sums(scene, state, all_actions=not policy)
        if not policy:
            total = self._extreme(options)
        elif len(options) == 1:
            total = f"Q({self._action(options[0])})"
        else:
            weighted = (f"{chance(each.chance or 1)} × {number(each.q, 10)}" for each in options)
            total = " + ".join(weighted)
        lines.append(f"V = {total}{self._closing(scene, backup)} = {number(backup.result, 10)}")
        if not policy:
            lines[-1] += f", by {' or '.join(self._action(each) for each in options if each.best)}"
        if backup.stored is not None:
            lines[-1] += f"; stored as {number(backup.stored, 10)}"
        return self.markup.items(f"State {state_name(self.env, state)}", lines)

    def _closing(self, scene: Scene, backup: Backup) -> str:
        lines = closing_lines(scene, backup)
        return "".join(f", then {text} ({meaning})" for text, meaning in lines)

    def _improvement(self, scene: Scene) -> Iterator[str]:
        """All the actions, judged by the values of the evaluation."""
        assert scene.before and scene.before.policy and scene.step.policy
        mdp, evaluated = self.env.mdp, Scene(self.env, scene.criterion, scene.method, scene.before)
        old, new = (policy_words(mdp, each) for each in (scene.before.policy, scene.step.policy))
        for state in self.states:
            if not mdp.absorbing[state]:
                options, lines = self._sums(evaluated, state, all_actions=True)
                choice = "keep" if old[state] == new[state] else "switch to"
                top = next(each.q for each in options if each.best)
                lines.append(f"{self._extreme(options)} = {number(top, 10)}: {choice} {new[state]}")
                yield self.markup.items(f"State {state_name(self.env, state)}", lines)
        yield from self._policy("The improved policy", scene.step.policy)

    def _sums(
        self, scene: Scene, state: int, all_actions: bool
    ) -> tuple[list[JudgedAction], list[str]]:
        """The actions, or else only the policy's, and a line for each."""
        options, lines = [], []
        for option, terms in each_sum(scene, state):
            if all_actions or option.chance:
                total = " + ".join(self._term(scene, term) for term in terms)
                options.append(option)
                lines.append(f"Q({self._action(option)}) = {total} = {number(option.q, 10)}")
        return options, lines

    def _term(self, scene: Scene, term: Term) -> str:
        text, outcome = term_text(scene, term, tight=False), term.outcome
        return text if outcome.ends else f"{text} [{state_name(self.env, outcome.state)}]"

    def _extreme(self, options: list[JudgedAction]) -> str:
        return f"{self.best}({', '.join(number(each.q, 10) for each in options)})"

    def _action(self, option: JudgedAction) -> str:
        return str(self.env.mdp.actions[option.action])

    def _values(self, title: str, scene: Scene) -> Iterator[str]:
        texts = [number(value, 10) for value in scene.user_values.tolist()]
        return self._tables(title, nouns(self.env).value, texts)

    def _policy(self, title: str, policy: Policy) -> Iterator[str]:
        return self._tables(title, "action", policy_words(self.env.mdp, policy))

    def _tables(self, title: str, column: str, texts: list[str]) -> Iterator[str]:
        for name, rows in state_tables(self.env, title, column, texts):
            yield self.markup.table(name, rows)
