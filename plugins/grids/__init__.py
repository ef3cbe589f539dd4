"""What the map plugins share: grid worlds, and finding a map in a file."""
