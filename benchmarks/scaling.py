"""Large jobs in time and memory, and how the time grows with the size."""

import argparse
import subprocess
import sys
import tempfile
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np
from chains import CHAINS
from scipy import sparse
from scipy.sparse.csgraph import dijkstra
from timing import TUI_DP, best_of, compare, process, seconds, side_by_side, timed
from workloads import WORKLOADS

import tui_dp

CHAIN_ACCURACY = 1e-6  # relative, since a chain's values grow with its length
LAKE_SIDES = (100, 300, 1000)
SLOW_RUNS = 2  # of a job that takes seconds; the first may compile
HUGE = """
import numpy as np, scipy.sparse, tui_dp
rng, states = np.random.default_rng(0), 1_000_000
rows = (np.full(100 * states, 0.1), rng.integers(states, size=100 * states, dtype=np.int32))
P = scipy.sparse.csr_array((*rows, np.arange(0, 100 * states + 1, 10, dtype=np.int32)))
assert tui_dp.solve(tui_dp.MDP.from_sparse(P, rng.random((states, 10)))).converged
"""


def sweep_timer(env):
    steps = tui_dp.steps(env, sweeps=10**9, gamma=0.99999)
    return lambda: seconds(lambda: sum(1 for _ in islice(steps, 20))) / 20


def sweeps():
    env = tui_dp.load("frozen-lake", size=100, holes=0.05)
    P = tui_dp.to_gymnasium(env).P

    V = [0.0] * len(P)

    def student():
        return [
            max(sum(p * (r + 0.99 * V[t] * (not done)) for p, t, r, done in P[s][a]) for a in P[s])
            for s in P
        ]

    ours, theirs = side_by_side(sweep_timer(env), lambda: seconds(student), 7)
    print(
        f"a sweep of a 100x100 lake: {ours * 1000:.3f} ms, {theirs / ours:.0f}x the textbook "
        "Python loop"
    )
    small, large = (
        sweep_timer(tui_dp.load("frozen-lake", size=side, step_reward=-1)) for side in (316, 1000)
    )
    large, small = side_by_side(large, small, 5)
    compare("a sweep of 1000x1000", large, "of 316x316", small)


def shortest_paths():
    work = WORKLOADS["maze300"](5)
    entries = work.transitions.tocoo()
    graph = sparse.csr_array((np.ones(entries.nnz), (entries.col, entries.row // 4)))
    goal = int(np.flatnonzero((work.rewards[:, 0] == 0) & (np.diff(graph.indptr) > 1))[0])

    def ours():
        mdp = tui_dp.MDP.from_sparse(work.transitions, work.rewards)
        return seconds(lambda: tui_dp.solve(mdp, work.gamma))

    solving, searching = side_by_side(
        ours, lambda: seconds(lambda: dijkstra(graph, indices=goal)), 15
    )
    compare("solve maze300", solving, "SciPy's Dijkstra", searching)


def chain_seconds(chain):
    """The time to solve a chain. Stops the benchmark if the answer is wrong or unproven."""
    tolerance = CHAIN_ACCURACY * max(1, abs(chain.start_value))
    solve = partial(tui_dp.solve, gamma=1, tolerance=tolerance)
    solution = solve(chain.new_model())
    if not (solution.converged and abs(solution.values[0] - chain.start_value) <= tolerance):
        raise SystemExit(
            f"the start is worth {chain.start_value}, but tui-dp gives {solution.values[0]} "
            f"with a bound of {solution.error_bound}"
        )
    return best_of(lambda: seconds(partial(solve, chain.new_model())))


def chains(states):
    for name, make in CHAINS.items():
        long = chain_seconds(make(10 * states))  # The long one goes first, since it compiles.
        short = chain_seconds(make(states))
        compare(f"{name}, {10 * states:,} states", long, f"{states:,} states", short)


def generated(folder, seed, kind, side):
    """The path of a random map, which is written when it is first asked for."""
    path = folder / f"{kind}{side}.txt"
    if not path.exists():
        options = ["--size", f"{side}x{side}", "--seed", str(seed), "--out", path]
        subprocess.run([TUI_DP, "generate", kind, *options], check=True)
    return str(path)


def stage_seconds(path):
    """The times of a map's values, then of its policy, then of that policy's odds."""
    env = tui_dp.load(path)
    values, solution = timed(tui_dp.solve, env)
    return values, seconds(lambda: solution.policy), seconds(lambda: solution.success_probability)


def policies(map_file):
    for side in LAKE_SIDES:
        runs = [stage_seconds(map_file("lake", side)) for _ in range(SLOW_RUNS)]
        values, policy, odds = np.min(runs, axis=0)
        print(
            f"a {side}x{side} lake: values {values * 1000:.1f} ms, policy {policy * 1000:.1f} ms, "
            f"odds {odds * 1000:.1f} ms; those two take {(policy + odds) / values:.2f}x the values",
            flush=True,
        )


def solve_seconds(load, **options):
    """The best time to solve a newly loaded model."""
    return min(seconds(partial(tui_dp.solve, load(), **options)) for _ in range(SLOW_RUNS))


def hard_gammas(map_file, seed):
    """Two jobs at the gamma that is hard for them, and at one that is easy."""
    lake = partial(tui_dp.load, "frozen-lake", size=300, holes=0.1, seed=seed)
    hard, easy = solve_seconds(lake, gamma=1), solve_seconds(lake, gamma=0.99)
    compare("a 300x300 lake at gamma 1", hard, "at gamma 0.99", easy)

    maze = partial(tui_dp.load, map_file("maze", 300))
    hard = solve_seconds(maze, gamma=0.99, algorithm="pi")
    easy = solve_seconds(maze, gamma=1, algorithm="pi")
    compare("policy iteration on a 300x300 maze at gamma 0.99", hard, "at gamma 1", easy)


def files(map_file):
    maze, search = (
        map_file("maze", 1000),
        (sys.executable, str(Path(__file__).with_name("plain_search.py"))),
    )
    ours, theirs = side_by_side(
        lambda: process(TUI_DP, "solve", maze)[0], lambda: process(*search, maze)[0], 5
    )
    compare("solve a 1000x1000 maze file", ours, "plain breadth-first search", theirs)
    for name, path in (
        ("1000x1000 maze", maze),
        ("3162x3162 maze", map_file("maze", 3162)),
        ("1000x1000 lake", map_file("lake", 1000)),
    ):
        process(TUI_DP, "solve", path)
        print(
            "solve a {} file: {:.1f} s, {:.0f} MB".format(name, *process(TUI_DP, "solve", path)),
            flush=True,
        )
    print(
        "100 million outcomes, with the caller's matrix: {:.1f} s, {:.0f} MB".format(
            *process(sys.executable, "-c", HUGE)
        )
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help="the parts to run, if not all")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--states", type=int, default=10_000, help="of the shorter chains")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        map_file = partial(generated, Path(folder), args.seed)
        parts = {
            # A child's peak memory starts at its parent's, so the files go first.
            "files": partial(files, map_file),
            "sweeps": sweeps,
            "shortest-paths": shortest_paths,
            "chains": partial(chains, args.states),
            "policies": partial(policies, map_file),
            "gammas": partial(hard_gammas, map_file, args.seed),
        }
        for name in args.parts:
            if name not in parts:
                parser.error(f"no part is called {name!r}. There are: {', '.join(parts)}.")
        for name in args.parts or parts:
            parts[name]()


if __name__ == "__main__":
    main()
