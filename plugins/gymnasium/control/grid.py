"""From a continuous environment and the settings of a grid, to an Environment."""

from typing import Any

import numpy as np

import tui_dp

from . import model, settings
from .known import known
from .lattice import Lattice
from .playing import RealTask
from .settable import Settable
from .trial import Trial


def on_a_grid(
    env: Any,
    reset_options: Any,
    declared_limit: int | None,
    *,
    bins: Any = None,
    ranges: Any = None,
    actions: Any = None,
    wrap: Any = None,
    names: Any = None,
    state: Any = None,
    samples: Any = None,
) -> tui_dp.Environment:
    """Raises InputError if a setting does not fit, or the state does not decide the steps."""
    samples = 1 if samples is None else samples
    if type(samples) is not int or samples < 1:
        raise tui_dp.InputError(f"samples must be a whole number above 0, not {samples!r}.")
    attributes = [str(name) for name in settings.listed(state or "state")]
    live, probe = (Settable(env, attributes, reset_options) for _ in range(2))
    task = known(live.core, len(live.state)) if attributes == ["state"] else None
    lattice = Lattice(settings.parts_of(live, task, bins, ranges, wrap, names))
    named_actions = settings.actions_of(env.action_space, actions, task)
    taken = list(named_actions.values())
    model.check_size(lattice, len(taken), samples)

    start = model.start_chances(live, lattice)
    trial = Trial(live, probe, lattice, taken)
    trial.run()
    mdp = model.mdp_of(lattice, model.steps_from(probe, lattice, taken, samples), named_actions)
    # Where a board has room for one letter, "push left" and "push right" must differ in it.
    glyphs = {name: name.split()[-1] for name in named_actions if isinstance(name, str)}
    played = Settable(env, attributes, reset_options, drawn=True)
    return tui_dp.Environment(
        mdp,
        start,
        step_limit=trial.clock.settle(declared_limit),
        success=np.ones(mdp.n_states, bool) if task and task.ending_wins else None,
        layout=lattice.layout(glyphs),
        simulator=RealTask(played, lattice, taken, trial.clock),
        notes=[_note(lattice, samples)],
        approximation=f"a grid of {'x'.join(map(str, lattice.shape))} points",
    )


def _note(lattice: Lattice, samples: int) -> str:
    spans = ", ".join(
        f"{part.name} {part.low:.3g} to {part.high:.3g}{' (wraps)' if part.wraps else ''}"
        for part in lattice.parts
    )
    sampled = f", with {samples:,} samples of each step" if samples > 1 else ""
    return (
        f"This model is an approximation on a grid over {spans}{sampled}. Values and their bound "
        "are the grid's; rollouts play the real environment."
    )
