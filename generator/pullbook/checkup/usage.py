"""What a project's code imports from outside, sets and launches, as its text shows."""

import re
import sys
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import cache, cached_property

from pullbook.check.code.files import CodeFile
from pullbook.check.code.folders import UserCode
from pullbook.interface.layout import parents

_NAME = r"[^\W\d][\w.]*"
# Each must be a whole statement, so that the prose of a docstring is seldom taken for one.
_IMPORT = re.compile(
    rf"(?:^|[:;])[ \t]*(?:from +({_NAME}) +import\b *(\((?:#.*|[^)#])*|[^#;\n]*)"
    rf"|import +({_NAME}(?: +as +\w+)?(?: *, *{_NAME}(?: +as +\w+)?)*)[ \t]*(?:[#;]|$))"
    rf"""|(?:import_module|__import__|importorskip)\(["']({_NAME})["']""",
    re.MULTILINE,
)
_IMPORTED = re.compile(rf"#.*|({_NAME})(?: +as +\w+)?")
# NCCL_DEBUG=INFO, or "NCCL_DEBUG"
_VARIABLE = re.compile(r"""\b([A-Z][A-Z0-9]+)_[A-Z0-9_]+(?:["']|=|: )""")
# python -m kiln.serve, or kiln serve --port. What installs a package does not launch it.
_LAUNCH = re.compile(r"(?<= -m )\w+|(?<![\w./-])[\w-]+(?=(?: [a-z]+)?[ \\\n]+--?[a-z])")
_INSTALL = re.compile(r"\b(?:un)?install\b(?:.*\\\n)*.*")
_INCLUDE = re.compile(r'#include *[<"](\w+)')


class Usage:
    """An import is a dotted name: `from a.b import c` is `a.b.c`."""

    def __init__(self, code: UserCode) -> None:
        self._code, self._copies_of = code, cache(code.copies_of)
        self.importers: defaultdict[str, list[CodeFile]] = defaultdict(list)
        for file in (file for file in code.files if file.is_python and "import" in file.text):
            for name in _imports_in(file.text):
                top = name.partition(".")[0]
                if top not in sys.stdlib_module_names and not self._is_at_hand(top, file):
                    self.importers[name].append(file)
        self.top_names = frozenset(tops_of(self.importers))

    def imports_within(self, modules: Collection[str], ignoring_case: bool = False) -> set[str]:
        """The imports that lead into some modules. If case is ignored, those are in lower case."""
        index = self._by_module[ignoring_case]
        return {name for module in index.keys() & modules for name in index[module]}

    def is_run(self, words: Iterable[str]) -> bool:
        """Whether the code sets variables, launches a command or includes headers that have such a name."""
        return not self._set_or_launched.isdisjoint(words)

    def others(self, known: Collection[str]) -> set[str]:
        """The imports beside some that are known, and beside what may be the code's own."""
        others = self.importers.keys() - {each for name in known for each in (name, *parents(name))}
        return {name for name in others if name.partition(".")[0] not in self._own_names}

    def _is_at_hand(self, top: str, file: CodeFile) -> bool:
        """Whether a project that holds a file has a module. Any installed package outranks a bare folder."""
        return any(map(file.path.is_relative_to, self._copies_of(top)))

    @cached_property
    def _own_names(self) -> set[str]:
        """What lies outside any package, which scripts and tests reach by paths that are set elsewhere."""
        files = [file for file in self._code.files if file.is_python]
        homes = (file.path.parent if file.path.stem == "__init__" else file.path for file in files)
        loose = {home.stem for home in homes if not self._code.file_at(home.parent)}
        return loose | {file.name.partition("/")[0] for file in files}

    @cached_property
    def _by_module(self) -> tuple[dict[str, set[str]], dict[str, set[str]]]:
        exact, folded = defaultdict[str, set[str]](set), defaultdict[str, set[str]](set)
        for name in self.importers:
            for module in (name, *parents(name)):
                exact[module].add(name)
                folded[module.lower()].add(name)
        return exact, folded

    @cached_property
    def _set_or_launched(self) -> set[str]:
        words = set[str]()
        for file in (*self._code.files, *self._code.unsearched):
            words.update(_VARIABLE.findall(file.text))
            if not file.is_python:
                words.update(_LAUNCH.findall(_INSTALL.sub("", file.text)), _INCLUDE.findall(file.text))
        return {word.lower().replace("-", "_") for word in words}


def tops_of(imports: Iterable[str]) -> set[str]:
    """The first word of each import."""
    return {name.partition(".")[0] for name in imports}


def _imports_in(text: str) -> Iterator[str]:
    for source, taken, listed, quoted in _IMPORT.findall(text.replace("\\\n", " ")):
        names = list(filter(None, _IMPORTED.findall(taken or listed)))
        if source:
            names = [f"{source}.{name}" for name in names] or [source]
        yield from names or [quoted]
