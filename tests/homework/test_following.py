"""`check --algorithm`: no right function is blamed, and a wrong one is caught where it errs."""

import inspect
from functools import cache, partial
from itertools import islice
from pathlib import Path
from types import SimpleNamespace

import homework
import numpy as np
import pytest
from homework import (
    berkeley_value_iteration,
    endless_value_iteration,
    leaves_before_keeping,
    matrix_policy_iteration,
    only_a_policy,
    policy_evaluation,
    policy_iteration,
    prioritised,
    q_iteration,
    returning_value_iteration,
    stanford_value_iteration,
    sutton_value_iteration,
)

import tui_dp
from tui_dp.checking.check import checker_for
from tui_dp.homework.judging.judge import Judge
from tui_dp.homework.judging.task import Task
from tui_dp.homework.running.report import Report

LAKE, CLIFF = "FrozenLake-v1", "CliffWalking-v1"
GAMMA = 0.9
load = cache(tui_dp.load)


def check(name, function, **options):
    return tui_dp.check(load(name), gamma=GAMMA, algorithm=partial(function, **options))


def on_tiny_models(function, **options):
    checker, method = checker_for(None, algorithm=partial(function, **options))
    return checker.verdict(method)


def named(case):
    return getattr(case, "__name__", None) or str(case)


RIGHT = [
    (sutton_value_iteration, {}),
    (sutton_value_iteration, {"order": "reversed", "theta": 0.01}),
    (sutton_value_iteration, {"order": "random", "theta": 0.01}),
    (sutton_value_iteration, {"start": "random", "theta": 1e-4}),
    (sutton_value_iteration, {"start": 1, "theta": 1e-4}),
    (stanford_value_iteration, {"dtype": np.float32}),
    (stanford_value_iteration, {"choosing": "last on a tie"}),
    (berkeley_value_iteration, {"digits": 2, "iterations": 30}),
    (berkeley_value_iteration, {"iterations": 40}),
    (endless_value_iteration, {}),
    (q_iteration, {"in_place": True}),
    (prioritised, {"theta": 0.01}),
    (policy_evaluation, {}),
    (policy_iteration, {}),
    (policy_iteration, {"shows": "improved"}),
    (policy_iteration, {"shows": "values"}),
    (policy_iteration, {"shows": "sweeps"}),
    (policy_iteration, {"most": 3}),
    (matrix_policy_iteration, {}),
    (returning_value_iteration, {"order": "reversed", "theta": 0.01}),
    (leaves_before_keeping, {}),
    (only_a_policy, {}),
]


@pytest.mark.parametrize(("function", "options"), RIGHT, ids=named)
def test_no_right_function_is_blamed(function, options):
    for verdict in (check(LAKE, function, **options), on_tiny_models(function, **options)):
        assert verdict.right, str(verdict)
        assert verdict.difference is None


def first_parting(name, function, slip, **options):
    """The sweep, the state and both numbers, from running it with and without its slip."""
    P = load(name).mdp.to_table()
    given = {"P": P, "nS": len(P), "nA": 4, "env": SimpleNamespace(P=P, nS=len(P), nA=4)}
    given |= dict.fromkeys(("gamma", "discount", "discount_factor"), GAMMA)
    given["policy"] = np.full((len(P), 4), 0.25)
    wanted = {key: given[key] for key in inspect.signature(function).parameters if key in given}
    runs = [function(**wanted, **options, slip=each) for each in (slip, "")]
    skipped = int(function is stanford_value_iteration)  # its starting values
    for sweep, pair in enumerate(islice(zip(*runs, strict=False), skipped, None), 1):
        got, expected = (np.array([each[s] for s in P]).reshape(len(P), -1) for each in pair)
        differing = np.argwhere(~np.isclose(got, expected, rtol=1e-5, atol=0)).tolist()
        if differing:
            spot = tuple(differing[-1 if options.get("order") == "reversed" else 0])
            return sweep, spot[0], got[spot], expected[spot]
    raise AssertionError("The slip changes nothing.")


@pytest.mark.parametrize(
    ("name", "function", "slip", "options"),
    [
        (CLIFF, sutton_value_iteration, "leak", {"theta": 0.01}),
        (CLIFF, stanford_value_iteration, "leak", {}),
        (CLIFF, q_iteration, "gamma", {}),
        (CLIFF, sutton_value_iteration, "worst action", {"theta": 0.1}),
        (LAKE, sutton_value_iteration, "last action", {}),
        (LAKE, sutton_value_iteration, "gamma", {"order": "reversed"}),
        (LAKE, stanford_value_iteration, "last outcome", {}),
        (LAKE, berkeley_value_iteration, "unweighted reward", {}),
        (LAKE, endless_value_iteration, "discounted reward", {}),
        (LAKE, q_iteration, "gamma", {"in_place": True}),
        (LAKE, policy_evaluation, "best action", {}),
        (LAKE, policy_evaluation, "discounted reward", {}),
        (LAKE, stanford_value_iteration, "squared gamma", {}),
    ],
    ids=named,
)
def test_a_wrong_backup_is_caught_at_its_sweep_and_state(name, function, slip, options):
    sweep, state, got, expected = first_parting(name, function, slip, **options)
    verdict = check(name, function, slip=slip, **options)
    found = verdict.difference
    assert not verdict.right
    assert (found.sweep, found.state) == (sweep, state)
    assert (found.got, found.expected) == pytest.approx((got, expected))
    assert found.arithmetic.endswith(f"= {expected:.6g}")
    assert [cause.kind for cause in verdict.causes[:1]] == ([] if "squared" in slip else [slip])


def test_policy_iteration_is_caught_in_the_round_whose_values_are_wrong():
    # Going left never reaches the goal, so the first round's zeros are right.
    found = check(LAKE, policy_iteration, slip="discounted reward").difference
    assert (found.sweep, found.causes[0].kind) == (2, "discounted reward")


def test_a_policy_that_is_never_improved_is_caught_beside_the_goal():
    found = check(LAKE, policy_iteration, choosing="never improved").difference
    assert (found.kind, found.sweep, found.state, found.action) == ("action", 1, 14, 0)
    assert (found.got, found.expected) == pytest.approx((0, 1 / 3))


def test_a_wrong_improvement_is_caught_in_its_own_round():
    found = check("four-by-three", policy_iteration, choosing="worst action").difference
    assert (found.kind, found.sweep, found.causes[0].kind) == ("action", 1, "worst action")


def test_a_policy_that_stays_because_it_is_the_worst_is_told_that():
    assert check(LAKE, policy_iteration, choosing="worst action").causes[0].kind == "worst action"


def test_right_sweeps_of_one_policy_are_a_stop_although_a_leak_ends_alike():
    found = check(CLIFF, policy_iteration, choosing="one round", shows="sweeps").difference
    assert (found.kind, found.state) == ("stop", 35)


def test_an_early_stop_is_shown_by_the_sweep_that_was_never_made():
    # After one sweep only state 14 has a value, and state 10 is the first that leads there.
    found = check(LAKE, returning_value_iteration, slip="aliased copy").difference
    assert (found.kind, found.sweep, found.state) == ("stop", 2, 10)
    assert (found.got, found.expected) == pytest.approx((0, GAMMA / 9))


@pytest.mark.parametrize(
    ("function", "options", "kind"),
    [
        *(
            (sutton_value_iteration, {"slip": slip}, slip)
            for slip in ("leak", "floor of zero", "last change", "no abs", "last outcome")
        ),
        (sutton_value_iteration, {"slip": "state left out"}, "state left out"),
        (stanford_value_iteration, {"slip": "aliased copy"}, "aliased copy"),
        (stanford_value_iteration, {"dtype": int}, "integers"),
        (stanford_value_iteration, {"choosing": "worst action"}, "worst action"),
        (returning_value_iteration, {"slip": "aliased copy"}, "aliased copy"),
        (returning_value_iteration, {"slip": "leak"}, "leak"),
        (policy_evaluation, {"slip": "mean of actions"}, "mean of actions"),
        (policy_iteration, {"choosing": "never improved"}, "never improved"),
        (policy_iteration, {"choosing": "one round"}, "left early"),
    ],
    ids=named,
)
def test_the_tiny_models_name_the_mistake(function, options, kind):
    verdict = on_tiny_models(function, **options)
    assert not verdict.right
    assert verdict.causes[0].kind == kind


def test_the_tiny_models_reveal_a_leak_in_evaluating_one_action_a_state():
    def evaluate(P, policy, gamma):
        V = np.zeros(len(P))
        for _ in range(50):
            V = np.array([sum(p * (r + gamma * V[t]) for p, t, r, _ in P[s][policy[s]]) for s in P])
        return V

    assert on_tiny_models(evaluate).causes[0].kind == "leak"


def test_a_leak_is_right_on_the_lake_but_the_tiny_models_are_offered():
    verdict = check(LAKE, sutton_value_iteration, slip="leak")
    assert verdict.right
    assert "tiny models" in str(verdict)


def test_values_that_stay_zero_get_no_cause():
    def value_iteration(P, gamma):
        for _ in range(5):
            yield np.zeros(len(P))

    verdict = check(LAKE, value_iteration)
    assert (verdict.difference.sweep, verdict.difference.state, verdict.causes) == (1, 14, [])


def test_values_that_are_no_numbers_are_wrong():
    verdict = check(LAKE, lambda P: np.full(len(P), np.nan))
    assert str(verdict).startswith("Wrong: it comes to nan at state 0")


def test_a_run_that_leaves_the_path_is_blamed_only_once_it_cannot_end_right():
    P = load(LAKE).mdp.to_table()
    env = SimpleNamespace(P=P, nS=len(P))

    def follow(**options):
        judge = Judge(Task(load(LAKE), GAMMA))
        for values in islice(sutton_value_iteration(env, 0, GAMMA, **options), 12):
            judge.see(Report(values.copy()))
        return judge

    shuffled = follow(order="random")
    assert shuffled.parting
    assert shuffled.difference is None
    assert follow(slip="gamma").difference.causes[0].words == "gamma is 0.5, not 0.9"


def test_the_command_prints_the_first_difference_as_json(cli):
    source = Path(homework.__file__).read_text()
    Path("mine.py").write_text(source.replace('slip == "leak" or not done', "True"))
    words = ("check", CLIFF, "--gamma", GAMMA, "--algorithm", "mine.py:stanford_value_iteration")
    result = cli(*words, "--json")
    found = result.json["first_difference"]
    assert (result.status, result.json["cause"]["kind"]) == (1, "leak")
    assert (found["sweep"], found["state"], found["got"], found["expected"]) == (2, 35, -1.9, -1)
    result = cli("check", LAKE, *words[2:], "--json")
    assert (result.status, result.json["first_difference"]) == (0, None)


def test_an_endless_loop_ends_at_the_time_limit(cli):
    Path("mine.py").write_text("def value_iteration(P, gamma):\n    while True:\n        pass\n")
    result = cli("check", "--algorithm", "mine.py", "--time-limit", 0.2)
    assert result.status == 2
    assert "time limit of 0.2 s" in result.err


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ((), "name the environment"),
        (("--algorithm", "vi"), "name the environment"),
        ((LAKE, "--algorithm", "vi"), "give values"),
        ((LAKE, "--algorithm", "mine.py", "--values", "v.txt"), "not both"),
        ((LAKE, "--algorithm", "mine.py", "--sweeps", 3), "its own end"),
        (("--algorithm", "mine.py", "--set", "a=1"), "needs an environment"),
    ],
)
def test_options_that_do_not_go_together_are_refused(cli, words, said):
    Path("mine.py").write_text("def value_iteration(P, gamma):\n    return [0.5] * len(P)\n")
    result = cli("check", *words)
    assert result.status == 2
    assert said in result.err
