"""Finding the calls that one version of the dependency makes of a slot."""

import ast
from collections.abc import Iterator
from functools import cache
from itertools import takewhile

from pullbook.check.callbacks.receivers import Receivers
from pullbook.check.callbacks.slots import Slot, SlotCall, call_at
from pullbook.check.code.syntax import word_of
from pullbook.check.guards.around import tests_of
from pullbook.check.source import DependencySource, Place
from pullbook.check.ty.checker import Checker
from pullbook.interface.python.syntax import Function, dotted, parameters_of, strings_in
from pullbook.model.symbols import Symbol
from pullbook.rules.binding import Signature

_MOST_STEPS = 5  # from one variable, parameter or attribute to the next
_RUN_BY_A_CALL = ("__call__", "forward")  # calling one of PyTorch's modules runs its `forward`
_OWN_CLASS = ("cls", "type(self)", "self.__class__")


class UpstreamCalls:
    """Follows a slot's value through variables, attributes and other functions. May raise CheckerError."""

    def __init__(self, source: DependencySource, checker: Checker) -> None:
        self._revision, self._source, self._receivers = source.revision, source, Receivers(source, checker)
        self.of, self._of_member = cache(self._of), cache(self._all_of_member)

    def _of(self, slot: Slot, keywords: frozenset[str]) -> list[SlotCall]:
        """A slot's calls. One that names no method is found only if it passes one of the `keywords`."""
        if slot.parameter:
            return list(self._of_parameter(slot.key, slot.parameter, 0))
        if slot.key.name == "__init__":
            return list(self._of_own_class(slot.key.owner))
        of_object = self._of_object(slot, keywords) if slot.key.name in _RUN_BY_A_CALL and keywords else ()
        return [*self._of_member(slot, 0), *of_object]

    def _of_parameter(self, key: Symbol, name: str, steps: int) -> Iterator[SlotCall]:
        """`key` is a function, or a class that is made."""
        is_class = self._revision.state(key).kind == "class"
        if is_class and self._revision.state(key.member(name)).kind == "field":
            yield from self._of_member(Slot(key.member(name)), steps + 1)
        else:
            for function in self._source.places(key.member("__init__") if is_class else key):
                yield from self._of_variable(function, name, steps)

    def _of_variable(self, scope: Place, name: str, steps: int) -> Iterator[SlotCall]:
        syntax = scope.syntax
        named = (each for each in syntax.mentions.get(name, ()) if isinstance(each, ast.Name))
        mentions = [each for each in named if scope.node in syntax.scopes_of(each)]
        if any(
            isinstance(value, ast.Call) and _mentions(value, name) for value in map(syntax.assigned, mentions)
        ):
            return  # the calls may be those of a wrapper
        for mention in mentions:
            inner = takewhile(lambda each: each is not scope.node, syntax.scopes_of(mention))
            if isinstance(mention.ctx, ast.Load) and not any(
                name in _parameter_names(each) for each in inner
            ):
                yield from self._of_value(scope.at(mention), steps)

    def _all_of_member(self, slot: Slot, steps: int) -> list[SlotCall]:
        """Its own class may hand a member on. Elsewhere only calls are read, since few names are unique."""
        source, owner, name, found = self._source, slot.key.owner, slot.key.name, list[SlotCall]()
        for node in () if owner.path else source.syntax(owner.scope).mentions.get(name, ()):
            mention = source.place_of(owner.scope, node)
            is_on_import = all(isinstance(each, ast.ClassDef) for each in mention.syntax.scopes_of(node))
            if source.key_of(mention) == slot.key and not is_on_import:  # which comes before any patch
                found += self._of_value(mention, steps)
        called = rf"\.{name}[(,]" if slot.reaches_subclasses else rf"\.(?<!\bself\.){name}[(,]"
        modules = {*source.matching(called, name), *(base.scope for base in self._revision.lineage(owner))}
        for mention in (each for module in sorted(modules) for each in source.reads(module, name)):
            assert isinstance(mention.node, ast.Attribute)
            if (receiver := mention.at(mention.node.value)).is_self:
                calls = self._of_value(mention._replace(key=owner.member(mention.home.name)), steps)
            else:
                calls = self._of_value(mention, _MOST_STEPS)
            is_class = not receiver.is_self and source.definition_of(receiver)
            is_unbound = is_class and self._revision.state(slot.key).takes_self  # as in `Base.fire(self)`
            if dotted(receiver.node) != "super" and not is_unbound:
                found += self._receivers.reaching(slot, receiver, calls)
        return found

    def _of_object(self, slot: Slot, keywords: frozenset[str]) -> Iterator[SlotCall]:
        source, home = self._source, self._revision.home(slot.key.owner)
        for module in source.matching(rf"\b(?:{'|'.join(sorted(keywords))})=", *(f"{k}=" for k in keywords)):
            calls = (node for node in source.syntax(module).nodes if isinstance(node, ast.Call))
            for call in (call for call in calls if any(item.arg in keywords for item in call.keywords)):
                callee = source.place_of(module, call.func)
                # What a class calls in its own methods is a part of it, and not another of its kind.
                is_part = callee.home.owner == home
                is_other = is_part or word_of(call.func) in _RUN_BY_A_CALL or source.definition_of(callee)
                if callee.is_self or not is_other:
                    yield from self._receivers.reaching(
                        slot, callee, self._called(callee.at(call), call.func)
                    )

    def _of_own_class(self, key: Symbol) -> Iterator[SlotCall]:
        """The calls by which a class makes another of its own kind."""
        for base in (place for each in self._revision.lineage(key) for place in self._source.places(each)):
            for node in ast.walk(base.node):
                if isinstance(node, ast.Call) and ast.unparse(node.func) in _OWN_CLASS:
                    place = self._source.place_of(base.home.scope, node)
                    if not place.at(node.func).is_self and dotted(node.func) == "cls":
                        continue
                    doubt = f"only `{place.home.name}` calls it so"
                    calls = self._called(place, node.func)
                    yield from (call._replace(doubt=doubt, caller=place.home) for call in calls)

    def _of_value(self, value: Place, steps: int) -> Iterator[SlotCall]:
        """The calls that an expression's value comes to."""
        parent, part, node = next(value.syntax.ancestry(value.node))
        assert isinstance(node, ast.expr)
        match parent:
            case ast.Call() if part == "func":
                yield from self._called(value.at(parent), node)
            case ast.BoolOp() | ast.IfExp() if part != "test":
                yield from self._of_value(value.at(parent), steps)
            case ast.Assign([target]) | ast.AnnAssign(target) if part == "value" and steps < _MOST_STEPS:
                scopes = value.syntax.scopes_of(node)
                if isinstance(target, ast.Name) and scopes and not _mentions(node, target.id):
                    yield from self._of_variable(value.at(scopes[0]), target.id, steps + 1)
                elif isinstance(target, ast.Attribute) and value.at(target.value).is_self:
                    yield from self._of_member(Slot(value.key.owner.member(target.attr)), steps + 1)
            case ast.Call():
                yield from self._of_argument(value, parent, None, steps)
            case ast.keyword(str(name)) if isinstance(call := value.syntax.parents[parent], ast.Call):
                yield from self._of_argument(value, call, name, steps)

    def _of_argument(self, value: Place, call: ast.Call, name: str | None, steps: int) -> Iterator[SlotCall]:
        """The calls of a value that is given to another function, by a `name` or by position."""
        before = list(takewhile(lambda argument: argument is not value.node, call.args))
        is_first = not (name or before)
        if is_first and value.syntax.origin(call.func) == "functools.partial":
            doubt = "the project's call is a `partial`, which may never be run"
            for each in self._called(value.at(call), call.args[0]):
                yield each._replace(given=each.given._replace(is_partial=True), doubt=doubt)
        if not (callee := self._source.definition_of(value.at(call.func))):
            return
        takes = Signature.of(self._revision.state(callee).parameters or ())
        if is_first and takes.any_keyword and any(map(_calls_its_argument, self._source.places(callee))):
            for each in self._called(value.at(call), call.args[0]):
                left = {key: doubt for key, doubt in each.given.keywords.items() if key not in takes.names}
                yield each._replace(given=each.given._replace(keywords=left, is_partial=True))
            return
        if not name and not any(isinstance(each, ast.Starred) for each in before):
            name = next((parameter.name for parameter in takes.by_position[len(before) :]), None)
        if not name or steps >= _MOST_STEPS:
            return
        if dotted(call.func).startswith("super."):  # whose `self` is still of the same class
            for function in self._source.places(callee):
                yield from self._of_variable(function._replace(key=value.key), name, steps + 1)
        else:
            yield from self._of_parameter(callee, name, steps + 1)

    def _called(self, place: Place, callee: ast.expr) -> Iterator[SlotCall]:
        """A call, unless the project first asks whether the callee takes its arguments, or tries another."""
        assert isinstance(place.node, ast.Call)
        call = call_at(self._revision.layout.modules[place.home.scope][0], place.syntax, place.node, callee)
        for parent, part, child in place.syntax.ancestry(place.node):
            asked = {text for test, _ in tests_of(parent, part, child) for text in strings_in(test)}
            is_retried = part == "body" and any(map(_retries, getattr(parent, "handlers", ())))
            if is_retried or call.given.keywords.keys() & asked:
                return
        match place.syntax.parents[place.node]:
            case ast.Assign([ast.Attribute(ast.Name("self"), name)]):
                call = call._replace(kept_as=place.home.owner.member(name))
        yield call


def _calls_its_argument(found: Place) -> bool:
    """Whether a function calls its first argument with the rest, as `build(spec, **kwargs)` does."""
    match found.node:
        case ast.FunctionDef(args=ast.arguments(args=[first], kwarg=ast.arg(rest))) as function:
            nodes = list(ast.walk(function))
            stores = (
                each for each in nodes if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store)
            )
            local = {first.arg, *map(word_of, stores)}
            calls = (each for each in nodes if isinstance(each, ast.Call) and dotted(each.func) in local)
            return any(dotted(item.value) == rest for call in calls for item in call.keywords if not item.arg)
    return False


def _mentions(expression: ast.AST, name: str) -> bool:
    return any(isinstance(node, ast.Name) and node.id == name for node in ast.walk(expression))


def _parameter_names(node: ast.AST) -> set[str]:
    parameters = parameters_of(node) if isinstance(node, Function | ast.Lambda) else ()
    return {argument.arg for argument, *_ in parameters}


def _retries(handler: ast.ExceptHandler) -> bool:
    is_caught = handler.type is not None and _mentions(handler.type, "TypeError")
    return is_caught and not isinstance(handler.body[-1], ast.Raise)
