"""The user's file or notebook as text, and the ways into it."""

import ast
import json
import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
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
            return _without_magic(decode_source(self.data))[0]
        cells = (cell for cell in json.loads(self.data)["cells"] if cell["cell_type"] == "code")
        texts = (_without_magic("".join(cell["source"])) for cell in cells)
        # A cell that is no Python never ran.
        return "\n".join(text if is_python or "def " in text else "" for text, is_python in texts)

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
            return Outline(SCRIPT, lines=(int(part[1]), int(part[2])), is_one_of_several=True)
        if name not in definitions:
            # It may be imported, or made by a call. Then it is seen when it runs.
            if name == SCRIPT or re.search(rf"\b{re.escape(name)}\b", self.text):
                return Outline(name)
            listed = f" It has: {', '.join(definitions)}." if definitions else ""
            problem = f"it has no function {name!r}.{suggest(name, definitions)}{listed}"
            raise ProgramError(problem, Place(self.file))
        outline = _outline_of(name, definitions[name])
        if constructor := self._constructor(name.rpartition(".")[0]):
            built = _outline_of(name, constructor)
            parameters = built.parameters | outline.parameters
            outline = replace(outline, parameters=parameters, gamma=outline.gamma or built.gamma)
        return outline

    def _constructor(self, owner: str) -> ast.FunctionDef | None:
        """A class's own, or the one that it inherits within the file."""
        for node in reversed(self.parsed().body):
            if isinstance(node, ast.ClassDef) and node.name == owner:
                if constructor := self.definitions.get(f"{owner}.__init__"):
                    return constructor
                owner = getattr(node.bases[0], "id", "") if node.bases else ""
        return None

    def entries(self) -> list[str]:
        """All that is worth calling to see if it is a solver. The top level is, if it loops."""
        whole = [name for name in self.definitions if not self.outline(name).parameter("state")]
        whole = [name for name in whole if name.endswith(".__init__") or not name.endswith("__")]
        looping = [name for name in whole if _repeats(self.definitions[name])]
        top = (n for n in self.parsed().body if not isinstance(n, ast.FunctionDef | ast.ClassDef))
        plain = [name for name in whole if not name.endswith("__")]
        return (looping or plain) + [SCRIPT] * any(map(_repeats, top))


def _repeats(code: ast.AST) -> bool:
    kinds = ast.While | ast.For | ast.Yield | ast.YieldFrom
    return "linalg" in names_in(code) or any(isinstance(each, kinds) for each in ast.walk(code))


def names_in(code: ast.AST) -> set[str]:
    """The variables and attributes that it mentions."""
    return {getattr(each, "attr", getattr(each, "id", "")) for each in ast.walk(code)} - {""}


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


def _without_magic(code: str) -> tuple[str, bool]:
    """The code without IPython's own commands, and whether it is then Python."""
    for text in (code, MAGIC.sub(r"\1pass", code)):
        with suppress(SyntaxError), warnings.catch_warnings(action="ignore"):
            ast.parse(text)
            return text, True
    return text, False
