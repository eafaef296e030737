"""What a keyword is now called."""

import ast
import re
from collections.abc import Iterator

from pullbook.interface.advice.bindings import Binding, binding_of
from pullbook.interface.advice.guesses import guessed_parameter
from pullbook.interface.advice.sameness import is_warning, working
from pullbook.interface.advice.twins import Crossing
from pullbook.interface.blobs import Blobs
from pullbook.interface.python.syntax import Function, dotted, parameters_of, strings_in, text_of, written
from pullbook.interface.snapshot import Snapshot
from pullbook.model.advice import Proof
from pullbook.model.symbols import Symbol

_RENAMING_DECORATOR = re.compile(r"deprecat|renam|alias", re.IGNORECASE)
_UNSET = re.compile(
    r"None|\.\.\.|Ellipsis|unset|default|missing|sentinel|deprecat|empty|no_?value", re.IGNORECASE
)
_MOST_CALLS = 2  # from a function to the one that has the shim


def new_keyword(key: Symbol, name: str, crossing: Crossing) -> tuple[str, Proof | None] | None:
    """What took a keyword's place in the commit that took it away."""
    old, new = crossing.before.state(key), crossing.after.state(key)
    was, now = ({each.name: each for each in state.parameters or ()} for state in (old, new))
    if name in was and was[name].field:
        if (field := crossing.twin(key.member(name), key)) and field.key.name in now:
            return field.key.name, field.proof
    elif other := shimmed_keyword(key, name, crossing.before, crossing.blobs) or shimmed_keyword(
        key, name, crossing.after, crossing.blobs
    ):
        return other, "forwarded"
    lost, gained = [each for each in was if each not in now], [each for each in now if each not in was]
    renames = dict(zip(lost, gained, strict=True)) if len(lost) == len(gained) else {}
    guess = guessed_parameter(name, old, new)
    if name in was and (other := renames.get(name) or guess) and was[name].default == now[other].default:
        binding = _function_of(key, crossing.before, crossing.blobs)
        if binding and crossing.is_renamed(name, renames | {name: other}, binding.home.scope):
            return other, "same code"
    return (guess, None) if guess else None


def shimmed_keyword(key: Symbol, name: str, snapshot: Snapshot, blobs: Blobs, calls: int = 0) -> str | None:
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
        branches = (
            each for each in ast.walk(function) if isinstance(each, ast.If) and value.asked(each.test)
        )
        is_said = any(is_warning(each) and name in ast.unparse(each) for each in ast.walk(function))
        is_said |= any(is_warning(each) for branch in branches for each in branch.body)
        return other if is_said and (other in kinds or value.rest) and other != name else None
    handovers = [call for call in ast.walk(function) if isinstance(call, ast.Call) and value.is_in(call)]
    mentions = sum(map(value.is_it, ast.walk(function)))
    if len(handovers) != 1 or mentions != (name in kinds) or calls == _MOST_CALLS:
        return None
    other = shimmed_keyword(_callee(handovers[0], binding), name, snapshot, blobs, calls + 1)
    return other if other and _Value(other, None if other in kinds else rest).is_in(handovers[0]) else None


def is_documented_alike(key: Symbol, old: str, new: str, crossing: Crossing) -> bool:
    """Whether two parameters have one position, default and description, and the new takes the old's type."""
    facts, types = [], []
    for name, snapshot in ((old, crossing.before), (new, crossing.after)):
        nodes = [
            found.node
            for found in (
                binding_of(key, snapshot, crossing.blobs),
                _function_of(key, snapshot, crossing.blobs),
            )
            if found and isinstance(found.node, Function | ast.ClassDef)
        ]
        text = "\n".join(ast.get_docstring(node) or "" for node in nodes)
        # `name (type): words` or `:param name: words`, with any lines that are indented further
        said = re.search(
            rf"^( *)(?::param )?{name}(?: \(.*?\))?: (.{{20,}}(?:\n\1 +.+)*)", text, re.MULTILINE
        )
        own = parameters_of(nodes[-1]) if nodes and isinstance(nodes[-1], Function) else ()
        for position, (each, kind, default) in enumerate(own):
            if said and each.arg == name and each.annotation and kind == "named":
                facts.append((position, default and written(default), said[2].split()))
                types.append(set(re.findall(r"\w+", written(each.annotation))))
    return len(facts) == 2 and facts[0] == facts[1] and types[0] <= types[1] and "bool" not in types[0]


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


def _function_of(key: Symbol, snapshot: Snapshot, blobs: Blobs) -> Binding | None:
    is_class = snapshot.state(key).kind == "class"
    return binding_of(key.member("__init__") if is_class else key, snapshot, blobs)


def _callee(call: ast.Call, place: Binding) -> Symbol:
    owner, _, name = dotted(call.func).rpartition(".")
    if owner == "self":
        return place.home.owner.member(name)
    return Symbol("python", place.home.scope, tuple(dotted(call.func).split(".")))
