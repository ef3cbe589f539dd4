"""No size of pane, zoom or mark breaks a view."""

import random

import numpy as np
import pytest
from conftest import DATA

import tui_dp
from tui_dp.session.session import Session
from tui_dp.solvers.method import Method
from tui_dp.views.palette import palette
from tui_dp.views.view import DrawSpec, table_for, view_for

TRIES = 150
SHAPES = [f"{DATA.parent / 'shapes.py'}:{name}" for name in ("student", "backlog", "bakery")]
MODELS = ["four-by-three", "sealed-cellar", "labyrinth", "Taxi-v4", "Blackjack-v1", *SHAPES]


@pytest.mark.parametrize("name", MODELS, ids=lambda name: name.split(":")[-1])
def test_every_drawing_has_the_size_that_was_asked_for(name):
    env, dice = tui_dp.load(name), random.Random(0)
    session, picture, states = Session(env, None, Method()), view_for(env), env.mdp.n_states
    start = session.timeline().scene
    session.go(3)
    scenes = [start, session.timeline().scene]
    for _ in range(TRIES):
        view = dice.choice([picture, picture, picture.turned(), table_for(picture)])
        selection = view.select(dice.randrange(states)) or view.select(env.first_state)
        spec = DrawSpec(
            scene=dice.choice(scenes),
            palette=palette("dark"),
            quantity=dice.choice(view.quantities),
            layer=selection.layer,
            selection=selection,
            successors={dice.randrange(states): 0.5},
            rival=dice.choice([None, start]),
            flagged=dice.choice([None, np.ones(states, bool)]),
            visits=dice.choice([None, None, np.arange(states, dtype=float)]),
            trail=np.array(dice.choices(range(states), k=dice.choice([0, 5])), int),
            shaded=dice.random() < 0.3,
        )
        if len(spec.trail):
            spec = view.with_agent(spec, dice.randrange(states), env.first_state)
        size = dice.randrange(dice.choice([12, 200])), dice.randrange(dice.choice([8, 55]))
        drawing, zoom = view.draw(spec, *size), None
        for _ in range(dice.choice([0, 1, 4])):
            zoom = view.zoomed(zoom, 1, spec.quantity, drawing)
            drawing = view.draw(spec, *size, zoom, drawing.viewport)
        assert (drawing.canvas.width, drawing.canvas.height) == size
        hit = view.hit(drawing, size[0] // 2, size[1] // 2)
        assert hit is None or hit.state is None or hit.state < states
