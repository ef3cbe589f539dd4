"""Q-learning's moves a second of CPU time, beside bettermdptools and pymdptoolbox.

Each run has a process of its own, so ours pays for loading numba whenever it uses it. Building the
environment is not timed. bettermdptools asks for NumPy 1, but runs on 2: install it and tqdm with
`pip install --no-deps`.
"""

import statistics
import subprocess
import sys
import time

import gymnasium
import numpy as np

import tui_dp

GAMMA, ALPHA, EPSILON = 0.99, 0.1, 0.1
ROUNDS = 3
PEER_EPISODES, PEER_MOVES = 500, 30_000  # The peers' pace does not depend on the length of a run.
CASES = {
    "FrozenLake-v1": (1000, 5000, 20_000, 1_000_000),
    "CliffWalking-v1": (500, 100_000),
    "Taxi-v4": (200, 2000, 200_000),
}


def cpu_seconds(call):
    began = time.process_time()
    result = call()
    return time.process_time() - began, result


def ours(name, episodes):
    env = tui_dp.load(name)
    options = {"training_episodes": episodes, "alpha": ALPHA, "epsilon": EPSILON}
    taken, solution = cpu_seconds(lambda: tui_dp.solve(env, GAMMA, "q-learning", **options))
    return solution.step.backups, taken


def bettermdptools(name, episodes):
    from bettermdptools.algorithms.rl import RL

    learner, moves = RL(gymnasium.make(name)), []
    learner.callbacks.on_env_step = moves.append
    rates = {"init_alpha": ALPHA, "init_epsilon": EPSILON, "min_epsilon": EPSILON}
    taken, _ = cpu_seconds(lambda: learner.q_learning(gamma=GAMMA, n_episodes=episodes, **rates))
    return len(moves), taken


def pymdptoolbox(name, moves):
    from mdptoolbox.mdp import QLearning

    P, R, terminal, _ = tui_dp.load(name).mdp.to_sparse()
    states, actions = R.shape
    P = P.toarray().reshape(states, actions, states).transpose(1, 0, 2).copy()
    P[:, terminal, np.flatnonzero(terminal)] = 1
    taken, _ = cpu_seconds(QLearning(P, R, GAMMA, n_iter=moves).run)
    return moves, taken


def pace(learner, name, size):
    """The moves of a run, and the median of the moves a second."""
    command = [sys.executable, __file__, learner.__name__, name, str(size)]
    runs = [
        subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
        for _ in range(ROUNDS)
    ]
    return int(runs[0][0]), statistics.median(int(moves) / float(taken) for moves, taken in runs)


def main():
    for name, lengths in CASES.items():
        _, better = pace(bettermdptools, name, PEER_EPISODES)
        _, toolbox = pace(pymdptoolbox, name, PEER_MOVES)
        print(f"{name}: bettermdptools {better:,.0f} moves a second, pymdptoolbox {toolbox:,.0f}")
        for episodes in lengths:
            moves, rate = pace(ours, name, episodes)
            ratio = rate / max(better, toolbox)
            print(
                f"  {episodes:,} episodes, {moves:,} moves: {rate:,.0f}, {ratio:.3g}x", flush=True
            )


if __name__ == "__main__":
    if len(sys.argv) > 1:
        print(*globals()[sys.argv[1]](sys.argv[2], int(sys.argv[3])))
    else:
        main()
