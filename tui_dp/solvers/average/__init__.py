"""The mathematics of average reward: a policy's gains, its long run, and how to improve it."""
