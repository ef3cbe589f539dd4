# Value travels one cell a sweep; in place, it runs down a whole row that lies in the sweep's order.
gamma: 0.95
step_reward: 0
legend:
  G: {reward: 1}
map: |
  G.......
  #######.
  ........
  .#######
  .......S
