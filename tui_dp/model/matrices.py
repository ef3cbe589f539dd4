"""From transition matrices, dense or sparse, to flat arrays.

Whatever form P comes in, it is first brought to one of two: a dense (S, A, S) array, or a sparse
(S * A, S) matrix with row `s * A + a`. So is an R that has a reward for each transition.
"""

from dataclasses import replace
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from ..base.arrays import Floats, Indices, Mask, starts_of
from ..base.errors import InputError, unknown
from ..base.kernel import side_by_side
from .table import COSTS, REWARDS, AmountKind, Outcomes, check_some_allowed

Order = Literal["SAS", "ASS"]
AXES: dict[Order, str] = {"SAS": "(states, actions, states)", "ASS": "(actions, states, states)"}
WHICH_ORDER = (
    "with as many actions as states, the shape does not tell the order of the axes. "
    f'Give order="SAS" for {AXES["SAS"]}, or order="ASS" for {AXES["ASS"]}, as in pymdptoolbox. '
    "In both, an R with two axes is (states, actions)."
)


def read_arrays(
    P: Any,
    R: Any,
    terminal: ArrayLike | None,
    available: ArrayLike | None,
    order: Order | None,
    costs: bool = False,
) -> Outcomes:
    """The outcomes for `MDP.from_arrays`, which explains the arguments."""
    amounts = COSTS if costs else REWARDS
    if order is not None and order not in AXES:
        raise unknown("order", order, AXES)
    order_given = order is not None
    if _is_sparse(P):
        order = order or "SAS"
        chances, shape = P.tocsr(), _unstacked_shape(P, order)
    else:
        chances, shape = _stacked(P, "P")
        order = _order_of(shape, order)
    n_states = shape[2]
    n_actions = shape[1] if order == "SAS" else shape[0]
    chances = _states_first(chances, shape, order)
    rewards = _rewards(R, shape, order, (n_states, n_actions), amounts.array)
    if n_states == n_actions and not order_given:
        # A single sparse matrix has no axes to swap, and its rows have a stated order.
        for given, stack in ((P, chances), (R, rewards)):
            if not _is_sparse(given) and _depends_on_order(stack, shape):
                raise InputError(WHICH_ORDER)

    usable = np.ones((n_states, n_actions), bool)
    if available is not None:
        usable &= _mask(available, "available", usable.shape)
    is_terminal = np.zeros(n_states, bool)
    if terminal is not None:
        is_terminal = _mask(terminal, "terminal", is_terminal.shape)
        usable[is_terminal] = False

    if rewards.ndim > 1:
        return _outcomes(chances, rewards, usable, amounts)
    outcomes = _outcomes(chances, np.broadcast_to(rewards[:, None], usable.shape), usable, amounts)
    return _with_exits(outcomes, is_terminal & (rewards != 0), rewards)


def read_sparse(
    P: Any, R: Any, terminal: ArrayLike | None, available: ArrayLike | None, order: Order | None
) -> Outcomes:
    """The outcomes for `MDP.from_sparse`, which explains the arguments."""
    if not (_is_sparse(P) or isinstance(P, list | tuple) or _holds_objects(P)):
        raise InputError(
            "P must be a SciPy sparse matrix, or a list with a matrix for each action. "
            "For a dense array, use MDP.from_arrays."
        )
    return read_arrays(P, R, terminal, available, order)


def _is_sparse(matrix: Any) -> bool:
    return hasattr(matrix, "tocsr")  # Asking SciPy would import it.


def _holds_objects(values: Any) -> bool:
    return isinstance(values, np.ndarray) and values.dtype == object and values.ndim == 1


def _holds_sparse(values: Any) -> bool:
    listed = isinstance(values, list | tuple) or _holds_objects(values)
    return listed and any(map(_is_sparse, values))


def _stacked(values: Any, name: str) -> tuple[Any, tuple[int, ...]]:
    """A dense array, or sparse matrices one below another; and the shape that they stand for."""
    try:
        if not _holds_sparse(values):
            array = np.asarray(list(values) if _holds_objects(values) else values, float)
            return array, array.shape
        from scipy import sparse

        matrices = [sparse.csr_array(matrix) for matrix in values]
    except (TypeError, ValueError):
        raise InputError(
            f"{name} must be an array of numbers, or a list of matrices of one shape."
        ) from None
    shapes = sorted({matrix.shape for matrix in matrices})
    if len(shapes) > 1:
        raise InputError(f"the matrices of {name} differ in shape: {shapes[0]} and {shapes[1]}.")
    return sparse.vstack(matrices, format="csr"), (len(matrices), *shapes[0])


def _unstacked_shape(P: Any, order: Order) -> tuple[int, ...]:
    """The three axes that a single sparse matrix stands for."""
    if P.ndim != 2 or not P.shape[1] or P.shape[0] % P.shape[1]:
        raise InputError(f"P has shape {P.shape}, not (states * actions, states).")
    n_states, n_actions = P.shape[1], P.shape[0] // P.shape[1]
    return (n_states, n_actions, n_states) if order == "SAS" else (n_actions, n_states, n_states)


def _order_of(shape: tuple[int, ...], asked: Order | None) -> Order:
    candidates = [asked] if asked else list(AXES)
    fitting = [
        order for order in candidates if len(shape) == 3 and shape[order.index("S")] == shape[2]
    ]
    if not fitting:
        expected = " or ".join(AXES[order] for order in candidates)
        raise InputError(f"P has shape {shape}, not {expected}.")
    return fitting[0]


def _depends_on_order(stack: Any, shape: tuple[int, ...]) -> bool:
    """Whether swapping the first two axes, which have one length, changes any transition."""
    if _is_sparse(stack):
        return bool((stack != _states_first(stack, shape, "ASS")).nnz)
    return stack.ndim == 3 and not np.array_equal(stack, stack.swapaxes(0, 1), equal_nan=True)


def _states_first(stack: Any, shape: tuple[int, ...], order: Order) -> Any:
    if order == "SAS":
        return stack
    if _is_sparse(stack):
        rows = np.arange(stack.shape[0]).reshape(shape[:2])
        return stack[rows.T.ravel()]
    return stack.transpose(1, 0, 2)


def _rewards(
    R: Any, shape_of_p: tuple[int, ...], order: Order, choices: tuple[int, int], name: str
) -> Any:
    """A reward for each state, for each choice, or for each transition."""
    if _is_sparse(R) and R.shape in (choices, choices[:1]):
        R = R.toarray()
    if _is_sparse(R):
        stacked_like_p = R.shape == (choices[0] * choices[1], choices[0])
        rewards, shape = R.tocsr(), shape_of_p if stacked_like_p else R.shape
    else:
        rewards, shape = _stacked(R, name)
    if shape == shape_of_p:
        return _states_first(rewards, shape, order)
    if shape not in (choices, choices[:1]):
        raise InputError(
            f"{name} has shape {shape}, not {choices[:1]} for each state, {choices} for each "
            f"state and action, or {shape_of_p} like P, which was read as {AXES[order]}."
        )
    return rewards


def _mask(values: ArrayLike, name: str, shape: tuple[int, ...]) -> Mask:
    mask = np.asarray(values)
    if mask.shape != shape or not np.isin(mask, (0, 1)).all():
        raise InputError(f"{name} must be a mask of True and False, with shape {shape}.")
    return mask.astype(bool)


def _outcomes(chances: Any, rewards: Any, usable: Mask, amounts: AmountKind) -> Outcomes:
    states, actions = map(range, usable.shape)
    # These go before P is read, since their rows are often left empty.
    if (forbidden := _forbidden(rewards, usable.shape, amounts.forbidden)).any():
        allowed = usable & ~forbidden
        check_some_allowed(states, usable.sum(axis=1), allowed.sum(axis=1), amounts)
        usable = allowed

    read = _sparse_entries if _is_sparse(chances) else _dense_entries
    outcome_counts, probability, target, reward = read(chances, rewards, usable)
    action = np.empty(usable.shape, np.int32)
    action[:] = np.arange(len(actions), dtype=np.int32)
    everywhere = usable.all()
    return Outcomes(
        states=states,
        actions=actions,
        choice_counts=np.full(len(states), len(actions)) if everywhere else usable.sum(axis=1),
        action=action.ravel() if everywhere else action[usable],
        outcome_counts=outcome_counts,
        probability=probability,
        target=target,
        reward=reward,
        ascending=not _is_sparse(chances) or bool(chances.has_canonical_format),
        costs=amounts is COSTS,
    )


def _forbidden(rewards: Any, shape: tuple[int, ...], infinity: float) -> Mask:
    """The choices that pay the forbidding infinity wherever they lead."""
    forbidden: Mask
    if _is_sparse(rewards):
        counts = np.diff(starts_of(rewards.data == infinity)[rewards.indptr])
        forbidden = counts.reshape(shape) == shape[0]
    elif rewards.ndim == 2:
        forbidden = rewards == infinity
    else:
        # The first reward of each choice rules most out, and saves a pass over all the others.
        candidates = (rewards[:, :, :1] == infinity).any(axis=2)
        forbidden = np.zeros(shape, bool)
        forbidden[candidates] = (rewards[candidates] == infinity).all(axis=1)
    return forbidden


def _dense_entries(
    chances: Floats, rewards: Any, usable: Mask
) -> tuple[Indices, Floats, Indices, Floats]:
    """How many outcomes each usable choice has, and their chances, targets and rewards."""
    if _is_sparse(rewards):
        rewards = rewards.toarray().reshape(chances.shape)
    possible = np.not_equal(chances, 0, order="C") & usable[..., None]
    targets = np.broadcast_to(np.arange(len(chances), dtype=np.uint32), chances.shape)[possible]
    reward = rewards[possible if rewards.ndim == 3 else usable]
    return possible.sum(axis=2)[usable], chances[possible], targets, reward


def _sparse_entries(
    chances: Any, rewards: Any, usable: Mask
) -> tuple[Indices, Floats, Indices, Floats]:
    """The same as `_dense_entries`, without ever making P dense."""
    rows = chances if usable.all() else chances[np.flatnonzero(usable)]
    probability, targets = side_by_side(
        len(rows.data), lambda: rows.data.astype(float), lambda: rows.indices.astype(np.uint32)
    )
    counts = np.diff(rows.indptr)
    if not _is_sparse(rewards) and rewards.ndim == 2:
        return counts, probability, targets, rewards[usable]
    if not len(targets):  # SciPy gives a matrix, not an array, when it is asked for no entries.
        return counts, probability, targets, np.zeros(0)
    row = np.repeat(np.flatnonzero(usable), counts)
    if _is_sparse(rewards):
        reward = np.asarray(rewards[row, targets], float).ravel()
    else:
        state, action = np.divmod(row, usable.shape[1])
        reward = rewards[state, action, targets]
    return counts, probability, targets, reward


def _with_exits(raw: Outcomes, paying: Mask, rewards: Floats) -> Outcomes:
    """In the `paying` terminal states, each action pays the state's reward, and ends."""
    if not paying.any():
        return raw
    n_actions = len(raw.actions)
    state, action = np.nonzero(np.broadcast_to(paying[:, None], (len(paying), n_actions)))
    choice = starts_of(raw.choice_counts)[state].astype(int)
    outcome = starts_of(raw.outcome_counts)[choice].astype(int)
    return replace(
        raw,
        choice_counts=raw.choice_counts + n_actions * paying,
        action=np.insert(raw.action, choice, action),
        outcome_counts=np.insert(raw.outcome_counts, choice, 1),
        probability=np.insert(raw.probability, outcome, 1),
        target=np.insert(raw.target, outcome, state),
        reward=np.insert(raw.reward, choice, rewards[state]),
        ends=np.insert(np.zeros(len(raw.target), bool), outcome, True),
    )
