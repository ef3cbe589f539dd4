"""Q-learning, Dyna-Q, SARSA and TD, against Sutton & Barto's book and against sums done here."""

import subprocess
import sys
from collections import Counter
from itertools import islice, pairwise
from pathlib import Path

import numpy as np
import pytest

import tui_dp
from tui_dp import InputError
from tui_dp.results.running import run_of
from tui_dp.solvers.method import Method

LEARNERS = {
    "q-learning": {"algorithm": "q-learning", "epsilon": 0.3},
    "dyna-q": {"algorithm": "q-learning", "epsilon": 0.3, "planning": 3},
    "sarsa": {"algorithm": "sarsa", "epsilon": 0.3},
    "td": {"algorithm": "td"},
}
every_learner = pytest.mark.parametrize("learner", LEARNERS.values(), ids=LEARNERS)
# State "b" lacks an action, and "over" has none.
TABLE = {
    "a": {"left": [(0.25, "a", 1), (0.75, "b", -2)], "right": [(1, "b", 3, True)]},
    "b": {"right": [(0.5, "a", 0.5), (0.5, "over", 4)]},
    "over": {},
}


def small(**settings):
    return tui_dp.Environment(tui_dp.MDP.from_table(TABLE), **settings)


def moves_of(env, step):
    """Each update's state, action, reward and next state, which is None at an end."""
    mdp, outcomes = env.mdp, step.moves.outcomes
    for outcome, choice in zip(outcomes, mdp.choice_of(outcomes), strict=True):
        state, action = mdp.states[mdp.owner[choice]], mdp.actions[mdp.action[choice]]
        _, after, reward, *ends = TABLE[state][action][outcome - mdp.table.first_outcome[choice]]
        yield state, action, reward, None if ends or after == "over" else after


@every_learner
def test_each_update_is_the_one_in_the_book(learner):
    env, name, stride = small(), learner["algorithm"], 1 + learner.get("planning", 0)
    Q = {state: dict.fromkeys(TABLE[state], 0.0) for state in TABLE}
    V, model = dict.fromkeys(TABLE, 0.0), {}
    for step in tui_dp.steps(env, 0.9, alpha=0.25, training_episodes=60, **learner):
        moves = list(moves_of(env, step))
        real = moves[::stride]
        assert [move[0] for move in real] + [None] == ["a"] + [move[3] for move in real]
        for turn, (state, action, reward, after) in enumerate(moves):
            if turn % stride == 0:
                model[state, action] = reward, after
            assert model[state, action] == (reward, after)  # Planning replays the latest.
            if name == "td":
                V[state] = 0.75 * V[state] + 0.25 * (reward + 0.9 * V.get(after, 0))
                continue
            ahead = 0
            if after:
                ahead = Q[after][moves[turn + 1][1]] if name == "sarsa" else max(Q[after].values())
            Q[state][action] = 0.75 * Q[state][action] + 0.25 * (reward + 0.9 * ahead)
            V[state] = max(Q[state].values())
        np.testing.assert_allclose(step.values, list(V.values()), atol=1e-12)
        if name != "td":
            np.testing.assert_allclose(step.q, [q for row in Q.values() for q in row.values()])
    assert len(model) == 3 and step.sweep == 60


def test_starts_actions_and_outcomes_come_at_their_chances():
    env = small(start={"a": 0.7, "b": 0.2, "over": 0.1}, step_limit=1)
    steps = tui_dp.steps(env, 0.9, "q-learning", epsilon=1, training_episodes=3000)
    counts = Counter(next(moves_of(env, step), (None,) * 3)[2] for step in steps)
    by_reward = {1: 0.35 * 0.25, -2: 0.35 * 0.75, 3: 0.35, 0.5: 0.1, 4: 0.1, None: 0.1}
    assert {key: count / 3000 for key, count in counts.items()} == pytest.approx(
        by_reward, abs=0.03
    )


def test_epsilon_is_the_chance_of_a_random_action_and_ties_are_broken_at_random():
    def share_of_last(rewards, epsilon):
        arms = {arm: [(1, 0, reward, True)] for arm, reward in enumerate(rewards)}
        steps = tui_dp.steps(tui_dp.MDP.from_table({0: arms}), 1, "sarsa", epsilon=epsilon)
        return np.mean([step.moves.outcomes[0] == 2 for step in steps])

    assert share_of_last([1, 0, -1], epsilon=0.3) == pytest.approx(0.1, abs=0.03)
    assert share_of_last([0, 0, 0], epsilon=0) == pytest.approx(1 / 3, abs=0.05)


@pytest.mark.parametrize("seed", range(3))
def test_on_the_cliff_q_learning_follows_the_edge_and_sarsa_keeps_away(seed):
    def path(algorithm):
        solution = tui_dp.solve("CliffWalking-v1", 1, algorithm, seed=seed)
        return solution, solution.rollout()[0].states

    solution, states = path("q-learning")
    assert states == [36, *range(24, 36), 47] and solution.regret == 0
    solution, states = path("sarsa")
    assert states[-1] == 47 and not set(states) & set(range(27, 33))
    assert solution.regret == pytest.approx(len(states) - 14)


def test_td_approaches_the_values_of_the_random_walk():
    # Example 6.2: the five states are worth 1/6 to 5/6.
    walk = {
        state: {
            side: [(1, state + by, int(state + by == 6))]
            for side, by in (("left", -1), ("right", 1))
        }
        for state in range(1, 6)
    }
    env = tui_dp.Environment(tui_dp.MDP.from_table({0: {}, **walk, 6: {}}), start=3, gamma=1)
    errors = []
    for episodes in (10, 300, 5000):
        solution = tui_dp.solve(env, algorithm="td", alpha=0.01, training_episodes=episodes)
        errors.append(np.abs(solution.values[1:6] - np.arange(1, 6) / 6).max())
        assert solution.true_error == pytest.approx(errors[-1])
    assert errors == sorted(errors, reverse=True) and errors[-1] < 0.06


def test_td_follows_the_chances_of_its_policy():
    bandit = tui_dp.MDP.from_table({0: {arm: [(1, 0, arm, True)] for arm in (0, 10, 20)}})
    policy = np.array([[0.2, 0, 0.8]])
    solution = tui_dp.solve(bandit, 1, "td", policy=policy, alpha=0.005, training_episodes=3000)
    assert solution.values[0] == pytest.approx(16, abs=1)
    assert solution.regret == pytest.approx(4)


def test_planning_needs_fewer_episodes_on_a_maze():
    # As in figure 8.2, only the goal pays. The shortest way takes 12 moves.
    Path("maze.txt").write_text("S..#...\n.#.#.#.\n.#...#G\n")
    env = tui_dp.load("maze.txt", step_reward=0, goal_reward=1)

    def episodes_until_quick(planning, seed):
        steps = tui_dp.steps(env, 0.95, "q-learning", planning=planning, seed=seed)
        return next(step.sweep for step in steps if step.parts <= 16 * (1 + planning))

    none, some, much = (sum(episodes_until_quick(n, seed) for seed in range(4)) for n in (0, 5, 30))
    assert none > 2 * some and some >= much


@every_learner
def test_a_run_is_the_same_whole_step_by_step_and_resumed(learner):
    env, options = tui_dp.load("FrozenLake-v1"), {**learner, "training_episodes": 40, "seed": 5}
    method = Method.of(**options, initial_values=1)
    run = run_of(env, method.problem(env, None), method)
    steps = [run.start, *run.steps()]
    for before, step in pairwise(steps):
        assert next(run.after(before)).values.tobytes() == step.values.tobytes()
    assert not steps[-1].values[env.mdp.absorbing].any() and steps[-1].values.max() > 0.9
    whole = tui_dp.solve(env, **options, initial_values=1)
    assert whole.values.tobytes() == steps[-1].values.tobytes()
    assert (whole.sweeps, whole.step.backups) == (40, sum(step.parts for step in steps))
    other = tui_dp.solve(env, **options | {"seed": 6}, initial_values=1)
    assert other.values.tobytes() != whole.values.tobytes()


def test_a_small_run_needs_no_numba_and_a_compiled_one_gives_the_same_bits():
    script = f"""
import sys, tui_dp
from tui_dp.base import kernel
from tui_dp.solvers.textbook import q_learning, sarsa, td
def results():
    for learner in {list(LEARNERS.values())}:
        solution = tui_dp.solve("four-by-three", training_episodes=30, **learner)
        *_, step = tui_dp.steps("four-by-three", training_episodes=3, **learner)
        yield solution.q_values.tobytes(), [column.tobytes() for column in step.moves]
kernel.Kernel.spent = -1e3  # However slow the machine is.
plain = list(results())
assert "numba" not in sys.modules
kernel.Kernel.spent = 1e3
assert list(results()) == plain
assert all(each._learn.compiled for each in (q_learning, sarsa, td))
"""
    subprocess.run([sys.executable, "-c", script], check=True, timeout=300)


@every_learner
def test_costs_are_learnt_as_costs(learner):
    mdp = tui_dp.MDP.from_table(TABLE)
    of_rewards = tui_dp.solve(tui_dp.MDP.from_table(mdp.as_costs().to_table()), 0.9, **learner)
    of_costs = tui_dp.solve(tui_dp.Environment(mdp, costs=True), 0.9, **learner)
    np.testing.assert_array_equal(of_costs.q_values, -of_rewards.q_values)
    assert of_costs.q_values[1, 0] == np.inf
    assert of_costs.regret == of_rewards.regret >= 0


@pytest.mark.parametrize(("limit", "moves"), [(None, 1000), (7, 7)])
def test_an_episode_that_never_ends_is_cut_off_but_its_value_is_not(limit, moves):
    env = tui_dp.Environment(tui_dp.MDP.from_table({0: {0: [(1, 0, 1)]}}), step_limit=limit)
    solution = tui_dp.solve(env, 0.5, "sarsa", alpha=1, training_episodes=10)
    assert solution.step.backups == 10 * moves
    assert solution.values[0] == pytest.approx(2)


def test_a_policy_that_never_gets_there_is_infinitely_far_from_its_true_values():
    solution = tui_dp.solve("CliffWalking-v1", 1, "td", policy=[0] * 48, training_episodes=2)
    assert solution.step.backups == 20_000
    assert solution.true_error == solution.error_bound == solution.regret == np.inf


def test_the_answer_is_the_q_table_and_not_a_look_ahead():
    # One episode teaches only the last move. A look-ahead would already see it from state 0.
    table = {0: {"quit": [(1, 0, 0, True)], "on": [(1, 1, 0)]}, 1: {"on": [(1, 1, 8, True)]}}
    env = tui_dp.Environment(tui_dp.MDP.from_table(table))
    tries = (
        tui_dp.solve(env, 1, "q-learning", alpha=0.5, training_episodes=1, seed=seed)
        for seed in range(20)
    )
    solution = next(each for each in islice(tries, 20) if each.step.backups == 2)
    assert solution.q_values.tolist() == [[0, 0], [-np.inf, 4]]
    assert (solution.best_actions[0], solution.action_at(0)) == ([0, 1], "quit")
    assert (solution.rollout()[0].total, solution.regret, solution.true_error) == (0, 8, 8)


@every_learner
def test_a_learner_exits_with_0_and_claims_nothing(cli, learner):
    words = ["solve", "corner-grid", "--gamma", "0.9", "--training-episodes", "200"]
    words += [word for name, given in learner.items() for word in (f"--{name}", str(given))]
    text, record = cli(*words), cli(*words, "--json").json
    assert text.status == 0 and "episode 200" in text.out
    assert f"true error {record['true_error']:.4g}" in text.out
    assert f"regret {record['regret']:.8g}" in text.out
    assert "converged" not in text.out and "error at most" not in text.out
    assert (record["converged"], record["training_episodes"], record["seed"]) == (False, 200, 0)
    assert "alpha 0.1" in cli(*words, "--ascii").out


def test_a_rollout_trains_with_its_seed(cli):
    for seed in (1, 2):
        options = {"training_episodes": 300, "seed": seed}
        solution = tui_dp.solve("FrozenLake-v1", algorithm="sarsa", **options)
        words = ("--algorithm", "sarsa", "--training-episodes", "300", "--seed", str(seed))
        record = cli("rollout", "FrozenLake-v1", *words, "--json").json
        assert record["success_probability"] == solution.success_probability


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"alpha": 0.5}, "auto takes no --alpha. Use --algorithm q-learning or sarsa or td"),
        ({"algorithm": "vi", "seed": 1}, "value-iteration takes no --seed"),
        ({"algorithm": "sarsa", "planning": 5}, "takes no --planning. Use --algorithm q-learning."),
        ({"algorithm": "td", "epsilon": 0.1}, "td takes no --epsilon"),
        ({"algorithm": "td", "evaluation": "exact"}, "td takes no --evaluation"),
        ({"algorithm": "sarsa", "sweeps": 5}, "stops after --training-episodes"),
        ({"algorithm": "sarsa", "tolerance": 0.1}, "proves no bound"),
        ({"algorithm": "sarsa", "policy": "uniform"}, "evaluates no policy"),
        ({"algorithm": "sarsa", "horizon": 5}, "sarsa"),
        ({"algorithm": "sarsa", "average": True}, "sarsa"),
        ({"algorithm": "sarsa", "alpha": 0}, "alpha must be a number above 0"),
        ({"algorithm": "sarsa", "epsilon": float("nan")}, "epsilon must be a number from 0 to 1"),
        ({"algorithm": "sarsa", "training_episodes": 0}, "whole number from 1"),
        ({"algorithm": "sarsa", "seed": -1}, "whole number from 0"),
        ({"algorithm": lambda nS: [0] * nS, "training_episodes": 5}, "--training-episodes is for"),
    ],
)
def test_an_option_that_does_not_apply_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        tui_dp.solve("corner-grid", **options)


def test_a_plugin_keeps_the_name_of_a_learner(cli):
    Path("mine.py").write_text(
        "import tui_dp\n"
        "@tui_dp.hookimpl\n"
        "def register_algorithms(register):\n"
        "    register('q-learning', lambda nS: [0.5] * nS)\n"
    )
    words = ("solve", "corner-grid", "--plugin", "mine.py", "--json", "--algorithm")
    assert set(cli(*words, "q-learning").json["values"]) == {0.5}
    assert "true_error" in cli(*words, "sarsa").json
