"""The search for loops that pay tells gaining, even and losing loops apart, in few solves."""

import random
from unittest.mock import Mock

import numpy as np
import pytest
from scipy.optimize import linprog

import tui_dp
from tui_dp import MDP, InputError
from tui_dp.solvers import linear
from tui_dp.solvers.criteria import paying_loops
from tui_dp.solvers.criteria.loops import UnboundedError, analyse

FEW_SOLVES = 25  # A solve for each state would be hundreds.


def best_mean_reward(table):
    """A linear program over how often each choice is made in the long run."""
    choices = [(state, each) for state, row in enumerate(table) for each in row.values()]
    flow = np.zeros((len(table) + 1, len(choices)))
    flow[-1] = 1
    for column, (state, outcomes) in enumerate(choices):
        flow[state, column] += 1
        for chance, target, _, ends in outcomes:
            flow[target, column] -= chance * (not ends)
    costs = [-sum(p * r for p, _, r, _ in outcomes) for _, outcomes in choices]
    program = linprog(costs, A_eq=flow, b_eq=np.eye(len(flow))[-1])
    return -program.fun if program.success else -np.inf


def verdict(table):
    try:
        loops = analyse(MDP.from_table(table))
    except UnboundedError:
        return "gains"
    return "even" if loops.cancelling.any() else "loses"


def random_moves(dice):
    """Moves to near states or to any, with rewards that are mostly differences of height."""
    size, width, reach = dice.randint(2, 40), dice.choice([1, 2, 3]), dice.choice([1, 2, 40])
    height = [dice.uniform(-5, 5) for _ in range(size)]

    def outcomes(state):
        weights = [dice.randint(1, 5) for _ in range(dice.randint(1, width))]
        targets = [(state + dice.choice([-1, 1]) * dice.randint(1, reach)) % size for _ in weights]
        extra = dice.uniform(-1, 1)
        return [
            (weight / sum(weights), target, height[target] - height[state] + extra, False)
            for weight, target in zip(weights, targets, strict=True)
        ]

    return [{a: outcomes(state) for a in range(dice.randint(1, 3))} for state in range(size)]


def with_bonus(table, bonus):
    return [
        {a: [(p, to, r + bonus, ends) for p, to, r, ends in each] for a, each in row.items()}
        for row in table
    ]


@pytest.mark.parametrize("seed", range(60))
def test_a_loop_gains_or_loses_as_a_linear_program_says(seed):
    table = random_moves(random.Random(seed))
    mean = best_mean_reward(table)
    for gap in (0.1, 1e-5):
        assert verdict(with_bonus(table, gap - mean)) == "gains"
        assert verdict(with_bonus(table, -gap - mean)) == "loses"


def corridor(length, width, slip, pay, order):
    """`pay(x, to)` is the reward for a step between columns. The last column has a way out."""
    cells = [(x, y) for x in range(length) for y in range(width)]
    if order == "backwards":
        cells.reverse()
    if order == "shuffled":
        random.Random(0).shuffle(cells)
    number = {cell: state for state, cell in enumerate(cells)}
    ways = [(1, 0), (0, 1), (-1, 0), (0, -1)] if width > 1 else [(1, 0), (-1, 0)]

    def outcomes(x, y, action):
        turns = [(1 - slip, 0), (slip / 2, 1), (slip / 2, -1)] if slip else [(1, 0)]
        for chance, turn in turns:
            dx, dy = ways[(action + turn) % len(ways)]
            to = (x + dx, y + dy) if (x + dx, y + dy) in number else (x, y)
            yield chance, number[to], pay(x, to[0]), False

    table = [{a: list(outcomes(x, y, a)) for a in range(len(ways))} for x, y in cells]
    table[number[length - 1, 0]][len(ways)] = [(1, 0, 0, True)]
    return table


every_corridor = pytest.mark.parametrize(("width", "slip"), [(1, 0), (1, 0.2), (3, 0), (3, 0.2)])


@every_corridor
@pytest.mark.parametrize("order", ["forwards", "backwards", "shuffled"])
@pytest.mark.parametrize("rewards", ["one", "many"])
def test_a_long_corridor_takes_few_solves(width, slip, order, rewards, monkeypatch):
    height = np.cumsum(np.random.default_rng(1).normal(size=700))
    if rewards == "one":
        height = np.arange(700) > 696
    table = corridor(700, width, slip, lambda x, to: float(height[to]) - height[x] - 1e-4, order)
    monkeypatch.setattr(linear, "evaluate", solve := Mock(wraps=linear.evaluate))
    assert verdict(table) == "loses"  # The heights cancel on any loop, and the costs remain.
    assert solve.call_count <= FEW_SOLVES


@every_corridor
@pytest.mark.parametrize("seed", range(4))
def test_rounding_does_not_make_even_loops_gain(width, slip, seed):
    height = np.cumsum(np.random.default_rng(seed).normal(size=700))
    table = corridor(700, width, slip, lambda x, to: height[to] - height[x], "shuffled")
    assert verdict(table) == "even"


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", [7, 10, 17, 21, 27])
@pytest.mark.parametrize(("bonus", "expected"), [(0, "even"), (1e-9, "gains")])
def test_a_loop_is_weighed_before_it_is_said_to_gain(seed, bonus, expected):
    """With so little slip, a round closes loops that very seldom pass the choice that gains."""
    height = np.cumsum(np.random.default_rng(seed).normal(size=700))
    table = corridor(700, 3, 0.02, lambda x, to: height[to] - height[x] + bonus, "shuffled")
    assert verdict(table) == expected


def test_a_prize_too_rare_for_floating_point_still_gains():
    table = [
        {0: [(0.9, max(s - 1, 0), 0, False), (0.1, min(s + 1, 499), float(s == 499), False)]}
        for s in range(500)
    ]
    assert verdict(table) == "gains"


def wells(runs, slip, pay):
    """A line that drifts left and right by turns, for runs of these lengths, with free exits."""
    rightward = [1 - slip if i % 2 else slip for i, run in enumerate(runs) for _ in range(run)]

    def outcomes(x):
        moves = (rightward[x], min(x + 1, len(rightward) - 1)), (1 - rightward[x], max(x - 1, 0))
        return [(chance, to, float(pay(x, to)), False) for chance, to in moves]

    return [{0: outcomes(x), 1: [(1, 0, 0, True)]} for x in range(len(rightward))]


@pytest.fixture
def few_rounds(monkeypatch):
    """A search that goes round in circles then fails, with StopIteration, and does not hang."""
    monkeypatch.setattr(paying_loops, "report", Mock(side_effect=range(600)))


@pytest.mark.parametrize(
    ("runs", "slip", "pay"),
    [
        ([123, 22, 305, 234], 1 / 8, lambda x, to: to % 2 - x % 2 + 0.5),
        ([38, 49, 12], 2**-20, lambda x, to: to % 7 - x % 7 + 2**-7),
        ([349, 296, 451, 238], 1 / 8, lambda x, to: x - to + 2**-7),
    ],
)
def test_a_loop_too_long_to_sum_still_gains(runs, slip, pay, few_rounds):
    assert verdict(wells(runs, slip, pay)) == "gains"


def test_a_choice_does_not_gain_over_itself(few_rounds):
    table = wells([16, 784], 1 / 8, lambda x, to: (to == 400) - (x == 400))
    assert max(tui_dp.solve(MDP.from_table(table), 1).values) == pytest.approx(1)


@pytest.mark.parametrize("seed", [20, 23, 31])
def test_ties_among_huge_values_do_not_hide_one_small_bonus(seed, few_rounds):
    height = np.cumsum(np.random.default_rng(seed).normal(size=100))
    height[12:88] = height[12]

    def pay(x, to):
        return height[to] - height[x] + (x == 20) / 1e4

    assert verdict(corridor(100, 1, 0.001, pay, "shuffled")) == "gains"


@pytest.mark.parametrize("seed", [1948, 2361, 3418])
def test_a_switch_that_lowers_its_own_value_is_not_tried_for_ever(seed, few_rounds):
    dice = np.random.default_rng(seed)
    height = np.round(2 * np.cumsum(dice.normal(size=400)))

    def outcomes(x):
        moves = zip([1 - 1e-6, 5e-7, 5e-7], (x + dice.integers(-3, 4, 3)).clip(0, 399), strict=True)
        return [(chance, int(to), height[to] - height[x], False) for chance, to in moves]

    table = [{a: outcomes(x) for a in range(dice.integers(1, 4))} for x in range(400)]
    assert verdict(table) != "gains"


@pytest.mark.parametrize(("prize", "expected"), [(1000, "gains"), (999, "even"), (998, "loses")])
def test_one_prize_decides_a_long_ring(prize, expected, monkeypatch):
    table = [{0: [(1, (s + 1) % 1000, prize if s == 400 else -1, False)]} for s in range(1000)]
    monkeypatch.setattr(linear, "evaluate", solve := Mock(wraps=linear.evaluate))
    assert verdict(table) == expected
    assert solve.call_count <= FEW_SOLVES
    if expected == "gains":
        with pytest.raises(InputError, match="state 400 can collect"):
            tui_dp.solve(MDP.from_table(table), 1)
