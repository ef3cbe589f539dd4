"""Sweeps against a student's loop, and large jobs in time and memory."""

import subprocess
import sys
import tempfile
from itertools import islice
from pathlib import Path

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import dijkstra
from timing import TUI_DP, compare, process, seconds, side_by_side
from workloads import WORKLOADS

import tui_dp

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


def files(folder):
    def generated(kind, side):
        path = str(folder / f"{kind}{side}.txt")
        subprocess.run(
            [TUI_DP, "generate", kind, "--size", f"{side}x{side}", "--seed", "5", "--out", path],
            check=True,
        )
        return path

    maze, search = (
        generated("maze", 1000),
        (sys.executable, str(Path(__file__).with_name("plain_search.py"))),
    )
    ours, theirs = side_by_side(
        lambda: process(TUI_DP, "solve", maze)[0], lambda: process(*search, maze)[0], 5
    )
    compare("solve a 1000x1000 maze file", ours, "plain breadth-first search", theirs)
    for name, path in (
        ("1000x1000 maze", maze),
        ("3162x3162 maze", generated("maze", 3162)),
        ("1000x1000 lake", generated("lake", 1000)),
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
    # A child's peak memory starts at its parent's, so the files go first.
    with tempfile.TemporaryDirectory() as folder:
        files(Path(folder))
    sweeps()
    shortest_paths()


if __name__ == "__main__":
    main()
