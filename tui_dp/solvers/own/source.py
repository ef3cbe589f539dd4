"""The user's file as text, and the choice of a function in it."""

import ast
import re
import warnings
from dataclasses import dataclass
from importlib.util import decode_source
from pathlib import Path

from ...base.errors import InputError, suggest
from .names import kind_of, role_of
from .outline import Outline, outline_of, own_nodes, parameters_of
from .report import Place, ProgramError

MAX_BYTES = 5_000_000
ALGORITHM = re.compile("iter|policy_?(eval|improve)|solve|sweep|learn|^[pv]i$", re.IGNORECASE)


@dataclass(frozen=True)
class Source:
    file: str  # as the user wrote it
    path: Path
    data: bytes

    @classmethod
    def read(cls, file: str) -> "Source":
        """Raises InputError if the file cannot be read."""
        try:
            path = Path(file).expanduser().absolute()
            if not path.is_file():
                raise InputError(f"there is no file {file!r} to take an algorithm from.")
            if path.stat().st_size > MAX_BYTES:
                raise InputError(f"{file} is over the limit of {MAX_BYTES:,} bytes for code.")
            return cls(file, path, path.read_bytes())
        except (OSError, RuntimeError) as error:
            raise InputError(f"{file} cannot be read: {error}.") from None

    @property
    def lines(self) -> list[str]:
        return [line + "\n" for line in decode_source(self.data).split("\n")]

    def parsed(self) -> ast.Module:
        """Raises ProgramError if it is not Python."""
        try:
            with warnings.catch_warnings(action="ignore"):
                tree = ast.parse(self.data, str(self.path))
                compile(tree, str(self.path), "exec", dont_inherit=True)  # It finds further faults.
                return tree
        except SyntaxError as error:
            place = Place(self.file, error.lineno, error.text or "")
            raise ProgramError(f"{type(error).__name__}: {error.msg}", place) from None
        except (ValueError, RecursionError, MemoryError) as error:
            raise ProgramError(f"it cannot be read as Python: {error}", Place(self.file)) from None

    def outline(self, wanted: str | None) -> Outline:
        """The named function, or the only one that can be meant. Raises ProgramError."""
        tree = self.parsed()
        functions = {each.name: each for each in tree.body if isinstance(each, ast.FunctionDef)}
        name = wanted or self._meant(functions)
        if name in functions:
            return outline_of(functions[name], functions.get)
        for each in own_nodes(tree):
            match each:  # It may be imported, or made by a call. Then it is seen when it runs.
                case ast.Name(id=bound, ctx=ast.Store()) | ast.FunctionDef(name=bound):
                    pass
                case ast.alias():
                    bound = each.asname or each.name
                case _:
                    continue
            if bound == name:
                return Outline(name)
        listed = f" It has: {', '.join(functions)}." if functions else ""
        problem = f"it has no function {name!r}.{suggest(name, functions)}{listed}"
        raise ProgramError(problem, Place(self.file))

    def _meant(self, functions: dict[str, ast.FunctionDef]) -> str:
        if not functions:
            problem = "it defines no function, such as `def value_iteration(P, gamma):`."
            raise ProgramError(problem, Place(self.file))
        left = list(functions.values())
        for is_likely in (_takes_model, _yields, _sounds_like_algorithm, _needs_no_values):
            left = list(filter(is_likely, left)) or left
        called = {
            each.id
            for caller in left
            for each in ast.walk(caller)
            if isinstance(each, ast.Name) and each.id != caller.name
        }
        left = [each for each in left if each.name not in called] or left
        if len(left) > 1:
            choices = " or ".join(f"{self.file}:{each.name}" for each in left)
            problem = f"it has several functions. Say which to run, with --algorithm {choices}"
            raise ProgramError(problem, Place(self.file))
        return left[0].name


def _takes_model(node: ast.FunctionDef) -> bool:
    """A function that is named like an algorithm may read the model from the file's own names."""
    roles = set(map(role_of, parameters_of(node)))
    return bool(roles & {"P", "env"}) or _sounds_like_algorithm(node)


def _yields(node: ast.FunctionDef) -> bool:
    """A generator that cannot be called, such as one over a state's outcomes, is only a helper."""
    yields = any(isinstance(each, ast.Yield | ast.YieldFrom) for each in own_nodes(node))
    return yields and (_can_be_filled(node) or _sounds_like_algorithm(node))


def _sounds_like_algorithm(node: ast.FunctionDef) -> bool:
    return bool(ALGORITHM.search(node.name))


def _needs_no_values(node: ast.FunctionDef) -> bool:
    """One that must be given values, as policy improvement must, is a part of an algorithm."""
    required = [name for name, required in parameters_of(node).items() if required]
    return not any(kind_of(name) in ("values", "q") for name in required)


def _can_be_filled(node: ast.FunctionDef) -> bool:
    return all(role_of(name) for name, required in parameters_of(node).items() if required)
