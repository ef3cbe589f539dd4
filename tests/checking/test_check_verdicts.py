"""No right answer fails, no wrong one passes, and a slip is seldom given a cause."""

import os

import numpy as np
import pytest

import tui_dp
from tui_dp.checking.check import checker_for

TRIES = int(os.environ.get("CHECK_TRIES", 8))
PROBLEMS = [
    ("FrozenLake-v1", 0.9), ("FrozenLake-v1", 0.99), ("FrozenLake8x8-v1", 0.95),
    ("CliffWalking-v1", 0.9), ("CliffWalking-v1", 1), ("Taxi-v4", 0.9), ("four-by-three", 1),
    ("corner-grid", 0.9), ("small-gridworld", 1), ("teleport-gridworld", 0.9),
    ("no-reverse-lake", 0.95), ("risky-shortcut", 1), ("wormhole", 0.95), ("Blackjack-v1", 1),
]  # fmt: skip


def loop(env, gamma, term=None, sweeps=10_000, theta=1e-13, in_place=False, over_actions=max):
    """A student's value iteration, with `term` for each outcome. It gives V and Q."""
    P, V = env.mdp.to_table(), [0.0] * env.mdp.n_states
    term = term or (lambda V, s, p, to, r, done: p * (r + gamma * V[to] * (not done)))

    def q(V, s):
        return {a: sum(term(V, s, *outcome) for outcome in P[s][a]) for a in P[s]}

    for _ in range(sweeps):
        old = list(V)
        for s in P:
            V[s] = over_actions(q(V if in_place else old, s).values() or [0])
        if max(abs(a - b) for a, b in zip(V, old, strict=True)) < theta:
            break
    Q = np.full((len(V), env.mdp.n_actions), -np.inf)
    for s in P:
        Q[s, list(P[s])] = list(q(V, s).values())
    return np.array(V), Q


@pytest.mark.parametrize(("name", "gamma"), PROBLEMS)
def test_right_answers_pass_and_damaged_ones_fail_with_no_cause(name, gamma):
    env, rng = tui_dp.load(name), np.random.default_rng(len(name))
    V, Q = loop(env, gamma, in_place=True)
    best = Q.max(axis=1, keepdims=True) - 1e-11 <= Q
    values, policies, q_tables = (
        checker_for(env, gamma=gamma, **{kind: "given"})[0]
        for kind in ("values", "policy", "q_values")
    )
    for digits in (3, 5, 12):
        assert values.verdict(V.round(digits)) and q_tables.verdict(Q.round(digits))
    assert values.verdict(loop(env, gamma, theta=1e-7)[0])
    assert policies.verdict(Q.argmax(axis=1))

    acting = np.flatnonzero(env.acting)
    deciding = [s for s in acting if (Q[s].max() - Q[s] > 1e-6).any()]
    explained = 0
    for turn in range(TRIES):
        count = [1, 1, 2, 3][turn % 4]
        damaged, states = V.copy(), rng.choice(acting, count, replace=False)
        damaged[states] += rng.choice([-1, 1], count) * rng.uniform(0.01, 0.5, count) * abs(V).max()
        on_values = values.verdict(damaged.round(4))
        assert np.flatnonzero(on_values.wrong).tolist() == sorted(states)
        policy, states = best.argmax(axis=1), rng.choice(deciding, count, replace=False)
        for state in states:
            policy[state] = rng.choice(np.flatnonzero(Q[state].max() - Q[state] > 1e-6))
        on_policy = policies.verdict(policy)
        assert np.flatnonzero(on_policy.wrong).tolist() == sorted(states)
        explained += bool(on_values.causes) + bool(on_policy.causes)
    assert explained < 0.02 * 2 * TRIES


LAKE = ("SFFFF", "FFHFF", "HFFFH", "FFFFG")


def last_only(values):
    return list(values)[-1]


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("own value", {"term": lambda V, s, p, to, r, done: p * (r + 0.9 * V[s])}),
        ("unweighted reward", {"term": lambda V, s, p, to, r, done: r + p * 0.9 * V[to]}),
        (
            "goal twice",
            {"term": lambda V, s, p, to, r, done: p * (r + 0.9 * (r if done else V[to]))},
        ),
        ("discounted reward", {"term": lambda V, s, p, to, r, done: p * 0.9 * (r + V[to])}),
        ("last action", {"over_actions": last_only}),
        ("sync sweeps", {"sweeps": 1}),
    ],
)
def test_mistakes_in_a_loop_on_a_lake(kind, options):
    env = tui_dp.load("FrozenLake-v1", desc=LAKE)
    V, _ = loop(env, 0.9, **options)
    assert tui_dp.check(env, values=V.round(6), gamma=0.9).causes[0].kind == kind


@pytest.mark.parametrize(
    ("kind", "kept"),
    [
        ("last outcome", lambda outcomes: outcomes[-1:]),
        ("first outcome", lambda outcomes: [(1, *outcomes[0][1:])]),
        (
            "overwritten outcome",
            lambda outcomes: list({each[1]: each for each in outcomes}.values()),
        ),
    ],
)
def test_outcomes_that_are_dropped(kind, kept):
    env = tui_dp.load("FrozenLake-v1", desc=LAKE)
    P, V = env.mdp.to_table(), np.zeros(20)
    for _ in range(300):
        V = [
            max(sum(p * (r + 0.9 * V[to]) for p, to, r, _ in kept(P[s][a])) for a in P[s])
            for s in P
        ]
    assert kind in [cause.kind for cause in tui_dp.check(env, values=V, gamma=0.9).causes]


def test_a_search_for_the_best_action_that_starts_from_zero():
    env = tui_dp.load("Taxi-v4")
    V, _ = loop(env, 0.9, over_actions=lambda values: max(0, *values))
    assert tui_dp.check(env, values=V, gamma=0.9).causes[0].kind == "floor of zero"


def test_exits_that_do_not_end(opened):
    env = opened(
        'gamma: 0.5\npay: leaving\nlegend: {"+": {reward: 4, ends: true}}\nmap: "S.+"', "m.yaml"
    )
    # Staying on the exit is worth 4 / (1 - 0.5), and each step before it costs 1.
    verdict = tui_dp.check(env, values=["0.5000", "3.0000", "8.0000"])
    assert verdict.causes[0].kind in ("ordinary exits", "leak")
    assert "ordinary exits" in [cause.kind for cause in verdict.causes]


def test_states_that_the_start_cannot_reach_are_judged(opened):
    text = "gamma: 0.9\nstates:\n  done: {}\n  a: {go: {to: b, reward: 1}}\n"
    text += "  b: {go: {to: done, reward: 5}}"
    env = opened(text, "m.yaml")
    assert tui_dp.check(env, values=[0, 5.5, 999]).wrong.tolist() == [False, False, True]
    assert "Left out: 1 state" in str(tui_dp.check(env, values=[7, 5.5, 5]))
    with pytest.raises(tui_dp.InputError, match="every state is terminal"):
        tui_dp.check(tui_dp.MDP.from_table([{}]), values=[999])


def test_terminal_states_may_be_held_at_zero_in_taxi():
    env, terminal = tui_dp.load("Taxi-v4"), (0, 85, 410, 475)
    V, _ = loop(env, 0.9, lambda V, s, p, to, r, done: p * (r + 0.9 * V[to]) * (s not in terminal))
    assert tui_dp.check(env, values=V, gamma=0.9)


def test_a_tolerance_is_the_whole_allowance_and_few_digits_earn_no_pass():
    steps = -np.add.outer(np.arange(3, -1, -1), np.arange(3, -1, -1))
    assert not tui_dp.check("corner-grid", values=steps, gamma=0.99, tolerance=1e-6)
    verdict = tui_dp.check("corner-grid", values=steps, gamma=0.99)
    said = str(verdict)
    assert not verdict.right
    assert "digits are too few" in said and "gamma is left out" in said
    assert "too few" not in str(tui_dp.check("corner-grid", values=steps, gamma=1))


def test_a_detour_is_wrong_however_large_the_prize(opened):
    env = opened("S.G\n...", goal_reward=1e6, step_reward=-0.04)
    assert tui_dp.check(env, policy=list(">>G>>^"))
    assert not tui_dp.check(env, policy=list("v>G>>^"))


def test_stakes_are_not_taken_for_positions():
    env = tui_dp.load("gambler", goal=12, win_probability=0.6)
    assert tui_dp.check(env, policy=[0, *[1] * 11])
    assert tui_dp.check(env, policy=tui_dp.solve(env).policy)
    for stakes in ([0] * 13, [0, 1, 1] * 4 + [0]):
        with pytest.raises(tui_dp.InputError, match="no action that this state has"):
            tui_dp.check(env, policy=stakes)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ({"theta": 1e-3}, {"theta": 1e-3}),
        ({"theta": 1e-3}, {"theta": 1e-3, "in_place": True}),
        ({"sweeps": 9, "update": "in-place"}, {"sweeps": 9, "in_place": True}),
        ({"horizon": 9}, {"sweeps": 9}),
        ({"policy": "uniform"}, {"over_actions": lambda q: np.mean(list(q))}),
        ({"policy": "up", "sweeps": 9}, {"over_actions": last_only, "sweeps": 9}),
        ({"policy": [3] * 16}, {"over_actions": last_only}),
        (
            {"algorithm": "pi", "sweeps": 7},
            {"over_actions": lambda q: np.mean(list(q)), "sweeps": 7},
        ),
    ],
)
def test_whatever_homework_asks_for(ours, theirs):
    env = tui_dp.load("FrozenLake-v1")
    V, Q = loop(env, 0.9, **theirs)
    assert tui_dp.check(env, values=V, gamma=0.9, **ours)
    assert not tui_dp.check(env, values=V, gamma=0.9)
    assert not tui_dp.check(env, values=loop(env, 0.9)[0], gamma=0.9, **ours)
    assert "horizon" in ours or tui_dp.check(env, q_values=Q, gamma=0.9, **ours)


def test_an_answer_that_is_the_same_everywhere_is_not_blamed_on_a_backup():
    assert tui_dp.check("FrozenLake-v1", policy=[3] * 16).causes == []
    assert tui_dp.check("FrozenLake-v1", policy=np.ones((16, 4)) / 4).causes == []
    assert tui_dp.check("gambler", values=[0] * 101).causes[0].kind == "untouched"


def test_the_books_theta_is_named_though_its_error_is_slight():
    env = tui_dp.load("small-gridworld")
    V, _ = loop(env, 1, theta=1e-4, over_actions=lambda q: np.mean(list(q)))
    assert tui_dp.check(env, values=V, policy="uniform").causes[0].kind == "sync sweeps"


def test_the_cause_of_a_wrong_q_table():
    env = tui_dp.load("FrozenLake-v1")
    for Q, kind in ((loop(env, 0.9)[1][:, ::-1], "action order"), (loop(env, 0.95)[1], "gamma")):
        assert tui_dp.check(env, q_values=Q, gamma=0.9).causes[0].kind == kind
