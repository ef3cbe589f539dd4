"""MiniGrid is drawn as its room."""

from enum import IntEnum
from types import SimpleNamespace

import gymnasium

import tui_dp
from tui_dp.scene.scene import Scene
from tui_dp.views.palette import palette
from tui_dp.views.view import DrawSpec, view_for

ROOM = ["#####", "# DG#", "#L###", "#####"]
KINDS = {"#": "wall", "D": "door", "G": "goal", "L": "lava"}


class Room:
    width, height, is_open = 5, 4, False

    def get(self, column, row):
        kind = KINDS.get(ROOM[row][column])
        return kind and SimpleNamespace(
            type=kind, color="red", is_open=self.is_open, is_locked=False
        )


class MiniGridEnv(gymnasium.Env):
    """Stands in for MiniGrid's base class, with the same names for its parts."""

    actions = IntEnum("Actions", "left right forward toggle", start=0)
    action_space, observation_space = gymnasium.spaces.Discrete(4), gymnasium.spaces.Discrete(1)
    carrying = None

    def reset(self, seed=None, options=None):
        super().reset(seed=seed)
        self.agent_pos, self.agent_dir, self.grid = (1, 1), 0, Room()
        return 0, {}

    def step(self, action):
        right, down = [(1, 0), (0, 1), (-1, 0), (0, -1)][self.agent_dir]
        column, row = self.agent_pos[0] + right, self.agent_pos[1] + down
        ahead = ROOM[row][column]
        if action < 2:
            self.agent_dir = (self.agent_dir + (1 if action else -1)) % 4
        elif action == 3 and ahead == "D":
            self.grid.is_open = not self.grid.is_open
        elif action == 2 and ahead != "#" and (ahead != "D" or self.grid.is_open):
            self.agent_pos = column, row
            return 0, float(ahead == "G"), ahead in "GL", False, {}
        return 0, 0.0, False, False, {}


def test_each_heading_and_state_of_the_door_is_a_layer():
    env = tui_dp.load(MiniGridEnv())
    assert env.grid.cells.shape == (8, 4, 5)
    assert env.grid.place(env.first_state)[1:] == (1, 1)
    assert env.grid.layers[env.first_layer] == "facing east →, red door closed"


def test_the_door_the_goal_and_the_lava_are_drawn_where_the_agent_cannot_be():
    env = tui_dp.load(MiniGridEnv())
    spec = DrawSpec(Scene.of(tui_dp.solve(env)), palette("dark"), layer=env.first_layer)
    view = view_for(env)
    for canvas in (view.draw(spec, 100, 30).canvas, view.draw_whole(spec, 100)):
        assert all(word in canvas.text() for word in ("closed", "goal", "lava"))


def test_the_real_empty_room_has_its_goal_in_the_far_corner():
    env = tui_dp.load("minigrid:MiniGrid-Empty-5x5-v0")
    goals = [s for s in range(env.mdp.n_states) if env.grid.tile(s).kind == "goal"]
    assert env.grid.cells.shape == (4, 5, 5)
    assert {env.grid.place(state)[1:] for state in goals} == {(3, 3)}
