"""Running as much of the user's file as one function needs, and none of its experiments.

Homework makes environments, calls its functions and draws plots at the top level. Those lines
are slow, may wait for input, and break as soon as a function is given a `yield`.
"""

import ast
import linecache
import symtable
import sys
import types
from collections.abc import Callable
from importlib.util import find_spec
from typing import Any

from .names import Role, role_of
from .outline import own_nodes
from .source import Source

# A function that reads these from its file is given ours, or it would solve some other problem.
SHARED: tuple[Role, ...] = ("P", "env", "gamma", "nS", "nA")
DEFINITIONS = (ast.FunctionDef, ast.ClassDef)
IMPORTS = (ast.Import, ast.ImportFrom)


class Statement:
    """One statement at the top level, with the names of the file that it binds and reads."""

    def __init__(self, node: ast.stmt) -> None:
        self.node = node
        self.binds: set[str] = set()
        self.reads: set[str] = set()
        top = symtable.symtable(ast.unparse(node), "", "exec")
        tables = [top]
        for table in tables:
            tables += table.get_children()
            for symbol in table.get_symbols():
                if table is top or symbol.is_global():
                    if symbol.is_assigned() or symbol.is_imported():
                        self.binds.add(symbol.get_name())
                    if symbol.is_referenced():
                        self.reads.add(symbol.get_name())
        self.defines = isinstance(node, DEFINITIONS)
        self.imports = isinstance(node, IMPORTS)

    @property
    def prepares(self) -> bool:
        """Whether it may matter though it binds no name: `import *`, a search path or a seed."""
        if isinstance(self.node, ast.ImportFrom):
            return self.node.module == "__future__" or self.node.names[0].name == "*"
        attributes = {getattr(each, "attr", "") for each in own_nodes(self.node)}
        if self.defines or "__name__" in self.reads:
            return False
        if "sys" in self.reads:
            return bool(attributes & {"path", "setrecursionlimit"})
        return "seed" in attributes and self.reads <= {"np", "numpy", "random", "seed", "SEED"}


class Script:
    def __init__(self, source: Source, function: str) -> None:
        self.source, self.function = source, function
        self.statements = [Statement(node) for node in source.parsed().body]
        self.shared: dict[str, Role] = {}
        self.failures: dict[str, Exception] = {}  # of imports, by the name that each was to bind
        self.needed = {function}
        self._kept = self._needed_statements()

    def _needed_statements(self) -> list[Statement]:
        experiments = self._spread({self.function})
        code = {
            name for each in self.statements if each.defines or each.imports for name in each.binds
        }
        kept: list[Statement] = []
        while True:
            data = {name for name in self.needed - code if self._is_bound(name)}
            touching = self._spread(data)
            more = [
                each
                for each in self.statements
                if each not in kept and self._is_needed(each, touching, experiments)
            ]
            if not more:
                return [each for each in self.statements if each in kept]
            kept += more
            for each in more:
                for name in each.reads - self.needed:
                    role = role_of(name)
                    if role in SHARED and name != "p" and (name not in code) and each.defines:
                        self.shared[name] = role
                    elif name not in self.shared:
                        self.needed.add(name)

    def _is_bound(self, name: str) -> bool:
        return any(name in each.binds for each in self.statements)

    def _is_needed(self, statement: Statement, touching: set[str], experiments: set[str]) -> bool:
        if statement.defines or statement.imports or self.function in statement.binds:
            return bool(statement.binds & self.needed) or statement.prepares
        if statement.reads & experiments:
            return False
        may_change = statement.reads & touching and not isinstance(statement.node, ast.Assert)
        return bool(statement.binds & self.needed or may_change or statement.prepares)

    def _spread(self, names: set[str]) -> set[str]:
        """These names, and all the functions and variables that use them or are made from them."""
        found, count = set(names), -1
        while count < len(found):
            count = len(found)
            for each in self.statements:
                if each.reads & found or (each.defines and each.binds & found):
                    found |= each.binds
        return found

    def load(self, argument: Callable[[Role], Any]) -> Any:
        """Run the statements that are needed, and give the function."""
        path = str(self.source.path)
        linecache.cache[path] = (len(self.source.data), None, self.source.lines, path)
        sys.path.insert(0, str(self.source.path.parent))
        sys.argv = [path]
        module = types.ModuleType("tui_dp_algorithm")
        module.__file__ = path
        sys.modules[module.__name__] = module  # Dataclasses look their module up.
        shared = {name: argument(role) for name, role in self.shared.items()}
        for statement in self._kept:
            vars(module).update(shared)
            self._run(statement, vars(module))
        vars(module).update(shared)
        return eval(self.function, vars(module))

    def failure_behind(self, error: BaseException | None) -> Exception | None:
        """The failed import that explains a missing name, if one does."""
        if not isinstance(error, NameError):
            return None
        return self.failures.get(error.name or "") or self.failures.get("*")

    def _run(self, statement: Statement, names: dict[str, Any]) -> None:
        import __future__

        lazy = __future__.annotations.compiler_flag  # An annotation may name what is missing.
        code = compile(ast.Module([statement.node], []), str(self.source.path), "exec", lazy)
        try:
            exec(code, names)
        except Exception as error:
            if statement.imports:  # It counts only if the function comes to use the name.
                self.failures |= dict.fromkeys(statement.binds or ["*"], error)
            elif statement.binds & self.needed:
                raise


class OldGym:
    """Lets `import gym` find Gymnasium, where the old package is not installed."""

    @classmethod
    def stand_in(cls) -> None:
        if find_spec("gym") is None:
            sys.meta_path.append(cls())

    def find_spec(self, name: str, path: object, target: object = None) -> Any:
        from importlib.machinery import ModuleSpec

        return ModuleSpec(name, self) if name == "gym" else None  # type: ignore[arg-type]

    def create_module(self, spec: object) -> None:
        return None

    def exec_module(self, module: object) -> None:
        import gymnasium

        for name, part in list(sys.modules.items()):
            if name.partition(".")[0] == gymnasium.__name__:
                sys.modules[name.replace("gymnasium", "gym", 1)] = part
