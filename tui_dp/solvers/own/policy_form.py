"""In which form a function wants its policy, told from what it does with it."""

import ast
from collections.abc import Callable
from typing import Literal, cast, get_args

# policy[s] is an action, a row of chances, or a dict of them; or policy(s) is an action.
Form = Literal["actions", "chances", "dicts", "function"]
FORMS: tuple[Form, ...] = get_args(Form)
Helpers = Callable[[str], ast.FunctionDef | None]
MAX_DEPTH = 4  # of calls and of other names, through which the policy is followed
OVER_ROWS = {"enumerate", "zip", "dot", "sum", "argmax", "nonzero", "flatnonzero", "inner"}


def policy_form(node: ast.FunctionDef, name: str, helpers: Helpers) -> Form | None:
    """The form that an annotation such as `policy: "actions"` states, or that all uses agree on."""
    for each in ast.walk(node.args):
        if isinstance(each, ast.arg) and each.arg == name:
            stated = getattr(each.annotation, "value", None)
            if stated in FORMS:
                return cast(Form, stated)
    forms = _Uses(node, helpers, MAX_DEPTH).of_name(name, is_entry=False)
    if "dicts" in forms:
        forms.discard("chances")  # A dict is indexed like a row.
    return forms.pop() if len(forms) == 1 else None


class _Uses:
    """The forms that the uses in one function call for. An *entry* is `policy[s]`."""

    def __init__(self, node: ast.FunctionDef, helpers: Helpers, depth: int) -> None:
        self.node, self.helpers, self.depth = node, helpers, depth
        self.parents = {
            child: parent for parent in ast.walk(node) for child in ast.iter_child_nodes(parent)
        }

    def of_name(self, name: str, is_entry: bool) -> set[Form]:
        forms: set[Form] = set()
        for each in ast.walk(self.node):
            if isinstance(each, ast.Name) and each.id == name and isinstance(each.ctx, ast.Load):
                forms |= self._of_entry(each) if is_entry else self._of_policy(each)
        return forms

    def _of_policy(self, use: ast.AST) -> set[Form]:
        match parent := self.parents[use]:
            case ast.Call(func=called, args=[_]) if called is use:
                return {"function"}
            case ast.Subscript(value=value, slice=ast.Tuple()) if value is use:
                return {"chances"}
            case ast.Subscript(value=value) if value is use:
                return self._of_entry(parent)
            case ast.Tuple() if isinstance(self.parents[parent], ast.Subscript):
                return {"actions"}  # as in R[states, policy]
            case ast.BinOp(op=ast.Mult()):
                return {"chances"}
        return self._handed_on(use, is_entry=False)

    def _of_entry(self, use: ast.AST) -> set[Form]:
        match parent := self.parents[use]:
            case ast.Subscript(value=value):
                return {"chances" if value is use else "actions"}
            case ast.Tuple() if isinstance(self.parents[parent], ast.Subscript):
                return {"actions"}
            case ast.Attribute(attr="items" | "get" | "keys" | "values"):
                return {"dicts"}
            case ast.BinOp(op=ast.Mult() | ast.MatMult()) | ast.Attribute(attr="dot" | "argmax"):
                return {"chances"}
            case ast.Compare(ops=[ast.Eq() | ast.NotEq()]) | ast.Call(func=ast.Name(id="int")):
                return {"actions"}
            case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name)) if name in OVER_ROWS:
                return {"chances"}
        return self._handed_on(use, is_entry=True)

    def _handed_on(self, use: ast.AST, is_entry: bool) -> set[Form]:
        """Follow it to another name, or into a function of the same file."""
        if not self.depth:
            return set()
        match self.parents[use]:
            case ast.Assign(targets=[ast.Name(id=name)]):
                return _Uses(self.node, self.helpers, self.depth - 1).of_name(name, is_entry)
            case ast.Call(func=ast.Name(id=name), args=given) if helper := self._helper(name):
                for argument, parameter in zip(given, helper.args.args, strict=False):
                    if argument is use:
                        inside = _Uses(helper, self.helpers, self.depth - 1)
                        return inside.of_name(parameter.arg, is_entry)
        return set()

    def _helper(self, name: str) -> ast.FunctionDef | None:
        for each in ast.walk(self.node):
            if isinstance(each, ast.FunctionDef) and each.name == name:
                return each
        return self.helpers(name)
