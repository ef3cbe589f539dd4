"""Using a model: history, rollouts, odds and checks."""
