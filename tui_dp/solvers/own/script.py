"""Running as much of the user's file as one function needs, and none of its experiments.

Homework makes environments, calls its functions and draws plots at the top level. Those lines
are slow, may wait for input, and break as soon as a function is given a `yield`.
"""

import ast
import linecache
import symtable
import sys
import types
from collections.abc import Callable, Iterator
from typing import Any

from .names import Role, role_of
from .outline import own_nodes
from .source import Source

# Code that reads `P` or these from its file is given ours, or it would solve some other problem.
SHARED: tuple[Role, ...] = ("env", "gamma", "nS", "nA")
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
        self.is_code = self.defines or self.imports
        self.is_constant = isinstance(node, ast.Assign) and isinstance(node.value, ast.Constant)

    @property
    def prepares(self) -> bool:
        """Whether it may matter though it binds no name: `import *`, a search path or a seed."""
        if isinstance(self.node, ast.ImportFrom):
            return self.node.module == "__future__" or self.node.names[0].name == "*"
        attributes = {getattr(each, "attr", "") for each in own_nodes(self.node)}
        if self.defines:
            return False
        if "sys" in self.reads:
            return bool(attributes & {"path", "setrecursionlimit"})
        return "seed" in attributes and self.reads <= {"np", "numpy", "random", "seed", "SEED"}


class Script:
    def __init__(self, source: Source, function: str) -> None:
        self.source, self.function = source, function
        self.failures: dict[str, Exception] = {}  # of imports, by the name that each was to bind
        self.shared: dict[str, Role] = {}
        self.needed = {function}
        statements = [Statement(node) for node in _top_level(source.parsed())]
        self.statements = _without_experiments(statements, function)
        self._variables = {name for each in statements if not each.is_code for name in each.binds}
        self._kept = self._needed_statements()

    def _needed_statements(self) -> list[Statement]:
        """Those that bind a name that is needed, or that could change what such a name holds."""
        changeable = {
            name
            for each in self.statements
            if not (each.is_code or each.is_constant)
            for name in each.binds
        }
        kept: set[Statement] = set()
        while True:
            touching = _users_of(self.needed & changeable, self.statements)
            more = {
                each
                for each in self.statements
                if each.binds & self.needed
                or each.prepares
                or (each.reads & touching and not each.is_code)
            }
            if more <= kept:
                return [each for each in self.statements if each in kept]
            kept |= more
            for name in {name for each in more for name in each.reads}:
                role = role_of(name) if name in self._variables else None
                if role and (role in SHARED or name == "P"):
                    self.shared[name] = role
                else:
                    self.needed.add(name)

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
        if shared:
            print(f"tui-dp: using this run's {', '.join(sorted(shared))} in place of the file's.")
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

    def _only_looks(self, node: ast.stmt) -> bool:
        """Whether it is an assertion, or a call to a library such as `plt.plot(table)`."""
        match node:
            case ast.Expr(value=ast.Call(func=called)):
                own = {name for each in self.statements if not each.imports for name in each.binds}
                return not own & {getattr(each, "id", "") for each in ast.walk(called)}
        return isinstance(node, ast.Assert)

    def _run(self, statement: Statement, names: dict[str, Any]) -> None:
        import __future__

        lazy = __future__.annotations.compiler_flag  # An annotation may name what is missing.
        code = compile(ast.Module([statement.node], []), str(self.source.path), "exec", lazy)
        try:
            exec(code, names)
        except Exception as error:
            if statement.imports:  # It counts only if the function comes to use the name.
                self.failures |= dict.fromkeys(statement.binds or ["*"], error)
            elif not self._only_looks(statement.node):
                raise


def _top_level(tree: ast.Module) -> Iterator[ast.stmt]:
    """The block for `__main__` counts too, since a function may use what is set there."""
    for node in tree.body:
        match node:
            case ast.If(test=ast.Compare(left=ast.Name(id="__name__"), ops=[ast.Eq()])):
                yield from node.body
            case _:
                yield node


def _users_of(names: set[str], statements: list[Statement]) -> set[str]:
    """These names, and all the functions that use them, however indirectly."""
    found, count = set(names), -1
    while count < len(found):
        count = len(found)
        for each in statements:
            if each.defines and each.reads & found:
                found |= each.binds
    return found


def _without_experiments(statements: list[Statement], function: str) -> list[Statement]:
    """Leave out whatever calls the function, or uses what such a call gave."""
    callers, results, kept = _users_of({function}, statements), set[str](), []
    for each in statements:
        is_experiment = each.reads & callers or (each.reads - each.binds) & results
        if is_experiment and not (each.is_code or function in each.binds):
            results |= each.binds
        else:
            results -= each.binds
            kept.append(each)
    return kept
