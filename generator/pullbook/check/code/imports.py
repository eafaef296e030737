"""Which files of the user's code may import which. Only their words are read, so this is quick and wide."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from pullbook.check.code.files import CodeFile

# `from a.b import (c, d)`, `import a.b as c`
_FROM = re.compile(r"\bfrom +(\S+) +\Z")
_IMPORT = re.compile(r"import(?<!\wimport)\b *(\((?:#.*|[^)#])*|(?:.*\\\n)*.*)")
_NAME = re.compile(r"#.*|([\w.]+|\*)(?:\s+as\s+(\w+))?")
_BY_NAME = re.compile(r"import_module|__import__|pytest_plugins")


class ImportGraph:
    """The Python files, by the words that their imports have."""

    def __init__(self, files: Iterable[CodeFile]) -> None:
        self._files = [file for file in files if file.is_python]
        names = {file.module_name for file in self._files}
        self._importers: defaultdict[str, list[CodeFile]] = defaultdict(list)
        for file in self._files:
            text = file.text
            imports = text if _BY_NAME.search(text) else " ".join(map(" ".join, imports_in(text)))
            words = names.intersection(re.findall(r"\w+", imports))
            if re.search(r"\bfrom +\.+ +import", text):
                words.update(parent.name for parent in file.path.parents)
            for word in words:
                self._importers[word].append(file)

    def importers(self, file: CodeFile) -> list[CodeFile]:
        """The files that may import a file."""
        return self._importers.get(file.module_name, [])

    def reaching(self, files: Iterable[CodeFile], with_tests: bool = True) -> set[CodeFile]:
        """Some files, and all that may import them through any chain."""
        found = set(files)
        pending, asked = list(found), set()
        while pending:
            if (file := pending.pop()).module_name not in asked:
                asked.add(file.module_name)
                more = {other for other in self.importers(file) if with_tests or not other.is_test} - found
                found |= more
                pending += more
        return found

    def may_load(self, file: CodeFile, user: CodeFile) -> bool:
        """Whether a file may be loaded in a program that has another. Tests count only for tests."""
        if file.module_name in ("sitecustomize", "usercustomize"):
            return True
        if file.is_test and not user.is_test:
            return False
        loaders = self.reaching([file], user.is_test)
        loaders = self.reaching({*loaders, *self._below(loaders)}, user.is_test)
        return not loaders.isdisjoint(self.reaching([user], user.is_test))

    def _below(self, files: Iterable[CodeFile]) -> Iterator[CodeFile]:
        """What loads one of some files without naming it: the rest of its package, or of its tests."""
        folders = {file.path.parent for file in files if file.path.stem in ("__init__", "conftest")}
        return (file for file in self._files if not folders.isdisjoint(file.path.parents))


def imports_in(text: str) -> Iterator[tuple[str, str, str]]:
    """What looks like an import: any module that it is from, the name, and any name that it is given."""
    for found in _IMPORT.finditer(text):
        source = _FROM.search(text, text.rfind("\n", 0, found.start()) + 1, found.start())
        module = source[1] if source else ""
        yield from ((module, name, alias) for name, alias in _NAME.findall(found[1]) if name)
