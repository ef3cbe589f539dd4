"""Each solver builds its model from a workload, and gives a function that solves it to a tolerance.

That function gives the seconds spent solving, the values, and a function that reads the policy.
"""

from itertools import pairwise

import numpy as np
from timing import timed


def ours(work, method):
    import tui_dp

    mdp = tui_dp.MDP.from_sparse(work.transitions, work.rewards)

    def solve(tolerance):
        seconds, solution = timed(tui_dp.solve, mdp, work.gamma, method, tolerance)
        return seconds, solution.values, lambda: solution.policy

    return solve


def quantecon(work, method):
    from quantecon.markov import DiscreteDP
    from scipy.sparse import csr_matrix

    states, actions = work.rewards.shape
    if work.transitions.nnz > 0.2 * states * actions * states:
        dense = work.transitions.toarray().reshape(states, actions, states)
        model = DiscreteDP(work.rewards, dense, work.gamma)
    else:
        pairs = np.divmod(np.arange(states * actions), actions)
        model = DiscreteDP(work.rewards.ravel(), csr_matrix(work.transitions), work.gamma, *pairs)

    def solve(tolerance):
        limit = 500 if method == "pi" else 10**6  # Its policy iteration can cycle between ties.
        seconds, result = timed(model.solve, method, epsilon=tolerance, max_iter=limit)
        return seconds, result.v, lambda: result.sigma

    return solve


def mdpsolver(work, method, criterion="discounted"):
    import mdpsolver

    algorithm, update, evaluations = method.split("/")
    matrix, actions = work.transitions, work.rewards.shape[1]

    def nested(flat):
        items, starts = flat.tolist(), matrix.indptr.tolist()
        rows = [items[begin:end] for begin, end in pairwise(starts)]
        return [rows[first : first + actions] for first in range(0, len(rows), actions)]

    model = mdpsolver.model()
    tables = {"tranMatProbs": nested(matrix.data), "tranMatColumns": nested(matrix.indices)}
    model.mdp(discount=work.gamma, rewards=work.rewards.tolist(), **tables)

    def solve(tolerance):
        options = {"parIterLim": int(evaluations), "makeFinalCheck": False}
        seconds, _ = timed(model.solve, algorithm, tolerance, update, criterion, **options)
        return seconds, np.array(model.getValueVector()), model.getPolicy

    return solve


def storm(work, method):
    import stormpy
    from stormpy import datastructures, models

    entries, (states, actions) = work.transitions.tocoo(), work.rewards.shape
    builder = datastructures.SparseMatrixBuilder[float](0, 0, 0, False, True, 0)
    groups = list(range(0, states * actions, actions))
    builder.add_next_values(
        entries.row.tolist(), entries.col.tolist(), entries.data.tolist(), groups
    )
    labels = models.StateLabeling(states)
    labels.add_label("init")
    labels.add_label_to_state("init", 0)
    rewards = {"": models.SparseRewardModel[float](None, work.rewards.ravel().tolist())}
    model = models.SparseMdp[float](
        models.SparseModelComponents[float](builder.build(), labels, rewards)
    )
    query = stormpy.parse_properties(f"Rmax=? [ Cdiscount={work.gamma} ]")[0]

    def solve(tolerance):
        environment = stormpy.Environment()
        environment.solver().min_max().precision = stormpy.Rational(tolerance)
        seconds, result = timed(stormpy.model_checking, model, query, environment=environment)
        values = np.array(result.get_finite_value_vector())
        future = work.transitions.dot  # One backup is the cheapest way to its policy.
        return (
            seconds,
            values,
            lambda: (work.rewards + work.gamma * future(values).reshape(states, -1)).argmax(1),
        )

    return solve


SOLVERS = {
    "tui-dp": (ours, ["auto"]),
    "storm": (storm, ["vi"]),
    "quantecon": (quantecon, ["mpi", "pi", "vi"]),
    "mdpsolver": (mdpsolver, ["mpi/standard/10", "mpi/standard/100", "mpi/gs/10", "vi/gs/1"]),
}
