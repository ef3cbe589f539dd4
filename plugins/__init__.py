"""The built-in plugins. They use only the public names of tui_dp."""
