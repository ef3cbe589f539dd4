"""What stands beside the picture of the states."""
