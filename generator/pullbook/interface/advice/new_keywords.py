"""What a keyword is now called."""

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple

from pullbook.interface.advice.bindings import Binding, binding_of, defined_as, source_of
from pullbook.interface.advice.guesses import alike_parameter
from pullbook.interface.advice.sameness import is_warning, working
from pullbook.interface.advice.twins import Crossing
from pullbook.interface.blobs import Blobs
from pullbook.interface.python.syntax import (
    Function,
    dotted,
    parameters_of,
    statements_in,
    strings_in,
    text_of,
    written,
)
from pullbook.interface.snapshot import Snapshot
from pullbook.model.advice import Proof
from pullbook.model.symbols import Symbol

_RENAMING_DECORATOR = re.compile(r"deprecat|renam|alias", re.IGNORECASE)
_UNSET = re.compile(r"None|\.\.\.|unset|default|missing|sentinel|deprecat|empty|no_?value", re.IGNORECASE)
_SIGN_OF_SHIM = re.compile(rb"warn|deprecat|renam|alias", re.IGNORECASE)
# As in "`temp` is renamed to `heat`." With any more words it may not mean the same.
_RENAMED = re.compile(r"`(\w+)`+ (?:\w+ )?(?:is|was|has been) renamed (?:to )?`+(\w+)`+\.$", re.MULTILINE)
_NEAR = 300  # bytes from a keyword to that sign
_MOST_CALLS = 2  # from a function to the one that has the shim


class _Written(NamedTuple):
    """A parameter as its function writes it."""

    position: int
    default: str | None
    type_words: set[str]
    description: list[str]
    docstring: str  # of its function, and of any class that this constructs


def new_keyword(key: Symbol, name: str, crossing: Crossing) -> tuple[str, Proof | None] | None:
    """What took a keyword's place in the commit that took it away."""
    sides, blobs = (crossing.before, crossing.after), crossing.blobs
    was, now = (
        {p.name: p for p in s.state(key).parameters or () if p.kind not in ("*", "**")} for s in sides
    )
    if name not in was:
        return None
    if was[name].field and (field := crossing.twin(key.member(name), key)) and field.key.name in now:
        return field.key.name, field.proof
    for side in sides:
        may_have = was[name].is_passed_on or _warns_near(name, key, side, blobs)
        if may_have and (other := _shimmed(key, name, side, blobs)):
            return other, "forwarded"
    lost, gained = [each for each in was if each not in now], [each for each in now if each not in was]
    placed = dict(zip(was, now, strict=False))
    renames = {old: placed[old] for old in lost if placed.get(old) in gained}
    alike = alike_parameter(name, gained)
    if not (other := alike or renames.get(name)) or not (home := _function_key(key, sides[0])):
        return (alike, None) if alike else None
    if was[name].default == now[other].default and crossing.is_renamed(
        name, renames | {name: other}, home.scope
    ):
        return other, "same code"
    old, new = _written(key, name, sides[0], blobs), _written(key, other, sides[1], blobs)
    if old and new and old.default == new.default and (name, other) in _RENAMED.findall(new.docstring):
        return other, "announced"
    if old and new and old.position == new.position:
        is_wider = old.type_words and old.type_words <= new.type_words and "bool" not in old.type_words
        if is_wider and old.default == new.default and old.description == new.description != []:
            return other, "announced"
        is_alike = old.type_words == new.type_words and (old.type_words or old.default == new.default)
        alike = other if is_alike and len(lost) == len(gained) == 1 else alike
    return (alike, None) if alike else None


def _warns_near(name: str, key: Symbol, snapshot: Snapshot, blobs: Blobs) -> bool:
    """Whether a function's file is worth parsing for a shim."""
    home = _function_key(key, snapshot)
    source = (home and source_of(home.scope, snapshot, blobs)) or b""
    places = (found.start() for found in re.finditer(re.escape(name.encode()), source))
    return any(_SIGN_OF_SHIM.search(source, max(at - _NEAR, 0), at + _NEAR) for at in places)


def _shimmed(key: Symbol, name: str, snapshot: Snapshot, blobs: Blobs, calls: int = 0) -> str | None:
    """The keyword that gets an old one's value as it is, if nothing else is done with that value."""
    binding = _function_of(key, snapshot, blobs)
    if not binding or not isinstance(function := binding.node, Function):
        return None
    kinds = {each.arg: kind for each, kind, _ in parameters_of(function)}
    rest = next((each for each, kind in kinds.items() if kind == "**"), None)
    if other := _by_decorator(function, name):
        return other
    value = _Value(name, None if name in kinds else rest)
    uses = list(value.uses(function.body))
    if len(uses) == 1 and (other := value.given_to(uses[0])):
        # With no warning it may be a fallback, as in `if end is None: end = start`.
        branches = (n for n in ast.walk(function) if isinstance(n, ast.If) and value.asked(n.test))
        is_said = any(is_warning(each) and name in ast.unparse(each) for each in ast.walk(function))
        is_said |= any(is_warning(each) for branch in branches for each in branch.body)
        is_plain = is_said and other != name and not _is_unlike(value, other, uses[0], function)
        return other if is_plain and (other in kinds or value.rest) else None
    handovers = [call for call in ast.walk(function) if isinstance(call, ast.Call) and value.is_in(call)]
    mentions = sum(map(value.is_it, ast.walk(function)))
    if len(handovers) != 1 or mentions != (name in kinds) or calls == _MOST_CALLS:
        return None
    other = _shimmed(_callee(handovers[0], binding), name, snapshot, blobs, calls + 1)
    return other if other and _Value(other, None if other in kinds else rest).is_in(handovers[0]) else None


def _is_unlike(value: "_Value", other: str, handover: ast.stmt, function: Function) -> bool:
    """Whether the new keyword is worked on before it gets the value, or a false value is not handed on."""
    earlier = (each for each in statements_in(function.body) if each.lineno < handover.lineno)
    for each in earlier:
        read = ast.walk(each.value if isinstance(each, ast.Assign) else each)
        if isinstance(each, ast.Assign | ast.AugAssign) and other in map(dotted, read):
            return True
    default = next((default for each, _, default in parameters_of(function) if each.arg == other), None)
    tests = [node.test for node in ast.walk(function) if isinstance(node, ast.If | ast.IfExp)]
    tests += (node.values[0] for node in ast.walk(handover) if isinstance(node, ast.BoolOp))
    return isinstance(default, ast.Constant) and bool(default.value) and any(map(value.is_it, tests))


def _written(key: Symbol, name: str, snapshot: Snapshot, blobs: Blobs) -> _Written | None:
    binding = _function_of(key, snapshot, blobs)
    if not binding or not isinstance(function := binding.node, Function):
        return None
    nodes = function, getattr(binding_of(key, snapshot, blobs), "node", function)
    text = "\n".join(
        ast.get_docstring(node) or "" for node in nodes if isinstance(node, Function | ast.ClassDef)
    )
    # `name (type): words` or `:param name: words`, with any lines that are indented further
    entry = rf"^( *)(?::param )?{re.escape(name)}(?: \(.*?\))?: (.{{20,}}(?:\n\1 +.+)*)"
    said = re.search(entry, text, re.MULTILINE)
    for position, (each, _, default) in enumerate(parameters_of(function)):
        if each.arg == name:
            types = set(re.findall(r"\w+", written(each.annotation) if each.annotation else ""))
            words = said[2].split() if said else []
            return _Written(position, written(default) if default else None, types, words, text)
    return None


class _Value:
    """What a function is given for a keyword: a parameter, or a key of the `**` that is called `rest`."""

    def __init__(self, name: str, rest: str | None) -> None:
        self.name, self.rest = name, rest

    def is_it(self, node: ast.AST) -> bool:
        if self.rest is None:
            return isinstance(node, ast.Name) and node.id == self.name
        match node:
            case ast.Subscript(ast.Name(owner), key) | ast.Call(
                ast.Attribute(ast.Name(owner), "pop" | "get"), [key, *_]
            ):
                return (owner, text_of(key)) == (self.rest, self.name)
        return False

    def is_in(self, call: ast.Call) -> bool:
        """Whether a call gets it under its own name."""
        wanted = (None, self.rest) if self.rest else (self.name, self.name)
        return any((item.arg, written(item.value)) == wanted for item in call.keywords)

    def asked(self, test: ast.expr) -> bool | None:
        """True for a test that holds if it was given, False for the opposite, and None for any other."""
        match test:
            case ast.UnaryOp(ast.Not(), inner):
                return None if (answer := self.asked(inner)) is None else not answer
            case ast.Compare(left, [ast.In()], [ast.Name(owner)]):
                return (owner, text_of(left)) == (self.rest, self.name) or None
            case ast.Compare(left, [operator], [right]) if self.is_it(left) and _UNSET.search(written(right)):
                return isinstance(operator, ast.IsNot | ast.NotEq)
            case ast.Call(ast.Name("isinstance"), [left, right]) if _UNSET.search(written(right)):
                return False if self.is_it(left) else None
        return self.is_it(test) or None

    def uses(self, body: list[ast.stmt], is_given: bool = False) -> Iterator[ast.stmt]:
        """The statements that use it or run only if it is given, but for warnings and refusals."""
        for statement in working(body):
            if isinstance(statement, ast.If):
                asked, is_refusal = self.asked(statement.test), isinstance(statement.body[-1], ast.Raise)
                is_read = asked is None and any(map(self.is_it, ast.walk(statement.test)))
                if is_read and not is_refusal and working(statement.body + statement.orelse):
                    yield statement
                yield from self.uses(statement.body, is_given or asked is True)
                yield from self.uses(statement.orelse, is_given or asked is False)
            elif not isinstance(statement, ast.Raise) and (
                is_given or any(map(self.is_it, ast.walk(statement)))
            ):
                yield statement

    def given_to(self, statement: ast.stmt) -> str | None:
        """The keyword that a statement only assigns it to."""
        if not isinstance(statement, ast.Assign) or len(statement.targets) != 1:
            return None
        target, options = statement.targets[0], [statement.value]
        if isinstance(statement.value, ast.IfExp | ast.BoolOp):  # `new = old or new`
            options = [each for each in ast.iter_child_nodes(statement.value) if isinstance(each, ast.expr)]
            options = options[isinstance(statement.value, ast.IfExp) :]
        if [self.is_it(each) for each in options if written(each) != written(target)] != [True]:
            return None
        if isinstance(target, ast.Subscript) and dotted(target) == self.rest:
            return text_of(target.slice)
        return target.id if isinstance(target, ast.Name) else None


def _by_decorator(function: Function, name: str) -> str | None:
    """As in `@renamed("old", "new")`, `@alias(old="new")` or `@deprecated_keywords({"old": "new"})`."""
    own = {each.arg for each, *_ in parameters_of(function)}
    for call in function.decorator_list if name not in own else ():
        if isinstance(call, ast.Call) and _RENAMING_DECORATOR.search(dotted(call)):
            pairs = [(item.arg, text_of(item.value)) for item in call.keywords]
            given = [*call.args, *(item.value for item in call.keywords)]
            for table in (each for each in given if isinstance(each, ast.Dict)):
                pairs += zip(map(text_of, table.keys), map(text_of, table.values), strict=True)
            # Any other argument, such as a table or a function, may convert the value.
            if all(isinstance(each, ast.Constant) for each in given):
                texts = strings_in(call)
                pairs += [(name, text) for text in texts if name in texts]
            elif len(given) > 1:
                continue
            if len(others := {new for old, new in pairs if old == name and new in own}) == 1:
                return others.pop()
    return None


def _function_key(key: Symbol, snapshot: Snapshot) -> Symbol | None:
    return defined_as(key.member("__init__") if snapshot.state(key).kind == "class" else key, snapshot)


def _function_of(key: Symbol, snapshot: Snapshot, blobs: Blobs) -> Binding | None:
    return binding_of(home, snapshot, blobs) if (home := _function_key(key, snapshot)) else None


def _callee(call: ast.Call, place: Binding) -> Symbol:
    owner, _, name = dotted(call.func).rpartition(".")
    if owner == "self":
        return place.home.owner.member(name)
    return Symbol("python", place.home.scope, tuple(dotted(call.func).split(".")))
