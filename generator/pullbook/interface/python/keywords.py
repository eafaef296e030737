"""What one function does with its `**kwargs`: the keys that it takes out, and the calls that get the rest."""

import ast
from collections.abc import Iterator

from pullbook.interface.python.facts import Handover, Keywords
from pullbook.interface.python.syntax import Function, dotted, parameters_of, text_of

_STRAIGHT = (ast.Assign, ast.AnnAssign, ast.Expr, ast.Return)
_MAY_BE_SKIPPED = (
    ast.Lambda,
    ast.IfExp,
    ast.BoolOp,
    ast.GeneratorExp,
    ast.ListComp,
    ast.SetComp,
    ast.DictComp,
)


def keywords_of(function: Function) -> Keywords | None:
    """What it does with its own `**`. None if it has none."""
    if not function.args.kwarg:
        return None
    rest, nodes = function.args.kwarg.arg, list(ast.walk(ast.Module(function.body, [])))
    taken = [key for node in nodes if (key := _key_of(node, rest))]
    calls = [node for node in nodes if isinstance(node, ast.Call) and _spreads(node, rest)]
    mentions = sum(isinstance(node, ast.Name) and node.id == rest for node in nodes)
    is_plain = mentions == len(taken) + len(calls)  # nothing else can alter it
    if not is_plain and any(dotted(node) == f"{rest}.items" for node in nodes):
        tables = (node for node in nodes if isinstance(node, ast.Dict))  # such as one of what is allowed
        taken += [key for table in tables for key in map(text_of, table.keys) if key]
    local = {argument.arg for argument, *_ in parameters_of(function)} - {"self", "cls"}
    local.update(node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store))
    local.update(node.name for node in nodes if isinstance(node, Function | ast.ClassDef))
    local.update(node.asname or node.name for node in nodes if isinstance(node, ast.alias))
    handovers = (_handover(call, function) for call in calls if _plain_name(call.func, local))
    is_whole = is_plain and len(calls) == 1 and _always_runs(calls[0], function.body)
    return Keywords(tuple(dict.fromkeys(taken)), tuple(dict.fromkeys(handovers)), is_whole)


def keywords_for_others(function: Function) -> Keywords | None:
    """What it takes out of another's keywords, as a decorator's wrapper does, or a helper of that."""
    nested = [each for each in function.body if isinstance(each, Function)]
    nested += [each for outer in nested for each in outer.body if isinstance(each, Function)]
    names = {each.args.kwarg.arg for each in nested if each.args.kwarg}
    names.update(argument.arg for argument in function.args.args if "kw" in argument.arg)
    if not names:
        return None
    calls = [node for node in ast.walk(function) if isinstance(node, ast.Call)]
    # A helper may well work on a copy.
    pops = (call for call in calls if call.args and dotted(call.func).endswith(".pop"))
    taken = tuple(dict.fromkeys(key for call in pops if (key := text_of(call.args[0]))))
    helpers = (dotted(call.func) for call in calls if not names.isdisjoint(_passed_whole(call)))
    handovers = tuple(Handover(helper) for helper in dict.fromkeys(helpers) if helper)
    return Keywords(taken, handovers) if taken or handovers else None


def _key_of(node: ast.AST, rest: str) -> str | None:
    """The key that a node looks for in the dictionary."""
    match node:
        case (
            ast.Call(ast.Attribute(ast.Name(owner), "pop" | "get"), [key, *_])
            | ast.Subscript(ast.Name(owner), key, ast.Load() | ast.Del())
            | ast.Compare(key, [ast.In() | ast.NotIn()], [ast.Name(owner)])
        ) if owner == rest:
            return text_of(key)
    return None


def _spreads(call: ast.Call, rest: str) -> bool:
    return any(not item.arg and getattr(item.value, "id", None) == rest for item in call.keywords)


def _passed_whole(call: ast.Call) -> Iterator[str]:
    values = (*call.args, *(item.value for item in call.keywords if item.arg))
    return (value.id for value in values if isinstance(value, ast.Name))


def _plain_name(callee: ast.expr, local: set[str]) -> bool:
    match callee:
        case ast.Attribute(ast.Call(ast.Name("super"))):
            return True
        case ast.Attribute(value):
            return _plain_name(value, local)
    return isinstance(callee, ast.Name) and callee.id not in local


def _handover(call: ast.Call, function: Function) -> Handover:
    rest = function.args.vararg and f"*{function.args.vararg.arg}"
    has_rest = bool(call.args) and ast.unparse(call.args[-1]) == rest
    positional = call.args[:-1] if has_rest else call.args
    is_counted = not any(isinstance(argument, ast.Starred) for argument in positional)
    if sum(isinstance(node, ast.Name) and f"*{node.id}" == rest for node in ast.walk(function)) > 1:
        has_rest = False  # it may have been altered
    named = tuple(item.arg for item in call.keywords if item.arg)
    return Handover(dotted(call.func), len(positional) if is_counted else 0, named, has_rest and is_counted)


def _always_runs(call: ast.Call, body: list[ast.stmt]) -> bool:
    """Whether a function that does not raise is sure to make a call."""
    for statement in body:
        nodes = list(ast.walk(statement))
        if call in nodes:
            if isinstance(statement, ast.With | ast.AsyncWith):
                entries = (ast.Expr(item.context_expr) for item in statement.items)
                is_caught = any(dotted(item.context_expr).endswith("suppress") for item in statement.items)
                return not is_caught and _always_runs(call, [*entries, *statement.body])
            around = (node for node in nodes if isinstance(node, _MAY_BE_SKIPPED))
            return isinstance(statement, _STRAIGHT) and not any(call in ast.walk(node) for node in around)
        if any(isinstance(node, ast.Return) for node in nodes) and not isinstance(statement, Function):
            return False
    return False
