"""Storm builds a model from a PRISM or JANI file, and tui-dp gets the same matrix.

tui-dp maximises total reward, so a chance of reaching the goal becomes a reward of 1 for entering
it, and a question that asks for a minimum has its rewards negated.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import stormpy
from scipy import sparse


class Question(NamedTuple):
    file: str
    constants: str  # such as "K=2,N=20"; empty if the file leaves none open
    formula: str  # such as 'Pmin=? [ F "done" ]', or the name of a JANI file's property


@dataclass(frozen=True)
class Arrays:
    """The arguments of `MDP.from_sparse`."""

    transitions: sparse.csr_array  # row s * actions + a holds the chances of each next state
    rewards: np.ndarray  # (states, actions)
    terminal: np.ndarray  # (states,)
    available: np.ndarray  # (states, actions)


def build(folder: Path, question: Question) -> tuple[Any, Any]:
    """Storm's model and its parsed query."""
    path = folder / question.file
    if path.suffix == ".jani":
        program, queries = stormpy.parse_jani_model(path, property_filter=[question.formula])
    else:
        program = stormpy.parse_prism_program(str(path))
        queries = stormpy.parse_properties(question.formula, program)
    if question.constants:
        program, queries = stormpy.instantiate_constants(program, question.constants, queries)
    return stormpy.build_model(program, queries), queries[0]


def sign_of(query: Any) -> int:
    """Turns tui-dp's value into the answer, and the model's rewards into tui-dp's."""
    return -1 if "min=" in str(query.get_raw_formula()).replace(" ", "") else 1


def as_arrays(model: Any, query: Any, sign: int) -> Arrays:
    """The model whose optimal value at gamma 1, times `sign`, answers the query."""
    formula = query.get_raw_formula()
    goal, terminal = _endings(model, formula.subformula)
    by_choice = _matrix(model)
    choices = np.diff(model.nondeterministic_choice_indices)
    if formula.is_probability_operator_formula:
        pay = by_choice @ goal.astype(float)
    else:
        pay = _rewards(model, choices)

    # Storm has a row for each choice. tui-dp also has an empty one for each unavailable action.
    available = np.arange(choices.max()) < choices[:, None]
    rewards = np.zeros(available.shape)
    rewards[available] = sign * pay
    entries = by_choice.tocoo()
    rows = np.flatnonzero(available)[entries.row]
    transitions = sparse.csr_array(
        (entries.data, (rows, entries.col)), shape=(available.size, model.nr_states)
    )
    return Arrays(transitions, rewards, terminal, available)


def _endings(model: Any, path: Any) -> tuple[np.ndarray, np.ndarray]:
    """The goal states, and all the states in which the question is settled."""
    if path.is_eventually_formula:
        goal = _states_where(model, path.subformula)
        return goal, goal
    if path.is_until_formula:
        goal = _states_where(model, path.right_subformula)
        return goal, goal | ~_states_where(model, path.left_subformula)
    raise ValueError(f"cannot ask {path}. Write 'F goal' or 'safe U goal', with no step limit.")


def _states_where(model: Any, condition: Any) -> np.ndarray:
    mask = np.zeros(model.nr_states, bool)
    mask[list(stormpy.model_checking(model, condition).get_truth_values_vector())] = True
    return mask


def _matrix(model: Any) -> sparse.csr_array:
    matrix = model.transition_matrix
    chances, successors, starts = [], [], [0]
    for row in range(model.nr_choices):
        for entry in matrix.get_row(row):
            chances.append(entry.value)
            successors.append(entry.column)
        starts.append(len(chances))
    return sparse.csr_array((chances, successors, starts), (model.nr_choices, model.nr_states))


def _rewards(model: Any, choices: np.ndarray) -> np.ndarray:
    """The reward of each choice. Storm has built only the reward structure that was asked about."""
    if not model.reward_models:  # The question counts steps.
        return np.ones(model.nr_choices)
    (structure,) = model.reward_models.values()
    pay = np.zeros(model.nr_choices)
    if structure.has_state_rewards:
        pay += np.repeat(structure.state_rewards, choices)
    if structure.has_state_action_rewards:
        pay += structure.state_action_rewards
    return pay
