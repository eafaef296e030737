"""What a call passes."""

import ast
from collections.abc import Callable, Iterator

from pullbook.check.code.files import Spot
from pullbook.check.code.syntax import Syntax, start_of
from pullbook.check.ty.checker import Checker
from pullbook.interface.python.syntax import Function, dotted, text_of
from pullbook.model.uses import Arguments

_UNKNOWN_KEY = ""


def arguments_of(checker: Checker, spot: Spot, call: ast.Call) -> Arguments:
    """What a call in the user's code is seen to pass."""

    def binders(name: ast.AST) -> list[ast.AST]:
        found = checker.definitions(spot.at(name))
        return [each.node for each in found if isinstance(each, Spot) and each.syntax is spot.syntax]

    return arguments_in(spot.syntax, call, binders)


def arguments_in(syntax: Syntax, call: ast.Call, binders: Callable[[ast.AST], list[ast.AST]]) -> Arguments:
    """What a call is seen to pass. A dictionary behind `**` is read, if it is written out nearby."""
    starred = [argument for argument in call.args if isinstance(argument, ast.Starred)]
    plain = call.args[: call.args.index(starred[0])] if starred else call.args
    function = next((s for s in syntax.scopes_of(call) if isinstance(s, Function)), None)
    keywords: dict[str, str | None] = {}
    absent: set[str] = set()
    is_partial = False  # if its function's callers give the rest, and are followed
    for item in call.keywords:
        keywords |= {item.arg: None} if item.arg else _spread(syntax, item.value, binders)
        if function and _is_rest(item, function.args.kwarg):
            absent, is_partial = _taken(syntax, function, item.value), True
    has_more_keywords = _UNKNOWN_KEY in keywords
    keywords.pop(_UNKNOWN_KEY, None)
    literals = (repr(argument.value) if isinstance(argument, ast.Constant) else None for argument in plain)
    return Arguments(
        tuple(literals), keywords, bool(starred), has_more_keywords, is_partial, frozenset(absent)
    )


def handed_on(checker: Checker, given: Arguments, inner: Spot, function: Function) -> Arguments | None:
    """What a call in a function passes, given the function's arguments. None if it does not pass its `**`."""
    call, takes = inner.node, function.args
    if not isinstance(call, ast.Call) or not takes.kwarg:
        return None
    if not (spread := next((item for item in call.keywords if _is_rest(item, takes.kwarg)), None)):
        return None
    named = [*takes.posonlyargs, *takes.args]
    taken = _taken(inner.syntax, function, spread.value)
    is_rebound = any(
        isinstance(b, Spot) and b.node is not takes.kwarg for b in checker.definitions(inner.at(spread.value))
    )
    doubt = f"`{takes.kwarg.arg}` is replaced on the way" if is_rebound else None
    keywords = {name: given.keywords[name] or doubt for name in given.keywords.keys() - taken}
    own = arguments_of(checker, inner, call)
    match call.args:
        case [*_, ast.Starred(ast.Name(rest))] if takes.vararg and rest == takes.vararg.arg:
            positional = own.positional + given.positional[len(named) :]
            own = own._replace(positional=positional, has_more_positional=given.has_more_positional)
    return own._replace(
        keywords={**own.keywords, **keywords},
        has_more_keywords=given.has_more_keywords or sum(not item.arg for item in call.keywords) > 1,
        is_partial=given.is_partial,
    )


def _taken(syntax: Syntax, function: Function, rest: ast.AST) -> set[str]:
    """The keywords that a function keeps from its own `**`."""
    named = {parameter.arg for parameter in (*function.args.args, *function.args.kwonlyargs)}
    return named | {key for key, _, is_added in _edits(syntax, rest) if not is_added}


def _is_rest(item: ast.keyword, rest: ast.arg | None) -> bool:
    return (
        not item.arg and rest is not None and isinstance(item.value, ast.Name) and item.value.id == rest.arg
    )


def _spread(
    syntax: Syntax, value: ast.AST, binders_of: Callable[[ast.AST], list[ast.AST]]
) -> dict[str, str | None]:
    """The keys that `**value` is seen to have, each with why it may lack it."""
    if not isinstance(value, ast.Name):
        return dict.fromkeys(_keys(value))
    binders = binders_of(value)
    edits = [(key, binder, True) for binder in binders for key in _keys(syntax.assigned(binder))]
    around = {(parent, part) for parent, part, _ in syntax.ancestry(value)}
    keys: dict[str, str | None] = {} if binders else {_UNKNOWN_KEY: None}
    for key, node, is_added in (*edits, *_edits(syntax, value)):
        is_sure = isinstance(node, ast.arg) or syntax.block_of(node) in around
        if is_added:
            is_sure = is_sure and len(binders) == 1
            keys[key] = None if is_sure else keys.get(key, f"`{value.id}` has it only under a condition")
        elif is_sure and key:
            keys.pop(key, None)
        else:
            taken = (other for other in keys if key in (_UNKNOWN_KEY, other))
            keys |= dict.fromkeys(taken, f"it may be taken out of `{value.id}`")
    return keys


def _edits(syntax: Syntax, name: ast.AST) -> Iterator[tuple[str, ast.AST, bool]]:
    """Each key that is put in a dictionary, or taken out, above a mention of it in the same scope."""
    scope = syntax.scopes_of(name)[:1]
    for mention in sorted(syntax.mentions[dotted(name)], key=start_of):
        is_local = isinstance(mention, ast.Name) and syntax.scopes_of(mention)[:1] == scope
        if not is_local or start_of(mention) >= start_of(name):
            continue
        parent = syntax.parents[mention]
        match parent, syntax.parents.get(parent):
            case ast.Subscript(_, key, ast.Store() | ast.Del() as action), _:
                yield text_of(key) or _UNKNOWN_KEY, mention, isinstance(action, ast.Store)
            case ast.Attribute(_, "pop" | "setdefault" as method), ast.Call(_, [key, *_]):
                yield text_of(key) or _UNKNOWN_KEY, mention, method == "setdefault"
            case ast.Attribute(_, "update"), ast.Call() as call:
                yield from ((word, mention, True) for word in _given_keys(call))
            case ast.Call(function, arguments), _ if mention in arguments and dotted(function) != "print":
                # What it is given to may change it in any way.
                yield from ((_UNKNOWN_KEY, mention, is_added) for is_added in (False, True))


def _keys(value: ast.AST | None) -> list[str]:
    match value:
        case ast.Dict(keys):
            return [text_of(key) or _UNKNOWN_KEY for key in keys]
        case ast.Call(ast.Name("dict")):
            return _given_keys(value)
    return [_UNKNOWN_KEY]


def _given_keys(call: ast.Call) -> list[str]:
    named = (item.arg or _UNKNOWN_KEY for item in call.keywords)
    return [*(key for argument in call.args for key in _keys(argument)), *named]
