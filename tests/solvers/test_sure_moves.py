"""The quick round for models with sure moves gives a student's own numbers."""

import random

import numpy as np
import oracles
import pytest
from test_properties import as_mdp, random_table

import tui_dp


def greedy(table, gamma, values, current):
    """Each state's first best action, unless its current one is as good."""
    actions = []
    for row, now in zip(table, current, strict=True):
        q = {a: r + gamma * values[to] * (not ends) for a, [(_, to, r, ends)] in row.items()}
        best = [a for a in q if q[a] >= max(q.values()) - 1e-11]
        actions.append(now if now in best else min(best, default=-1))
    return actions


def swept(table, gamma, values, policy, in_place):
    new = list(values)
    read = new if in_place else values
    for state, action in enumerate(policy):
        [(_, to, reward, ends)] = table[state].get(action, [(1, 0, 0, True)])
        new[state] = reward + gamma * read[to] * (not ends)
    return new


@pytest.mark.parametrize("seed", range(30))
@pytest.mark.parametrize("update", ["sync", "in-place"])
def test_each_step_is_that_of_the_textbook(seed, update):
    dice = random.Random(seed)
    table = random_table(dice, dice.randint(2, 12), lambda: dice.randint(-3, 3), 1, 0.1)
    mdp, gamma = as_mdp(table), dice.choice([0, 0.5, 0.9, 0.99])
    policy, values = [max(row, default=-1) for row in table], [0.0] * len(table)
    start = {state: action for state, action in enumerate(policy) if action >= 0}
    for step in tui_dp.steps(mdp, gamma, "policy-iteration", policy=start, update=update):
        if step.kind == "sweep":
            assert step.values.tolist() == swept(table, gamma, values, policy, update != "sync")
        elif step.kind == "solve":
            exact = np.array(oracles.exact_values(table, gamma, policy), float)
            np.testing.assert_allclose(step.values, exact, rtol=1e-13, atol=1e-13)
        else:
            policy = greedy(table, gamma, values, policy)
            assert mdp.actions_of(step.policy.picks(mdp)).tolist() == policy
        values = step.values.tolist()
    assert step.converged


@pytest.mark.parametrize("seed", range(20))
def test_a_model_keeps_just_the_outcomes_of_the_kept_choices(seed):
    dice = random.Random(seed)
    mdp = as_mdp(random_table(dice, 9, dice.random, dice.choice([1, 3]), dice.choice([0, 0.3])))
    choices = [choice for choice in range(mdp.n_choices) if dice.random() < 0.5]
    kept = mdp.keeping(np.array(choices, int))
    assert kept.n_states == 9
    assert [(kept.place(c), kept.outcomes(c)) for c in range(kept.n_choices)] == [
        (mdp.place(c), mdp.outcomes(c)) for c in choices
    ]
