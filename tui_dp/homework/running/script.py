"""Running the user's file as its author does, but on the model under test."""

import __future__

import ast
import builtins
import linecache
import math
import sys
import time
import types
from importlib.machinery import FileFinder, SourceFileLoader
from pathlib import Path
from typing import Any

from .arguments import Arguments
from .names import role_of
from .outline import SCRIPT, Outline
from .report import Unfit
from .source import SourceFile, definitions_in
from .surroundings import lend_environment
from .watch import HOOK, Instrumenter, Watch, statement

DEMO_SECONDS = 1.0  # of work, for the loops of one statement that is not the solver
DEMO_STEPS = 1000  # in the environment, likewise
OWN_MODEL = (
    "it has a model of its own, so it cannot be held against this one. Let it take the model as a "
    "parameter, as in `def value_iteration(P, gamma):`, or from `gym.make`."
)


class _Called(BaseException):
    """The file has come to its own call of the solver."""


class _Demo(BaseException):
    """Ends a statement that goes on for too long."""


class _Discounting(ast.NodeTransformer):
    """Puts the run's gamma in each variable for it. Code that is given one must use that."""

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        given = (each.arg for each in ast.walk(node.args) if isinstance(each, ast.arg))
        return node if "gamma" in map(role_of, given) else self.generic_visit(node)

    def visit_Assign(self, node: ast.Assign) -> ast.AST:
        targets = getattr(node.targets[0], "elts", [node.targets[0]])
        values = getattr(node.value, "elts", [node.value])
        for place, (target, value) in enumerate(zip(targets, values, strict=False)):
            name = getattr(target, "id", getattr(target, "attr", ""))
            is_paired = len(targets) > 1 or value is node.value
            if role_of(name) == "gamma" and isinstance(value, ast.Constant) and is_paired:
                values[place] = statement(f"{HOOK}.gamma", node).value
                node.value = node.value if len(targets) > 1 else values[0]
        return node


def _prepared(tree: ast.Module) -> Any:
    return Instrumenter().visit(_Discounting().visit(tree))


class _Neighbour(SourceFileLoader):
    """Files in the same folder are watched too."""

    def get_code(self, fullname: str) -> Any:
        tree = ast.parse(self.get_data(self.path), self.path)
        return compile(_prepared(tree), self.path, "exec", dont_inherit=True)


class Script:
    def __init__(
        self, source: SourceFile, outline: Outline, arguments: Arguments, watch: Watch
    ) -> None:
        self.source, self.arguments, self.watch = source, arguments, watch
        self.entry, self._part = outline.name, outline.lines
        self.solving_lines: list[int] = []
        self.calls: dict[str, dict[str, Any]] = {}  # what the file's own first calls were given
        self.failures: dict[str, BaseException] = {}  # by a name that the statement left unset
        self.has_model = False
        self._replaced: set[str] = set()
        self._module = types.ModuleType("__main__")
        self.names = vars(self._module)

    def load(self) -> Any:
        """The solver. The top level is run up to its own call of it, whatever fails on the way."""
        self._move_in()
        tree = self.source.parsed()
        for name, node in definitions_in(tree):
            node.body.insert(0, statement(f"{HOOK}.on_entry({name!r}, locals())", node))
        lines = [line for node in _prepared(tree).body for line in _unguarded(node)]
        if self.entry == SCRIPT and SCRIPT not in self.source.definitions:
            first, last = self._part or (0, math.inf)
            for line in (each for each in lines if each.lineno < first):
                self._run(line, is_demo=False)
                self._share(only_gamma=True)
            return lambda: self._run_as_solver(
                [each for each in lines if first <= each.lineno <= last]
            )
        self.watch.on_entry = self._note_call
        for line in lines:
            try:
                self._run(line, is_demo=True)
            except _Called:
                break
            self._share()
        self.watch.on_entry, self.watch.on_round = lambda name, given: None, lambda: None
        self._share(even_missing=True)
        if self._replaced:
            names = ", ".join(sorted(self._replaced))
            print(f"tui-dp: using this run's {names} in place of the file's.")
        return eval(self.entry.partition(".")[0], self.names)

    def _move_in(self) -> None:
        path, folder = str(self.source.path), str(self.source.path.parent)
        linecache.cache[path] = (0, None, self.source.text.splitlines(keepends=True), path)
        sys.path.insert(0, folder)
        sys.path_importer_cache[folder] = FileFinder(folder, (_Neighbour, [".py"]))
        sys.argv, sys.modules["__main__"] = [path], self._module
        self._module.__file__ = str(Path.cwd() / self.source.path.name)
        setattr(builtins, HOOK, self.watch)
        lend_environment(self._make)

    def _make(self, *_: Any, **__: Any) -> Any:
        self.has_model = True
        return self.arguments.gymnasium_env

    def _note_call(self, name: str, given: dict[str, Any]) -> None:
        self.calls.setdefault(name, dict(given))
        if name == self.entry:
            raise _Called

    def _run_as_solver(self, lines: list[ast.stmt]) -> dict[str, Any] | None:
        for line in lines:
            settled = self.watch.settled_at_top()
            self._run(line, is_demo=False)
            self._share(only_gamma=True)
            if self.watch.settled_at_top() > settled:
                self.solving_lines.append(line.lineno)
        if self.failures and not self.watch.sweeps(None):
            raise [*self.failures.values()][-1]
        if not self.has_model:
            raise Unfit(OWN_MODEL)
        return None

    def _run(self, line: ast.stmt, is_demo: bool) -> None:
        watch, deadline = self.watch, time.process_time() + DEMO_SECONDS
        watch.steps = 0

        def limit() -> None:
            if watch.steps > DEMO_STEPS or (is_demo and time.process_time() > deadline):
                raise _Demo

        watch.on_round = limit
        lazy = __future__.annotations.compiler_flag  # An annotation may name what is missing.
        code = compile(ast.Module([line], []), str(self.source.path), "exec", lazy)
        try:
            exec(code, self.names)
        except _Demo:
            pass
        except (Exception, SystemExit) as error:
            # It counts only if the solver comes to use what this was to make or to fill.
            for name in _written_by(line):
                if isinstance(self.names.get(name), list | dict) and is_demo:
                    del self.names[name]
                self.failures.setdefault(name, error)

    def _share(self, even_missing: bool = False, only_gamma: bool = False) -> None:
        """The file's own variables for the model and the discount get this run's."""
        unset = ["P", "env", *self.failures] if even_missing else []
        for name in [*self.names, *unset]:
            role, held = role_of(name), self.names.get(name)
            if role == "gamma":
                is_shared = isinstance(held, int | float | None)
            elif only_gamma:
                continue
            elif role in ("nS", "nA"):
                is_shared = isinstance(held, int | None)
            elif role == "env":
                is_shared = hasattr(held, "step") and not isinstance(held, type)
                is_shared = is_shared or (held is None and name in self.failures)
            else:
                is_table = isinstance(held, dict) or (held is None and name in self.failures)
                is_shared = name == "P" and is_table
            if role and is_shared:
                self.names[name] = self.arguments.value(role)
                self.has_model = self.has_model or role in ("P", "env")
                self._replaced.add(name)

    def failure_behind(self, error: BaseException | None) -> BaseException | None:
        """The failed statement that explains a missing name, if one does."""
        if not isinstance(error, NameError):
            return None
        return self.failures.get(error.name or "") or self.failures.get("*")


def _unguarded(node: ast.stmt) -> list[ast.stmt]:
    """The block for `__main__` runs line by line, and so does an import of several modules."""
    match node:
        case ast.If(test=ast.Compare(left=ast.Name(id="__name__"), ops=[ast.Eq()])):
            return node.body
        case ast.Import(names=names):
            return [ast.copy_location(ast.Import([name]), node) for name in names]
    return [node]


def _written_by(line: ast.stmt) -> set[str]:
    names = set()
    for node in ast.walk(line):
        match node:
            case ast.alias():
                names.add(node.asname or node.name.partition(".")[0])
            case ast.Name(id=name, ctx=ast.Store()) | ast.ClassDef(name=name):
                names.add(name)
            case ast.Attribute(value=ast.Name(id=name), attr="append"):
                names.add(name)
    return names
