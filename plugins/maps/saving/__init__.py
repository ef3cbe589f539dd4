"""Writing maps to files."""
