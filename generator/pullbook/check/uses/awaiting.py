"""Whether the user's code awaits what a call gives."""

import ast
from types import CoroutineType

from pullbook.check.code.syntax import Syntax

_TESTING = ast.If | ast.IfExp | ast.While | ast.Assert | ast.Compare | ast.UnaryOp
_USING = ast.Subscript | ast.BinOp | ast.FormattedValue | ast.For | ast.comprehension | ast.withitem


def is_awaited(syntax: Syntax, value: ast.AST) -> bool | None:
    """False if a value is dropped or used as it is. None if it is handed on, and so may be awaited later."""
    match use := syntax.parents[value]:
        case ast.Await():
            return True
        case ast.Attribute(_, name) if not hasattr(CoroutineType, name):
            return False
        case ast.IfExp(test) if test is not value:
            return is_awaited(syntax, use)
        case ast.Assign([ast.Name(name)]) | ast.AnnAssign(ast.Name(name)) if isinstance(value, ast.Call):
            scope = set(syntax.scopes_of(use)[:1])
            reads = (each for each in syntax.mentions[name] if isinstance(each.ctx, ast.Load))
            found = {is_awaited(syntax, each) for each in reads if scope <= set(syntax.scopes_of(each))}
            return found.pop() if len(found) == 1 else None
        case ast.Expr() | ast.Assign([ast.Tuple()]):
            return False
    return False if isinstance(use, _TESTING | _USING) else None
