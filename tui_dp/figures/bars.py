"""A bar for each named state, with its value and its best actions."""

import numpy as np
from matplotlib.axes import Axes

from ..base.arrays import Indices
from ..base.text import brief, counted
from ..model.environment import Environment
from ..scene.display import Display
from ..scene.titles import action_words
from ..scene.words import nouns, value_name
from . import style
from .style import KEY_SIZE, PLAIN, Caption, Key, label

MAX_BARS = 40
MAX_TIES = 3  # actions that are named beside a bar


class Bars:
    """Suits any model. Of a large one it shows the states with the highest and lowest values."""

    def __init__(self, env: Environment) -> None:
        self.env = env

    def size(self) -> tuple[float, float]:
        return 4.5, 0.3 + 0.28 * min(self.env.mdp.n_states, MAX_BARS)

    def draw(self, ax: Axes, display: Display) -> Caption:
        scene = display.scene
        mdp, states = self.env.mdp, self._states(display)
        values, places = scene.user_values[states], np.arange(len(states))
        lengths = np.where(np.isfinite(values), values, 0)
        bars = ax.barh(places, lengths, height=0.66, color=style.BLUE)
        texts = [
            nouns(display.env).trapped_key if np.isinf(value) else brief(value)
            for value in values.tolist()
        ]
        ax.bar_label(bars, texts, padding=3, fontsize=KEY_SIZE, **PLAIN)
        ax.axvline(0, color=style.INK, linewidth=0.8)
        low, high = style.value_range(display, states)
        low, high = min(low, 0), max(high, 0)
        margin = (high - low) * 0.25  # for the numbers at the ends of the bars
        right = margin * 1.5 if np.isinf(values).any() else margin if lengths.max() >= 0 else 0
        ax.set_xlim(low - margin if low < 0 else 0, high + right)
        ax.set_ylim(len(states) - 0.5, -0.5)
        names = [label(mdp.states[state], state) for state in states.tolist()]
        ax.set_yticks(places, names, fontsize=KEY_SIZE, **PLAIN)
        ax.tick_params(labelsize=KEY_SIZE)
        ax.set_xlabel(value_name(display.env, scene.criterion), **PLAIN)
        key: Key = []
        which = f"the {MAX_BARS // 2} best and worst of {mdp.n_states:,} states"
        ax.set_ylabel("state" if mdp.n_states <= MAX_BARS else which, **PLAIN)
        if mdp.n_states > MAX_BARS:
            gap = ax.axhline(MAX_BARS / 2 - 0.5, color=style.INK, linestyle="--", linewidth=0.8)
            key.append((gap, f"{counted(mdp.n_states - MAX_BARS, 'state')} left out"))
        style.open_frame(ax)

        beside = ax.secondary_yaxis("right")
        actions = [self._actions(display, state) for state in states.tolist()]
        beside.set_yticks(places, actions, fontsize=KEY_SIZE, **PLAIN)
        beside.set_ylabel(action_words(scene).key, **PLAIN)
        beside.tick_params(length=0)
        beside.spines[:].set_visible(False)
        key += style.put_badges(ax, display, states, np.full(len(states), high + right), places)
        return Caption(key, drop=38)

    def draw_agent(self, ax: Axes, display: Display) -> Key:
        for row in np.flatnonzero(self._states(display) == display.agent).tolist():
            band = ax.axhspan(row - 0.5, row + 0.5, color=style.AGENT, alpha=0.25, lw=0)
            return [(band, "the agent is here")]
        return []

    def _states(self, display: Display) -> Indices:
        if self.env.mdp.n_states <= MAX_BARS:
            return np.arange(self.env.mdp.n_states)
        order = np.argsort(-[display.scene, *display.peers][-1].values, kind="stable")
        return np.append(order[: MAX_BARS // 2], order[-MAX_BARS // 2 :])

    def _actions(self, display: Display, state: int) -> str:
        if not display.scene.actions.acts[state]:
            return "(the end)"
        best = display.scene.actions.actions_at(state)
        names = [label(self.env.mdp.actions[action], action) for action in best[:MAX_TIES]]
        if len(best) > MAX_TIES:
            names.append(f"{len(best) - MAX_TIES:,} more")
        return " or ".join(names)
