"""Which statements of the user's code may lead to the dependency. ty need not be asked about any other.

A name **leads** if it is imported from the dependency, or if the top-level statement that binds it has a name
that leads. No value gets a type from the dependency in any other way.
"""

import ast
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from pullbook.check.code.files import CodeFile, Spot
from pullbook.check.code.folders import UserCode
from pullbook.check.code.imports import imports_in
from pullbook.check.code.syntax import Syntax, end_of, word_of
from pullbook.interface.python.syntax import Function

_ANY = "*"  # among the names that lead, if all do
_IMPORTS = re.compile("import_module|__import__|importorskip")
# `import_module("a.b")`, `patch("a.b")`, `sys.modules["a.b"]`
_BY_STRING = re.compile(rf"""({_IMPORTS.pattern}|patch|setattr|modules)[(\[](?:\s|#.*)*\w?["']+([\w.]+)""")
_KEPT_STRING = re.compile(r"""\b(\w+)(?:: [\w.]+)? *= *["']([\w.]+)""")  # `name = "a.b"`
_WORD = re.compile(r"\w+")

_Place = tuple[str, ...]  # a module's path, without a suffix


class CodeReach:
    """`files` has those that name the dependency or import what leads to it, with their names that lead.

    Any `words` of some files lead too, so that one name can be followed alone.
    """

    def __init__(
        self,
        code: UserCode,
        users: Iterable[CodeFile],
        top_names: set[str],
        words: Iterable[tuple[CodeFile, str]] = (),
    ) -> None:
        self._code, self._tops = code, top_names
        self._roots, self.is_near = cache(self._roots_of), cache(self._is_near)
        self.files: dict[CodeFile, set[str]] = {}
        # The names that lead, for each module. Those of a package are its inner modules too.
        self._exports: defaultdict[_Place, set[str]] = defaultdict(set)
        python = [file for file in users if file.is_python]
        for file in python:
            if any(top in file.text for top in self._tops):
                self._spread(file, self._direct(file))
        for file, word in words:
            self._spread(file, {word, *self.files.get(file, ())})
        imports = {file: list(self._imports(file)) for file in python} if any(self.files.values()) else {}
        known = None
        while known != (known := sum(map(len, self.files.values()))):
            for file, each in imports.items():
                names = self.files.get(file, set())
                if more := {word for place, name, word in each if self._is_exported(place, name)} - names:
                    self._spread(file, names | more)

    def leads(self, file: CodeFile) -> bool:
        """Whether any name in a file does."""
        return bool(self.files.get(file))

    def nodes(self, top: Spot) -> set[ast.AST]:
        """The nodes of a file's statements that have a name that leads."""
        names, syntax = self.files.get(top.file, set()), top.syntax
        worded = _worded(syntax) if names else ()
        found: set[ast.AST] = {each for each, words in worded if _ANY in names or not words.isdisjoint(names)}
        for node in syntax.nodes[1:] if found else ():
            if syntax.parents[node] in found:
                found.add(node)
        return found

    def _is_near(self, file: CodeFile, top: str) -> bool:
        """Whether an import that starts with a word may be of the dependency, or of the code itself."""
        places = (root / top for root in self._roots(file.path.parent))
        return not top or top in self._tops or any(map(self._code.has_module, places))

    def _roots_of(self, folder: Path) -> set[Path]:
        """Where ty looks for what a folder's files import. At last it tries the folders around packages."""
        return {*self._code.roots, folder, *(each for each in folder.parents if not self._code.file_at(each))}

    def _direct(self, file: CodeFile) -> set[str]:
        """The names that a file imports from the dependency, or that are given a string which names it."""
        strings = _BY_STRING.findall(file.text)
        strings += _KEPT_STRING.findall(file.text) if _IMPORTS.search(file.text) else ()
        bound = {**file.syntax.bound, _ANY: file.syntax.stars}
        sources = (*strings, *((word, name) for word, names in bound.items() for name in names))
        return {word for word, name in sources if name.partition(".")[0] in self._tops}

    def _imports(self, file: CodeFile) -> Iterator[tuple[_Place, str, str]]:
        """Each place in the code that a name may come from, with the name and the word that it is given."""
        found = list(imports_in(file.text.replace("\\\n", " ").replace(";", "\n")))
        found += [("", name, how) for how, name in _BY_STRING.findall(file.text) if _IMPORTS.match(how)]
        if file.path.stem == "__init__":  # importing from an inner module binds that too
            found += [(".", module.split(".")[1], "") for module, _, _ in found if re.match(r"\.\w", module)]
        for module, name, alias in found:
            word, level = alias or name.partition(".")[0], len(module) - len(module.lstrip("."))
            *path, last = *filter(None, module.split(".")), *(name.split(".") if alias else [word])
            for root in file.path.parents[level - 1 : level] if level else self._roots(file.path.parent):
                yield (*root.parts, *path), last, word

    def _is_exported(self, place: _Place, name: str) -> bool:
        names = self._exports.get(place)
        return bool(names and (name == _ANY or not names.isdisjoint((name, _ANY, "__getattr__"))))

    def _spread(self, file: CodeFile, names: set[str]) -> None:
        """Add the names that some of a file's give their types to."""
        self.files[file], syntax = names, file.syntax
        pending = dict(_worded(syntax))
        while found := [each for each, words in pending.items() if not names.isdisjoint(words)]:
            for statement in found:
                names.update(_typed_by(statement, pending.pop(statement), syntax))
        place = (file.path.parent if file.path.stem == "__init__" else file.path.with_suffix("")).parts
        self._exports[place] |= {_ANY} if file.failure else names
        for depth, name in enumerate(place) if self._exports[place] else ():
            self._exports[place[:depth]].add(name)


def _worded(syntax: Syntax) -> Iterator[tuple[ast.stmt, set[str]]]:
    """Each top-level statement, with the words of its lines."""
    for statement in syntax.module.body:
        first = min(each.lineno for each in (statement, *getattr(statement, "decorator_list", ())))
        lines = syntax.lines[first - 1 : end_of(statement)[0]]
        yield statement, set(_WORD.findall(b" ".join(lines).decode()))


def _typed_by(statement: ast.stmt, words: set[str], syntax: Syntax) -> Iterator[str]:
    """The module's names whose types a statement may decide, by binding, testing or filling them."""
    if isinstance(statement, Function | ast.ClassDef):
        yield statement.name
        inner = ast.walk(statement) if "global" in words else ()
        yield from (name for each in inner if isinstance(each, ast.Global) for name in each.names)
    else:
        binders = (each for word in words for each in syntax.binders.get(word, ()))
        own = (each for each in binders if not isinstance(each, ast.alias | ast.arg))
        yield from (word_of(each) for each in own if not syntax.scopes_of(each))
