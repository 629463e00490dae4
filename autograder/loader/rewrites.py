"""Routing the NumPy calls that no protocol can intercept through a hook.

`x.dot(A)` and `np.asarray(A)` convert `A` to an array without asking it, which an operator cannot
support. So `f(A, ...)` is compiled as `hook(f, A, ...)` for these few names.
"""

import ast
import re

OPERATOR_HOOK = "__call_with_operator__"
CONVERSIONS = frozenset({
    "array", "asarray", "asanyarray", "ascontiguousarray", "asarray_chkfinite", "asmatrix",
    "matrix", "atleast_2d", "issymmetric", "ishermitian",
})  # fmt: skip
INTERCEPTED_CALL = re.compile(rf"\b(dot|{'|'.join(CONVERSIONS)})\s*\(")


def insert_operator_hook(tree: ast.AST) -> None:
    """Rewrite the intercepted calls in `tree` in place."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Call) and node.args and not isinstance(node.args[0], ast.Starred):
            name = getattr(node.func, "attr", None) or getattr(node.func, "id", "")
            if name in CONVERSIONS or (name == "dot" and len(node.args) == 1):
                node.args.insert(0, node.func)
                node.func = ast.copy_location(ast.Name(OPERATOR_HOOK), node.func)
