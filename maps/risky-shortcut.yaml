# A narrow bridge or the long way round? Change slip, and the best route flips.
gamma: 1
step_reward: -1
slip: 0.1
legend:
  "~": {name: water, reward: -30, ends: true, goal: false}
map: |
  .........
  .#######.
  .~~~~~~~.
  S.......G
  #~~~~~~~#
