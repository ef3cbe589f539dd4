"""Textual screens and widgets. They hold no maths and do no I/O."""
