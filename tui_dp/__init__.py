"""Watch, debug and trust dynamic programming on Markov decision processes."""

from .api import check, check_environment, load, plot, show, solve, steps, to_gymnasium, vary
from .base.errors import AmbiguousError, InputError, ModelError, Reading, suggest
from .base.progress import report
from .host.files import File
from .host.hooks import Register, RegisterFormat, hookimpl
from .host.legend import FileLine, Legend, LegendError, Symbol
from .host.settings import parse_number
from .host.tokens import Line, Row, cell_number, find_list, find_separator, split_cells, split_lines
from .model.environment import Editor, Environment, Simulator
from .model.layout import Axis, Grid, Plot, Tile
from .model.mdp import MDP
from .model.stored import pack, unpack
from .model.table import Outcomes
from .results.solution import Solution
from .solvers.operators import greedy, q_values, sweep
from .solvers.step import Step

__all__ = [
    "MDP",
    "AmbiguousError",
    "Axis",
    "Editor",
    "Environment",
    "File",
    "FileLine",
    "Grid",
    "InputError",
    "Legend",
    "LegendError",
    "Line",
    "ModelError",
    "Outcomes",
    "Plot",
    "Reading",
    "Register",
    "RegisterFormat",
    "Row",
    "Simulator",
    "Solution",
    "Step",
    "Symbol",
    "Tile",
    "cell_number",
    "check",
    "check_environment",
    "find_list",
    "find_separator",
    "greedy",
    "hookimpl",
    "load",
    "pack",
    "parse_number",
    "plot",
    "q_values",
    "report",
    "show",
    "solve",
    "split_cells",
    "split_lines",
    "steps",
    "suggest",
    "sweep",
    "to_gymnasium",
    "unpack",
    "vary",
]
