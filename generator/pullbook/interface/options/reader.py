"""The command-line flags and environment variables that some source reads."""

import ast
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from itertools import chain
from typing import Any

from pullbook.interface.options.flags import (
    command_parameters,
    declared_flags,
    glob_of,
    hands_on_declaring,
    parser_takes_prefix,
    typer_flags,
)
from pullbook.interface.options.namespace import assigned_options, declared_options
from pullbook.interface.python.facts import FieldFlags, Options
from pullbook.interface.python.syntax import Function, dotted, keyword, strings_in, text_of

NO_OPTIONS = Options()

_VARIABLE = re.compile(r"[A-Z][A-Z0-9_]{2,}")
_QUOTED = re.compile(r"""["'](--[A-Za-z][\w.-]*|disable|[A-Z][A-Z0-9]*_[A-Z0-9_]+)["'=]""")
_WORTH_A_WALK = (
    "environ",
    "env(",
    "env_",
    "envvar",
    "add_arg",
    "add_parser",
    "add_subparsers",
    "set_defaults(",
    "allow_abbrev",
    ".command",
    ".callback",
    "ption(",
    "Argument",
    "Parser(",
    "tyro.",
    "parsing.",
)
# ArgumentGroupFactory(Config), HfArgumentParser((A, B)), tyro.cli(Config), parser.add_arguments(Config)
_MAKES_FLAGS = re.compile(r"Argument\w+$|Parser$|^tyro\.cli$|add_\w*arg\w*s$|^simple_parsing\.parse$")
FLAG_FACTORY = re.compile(r"HfArgument|Factory$|Dataclass")
# os.getenv, os.environ.get, environ.pop, get_bool_env, env_flag
_READS_VARIABLE = re.compile(r"environ\.(?:get|pop)$|(?:^|[._])(?:get)?env(?:_\w+|var)?$")
_SETS_VARIABLE = re.compile(r"(?:^|[._])(?:un)?set_?env\w*$")
# getenv("NAME"), libGetEnv("NAME"), getenv<bool>("NAME")
_C_READ = re.compile(rb'[gG]et_?[eE]nv\w*(?:<[\w: ]+>)?\(\s*"([A-Z][A-Z0-9_]{2,})"')
_C_QUOTED = re.compile(rb'"([A-Z][A-Z0-9_]{3,})"')
_AUTOMATIC_PREFIX = re.compile(r"""auto_envvar_prefix["'\]]*\s*[=:,]\s*["'](\w+)["']""")
_SIGNATURE_PARSERS = {"typer", "fire", "cyclopts", "defopt", "argh"}
_IMPORTED = re.compile(r"^[ \t]*(?:import|from) +(\w+)", re.MULTILINE)
_FEWEST_FIXED_LETTERS = 4
_WITH_OPTIONS = ast.expr | ast.For | Function


def python_options(source: str, statements: list[ast.stmt]) -> Options:
    """The options in some statements, whose text is `source`."""
    found: dict[str, list[Any]] = {field: [] for field in Options._fields}
    if any(word in source for word in _WORTH_A_WALK):
        nodes = _nodes_near_words(source, statements)
        for node in nodes:
            if isinstance(node, ast.Call):
                _read_call(node, nodes, found)
            elif isinstance(node, Function):
                found["typer_flags"] += typer_flags(node)
                found["command_parameters"] += command_parameters(node)
            if hands_on_declaring(node):
                found["patterns"].append("-*")
            for name in _variables_read(node):
                _note_variable(name, found)
        found["prefixes"] = _AUTOMATIC_PREFIX.findall(source)
    found["stored"] += assigned_options(source, statements)
    if any(library in source for library in _SIGNATURE_PARSERS):
        found["signature_parsers"] = sorted(_SIGNATURE_PARSERS.intersection(_IMPORTED.findall(source)))
    declared = {*found["variables"], *(flag.name for flag in found["flags"])}
    found["quoted"] = [text for text in _QUOTED.findall(source) if text not in declared]
    return Options(*map(tuple, found.values())) if any(found.values()) else NO_OPTIONS


def compiled_options(source: bytes) -> Options:
    """The environment variables in C, or a language like it."""
    variables, quoted = (
        tuple(sorted({name.decode() for name in pattern.findall(source)})) for pattern in (_C_READ, _C_QUOTED)
    )
    return Options(variables=variables, quoted=quoted) if quoted or variables else NO_OPTIONS


def joined(parts: Iterable[Options]) -> Options:
    """The options of several sections of a file."""
    some = [part for part in parts if part is not NO_OPTIONS]
    if len(some) < 2:
        return some[0] if some else NO_OPTIONS
    return Options._make(tuple(chain.from_iterable(column)) for column in zip(*some, strict=True))


def _nodes_near_words(source: str, statements: list[ast.stmt]) -> list[ast.AST]:
    """The nodes that may bear on an option. Walking every node would take longer than parsing."""
    words, texts = [word for word in _WORTH_A_WALK if word in source], source.split("\n")
    lines = sorted(number for word in words for number, text in enumerate(texts, 1) if word in text)
    nodes: list[ast.AST] = []
    pending: list[ast.AST] = list(statements)
    while pending:
        node = pending.pop()
        start, end = getattr(node, "lineno", 0), getattr(node, "end_lineno", None) or len(source)
        if isinstance(node, ast.Constant):
            continue
        start = min([start, *(decorator.lineno for decorator in getattr(node, "decorator_list", ()))])
        if isinstance(node, ast.Assign | ast.ImportFrom):
            nodes.append(node)
        if bisect_left(lines, start) < bisect_right(lines, end):
            nodes += [node] if isinstance(node, _WITH_OPTIONS) else []
            pending += ast.iter_child_nodes(node)
    return nodes[::-1]


def _read_call(call: ast.Call, nodes: list[ast.AST], found: dict[str, list[Any]]) -> None:
    callee = dotted(call.func)
    if (takes_prefix := parser_takes_prefix(call)) is not None:
        found["parsers"].append(takes_prefix)
    flags, globs = declared_flags(call, nodes)
    found["flags"] += flags
    found["patterns"] += globs
    if flags:  # as in `click.option("--out", "folder")`
        found["command_parameters"] += (
            text for text in map(text_of, call.args) if text and text.isidentifier()
        )
    found["stored"] += declared_options(call, nodes)
    if call.args and _MAKES_FLAGS.search(callee):
        first = call.args[0]
        sources = first.elts if isinstance(first, ast.Tuple | ast.List) else [first]
        excluded = _excluded(keyword(call, "exclude"), nodes)
        is_sure = callee.startswith(("tyro.", "simple_parsing.")) or bool(FLAG_FACTORY.search(callee))
        imports = {
            alias.asname or alias.name: "." * node.level + ".".join(filter(None, (node.module, alias.name)))
            for node in nodes
            if isinstance(node, ast.ImportFrom)
            for alias in node.names
        }
        names = filter(None, map(dotted, sources))
        found["field_flags"] += [
            FieldFlags(callee, name, imports.get(name), excluded, is_sure) for name in names
        ]


def _excluded(argument: ast.expr | None, nodes: list[ast.AST]) -> frozenset[str]:
    if isinstance(argument, ast.Name):
        lists = [n for n in nodes if isinstance(n, ast.Assign) and dotted(n.targets[0]) == argument.id]
        argument = lists[0].value if len(lists) == 1 else None
    return frozenset(strings_in(argument) if argument else ())


def _variables_read(node: ast.AST) -> list[ast.expr]:
    match node:
        case ast.Call(function, arguments):
            callee = dotted(function)
            if _READS_VARIABLE.search(callee) and not _SETS_VARIABLE.search(callee):
                return arguments[:1]
            if named := keyword(node, "envvar"):
                return named.elts if isinstance(named, ast.List | ast.Tuple) else [named]
        case ast.Subscript(owner, name, ast.Load()) | ast.Compare(name, [ast.In() | ast.NotIn()], [owner]):
            return [name] if dotted(owner).endswith("environ") else []
    return []


def _note_variable(name: ast.expr, found: dict[str, list[Any]]) -> None:
    if _VARIABLE.fullmatch(text := text_of(name) or ""):
        found["variables"].append(text)
    elif isinstance(name, ast.Name):
        found["constants"].append(name.id)
    elif (glob := glob_of(name, {})) and not glob.startswith("-"):
        is_specific = len(glob.replace("*", "")) >= _FEWEST_FIXED_LETTERS and 0 < glob.count("*") < 4
        if is_specific:
            found["patterns"].append(glob)
