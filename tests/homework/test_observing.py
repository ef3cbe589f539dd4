"""What code is for, and what it makes, is seen by running it. Nothing wrong may slip past."""

from pathlib import Path

import pytest

import tui_dp
from tui_dp.homework.running.trials import trial_model
from tui_dp.solvers.method import Method

LAKE, CLIFF = "FrozenLake-v1", "CliffWalking-v1"
HEAD = """\
import numpy as np
def q(P, V, s, g):
    return [sum(p * (r + g * V[t] * (not d)) for p, t, r, d in P[s][a]) for a in P[s]]
"""
TOP = "import gymnasium as gym\nenv = gym.make('FrozenLake-v1')\nP = env.unwrapped.P\n"
LOOP = """\
V = np.zeros(len(P))
for sweep in range(200):
    {inside}
    V = np.array([max(q(P, V, s, {g})) for s in P])
"""


def loop(g="gamma", inside="pass"):
    return LOOP.format(g=g, inside=inside)


def function(head="solve(P, gamma)", end="return V", **changes):
    body = f"{loop(**changes)}{end}".splitlines()
    return f"def {head}:\n" + "".join(f"    {line}\n" for line in body)


def extraction(choice):
    return (
        f"policy = np.zeros(len(P))\nfor s in P:\n    policy[s] = np.{choice}(q(P, V, s, gamma))\n"
    )


def check(text, env=LAKE):
    Path("mine.py").write_text(HEAD + text)
    return tui_dp.check(env, gamma=0.9, algorithm="mine.py")


def solvers_of(text):
    Path("mine.py").write_text(HEAD + text)
    return list(Method.of("mine.py").definition.program.solvers)


@pytest.mark.parametrize(
    "changes", [{"inside": "V[99]"}, {"inside": "1 / (sweep - 5)"}, {"end": "return W"}]
)
def test_a_solver_that_crashes_has_a_row_of_its_own(changes):
    verdict = check("gamma = 0.9\n" + function() + function("other(P)", **changes))
    assert [(row.file, bool(row.verdict)) for row in verdict.solvers] == [
        ("solve", True),
        ("other", False),
    ]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (loop(inside="1 / (sweep - 150)"), "ZeroDivisionError"),
        (loop() + extraction("argmux"), "argmux"),
        (function(end="return W") + "solve(P, gamma)\n", "'W' is not defined"),
    ],
    ids=["within", "after", "return"],
)
def test_a_crash_in_the_solving_part_of_a_script_counts(text, said):
    with pytest.raises(tui_dp.InputError, match=said):
        check(TOP + "gamma = 0.9\n" + text)


def test_a_policy_that_is_only_written_to_does_not_make_an_evaluation():
    writing = "for s in P:\n    policy[s] = np.{}(q(P, V, s, gamma))\nreturn V"
    assert "optimal values" in str(check(function("f(P, policy, gamma)", writing.format("argmax"))))
    assert not check(function("f(P, policy, gamma)", writing.format("argmin")))


def test_an_evaluation_is_known_by_any_name():
    text = function("value_iteration(P, policy, gamma)")
    assert "policy's values" in str(
        check(text.replace("max(q(P, V, s, gamma))", "q(P, V, s, gamma)[policy[s]]"))
    )


FIXED = function("evaluate()").replace("max(q(P, V, s, gamma))", "q(P, V, s, gamma)[policy[s]]")


def test_policy_iteration_that_fails_within_its_evaluation_keeps_its_row():
    text = FIXED.replace("evaluate()", "evaluate(P, policy, gamma)")
    text += "def policy_iteration(P, gamma):\n    while True:\n        evaluate(P, [], gamma)\n"
    assert solvers_of(text) == ["evaluate", "policy_iteration"]


def test_an_evaluation_of_a_policy_of_its_own_is_never_blamed():
    text = TOP + "gamma, policy = 0.9, [1] * 16\n" + FIXED
    with pytest.raises(tui_dp.InputError, match="parameter called `policy`"):
        check(text)
    text = text.replace("    V = np.zeros", "    global V\n    V = np.zeros")
    improving = f"    evaluate()\n    policy[:] = {GREEDY.format('argmax')}\n"
    assert check(text + "for _ in range(20):\n" + improving)


ARGUMENTS = "import argparse\np = argparse.ArgumentParser()\np.add_argument('--g', default=0.8)\n"


@pytest.mark.parametrize(
    "text",
    [
        TOP + "y = 0.8\n" + loop("y"),
        "settings = {'gamma': 0.8}\n" + function("solve(P)", g="settings['gamma']"),
        ARGUMENTS + "args = p.parse_args()\n" + function("solve(P)", g="args.g"),
    ],
    ids=["name", "dict", "argparse"],
)
def test_code_is_judged_at_the_discount_that_it_keeps(text):
    verdict = check(text)
    assert verdict.right and "discount of its own, 0.8," in str(verdict)
    assert not check(text.replace("max(q(", "min(q("))


def test_a_loop_over_discounts_gets_this_runs_and_one_that_is_left_out_is_wrong():
    assert check(TOP + function("for gamma in [0.5, 0.8]", end="").removeprefix("def "))
    assert not check(TOP + "gamma = 0.9\n" + loop("1"))


GREEDY = "[np.{}(q(P, V, s, gamma)) for s in P]"


@pytest.mark.parametrize(
    "text",
    [
        function() + f"def greedy(P, V, gamma):\n    return {GREEDY}\n",
        TOP + "gamma = 0.5\n" + function() + "V = solve(P, gamma)\n" + extraction("{}"),
        TOP + "gamma = 0.5\n" + loop() + f"pi = {GREEDY}\n" + extraction("argmax"),
        function(end=f"global policy\npolicy = {GREEDY}"),
        function(end=f"global policy\npolicy = {GREEDY}\nreturn V"),
    ],
    ids=["function", "top level", "two", "global", "beside values"],
)
def test_a_policy_is_judged_wherever_it_is_made(text):
    assert "policy is optimal" in str(check(text.replace("{}", "argmax")))
    assert not check(text.replace("{}", "argmin"))


def test_a_policy_that_does_not_come_from_the_values_is_not_blamed():
    others = "def random_policy(P):\n    return np.random.randint(4, size=len(P))\n"
    verdict = check(TOP + function() + others + "V = solve(P, 0.9)\npolicy = random_policy(P)\n")
    assert verdict.right and "only its values were checked" in str(verdict)


def test_a_policy_of_ties_that_a_leak_has_made_is_not_called_never_improved():
    text = HEAD.replace(" * (not d)", "") + function(end=f"return V, {GREEDY.format('argmax')}")
    verdict = check(text, CLIFF)
    assert not verdict.right and "never improved" not in str(verdict)


def test_whole_numbers_beside_seen_values_are_a_policy():
    assert check(function(end=f"return np.array({GREEDY.format('argmax')}, float)"))


def test_slow_set_up_is_finished_and_an_endless_demo_is_not():
    slow = """
import itertools, time
SCALE = [0.0]
def prepare():
    while time.process_time() < began + 1.2:
        SCALE[0] = 0.5
    SCALE[0] = 1.0
began = time.process_time()
prepare()
for number, mark in enumerate(itertools.cycle("ab")):
    pass
"""
    Path("mine.py").write_text(HEAD + slow + function(end="return V * SCALE[0]"))
    assert tui_dp.check(LAKE, gamma=0.9, algorithm="mine.py:solve")


PLAY = """
def play(env):
    state, done = env.reset(), False
    while not done:
        state, reward, done, _ = env.step(int(state > 99) + 1)
"""


def test_playing_between_sweeps_in_the_old_gym_is_no_learning():
    assert check("%matplotlib inline" + PLAY + function("solve(env, P, gamma)", inside="play(env)"))
    playing = loop(inside="[play(env) for _ in range(150)] if sweep < 3 else 0")
    assert check(TOP + PLAY + "gamma = 0.9\n" + playing)


LEARNER = """
def learn(env, gamma):
    Q, (s, _) = np.zeros((env.nS, env.nA)), env.reset()
    for _ in range(3000):
        t, r, done, cut, _ = env.step(a := env.action_space.sample())
        Q[s, a] += 0.1 * (r + gamma * Q[t].max() - Q[s, a])
        s = env.reset()[0] if done or cut else t
    return Q
"""


def test_a_learner_is_still_known_and_wrappers_have_no_rows():
    with pytest.raises(tui_dp.InputError, match="learns from samples"):
        check(LEARNER)
    wrapper = (
        "def run(P, gamma):\n    for _ in range(5):\n        V = solve(P, gamma)\n    return V\n"
    )
    demo = PLAY.replace("play(env)", "play(env, policy, gamma)")
    assert solvers_of(function() + demo) == ["solve"]
    assert solvers_of(LEARNER + function() + wrapper) == ["solve"]


def test_a_learner_whose_episode_never_ends_is_refused_as_a_learner():
    endless = LEARNER.replace("return Q", "while env.nS > 16:\n        pass\n    return Q")
    with pytest.raises(tui_dp.InputError, match="learns from samples"):
        check(endless, CLIFF)


def test_a_script_that_breaks_within_its_evaluation_keeps_its_row_and_a_demo_gets_none():
    evaluate = function("evaluate(policy, P, gamma)").replace(
        "max(q(P, V, s, gamma))", "q(P, V, s, gamma)[policy[s]]"
    )
    rounds = "policy = [0.5] * 16\nwhile True:\n    {}\n    V = evaluate(policy, P, 0.9)\n"
    rounds += "    policy = [np.argmax(q(P, V, s, 0.9)) for s in P]\n"
    assert solvers_of(TOP + evaluate + rounds.format("pass")) == ["evaluate", "script"]
    assert solvers_of(TOP + evaluate + rounds.format("open('logo.png')")) == ["evaluate"]


def test_a_loop_that_calls_a_solver_again_and_again_is_no_solver():
    text = TOP + function(end=f"return V, {GREEDY.format('argmin')}")
    assert solvers_of(text + "for _ in range(9):\n    V, pi = solve(P, 0.5 + _ / 99)\n") == [
        "solve"
    ]


BY_STATE = """
def solve(T, R, gamma):
    assert T.shape[1] == T.shape[2] and R.ndim == 1
    V = np.zeros(len(R))
    for _ in range(200):
        V = {}
    return V
"""
AGENT = """
import mdp, util
from learningAgents import ValueEstimationAgent
class Agent(ValueEstimationAgent):
    def __init__(self, mdp, discount=0.9, iterations=5):
        self.mdp, self.discount, self.values = mdp, discount, util.Counter()
        self.run(iterations)
    def run(self, iterations):
        for _ in range(iterations):
            for s in self.mdp.getStates():
                self.values[s] = self.options(s)[self.options(s).argMax()]
    def options(self, state):
        options = util.Counter()
        for a in self.mdp.getPossibleActions(state):
            for t, p in dict(self.mdp.getTransitionStatesAndProbs(state, a)).items():
                options[a] += p * (self.mdp.getReward(state, a, t) + self.discount * self.values[t])
        return options
    def getPolicy(self, state):
        return self.options(state).argMax()
"""


@pytest.mark.parametrize(
    ("backup", "said"),
    [("R + gamma * (T @ V).max(axis=0)", "(S)"), ("(T @ (R + gamma * V)).max(axis=0)", "(S')")],
)
def test_rewards_may_be_by_state(backup, said):
    verdict = check(BY_STATE.format(backup), CLIFF)
    assert verdict.right and f"rewards of shape {said}" in str(verdict)


def test_an_agent_runs_without_its_course():
    verdict = check(AGENT)
    assert verdict.right and "Agent.getPolicy" in str(verdict)
    assert not check(
        AGENT.replace(
            "return self.options(state).argMax()",
            "return min(o := self.options(state), key=o.get, default=0)",
        )
    )


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (AGENT.replace("options[a] +=", "option.a +="), "getStates.*'option' is not defined"),
        (AGENT.replace("self.values[t]", "self.value[t]"), "getStates.*no attribute 'value'"),
        ("import gone\nN = gone.size\n" + function(inside="N"), "No module named 'gone'"),
        (function(inside="raise ValueError('two\\nlines')"), "ValueError: two lines"),
    ],
    ids=["name", "attribute", "import", "lines"],
)
def test_a_failure_is_traced_to_its_own_cause(text, said):
    with pytest.raises(tui_dp.InputError, match=said):
        check(text)


EVALUATING = """\
gamma, V, fixed_policy = 0.9, np.zeros(len(P)), np.ones(len(P), int)
for sweep in range(200):
    V = np.array([q(P, V, s, gamma)[fixed_policy[s]] for s in P])
"""


def test_a_script_that_evaluates_its_own_policy_is_not_held_to_the_optimum():
    verdict = check(TOP + EVALUATING)
    assert verdict.right and "only evaluates `fixed_policy`" in str(verdict)
    verdict = check(TOP + EVALUATING.replace("s, gamma)", "s, gamma / 2)"))
    assert not verdict.right


def test_a_script_with_one_action_built_in_is_asked_and_not_blamed():
    with pytest.raises(tui_dp.InputError, match="values of a fixed policy"):
        check(TOP + EVALUATING.replace("fixed_policy[s]", "1"))


def test_a_script_that_never_stores_its_improved_policy_does_not_pass_as_an_evaluation():
    *start, loop, sweep = EVALUATING.splitlines()
    rounds = ["for round in range(5):", f"    {loop}", f"    {sweep}"]
    rounds.append("    for s in P: best = np.argmax(q(P, V, s, gamma))")
    with pytest.raises(tui_dp.InputError, match="not the optimal ones"):
        check(TOP + "\n".join(start + rounds))


def test_a_loose_threshold_is_told_that_its_sweeps_are_right():
    stop = "if sweep and np.abs(V - old).max() < tol: break\n    old = V"
    ending = "return V, [int(np.argmax(q(P, V, s, gamma))) for s in P]"
    Path("mine.py").write_text(HEAD + function("solve(P, gamma, tol=0.01)", ending, inside=stop))
    said = str(tui_dp.check(LAKE, gamma=0.99, algorithm="mine.py"))
    assert "Its sweeps are right, but a threshold of 0.01 is too loose" in said
    assert "No cause" not in said


def test_a_demo_saves_nothing_in_or_above_the_users_folder():
    Path("week/results").mkdir(parents=True)
    Path("week/mine").mkdir()
    saving = "for to in ('..', '../results', sys.path[0], os.path.dirname(sys.argv[0])):"
    ending = f"{saving} np.save(to + '/V.npy', V)\nreturn V"
    Path("week/mine/mine.py").write_text(f"import os, sys\n{HEAD}{function(end=ending)}")
    assert tui_dp.check(LAKE, gamma=0.9, algorithm="week/mine/mine.py")
    assert not list(Path("week").rglob("*.npy"))


ONE_SWEEP = """\
class Agent:
    def __init__(self, P, gamma):
        self.P, self.gamma, self.V = P, gamma, np.zeros(len(P))
    def value_iteration(self):
        old = self.V.copy()
        for s in self.P:
            self.V[s] = max(q(self.P, old, s, self.gamma))
        return self.V, np.abs(self.V - old).max()
def train(agent):
    changes = [1]
    while changes[-1] > 1e-8:
        changes.append(agent.value_iteration()[1])
    return changes
gamma = float(input())
train(Agent(P, gamma))
"""


def test_one_sweep_is_a_part_of_the_loop_that_calls_it():
    assert solvers_of(TOP + ONE_SWEEP) == ["train"]
    verdict = check(TOP + ONE_SWEEP)
    assert verdict.right and "its last sweep was judged" in str(verdict)


def test_a_policy_may_be_given_twice_only_if_it_is_the_same():
    ending = f"pi = np.array({GREEDY.format('argmax')})\nreturn V, np.eye(4)[pi], pi"
    assert "Its policy is optimal." in check(function(end=ending)).lines
    with pytest.raises(tui_dp.InputError, match="a policy twice"):
        check(function(end=ending + " // 2"))


def test_a_policy_is_not_asked_for_where_there_is_no_choice_and_a_failure_is_told():
    choosing = "def policy_at(P, V, s, gamma):\n    assert s != 15\n"
    assert not check(function() + choosing + "    return np.argmin(q(P, V, s, gamma))\n")
    assert "`policy_at` raised NameError" in str(check(function() + choosing + "    return W\n"))


def test_a_file_that_edits_the_model_is_not_blamed_for_solving_that():
    with pytest.raises(tui_dp.InputError, match="changes the model's table"):
        check(TOP + "P[0][0] = [(1.0, 0, 5.0, True)]\n" + function())


def test_a_returned_q_table_is_no_further_sweep():
    ending = "Q = np.array([q(P, V, s, gamma) for s in P])\nreturn V, Q"
    found = check(function(end=ending).replace("200", "5")).difference
    assert (found.kind, found.sweep) == ("stop", 6)


def test_a_loop_that_goes_on_where_values_rise_has_no_aliased_copy():
    stop = "if sweep and (V - old).max() < 1e-6: break\n    old = V"
    assert [cause.kind for cause in check(function(inside=stop), CLIFF).causes] == ["no abs"]


def test_the_trial_has_no_ties_for_undiscounted_policy_iteration_to_cycle_in():
    solution = tui_dp.solve(trial_model(), gamma=1)
    assert len(set(solution.q_values[0])) == 4
