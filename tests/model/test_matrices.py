"""Models held as matrices, in our forms and in those of other libraries."""

from types import SimpleNamespace

import numpy as np
import pytest
from scipy import sparse

import tui_dp
from tui_dp import MDP, InputError

# pymdptoolbox's forest example, whose documented values at gamma 0.9 are these.
FOREST = np.array([[[0.1, 0.9, 0], [0.1, 0, 0.9], [0.1, 0, 0.9]], [[1, 0, 0]] * 3])
REWARDS, VALUES = np.array([[0.0, 0], [0, 1], [4, 2]]), [26.244, 29.484, 33.484]


def objects(matrices):
    held = np.empty(len(matrices), object)
    for action, matrix in enumerate(matrices):
        held[action] = matrix
    return held


def sparse_list(matrices):
    return [sparse.csr_matrix(matrix) for matrix in matrices]


HOLDERS = {
    "array": np.array,
    "dense list": list,
    "dense objects": objects,
    "sparse list": sparse_list,
    "sparse tuple": lambda matrices: tuple(map(sparse.coo_array, matrices)),
    "sparse objects": lambda matrices: objects(sparse_list(matrices)),
    "mixed list": lambda matrices: [sparse.lil_matrix(matrices[0]), *matrices[1:]],
}
every_holder = pytest.mark.parametrize("hold", HOLDERS.values(), ids=HOLDERS)


def values(mdp, gamma=0.9):
    return tui_dp.solve(mdp, gamma).values.tolist()


@every_holder
def test_pymdptoolboxs_forms_give_its_values(hold):
    # The reward falls on one transition of each choice, so a muddled axis would show.
    by_transition = np.zeros_like(FOREST)
    by_transition[:, :, 0] = REWARDS.T / FOREST[:, :, 0]
    itemised = [holder(by_transition) for holder in HOLDERS.values()]
    for R in (REWARDS, REWARDS.tolist(), sparse.csr_array(REWARDS), *itemised):
        assert values(MDP.from_arrays(hold(FOREST), R)) == pytest.approx(VALUES)
        if hold is not np.array:
            assert values(MDP.from_sparse(hold(FOREST), R)) == pytest.approx(VALUES)


def test_with_as_many_actions_as_states_the_order_decides():
    P, R = FOREST[[0, 1, 1]], REWARDS[:, [0, 1, 1]]
    for mdp in (
        MDP.from_arrays(P, R, order="ASS"),
        MDP.from_arrays(P.transpose(1, 0, 2), R, order="SAS"),
        MDP.from_arrays(list(P.transpose(1, 0, 2)), R, order="SAS"),
        MDP.from_arrays(sparse_list(P), R, order="ASS"),
        MDP.from_sparse(sparse_list(P.transpose(1, 0, 2)), R, order="SAS"),
        MDP.from_sparse(sparse.vstack(sparse_list(P)), R, order="ASS"),
    ):
        assert values(mdp) == pytest.approx(VALUES)


@every_holder
def test_the_order_is_asked_for_just_where_the_two_readings_differ(hold):
    uneven, even = FOREST[[0, 1, 1]], np.full((3, 3, 3), 1 / 3)
    one_matrix = sparse.csr_array(even.reshape(9, 3))
    for P, R in (
        (hold(uneven), np.ones(3)),
        (hold(even), hold(uneven)),
        (one_matrix, hold(uneven)),
    ):
        for build in [MDP.from_arrays] if hold is np.array else [MDP.from_arrays, MDP.from_sparse]:
            with pytest.raises(tui_dp.InputError, match=r'order="SAS" .* order="ASS"'):
                build(P, R)
    for R in (hold(even * 3), [[1, 0, 0]] * 3):
        assert values(MDP.from_arrays(hold(even), R)) == pytest.approx([10, 10, 10])


@every_holder
@pytest.mark.parametrize("junk", [0, np.nan, -3])
def test_minus_infinity_forbids_an_action_whatever_its_row_holds(hold, junk):
    P, R = FOREST.copy(), REWARDS.copy()
    P[0, 2], R[2, 0] = junk, -np.inf
    # The old forest must be cut, and the younger ones are best left to grow.
    moves = np.array([FOREST[0, 0], FOREST[0, 1], FOREST[1, 2]])
    expected = np.linalg.solve(np.eye(3) - 0.9 * moves, [0, 0, 2])
    for rewards in (R, hold(np.repeat(R.T[..., None], 3, axis=2))):
        solution = tui_dp.solve(MDP.from_arrays(hold(P), rewards), 0.9)
        assert solution.values == pytest.approx(expected)
        assert solution.q_values[2, 0] == -np.inf


@every_holder
def test_a_reward_for_each_state_is_paid_in_terminal_states_too(hold):
    P = np.zeros((2, 4, 4))
    P[:, 1] = [[0.1, 0, 0.2, 0.7], [0, 0, 0, 1]]
    mdp = MDP.from_arrays(hold(P), [0, -0.04, 1, -1], terminal=[True, False, True, True])
    assert values(mdp, 1) == pytest.approx([0, -0.04 + 0.2 - 0.7, 1, -1])


@pytest.mark.parametrize(
    ("build", "words"),
    [
        (lambda: MDP.from_arrays(FOREST, REWARDS, order="SAS"), "not .states, actions, states"),
        (lambda: MDP.from_arrays(FOREST, REWARDS, order="SSA"), "unknown order"),
        (lambda: MDP.from_arrays(FOREST, REWARDS.T), r"R has shape \(2, 3\)"),
        (lambda: MDP.from_arrays(FOREST, [0, -np.inf, 0]), "state 1: every action"),
        (lambda: MDP.from_sparse([sparse.eye(3), sparse.eye(2)], REWARDS), "differ in shape"),
        (lambda: MDP.from_sparse(sparse.eye(5, 3), REWARDS), "P has shape"),
    ],
)
def test_matrices_that_do_not_fit_are_named(build, words):
    with pytest.raises(InputError, match=words):
        build()


def test_an_npz_file_is_read_as_the_builders_read_arrays():
    P = [[[0, 0.2, 0.8], [0, 1, 0], [0, 0, 1]]]
    np.savez("m.npz", P=P, R=[-0.04, 1, -1], terminal=[False, True, True], gamma=1)
    solution = tui_dp.solve("m.npz")
    assert solution.start_value == pytest.approx(-0.04 + 0.2 - 0.8)
    assert "(action, state, next state)" in solution.env.notes[0]


# The example in QuantEcon's manual, from Puterman's section 3.1, with one more forbidden pair.
PAIRS = {"R": [5, 10, -1, -np.inf], "s_indices": [0, 0, 1, 1], "a_indices": [0, 1, 0, 1]}
PAIRS_Q = np.array([[0.5, 0.5], [0, 1], [0, 1], [0, 0]])


@pytest.mark.parametrize(
    "form",
    [
        {
            "R": np.reshape(PAIRS["R"], (2, 2)),
            "Q": PAIRS_Q.reshape(2, 2, 2),
            "s_indices": None,
            "a_indices": None,
        },
        PAIRS | {"Q": PAIRS_Q},
        PAIRS | {"Q": sparse.csr_matrix(PAIRS_Q)},
    ],
)
def test_a_discrete_dp_has_the_values_in_quantecons_manual(form):
    solution = tui_dp.solve(SimpleNamespace(beta=0.95, **form))
    assert solution.values == pytest.approx([-8.57142857, -20])
    assert solution.policy.tolist() == [0, 0]
