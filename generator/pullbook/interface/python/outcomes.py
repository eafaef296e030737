"""What calling a function comes to, as far as its own text shows."""

import ast
import re

from pullbook.interface.python.syntax import Function, dotted, statements_in, strings_in, written
from pullbook.model.symbols import UNKNOWN, CallResult

_ASYNCHRONOUS = re.compile(r"\b(?:Awaitable|Coroutine|Future|Async(?:Iter|Gen)\w+)\b")
_GONE = re.compile(r"\b(?:removed|no longer)\b", re.IGNORECASE)


def result_of(node: Function) -> CallResult | None:
    """What a call gives. None if `async` does not tell whether to await it."""
    is_async = isinstance(node, ast.AsyncFunctionDef)
    kind = written(node.returns).replace("'", "") if node.returns else None
    if _ASYNCHRONOUS.search(kind or "") or (is_async and ast.Yield in map(type, ast.walk(node))):
        return None
    if not kind and not is_async:
        values = (each.value for each in statements_in(node.body) if isinstance(each, ast.Return))
        is_plain = all(isinstance(each, ast.Constant | ast.Dict | ast.Tuple | None) for each in values)
        kind = "None" if is_plain and not isinstance(node.body[-1], ast.Raise) else UNKNOWN
    return CallResult(is_async, kind or "None")


def refusal_of(node: Function) -> str | None:
    """The error of a function that does nothing but say that it is gone."""
    match node.body:
        case [*before, ast.Raise(ast.Call() as error)] if _GONE.search(" ".join(strings_in(error))):
            values = (each.value if isinstance(each, ast.Assign | ast.Expr) else each for each in before)
            is_idle = all(isinstance(each, ast.Constant | ast.IfExp | ast.JoinedStr) for each in values)
            return dotted(error.func) if is_idle else None
    return None
