"""From the numbers, names, letters or arrows of an answer to a policy."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...base.arrays import Floats
from ...base.errors import InputError
from ...model.environment import Environment
from ...model.policy import Policy, as_policy, indifferent_states
from ..states import left_out
from .agents import table_of
from .answer import NO_ENTRY, Answer
from .digits import numbers_of
from .keys import WHOLE, actions_in
from .q_tables import are_spread, greedy_weights, greedy_words, holds_q_values, marks_words
from .reading import readings_of


def weights_of(env: Environment, answer: Answer) -> Iterator[Floats]:
    """For each state, the chance of each action. An entry that names none gets only zeros.

    Where the actions have numbers for names, there may be a second way to take the entries.
    """
    mdp = env.mdp
    if answer.cells.ndim == 2:
        yield _as_chances(numbers_of(answer.cells)[0])
        return
    entries, places = np.unique(answer.cells.astype(str), return_inverse=True)
    compass = not {"N", "E", "W"}.isdisjoint(map(str.upper, entries))
    ways = [answer.positions]
    named_by_numbers = mdp.actions != range(mdp.n_actions) and WHOLE.fullmatch(str(mdp.actions[0]))
    # Zeros alone may well be stakes of nothing. Our own policies have -1 where nobody acts.
    may_be_positions = (
        len(set(answer.cells[~mdp.absorbing])) > 1 or "-1" in answer.cells[mdp.absorbing]
    )
    if named_by_numbers and may_be_positions and not answer.positions:
        ways.append(True)
    for by_position in ways:
        rows = np.zeros((len(entries), mdp.n_actions))
        for row, entry in zip(rows, entries.tolist(), strict=True):
            listed = list(actions_in(env, entry, by_position, compass))
            row[listed] = 1 / max(len(listed), 1)
        yield rows[places]


def _as_chances(table: Floats) -> Floats:
    chances = np.nan_to_num(table, posinf=2, neginf=-1)  # An infinity stays out of range.
    totals = chances.sum(axis=1)
    return np.asarray(chances / np.where(are_spread(chances) & (totals > 0), totals, 1)[:, None])


def policy_of(env: Environment, weights: Floats, name: str) -> Policy:
    """Raises InputError unless each state whose action matters has one of its own."""
    mdp = env.mdp
    totals = np.bincount(mdp.owner, weights[mdp.owner, mdp.action], mdp.n_states)
    spare = (left_out(env) | indifferent_states(mdp)) & (np.abs(totals - 1) > 1e-6)
    states = np.flatnonzero(spare & (np.diff(mdp.table.first_choice) > 0))
    weights = weights.copy()
    weights[states] = 0
    weights[states, mdp.action[mdp.table.first_choice[states]]] = 1
    try:
        return as_policy(mdp, weights)
    except InputError as error:
        raise InputError(f"{name}, {error}") from None


def is_a_word(env: Environment, given: object) -> bool:
    """Whether a policy is given as "uniform" or as an action, and not as a file or data."""
    if not isinstance(given, str):
        return False
    if given == "uniform" or given in map(str, env.mdp.actions):
        return True
    return not (given == "-" or os.path.exists(given) or re.search(r"[./\\~]", given))  # noqa: PTH110


def read_policy(env: Environment, given: object) -> Policy | str:
    """A policy from "uniform", an action, an agent, a file or data. Raises InputError."""
    if isinstance(given, Policy):
        return given
    if is_a_word(env, given):
        as_policy(env.mdp, given)
        return str(given)
    if policy := agents_policy(env, given):
        return policy
    if isinstance(given, str | os.PathLike):
        return _from_readings(env, *readings_of(env, given, "policy"))
    try:
        return as_policy(env.mdp, given)
    except InputError as error:
        try:  # Data may be laid out in any way that a file may.
            readings, name = readings_of(env, given, "policy")
        except InputError:
            raise error from None
        if _has_holes(env, readings[0]):
            raise
    return _from_readings(env, readings, name)


def _has_holes(env: Environment, answer: Answer) -> bool:
    """Whether a table lacks the number for some action, in a row that has others."""
    if answer.cells.ndim != 2:
        return False
    mdp = env.mdp
    lacks = np.isnan(numbers_of(answer.cells)[0])[mdp.owner, mdp.action]
    return bool((mdp.states_with(lacks) & mdp.states_with(~lacks)).any())


def agents_policy(env: Environment, given: object) -> Policy | None:
    """The policy of a function, an object with `predict`, or a dict by observation; else None."""
    if isinstance(given, str | os.PathLike) or (table := table_of(env, given)) is None:
        return None
    mdp, name = env.mdp, "the policy"
    # An agent has never seen the states that no episode reaches.
    unseen = np.isnan(table).all(axis=1) & ~env.acting & (np.diff(mdp.table.first_choice) > 0)
    is_greedy = holds_q_values(env, table, name)
    weights = greedy_weights(env, table, name) if is_greedy else _as_chances(table)
    weights[unseen, mdp.action[mdp.table.first_choice[:-1][unseen]]] = 1
    reading = greedy_words(env) if is_greedy else marks_words(env, table)
    return replace(policy_of(env, weights, name), reading=reading)


def greedy_policy(env: Environment, answer: Answer, name: str) -> Policy | None:
    """The policy that is greedy in the answer, if that is a table of Q-values; else None."""
    if answer.cells.ndim != 2:
        return None
    table = numbers_of(answer.cells)[0]
    if not np.isin(answer.cells[np.isnan(table)], (NO_ENTRY, "", "None")).all():
        return None
    if not holds_q_values(env, table, name):
        return None
    policy = policy_of(env, greedy_weights(env, table, name), name)
    return replace(policy, reading=greedy_words(env))


def _from_readings(env: Environment, readings: list[Answer], name: str) -> Policy:
    if greedy := greedy_policy(env, readings[0], name):
        return greedy
    policies, errors = [], []
    for answer in readings:
        for weights in weights_of(env, answer):
            try:
                policies.append(policy_of(env, weights, name))
                break
            except InputError as error:
                errors.append(error)
    if not policies:
        raise errors[0]
    matters = (~left_out(env) & ~indifferent_states(env.mdp))[env.mdp.owner]
    if len({policy.choices[matters[policy.choices]].tobytes() for policy in policies}) > 1:
        raise InputError(
            f"{name} can be read as more than one policy. Keep one, with no heading, and an entry "
            "for each state."
        )
    if readings[0].cells.ndim == 2:
        return replace(policies[0], reading=marks_words(env, numbers_of(readings[0].cells)[0]))
    return policies[0]
