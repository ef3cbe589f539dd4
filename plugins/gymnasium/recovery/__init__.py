"""The model of a finite environment that has no table, recovered from its step() and reset()."""
