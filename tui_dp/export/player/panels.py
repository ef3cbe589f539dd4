"""The panels of many states at once: what is the same at every step, and each step's numbers."""

from dataclasses import replace
from typing import Any

import numpy as np

from ...base.arrays import Floats, Mask, entries_of
from ...scene.scene import Scene
from ...scene.words import nouns
from ...views.own_code import draw_error
from ...views.panel.standing import bar_lengths, q_heading, tags_of
from ...views.view import View
from .page import Panel, Sheet, Sum
from .sums import MOST_ROWS, WIDTH, Sums, lines_of

ERROR_WIDTH = 44  # at which its sentences are wrapped


class Panels:
    """Follows some states through a run."""

    def __init__(self, view: View[Any], states: list[int]) -> None:
        mdp = view.env.mdp
        self.states = np.array(states)
        self.layout = tuple(_panel(view, state) for state in states)
        self._choices, counts = entries_of(mdp.table.first_choice, self.states)
        self._owners = np.arange(len(states)).repeat(counts)
        self._sums = Sums(self.states, self._choices, acts=counts > 0)

    def at(self, scene: Scene) -> Sheet:
        """The steps must come in order."""
        mdp, (sums, read) = scene.env.mdp, self._sums.at(scene)
        error = scene.findings and scene.findings.error_here
        if error and error.state in self.states:
            canvas = draw_error(error, ERROR_WIDTH, MOST_ROWS)
            sums[self.states.tolist().index(error.state)] = Sum(lines_of(canvas))
        shown = best = self._arrows(scene)
        if scene.follows_policy:
            best = self._arrows(
                replace(scene, step=replace(scene.step, policy=None), solution=None)
            )
        q = scene.q_values(self._choices)
        rewards = mdp.from_user(q)
        with np.errstate(invalid="ignore"):
            losses = np.where(best, 0.0, self._greatest(rewards) - rewards)
        worst = self._greatest(np.where(np.isfinite(losses), losses, 0.0))
        improvable = self._greatest((shown & ~best).astype(float)) > 0
        return Sheet(
            layout=self.layout,
            headings=(q_heading(scene, WIDTH), nouns(scene.env).loss),
            sweep=scene.step.sweep,
            numbers={
                "old": mdp.for_user(scene.previous[self.states]),
                "new": scene.numbers("values", self.states),
                "read": read,
                "q": q,
                "loss": np.where(losses > 0, losses, np.nan),
            },
            shown=shown,
            bars=bar_lengths(scene, 100, best, losses / np.where(worst > 0, worst, 1.0)),
            tags=tags_of(scene, shown, best, improvable, losses),
            sums=sums,
        )

    def _arrows(self, scene: Scene) -> Mask:
        actions = scene.env.mdp.action[self._choices]
        return scene.arrows(self.states).shown[self._owners, actions]

    def _greatest(self, amounts: Floats) -> Floats:
        """For each choice, the greatest amount among those of its state."""
        greatest = np.full(len(self.states), -np.inf)
        np.maximum.at(greatest, self._owners, amounts)
        return greatest[self._owners]


def _panel(view: View[Any], state: int) -> Panel:
    env = view.env
    labels = [view.action_label(int(env.mdp.action[choice])) for choice in env.mdp.choices(state)]
    remark = "" if env.acting[state] else "no episode acts here"
    title = view.state_title(state)
    return Panel(state, title, remark if labels else "The episode is over here.", tuple(labels))
