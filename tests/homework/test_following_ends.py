"""Policy iteration that ends too soon, or never."""

import runpy
from functools import cache, partial
from pathlib import Path

import pytest
from homework import policy_iteration

import tui_dp
from tui_dp.base.progress import watching
from tui_dp.homework.judging.in_the_app import RunJudge
from tui_dp.homework.running.program import Program
from tui_dp.session.session import Session
from tui_dp.solvers.method import Method
from tui_dp.views.own_code import notes, whole_account

RIGHT = """\
import numpy as np

def q_of(P, V, s, gamma):
    return [sum(p * (r + gamma * V[t] * (not d)) for p, t, r, d in P[s][a]) for a in P[s]]

def evaluate(P, policy, gamma):
    V = np.zeros(len(P))
    while True:
        old, V = V, np.array([q_of(P, V, s, gamma)[policy[s]] for s in P])
        if np.abs(V - old).max() < 1e-8:
            return V

def policy_iteration(P, gamma=0.95):
    policy = np.zeros(len(P), int)
    while True:
        V = evaluate(P, policy, gamma)
        old_policy = policy.copy()
        for s in P:
            policy[s] = np.argmax(q_of(P, V, s, gamma))
        yield policy, V
        if np.array_equal(old_policy, policy):
            return policy, V
"""
NO_COPY = RIGHT.replace("policy.copy()", "policy")
NO_YIELD = NO_COPY.replace("yield policy, V", "pass")
LAKE, CLIFF = "FrozenLake-v1", "CliffWalking-v1"
load = cache(tui_dp.load)


def saved(text):
    Path("mine.py").write_text(text)
    return "mine.py:policy_iteration"


def function_in(text):
    """It is quicker to run than a file."""
    path = Path(f"homework_{abs(hash(text))}.py").absolute()
    path.write_text(text)
    return runpy.run_path(str(path))["policy_iteration"]


def session_of(text, name, gamma):
    return Session(load(name), gamma, Method.of(saved(text)), judge_for=RunJudge)


# Going left on the lake is worth 0. Going up on the cliff costs 1 for ever, which makes -10.
@pytest.mark.parametrize(
    ("name", "text", "spot"),
    [
        (LAKE, NO_COPY, (14, 0, 1 / 3)),
        (LAKE, NO_YIELD, (14, 0, 1 / 3)),
        (LAKE, NO_COPY.replace("policy, V\n", "V\n"), (14, 0, 1 / 3)),
        (CLIFF, NO_COPY, (35, -10, -1)),
        (CLIFF, NO_YIELD.replace("policy, V\n", "V\n"), (35, -10, -1)),
    ],
    ids=["lake", "no yield", "only values", "cliff", "only returns values"],
)
def test_a_missing_copy_is_a_stop_and_no_wrong_backup(name, text, spot):
    verdict = tui_dp.check(load(name), gamma=0.9, algorithm=saved(text))
    found = verdict.difference
    assert (found.kind, [cause.kind for cause in found.causes]) == ("stop", ["left early"])
    assert (found.state, found.got, found.expected) == pytest.approx(spot)
    assert "stopped too soon" in str(verdict)


def test_zeros_alone_do_not_earn_the_cause():
    # In integers it has zeros too, although its loop goes on until the policy stays.
    text = RIGHT.replace("yield policy, V", "pass").replace("return V", "return V // 1")
    verdict = tui_dp.check(load(LAKE), gamma=0.9, algorithm=saved(text))
    assert [cause.kind for cause in verdict.causes] == ["integers"]
    assert "too soon" not in str(verdict)


@pytest.mark.parametrize(
    ("options", "kinds"),
    [
        ({"slip": "leak", "choosing": "leak"}, ["leak"]),
        ({"choosing": "never improved"}, ["never improved"]),
    ],
)
def test_a_leak_is_told_from_a_policy_that_stays_although_both_end_alike(options, kinds):
    # Either way it goes up for ever on the cliff, and every value is -10.
    function = partial(policy_iteration, most=300, **options)
    verdict = tui_dp.check(load(CLIFF), gamma=0.9, algorithm=function)
    assert (verdict.right, [cause.kind for cause in verdict.causes]) == (False, kinds)


def test_a_second_name_is_no_fault_if_the_policy_is_then_copied():
    text = RIGHT.replace("policy.copy()", "policy; policy = policy.copy()")
    assert tui_dp.check(load(LAKE), gamma=0.9, algorithm=saved(text))


def test_the_apps_verdict_offers_the_tiny_models_and_has_no_count_of_its_own():
    session = session_of(RIGHT, LAKE, 0.9)
    session.go(100)
    account = whole_account(session.timeline().scene.findings)
    assert "From start to end, it keeps to the textbook's policy iteration.\n" in account
    assert "tiny models" in account and "check --algorithm mine.py:policy_iteration" in account


def test_the_time_limit_at_gamma_1_names_it_and_is_announced_once(cli, monkeypatch):
    monkeypatch.setattr("tui_dp.homework.running.program.QUIET_SECONDS", 0)
    result = cli("check", "four-by-three", "--algorithm", saved(RIGHT), "--time-limit", 0.4)
    assert result.status == 2 and result.err.count("is still running") == 1
    fault = result.err.partition("at the time limit")[2]
    assert "gamma of 1, which replaced the function's own default of 0.95" in fault
    assert "--gamma 0.95" in fault


def test_gamma_is_blamed_only_at_1_and_a_default_only_if_there_is_one():
    assert Program(saved(RIGHT)).why_endless(0.99) == ""
    for parameter in ("gamma", "gamma=1.0"):
        why = Program(saved(RIGHT.replace("gamma=0.95", parameter))).why_endless(1)
        assert "--gamma 0.99" in why and "default" not in why


def test_cancelling_at_gamma_1_names_it():
    def cancel(task, done):
        if task.startswith("running"):
            raise InterruptedError

    session = session_of(RIGHT, "four-by-three", 1)
    assert not session.timeline().scene.findings.why_endless
    with pytest.raises(InterruptedError), watching(cancel):
        session.forward()
    findings = session.timeline().scene.findings
    assert "--gamma 0.95" in notes(findings, 500, 10)[0][0]
    assert "--gamma 0.95" in whole_account(findings)


UNSEEN = RIGHT.replace("yield policy, V", "pass")
LAST_STATE_DECIDES = UNSEEN.replace(
    "np.array_equal(old_policy, policy)", "old_policy[s] == policy[s]"
)


@pytest.mark.parametrize("name", [LAKE, CLIFF, None])
def test_a_test_of_the_last_state_alone_is_no_wrong_backup(name):
    function = function_in(LAST_STATE_DECIDES)
    verdict = tui_dp.check(name and load(name), gamma=0.9, algorithm=function)
    assert [cause.kind for cause in verdict.causes] == ["left early"]
    assert "policy is optimal." not in str(verdict) and "second mistake" not in str(verdict)


def test_a_policy_that_was_chosen_rightly_before_its_evaluation_earns_no_cause():
    text = LAST_STATE_DECIDES.replace("policy, V\n", "policy, evaluate(P, policy, gamma)\n")
    verdict = tui_dp.check(load(LAKE), gamma=0.9, algorithm=function_in(text))
    assert (verdict.right, verdict.causes) == (False, [])


def test_zeros_from_a_lost_reward_are_not_blamed_on_the_policy():
    text = UNSEEN.replace("V[t] * (not d))", "V[t]) * (not d)")
    verdict = tui_dp.check(load(LAKE), gamma=0.9, algorithm=function_in(text))
    assert [cause.kind for cause in verdict.causes] == ["last reward lost"]
