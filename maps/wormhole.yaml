# The quickest way leads away from the goal, and value jumps across the map with it.
gamma: 1
step_reward: -1
legend:
  a: {name: portal, teleport: b}
  b: {name: landing}
  ">": {one_way: right}
map: |
  a..#....b
  .#.#.###.
  .#S>.#...
  .###.#.#.
  .......#G
