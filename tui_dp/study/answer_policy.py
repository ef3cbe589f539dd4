"""From the numbers, names, letters or arrows of an answer to a policy."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping

import numpy as np

from ..base.arrays import Floats
from ..base.errors import InputError
from ..host.files import File
from ..model.environment import Environment
from ..model.layout import ARROWS
from ..model.policy import Policy, as_policy, moot_states
from .answer_files import contents_of
from .answers import Answer, numbers_of

SIGNS = {"<": "←", "v": "↓", "V": "↓", ">": "→", "^": "↑", "⬅": "←", "⬇": "↓", "➡": "→", "⬆": "↑"}
SIGNS |= {"L": "←", "D": "↓", "R": "→", "U": "↑", "W": "←", "E": "→", "N": "↑"}


def weights_of(env: Environment, answer: Answer) -> Floats:
    """For each state, the chance of each action. An entry that names none gets only zeros."""
    mdp, cells = env.mdp, answer.cells
    on_grid = env.grid and cells.size == env.grid.cells.size
    if cells.shape == (mdp.n_states, mdp.n_actions) and mdp.n_actions > 1 and not on_grid:
        chances = np.nan_to_num(numbers_of(cells.ravel())[0]).reshape(cells.shape)
        totals = chances.sum(axis=1, keepdims=True)
        return chances / np.where(np.abs(totals - 1) < 0.05, totals, 1)
    entries = answer.by_state(env).tolist()
    compass = any(entry in ("N", "E", "W") for entry in entries)
    meanings = {
        entry: _actions_named(env, entry, compass, answer.positions) for entry in set(entries)
    }
    weights = np.zeros((mdp.n_states, mdp.n_actions))
    for state, entry in enumerate(entries):
        for action in meanings[entry]:
            weights[state, action] = 1 / len(meanings[entry])
    return weights


def _actions_named(env: Environment, entry: str, compass: bool, positions: bool) -> set[int]:
    actions = env.mdp.actions
    names = [str(action).lower() for action in actions]
    glyphs = [
        env.grid.glyph(a) if env.grid else ARROWS.get(str(a).lower(), str(a)) for a in actions
    ]
    entry = str(int(float(entry))) if re.fullmatch(r"-?\d+\.0*(e\+0+)?", entry) else entry
    initials = [action for action, name in enumerate(names) if name[:1] == entry.lower()]
    if entry.lower() in names and not (positions and entry.isdecimal()):
        return {names.index(entry.lower())}
    if entry.isdecimal():
        return {int(entry)} if int(entry) < len(names) else set()
    if len(initials) == 1:
        return set(initials)
    signs = SIGNS | ({"S": "↓"} if compass else {})
    arrows = (
        [ARROWS[entry.lower()]]
        if entry.lower() in ARROWS
        else [signs.get(c, signs.get(c.upper(), c)) for c in entry]
    )
    return {glyphs.index(arrow) for arrow in arrows} if set(arrows) <= set(glyphs) else set()


def policy_of(env: Environment, weights: Floats, name: str) -> Policy:
    """Where no episode acts, anything may stand."""
    mdp = env.mdp
    own = weights[mdp.owner, mdp.action]
    silent = np.bincount(mdp.owner, own, mdp.n_states) == 0
    weights = weights.copy()
    spare = np.flatnonzero(
        silent & ~(env.acting & ~moot_states(mdp)) & (np.diff(mdp.table.first_choice) > 0)
    )
    weights[spare] = 0
    weights[spare, mdp.action[mdp.table.first_choice[spare]]] = 1
    try:
        return as_policy(mdp, weights)
    except InputError as error:
        raise InputError(f"{name}, {error}") from None


def read_policy(env: Environment, given: str) -> Policy | str:
    """What `--policy` names: "uniform", an action, or a file."""
    if given == "uniform" or given in map(str, env.mdp.actions):
        return given
    if not (given == "-" or os.path.exists(given) or re.search(r"[./\\]", given)):  # noqa: PTH110
        as_policy(env.mdp, given)
        return given
    file = File.read(given)
    contents = contents_of(file, "policy")
    if (
        isinstance(contents, Mapping)
        and any(isinstance(entry, Mapping) for entry in contents.values())
        and "policy" not in contents
    ):
        return as_policy(
            env.mdp,
            {
                s: {a: float(p) for a, p in e.items()} if isinstance(e, Mapping) else e
                for s, e in contents.items()
            },
        )
    answer = Answer.of(env, contents, "policy")
    return policy_of(env, weights_of(env, answer), file.name)
