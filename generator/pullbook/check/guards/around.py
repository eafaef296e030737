"""The `try`, the test or the like that stands between a line and its failure."""

import ast
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pullbook.check.code.files import Spot
from pullbook.check.code.folders import UserCode
from pullbook.check.code.syntax import Syntax, module_of, word_of
from pullbook.check.dependency import DependencyNames
from pullbook.check.guards.conditions import Conditions
from pullbook.check.ty.checker import Checker
from pullbook.interface.python.syntax import Function, dotted

_MOST_STEPS = 4  # from a function to its callers
_EXITS = ("exit", "_exit", "quit", "abort", "fail")
_ANNOTATIONS = {"annotation", "returns"}
_BASE_ERRORS = {
    "IndexError": ["LookupError"],
    "KeyError": ["LookupError"],
    "ModuleNotFoundError": ["ImportError"],
}


class Guard(NamedTuple):
    """Why a line may not fail."""

    reason: str
    is_sure: bool = False  # the line does not run with the new version


class Threat(NamedTuple):
    """How a line would fail."""

    failure: str | None  # None if nothing can catch it
    name: str  # of what changed


class Guards:
    """Looks around a node, around each call of its function, and around each import of its file."""

    def __init__(self, checker: Checker, dependency: DependencyNames, code: UserCode) -> None:
        self._checker, self._dependency, self._code = checker, dependency, code
        self._conditions = Conditions(checker, dependency)

    def of(self, spot: Spot, threat: Threat) -> Guard | None:
        """A node's guard, or None if it fails whenever it is reached."""
        if guard := self._around(spot, threat, 0):
            return guard
        if any(not isinstance(scope, ast.ClassDef) for scope in spot.syntax.scopes_of(spot.node)):
            threat = threat._replace(failure=None)
        guards = (self._around(statement, threat, 0) for statement in self._imports_of(spot))
        return Guard("each import of this file is guarded") if next(guards, None) and all(guards) else None

    def _around(self, spot: Spot, threat: Threat, steps: int) -> Guard | None:
        guards: list[Guard] = []
        for parent, part, child in spot.syntax.ancestry(spot.node):
            guards += self._guards(spot.at(parent), part, child, threat)
            if part == "body" and isinstance(parent, Function | ast.Lambda):
                guards += self._of_callers(spot.at(parent), threat, steps)
                threat = threat._replace(failure=None)  # a `try` around a definition is over when it runs
            elif part == "body" and isinstance(parent, ast.ClassDef) and isinstance(child, Function):
                guards += self._of_callers(spot.at(parent), threat, steps)
        return max(guards, key=lambda guard: guard.is_sure, default=None)

    def _guards(self, spot: Spot, part: str, child: ast.AST, threat: Threat) -> Iterator[Guard]:
        node = spot.node
        if part == "body" and _is_for_type_checkers(node):
            yield Guard("it is only for type checkers")
        if part in _ANNOTATIONS and _is_never_evaluated(spot.syntax, node):
            yield Guard("the annotation is not evaluated")
        if part == "body" and threat.failure and (caught := _caught(node, threat.failure)):
            yield Guard(f"the code catches {caught}")
        for earlier in _before(getattr(node, part), child) if isinstance(child, ast.stmt) else ():
            is_attempt = isinstance(earlier, ast.Try) and _leaves([*earlier.body, *earlier.orelse])
            if is_attempt and self._conditions.has_probe(spot, [earlier]):
                yield Guard("it is a fallback, which runs only after an error")
        if isinstance(node, ast.Try):
            yield from self._of_attempt(spot, node, part, child)
        for test, needed in (each for whole in tests_of(node, part, child) for each in _divided(*whole)):
            if kind := self._conditions.kind(spot.at(test), threat.name):
                truth = None if needed is None else self._conditions.truth(spot.at(test))
                if truth is None or truth != needed:
                    yield Guard(f"it is behind {kind}", is_sure=truth is not None)

    def _of_attempt(self, spot: Spot, attempt: ast.Try, part: str, child: ast.AST) -> Iterator[Guard]:
        if isinstance(child, ast.ExceptHandler):
            imports = [each for each in attempt.body if isinstance(each, ast.Import | ast.ImportFrom)]
            states = list(map(self._dependency.new.state, self._conditions.imports(spot, imports)))
            is_reached = any(state.kind == "absent" and not state.doubt for state in states)
            is_all_theirs = imports == attempt.body and len(states) == sum(
                len(each.names) for each in imports
            )
            cannot_fail = is_all_theirs and all(
                s.is_present and not (s.doubt or s.is_unknown) for s in states
            )
            if not (is_reached and _catches(child, "ImportError")):
                yield Guard("it is a fallback, which runs only after an error", is_sure=cannot_fail)
        elif part in ("body", "orelse") and _caught(attempt, "ModuleNotFoundError"):
            earlier = _before(attempt.body, child) if part == "body" else attempt.body
            if self._conditions.has_probe(spot, earlier):
                yield Guard("it runs only if an earlier import works")

    def _of_callers(self, function: Spot, threat: Threat, steps: int) -> Iterator[Guard]:
        name = word_of(function.node)
        marks = (mark for mark in getattr(function.node, "decorator_list", ()) if "." in dotted(mark))
        is_registered = not all(map(function.syntax.origin, marks))  # with an object, as by `@app.route`
        if not name or name.endswith("__") or is_registered or steps >= _MOST_STEPS:
            return
        mentions = map(function.at, function.syntax.mentions.get(name, ()))
        run = (
            each
            for each in mentions
            if _ANNOTATIONS.isdisjoint(p for _, p, _ in each.syntax.ancestry(each.node))
        )
        callers = (mention for mention in run if function in self._checker.definitions(mention))
        guards = (self._around(caller, threat, steps + 1) for caller in callers)
        if next(guards, None) and all(guards):
            yield Guard(f"each use of {name} in this file is guarded")

    def _imports_of(self, spot: Spot) -> Iterator[Spot]:
        """The statements that import a file when the code runs."""
        for top in map(Spot.top_of, self._code.graph.importers(spot.file)):
            for node in top.syntax.nodes:
                names = []
                if isinstance(node, ast.Import):
                    names = [alias.name for alias in node.names]
                elif isinstance(node, ast.ImportFrom):
                    module = module_of(node)
                    names = [module, *(f"{module}{'.' if node.module else ''}{a.name}" for a in node.names)]
                places = (self._code.module(name, top.file) for name in names)
                if any(place and self._code.file_at(place) is spot.file for place in places):
                    holders = (parent for parent, part, _ in top.syntax.ancestry(node) if part == "body")
                    if not any(map(_is_for_type_checkers, holders)):
                        yield top.at(node)


def tests_of(parent: ast.AST, part: str, child: ast.AST) -> Iterator[tuple[ast.AST, bool | None]]:
    """The conditions that decide whether a part of a node runs, each with the way that it must go."""
    match parent:
        case ast.If(test) | ast.IfExp(test) | ast.While(test) if part != "test":
            yield test, part == "body"
        case ast.Match(subject) if part == "cases":
            yield subject, None
        case ast.BoolOp(how, values):
            yield from ((value, isinstance(how, ast.And)) for value in _before(values, child))
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef() if part == "body":
            marks = parent.decorator_list
            yield from ((m, None) for m in marks if isinstance(m, ast.Name) or "skip" in dotted(m).lower())
        case _ if part in ("elt", "key", "value"):
            yield from ((test, True) for loop in getattr(parent, "generators", ()) for test in loop.ifs)
    for earlier in _before(getattr(parent, part), child) if isinstance(child, ast.stmt) else ():
        yield from _exits(earlier, is_reached=True)


def _exits(statement: ast.AST, is_reached: bool) -> Iterator[tuple[ast.AST, bool | None]]:
    """The conditions under which a statement skips what follows it."""
    match statement:
        case ast.Assign([ast.Name("pytestmark")], value):
            yield value, None
        case ast.If(test, body, orelse):
            if _leaves(body) or _leaves(orelse):
                yield test, not _leaves(body) if is_reached else None
            for inner in body:
                yield from _exits(inner, is_reached=False)
            for inner in orelse:
                yield from _exits(inner, is_reached and _leaves(body))


def _divided(test: ast.AST, needed: bool | None) -> list[tuple[ast.AST, bool | None]]:
    """The parts of a condition that must each go the way that the whole must."""
    if isinstance(test, ast.BoolOp) and isinstance(test.op, ast.And) == needed:
        return [(part, needed) for part in test.values]
    return [(test, needed)]


def _before(nodes: Sequence[ast.AST], node: ast.AST) -> list[ast.AST]:
    return list(nodes[: nodes.index(node)])


def _leaves(block: Sequence[ast.stmt]) -> bool:
    """Whether a block ends by skipping what follows, and does so without failing."""
    match block:
        case [*_, ast.Expr(ast.Call(function, [] | [ast.Constant(0 | None)]))] if word_of(function) == "exit":
            return True
        case [*_, ast.Expr(value)]:
            return "skip" in dotted(value).lower()
    return bool(block) and isinstance(block[-1], ast.Return | ast.Continue | ast.Break)


def _caught(statement: ast.AST, failure: str) -> str | None:
    """The exception by which a statement catches a failure and carries on."""
    if isinstance(statement, ast.With):
        calls = (item.context_expr for item in statement.items)
        catching = (call for call in calls if dotted(call).endswith(("suppress", "raises", "assertRaises")))
        return next(filter(None, (_among(call, failure) for call in catching)), None)
    for handler in getattr(statement, "handlers", ()):
        if caught := _catches(handler, failure):
            return None if _gives_up(handler) else caught
    return None


def _catches(handler: ast.ExceptHandler, failure: str) -> str | None:
    if isinstance(handler.type, ast.Name) and handler.type.id.isupper():  # a constant may list any
        return handler.type.id
    return _among(handler.type, failure) if handler.type else "every error"


def _among(exceptions: ast.AST, failure: str) -> str | None:
    wider = [failure, *_BASE_ERRORS.get(failure, ()), "Exception", "BaseException"]
    return next((name for name in map(dotted, ast.walk(exceptions)) if name in wider), None)


def _gives_up(handler: ast.ExceptHandler) -> bool:
    """Whether a handler always ends the program, or raises again."""
    match handler.body[-1]:
        case ast.Expr(ast.Call(_, [] | [ast.Constant(0 | None)])):
            return False  # which is no failure, if it is an exit
        case ast.Expr(ast.Call(function)) if (
            word_of(function) in _EXITS or dotted(function) == "parser.error"
        ):
            pass
        case last if not isinstance(last, ast.Raise):
            return False
    return not any(isinstance(node, ast.Return | ast.Continue | ast.Break) for node in ast.walk(handler))


def _is_for_type_checkers(node: ast.AST) -> bool:
    return isinstance(node, ast.If) and word_of(node.test) == "TYPE_CHECKING"


def _is_never_evaluated(syntax: Syntax, annotated: ast.AST) -> bool:
    scopes = syntax.scopes_of(annotated)
    if isinstance(annotated, ast.AnnAssign) and scopes and isinstance(scopes[0], Function):
        return True
    return syntax.origin(ast.Name("annotations")) == "__future__.annotations"
