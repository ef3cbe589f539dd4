"""Continuous environments, approximated on a grid over their state."""
