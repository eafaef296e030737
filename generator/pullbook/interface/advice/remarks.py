"""What some source says to its users: its warnings and its errors."""

import ast
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from pullbook.interface.python.deprecations import arguments_of
from pullbook.interface.python.syntax import Function, blocks, dotted, parameters_of, statements_in, text_of
from pullbook.model.symbols import UNKNOWN

Values = Mapping[str, ast.expr]  # what some variables are known to hold

_WARNS = re.compile(r"warn|deprecat|renamed|removed|moved", re.IGNORECASE)
_HOLE = re.compile(r"%(?:\((\w+)\))?[srd]|\{(\w*)(?:![rs])?\}")  # %s, %(old)s, {}, {old!r}
_OTHERWISE = ast.Constant(True)  # stands for any condition that is not spelt out
_LONGEST = 2000


class Remark(NamedTuple):
    """A message, in which `…` stands for whatever is computed."""

    text: str
    kind: Literal["warning", "docstring", "error"]
    line: int
    guards: tuple[ast.expr, ...] = ()  # the conditions under which it is given, the outermost first
    is_deprecation: bool = False  # by its helper's or its category's name, whatever its words


class Remarks(NamedTuple):
    """Reads the messages that statements give."""

    helper: Callable[[str], Function | None]  # the project's function that a name calls

    def among(self, body: Sequence[ast.stmt], known: Values, *guards: ast.expr) -> Iterator[Remark]:
        """The warnings and errors of some statements. A nested definition's count as conditional."""
        values = dict(known)
        for statement in body:
            match statement:
                case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(
                    ast.Name(name), _, ast.expr() as value
                ):
                    values[name] = folded(value, values)
                case ast.AugAssign(ast.Name(name) as target, operator, value):
                    values[name] = folded(ast.BinOp(target, operator, value), values)
                case ast.Raise(ast.Call() as call):
                    yield Remark(_longest(arguments_of(call), values), "error", call.lineno, guards)
                case ast.Assert(test, ast.expr() as message):
                    yield Remark(_spelt(message, values), "error", test.lineno, (*guards, test))
                case ast.Expr(ast.Call() as call):
                    yield from (each._replace(guards=guards) for each in self.of_call(call, values))
                case _:
                    for block in blocks(statement):
                        is_tested = isinstance(statement, ast.If) and block is statement.body
                        guard = getattr(statement, "test", _OTHERWISE) if is_tested else _OTHERWISE
                        yield from self.among(block, values, *guards, guard)
                    for inner in () if isinstance(statement, Function) else statements_in([statement]):
                        for name in map(dotted, getattr(inner, "targets", ())):
                            values.pop(name, None)
                        if isinstance(inner, ast.Return) and not guards:
                            guards = (_OTHERWISE,)

    def of_call(self, call: ast.expr, values: Values) -> Iterator[Remark]:
        """The warning of a call or a decorator: the sentence that it is given, or its helper's only one."""
        if not isinstance(call, ast.Call) or not _WARNS.search(dotted(call.func)):
            return
        is_deprecation = "deprecat" in " ".join(map(dotted, (call.func, *arguments_of(call)))).lower()
        if (text := _longest(arguments_of(call), values)).count(" ") > 1:
            yield Remark(text, "warning", call.lineno, (), is_deprecation)
        elif helper := self.helper(dotted(call.func)):
            names = [each.arg for each, *_ in parameters_of(helper) if each.arg not in ("self", "cls")]
            given = dict(zip(names, call.args, strict=False)) | {k.arg or "": k.value for k in call.keywords}
            passed = {name: folded(value, values) for name, value in given.items()}
            said = [
                each for each in Remarks(lambda _: None).among(helper.body, passed) if each.kind != "error"
            ]
            if len(said) == 1:
                yield Remark(said[0].text, "warning", call.lineno, (), is_deprecation)


def folded(node: ast.expr, values: Values) -> ast.expr:
    """An expression with the known values in place. One that makes a string becomes a literal."""
    match node:
        case ast.Name(name):
            return values.get(name, node)
        case ast.Subscript(table, key) if isinstance(found := folded(table, values), ast.Dict):
            entries = dict(zip(map(text_of, found.keys), found.values, strict=True))
            return entries.get(_spelt(key, values), node)
        case ast.FormattedValue(value, conversion):
            text = f"'{_spelt(value, values)}'" if conversion == ord("r") else _spelt(value, values)
        case ast.JoinedStr(parts):
            text = "".join(_spelt(part, values) for part in parts)
        case ast.BinOp(left, ast.Add(), right):
            text = _spelt(left, values) + _spelt(right, values)
        case ast.BinOp(form, ast.Mod(), right):
            text = _filled(form, right.elts if isinstance(right, ast.Tuple) else [right], {}, values)
        case ast.Call(ast.Attribute(form, "format"), arguments, keywords):
            text = _filled(form, arguments, {each.arg or "": each.value for each in keywords}, values)
        case _:
            return node
    return ast.Constant(text[:_LONGEST])


def _filled(form: ast.expr, arguments: Sequence[ast.expr], named: Values, values: Values) -> str:
    waiting, known = iter(arguments), {**{str(place): each for place, each in enumerate(arguments)}, **named}

    def fill(hole: re.Match[str]) -> str:
        value = known.get(name) if (name := hole[1] or hole[2]) else next(waiting, None)
        return _spelt(value, values) if value else UNKNOWN

    return _HOLE.sub(fill, _spelt(form, values))


def _spelt(node: ast.expr, values: Values) -> str:
    text = text_of(folded(node, values))
    return UNKNOWN if text is None else text


def _longest(arguments: Sequence[ast.expr], values: Values) -> str:
    return max((_spelt(each, values) for each in arguments), key=len, default="")
