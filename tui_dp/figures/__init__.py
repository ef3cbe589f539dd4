"""A scene, drawn by matplotlib. Start with `sheet.py`."""
