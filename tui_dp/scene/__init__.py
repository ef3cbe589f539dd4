"""What to show of a result or a step, decided once for all outputs. Start with `scene.py`."""
