"""What watching and stepping add to the time of a user's own function."""

import inspect
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from timing import compare, seconds, side_by_side

import tui_dp
from tui_dp.results.running import run_of
from tui_dp.session.history import History
from tui_dp.solvers.method import Method

GAMMA = 0.99
ROUNDS = 5


def value_iteration(P, gamma):
    V = np.zeros(len(P))
    while True:
        old = V.copy()
        for s in P:
            V[s] = max(
                sum(p * (r + gamma * old[to] * (not done)) for p, to, r, done in outcomes)
                for outcomes in P[s].values()
            )
        if np.abs(V - old).max() < 1e-8:
            return V


def alone(P):
    value_iteration(P, GAMMA)


def stepped(env, algorithm):
    """As the app does it, from calling the function to its end, with every step kept."""
    History(run_of(env, Method().problem(env, GAMMA), Method.of(algorithm))).reach(10**6)


def main():
    lake = [
        "".join("H" if (3 * r + 5 * c) % 17 == 4 else "F" for c in range(20)) for r in range(20)
    ]
    lake[0], lake[-1] = "S" + lake[0][1:], lake[-1][:-1] + "G"
    models = {
        "FrozenLake-v1": tui_dp.load("FrozenLake-v1"),
        "FrozenLake8x8-v1": tui_dp.load("FrozenLake8x8-v1"),
        "a lake of 20x20": tui_dp.load("FrozenLake-v1", desc=lake),
    }
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "mine.py"
        file.write_text("import numpy as np\n" + inspect.getsource(value_iteration))
        for name, env in models.items():
            bare = partial(seconds, partial(alone, tui_dp.to_gymnasium(env).P))
            for way, algorithm in (("Python", value_iteration), ("a file", file)):
                timer = partial(seconds, partial(stepped, env, algorithm))
                ours, theirs = side_by_side(timer, bare, ROUNDS)
                compare(f"{name}, watched from {way}", ours, "the function alone", theirs)


if __name__ == "__main__":
    main()
