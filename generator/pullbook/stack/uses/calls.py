"""What a call passes, and whether a change to a parameter touches it."""

import ast
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from pullbook.interface.python.syntax import dotted, text_of
from pullbook.model.interface import InterfaceChange
from pullbook.model.symbols import Parameter
from pullbook.stack.uses.scopes import FunctionNode, Scopes

_BY_POSITION = ("positional", "named", "field", "inherited field")


@dataclass(frozen=True)
class Arguments:
    """The arguments of one call."""

    count: int = 0  # of those by position
    keywords: Mapping[str, str | None] = field(default_factory=dict)  # each with why it may not be passed
    has_more: bool = False  # through a `*` or a `**` that cannot be read, or a later call
    defaulted: frozenset[str] = frozenset()  # fields that the code's own dataclass declares


def arguments_of(scopes: Scopes, call: ast.Call, skipped: int = 0) -> Arguments:
    """What a call passes, after its first `skipped` arguments. A local dictionary behind `**` is read."""
    plain = [argument for argument in call.args if not isinstance(argument, ast.Starred)]
    keywords: dict[str, str | None] = {}
    for item in call.keywords:
        keywords |= {item.arg: None} if item.arg else _spread(scopes, item.value)
    has_more = len(plain) < len(call.args) or any(item.arg is None for item in call.keywords)
    return Arguments(max(len(plain) - skipped, 0), keywords, has_more)


def passed_on(scopes: Scopes, given: Arguments, function: FunctionNode, call: ast.Call) -> Arguments | None:
    """The keywords that a function is given, and hands to a call in it through its own `**`."""
    rest = function.args.kwarg
    spread = [
        item.value for item in call.keywords if rest and not item.arg and dotted(item.value) == rest.arg
    ]
    if not rest or not spread:
        return None
    taken = {parameter.arg for parameter in (*function.args.args, *function.args.kwonlyargs)}
    taken |= {key for key, _, is_added in _edits(scopes, spread[0], rest.arg) if not is_added}
    keywords = {name: doubt for name, doubt in given.keywords.items() if name not in taken}
    return Arguments(0, keywords, has_more=True)


def without_fields(given: Arguments, fields: set[str]) -> Arguments:
    """What is left for a base class, once a dataclass has taken its own fields."""
    keywords = {name: doubt for name, doubt in given.keywords.items() if name not in fields}
    has_more = given.has_more or given.count > 0
    return replace(given, count=0, keywords=keywords, has_more=has_more, defaulted=given.defaulted | fields)


def effects(
    change: InterfaceChange, given: Arguments, old: Sequence[Parameter], new: Sequence[Parameter]
) -> Iterator[str | None]:
    """Yield once if a parameter's change touches a call: why it may not break, or None if it does."""
    name = change.name
    if change.type == "parameter_removed":
        if name in given.keywords:
            yield given.keywords[name]
        elif name in _positions(old)[: given.count]:
            yield from _by_position(name, given.count, old, new)
    elif name in given.keywords or name in given.defaulted or name in _positions(new)[: given.count]:
        return
    elif change.type == "default_changed":
        if not given.has_more and (change.public or change.certain):
            yield "the call still runs, with the new default"
    elif not any(change.under and change.under.endswith(f"({word})") for word in given.keywords):
        yield "the call may pass it among arguments that cannot be read" if given.has_more else None


def _by_position(
    name: str, count: int, old: Sequence[Parameter], new: Sequence[Parameter]
) -> Iterator[str | None]:
    before, after = _positions(old), _positions(new)
    index = before.index(name)
    if count > len(after):
        yield "`*` takes any argument" if any(parameter.kind == "*" for parameter in new) else None
    elif after[index] != name and after[index] in before:  # and so it was not merely renamed
        yield f"it is passed by position, and so goes to `{after[index]}`"


def _positions(parameters: Sequence[Parameter]) -> list[str]:
    return [parameter.name for parameter in parameters if parameter.kind in _BY_POSITION]


def _spread(scopes: Scopes, value: ast.expr) -> dict[str, str | None]:
    """The keys that `**value` is seen to have, each with why it may lack it."""
    if not isinstance(value, ast.Name):
        return dict.fromkeys(_keys(value))
    binders = scopes.binders_at(value, value.id)
    edits = [(key, b, True) for b in binders for key in _keys(getattr(scopes.parents[b], "value", None))]
    edits += _edits(scopes, value, value.id)
    around = {(parent, part) for parent, part, _ in scopes.ancestry(value)}
    keys: dict[str, str | None] = {}
    for key, node, is_added in edits:
        is_sure = scopes.block_of(node) in around
        if is_added:
            is_sure = is_sure and len(binders) == 1
            keys[key] = None if is_sure else keys.get(key, f"`{value.id}` has it only under a condition")
        elif is_sure and key:
            keys.pop(key, None)
        else:
            keys |= {other: f"it may be taken out of `{value.id}`" for other in keys if key in ("", other)}
    return keys


def _edits(scopes: Scopes, place: ast.expr, name: str) -> Iterator[tuple[str, ast.AST, bool]]:
    """Each key that is put in a dictionary, or taken out, above a place. An unknown key is empty."""
    scope = scopes.scope_of(place)
    for mention in sorted(scopes.mentions.get(name, ()), key=lambda node: node.lineno):
        is_local = isinstance(mention, ast.Name) and scopes.scope_of(mention) is scope
        if not is_local or mention.lineno >= place.lineno:
            continue
        parent = scopes.parents[mention]
        match parent, scopes.parents.get(parent):
            case ast.Subscript(_, key, ast.Store() | ast.Del() as action), _:
                yield text_of(key) or "", mention, isinstance(action, ast.Store)
            case ast.Attribute(_, "pop" | "setdefault" as method), ast.Call(_, [key, *_]):
                yield text_of(key) or "", mention, method == "setdefault"
            case ast.Attribute(_, "update"), ast.Call() as call:
                yield from ((word, mention, True) for word in _given_keys(call))


def _keys(value: ast.AST | None) -> list[str]:
    if isinstance(value, ast.Dict):
        return [text for key in value.keys if (text := text_of(key))]
    return _given_keys(value) if isinstance(value, ast.Call) and dotted(value.func) == "dict" else []


def _given_keys(call: ast.Call) -> list[str]:
    return [
        *(key for argument in call.args for key in _keys(argument)),
        *(k.arg for k in call.keywords if k.arg),
    ]
