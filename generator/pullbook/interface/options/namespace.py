"""The parsed options that some source puts on argparse's namespace, by a flag or by an assignment."""

import ast
import re
from collections.abc import Iterable, Iterator, Sequence

from pullbook.interface.options.flags import glob_of, rounds_of
from pullbook.interface.python.facts import Stored
from pullbook.interface.python.syntax import Function, dotted, keyword, strings_in

# args, self.args, model_args, get_args(), opts, namespace
NAMESPACE = re.compile(r"(?:^|[._])(?:args|opts|options|namespace)$")
# It is in any source that assigns to one of those, and saves a walk of the rest.
_ASSIGNS = re.compile(r"(?:args|opts|options|namespace)(?:\(\))?\.\w+[\w., :]*=[^=]|setattr\(")


def declared_options(call: ast.Call, nodes: Sequence[ast.AST]) -> Iterator[Stored]:
    """What a call of `add_argument`, or of another method of a parser, has it store."""
    method, dest = getattr(call.func, "attr", None), keyword(call, "dest")
    if method == "set_defaults":
        yield from (Stored(item.arg) for item in call.keywords if item.arg)
    elif method in ("add_argument", "add_option", "add_subparsers"):
        is_always = not dotted(keyword(call, "default")).endswith("SUPPRESS")
        for values in rounds_of(call, nodes):
            flags = tuple(glob_of(argument, values) for argument in call.args)
            first = next((flag for flag in flags if flag.startswith("--")), "".join(flags[:1]))
            if name := glob_of(dest, values) if dest else first.lstrip("-").replace("-", "_"):
                yield Stored(name, flags, is_always)


def assigned_options(source: str, statements: list[ast.stmt]) -> Iterator[Stored]:
    """What some statements, whose text is `source`, assign to a namespace."""
    if not _ASSIGNS.search(source):
        return
    nodes = [node for statement in statements for node in ast.walk(statement)]
    names = _stored(nodes)
    bodies = [statements, *(node.body for node in nodes if isinstance(node, Function))] if names else []
    always = {name for body in bodies for statement in body for name in _always_assigned(statement)}
    for node in nodes:
        match node:
            case ast.Call(ast.Name("setattr"), [owner, name, _]) if NAMESPACE.search(dotted(owner)):
                # A name that is not written out may be any that the source has in a string.
                holders = [name] if isinstance(name, ast.Constant) else statements
                names.update(text for each in holders for text in strings_in(each) if text.isidentifier())
    yield from (Stored(name, is_always=name in always) for name in sorted(names))


def _always_assigned(statement: ast.stmt) -> set[str]:
    match statement:
        case ast.If(ast.UnaryOp(ast.Not(), ast.Call(ast.Name("hasattr"), [_, ast.Constant(name)])), body):
            return _assigned(body) & {name}
        case ast.If(_, body, orelse):
            return _assigned(body) & _assigned(orelse)
    return _assigned([statement]) if isinstance(statement, ast.Assign | ast.AnnAssign) else set()


def _assigned(block: Sequence[ast.stmt]) -> set[str]:
    return _stored(node for statement in block for node in ast.walk(statement))


def _stored(nodes: Iterable[ast.AST]) -> set[str]:
    found = (node for node in nodes if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store))
    return {node.attr for node in found if NAMESPACE.search(dotted(node.value))}
