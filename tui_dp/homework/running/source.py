"""The user's file or notebook as text, and the ways into it."""

import ast
import json
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from importlib.util import decode_source
from pathlib import Path
from types import CodeType, FunctionType

from ...base.errors import InputError, suggest
from .outline import SCRIPT, Outline, outline_of
from .report import Place, ProgramError

MAX_BYTES = 50_000_000  # A notebook holds its pictures too.
MAGIC = re.compile(
    r"(?m)^([ \t]*)(?:%%?[a-z]+\b(?! *[-+*/,)])|!(?!=)).*$"
)  # as in `%matplotlib inline`
PYTHON_2 = (
    " This looks like Python 2. Give `print` its parentheses, and write `range` for `xrange`."
)


@dataclass(frozen=True)
class SourceFile:
    file: str  # as the user wrote it
    path: Path
    data: bytes

    @classmethod
    def read(cls, file: str) -> "SourceFile":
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

    @cached_property
    def text(self) -> str:
        """Of a notebook, its cells of code, one after another."""
        if self.path.suffix.lower() != ".ipynb":
            return decode_source(self.data)
        cells = (cell for cell in json.loads(self.data)["cells"] if cell["cell_type"] == "code")
        return "\n".join(_as_python("".join(cell["source"])) for cell in cells)

    def parsed(self) -> ast.Module:
        """Raises ProgramError if it is not Python."""
        try:
            with warnings.catch_warnings(action="ignore"):
                tree = ast.parse(self.text, str(self.path))
                compile(tree, str(self.path), "exec", dont_inherit=True)  # It finds further faults.
                return tree
        except SyntaxError as error:
            place = Place(self.file, error.lineno, error.text or "")
            advice = PYTHON_2 if "call to 'print'" in error.msg else ""
            raise ProgramError(f"{type(error).__name__}: {error.msg}{advice}", place) from None
        except (ValueError, LookupError, TypeError, RecursionError, MemoryError) as error:
            raise ProgramError(f"it cannot be read as Python: {error}", Place(self.file)) from None

    @cached_property
    def definitions(self) -> dict[str, ast.FunctionDef]:
        return dict(definitions_in(self.parsed()))

    def outline(self, name: str) -> Outline:
        """Raises ProgramError if the file has nothing of this name."""
        definitions = self.definitions
        if part := re.fullmatch(r"lines(\d+)-(\d+)", name):
            return Outline(SCRIPT, lines=(int(part[1]), int(part[2])))
        if name not in definitions:
            # It may be imported, or made by a call. Then it is seen when it runs.
            if name == SCRIPT or re.search(rf"\b{re.escape(name)}\b", self.text):
                return Outline(name)
            listed = f" It has: {', '.join(definitions)}." if definitions else ""
            problem = f"it has no function {name!r}.{suggest(name, definitions)}{listed}"
            raise ProgramError(problem, Place(self.file))
        outline = _outline_of(name, definitions[name])
        owner = name.rpartition(".")[0]
        if constructor := definitions.get(f"{owner}.__init__"):
            built = _outline_of(name, constructor)
            parameters = built.parameters | outline.parameters
            outline = replace(outline, parameters=parameters, gamma=outline.gamma or built.gamma)
        return outline

    def uses(self, name: str) -> set[str]:
        """The file's functions that this one mentions, however indirectly."""
        found, waiting = set[str](), [name]
        while waiting:
            nodes = self._nodes(waiting.pop())
            words = {getattr(each, "attr", getattr(each, "id", "")) for each in nodes}
            more = {each for each in self.definitions if each.rpartition(".")[2] in words} - found
            found |= more
            waiting += more
        return found - {name}

    def entries(self) -> list[str]:
        """All that is worth calling to see if it is a solver. The top level is, if it loops."""
        whole = [
            name
            for name in self.definitions
            if not (self.outline(name).parameter("state") or name.endswith("__"))
            or (name.endswith(".__init__") and self._repeats(name))
        ]
        looping = [name for name in whole if any(map(self._repeats, {name, *self.uses(name)}))]
        return (looping or whole) + [SCRIPT] * self._repeats(SCRIPT)

    def _repeats(self, name: str) -> bool:
        kinds = ast.While | ast.For | ast.Yield | ast.YieldFrom
        nodes = self._nodes(name)
        return any(isinstance(n, kinds) or getattr(n, "attr", "") == "linalg" for n in nodes)

    def _nodes(self, name: str) -> Iterator[ast.AST]:
        if name in self.definitions:
            return ast.walk(self.definitions[name])
        lines = (n for n in self.parsed().body if not isinstance(n, ast.FunctionDef | ast.ClassDef))
        return (node for line in lines for node in ast.walk(line))


def definitions_in(tree: ast.Module) -> Iterator[tuple[str, ast.FunctionDef]]:
    """Each function, and each method as "Class.method"."""
    for node in tree.body:
        if isinstance(node, ast.FunctionDef):
            yield node.name, node
        elif isinstance(node, ast.ClassDef):
            methods = (each for each in node.body if isinstance(each, ast.FunctionDef))
            yield from ((f"{node.name}.{method.name}", method) for method in methods)


def _outline_of(name: str, node: ast.FunctionDef) -> Outline:
    """From the compiled definition, which is never run."""
    module = compile(ast.Module([node], []), "", "exec", dont_inherit=True)
    code = next(c for c in module.co_consts if isinstance(c, CodeType) and c.co_name == node.name)
    function, signature = FunctionType(code, {}), node.args
    function.__defaults__ = tuple(getattr(each, "value", None) for each in signature.defaults)
    keywords = zip(signature.kwonlyargs, signature.kw_defaults, strict=True)
    function.__kwdefaults__ = {k.arg: getattr(v, "value", None) for k, v in keywords if v}
    parameters = (each for each in ast.walk(signature) if isinstance(each, ast.arg))
    function.__annotations__ = {p.arg: getattr(p.annotation, "value", "") for p in parameters}
    return outline_of(function, name)


def _as_python(cell: str) -> str:
    """A cell without IPython's own commands. One that is no Python never ran."""
    for text in (cell, MAGIC.sub(r"\1pass", cell)):
        try:
            with warnings.catch_warnings(action="ignore"):
                ast.parse(text)
            return text
        except SyntaxError:
            continue
    return text if "def " in text else ""
