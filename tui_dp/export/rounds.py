"""What an export of every step says of policy iteration: its rounds, and the policy of each."""

import numpy as np

from ..base.arrays import Floats
from ..model.policy import Policy
from ..results.solution import Solution


def has_rounds(solution: Solution) -> bool:
    """Whether the algorithm holds a policy, which it evaluates and improves in turn."""
    algorithm = solution.method.definition
    return algorithm.takes_policy and algorithm.optimises and not solution.method.program


def new_policy(solution: Solution) -> Policy | None:
    """The policy that the run starts from, or that this step has improved it to."""
    step = solution.step
    return step.policy if step and step.kind in ("start", "improve") else None


def chance_table(solution: Solution, policy: Policy) -> Floats:
    """The chance of each action in each state."""
    mdp = solution.env.mdp
    table = np.zeros((mdp.n_states, mdp.n_actions))
    chances = 1 if policy.chances is None else policy.chances
    table[mdp.owner[policy.choices], mdp.action[policy.choices]] = chances
    return table


def policy_words(solution: Solution, policy: Policy) -> list[str]:
    """For each state, its action, or its actions with their chances."""
    mdp = solution.env.mdp
    words: list[list[str]] = [[] for _ in range(mdp.n_states)]
    chances = np.ones(len(policy.choices)) if policy.chances is None else policy.chances
    for choice, chance in zip(policy.choices.tolist(), chances.tolist(), strict=True):
        name = str(mdp.actions[mdp.action[choice]])
        words[mdp.owner[choice]].append(name if chance == 1 else f"{name} ({chance:g})")
    return [", ".join(each) for each in words]
