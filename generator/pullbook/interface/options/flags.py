"""The command-line flags that a call or a function's signature declares."""

import ast
import re
from collections.abc import Iterator, Mapping, Sequence

from pullbook.interface.python.facts import Flag
from pullbook.interface.python.syntax import (
    Function,
    dotted,
    keyword,
    parameters_of,
    strings_in,
    text_of,
    written,
)

_Values = Mapping[str, str]  # of the variables of loops

_FLAG = re.compile(r"--?[A-Za-z0-9][\w.-]*")
_TAKES_PREFIX = {"add_argument", "add_option"}  # argparse and optparse
_DECLARES = {*_TAKES_PREFIX, "addoption", "option", "Option"}
_MAKES_PARSER = re.compile(r"(?:Argument|Option)Parser$|\.add_parser$")
_MAKES_GROUP = re.compile(r"\.add_\w+_group$")
_PLAIN_TYPES = {"str", "int", "float", "bool", "Path", "Optional", "list", "List", "pathlib", "typing"}
_FUNCTIONS = ast.FunctionDef, ast.AsyncFunctionDef
_LOOPS = ast.For, ast.ListComp, ast.GeneratorExp
_MOST_ROUNDS = 1000  # of the loops around one call
_COMPUTED = "*"  # stands for text that is known only at run time


def parser_takes_prefix(call: ast.Call) -> bool | None:
    """Whether the parser that a call makes takes a prefix for a flag. None if it makes no parser."""
    if setting := keyword(call, "allow_abbrev"):
        return written(setting) != "False"
    return True if _MAKES_PARSER.search(dotted(call.func)) else None


def declared_flags(call: ast.Call, nodes: Sequence[ast.AST]) -> tuple[list[Flag], list[str]]:
    """The flags that a call such as `add_argument` declares, and a glob for each name that it computes."""
    method = getattr(call.func, "attr", None) or dotted(call.func)
    # In `option("--a")(command)`, only the inner call declares a flag.
    if method not in _DECLARES or isinstance(call.func, ast.Call) or dotted(call.func).startswith("super."):
        return [], []
    arguments = [item for argument in call.args for item in getattr(argument, "elts", [argument])]
    rounds = rounds_of(call, nodes)
    texts = dict.fromkeys(glob_of(argument, values) for values in rounds for argument in arguments)
    names = _spellings([text for text in texts if _COMPUTED not in text])
    if dotted(keyword(call, "action")).endswith("BooleanOptionalAction"):
        names += [f"--no-{name[2:]}" for name in names if name.startswith("--")]
    globs = [text for text in texts if _COMPUTED in text and text.startswith("-")]
    # Outside a loop anything may be called `option`, and Typer's first argument is the default.
    is_surely_a_flag = method not in ("option", "Option") or dotted(call.func).startswith("click.")
    is_surely_a_flag |= dotted(call.func) == "option" and bool(_around(call, nodes, _LOOPS))
    if is_surely_a_flag and any(text.startswith(_COMPUTED) for text in texts):
        globs.append("-*")
    default = _default(call, method) if rounds == [{}] else None
    takes_prefix = _takes_prefix(call, nodes) if method in _TAKES_PREFIX else False
    return [Flag(name, default, takes_prefix) for name in names], globs


def typer_flags(function: Function) -> Iterator[Flag]:
    """The flags that Typer names after a function's parameters, if it looks like a command."""
    parameters = [(each, value, _marker(each, value)) for each, _, value in parameters_of(function)]
    is_plain_command = _decorators(function) in (["command"], ["callback"])
    if not is_plain_command and not any(marker for *_, marker in parameters):
        return
    for parameter, value, marker in parameters:
        types = {node.id for node in ast.walk(parameter) if isinstance(node, ast.Name)}
        if marker:
            is_named = _spellings([text for argument in marker.args for text in strings_in(argument)])
            has_flag = dotted(marker.func).endswith("Option") and not is_named
        else:  # any other type may be an alias that names the flag
            has_flag = value is not None and types <= _PLAIN_TYPES
        if has_flag:
            name = parameter.arg.lower().replace("_", "-")
            yield Flag(f"--{name}", None)
            if "bool" in types:
                yield Flag(f"--no-{name}", None)


def command_parameters(function: Function) -> list[str]:
    """The parameters of a function that is made a command, whatever else wraps it."""
    is_command = not {"command", "callback"}.isdisjoint(_decorators(function))
    return [parameter.arg for parameter, *_ in parameters_of(function)] if is_command else []


def hands_on_declaring(node: ast.AST) -> bool:
    """Whether it keeps `add_argument` for later, as `add = parser.add_argument` and `partial` do."""
    values = [node.value] if isinstance(node, ast.Assign) else node.args if isinstance(node, ast.Call) else []
    return any(isinstance(value, ast.Attribute) and value.attr == "add_argument" for value in values)


def _decorators(function: Function) -> list[str]:
    return [dotted(decorator).rpartition(".")[2] for decorator in function.decorator_list]


def _marker(parameter: ast.arg, default: ast.expr | None) -> ast.Call | None:
    """The `Option()` or `Argument()` that is a parameter's default, or is in its annotation."""
    calls = (node for node in (default, *ast.walk(parameter)) if isinstance(node, ast.Call))
    return next((c for c in calls if dotted(c.func).rpartition(".")[2] in ("Option", "Argument")), None)


def _spellings(texts: Sequence[str]) -> list[str]:
    parts = (part.strip() for text in texts for part in text.split("/"))
    return list(filter(_FLAG.fullmatch, parts))


def _default(call: ast.Call, method: str) -> str | None:
    if text_of(keyword(call, "action")) in ("store_true", "store_false"):
        return None
    if default := keyword(call, "default"):
        return written(default)
    is_elsewhere = method == "Option" or any(item.arg is None for item in call.keywords)
    return None if is_elsewhere else "None"


def _takes_prefix(call: ast.Call, nodes: Sequence[ast.AST]) -> bool | None:
    """Follow `group = parser.add_argument_group()` back to the call that made the parser, in one function."""
    owner = dotted(call.func).rpartition(".")[0]
    earlier = (node for node in nodes if isinstance(node, ast.Assign) and node.lineno < call.lineno)
    for statement in sorted(earlier, key=lambda statement: -statement.lineno):
        if dotted(statement.targets[0]) == owner and isinstance(made := statement.value, ast.Call):
            if _around(statement, nodes, _FUNCTIONS) != _around(call, nodes, _FUNCTIONS):
                break
            if not _MAKES_GROUP.search(dotted(made.func)):
                return parser_takes_prefix(made)
            owner = dotted(made.func).rpartition(".")[0]
    return None


def _around(
    node: ast.stmt | ast.expr, nodes: Sequence[ast.AST], types: tuple[type[ast.stmt | ast.expr], ...]
) -> list[ast.AST]:
    return [n for n in nodes if isinstance(n, types) and n.lineno <= node.lineno <= (n.end_lineno or 0)]


def rounds_of(call: ast.Call, nodes: Sequence[ast.AST]) -> list[_Values]:
    """The variables at each run of a call, as far as the loops around it go over literals."""
    rounds: list[_Values] = [{}]
    for loop in _around(call, nodes, _LOOPS):
        if isinstance(loop, ast.For):
            names = (node for part in loop.body for node in ast.walk(part) if isinstance(node, ast.Name))
            rebound = {name.id for name in names if isinstance(name.ctx, ast.Store)}
            own = [dict(bound_to(loop.target, item, rebound)) for item in items_of(loop.iter)]
            if 0 < len(rounds) * len(own) <= _MOST_ROUNDS:
                rounds = [{**outer, **inner} for outer in rounds for inner in own]
    return rounds


def items_of(collection: ast.AST) -> Sequence[ast.expr | None]:
    """What a loop over a literal goes through."""
    match collection:
        case ast.List(items) | ast.Tuple(items) | ast.Set(items):
            return items
        case ast.Dict(keys):
            return keys
        case ast.Call(ast.Attribute(ast.Dict(keys, values), "items")):
            return [key and ast.Tuple([key, value]) for key, value in zip(keys, values, strict=True)]
    return []


def bound_to(target: ast.expr, item: ast.expr | None, rebound: set[str]) -> Iterator[tuple[str, str]]:
    """Each variable of a loop's target that gets a string from an item, with that string."""
    match target, item:
        case ast.Name(name), ast.Constant(str(text)) if name not in rebound:
            yield name, text
        case ast.Tuple(targets), ast.Tuple(items) | ast.List(items) if len(targets) == len(items):
            for pair in zip(targets, items, strict=True):
                yield from bound_to(*pair, rebound)


def glob_of(node: ast.expr, values: _Values) -> str:
    """The string that an expression gives, as a glob: `*_HOME` for `name + "_HOME"`."""
    match node:
        case ast.Constant(value):
            return str(value)
        case ast.Name(name):
            return values.get(name, _COMPUTED)
        case ast.JoinedStr(parts):
            return "".join(glob_of(part, values) for part in parts)
        case ast.FormattedValue(value, -1, None):
            return glob_of(value, values)
        case ast.BinOp(left, ast.Add(), right):
            return glob_of(left, values) + glob_of(right, values)
        case ast.BinOp(ast.Constant(str(form)), ast.Mod()) | ast.Call(
            ast.Attribute(ast.Constant(str(form)), "format")
        ):
            return re.sub(r"%(?:\(\w+\))?\w|\{.*?\}", _COMPUTED, form)
        case ast.Call(ast.Attribute(value, "replace"), [ast.Constant(str(old)), ast.Constant(str(new))]):
            return glob_of(value, values).replace(old, new)
    return _COMPUTED
