"""Which of a project's packages its code uses, as far as can be told before any is fetched."""

import re
import sys
from collections.abc import Collection, Iterator
from functools import cached_property

from pullbook.check.code.files import CodeFile
from pullbook.checkup.project import UserProject
from pullbook.interface.layout import parents
from pullbook.stack.known import words_of

_NAME = r"[^\W\d][\w.]*"
_IMPORT = re.compile(
    rf"(?:^|[:;])[ \t]*(?:from +({_NAME}) +import\b[ (\n]*(\w*)"
    rf"|import +((?:{_NAME}(?: +as +\w+)?(?:, *)?)+)[ \t]*(?:[#;]|$))"
    rf"""|(?:import_module|__import__|importorskip)\(["']({_NAME})["']""",
    re.MULTILINE,
)
# NCCL_DEBUG=INFO, or "NCCL_DEBUG"
_VARIABLE = re.compile(r"""\b([A-Z][A-Z0-9]+)_[A-Z0-9_]+(?:["']|=|: )""")
# python -m kiln.serve, or kiln serve --port. What installs a package does not launch it.
_LAUNCH = re.compile(r"(?<= -m )\w+|(?<![\w./-])[\w-]+(?=(?: [a-z]+)?[ \\\n]+--?[a-z])")
_INSTALL = re.compile(r"\b(?:un)?install\b(?:.*\\\n)*.*")


class Usage:
    """What a project's code imports from outside, sets and launches."""

    def __init__(self, project: UserProject) -> None:
        self._project = project
        self._importers: dict[str, CodeFile] = {}  # each dotted name, with a file that imports it
        for file in (file for file in project.code.files if file.is_python and "import" in file.text):
            for name in _imports_in(file.text):
                if name not in self._importers and not self._is_at_hand(name.partition(".")[0], file):
                    self._importers[name] = file
        self.top_names = frozenset(name.partition(".")[0] for name in self._importers)

    def imports_of(self, package: str) -> set[str]:
        """The imports that a package seems to provide, by its installed files or else by its name."""
        copy = self._project.installed.get(package)
        if copy and copy.import_names and not copy.source:
            return self.imports_within(copy.import_names)
        return self.imports_within(self._words_of(package), ignoring_case=True)

    def imports_within(self, modules: Collection[str], ignoring_case: bool = False) -> set[str]:
        """The imports that lead into some modules."""
        index = self._by_folded_module if ignoring_case else self._by_module
        return {name for module in index.keys() & modules for name in index[module]}

    def is_run(self, package: str) -> bool:
        """Whether the code seems to set a package's variables, to launch it or to include its headers."""
        return not self._words_of(package).isdisjoint(self._set_or_launched)

    def unexplained(self, explained: Collection[str]) -> set[str]:
        """The imports that neither the code itself nor a listed package is known to provide."""
        known = set(explained).union(*map(self.imports_of, self._project.packages))
        known |= {parent for name in known for parent in parents(name)}
        known |= self.imports_within(set().union(*map(words_of, self._project.settings.ignore)), True)
        others = ((name, file) for name, file in self._importers.items() if name not in known)
        return {name for name, file in others if name.partition(".")[0] not in self._own_names}

    def _words_of(self, package: str) -> set[str]:
        """Another package that has one of them as its very name has the better claim."""
        listed = self._project.packages.keys() - {package}
        return {word for word in words_of(package) if word.replace("_", "-") not in listed}

    def _is_at_hand(self, top: str, file: CodeFile) -> bool:
        """A folder with no `__init__.py` is not, since any installed package outranks it."""
        code = self._project.code
        return top in sys.stdlib_module_names or bool(
            (place := code.module(top, file)) and code.file_at(place)
        )

    @cached_property
    def _own_names(self) -> set[str]:
        """Scripts and tests reach the code's own modules by paths that are set elsewhere."""
        files = (file for file in self._project.code.files if file.is_python)
        return {name for file in files for name in (file.module_name, file.name.partition("/")[0])}

    @cached_property
    def _by_module(self) -> dict[str, set[str]]:
        index: dict[str, set[str]] = {}
        for name in self._importers:
            for module in (name, *parents(name)):
                index.setdefault(module, set()).add(name)
        return index

    @cached_property
    def _by_folded_module(self) -> dict[str, set[str]]:
        index: dict[str, set[str]] = {}
        for module, names in self._by_module.items():
            index.setdefault(module.lower(), set()).update(names)
        return index

    @cached_property
    def _set_or_launched(self) -> set[str]:
        code, words = self._project.code, set[str]()
        for file in (*code.files, *code.unsearched):
            words.update(_VARIABLE.findall(file.text))
            if not file.is_python:
                words.update(_LAUNCH.findall(_INSTALL.sub("", file.text)))
                words.update(re.findall(r'#include *[<"](\w+)', file.text))
        return {word.lower().replace("-", "_") for word in words}


def _imports_in(text: str) -> Iterator[str]:
    for source, first, listed, quoted in _IMPORT.findall(text):
        if source or quoted:
            yield f"{source}.{first}" if first else source or quoted
        else:
            yield from (part.split()[0] for part in listed.split(",") if part.strip())
