"""A place where the dependency finds something of the user's, and the calls that it makes of that."""

import ast
from typing import NamedTuple

from pullbook.check.code.syntax import Syntax, word_of
from pullbook.check.uses.arguments import arguments_in
from pullbook.interface.python.syntax import dotted
from pullbook.model.interface import Excerpt
from pullbook.model.symbols import Symbol
from pullbook.model.uses import Arguments


class Slot(NamedTuple):
    """A member of a class or a module, or a parameter of a function or a class."""

    key: Symbol
    parameter: str | None = None
    reaches_subclasses: bool = False  # it is set on the project's class, and not in a subclass or an instance

    @property
    def subject(self) -> Symbol:
        """The name by which a report tells it."""
        return self.key.member(self.parameter) if self.parameter else self.key


class SlotCall(NamedTuple):
    """A call in the dependency."""

    excerpt: Excerpt
    callee: str  # the expression that stands for the slot there
    given: Arguments
    written: tuple[str, ...]  # the arguments by position
    scopes: tuple[str, ...]  # the classes and functions that hold it, the outermost first
    doubt: str | None = None  # why it may not reach the slot
    caller: Symbol | None = None  # the method that makes it on its own instance
    kept_as: Symbol | None = None  # the attribute that gets its result


def call_at(file: str, syntax: Syntax, call: ast.Call, callee: ast.expr) -> SlotCall:
    """Read a call of an expression, or one that is given the expression first and then its arguments."""

    def binders(name: ast.AST) -> list[ast.AST]:
        scope = syntax.scopes_of(name)[:1]
        stores = (each for each in syntax.mentions[dotted(name)] if isinstance(each.ctx, ast.Store))
        return [each for each in stores if isinstance(each, ast.Name) and syntax.scopes_of(each)[:1] == scope]

    given, skipped = arguments_in(syntax, call, binders), int(callee is not call.func)
    return SlotCall(
        Excerpt(file, call.lineno, ast.unparse(call)),
        ast.unparse(callee),
        given._replace(positional=given.positional[skipped:]),
        tuple(map(ast.unparse, call.args[skipped:])),
        tuple(map(word_of, reversed(syntax.scopes_of(call)))),
    )
