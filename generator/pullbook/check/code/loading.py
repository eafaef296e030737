"""What the user's code is sure to load of installed packages, and which of their functions it calls."""

import ast
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from importlib.util import resolve_name

from pullbook.check.code.files import CodeFile
from pullbook.check.code.imports import imports_in
from pullbook.check.code.syntax import Syntax, module_of, word_of
from pullbook.interface.layout import parents

_LONG_STRING = re.compile(r"(\"\"\"|''').*?\1", re.DOTALL)
_LAZY = re.compile(r"^def __getattr__|sys\.modules\[__name__\] *=", re.MULTILINE)
# An import that is not indented is under no `try`, test or function.
_OUTER_IMPORT = re.compile(r"^(?:from +\S+ +)?import\b *(?:\((?:#.*|[^)#])*|(?:.*\\\n)*.*)", re.MULTILINE)


def loaded_by(users: Iterable[CodeFile], modules: Mapping[str, CodeFile]) -> set[CodeFile]:
    """Those of some modules that the user's files import, and that these do in turn. None is parsed."""
    pending = [name for file in users for name in _own_imports(file.syntax)]
    loaded: set[CodeFile] = set()
    asked = set()
    while pending:
        if (name := pending.pop()) in asked:
            continue
        asked.add(name)
        pending += _lazy_import(name, modules)
        for module in (name, *parents(name)):
            if (file := modules.get(module)) and file not in loaded:
                loaded.add(file)
                for statement in _OUTER_IMPORT.findall(_LONG_STRING.sub("", file.text)):
                    pending += _imports(module, file, statement)
    return loaded


def called_by(users: Iterable[CodeFile], files: Iterable[CodeFile]) -> set[str]:
    """The names that the user's files have, and those of what they lead some other files to call."""
    called = {word for file in users for word in file.syntax.mentions}
    calls: set[tuple[frozenset[str], str]] = set()
    for syntax in (file.syntax for file in files):
        for node in syntax.nodes:
            if isinstance(node, ast.Call) and not is_conditional(syntax, node):
                calls.add((callers_needed(syntax, node), word_of(node.func)))
            elif isinstance(node, ast.ClassDef):
                bases = (base.value if isinstance(base, ast.Subscript) else base for base in node.bases)
                calls.update((frozenset([node.name]), word_of(base)) for base in bases)
    while more := {name for needed, name in calls if name and needed <= called} - called:
        called |= more
    return called


def callers_needed(syntax: Syntax, node: ast.AST) -> frozenset[str]:
    """The functions and classes that must be called for a node to run. Python calls `__init__` itself."""
    scopes = syntax.scopes_of(node)
    if all(isinstance(scope, ast.ClassDef) for scope in scopes):
        return frozenset()
    return frozenset(name for name in map(word_of, scopes) if name not in ("__init__", "__new__", "__call__"))


def is_conditional(syntax: Syntax, node: ast.AST) -> bool:
    """Whether a test decides if a node runs."""
    steps = syntax.ancestry(node)
    return any(
        isinstance(up, ast.If | ast.IfExp | ast.match_case) and part != "test" for up, part, _ in steps
    )


def _own_imports(syntax: Syntax) -> Iterator[str]:
    for node in syntax.nodes:
        if isinstance(node, ast.alias) and not any(_may_skip(up) for up, _, _ in syntax.ancestry(node)):
            statement = syntax.parents[node]
            yield (
                f"{module_of(statement)}.{node.name}" if isinstance(statement, ast.ImportFrom) else node.name
            )


def _may_skip(node: ast.AST) -> bool:
    if isinstance(node, ast.If):
        return "__name__" not in map(word_of, ast.walk(node.test))
    return isinstance(node, ast.Try | ast.With)


def _lazy_import(name: str, modules: Mapping[str, CodeFile]) -> list[str]:
    """Where a package gets a name on demand, going by the import that it shows to type checkers."""
    module, _, word = name.rpartition(".")
    if not (file := modules.get(module)) or file.path.stem != "__init__" or not _LAZY.search(file.text):
        return []
    found = [each for each in _imports(module, file, file.text) if each.endswith(f".{word}")]
    return found if len(found) == 1 else []


@lru_cache(maxsize=64)
def _imports(module: str, file: CodeFile, text: str) -> list[str]:
    """The whole name of all that some of a module's text imports."""
    package = module if file.path.stem == "__init__" else module.rpartition(".")[0]
    names = []
    for source, name, _ in imports_in(text):
        with suppress(ImportError):  # it leads above its package
            names.append(f"{resolve_name(source, package)}.{name}" if source else name)
    return names
