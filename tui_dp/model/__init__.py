"""What a problem is: the MDP, its graph, and the environment around it."""
