"""What the app shows, with no Textual.

A `Session` is one run or two, their histories, and the user's place in them. A `History` keeps
checkpoints within its budget, and computes the steps between them again. A `Workbench` is a session
together with the edits to its map and settings.
"""
