# Only the ice is slippery. The best move on it can be to push against a wall.
gamma: 0.99
step_reward: 0
legend:
  "~": {name: ice, slip: 2/3}
  O: {name: hole, ends: true, goal: false}
  G: {reward: 1}
map: |
  S.~~~~#
  .#~O~~~
  .O~~O~.
  ..~#~~G
