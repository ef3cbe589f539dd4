"""Homework in the styles of several courses. Each function takes the name of a slip to make."""

import numpy as np


def q_value(outcomes, values, gamma, slip=""):
    total = 0.0
    for chance, after, reward, done in outcomes:
        ahead = values[after] if slip == "leak" or not done else 0.0
        term = chance * (reward + gamma * ahead)
        if slip == "discounted reward":
            term = chance * gamma * (reward + ahead)
        elif slip == "unweighted reward":
            term = reward + chance * gamma * ahead
        elif slip == "gamma":
            term = chance * (reward + ahead * 0.5)
        elif slip == "squared gamma":  # No list of mistakes has this one.
            term = chance * (reward + gamma * gamma * ahead)
        total = term if slip == "last outcome" else total + term
    return total


def best_value(row, values, gamma, slip=""):
    options = [q_value(row[action], values, gamma, slip) for action in row]
    if slip == "floor of zero":
        options.append(0.0)
    if slip == "last action":
        return options[-1]
    return min(options) if slip == "worst action" else max(options)


def best_action(row, values, gamma, slip=""):
    options = [q_value(row[action], values, gamma, slip) for action in row]
    if slip == "last on a tie":
        return len(options) - 1 - int(np.argmax(options[::-1]))
    return int(np.argmin(options) if slip == "worst action" else np.argmax(options))


def sutton_value_iteration(env, theta=1e-8, discount_factor=1.0, slip="", order="forward", start=0):
    """In place, as in Sutton and Barto's box."""
    random = np.random.default_rng(1)
    V = random.random(env.nS) if start == "random" else np.full(env.nS, float(start))
    while True:
        delta = 0
        states = {"forward": range(env.nS), "reversed": range(env.nS)[::-1]}.get(order)
        for s in states or random.permutation(env.nS):
            if slip == "state left out" and s == env.nS - 1:
                continue
            v = V[s]
            V[s] = best_value(env.P[s], V, discount_factor, slip)
            if slip == "last change":
                delta = abs(v - V[s])
            else:
                delta = max(delta, V[s] - v if slip == "no abs" else abs(v - V[s]))
        yield V
        if delta < theta:
            return


def stanford_value_iteration(P, nS, nA, gamma=0.9, tol=1e-3, slip="", choosing="", dtype=float):
    """Sync, with the starting values first and the policy at the end."""
    value_function = np.zeros(nS, dtype)
    new_values = np.zeros(nS, dtype)
    yield value_function
    while True:
        for s in range(nS):
            new_values[s] = best_value(P[s], value_function, gamma, slip)
        change = np.max(np.abs(new_values - value_function))
        value_function = new_values if slip == "aliased copy" else new_values.copy()
        yield value_function
        if change < tol:
            break
    policy = np.array([best_action(P[s], value_function, gamma, choosing) for s in range(nS)])
    return value_function, policy


def berkeley_value_iteration(P, discount, iterations=100, slip="", digits=None):
    """A count of sync sweeps, in dicts."""
    values = dict.fromkeys(P, 0.0)
    for _ in range(iterations):
        values = {s: best_value(P[s], values, discount, slip) for s in P}
        if digits:
            values = {s: round(value, digits) for s, value in values.items()}
        yield values


def endless_value_iteration(P, gamma, slip=""):
    """It skips the terminal states, and never stops."""
    V = np.zeros(len(P))
    terminal = [s for s in P if all(P[s][a] == [(1.0, s, 0, True)] for a in P[s])]
    while True:
        V = np.array([0 if s in terminal else best_value(P[s], V, gamma, slip) for s in P], float)
        yield V


def q_iteration(P, gamma, slip="", in_place=False):
    Q = np.zeros((len(P), len(P[0])))
    while True:
        old = Q.copy()
        for s in P:
            for a in P[s]:
                Q[s, a] = q_value(P[s][a], (Q if in_place else old).max(axis=1), gamma, slip)
        yield Q
        if np.abs(Q - old).max() < 1e-6:
            return


def prioritised(P, gamma, theta=1e-4, slip=""):
    """It yields after each backup."""
    V = np.zeros(len(P))
    while True:
        backups = np.array([best_value(P[s], V, gamma, slip) for s in P])
        s = np.abs(backups - V).argmax()
        if abs(backups[s] - V[s]) < theta:
            return
        V[s] = backups[s]
        yield V


def policy_evaluation(env, policy, gamma=1.0, theta=1e-8, slip=""):
    """In place, for a table of chances."""
    V = np.zeros(env.nS)
    while True:
        delta = 0
        for s in range(env.nS):
            v = 0
            for a, action_prob in enumerate(policy[s]):
                weight = 1 / env.nA if slip == "mean of actions" else action_prob
                v += weight * q_value(env.P[s][a], V, gamma, slip)
            if slip == "best action":
                v = best_value(env.P[s], V, gamma)
            delta = max(delta, v - V[s] if slip == "no abs" else abs(v - V[s]))
            V[s] = v
        yield V
        if delta < theta:
            return


def swept_values(P, policy, gamma, values, slip, most):
    for _ in range(most):
        old, values = values, np.array([q_value(P[s][policy[s]], values, gamma, slip) for s in P])
        yield values
        if np.abs(values - old).max() < 1e-7:
            return


def policy_iteration(P, gamma, slip="", choosing="", shows="evaluated", most=10_000):
    """`shows` says what is yielded. With few sweeps at `most`, it is modified policy iteration."""
    policy, V = np.zeros(len(P), int), np.zeros(len(P))
    while True:
        old = V
        for V in swept_values(P, policy, gamma, old if most < 100 else 0 * old, slip, most):
            if shows == "sweeps":
                yield V, policy
        if shows == "evaluated":
            yield V, policy
        improved = np.array([best_action(P[s], V, gamma, choosing) for s in P])
        gains = [best_value(P[s], V, gamma) - q_value(P[s][policy[s]], V, gamma) for s in P]
        stable = np.array_equal(improved, policy) or max(gains) < 1e-6
        if choosing == "never improved":
            return V, policy
        policy = improved
        if shows == "improved":
            yield V, policy
        if shows == "values":
            yield V
        if choosing == "one round" or (stable and (most > 100 or np.abs(V - old).max() < 1e-7)):
            return V, policy


def matrix_policy_iteration(P, nS, nA, gamma):
    """With a linear solve. It only returns."""
    T, R = np.zeros((nS, nA, nS)), np.zeros((nS, nA))
    for s in range(nS):
        for a in range(nA):
            for chance, after, reward, done in P[s][a]:
                T[s, a, after] += chance * (not done)
                R[s, a] += chance * reward
    policy, states = np.zeros(nS, int), np.arange(nS)
    while True:
        V = np.linalg.solve(np.eye(nS) - gamma * T[states, policy], R[states, policy])
        Q = R + gamma * T @ V
        if (Q.max(axis=1) - V).max() < 1e-9:
            return policy, V, Q
        policy = Q.argmax(axis=1)


def returning_value_iteration(P, gamma, theta=1e-6, slip="", order="forward"):
    V = np.zeros(len(P))
    while True:
        old = V if slip == "aliased copy" else V.copy()
        for s in P if order == "forward" else reversed(P):
            V[s] = best_value(P[s], V, gamma, slip)
        if np.abs(V - old).max() < theta:
            return V


def leaves_before_keeping(P, gamma, tol=1e-3):
    V = np.zeros(len(P))
    while True:
        new = np.array([best_value(P[s], V, gamma) for s in P])
        if np.abs(new - V).max() < tol:
            return V
        V = new


def only_a_policy(P, gamma, slip=""):
    V = returning_value_iteration(P, gamma, 1e-4)
    policy = [best_action(P[s], V, gamma, slip) for s in P]
    return policy  # noqa: RET504
