"""Average reward on models whose answers are known."""

from itertools import islice, pairwise

import numpy as np
import pytest

import tui_dp
from tui_dp import MDP, InputError
from tui_dp.solvers.method import Method
from tui_dp.solvers.run import Run

each_algorithm = pytest.mark.parametrize("algorithm", ["auto", "vi", "pi"])
CYCLE = MDP.from_arrays([[[0, 1]], [[1, 0]]], [[0], [2]])
ISLANDS = MDP.from_arrays([[[1, 0]], [[0, 1]]], [[1], [2]]).named(["west", "east"])


def sure(*states):
    """A model from each state's (next state, reward) pairs. A next state of None ends."""
    return MDP.from_table(
        [[[(1, to or 0, reward, to is None)] for to, reward in moves] for moves in states]
    )


@each_algorithm
def test_putermans_shop(algorithm):
    solution = tui_dp.solve(tui_dp.load("inventory"), algorithm=algorithm, average=True)
    assert solution.converged and solution.gain == pytest.approx(2.20454545, abs=2e-8)
    assert solution.policy.tolist() == [3, 0, 0, 0]
    assert solution.values == pytest.approx([0, 3.72727273, 7.54545455, 10], abs=2e-8)
    shares = [0.30681818, 0.31818182, 0.27272727, 0.10227273]
    assert solution.long_run == pytest.approx(shares, abs=1e-8)


@each_algorithm
@pytest.mark.parametrize(("name", "gain"), [("forest", 3.24), ("river-swim", 0.25717346)])
def test_the_gains_of_the_course_models(name, gain, algorithm):
    solution = tui_dp.solve(tui_dp.load(name), algorithm=algorithm, average=True)
    assert solution.converged and solution.gain == pytest.approx(gain, abs=2e-8)


@pytest.mark.parametrize("algorithm", ["auto", "vi", "pi", "policy-evaluation"])
def test_a_cycle_converges(algorithm):
    solution = tui_dp.solve(CYCLE, algorithm=algorithm, average=True)
    assert solution.converged and solution.gain == pytest.approx(1)
    assert solution.values == pytest.approx([0, 1])
    assert solution.long_run == pytest.approx([0.5, 0.5])


@each_algorithm
def test_two_islands_are_refused_and_named(algorithm):
    with pytest.raises(InputError, match="2 a step from state 'east', but 1 from state 'west'"):
        tui_dp.solve(ISLANDS, algorithm=algorithm, average=True)


def test_islands_of_costs_are_refused_in_costs():
    with pytest.raises(InputError, match=r"average cost .* 1 a step from state 'west', but 2 from"):
        tui_dp.solve(ISLANDS.as_costs(), average=True)


def test_gains_that_differ_in_the_ninth_digit_are_told_apart():
    with pytest.raises(InputError, match=r"1\.00000001 a step from state 1, but 1 from"):
        tui_dp.solve(sure([(0, 1)], [(1, 1 + 1e-8)]), average=True)


def test_the_first_sweeps_are_those_of_the_textbook():
    # By hand: a backup of zeros gives 0, 1, 4. The next gives 0.9, 3.6, 7.6.
    solution = tui_dp.solve(tui_dp.load("forest"), average=True, sweeps=2)
    assert solution.values == pytest.approx([0, 2.7, 6.7])
    assert solution.gain == pytest.approx((0.9 + 3.6) / 2)


@each_algorithm
def test_no_prize_is_worth_the_end_of_a_gain(algorithm):
    solution = tui_dp.solve(sure([(None, 1e9), (0, 1)]), algorithm=algorithm, average=True)
    assert (solution.converged, solution.gain, solution.policy.tolist()) == (True, 1, [1])


@each_algorithm
def test_an_ending_beats_a_loss_for_ever(algorithm):
    solution = tui_dp.solve(sure([(0, -1), (None, -50)]), algorithm=algorithm, average=True)
    assert solution.converged and solution.gain == pytest.approx(0, abs=1e-8)
    assert solution.policy.tolist() == [1]


@each_algorithm
def test_where_episodes_end_the_values_are_the_totals_and_the_policy_earns_them(algorithm):
    solution = tui_dp.solve(tui_dp.load("FrozenLake-v1"), algorithm=algorithm, average=True)
    assert solution.values[14] == pytest.approx(16 / 17 - 14 / 17, abs=1e-7)
    assert solution.long_run[15] == pytest.approx(14 / 17)


@each_algorithm
def test_the_policy_collects_a_bonus_that_ties_with_staying(algorithm):
    solution = tui_dp.solve(sure([(0, 1), (1, 5)], [(1, 1)]), algorithm=algorithm, average=True)
    assert solution.values == pytest.approx([0, -4]) and solution.policy[0] == 1


def test_policy_iteration_leaves_a_policy_with_two_classes():
    mdp = sure([(0, 1), (1, -100)], [(1, 2), (0, 0)])
    solution = tui_dp.solve(mdp, algorithm="pi", policy=[0, 0], average=True)
    assert (solution.gain, solution.policy.tolist()) == (2, [1, 0])


def test_a_tiny_chance_of_a_better_class_is_taken():
    table = [[[(1, 0, 1, False)], [(1 - 1e-13, 0, 0, False), (1e-13, 1, 0, False)]]]
    solution = tui_dp.solve(MDP.from_table([*table, [[(1, 1, 2, False)]]]), average=True)
    assert (solution.gain, solution.policy[0]) == (2, 1)


def test_a_long_ring_is_not_improved_one_state_at_a_time(monkeypatch):
    from tui_dp.solvers.fast import average

    size, rounds, gains_of = 400, [], average.gains_of
    monkeypatch.setattr(average, "gains_of", lambda chain: rounds.append(1) or gains_of(chain))
    ring = sure(*([((s + 1) % size, float(s == 0)), (s, 0.1 / size)] for s in range(size)))
    assert tui_dp.solve(ring, average=True).gain == pytest.approx(1 / size)
    assert len(rounds) < 20


@pytest.mark.parametrize(("size", "up"), [(700, 0.3), (700, 0.7)])
def test_two_wells_share_the_time_equally_and_one_well_geometrically(size, up):
    def moves(state):
        chance = 0.3 if state < size // 2 else up
        return [(chance, min(state + 1, size - 1), 1, 0), (1 - chance, max(state - 1, 0), 1, 0)]

    solution = tui_dp.solve(MDP.from_table([[moves(s)] for s in range(size)]), average=True)
    expected = 4 / 7 * (3 / 7) ** np.arange(3) / (2 if up > 0.5 else 1)
    assert solution.long_run[:3] == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("options", [{}, {"evaluation": 2}, {"update": "sync"}])
def test_a_run_goes_on_alike_from_any_of_its_steps(options):
    method = Method.of(None if options else "pi", average=True, **options)
    run = Run(method.problem(tui_dp.load("river-swim"), 1.0), method)
    steps = list(islice(run.steps(), 8))
    for step, following in pairwise(steps):
        again = next(run.after(step))
        assert (again.gain, again.values.tolist()) == (following.gain, following.values.tolist())


def test_a_run_in_which_only_the_end_moves_is_not_going_in_circles():
    table = [[[(0.5, 0, 1, False), (0.5, 0, 1, True)], [(1, 0, 0, False)]]]
    solution = tui_dp.solve(MDP.from_table(table), evaluation=1, average=True)
    assert solution.converged and solution.gain == pytest.approx(0, abs=1e-8)


def test_an_unbounded_model_is_told_of_the_average():
    with pytest.raises(InputError, match=r"unbounded.*--average"):
        tui_dp.solve(CYCLE, gamma=1)
