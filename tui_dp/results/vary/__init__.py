"""Solving across the values of a setting, to find where the optimal policy switches.

Start at `variation.py`. It reads a `setting`, and has the `search` solve one `point` after another.
"""
