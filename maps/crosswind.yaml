# Wind pushes you north, so the straight line misses the goal.
gamma: 1
step_reward: -1
legend:
  "'": {name: breeze, wind: up}
  '"': {name: gale, wind: up, strength: 2}
map: |
  ..''"'..
  ..''"'..
  S.''"'G.
  ..''"'..
  ..''"'..
