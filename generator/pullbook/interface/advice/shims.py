"""The name that an old one only stands for: as an alias, or as code that hands everything on."""

import ast
import re

from pullbook.interface.advice.bindings import Binding, binders_of, binding_of, defined_as, is_chosen
from pullbook.interface.advice.hops import Hop, hop_to, hop_to_written
from pullbook.interface.advice.sameness import working
from pullbook.interface.blobs import Blobs
from pullbook.interface.python.resolver import Resolved, Resolver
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
from pullbook.model.symbols import Symbol, SymbolState

_HARMLESS_DECORATOR = re.compile(r"deprecat|(?:property|staticmethod|classmethod|wraps|final)$", re.I)
_TYPE_TESTS = ("__instancecheck__", "__subclasscheck__")


def stands_for(key: Symbol, snapshot: Snapshot, blobs: Blobs) -> Hop | None:
    """What one commit's source makes a Python name stand for. A member stands only for another member."""
    found = snapshot.resolver.locate(key.qualified)
    if not isinstance(found, Resolved):
        return None
    state, home = snapshot.state(key), Symbol("python", found.module, found.path)
    is_sure = not state.is_doubted_for("conditional")
    is_sure &= len(key.path) != 1 or not is_chosen(key.scope, key.name, snapshot, blobs)
    if len(key.path) > 1 and found.path[-1:] != key.path[-1:]:
        sibling = key.owner.member(home.name)
        return Hop(sibling, "alias") if is_sure and defined_as(sibling, snapshot) == home else None
    if len(key.path) < 2 and home != key:
        # A table of names may serve them, or only say what to use.
        is_advice = state.kind == "served" and key.name != home.name and not state.deprecated
        return Hop(home, "alias" if is_sure and not is_advice else None)
    if found.definition.kind == "served":
        return _served(key, snapshot, blobs)
    if found.outside:
        return hop_to(found.outside, "alias" if is_sure else None, snapshot) if len(key.path) == 1 else None
    if found.definition.kind == "instance" or not (is_sure and (binding := binding_of(key, snapshot, blobs))):
        return None
    return _Shim(key, state, binding, snapshot, blobs).hop()


class _Shim:
    """A definition that may do nothing of its own."""

    def __init__(
        self, key: Symbol, state: SymbolState, binding: Binding, snapshot: Snapshot, blobs: Blobs
    ) -> None:
        self._key, self._state, self._binding = key, state, binding
        self._snapshot, self._blobs = snapshot, blobs

    def hop(self) -> Hop | None:
        node, is_member = self._binding.node, len(self._key.path) > 1
        others = [] if is_member else binders_of(self._key.name, self._binding.module.body)
        if sum("overload" not in map(dotted, getattr(each, "decorator_list", ())) for each in others) > 1:
            return None
        if not all(_HARMLESS_DECORATOR.search(dotted(each)) for each in getattr(node, "decorator_list", ())):
            return self._property() if self._state.kind == "property" else None
        match node:
            case ast.Module():
                facts = self._snapshot.facts_of(self._key.scope)
                if facts and len(facts.stars) == 1 and not working(node.body):
                    module = Resolver.absolute(facts.stars[0], self._key.scope, self._binding.file)
                    return hop_to(module.rstrip("."), "alias", self._snapshot)
            case ast.ClassDef() if not is_member:
                return self._subclass(node)
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                return self._property() if self._state.kind == "property" else self._function(node)
            case ast.Assign(value=value) | ast.AnnAssign(value=value) if value and not is_member:
                return hop_to_written(value, "alias", self._binding, self._snapshot, self._blobs)
        return None

    def _function(self, function: Function) -> Hop | None:
        if not (call := _only_call(function)):
            return None
        owner, _, name = written(call.func).rpartition(".")
        if is_bound := len(self._key.path) > 1:
            is_static = "staticmethod" in map(dotted, function.decorator_list)
            is_own = owner == self._binding.home.owner.name if is_static else owner in ("self", "cls")
            is_bound = not is_static
            hop = Hop(self._key.owner.member(name), "forwarded") if is_own else None
        else:
            hop = hop_to_written(call.func, "forwarded", self._binding, self._snapshot, self._blobs)
        if not hop or not _hands_on(function, call, is_bound):
            return None
        target = self._snapshot.state(hop.key)
        if not isinstance(function.body[-1], ast.Return):  # what the other gives is dropped
            gives = target.result and (target.result.is_async, target.result.type)
            if gives != (isinstance(function, ast.AsyncFunctionDef), "None"):
                return None
        return hop if self._takes_the_same(target) else None

    def _subclass(self, node: ast.ClassDef) -> Hop | None:
        """A subclass is a type of its own, unless it is deprecated in words that name its base."""
        if len(node.bases) != 1 or not all(map(self._only_tests_types, node.keywords)):
            return None
        for member in working(node.body):
            if not (isinstance(member, Function) and member.name in ("__init__", "__new__")):
                return None
            call = _only_call(member)
            if not call or dotted(call.func) != f"super.{member.name}":
                return None
            if not _hands_on(member, call, is_bound=member.name == "__init__"):
                return None
        hop, words = (
            hop_to_written(node.bases[0], "forwarded", self._binding, self._snapshot, self._blobs),
            strings_in(node),
        )
        is_said = hop and hop.key.name in re.findall(r"\w+", " ".join(words)) and self._is_deprecated()
        return hop if hop and is_said and self._takes_the_same(self._snapshot.state(hop.key)) else None

    def _only_tests_types(self, setting: ast.keyword) -> bool:
        """Whether it is a metaclass that only answers `isinstance` and `issubclass`."""
        match next(binders_of(dotted(setting.value), self._binding.module.body), None):
            case ast.ClassDef(bases=[ast.Name("type")], body=body):
                return all(getattr(each, "name", "") in _TYPE_TESTS for each in working(body))
        return False

    def _property(self) -> Hop | None:
        """Its getter gives another attribute, and any setter sets just that."""
        scope: ast.AST = self._binding.module
        for name in self._binding.home.path[:-1]:
            scope = next(binders_of(name, getattr(scope, "body", [])))
        names = set()
        for accessor in binders_of(self._key.name, getattr(scope, "body", [])):
            match working(getattr(accessor, "body", ())):
                case [ast.Return(ast.Attribute(ast.Name("self"), name))]:
                    names.add(name)
                case [ast.Assign([ast.Attribute(ast.Name("self"), name)], ast.Name())]:
                    names.add(name)
                case _:
                    return None
        return Hop(self._key.owner.member(names.pop()), "forwarded") if len(names) == 1 else None

    def _is_deprecated(self) -> bool:
        return bool(self._state.deprecated) or "deprecat" in ast.unparse(self._binding.node).lower()

    def _takes_the_same(self, target: SymbolState) -> bool:
        """Whether each argument, given or left out, would reach the other just as it does through this."""
        if target.parameters is None:
            # A constructor repeats its base's defaults, but a function's may be its own.
            node = self._binding.node
            has_default = isinstance(node, Function) and any(default for *_, default in parameters_of(node))
            return self._is_deprecated() and not has_default
        theirs = {each.name: each for each in target.parameters}
        ordered = [each for each in target.parameters if each.kind in ("positional", "named")]
        for position, own in enumerate(self._state.parameters or ()):
            if own.kind in ("*", "**", "key") or own.is_passed_on:
                continue
            other = theirs.get(own.name)
            if own.kind != "keyword":
                if position >= len(ordered) or other not in (None, ordered[position]):
                    return False
                other = ordered[position]
            if own.default is not None and own.default != (other and other.default):
                return False
        return True


def _only_call(function: Function) -> ast.Call | None:
    match working(function.body), isinstance(function, ast.AsyncFunctionDef):
        case [ast.Return(ast.Call() as call) | ast.Expr(ast.Call() as call)], False:
            return call
        case [ast.Return(ast.Await(ast.Call() as call)) | ast.Expr(ast.Await(ast.Call() as call))], True:
            return call
    return None


def _hands_on(function: Function, call: ast.Call, is_bound: bool) -> bool:
    """Whether a call is given the function's parameters in order or by their own names, and nothing else."""
    stars = {"*": "*", "**": "**"}
    own = [stars.get(kind, "") + each.arg for each, kind, _ in parameters_of(function)][is_bound:]
    if any(item.arg and item.arg != written(item.value) for item in call.keywords):
        return False
    named = sorted(item.arg or f"**{written(item.value)}" for item in call.keywords)
    return [*map(written, call.args), *named] == [*own[: len(call.args)], *sorted(own[len(call.args) :])]


def _served(key: Symbol, snapshot: Snapshot, blobs: Blobs) -> Hop | None:
    """What the branch for a name in a module's `__getattr__` returns."""
    getter = binding_of(key.owner.member("__getattr__"), snapshot, blobs)
    for branch in statements_in(getattr(getter.node, "body", [])) if getter else ():
        match branch:
            case ast.If(ast.Compare(ast.Name(), [ast.Eq()], [asked]), body) if getter:
                constant = next(binders_of(dotted(asked), getter.module.body), None)
                match working(body):
                    case [ast.Return(ast.expr() as value)]:
                        if key.name == text_of(getattr(constant, "value", asked)):
                            return hop_to_written(value, "alias", getter, snapshot, blobs)
    return None
