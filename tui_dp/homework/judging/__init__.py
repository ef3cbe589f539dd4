"""Following a run of someone's own function, to find its first wrong backup."""
