import tui_dp


def corridor(length: int = 5, grip: float = 0.9) -> tui_dp.MDP:
    """Walk to the door on a wet floor."""

    def outcomes(cell: int, action: str):
        ahead = max(cell - 1, 0) if action == "left" else cell + 1
        yield grip, ahead, -1.0, ahead == length
        yield 1 - grip, cell, -1.0, False

    return tui_dp.MDP.explore(0, ["left", "right"], outcomes)


@tui_dp.hookimpl
def register_environments(register):
    register("corridor", corridor)
