"""A step limit too long to walk through. The expected figures are closed forms."""

import math

import numpy as np
import pytest

import tui_dp
from tui_dp import MDP, Environment
from tui_dp.results import odds
from tui_dp.views.rollouts import odds_line

BILLION = 10**9


def solved(table, limit=BILLION, gamma=0.9, **options):
    return tui_dp.solve(Environment(MDP.from_table(table), step_limit=limit, **options), gamma)


def ring(size, reward, stay=0.0):
    return {
        state: {"on": [(1 - stay, (state + 1) % size, reward(state)), (stay, state, reward(state))]}
        for state in range(size)
    }


def test_a_walled_off_goal_costs_a_billion_and_its_episode_is_stopped(cli, tmp_path):
    (tmp_path / "map.yaml").write_text(f"gamma: 0.9\nstep_limit: {BILLION}\nmap: |\n  S.#G\n")
    assert "expected return -1000000000" in cli("solve", "map.yaml").out
    result = cli("rollout", "map.yaml", "--episodes", 100, "--json").json
    assert (result["expected_return"], result["endings"]) == (-BILLION, {"loop": 100})


@pytest.mark.parametrize("size", [3, 2003])
def test_a_cycle_pays_once_for_each_lap_that_is_begun(size):
    solution = solved(ring(size, lambda state: 7 * (state == 0)))
    assert solution.odds.expected_return == 7 * math.ceil(BILLION / size)


def test_a_rare_ending_has_the_chance_of_a_geometric_law():
    solution = solved({0: {0: [(1 - 1e-9, 0, -1), (1e-9, 0, -1, True)]}})
    chance = -math.expm1(BILLION * math.log1p(-1e-9))
    assert solution.odds.ending == pytest.approx(chance, rel=1e-12)
    assert solution.odds.expected_return == pytest.approx(-chance / 1e-9, rel=1e-12)


def test_a_large_model_that_may_end_or_be_trapped_has_its_odds():
    size, table = 2000, ring(2000, lambda state: -2, stay=0.5)
    table[size] = {"on": [(0.25, 0, 0), (0.25, size, 100, True), (0.5, size, 0)]}
    solution = solved(table, start=size)
    # Either way has chance 1/2, and is taken after 2 steps on average.
    assert solution.odds.ending == pytest.approx(0.5)
    assert solution.odds.expected_return == pytest.approx(50 - (BILLION - 2), abs=1e-3)


def test_a_large_model_that_mixes_pays_its_average_and_its_head_start():
    size = 2000
    table = {s: {0: [(0.5, (2 * s + k) % size, s % 2) for k in (0, 1)]} for s in range(size)}
    # The start is even, and every later state is odd on the toss of a coin.
    assert solved(table).odds.expected_return == pytest.approx((BILLION - 1) / 2, abs=1e-3)


def test_the_best_chance_takes_the_slow_sure_way():
    slow = [(1 - 1e-6, 0, 0), (0.9e-6, "won", 1), (0.1e-6, "lost", 0)]
    table = {0: {"quick": [(0.5, "won", 1), (0.5, "lost", 0)], "slow": slow}, "won": {}, "lost": {}}
    found = solved(table, success=lambda state, reward: state == "won").odds
    assert (found.success, found.best_success) == pytest.approx((0.5, 0.9), rel=1e-9)


def test_a_figure_that_cannot_be_had_quickly_is_left_out(monkeypatch):
    monkeypatch.setattr(odds, "PATIENT_WORK", 0)
    table = ring(2000, lambda state: -1, stay=0.5)
    table[0] = {"on": [(1 - 1e-6, 1, -1), (1e-6, 0, -1, True)]}
    found = solved(table).odds
    assert np.isnan([found.success, found.ending, found.expected_return]).all()
    assert odds_line(found) == "the odds within 1,000,000,000 steps would take too long to work out"


def test_episodes_that_would_take_ages_are_given_up_ever_sooner(monkeypatch):
    monkeypatch.setattr("tui_dp.results.rollout.PATIENCE", 990)
    episodes = solved({0: {0: [(1 - 1e-12, 0, -1), (1e-12, 0, -1, True)]}}).rollout(12)
    assert {episode.outcome for episode in episodes} == {"gave up"}
    assert [episode.steps for episode in episodes] == [1000] * 10 + [10] * 2
