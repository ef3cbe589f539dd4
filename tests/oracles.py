"""Right answers by other means: a linear program, and exact arithmetic."""

from fractions import Fraction
from itertools import product

import numpy as np
from scipy.optimize import linprog


def linear_program(table, gamma):
    """The least values that no backup can raise."""
    rows, limits = [], []
    scale = (
        max([abs(r) for row in table for each in row.values() for _, _, r, _ in each], default=0)
        or 1
    )
    for state, row in enumerate(table):
        for outcomes in row.values():
            coefficients = -np.eye(len(table))[state]
            for p, target, _, ends in outcomes:
                coefficients[target] += gamma * p * (not ends)
            rows.append(coefficients)
            limits.append(-sum(p * r for p, _, r, _ in outcomes) / scale)
    bounds = [(None, None) if row else (0, 0) for row in table]
    return linprog(
        np.ones(len(table)), rows or None, limits or None, bounds=bounds
    ).x * scale, scale


def solved(matrix):
    """Gauss-Jordan on rows that end with their right-hand side."""
    for column in range(len(matrix)):
        pivot = next(row for row in range(column, len(matrix)) if matrix[row][column])
        matrix[column], matrix[pivot] = matrix[pivot], matrix[column]
        matrix[column] = [entry / matrix[column][column] for entry in matrix[column]]
        for row, entries in enumerate(matrix):
            if row != column and entries[column]:
                matrix[row] = [
                    a - entries[column] * b for a, b in zip(entries, matrix[column], strict=True)
                ]
    return [row[-1] for row in matrix]


def backed_up(outcomes, gamma, values):
    total = sum(Fraction(p) for p, *_ in outcomes)
    return sum(
        Fraction(p) / total * (Fraction(r) + (0 if ends else gamma * values[t]))
        for p, t, r, ends in outcomes
    )


def exact_values(table, gamma, policy):
    """For a discounted model, or a policy that surely ends."""
    size, matrix = len(table), []
    for state, row in enumerate(table):
        entries = [Fraction(column == state) for column in range(size + 1)]
        outcomes = row[policy[state]] if row else []
        total = sum(Fraction(p) for p, *_ in outcomes)
        for p, target, reward, ends in outcomes:
            entries[target] -= Fraction(gamma) * Fraction(p) / total * (not ends)
            entries[-1] += Fraction(p) / total * Fraction(reward)
        matrix.append(entries)
    return solved(matrix)


def exact_optimum(table, gamma, policy):
    """Policy iteration in fractions."""
    policy = list(policy)
    while True:
        values, stable = exact_values(table, gamma, policy), True
        for state, row in enumerate(table):
            for action, outcomes in row.items():
                if backed_up(outcomes, Fraction(gamma), values) > values[state]:
                    policy[state], stable = action, False
        if stable:
            return values


def long_run(table, policy):
    """Each state's total reward at gamma 1, read off a gamma that is 1e-40 short of it."""
    values = exact_values(table, 1 - Fraction(1, 10**40), policy)
    return [
        np.inf if value > 1e20 else -np.inf if value < -1e20 else float(value) for value in values
    ]


def best_long_run(table):
    return np.max(
        [long_run(table, policy) for policy in product(*(row or [-1] for row in table))], axis=0
    )
