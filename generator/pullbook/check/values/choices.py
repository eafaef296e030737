"""The strings that the user's code gives the dependency, set against those that it tests them for."""

import ast
import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from pullbook.check.code.files import Spot
from pullbook.check.code.syntax import Syntax, word_of
from pullbook.check.dependency import DependencyNames
from pullbook.check.hits import Breakage, Probe
from pullbook.check.source import DependencySource, Place
from pullbook.check.uses.reference import CodeReference
from pullbook.check.values.edits import Versions
from pullbook.check.values.trails import Lead, Step, trail_in
from pullbook.interface.python.syntax import Function, parameters_of, text_of
from pullbook.model.symbols import Symbol
from pullbook.rules import choice_removed
from pullbook.rules.binding import Signature
from pullbook.rules.rule import Difference

_MOST_HOLDERS = 40  # of one value
_WORD = re.compile(r"\w[\w.:+/-]{0,60}")
_TIDIERS = ("lower", "upper", "casefold", "strip", "split", "partition", "replace")


class _Choices(NamedTuple):
    """What the code that a value reaches does with it."""

    strings: dict[str, list[Place]]  # that it tests the value for
    refusals: list[Place]  # the statements that raise an error for any other
    rejected: dict[str, list[Place]]  # the strings that it names only to raise an error


class Choices:
    """Follows a literal from a parameter or a field to the tests that it meets in each version."""

    def __init__(self, dependency: DependencyNames, versions: Versions) -> None:
        self._dependency, self._versions = dependency, versions
        self._choices = cache(_choices)

    def of(self, reference: CodeReference, later: Symbol) -> Iterator[Breakage]:
        """The strings of a call or an assignment that the new version does not know. It meets `later`."""
        key, pair = reference.key, self._dependency.pair(reference.key, later)
        for name, spot in _literals(reference, Signature.of(pair.old.parameters or ())):
            text = text_of(spot.node) or ""
            if _WORD.fullmatch(text) and (probe := self._lost(key, later, name, text)):
                found = Difference(text, doubt=choice_removed.DOUBT, parameter=name)
                change = pair.change(choice_removed.RULE.type, found)
                yield Breakage(reference.places[0], pair, change, "ValueError", change.doubt, probe)

    def _lost(self, key: Symbol, later: Symbol, name: str | None, text: str) -> Probe | None:
        """How to tell the commits that took a choice away, if any did."""
        versions = self._versions
        home = versions.old.revision.home(key)
        if not home or not (text in versions.dropped or home.scope in versions.edited):
            return None
        before = self._choices(versions.old, key, name, *versions.dropped.get(text, ()))
        if not (holders := _holders(versions.new, later, name)):
            return None
        if text not in before.strings:
            after = self._choices(versions.new, later, name)
            is_known = after.strings.keys() & {text, text.lower(), text.upper(), *re.split(r"\W", text)}
            is_refused = after.refusals and not before.refusals and not is_known
            return versions.probe(after.refusals, _refuses_more) if is_refused else None
        modules = versions.new.quoting(text)
        after = self._choices(versions.new, later, name, *modules)
        # If no test is left to be seen, they may all have moved to where the value cannot be followed.
        if text in after.strings or (modules and not after.strings) or text in map(_default_of, holders):
            return None
        if text in after.rejected:
            return versions.probe(after.rejected[text], _refuses_more)
        if any(_passes(versions.new.syntax(module), text) for module in modules):
            return None  # as to a function that registers it
        return versions.string_probe(before.strings[text], text)


def _literals(reference: CodeReference, signature: Signature) -> Iterator[tuple[str | None, Spot]]:
    """What a use passes, each with its parameter. A field's value or an enum's has none."""
    spot = reference.places[0]
    if reference.use.action == "set" and (value := spot.syntax.assigned(spot.node)):
        yield None, spot.at(value)
    if reference.use.arguments and isinstance(call := spot.node, ast.Call):
        written = {repr(each.value): each for each in call.args if isinstance(each, ast.Constant)}
        for position, given in enumerate(reference.use.arguments.positional):
            if given in written:
                parameter = signature.at(position)
                yield parameter.name if parameter else None, spot.at(written[given])
        passed = (each for each in call.keywords if each.arg in reference.use.arguments.keywords)
        yield from ((each.arg, spot.at(each.value)) for each in passed)


def _holders(source: DependencySource, key: Symbol, name: str | None) -> list[Place]:
    """The parameter or the field that takes an argument. With no name, it is the field or the enum itself."""
    if name is None:
        return source.places(key)
    members = [key.member(each) for each in ("__init__", name)]
    for place in (*source.places(key), *source.places(members[0])):
        if isinstance(place.node, Function):
            return [place.at(each) for each, _, _ in parameters_of(place.node) if each.arg == name]
    return source.places(members[1])


def _choices(source: DependencySource, key: Symbol, name: str | None, *modules: str) -> _Choices:
    """What a value is tested for. An attribute that keeps it is known by its name, in `modules` too."""
    found, pending = _Choices({}, [], {}), list(_holders(source, key, name))

    def note(strings: dict[str, list[Place]], tables: Sequence[Lead]) -> bool:
        ends = trail_in(source, tables).ends
        for end in ends:
            if end.string and isinstance(end.source, Place):
                strings.setdefault(end.string, []).append(end.source)
        return bool(ends) and all(end.string for end in ends)

    for holder in pending:
        note(found.strings, [Lead(holder.at(each), ("key",)) for each in _declared(holder)])
        for mention in _mentions(source, holder, modules):
            is_whole = note(found.rejected if _rejects(mention) else found.strings, _tested(mention))
            if is_whole and isinstance(holder.node, ast.arg) and (refusal := _refusal(mention)):
                found.refusals.append(mention.at(refusal))
            pending += (each for each in _handed(source, mention) if each not in pending)
        del pending[_MOST_HOLDERS:]
    return found


def _declared(holder: Place) -> list[ast.AST]:
    """What may list a holder's values: its annotation, or the enum that it is."""
    if isinstance(holder.node, ast.ClassDef):
        return [holder.node]
    annotated = holder.node if isinstance(holder.node, ast.arg) else holder.syntax.parents[holder.node]
    return list(filter(None, [getattr(annotated, "annotation", None)]))


def _mentions(source: DependencySource, holder: Place, modules: Sequence[str]) -> Iterator[Place]:
    """Each expression that is the value, or is the value tidied, as in `mode.lower()`."""
    word, scope = word_of(holder.node), next(iter(holder.syntax.scopes_of(holder.node)), None)
    is_variable = isinstance(holder.node, ast.Name) and isinstance(scope, Function)
    if is_variable or isinstance(holder.node, ast.arg):
        named = (holder.at(each) for each in holder.syntax.mentions.get(word, ()))
        found = [each for each in named if isinstance(each.node, ast.Name) and holder in source.binders(each)]
    else:
        modules = sorted({holder.home.scope, *modules})
        found = [each for module in modules for each in source.reads(module, word)]
    for place in found:
        ancestry = place.syntax.ancestry(place.node)
        yield place.at(next(node for parent, part, node in ancestry if not _keeps(parent, part)))


def _keeps(parent: ast.AST, part: str) -> bool:
    """Whether an expression may be the same choice as one of its parts."""
    match parent, part:
        case (ast.Attribute(_, method), _) | (ast.Call(ast.Attribute(_, method)), "func"):
            return method in _TIDIERS
    return isinstance(parent, ast.BoolOp | ast.IfExp) and part != "test"


def _tested(mention: Place) -> list[Lead]:
    """The strings and the tables that a value is tested against there."""
    parent = mention.syntax.parents[mention.node]
    others: Sequence[ast.AST] = []
    steps: tuple[Step, ...] = ("key",)
    match parent:
        case ast.Compare(left, [ast.Eq() | ast.NotEq()], [right]):
            others, steps = [right if left is mention.node else left], ()
        case ast.Compare(value, [ast.In() | ast.NotIn()], [table]) | ast.Subscript(table, value):
            others = [table] if value is mention.node else []
        case ast.Match(cases=cases):
            patterns = (each for case in cases for each in ast.walk(case.pattern))
            others, steps = [each.value for each in patterns if isinstance(each, ast.MatchValue)], ()
        case ast.Call(ast.Attribute(table, "get"), [value, *_]) if value is mention.node:
            others = [table]
        case ast.Call(enum, [value]) if value is mention.node:
            others = [enum]
    return [Lead(mention.at(each), steps) for each in others]


def _handed(source: DependencySource, mention: Place) -> list[Place]:
    """The variable, the attribute or the parameter that a value goes on to."""
    parents = mention.syntax.parents
    match parent := parents[mention.node]:
        case ast.Assign([ast.Tuple([target, *_]) | target]) | ast.AnnAssign(target, value=mention.node):
            is_held = target is not mention.node and isinstance(target, ast.Name | ast.Attribute)
            return [mention.at(target)] if is_held else []
        case ast.keyword(name) if isinstance(call := parents[parent], ast.Call):
            key = source.key_of(mention.at(call.func))
            return _holders(source, key, name) if key and name else []
        case ast.Call(function, given) if key := source.key_of(mention.at(function)):
            signature = Signature.of(source.revision.state(key).parameters or ())
            taken = (signature.at(n) for n, each in enumerate(given) if each is mention.node)
            return [holder for each in taken if each for holder in _holders(source, key, each.name)]
    return []


def _refusal(mention: Place) -> ast.AST | None:
    """The statement of a function's own body that raises an error unless the value passes this test."""
    test = mention.syntax.parents[mention.node]
    statement = mention.syntax.parents[test]
    if not isinstance(test, ast.Compare) or not isinstance(mention.syntax.parents.get(statement), Function):
        return None
    if isinstance(test.ops[0], ast.NotIn):
        return statement if isinstance(statement, ast.If) and _raises(statement.body) else None
    rest: list[ast.stmt] = [statement] if isinstance(statement, ast.If) else []
    while len(rest) == 1 and isinstance(branch := rest[0], ast.If):
        if not isinstance(branch.test, ast.Compare) or ast.dump(branch.test.left) != ast.dump(mention.node):
            return None
        rest = branch.orelse
    is_asserted = isinstance(statement, ast.Assert) and isinstance(test.ops[0], ast.In)
    return statement if is_asserted or _raises(rest) else None


def _rejects(mention: Place) -> bool:
    """Whether a value that passes this test raises an error at once."""
    test = mention.syntax.parents[mention.node]
    match mention.syntax.parents[test]:
        case ast.If(ast.Compare(_, [ast.Eq() | ast.In()]) as condition, body):
            return condition is test and _raises(body)
    return False


def _raises(block: Sequence[ast.stmt]) -> bool:
    return bool(block) and isinstance(block[0], ast.Raise)


def _passes(syntax: Syntax, text: str) -> bool:
    calls = (node for node in syntax.nodes if isinstance(node, ast.Call))
    return any(text in map(text_of, (*call.args, *(each.value for each in call.keywords))) for call in calls)


def _refuses_more(before: list[ast.AST], after: list[ast.AST]) -> bool:
    earlier, later = (sum(isinstance(n, ast.Raise | ast.Assert) for n in nodes) for nodes in (before, after))
    return later > earlier


def _default_of(holder: Place) -> str | None:
    function = holder.syntax.parents.get(holder.syntax.parents[holder.node])
    if isinstance(holder.node, ast.arg) and isinstance(function, Function):
        return next(text_of(default) for each, _, default in parameters_of(function) if each is holder.node)
    return text_of(holder.syntax.assigned(holder.node))
