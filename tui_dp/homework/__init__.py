"""The user's own code as an algorithm. `running` calls and watches it, and `judging` marks it."""
