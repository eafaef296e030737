"""Following an expression back to what was written for it, in the user's code or in the dependency's."""

import ast
from collections.abc import Callable, Iterator, Sequence
from typing import Literal, NamedTuple

from pullbook.check.code.files import Spot
from pullbook.check.code.syntax import Syntax, word_of
from pullbook.check.source import DependencySource, Place
from pullbook.check.values.edits import spelled
from pullbook.interface.python.syntax import Function
from pullbook.model.symbols import Symbol

_MOST_LEADS = 300
_RUNNERS = ("run", "run_until_complete")
_ADDERS = ("update", "extend", "append", "add", "setdefault")
# Decorators that leave a result as it is
_HARMLESS = {"staticmethod", "classmethod", "property", "cached_property", "override", "cache", "lru_cache"}
_HARMLESS |= {"contextmanager", "asynccontextmanager", "no_grad", "inference_mode"}

# What is done to a value. An "item" is what a loop or a `with` gets, a "key" is whatever a table lists,
# and a number is an index.
Step = Literal["call", "await", "item", "key"] | int


class Lead(NamedTuple):
    """The value that some steps make of a node, or of one of the dependency's names."""

    source: Spot | Place | Symbol
    steps: tuple[Step, ...] = ()
    is_plain: bool = True  # nothing on the way may have altered it

    @property
    def string(self) -> str | None:
        """The string that it is, if that is written out in the dependency."""
        return spelled(self.source.node) if isinstance(self.source, Place) and not self.steps else None


class Trail(NamedTuple):
    """Where a value comes from."""

    ends: list[Lead]  # which could not be followed further
    leads: list[Lead]  # all on the way

    @property
    def strings(self) -> set[str]:
        """The strings that it may be."""
        return {end.string for end in self.ends if end.string}


# What binds a name or an attribute, or what a call runs. Each lead's steps come before any others.
Lookup = Callable[[Spot | Place], Sequence[Lead]]


def trail_of(starts: Sequence[Lead], lookup: Lookup) -> Trail:
    """Follow some values back, as far as any of the dependency's names that `lookup` gives."""
    trail = Trail([], list(starts))
    for lead in trail.leads:
        source, steps, is_plain = lead
        is_open = len(trail.leads) < _MOST_LEADS
        found = list(_sources(source, steps, lookup)) if is_open and not isinstance(source, Symbol) else []
        if not found:
            trail.ends.append(lead)
        more = (each._replace(is_plain=is_plain and each.is_plain) for each in found)
        trail.leads.extend(each for each in more if each not in trail.leads)
    return trail


def trail_in(source: DependencySource, starts: Sequence[Lead]) -> Trail:
    """Follow some values back through one version of the dependency."""

    def lookup(here: Spot | Place) -> list[Lead]:
        assert isinstance(here, Place)
        if isinstance(here.node, ast.Call):
            return [Lead(each, ("call",)) for each in source.binders(here.at(here.node.func))]
        return [Lead(each) for each in source.binders(here)]

    return trail_of(starts, lookup)


def _sources(here: Spot | Place, steps: tuple[Step, ...], lookup: Lookup) -> Iterator[Lead]:
    match here.node:
        case ast.Name(ctx=ast.Store()) | ast.Attribute(ctx=ast.Store()):
            yield from _bound(here, steps)
        case ast.Tuple(ctx=ast.Store()) | ast.List(ctx=ast.Store()):
            yield from (Lead(here.at(value), rest) for value, rest in _assigned(here, here.node, steps))
        case ast.Attribute(member, "value") if word_of(member).isupper():  # of an enum
            yield Lead(here.at(member), steps)
        case ast.Name() | ast.Attribute():
            yield from (each._replace(steps=(*each.steps, *steps)) for each in lookup(here))
        case ast.Call(ast.Name("next"), [value]):
            yield Lead(here.at(value), ("item", *steps))
        case ast.Call(ast.Name("enumerate"), [value, *_]) if steps[:2] == ("item", 1):
            yield Lead(here.at(value), ("item", *steps[2:]))
        case ast.Call(ast.Name("iter" | "list" | "tqdm"), [value]) if steps[:1] == ("item",):
            yield Lead(here.at(value), steps)
        case ast.Call() as call:
            yield from _called(here, call, steps, lookup)
        case ast.FunctionDef() | ast.AsyncFunctionDef() as function:
            yield from _given(here, function, steps)
        case node:
            yield from (Lead(here.at(part), rest) for part, rest in _parts(node, steps))


def _parts(node: ast.AST, steps: tuple[Step, ...]) -> Sequence[tuple[ast.AST, tuple[Step, ...]]]:
    """The parts of an expression that give its value, each with the steps that are left."""
    match node, steps:
        case (ast.IfExp(_, first, second), _) | (ast.BinOp(first, _, second), ("key",)):
            return [(first, steps), (second, steps)]
        case ast.Await(value), _:
            return [(value, ("await", *steps))]
        case (ast.Subscript(kind, value), ("key",)) if word_of(kind) in ("Literal", "Optional", "Union"):
            return [(value, () if word_of(kind) == "Literal" and isinstance(value, ast.Constant) else steps)]
        case ast.Subscript(value, ast.Constant(int(index))), _:
            return [(value, (index, *steps))]
        case ast.Tuple(items), (int(index), *_) if not any(isinstance(each, ast.Starred) for each in items):
            return [(item, steps[1:]) for item in items[index : index + 1]]
        case ast.Tuple(items) | ast.List(items) | ast.Set(items), ("item" | "key", *_):
            return [(e.value, steps) if isinstance(e, ast.Starred) else (e, steps[1:]) for e in items]
        case ast.ListComp(item) | ast.GeneratorExp(item), ("item" | "key", *_):
            return [(item, steps[1:])]
        case ast.Dict(keys, values), ("key",):
            return [(key, ()) if key else (value, steps) for key, value in zip(keys, values, strict=True)]
        case ast.ClassDef(bases=bases, body=body), ("key",) if any("Enum" in word_of(each) for each in bases):
            return [(each.value, ()) for each in body if isinstance(each, ast.Assign)]
    return []


def _called(here: Spot | Place, call: ast.Call, steps: tuple[Step, ...], lookup: Lookup) -> Iterator[Lead]:
    """A call is taken to run a coroutine that it is given. If it is not followed, it may hand on a table."""
    callees, is_theirs = lookup(here), isinstance(here, Place)
    is_runner = word_of(call.func) in _RUNNERS and not callees
    first = next((here.at(each) for each in call.args[:1] if isinstance(each, ast.Call)), None)
    if first and (is_runner or (is_theirs and _runs(lookup(first), ast.AsyncFunctionDef))):
        yield Lead(first, ("await", *steps), is_runner)
    elif is_theirs and steps == ("key",) and not _runs(callees, ast.FunctionDef):
        is_plain = word_of(call.func) == "dict"
        tables = [*call.args, *(each.value for each in call.keywords if not each.arg)]
        if isinstance(call.func, ast.Attribute) and call.func.attr in ("copy", "keys"):
            tables.append(call.func.value)
        yield from (Lead(here.at(each), steps, is_plain) for each in tables)
        keywords = call.keywords if word_of(call.func).lower().endswith("dict") else []
        yield from (Lead(here.at(each), (), is_plain) for each in keywords if each.arg)
    else:
        yield from (each._replace(steps=(*each.steps, *steps)) for each in callees)


def _runs(callees: Sequence[Lead], kind: type[Function]) -> bool:
    return any(isinstance(each.source, Place) and isinstance(each.source.node, kind) for each in callees)


def _given(here: Spot | Place, function: Function, steps: tuple[Step, ...]) -> Iterator[Lead]:
    """What a function returns or yields, if the steps are those that get it."""
    marks = {word_of(getattr(mark, "func", mark)) for mark in function.decorator_list}
    results = here.syntax.results.get(function, [])
    yields = [each for each in results if not isinstance(each, ast.Return)]
    needed: list[Step] = [] if marks & {"property", "cached_property"} else ["call"]
    if yields or isinstance(function, ast.AsyncFunctionDef):
        needed.append("item" if yields else "await")
    for result in (yields or results) if list(steps[: len(needed)]) == needed else ():
        done = len(needed) - isinstance(result, ast.YieldFrom)
        # The user's own branch may be for the old version alone.
        is_guarded = isinstance(here, Spot) and isinstance(here.syntax.block_of(result)[0], ast.If | ast.Try)
        if result.value:
            yield Lead(here.at(result.value), steps[done:], marks <= _HARMLESS and not is_guarded)


def _bound(here: Spot | Place, steps: tuple[Step, ...]) -> Iterator[Lead]:
    """What a variable is given, and what is then put into it."""
    syntax, binder = here.syntax, here.node
    scope = syntax.scopes_of(binder)[:1]
    is_local = isinstance(binder, ast.Name) and bool(scope) and not isinstance(scope[0], ast.ClassDef)
    named = syntax.mentions[word_of(binder)]
    mentions = [each for each in named if not is_local or scope[0] in syntax.scopes_of(each)]
    uses = [syntax.parents[each] for each in mentions]
    if "key" not in steps and any(isinstance(each, ast.AugAssign) for each in uses):
        return  # a tuple that is built up has no one length
    is_private = isinstance(binder, ast.Name) and (is_local or isinstance(here, Spot))
    is_plain = is_private and all(_reads(syntax, each) for each in mentions)
    yield from (Lead(here.at(value), rest, is_plain) for value, rest in _assigned(here, binder, steps))
    for use in uses:
        match use, syntax.parents.get(use), steps:
            case ast.Subscript(_, key, ast.Store()), _, ("key",):
                yield Lead(here.at(key), (), is_plain=False)
            case ast.Attribute(_, how), ast.Call(_, given) as call, ("item" | "key", *_) if how in _ADDERS:
                is_one = how not in ("update", "extend") and bool(given)
                yield Lead(here.at(given[0] if is_one else call), steps[is_one:], is_plain=False)


def _assigned(
    here: Spot | Place, target: ast.AST, steps: tuple[Step, ...]
) -> Iterator[tuple[ast.AST, tuple[Step, ...]]]:
    match here.syntax.parents[target]:
        case ast.Tuple(items) as outer if not any(isinstance(each, ast.Starred) for each in items):
            yield from _assigned(here, outer, (list[ast.AST](items).index(target), *steps))
        case ast.For(iter=value) | ast.AsyncFor(iter=value) | ast.comprehension(iter=value):
            yield value, ("item", *steps)
        case ast.withitem(value):
            yield value, ("item", *steps)
        case _ if given := here.syntax.assigned(target):
            yield given, steps


def _reads(syntax: Syntax, mention: ast.AST) -> bool:
    """Whether a mention of a variable leaves its value alone, and gives it no other name."""
    match use := syntax.parents[mention]:
        case _ if isinstance(getattr(mention, "ctx", None), ast.Store):
            return not isinstance(use, ast.AugAssign | ast.NamedExpr)
        case ast.Subscript(_, _, ast.Load()) | ast.Assign([ast.Tuple()]) | ast.Return() | ast.For():
            return True
    return isinstance(use, ast.Tuple) and isinstance(syntax.parents[use], ast.Return)
