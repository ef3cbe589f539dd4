# A small prize nearby, or a large one far off? Gamma decides, at about 0.72.
gamma: 0.9
step_reward: 0
legend:
  c: {name: coin, reward: 1, goal: true}
  $: {name: chest, reward: 10, goal: true}
map: |
  c.S...
  #####.
  .$....
