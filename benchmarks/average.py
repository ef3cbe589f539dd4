"""Average reward beside mdpsolver and pymdptoolbox, on the race's models that never end.

An answer counts when one backup of its values proves the gain to within 1e-6. Each peer gets its
best method and the loosest tolerance that passes; tui-dp is simply asked for 1e-6. Each method has
its own process, and every solve a newly built model. Only the solving is timed. If no peer answers
within the limit, the model is left out of the mean.
"""

import argparse
import math
import multiprocessing
import statistics
import time

import numpy as np
from peers import mdpsolver
from timing import timed
from workloads import WORKLOADS

ACCURACY = 1e-6
ENDLESS = (
    "car-rental",
    "inventory5k",
    "garnet10k",
    "garnet100k",
    "queues",
    "forest",
    "savings",
    "network",
    "replacement",
)


def ours(work, method):
    import tui_dp

    mdp = tui_dp.MDP.from_sparse(work.transitions, work.rewards)

    def solve(tolerance):
        seconds, solution = timed(tui_dp.solve, mdp, tolerance=tolerance, average=True)
        return seconds, solution.values

    return solve


def average_mdpsolver(work, method):
    solve = mdpsolver(work, method, criterion="average")
    return lambda tolerance: solve(tolerance)[:2]


def toolbox(work, method):
    from mdptoolbox import mdp, util
    from scipy.sparse import csr_matrix

    util.check = lambda *model: None  # It makes each sparse matrix dense, which would not fit.
    states, actions = work.rewards.shape
    matrices = [csr_matrix(work.transitions[action::actions]) for action in range(actions)]
    if work.transitions.nnz > 0.2 * states * actions * states:
        matrices = np.array([matrix.toarray() for matrix in matrices])

    def solve(tolerance):
        solver = mdp.RelativeValueIteration(matrices, work.rewards, tolerance, max_iter=10**7)
        return timed(solver.run)[0], np.array(solver.V)

    return solve


# mdpsolver has only its standard update for average reward.
SOLVERS = {
    "tui-dp": (ours, ["auto"]),
    "mdpsolver": (
        average_mdpsolver,
        ["mpi/standard/10", "mpi/standard/100", "pi/standard/1", "vi/standard/1"],
    ),
    "pymdptoolbox": (toolbox, ["rvi"]),
}


def gain_error(work, values):
    """The gain lies between the least and the most that a backup adds: this is half their gap."""
    future = (work.transitions @ values).reshape(work.rewards.shape)
    return np.ptp((work.rewards + future).max(axis=1) - values) / 2


def measure(workload, seed, solver, method, best):
    work, build = WORKLOADS[workload](seed), SOLVERS[solver][0]
    for tolerance in [ACCURACY] if solver == "tui-dp" else [2 * 10.0**-k for k in range(5, 13)]:
        seconds, values = build(work, method)(tolerance)
        if gain_error(work, values) <= ACCURACY:
            best.value = seconds
            for _ in range(2):  # Two rounds, since compiling may use up the first.
                deadline = time.monotonic() + 0.5
                while time.monotonic() < deadline:
                    best.value = min(best.value, build(work, method)(tolerance)[0])
            return


def race(workload, seed, solver, method, limit):
    """The seconds to solve. Infinite past the limit."""
    context = multiprocessing.get_context("spawn")
    best = context.Value("d", math.inf, lock=False)
    process = context.Process(target=measure, args=(workload, seed, solver, method, best))
    process.start()
    process.join(limit)
    process.kill()
    return best.value


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", default=ENDLESS)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--limit", type=float, default=60, help="seconds for one method")
    args = parser.parse_args(arguments)
    everyone = [(name, method) for name, (_, methods) in SOLVERS.items() for method in methods]
    ratios = []
    for workload in args.workloads:
        times = {entrant: race(workload, args.seed, *entrant, args.limit) for entrant in everyone}
        solve = times.pop(("tui-dp", "auto"))
        if solve == math.inf:
            raise SystemExit(f"{workload}: tui-dp gave no answer that passes within the limit")
        peer = min(times, key=times.__getitem__)
        verdict = "no peer answered"
        if times[peer] < math.inf:
            ratios.append(times[peer] / solve)
            verdict = f"{' '.join(peer):27} {times[peer] * 1000:9.2f} ms  {ratios[-1]:6.2f}x"
        print(f"{workload:12} tui-dp {solve * 1000:8.2f} ms  {verdict}", flush=True)
    if ratios:
        print(f"geometric mean of {len(ratios)}: {statistics.geometric_mean(ratios):.2f}x")


if __name__ == "__main__":
    main()
