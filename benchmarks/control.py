"""Build and solve Gymnasium's control tasks, and measure their returns in the real environment.

Run it with `python benchmarks/control.py`. It exits with 1 if a mean return misses its target.
"""

import subprocess
import sys
import time

import numpy as np

import tui_dp

TARGETS = {"MountainCar-v0": -105, "CartPole-v1": 495, "Pendulum-v1": -175}
EPISODES = 100
FIRST_SEED = 100_000  # The default grids were chosen on seeds below 1,000.
REPEATS = 3


def seconds_in_python(name: str) -> tuple[float, float]:
    """To build and to solve, at best. The first round also pays for imports."""
    building, solving = [], []
    for _ in range(REPEATS):
        start = time.perf_counter()
        env = tui_dp.load(name)
        built = time.perf_counter()
        tui_dp.solve(env)
        building.append(built - start)
        solving.append(time.perf_counter() - built)
    return min(building), min(solving)


def seconds_as_a_command(name: str) -> float:
    """For `tui-dp solve` from start to exit, at best."""
    times = []
    for _ in range(REPEATS):
        start = time.perf_counter()
        command = [sys.executable, "-m", "tui_dp", "solve", name]
        subprocess.run(command, check=True, capture_output=True)
        times.append(time.perf_counter() - start)
    return min(times)


def main() -> int:
    print("| Task | Points | Build | Solve | Command | Mean return | Worst | Target |")
    print("| --- | --- | --- | --- | --- | --- | --- | --- |")
    missed = False
    for name, target in TARGETS.items():
        times = (*seconds_in_python(name), seconds_as_a_command(name))
        solution = tui_dp.solve(name)
        returns = [episode.total for episode in solution.rollout(EPISODES, FIRST_SEED)]
        mean = float(np.mean(returns))
        missed = missed or mean < target
        cells = [name, f"{solution.env.mdp.n_states:,}", *(f"{each:.2f} s" for each in times)]
        cells += [f"{mean:.1f}", f"{min(returns):.0f}", str(target)]
        print(f"| {' | '.join(cells)} |")
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
