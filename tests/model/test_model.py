import numpy as np
import pytest
from scipy import sparse

import tui_dp
from tui_dp import MDP, Environment, Grid, InputError

# Stay for 1 a step, or pay 1 to move on to 3 a step. At gamma 0.5 the values are 2 and 6.
P = np.array([[[1, 0], [0, 1]], [[0, 1], [0, 1]]], float)
R = np.array([[1, -1], [3, 0]], float)


def outcomes(state, action):
    return [(1, int(P[state, action].argmax()), R[state, action], False)]


@pytest.mark.parametrize(
    "build",
    [
        lambda: MDP.from_arrays(P, R, order="SAS"),
        lambda: MDP.from_arrays(P.astype(np.float32), R[..., None] * P, order="SAS"),
        lambda: MDP.from_sparse(sparse.coo_matrix(P.reshape(4, 2)), R),
        lambda: MDP.from_table([[outcomes(s, a) for a in (0, 1)] for s in (0, 1)]),
        lambda: MDP.from_table({str(s): {str(a): outcomes(s, a) for a in (1, 0)} for s in (1, 0)}),
        lambda: MDP.from_table({s: {a: outcomes(s, a)[0][1:] for a in (0, 1)} for s in (0, 1)}),
        lambda: MDP.explore(0, [0, 1], outcomes),
    ],
)
def test_every_builder_gives_the_same_model(build):
    solution = tui_dp.solve(build(), 0.5)
    np.testing.assert_allclose(solution.values, [2, 6], atol=1e-8)
    np.testing.assert_allclose(solution.q_values, [[2, 2], [6, 3]], atol=1e-8)
    assert solution.best_actions == [[0, 1], [0]]


@pytest.mark.parametrize(
    "build",
    [
        lambda P, R, **masks: MDP.from_arrays(P, R, **masks, order="SAS"),
        lambda P, R, **masks: MDP.from_sparse(sparse.csr_array(P.reshape(4, 2)), R, **masks),
    ],
)
def test_masks(build):
    solution = tui_dp.solve(build(P, R, terminal=[False, True]), 0.5)
    assert (solution.values.tolist(), solution.policy.tolist()) == (pytest.approx([2, 0]), [0, -1])
    solution = tui_dp.solve(build(P, R, available=[[False, True], [False, True]]), 0.5)
    assert (solution.values.tolist(), solution.q_values[0, 0]) == (pytest.approx([-1, 0]), -np.inf)


def test_a_model_neither_freezes_nor_follows_the_users_arrays():
    matrix, rewards = sparse.csr_array(P.reshape(4, 2)), R.copy()
    mdp = MDP.from_sparse(matrix, rewards)
    matrix.data[:], rewards[:] = 0, 0
    assert tui_dp.solve(mdp, 0.5).values.tolist() == pytest.approx([2, 6])
    with pytest.raises(ValueError, match="read-only"):
        mdp.table.probability[0] = 0


def test_explore_takes_any_state_and_stops_at_endings():
    def count(state, action):
        yield 1.0, (state[0] + action, "x"), 0.0, state[0] + action >= 3
        yield 0.0, "never", 0.0, False

    mdp = MDP.explore((0, "x"), lambda state: [1, 2] if state[0] else [1], count)
    assert mdp.states == tuple((n, "x") for n in range(5))
    assert [len(mdp.choices(state)) for state in range(5)] == [1, 2, 2, 0, 0]


def test_explore_stops_at_its_limit():
    with pytest.raises(InputError, match="limit of 50 states"):
        MDP.explore(0, ["up"], lambda n, _: [(1, n + 1, 0, False)], limit=50)


@pytest.mark.parametrize(
    ("outcome", "words"),
    [
        ((0.9, 0, 0, False), "add up to 0.9, not 1"),
        ((-1, 0, 0, False), "probability is -1"),
        ((float("nan"), 0, 0, False), "probability is nan"),
        ((1, 0, float("inf"), False), "reward is inf"),
        ((1, 7, 0, False), "no next state 7"),
        ((1, [0], 0, False), "hashable"),
        ((1, 0), "is not .probability"),
        ((1, 0, 0, "no"), "is not .probability"),
    ],
)
def test_a_fault_names_its_state_and_action(outcome, words):
    with pytest.raises(InputError, match=f"state 3, action 'left': .*{words}"):
        MDP.from_table({0: {}, 3: {"left": [outcome]}})


@pytest.mark.parametrize(
    ("build", "words"),
    [
        (lambda: MDP.from_table({}), "no states"),
        (lambda: MDP.from_table("P"), "dict or a list"),
        (lambda: MDP.from_arrays(np.ones((3, 4, 2)) / 2, np.ones((2, 3))), "P has shape"),
        (lambda: MDP.from_arrays(P, np.ones(5)), "R has shape"),
        (lambda: MDP.from_arrays(P * 0, R), "add up to 0,"),
        (lambda: MDP.from_arrays(P, R, terminal=[1], order="SAS"), "mask"),
        (lambda: MDP.from_sparse(P, R), "sparse"),
        (lambda: Environment(MDP.from_arrays(P, R, order="SAS"), start=5), "no state 5"),
        (lambda: Environment(MDP.from_arrays(P, R, order="SAS"), start={0: 0.5}), "add up to 0.5"),
        (
            lambda: Grid.of(MDP.from_arrays(P, R, order="SAS"), lambda state: (0, 0)),
            "taken by state 0",
        ),
        (lambda: tui_dp.solve(MDP.from_arrays(P, R, order="SAS"), gamma=float("nan")), "gamma"),
        (lambda: tui_dp.solve(MDP.from_arrays(P, R, order="SAS"), policy=[0, 5]), "state 1"),
        (
            lambda: tui_dp.solve(MDP.from_arrays(P, R, order="SAS"), policy=[[0.5, 0.2], [1, 0]]),
            "add up to 0.7",
        ),
        (lambda: tui_dp.solve(MDP.from_arrays(P, R, order="SAS"), horizon=10**9), "too long"),
    ],
)
def test_bad_input_is_named(build, words):
    with pytest.raises(InputError, match=words):
        build()


def test_a_model_with_no_actions_is_worth_nothing():
    for algorithm in ("auto", "vi", "pi", "prioritized-sweeping"):
        solution = tui_dp.solve(MDP.from_table({"only": {}}), 1, algorithm)
        assert (solution.values.tolist(), solution.policy.tolist()) == ([0], [-1])
        assert solution.rollout()[0].steps == 0


def test_a_chance_that_rounding_puts_below_zero_is_zero():
    rest = 1 - 0.9 - 0.1
    assert rest < 0
    dense = MDP.from_arrays([[[0.9, 0.1, rest]]] * 3, np.ones((3, 1)))
    explored = MDP.explore(0, ["go"], lambda state, _: [(1, 0, 1), (rest, state + 1, 1)])
    assert (dense.n_outcomes, explored.states) == (6, (0,))
    assert tui_dp.solve(dense, 0.5).values.tolist() == pytest.approx([2, 2, 2])
    with pytest.raises(InputError, match="probability is -1e-09"):
        MDP.from_arrays([[[1, -1e-9, rest]]] * 3, np.ones((3, 1)))


@pytest.mark.parametrize(
    ("start", "states"),
    [
        (range(3), (0, 1, 2)),
        (iter("ab"), ("a", "b")),
        ((0, 1), ((0, 1),)),
        ("ab", ("ab",)),
    ],
)
def test_a_range_or_an_iterator_is_many_starts_and_a_tuple_or_a_string_is_one(start, states):
    assert MDP.explore(start, ["stay"], lambda state, _: [(1, state, 0)]).states == states


def staying(states, actions, action):
    """Flat arrays in which every state has these choices, and each leads to the first state."""
    ones = np.ones(len(states) * len(action), int)
    counts = np.full(len(states), len(action))
    choices = (counts, np.tile(action, len(states)), ones)
    return MDP.from_outcomes(tui_dp.Outcomes(states, actions, *choices, ones, 0 * ones, ones))


@pytest.mark.parametrize(
    ("build", "words"),
    [
        (lambda: MDP.explore(0, [1, 0, 1], outcomes), "action 1 is given 2 times"),
        (
            lambda: MDP.from_arrays(P, R, order="SAS").named(["room", "room"]),
            "state 'room' is given 2",
        ),
        (
            lambda: MDP.from_arrays(P, R, order="SAS").named(actions=["go", "go"]),
            "action 'go' is given 2",
        ),
        (lambda: staying(["a", "b", "a"], ["go"], [0]), "state 'a' is given 2"),
        (lambda: staying(["a"], ["go", "go"], [0, 1]), "action 'go' is given 2"),
        (lambda: staying(["a"], ["go", "wait"], [1, 0, 1]), "state 'a', action 'wait': .*once"),
    ],
)
def test_a_repeated_state_or_action_is_named(build, words):
    with pytest.raises(tui_dp.ModelError, match=words):
        build()


def test_many_lazy_names_are_never_made():
    class Lazy:
        def __len__(self):
            return 100_000

        def __getitem__(self, position):
            raise AssertionError("a name was made")

    assert staying(Lazy(), ["go"], [0]).named(Lazy()).n_states == 100_000


def test_a_reward_of_minus_infinity_forbids_an_action_in_a_table():
    row = {
        "stay": [(1, 0, 1), (0, 0, -np.inf)],
        "risk": [(0.5, 0, 100), (0.5, 0, -np.inf)],
        "leave": [(7, "nowhere", -np.inf)],
    }
    for mdp in (MDP.from_table([row]), MDP.explore(0, list(row), lambda _, action: row[action])):
        assert tui_dp.solve(mdp, 0.5).q_values.tolist() == [[pytest.approx(2), -np.inf, -np.inf]]
    with pytest.raises(InputError, match="state 0: every action has a reward of -inf"):
        MDP.from_table([{"leave": row["leave"]}])
