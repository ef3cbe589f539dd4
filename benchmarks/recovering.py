"""The cost of recovering a model from step(), against that of as many bare calls of step()."""

import time

import gymnasium

import tui_dp

CASES = {
    "FrozenLake8x8-v1": {},
    "Taxi-v4": {"is_rainy": True},
    "minigrid:MiniGrid-DoorKey-5x5-v0": {},
}
TARGET = 3


def without_table(name, settings):
    """The environment with its table out of sight, and a list with an entry for each step."""
    core, calls = gymnasium.make(name, **settings).unwrapped, []

    class Counted(type(core)):
        def __dir__(self):
            return [name for name in super().__dir__() if name != "P"]

        def step(self, action):
            calls.append(action)
            return super().step(action)

    env = Counted.__new__(Counted)
    vars(env).update(vars(core))
    return env, calls


def bare_seconds(name, settings, actions):
    env, seconds = gymnasium.make(name, **settings).unwrapped, 0.0
    env.reset(seed=0)
    for action in actions:
        began = time.perf_counter()
        _, _, ended, truncated, _ = env.step(action)
        seconds += time.perf_counter() - began
        if ended or truncated:
            env.reset()
    return seconds


def main():
    tui_dp.solve(without_table("FrozenLake-v1", {})[0])  # Imports are not timed.
    for name, settings in CASES.items():
        env, calls = without_table(name, settings)
        began = time.perf_counter()
        tui_dp.load(env)
        seconds = time.perf_counter() - began
        ratio = seconds / bare_seconds(name, settings, calls)
        print(f"{name}: {len(calls):,} steps, {seconds:.2f} s, {ratio:.1f}x (target {TARGET}x)")


if __name__ == "__main__":
    main()
