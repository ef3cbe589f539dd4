"""One judge: what passes as a rough end, and that nothing but the results has a say."""

import random
from functools import cache
from itertools import product
from pathlib import Path

import numpy as np
import pytest

import tui_dp
from tui_dp.homework.judging.in_the_app import RunJudge
from tui_dp.session.session import Session
from tui_dp.solvers.method import Method

LAKE = "FrozenLake-v1"
load = cache(tui_dp.load)

HELPERS = """
import time
import numpy as np

def q(P, V, s, a, gamma):
    return sum(p * ({term}) for p, t, r, done in P[s][a])

def sweep(P, V, gamma, actions):
    old = V.copy()
    for s in {states}:
        V[s] = max(q(P, {read}, s, a, gamma) for a in actions(s))
    return np.abs(V - old).max()

def greedy(P, V, gamma):
    return np.array([np.argmax([q(P, V, s, a, gamma) for a in P[s]]) for s in P])
"""
VALUE_ITERATION = """
def value_iteration(P, gamma{parameter}):
    {extra}
    V = np.zeros(len(P))
    while True:
        change = sweep(P, V, gamma, P.get)
        {show}
        if change < {threshold}:
            return V, greedy(P, V, gamma)
"""
POLICY_ITERATION = """
def policy_iteration(P, gamma{parameter}):
    {extra}
    V, policy = np.zeros(len(P)), {first}
    while True:
        V = {start}
        while sweep(P, V, gamma, lambda s: [policy[s]]) >= {threshold}:
            pass
        {show}
        old, policy = policy, greedy(P, V, gamma)
        if (old == policy).all():
            return V, policy
"""
MIXING = "sum(c * q(P, V, s, a, gamma) for a, c in enumerate(actions[s]))"
RIGHT_TERM = "r + gamma * V[t] * (not done)"


def written(text, theta=1e-4, as_parameter=False, yields=False, in_place=True, **changes):
    shown = "V" if text is VALUE_ITERATION else "V, policy"
    parts = {
        "parameter": f", theta={theta}" if as_parameter else "",
        "threshold": "theta" if as_parameter else theta,
        "show": f"yield {shown}" if yields else "",
        "read": "V" if in_place else "old",
        "term": RIGHT_TERM,
        "states": "P",
        "start": "V",
        "first": "np.zeros(len(P), int)",
        "extra": "",
    }
    return (HELPERS + text).format(**parts | changes)


def function_of(source):
    names = {}
    path = Path(f"homework_{abs(hash(source))}.py").absolute()
    path.write_text(source)
    exec(compile(source, str(path), "exec"), names)
    return names.get("value_iteration") or names["policy_iteration"]


def passes(source, gamma, env=LAKE, **options):
    """The verdict, on which `check` and `solve` must agree."""
    env, function = load(env) if isinstance(env, str) else env, function_of(source)
    verdict = tui_dp.check(env, gamma=gamma, algorithm=function, **options)
    assert tui_dp.solve(env, gamma, function, **options).stop.failed != verdict.right
    return verdict


STYLES = list(product([False, True], repeat=3))  # as a parameter, with a yield, in place


@pytest.mark.parametrize("theta", [1e-3, 1e-4])
@pytest.mark.parametrize(
    ("text", "changes"),
    [
        (VALUE_ITERATION, {}),
        (VALUE_ITERATION, {"states": "reversed(P)"}),
        (POLICY_ITERATION, {}),
        (POLICY_ITERATION, {"start": "0 * V"}),
    ],
    ids=["values", "backwards", "policies", "from zeros"],
)
def test_ordinary_right_homework_passes(text, changes, theta):
    for style in STYLES:
        verdict = passes(written(text, theta, *style, **changes), 0.9)
        assert verdict.right, f"{style}: {verdict}"


@pytest.mark.parametrize(
    ("term", "theta", "as_parameter"),
    [
        ("r + 0.9 * V[t]", 1e-8, False),
        ("gamma * (r + V[t])", 0.01, True),  # a known mistake, within its own threshold
        ("r + gamma * V[t] + 2e-4 * (not done)", 1e-8, False),  # an unknown one, and slight
        ("0.998 * r + gamma * V[t]", 1e-3, False),
    ],
)
@pytest.mark.parametrize("yields", [False, True])
def test_a_wrong_backup_is_not_taken_for_a_rough_end(term, theta, as_parameter, yields):
    source = written(VALUE_ITERATION, theta, as_parameter, yields, term=term)
    assert not passes(source.replace("V, greedy(P, V, gamma)", "V"), 0.99)


@pytest.mark.parametrize(
    ("seed", "theta", "gamma"), [(0, 1e-3, 0.99), (1, 1e-4, 0.9), (2, 1e-4, 0.99)]
)
def test_unseen_policy_iteration_passes_from_a_random_policy_by_any_name(seed, theta, gamma):
    first = f"np.random.default_rng({seed}).integers(4, size=len(P))"
    source = written(POLICY_ITERATION, theta, first=first)
    assert passes(source, gamma)
    assert passes(source.replace("policy_iteration", "value_iteration"), gamma)


@pytest.mark.parametrize("term", ["0.997 * (r + gamma * V[t])", "r + gamma * V[t] + 2e-5"])
@pytest.mark.parametrize("threshold", ["1e-10", "tol"])
def test_a_threshold_parameter_excuses_no_wrong_backup(term, threshold):
    source = written(VALUE_ITERATION, parameter=", tol=0.01", threshold=threshold, term=term)
    verdict = passes(source, 0.99)
    assert not verdict.right and "can be improved" not in str(verdict)


def test_a_rough_end_passes_on_a_model_of_costs():
    first = "np.random.default_rng(1).integers(4, size=len(P))"
    lake = load(LAKE).mdp
    env = tui_dp.Environment(lake.paying(-lake.table.reward), costs=True)
    source = written(POLICY_ITERATION, 1e-4, first=first)
    assert passes(source.replace("iteration(P,", 'iteration(P: "rewards",'), 0.99, env)


@pytest.mark.parametrize(("stay", "gamma"), [(-1e-5, 1), (1e-7 - 1e-5, 1 - 1e-7)])
def test_near_values_excuse_no_great_loss(stay, gamma):
    env = tui_dp.MDP.from_table([[[(1, 0, stay, False)], [(1, 0, 1, True)]]])
    result = {"values": np.array([1.00009]), "policy": np.array([0])}
    assert not tui_dp.check(env, gamma=gamma, algorithm=lambda P: result)


def test_an_unseen_q_table_passes_if_it_is_swept_in_place():
    def q_iteration(P, gamma):
        Q, change = np.zeros((len(P), 4)), 1
        while change >= 1e-3:
            old = Q.copy()
            for s, a in product(P, range(4)):
                Q[s, a] = sum(p * (r + gamma * Q[t].max()) for p, t, r, _ in P[s][a])
            change = np.abs(Q - old).max()
        return Q

    assert tui_dp.check(load(LAKE), gamma=0.9, algorithm=q_iteration)


@pytest.mark.parametrize(
    "changes",
    [{"start": "np.random.default_rng(0).random(len(P))"}, {"states": "np.random.permutation(16)"}],
    ids=["start", "order"],
)
@pytest.mark.parametrize("term", [RIGHT_TERM, f"{RIGHT_TERM} + 2e-5"])
def test_rough_evaluations_may_start_anywhere_and_take_any_order(changes, term):
    source = written(POLICY_ITERATION, term=term, **changes).replace(
        "lambda s: [policy[s]]", "policy"
    )
    assert passes(source.replace("in actions(s)", "in [actions[s]]"), 0.99).right == (
        term == RIGHT_TERM
    )


def test_rough_policy_iteration_passes_from_a_policy_of_random_chances():
    source = written(POLICY_ITERATION, first="np.random.default_rng(0).dirichlet([1] * 4, len(P))")
    source = source.replace("max(q(P, V, s, a, gamma) for a in actions(s))", MIXING)
    source = source.replace("lambda s: [policy[s]]", "policy")
    assert passes(
        source.replace("policy, greedy(P, V, gamma)", "policy, np.eye(4)[greedy(P, V, gamma)]"),
        0.99,
    )


def test_an_ordinary_threshold_passes_where_it_cannot_see_a_slight_loss():
    verdict = passes(written(VALUE_ITERATION, 1e-3), 0.9, "FrozenLake8x8-v1")
    assert verdict.right and "less than the best" in str(verdict)


def test_a_rough_end_with_a_worse_policy_is_told_what_that_costs():
    source = written(POLICY_ITERATION, 0.01, True, in_place=False, start="0 * V")
    verdict = passes(source, 0.9)
    assert not verdict.right
    assert "too soon" in str(verdict) and "less than the best" in str(verdict)


def test_theta_and_tolerance_allow_a_rougher_end():
    source = written(VALUE_ITERATION, 0.02)
    assert passes(source, 0.9).difference.kind == "stop"
    assert passes(source, 0.9, theta=0.02)
    assert passes(source, 0.9, tolerance=0.2)


def test_ties_that_go_round_in_circles_fail():
    env = tui_dp.load(LAKE, is_slippery=False)
    assert "circles" in str(verdict := passes(written(VALUE_ITERATION), 1, env))
    assert not verdict.right


@pytest.mark.parametrize("huge", [-1e9, 1e15])
@pytest.mark.parametrize("yields", [False, True])
def test_a_huge_value_excuses_no_function_elsewhere(huge, yields):
    stay, leave = [(1.0, 0, 1.0, False)], [(1.0, 2, -abs(huge), True)]
    table = [[stay, leave], [[(1.0, 2, huge, True)]] * 2, []]
    env = tui_dp.Environment(tui_dp.MDP.from_table(table))
    assert passes(written(VALUE_ITERATION, yields=yields), 0.9, env)
    for term in ("r + 0.95 * V[t] * (not done)", "r + 0.897 * V[t] * (not done)"):
        assert not passes(written(VALUE_ITERATION, yields=yields, term=term), 0.9, env)


def test_a_wrong_q_table_beside_right_values_fails_in_solve_too():
    source = written(VALUE_ITERATION, 1e-12).replace(
        "V, greedy(P, V, gamma)", "{'values': V, 'q': np.ones((16, 4)) / 2}"
    )
    assert not passes(source, 0.9)


@pytest.mark.parametrize(("theta", "is_right"), [(1e-3, True), (0.05, False)])
def test_the_app_ends_a_run_as_the_judge_says(theta, is_right):
    function = function_of(written(VALUE_ITERATION, theta, yields=True))
    session = Session(load(LAKE), 0.9, Method.of(function), judge_for=RunJudge)
    session.go(1000)
    snapshot = session.timeline().scene
    assert (snapshot.findings.judgement.right, snapshot.step.stop.failed) == (
        is_right,
        not is_right,
    )


HARMLESS = [
    "time.sleep(0.001)",
    "time.sleep(0 * 0.1)",
    "unused = 0.1",
    "theta_unused, tol = 0.05, 10**-2",
    "print('starting', 0.09, abs(-1))",
]


@pytest.mark.parametrize(
    ("text", "options", "is_right"),
    [
        (VALUE_ITERATION, {"theta": 1e-3}, True),
        (POLICY_ITERATION, {"theta": 1e-4}, True),
        (VALUE_ITERATION, {"theta": 0.05}, False),
        (VALUE_ITERATION, {"term": "r + 0.88 * V[t]"}, False),
        (POLICY_ITERATION, {"term": "r + gamma * gamma * V[t]"}, False),
    ],
    ids=["values", "policies", "too soon", "gamma", "squared gamma"],
)
def test_harmless_lines_change_no_verdict(text, options, is_right, tmp_path):
    draw = random.Random(str(options))
    plain = written(text, yields=(yields := draw.random() < 0.5), **options)
    verdict = passes(plain, 0.9)
    assert verdict.right == is_right
    for in_a_file in (True, False, False):
        padded = written(text, yields=yields, extra="; ".join(draw.sample(HARMLESS, 3)), **options)
        (path := tmp_path / "mine.py").write_text(padded)
        given = str(path) if in_a_file else function_of(padded)
        assert str(tui_dp.check(load(LAKE), gamma=0.9, algorithm=given)) == str(verdict)


def test_zeros_are_no_rough_end_however_small_the_rewards():
    env = tui_dp.Environment(tui_dp.MDP.from_table([[[(1.0, 0, 1e-4, False)]]]))
    assert not tui_dp.check(env, gamma=0.9, algorithm=lambda P, theta=1e-3: {"V": np.zeros(1)})
