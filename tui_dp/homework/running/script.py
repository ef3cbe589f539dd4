"""Running the user's file as its author does, but on the model under test."""

import __future__

import ast
import builtins
import linecache
import sys
import time
import traceback
import types
from collections.abc import Iterator
from importlib.machinery import FileFinder, SourceFileLoader
from pathlib import Path
from typing import Any

from .arguments import Arguments
from .names import kind_of, role_of
from .outline import SCRIPT, Outline
from .rewriting import HOOK, rewritten, statement
from .source import SourceFile, definitions_in, names_in
from .surroundings import lend_environment, restore_old_numpy
from .watch import Key, Tables, Watch

DEMO_SECONDS = 1.0  # of work, for the loops of one statement that is not the solver
DEMO_STEPS = 1000  # in the environment, likewise
OWN_MODEL = (
    "it has a model of its own, so it cannot be held against this one. Let it take the model as a "
    "parameter, as in `def value_iteration(P, gamma):`, or from `gym.make`. Or save its values, "
    "and check those on the same model with --values FILE."
)


class _Called(BaseException):
    """The file has come to its own call of the solver."""


class Cut(BaseException):
    """Ends a statement that goes on for too long. It holds the statement's line."""


class _Neighbour(SourceFileLoader):
    """Files in the same folder are watched too."""

    def get_code(self, fullname: str) -> Any:
        tree = ast.parse(self.get_data(self.path), self.path)
        return compile(rewritten(tree), self.path, "exec", dont_inherit=True)


class Script:
    def __init__(
        self, source: SourceFile, outline: Outline, arguments: Arguments, watch: Watch
    ) -> None:
        self.source, self.outline, self.arguments, self.watch = source, outline, arguments, watch
        self.needed: set[int] = set()  # the lines of statements that are never cut
        self.solving_lines: dict[int, str] = {}  # as in `Conduct`
        self.calls: dict[str, dict[str, Any]] = {}  # what the file's own first calls were given
        self.has_model = False
        path, folder = str(source.path), str(source.path.parent)
        linecache.cache[path] = (0, None, source.text.splitlines(keepends=True), path)
        # Wherever the file asks where it is, it is told of the temporary folder.
        self._file = Path.cwd() / source.path.name
        sys.path.insert(0, str(self._file.parent))
        sys.path_importer_cache[sys.path[0]] = FileFinder(folder, (_Neighbour, [".py"]))
        sys.argv = [str(self._file)]
        setattr(builtins, HOOK, watch)
        lend_environment(self._make)
        restore_old_numpy()

    def _make(self, *_: Any, **__: Any) -> Any:
        self.has_model = True
        return self.arguments.gymnasium_env

    def load(self) -> Any:
        """The solver. The top level is run up to it, whatever fails on the way."""
        sys.modules["__main__"] = module = types.ModuleType("__main__")
        module.__file__ = str(self._file)
        self.names = vars(module)
        self._failures: dict[str, BaseException] = {}  # by a name that the statement left unset
        self._replaced: set[str] = set()
        tree = self.source.parsed()
        for name, node in dict(definitions_in(tree)).items():
            entering = f"if {name!r} not in {HOOK}.calls: {HOOK}.enter({name!r}, locals())"
            node.body.insert(0, statement(entering, node))
        self._rest = [line for node in rewritten(tree).body for line in _unguarded(node)]
        self.watch.start(None)
        if self.outline.name == SCRIPT:
            while self.outline.lines and self._rest[0].lineno < self.outline.lines[0]:
                self._run(self._rest.pop(0))
            if self.outline.policy_variable:
                return self._evaluate
            return self._solve if self.outline.lines else self._survey
        self.watch.on_entry = self._stop_at_solver
        try:
            while self._rest:
                self._run(self._rest[0])
                self._rest.pop(0)
        except _Called:
            for line in self._rest:  # Its policy may come from a function further down.
                if isinstance(line, ast.FunctionDef) and line.name not in self.names:
                    self._run(line)
        self.watch.on_entry, self.calls = lambda name: None, self.watch.calls
        self._share(unset=("P", "env"))
        if self._replaced:
            names = ", ".join(sorted(self._replaced))
            print(f"tui-dp: using this run's {names} in place of the file's.")
        return eval(self.outline.name.partition(".")[0], self.names)

    def _stop_at_solver(self, name: str) -> None:
        if name == self.outline.name:
            raise _Called

    def _survey(self) -> None:
        """Run the whole top level, and note each statement that solves the model."""
        errors, lengths = [], {}
        for line in self._rest:
            known = set(self.watch.series)
            error = self._run(line)
            keys = self._sweeps_of(line, known)
            lengths[line.lineno] = max((len(self.watch.series[key]) for key in keys), default=0)
            is_likely = lengths[line.lineno] > 1 or any(
                kind_of(k.variable) == "values" for k in keys
            )
            is_slow = isinstance(error, Cut) and is_likely
            if is_slow or self._broke(line, keys, error) or any(map(self.watch.rests, keys)):
                self.solving_lines[line.lineno] = self._policy_evaluated_by(line, keys)
            errors += [error] if isinstance(error, Exception) else []
        if not self.solving_lines and max(lengths.values(), default=0) > 1:
            self.solving_lines[max(lengths, key=lengths.__getitem__)] = ""
        self._rest = []
        if errors and not self.watch.sweeps(None):
            raise errors[-1]

    def _policy_evaluated_by(self, line: ast.stmt, keys: list[Key]) -> str:
        """The variable of the one policy that the statement's sweeps read and never set, if any."""
        reader, series = self.watch.reader, self.watch.series
        assert reader
        if not keys or max(keys, key=lambda key: len(series[key])).line != line.lineno:
            return ""  # Sweeps in an inner loop are those of policy iteration.
        named = (name for name in names_in(line) if kind_of(name) == "policy")
        held = [name for name in named if reader.numbers_in(self.names.get(name)) is not None]
        return held[0] if len(held) == 1 and held[0] not in _written_by(line) else ""

    def _evaluate(self, policy: Any) -> None:
        self.names[self.outline.policy_variable] = policy
        self._solve()

    def _solve(self) -> None:
        """Run the statement that holds the sweeps."""
        line = self._rest[0]
        self.needed.add(line.lineno)
        error = self._run(line)
        keys = self._sweeps_of(line, set())
        if error and (self._broke(line, keys, error) or not self.watch.sweeps(None)):
            raise error
        self._solved = _written_by(self._rest.pop(0))

    def _sweeps_of(self, line: ast.stmt, known: set[Key]) -> list[Key]:
        """The new series of the statement's own loops, in arrays that it writes or changes."""
        written, found = _written_by(line), self.watch.series
        own = (key for key in found if key not in known and key.code.co_name == "<module>")
        return [k for k in own if len(found[k]) > 1 or k.variable.partition(".")[0] in written]

    def _broke(self, line: ast.stmt, keys: list[Key], error: BaseException | None) -> bool:
        """Whether the error came from within the loop of the sweeps, and not from after it."""
        if not isinstance(error, Exception):
            return False
        named = [key for key in keys if kind_of(key.variable) in ("values", "q")]
        changing = [key for key in keys if len(self.watch.series[key]) > 1]
        if not changing and self.watch.steps:
            return False
        stack = list(traceback.walk_tb(error.__traceback__))
        if not changing and not named:  # Policy iteration may break in its first evaluation.
            called = [frame for frame, _ in stack if frame.f_globals is self.names][1:]
            has_policy = any("policy" in map(kind_of, frame.f_locals) for frame in called)
            written = _written_by(line) if isinstance(line, ast.For | ast.While) else set()
            return has_policy and {"values", "policy"} <= set(map(kind_of, written))
        start = max(changing or named, key=lambda key: len(self.watch.series[key])).line
        loops = (each for each in ast.walk(line) if isinstance(each, ast.For | ast.While))
        end = max(each.end_lineno or start for each in loops if each.lineno == start)
        return any(frame.f_locals is self.names and start <= at <= end for frame, at in stack)

    def policies_after(self, result: Any, changed: set[str]) -> Iterator[tuple[str, Any]]:
        """Go on with the top level, and give each policy that it makes from the solver's result.

        `changed` are the variables that the solver has changed. Raises the error of a statement
        that was to make the first policy.
        """
        name, (_, last) = self.outline.name, self.outline.lines or (0, sys.maxsize)
        lines = [each for each in self._rest if each.lineno <= last]
        beyond = [each for each in self._rest if each.lineno > last]
        derived = changed | (self._solved if self.outline.lines else {name})
        if name != SCRIPT:
            self.names[name] = lambda *_, **__: result
        while lines and "policy" not in map(kind_of, _written_by(lines[-1])):
            lines.pop()
        has_one = False
        for line in lines:
            written, is_derived = _written_by(line), bool(names_in(line) & derived)
            error = self._run(line)
            derived = derived | written if is_derived else derived - written
            if beyond and isinstance(line, ast.Assign):  # It may be where the next solver starts.
                written -= names_in(beyond[0])
            policies = [each for each in sorted(written) if kind_of(each) == "policy"]
            if not (is_derived and policies) or self.watch.steps or isinstance(error, Cut):
                continue
            if error and not has_one:
                raise error
            for each in policies if not error else ():
                has_one = True
                yield each, self.names.get(each)

    def _run(self, line: ast.stmt) -> BaseException | None:
        """Gives what ended the statement early. That counts once the solver misses its work."""
        watch, deadline = self.watch, time.process_time() + DEMO_SECONDS
        before = Tables(self.names)

        def limit() -> None:
            if watch.steps > DEMO_STEPS or time.process_time() > deadline:
                raise Cut(line.lineno)

        watch.steps, watch.limit = 0, None if line.lineno in self.needed else limit
        lazy = __future__.annotations.compiler_flag  # An annotation may name what is missing.
        try:
            exec(compile(ast.Module([line], []), str(self.source.path), "exec", lazy), self.names)
        except (Exception, SystemExit, Cut) as error:
            if isinstance(line, ast.ClassDef) and line.bases and isinstance(error, NameError):
                line.bases = []  # The course's base class is gone, and seldom does anything.
                return self._run(line)
            is_cut, changed = isinstance(error, Cut), before.changed(self.names)
            cause = self.cause_of(error)  # A later line must not hide why a name is missing.
            for name in _written_by(line) | (changed if is_cut else set()):
                self._failures[name] = cause
                is_unfinished = name in changed or isinstance(self.names.get(name), list | dict)
                if is_unfinished and (is_cut or not watch.reader):
                    del self.names[name]
            return error
        finally:
            watch.limit = None
            self._share()
        return None

    def _share(self, unset: tuple[str, ...] = ()) -> None:
        """The file's own variables for the model and the discount get this run's."""
        for name in [*self.names, *self._failures, *unset]:
            role, held = role_of(name), self.names.get(name)
            is_missing = held is None and name in self._failures
            if role == "gamma":
                is_shared = isinstance(held, int | float | None)
                self.watch.has_discount |= is_shared
            elif self.outline.name == SCRIPT:  # It has them from `gym.make`, or has its own.
                continue
            elif role in ("nS", "nA"):
                is_shared = isinstance(held, int | None)
            elif role == "env":
                is_shared = is_missing or (hasattr(held, "step") and not isinstance(held, type))
                is_shared = is_shared and name.lower() != "mdp"  # That is a module at Berkeley.
            else:
                is_shared = name == "P" and (is_missing or isinstance(held, dict))
            if role and is_shared:
                self.names[name] = self.arguments.value(role)
                self.has_model = self.has_model or role in ("P", "env")
                self._replaced.add(name)

    def cause_of(self, error: BaseException) -> BaseException:
        """The first failure that led to a missing name, or else the error itself."""
        failures = dict(self._failures)
        while isinstance(error, NameError):
            earlier = failures.pop(error.name or "", None) or failures.pop("*", None)
            if not earlier:
                break
            error = earlier
        return error


def _unguarded(node: ast.stmt) -> list[ast.stmt]:
    """The block for `__main__` runs line by line, and so does an import of several names."""
    match node:
        case ast.If(test=ast.Compare(left=ast.Name(id="__name__"), ops=[ast.Eq()])):
            return [line for each in node.body for line in _unguarded(each)]
        case ast.Import(names=names):
            return [ast.copy_location(ast.Import([name]), node) for name in names]
        case ast.ImportFrom(module=module, names=names, level=level):
            return [ast.copy_location(ast.ImportFrom(module, [n], level), node) for n in names]
    return [node]


def _written_by(line: ast.stmt) -> set[str]:
    """The variables that a statement sets or fills."""
    if isinstance(line, ast.FunctionDef | ast.ClassDef):
        return {line.name}
    names = set()
    for node in ast.walk(line):
        match node:
            case ast.alias():
                names.add(node.asname or node.name.partition(".")[0])
            case (
                ast.Name(ctx=ast.Store())
                | ast.Subscript(ctx=ast.Store())
                | ast.Attribute(ctx=ast.Store())
                | ast.Attribute(attr="append")
            ):
                while isinstance(node, ast.Subscript | ast.Attribute):
                    node = node.value
                names.add(getattr(node, "id", ""))
    return names - {""}
