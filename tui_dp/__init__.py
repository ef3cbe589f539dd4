"""Watch, debug and trust dynamic programming on Markov decision processes."""

from .api import check, check_environment, load, show, solve, steps, to_gymnasium
from .base.errors import InputError, ModelError, suggest
from .base.progress import report
from .host.files import File
from .host.hooks import Register, RegisterFormat, hookimpl
from .host.settings import parse_number
from .model.environment import Editor, Environment, Simulator
from .model.layout import Axis, Grid, Plot, Tile
from .model.mdp import MDP
from .model.stored import pack, unpack
from .model.table import Outcomes
from .solvers.step import Step
from .study.solution import Solution

__all__ = [
    "MDP",
    "Axis",
    "Editor",
    "Environment",
    "File",
    "Grid",
    "InputError",
    "ModelError",
    "Outcomes",
    "Plot",
    "Register",
    "RegisterFormat",
    "Simulator",
    "Solution",
    "Step",
    "Tile",
    "check",
    "check_environment",
    "hookimpl",
    "load",
    "pack",
    "parse_number",
    "report",
    "show",
    "solve",
    "steps",
    "suggest",
    "to_gymnasium",
    "unpack",
]
