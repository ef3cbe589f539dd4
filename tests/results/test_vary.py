"""Varying a setting. Expected switches come from algebra, or from bisecting a plain solver."""

from dataclasses import replace

import numpy as np
import pytest

import tui_dp
from tui_dp import MDP, Environment, InputError
from tui_dp.base.progress import watching
from tui_dp.session.scale import Scale
from tui_dp.session.slider import search_range
from tui_dp.solvers.method import Method
from tui_dp.views.slider import Strip, draw_strip

FOUR_BY_THREE = [
    -1.649707, -1.564259, -0.731138, -0.452625, -0.084989, -0.044833, -0.027357, -0.022145,
]  # fmt: skip


def places(variation):
    return [switch.at for switch in variation.switches]


def paying(*rewards):
    """One choice among prizes, each a function of x."""

    def build(x: float = 0.0):
        return MDP.from_table([[[(1.0, 0, reward(x), True)] for reward in rewards]])

    return build


def river_swim():
    P, R = np.zeros((6, 2, 6)), np.zeros((6, 2))
    for state in range(6):
        P[state, 0, max(state - 1, 0)] = 1
    for state in range(1, 5):
        P[state, 1, state - 1 : state + 2] = 0.05, 0.6, 0.35
    P[0, 1, :2] = P[5, 1, 4:] = 0.4, 0.6
    R[0, 0], R[5, 1] = 0.005, 0.6
    return MDP.from_arrays(P, R)


@pytest.mark.parametrize(("ends", "points"), [((-2, 0), None), ((-2, 0), 2), ((-3, 1.1), 8)])
def test_the_four_by_three_world_has_eight_switches_however_few_values_are_tried(ends, points):
    found = tui_dp.vary(tui_dp.load("four-by-three", edition=3), "step_reward", ends, points=points)
    assert places(found) == pytest.approx(FOUR_BY_THREE, abs=1e-6)
    assert found.switches[0].changes == [((1, 2), "right", "up")]
    assert not found.reached_limit


def test_river_swim_has_three_switches_in_a_range_that_ends_unbounded():
    found = tui_dp.vary(river_swim(), "gamma", (0, 1))
    assert places(found) == pytest.approx([0.147956, 0.525347, 0.65739], abs=1e-6)
    assert [switch.states for switch in found.switches] == [[2], [1], [0]]
    assert "unbounded" in found.rows[-1].error and found.rows[-1].start_value is None


@pytest.mark.parametrize(
    ("source", "name", "values", "options"),
    [
        ("four-by-three", "step_reward", [-0.04, -1, -0.05, 0], {}),
        ("four-by-three", "slip", [0, 0.1, 0.11], {"algorithm": "vi"}),
        ("four-by-three", "slip", [0.1, 0.2], {"horizon": 6}),
        ("FrozenLake-v1", "success_rate", [0.33, 0.34], {}),
        ("FrozenLake-v1", "max_episode_steps", [10, 20], {}),
        ("Taxi-v4", "gamma", [0.5, 0.9, 1], {}),
    ],
)
def test_a_row_has_the_figures_of_a_separate_solve(source, name, values, options):
    for row, value in zip(tui_dp.vary(source, name, values, **options).rows, values, strict=True):
        if name == "gamma":
            alone = tui_dp.solve(source, value, **options)
        else:
            alone = tui_dp.solve(tui_dp.load(source, **{name: value}), **options)
        assert (row.value, row.sweeps or 0) == (value, alone.sweeps)
        assert row.start_value == pytest.approx(alone.start_value, abs=1e-7)
        assert row.success_probability == pytest.approx(alone.success_probability)
        assert row.policy.tolist() == alone.policy.tolist()


@pytest.mark.parametrize(
    ("rival", "expected"),
    [
        (lambda x: 1 + 1e-13 * np.sin(1000 * x), []),
        (lambda x: min(1, 0.5 + x), []),
        (lambda x: 1 - (x - 0.5) ** 2, []),
        (lambda x: 0.5 + x, [0.5]),
        (lambda x: 1 + 1e-5 * (x - 0.123456), [0.123456]),
        (lambda x: 1 + 1e-8 - (x - 0.3456) ** 2, [0.3455, 0.3457]),
        (lambda x: 2 * (x > 0.777777), [0.777777]),
        (lambda x: 1 + min(x - 0.2, 0) + max(x - 0.654321, 0), [0.654321]),
        (lambda x: 1 + x * (0.001 - x) * 100, [0.001]),
    ],
    ids=[
        "noise",
        "joins",
        "touches",
        "on a row",
        "slow",
        "and back",
        "jumps",
        "after a long tie",
        "from a tie",
    ],
)
def test_a_rival_makes_a_switch_only_where_it_overtakes(rival, expected):
    found = tui_dp.vary(paying(lambda x: 1, rival), "x", (0, 1))
    assert places(found) == pytest.approx(expected, abs=1e-6)


def test_two_switches_close_together_are_both_found():
    prizes = paying(lambda x: 1, lambda x: 1 + x - 0.41231, lambda x: 1 + 2 * x - 0.82463)
    assert places(tui_dp.vary(prizes, "x", (0, 1))) == pytest.approx([0.41231, 0.41232], abs=1e-7)


def test_states_that_switch_at_one_value_make_one_switch():
    (switch,) = tui_dp.vary(tui_dp.load("gambler", goal=8), "win_probability", (0.1, 0.8)).switches
    assert switch.at == pytest.approx(0.5, abs=1e-7) and len(switch.states) > 1


def test_a_state_that_no_episode_reaches_does_not_count():
    def build(x: float = 0.0):
        P = [[[(1.0, state, pay, True)] for pay in (1, x * state)] for state in range(2)]
        return Environment(MDP.from_table(P), start=0)

    assert places(tui_dp.vary(build, "x", (0, 2))) == []


def test_whole_numbers_are_searched_and_changed_states_are_matched_by_name():
    def road(length=3):
        def outcomes(place, action):
            if action == "stop":
                return [(1, place, 0.5**20.5, True)]
            return [(1, min(place + 1, length - 1), place == length - 1, place == length - 1)]

        mdp = MDP.explore(list(reversed(range(length))), ["stop", "go"], outcomes)
        return Environment(mdp, start=0, gamma=0.5)

    # A prize 21 steps away is the first that is worth less than stopping.
    first, second = tui_dp.vary(road, "length", (2, 23), points=3).switches
    assert (first.low, first.at, first.changes) == (21, 22, [(0, "go", "stop")])
    assert (second.at, second.changes) == (23, [(1, "go", "stop")])


def test_a_large_model_switches_where_separate_solves_differ():
    env = tui_dp.load("frozen-lake", size=13, holes=0.1, seed=1)
    found = tui_dp.vary(env, "gamma", (0.8, 0.95), points=3)
    assert found.switches
    for switch in found.switches:
        before, after = (tui_dp.solve(env, switch.at + by).best_actions for by in (-1e-6, 1e-6))
        assert switch.states == [
            s for s in range(169) if before[s] and not {*before[s]} & {*after[s]}
        ]


def test_past_the_limit_switches_are_only_bracketed():
    env = tui_dp.load("four-by-three", edition=3)
    found = tui_dp.vary(env, "step_reward", (-2, 0), max_solves=6)
    assert found.reached_limit and found.extra_solves <= 6 and not found.switches[-1].located
    for at in FOUR_BY_THREE:
        assert any(switch.low - 1e-6 <= at <= switch.high + 1e-6 for switch in found.switches)


def switches_in(q_tables):
    """A plain scan of tables by value: where a state loses the last action that had stayed best."""
    found, kept = [], None
    for value, q in q_tables:
        best = [set(np.flatnonzero(row >= row.max() - 1e-9)) for row in q]
        kept = [old & new for old, new in zip(kept or best, best, strict=True)]
        if lost := [state for state, actions in enumerate(kept) if not actions]:
            found.append((value, lost))
        kept = [old or new for old, new in zip(kept, best, strict=True)]
    return found


@pytest.mark.parametrize("seed", range(6))
def test_every_switch_over_horizons_is_found_as_by_plain_backward_induction(seed):
    # Sure moves make cycles, so the best first action keeps changing. Whole rewards make ties.
    dice, gamma = np.random.default_rng(seed), [1, 1, 0.5][seed % 3]
    ring = np.arange(12)[:, None] + 1
    moves = (ring + 3 * dice.integers(4, size=(12, 3))) % 12
    R, values = dice.integers(9, size=(12, 3)).astype(float), dice.integers(30, size=12) * 1.0
    mdp, tables = MDP.from_arrays(np.eye(12)[moves], R), []
    found = tui_dp.vary(
        mdp, "horizon", (2, 150), gamma, points=4, max_solves=0, initial_values=values
    )
    for horizon in range(1, 151):
        tables.append((horizon, R + gamma * values[moves]))
        values = tables[-1][1].max(axis=1)
    assert [(switch.at, switch.states) for switch in found.switches] == switches_in(tables[1:])
    assert found.complete and all(switch.low == switch.at - 1 for switch in found.switches)
    assert found.rows[-1].start_value == pytest.approx(values[0])


@pytest.mark.parametrize(
    "options", [{}, {"initial_values": 2}, {"policy": "uniform"}, {"sweeps": 2}]
)
@pytest.mark.parametrize("source", ["FrozenLake-v1", "four-by-three"])
def test_a_row_for_a_horizon_has_the_figures_of_a_separate_solve(source, options):
    for row in tui_dp.vary(source, "horizon", [130, 3, 9], **options).rows:
        alone = tui_dp.solve(source, horizon=row.value, **options)
        assert (row.start_value, row.sweeps) == (alone.start_value, alone.sweeps)
        assert row.success_probability == alone.success_probability
        assert row.policy.tolist() == alone.policy.tolist()


def test_a_models_own_horizon_is_refused_past_the_limit():
    def timed(horizon: int = 1):
        return Environment(river_swim(), horizon=horizon)

    with pytest.raises(InputError, match="2,000,000 is too long"):
        tui_dp.vary(timed, "horizon", (1, 2_000_000))


def odd_pays(n: int = 1):
    if n % 50 in (1, 2, 4):
        raise InputError("no such model.")
    return MDP.from_table([[[(1.0, 0, pay, True)] for pay in (0.5, n % 2)]])


def test_every_whole_number_is_tried_even_between_two_that_are_refused():
    found = tui_dp.vary(odd_pays, "n", (1, 205), points=5)
    answered = {n for n in range(1, 206) if n % 50 not in (1, 2, 4)}
    assert places(found) == sorted(n for n in answered if n - 1 in answered)
    assert found.complete and not found.reached_limit


def test_a_search_that_skips_values_is_not_complete():
    assert not tui_dp.vary(odd_pays, "n", (5, 45), points=3, max_solves=37).complete
    assert tui_dp.vary(odd_pays, "n", (5, 45), points=3, max_solves=38).complete
    assert not tui_dp.vary(odd_pays, "n", [5, 7]).complete
    assert tui_dp.vary(odd_pays, "n", [5, 7, 6]).complete
    spike = paying(lambda x: 1, lambda x: 2 * (0.1234 < x < 0.1235))
    assert not tui_dp.vary(spike, "x", (0, 1)).complete


def test_the_slider_says_that_it_searched_all_only_if_it_did():
    def last_survey(high):
        *_, survey = search_range(
            lambda n: (Environment(paying(lambda x: 0.5, lambda x: x % 2)(n)), None),
            Scale(1, high, whole=True),
            lambda env: Method.of(None),
        )
        return survey, draw_strip(Strip("n", 1, None, False, survey), 150, 3).text()

    survey, strip = last_survey(201)
    assert len(survey.switches) == 200 and "searched every whole number" in strip
    assert "there may be more" in last_survey(200_001)[1]


def test_a_watcher_can_cancel():
    def cancel(task, done):
        raise KeyboardInterrupt

    with watching(cancel), pytest.raises(KeyboardInterrupt):
        tui_dp.vary(paying(lambda x: x), "x", (0, 1))


def test_a_model_that_cannot_be_built_again_is_refused():
    env = tui_dp.load("four-by-three")
    with pytest.raises(InputError, match="no longer what"):
        tui_dp.vary(replace(env, gamma=0.5), "slip", (0, 1))
    with pytest.raises(InputError, match="only gamma"):
        tui_dp.vary(env.mdp, "slip", (0, 1))


def test_a_model_with_long_rows_switches_where_dense_policy_iteration_says():
    random, count = np.random.default_rng(3), 200
    P = random.dirichlet(np.full(count, 0.05), (count, 3)) + 1e-9
    P /= P.sum(axis=2, keepdims=True)
    R, states = random.random((count, 3)), np.arange(count)
    P[:, 2], R[:, 2] = P[:, 1], R[:, 1]  # a tie in every state, which is no switch

    def policy(gamma):
        actions = np.zeros(count, int)
        for _ in range(6):
            values = np.linalg.solve(np.eye(count) - gamma * P[states, actions], R[states, actions])
            actions = (R + gamma * P @ values)[:, :2].argmax(axis=1)
        return actions

    found = tui_dp.vary(tui_dp.MDP.from_arrays(P, R), "gamma", (0.5, 0.95), points=10)
    before = policy(0.5)
    for switch in found.switches:
        assert (policy(switch.at - 1e-6) == before).all()
        after = policy(switch.at + 1e-6)
        assert np.flatnonzero(after != before).tolist() == switch.states
        before = after
    assert len(found.switches) > 2 and (before == policy(0.95)).all()
