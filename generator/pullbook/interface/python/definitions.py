"""The names that Python statements bind, and what each one is."""

import ast
import re
from collections.abc import Iterable, Iterator

from pullbook.interface.python.decorators import keeping_decorator
from pullbook.interface.python.deprecations import marked_deprecated, warning_in
from pullbook.interface.python.facts import Definition, FieldSettings
from pullbook.interface.python.keywords import keywords_for_others, keywords_of
from pullbook.interface.python.outcomes import refusal_of, result_of
from pullbook.interface.python.syntax import (
    Function,
    blocks,
    dotted,
    first_parameter,
    keyword,
    parameters_of,
    statements_in,
    strings_in,
    text_of,
    written,
)
from pullbook.model.symbols import UNKNOWN, Parameter

# A name, and what it is bound to; None deletes it.
Binding = tuple[str, Definition | None]

ANY_NAME = "*"  # bound by `from x import *`, and in a class by `setattr(self, name, value)`

_INSTANCE = Definition("instance")
_INCIDENTAL = Definition("incidental")
_WEAK = ("instance", "hint", "incidental")
_PROPERTY = re.compile(r"property$|\.(?:setter|getter|deleter)$", re.IGNORECASE)
_FIELD_MAKERS = {"field", "Field", "ib", "attrib"}


def bindings(body: list[ast.stmt], in_class: bool = False) -> Iterator[Binding]:
    """What a module's or a class's statements bind, in order."""
    for statement in body:
        match statement:
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                yield statement.name, _function(statement, in_class)
                yield from _set_on_first(statement) if in_class else _set_globally(statement.body)
            case ast.ClassDef():
                yield statement.name, _class(statement)
            case ast.Assign() | ast.AnnAssign():
                yield from _assigned(statement, in_class)
            case ast.Import() | ast.ImportFrom():
                yield from _imported(statement)
            case ast.Delete(targets):
                yield from ((target.id, None) for target in targets if isinstance(target, ast.Name))
            case ast.If():
                yield from _branches(statement, in_class)
            case _:
                yield from _compound(statement, in_class)


def settled(found: Iterable[Binding]) -> dict[str, Definition]:
    """What each name is bound to in the end. The order is that of a class's fields."""
    names: dict[str, Definition] = {}
    for name, new in found:
        old = names.get(name)
        if new is None or (old and new.annotation and not old.annotation):
            names.pop(name, None)
        if old and new:
            names[name] = _rebound(name, old, new)
            if annotation := new.annotation or old.annotation:
                names[name] = names[name]._replace(annotation=annotation)
        elif new:
            names[name] = new
    return names


def with_members(found: Definition, more: Iterable[Binding]) -> Definition:
    """A class, with what more of its body binds."""
    members = settled([*(found.members or {}).items(), *more])
    constructor = members.get("__init__") or members.get("__post_init__") or members.get("__new__")
    deprecated = found.deprecated or (constructor.deprecated if constructor else None)
    return found._replace(members=members, deprecated=deprecated)


def _class(node: ast.ClassDef) -> Definition:
    calls = [call for call in node.decorator_list if isinstance(call, ast.Call)]
    by_six = [call for call in calls if call.args and dotted(call).split(".")[-1] == "add_metaclass"]
    metaclass = by_six[0].args[0] if by_six else keyword(node, "metaclass")
    found = Definition(
        "class",
        deprecated=marked_deprecated(node),
        decorators=tuple(dotted(each) for each in node.decorator_list if each not in by_six),
        metaclass=(dotted(metaclass) or UNKNOWN) if metaclass else None,
        bases=tuple(map(_base, node.bases)),
        settings=_settings([*node.keywords, *(item for call in calls for item in call.keywords)]),
    )
    return with_members(found, bindings(node.body, in_class=True))


def _base(base: ast.expr) -> str:
    """What a call gives, such as `namedtuple(...)`, is not the thing that is called."""
    return f"{dotted(base)}()" if isinstance(base, ast.Call) else dotted(base) or UNKNOWN


def _rebound(name: str, old: Definition, new: Definition) -> Definition:
    """What a name is after a second statement binds it."""
    if old.value == "None" and new.is_conditional and new.kind in ("import", "class", "function"):
        return new._replace(is_conditional=old.is_conditional)  # None only stood in for it
    if old.kind in _WEAK:
        return old if new.kind in ("instance", "incidental") else new
    if new.kind == "incidental" and _is_alias(old):
        return old._replace(value=UNKNOWN)  # a function may point it elsewhere
    if old.kind == "property" and f"{name}.setter" in new.decorators:
        return old._replace(decorators=(f"{name}.setter", *old.decorators))
    if new.kind in _WEAK or new.is_conditional:
        return _either(old, new)
    if old.parameters is not None and any(each.endswith("overload") for each in old.decorators):
        return new._replace(overloads=(*old.overloads, old.parameters))
    if old.kind == new.kind == "property":  # its deleter, or a new getter
        return old
    if new.kind == "attribute" and new.value == name and old.kind in ("function", "class"):
        return _decorated(old, new.decorators)
    return new


def _either(first: Definition, other: Definition | None) -> Definition:
    """The first of two definitions that a name may have, without what they disagree on."""
    if other and first.result != other.result:
        first = first._replace(result=None)
    if other and (first.refusal, first.delegate) != (other.refusal, other.delegate):
        first = first._replace(refusal=None, delegate=None)
    if other and first.kind == other.kind == "function" and first.parameters != other.parameters:
        return first._replace(parameters=None)
    if other and _is_alias(first) and _is_alias(other) and first.value != other.value:
        return first._replace(value=UNKNOWN)
    return first


def _decorated(found: Definition, decorators: tuple[str, ...]) -> Definition:
    found = found._replace(decorators=(*decorators, *found.decorators))
    is_property = any(map(_PROPERTY.search, decorators))
    return found._replace(kind="property", parameters=None) if is_property else found


def _branches(statement: ast.If, in_class: bool) -> Iterator[Binding]:
    test = ast.unparse(statement.test)
    taken, other = (list(bindings(block, in_class)) for block in (statement.body, statement.orelse))
    if test == "__name__ == '__main__'":
        yield from other
    elif test.endswith("TYPE_CHECKING") and not test.startswith("not "):
        for name, found in taken:
            if found and (name != ANY_NAME or found.kind == "import"):
                yield name, Definition("hint", found.value if found.kind == "import" else None)
        yield from other
    else:
        always, otherwise = {name for name, _ in taken} & {name for name, _ in other}, settled(other)
        for name, found in [*other, *taken]:
            if found and name in always:
                yield name, _either(found, otherwise.get(name))
            elif found:
                yield name, found._replace(is_conditional=True)


def _is_alias(found: Definition) -> bool:
    return found.kind == "attribute" and (found.value or "").replace(".", "").isidentifier()


def _compound(statement: ast.stmt, in_class: bool) -> Iterator[Binding]:
    targets = [item.optional_vars for item in getattr(statement, "items", ())]
    if isinstance(statement, ast.For):
        targets.append(statement.target)
    elif type(statement).__name__ == "TypeAlias":  # which a Python older than 3.12 lacks
        yield dotted(vars(statement)["name"]), Definition("attribute", "Ellipsis")
    for target in filter(None, targets):
        yield from ((name, _INCIDENTAL) for name in _names(target))
    fallbacks = [handler.body for handler in getattr(statement, "handlers", ())]
    # Where an import may fail, only what a fallback binds too is sure to be there.
    survived = [block for block in fallbacks if not isinstance(block[-1], ast.Raise)]
    may_stop = bool(survived) and any(
        isinstance(inner, ast.Import | ast.ImportFrom) for inner in next(blocks(statement))
    )
    bound = [(block, list(bindings(block, in_class))) for block in blocks(statement)]
    replaced = {name for block, names in bound if block in survived for name, _ in names}
    for block, names in bound:
        for name, found in names:
            is_unsure = block in fallbacks or (may_stop and name not in replaced)
            yield name, found._replace(is_conditional=True) if found and is_unsure else found


def _imported(statement: ast.Import | ast.ImportFrom) -> Iterator[Binding]:
    for alias in statement.names:
        if isinstance(statement, ast.Import):
            target = alias.name if alias.asname else alias.name.partition(".")[0]
            yield alias.asname or target, Definition("import", target)
        else:
            module = "." * statement.level + (f"{statement.module}." if statement.module else "")
            found = Definition("import", module + alias.name, is_exported=alias.asname == alias.name)
            yield alias.asname or alias.name, found


def _assigned(statement: ast.Assign | ast.AnnAssign, in_class: bool) -> Iterator[Binding]:
    value = statement.value
    found = _field(value) if in_class and value else _attribute(value)
    if isinstance(statement, ast.AnnAssign):
        targets: list[ast.expr] = [statement.target]
        found = found._replace(annotation=text_of(statement.annotation) or written(statement.annotation))
    else:
        targets = statement.targets
    for target in targets:
        if isinstance(target, ast.Name):
            yield target.id, (isinstance(statement, ast.Assign) and _wrapped(target.id, value)) or found
        elif isinstance(target, ast.Attribute) and isinstance(target.value, ast.Name):
            yield dotted(target), found  # which may add a member to a class
        else:
            yield from ((name, Definition("attribute", UNKNOWN)) for name in _names(target))
    if in_class and value and dotted(targets[0]) == "__slots__":
        yield from ((name, _INSTANCE) for name in strings_in(value))


def _attribute(value: ast.expr | None) -> Definition:
    if value is None:
        return Definition("hint")
    is_table = isinstance(value, ast.Dict | ast.List | ast.Set | ast.Tuple) and (
        len(getattr(value, "elts", None) or getattr(value, "keys", ())) > 12
    )
    return Definition("attribute", UNKNOWN if is_table else written(value))


def _wrapped(name: str, value: ast.expr | None) -> Definition | None:
    """`f = cache(f)` or `g = staticmethod(f)`, as a decorated alias of `f`."""
    match value:
        case ast.Call(ast.Name("staticmethod" | "classmethod" as decorator), [inner]):
            return Definition("attribute", written(inner), decorators=(decorator,))
        case ast.Call(ast.Name("property"), [ast.Name(getter), *more], named) if getter == name and (
            more or named
        ):
            return Definition("attribute", name, decorators=(f"{name}.setter",))
        case ast.Call() if any(isinstance(node, ast.Name) and node.id == name for node in ast.walk(value)):
            return Definition("attribute", name, decorators=(dotted(value) or UNKNOWN,))
    return None


def _settings(keywords: list[ast.keyword]) -> FieldSettings:
    given = {item.arg: item.value for item in keywords}
    switches = {name: written(given[name]) for name in ("init", "kw_only", "auto_attribs") if name in given}
    alias = given.get("alias") or given.get("validation_alias")
    return FieldSettings(
        init=switches.get("init") != "False",
        kw_only=switches["kw_only"] == "True" if "kw_only" in switches else None,
        auto_attribs=switches.get("auto_attribs") == "True",
        frozen={"True": True, "False": False}.get(written(given["frozen"])) if "frozen" in given else False,
        alias=(text_of(alias) or UNKNOWN) if alias else None,
        is_computed=None in given or not {"True", "False"}.issuperset(switches.values()),
    )


def _field(value: ast.expr) -> Definition:
    """An attribute of a class."""
    if not isinstance(value, ast.Call) or dotted(value.func).rpartition(".")[2] not in _FIELD_MAKERS:
        return _attribute(value)
    default = keyword(value, "default") or next(iter(value.args), None)
    text = written(default) if default else None
    if factory := keyword(value, "default_factory") or keyword(value, "factory"):
        made = written(factory.body) if isinstance(factory, ast.Lambda) else f"{written(factory)}()"
        text = {"list()": "[]", "dict()": "{}", "tuple()": "()"}.get(made, made)
    metadata = keyword(value, "metadata") or ast.Dict([], [])
    tables = [node for node in ast.walk(metadata) if isinstance(node, ast.Dict)]
    given = {text_of(k): v for t in reversed(tables) for k, v in zip(t.keys, t.values, strict=True)}
    settings = _settings(value.keywords)._replace(
        flags=tuple(text for text in strings_in(metadata) if re.fullmatch(r"--[\w.-]+", text)),
        flag_default=written(given["default"]) if "default" in given else None,
        stored_as=text_of(given.get("dest")),
    )
    return Definition("attribute", None if text == "Ellipsis" else text, settings=settings)


def _names(target: ast.expr) -> Iterator[str]:
    if isinstance(target, ast.Name):
        yield target.id
    elif isinstance(target, ast.Tuple | ast.List):
        for part in target.elts:
            yield from _names(part.value if isinstance(part, ast.Starred) else part)


def _function(node: Function, in_class: bool) -> Definition:
    decorators = tuple(map(dotted, node.decorator_list))
    parameters = signature_of(node)
    # A decorator that names a parameter may be accepting it, as `@renamed("old", "new")` does.
    calls = [call for call in node.decorator_list if isinstance(call, ast.Call)]
    calls = [call for call in calls if re.search("deprecat|renam|alias|compat", dotted(call).lower())]
    extra = [text for call in calls for text in (*strings_in(call), *(k.arg or "" for k in call.keywords))]
    keywords = keywords_of(node)
    extra += keywords.taken if keywords else ()
    known = {parameter.name for parameter in parameters}
    parameters += [
        Parameter(n, UNKNOWN, "key") for n in dict.fromkeys(extra) if n.isidentifier() and n not in known
    ]
    calls_super = any(dotted(getattr(each, "value", None)) == f"super.{node.name}" for each in node.body)
    decorator = None if in_class else keeping_decorator(node)
    found = Definition(
        "function",
        parameters=tuple(parameters),
        deprecated=marked_deprecated(node) or warning_in(node.body),
        is_override=in_class and (calls_super or any(name.endswith("override") for name in decorators)),
        sets=tuple(_set_by(decorator)) if decorator else None,
        keywords=keywords if keywords and keywords.handovers else None,
        others_keywords=None if in_class else keywords_for_others(node),
        result=result_of(node),
        refusal=refusal_of(node),
        delegate=_delegate(node),
    )
    return _decorated(found, decorators)


def _delegate(node: Function) -> str | None:
    """The function that another does nothing but import and call."""
    match node.body[1:] if ast.get_docstring(node) else node.body:
        case [ast.ImportFrom() as statement, ast.Return(ast.Call(ast.Name(name)))]:
            return found.value if (found := dict(_imported(statement)).get(name)) else None
    return None


def _set_by(decorator: Function) -> Iterator[str]:
    """The attributes that a decorator sets on its argument. A helper that is handed it may set any."""
    argument = first_parameter(decorator)
    yield from (name for name, _ in _set_on_first(decorator))
    for statement in statements_in(decorator.body):
        match statement:
            case ast.Expr(ast.Call(ast.Name(helper), [ast.Name(first), *_])) if first == argument:
                if helper != "setattr":
                    yield ANY_NAME


def signature_of(node: Function | ast.Lambda) -> list[Parameter]:
    """A function's parameters as they are written, with any `self`."""
    found = []
    for argument, kind, default in parameters_of(node):
        if kind in ("*", "**"):
            found.append(Parameter(kind + argument.arg, UNKNOWN, kind))
        else:
            found.append(Parameter(argument.arg, written(default) if default else None, kind))
    return found


def _set_on_first(function: Function) -> Iterator[Binding]:
    """The attributes that a function sets on its first argument, such as `self`."""
    owner = first_parameter(function)
    replacing: dict[ast.stmt, str | None] = {}  # each runs only if that attribute is there already
    for statement in statements_in(function.body):
        match statement:
            case ast.If(ast.Compare(name, [ast.In()], [ast.Attribute(_, "__dict__")]), body) | ast.If(
                ast.Call(ast.Name("hasattr"), [_, name]), body
            ) if any(dotted(node) == owner for node in ast.walk(statement.test)):
                replacing |= dict.fromkeys(statements_in(body), text_of(name))
            case ast.Assign() | ast.AnnAssign():
                targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
                for part in (part for target in targets for part in getattr(target, "elts", [target])):
                    if isinstance(part, ast.Attribute) and getattr(part.value, "id", None) == owner:
                        yield from () if replacing.get(statement) == part.attr else [(part.attr, _INSTANCE)]
            case ast.Expr(ast.Call(called, [first, *rest])):
                callee = dotted(called)
                if callee.endswith(("setattr", "__setattr__")) and rest and dotted(first) == owner:
                    yield text_of(rest[0]) or ANY_NAME, _INSTANCE
                elif callee.startswith((f"{owner}.register_", f"{owner}.add_module")) and text_of(first):
                    yield text_of(first) or "", _INSTANCE
                elif callee == f"{owner}.__dict__.update":
                    yield ANY_NAME, _INSTANCE


def _set_globally(body: list[ast.stmt]) -> Iterator[Binding]:
    for statement in statements_in(body):
        if isinstance(statement, ast.Global):
            yield from ((name, _INCIDENTAL) for name in statement.names)
