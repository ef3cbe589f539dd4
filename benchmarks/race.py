"""tui-dp beside dedicated solvers, on the same models, to the same proven accuracy.

An answer counts when its Bellman residual proves it within 1e-6 of optimal. Each peer gets its best
method and the loosest tolerance that passes; tui-dp is simply asked for 1e-6. Each method has its
own process, and every solve a newly built model. A time is the best in about two seconds.
"""

import argparse
import math
import multiprocessing
import time

from peers import SOLVERS
from timing import timed
from workloads import WORKLOADS

ACCURACY = 1e-6
# The winners of a run with --all.
FASTEST_PEER = {
    "lake8": ("storm", "vi"),
    "taxi": ("storm", "vi"),
    "car-rental": ("quantecon", "mpi"),
    "inventory5k": ("quantecon", "pi"),
    "garnet10k": ("quantecon", "mpi"),
    "garnet100k": ("quantecon", "mpi"),
    "lake100": ("storm", "vi"),
    "lake300": ("storm", "vi"),
    "maze300": ("mdpsolver", "mpi/gs/10"),
    "racetrack": ("storm", "vi"),
    "queues": ("quantecon", "mpi"),
    "perfect-maze": ("storm", "vi"),
    "forest": ("storm", "vi"),
    "savings": ("quantecon", "mpi"),
    "network": ("quantecon", "mpi"),
    "replacement": ("quantecon", "pi"),
    "lake4": ("storm", "vi"),
}


def measure(workload, seed, solver, method, best):
    work = WORKLOADS[workload](seed)

    def attempt(tolerance):
        building, solve = timed(SOLVERS[solver][0], work, method)
        solving, values, policy = solve(tolerance)
        return values, (solving, building + solving + timed(policy)[0])

    for tolerance in [ACCURACY] if solver == "tui-dp" else [10.0**-k for k in range(5, 15)]:
        values, seconds = attempt(tolerance)
        if work.error_bound(values) <= ACCURACY:
            best[:] = seconds
            for _ in range(2):  # Two rounds, since compiling may use up the first.
                deadline = time.monotonic() + 1
                while time.monotonic() < deadline:
                    best[:] = list(map(min, best, attempt(tolerance)[1]))
            return


def race(workload, seed, solver, method, limit):
    """Seconds to solve, and to build, solve and read the policy. Infinite past the limit."""
    context = multiprocessing.get_context("spawn")
    best = context.Array("d", [math.inf] * 2, lock=False)
    process = context.Process(target=measure, args=(workload, seed, solver, method, best))
    process.start()
    process.join(limit)
    process.kill()
    return tuple(best)


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", default=list(WORKLOADS))
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--all", action="store_true", help="try every peer's every method")
    parser.add_argument("--limit", type=float, default=60, help="seconds for one method")
    args = parser.parse_args(arguments)
    everyone = [(name, method) for name, (_, methods) in SOLVERS.items() for method in methods]
    for workload in args.workloads:
        entrants = everyone if args.all else [("tui-dp", "auto"), FASTEST_PEER[workload]]
        times = {entrant: race(workload, args.seed, *entrant, args.limit) for entrant in entrants}
        solve, whole = times.pop(("tui-dp", "auto"))
        peer, best_whole = (
            min(times, key=times.__getitem__),
            min(each[1] for each in times.values()),
        )
        print(
            f"{workload:12} tui-dp {solve * 1000:8.3f} ms  {' '.join(peer):20} "
            f"{times[peer][0] * 1000:9.3f} ms"
            f"  {times[peer][0] / solve:6.2f}x   with build and policy {best_whole / whole:6.2f}x",
            flush=True,
        )


if __name__ == "__main__":
    main()
