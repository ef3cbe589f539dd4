"""An Environment as a Gymnasium one, to train agents on."""

from functools import cached_property
from typing import Any

import gymnasium
import numpy as np

from .environment import Environment
from .simulator import GymnasiumTable, ModelSimulator, gymnasium_table


class ModelEnv(gymnasium.Env[int, int]):
    """Observations and actions are positions in the model.

    Gymnasium gives every state every action, so one that a state lacks does what its first does.
    That leaves the optimal values as they are. `info["action_mask"]` tells the real ones.
    A cost is a negative reward. A horizon truncates the episode, and its last step also brings the
    final payment, discounted by one step.
    """

    def __init__(self, env: Environment) -> None:
        self.environment, self.s, self._steps = env, env.first_state, 0
        self.observation_space = gymnasium.spaces.Discrete(env.mdp.n_states)  # type: ignore[assignment]
        self.action_space = gymnasium.spaces.Discrete(max(env.mdp.n_actions, 1))  # type: ignore[assignment]
        self.initial_state_distrib, self.max_episode_steps = env.start_chances, env.step_limit
        if env.horizon:
            self.max_episode_steps = min(env.horizon, env.step_limit or env.horizon)

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key != "_model"}

    @cached_property
    def _model(self) -> ModelSimulator:
        return ModelSimulator(self.environment)

    @cached_property
    def P(self) -> GymnasiumTable:  # noqa: N802
        return gymnasium_table(self.environment.mdp)

    def _own_actions(self) -> list[int]:
        mdp = self.environment.mdp
        return [int(mdp.action[choice]) for choice in mdp.choices(self.s)]

    def _info(self) -> dict[str, Any]:
        mask = np.zeros(max(self.environment.mdp.n_actions, 1), np.int8)
        mask[self._own_actions()] = 1
        return {"action_mask": mask}

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[int, dict[str, Any]]:
        super().reset(seed=seed)
        self.s, self._steps = self._model.begin(self.np_random.random), 0
        return self.s, self._info()

    def step(self, action: int) -> tuple[int, float, bool, bool, dict[str, Any]]:
        if not self.action_space.contains(action):
            raise ValueError(f"{action!r} is not in {self.action_space}.")
        reward, ended = 0.0, True
        if own := self._own_actions():
            self._model.jump(self.s)
            self._model.uniform = self.np_random.random
            self.s, reward, ended = self._model.step(int(action) if action in own else own[0])
        self._steps += 1
        env = self.environment
        if self._steps == env.horizon and not ended and env.starting_values is not None:
            reward += env.gamma * float(env.starting_values[self.s])
        ended = ended or bool(env.mdp.absorbing[self.s])
        truncated = self._steps >= (self.max_episode_steps or np.inf)
        return self.s, reward, ended, truncated, self._info()
