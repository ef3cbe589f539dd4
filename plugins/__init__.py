"""The built-in plugins. They use only tui-dp's public names.

`worlds` says what a grid world is, and knows no file format. `maps` and `models` have one reader a
format, and `reading` has what both share. `textbook` has the classic problems.

No format is the fallback for what the others refuse. The host asks them by priority, and turns a
tie into a question. Each reading of a question is tried first, so none on offer leads nowhere.
"""
