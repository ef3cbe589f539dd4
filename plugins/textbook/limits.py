"""Checks of settings, with errors that name the one at fault."""

import tui_dp

ROUNDING = 1e-9  # how far chances that were typed in may miss a sum of 1


def check_range(least: float, most: float, **settings: float) -> None:
    """Raises InputError for the first of these settings that is out of range."""
    for name, value in settings.items():
        if not least <= value <= most:
            raise tui_dp.InputError(f"{name} must be from {least:,} to {most:,}, not {value:,}.")
