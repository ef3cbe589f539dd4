"""Running the user's own function. Start at `program.py`."""
