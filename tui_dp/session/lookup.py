"""The state that a user means by what they typed."""

import re
from contextlib import suppress

from ..base.errors import InputError
from ..model.environment import Environment


def find_state(env: Environment, name: str) -> int:
    """The state with this name, number, or row and column. Raises InputError if none has."""
    mdp, grid = env.mdp, env.grid
    numbers = (
        [int(part) for part in re.findall(r"\d{1,9}", name)]
        if re.fullmatch(r"[\d\s,()]+", name)
        else []
    )
    candidates = [name, numbers[0]] if len(numbers) == 1 else [name]
    for candidate in (*candidates, tuple(numbers)):
        with suppress(ValueError):
            return mdp.states.index(candidate)
    if len(numbers) == 1 and numbers[0] < mdp.n_states:
        return numbers[0]
    if (
        grid
        and len(numbers) == 2
        and all(n < size for n, size in zip(numbers, grid.shape, strict=True))
    ):
        if (state := int(grid.cells[env.first_layer, *numbers])) < 0:
            raise InputError(f"{name} is a wall.")
        return state
    return mdp.index(name)
