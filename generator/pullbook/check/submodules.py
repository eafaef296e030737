"""Submodules that the user's code reaches as attributes, and that nothing imports for it any more."""

import ast
import re
from collections.abc import Iterator, Sequence
from functools import cache, cached_property

from pullbook.check.code.files import CodeFile, Spot
from pullbook.check.code.imports import imports_in
from pullbook.check.dependency import DependencyNames
from pullbook.check.hits import Breakage, Probe
from pullbook.check.uses.reference import CodeReference
from pullbook.interface.imports import imported_by, loaded
from pullbook.interface.layout import parents
from pullbook.interface.python.modules import ModuleReader
from pullbook.rules import submodule_unloaded
from pullbook.rules.rule import Difference

_BY_NAME = re.compile(r"import_module|__import__")


class Submodules:
    """Works out which modules each version loads for a file's imports."""

    def __init__(self, dependency: DependencyNames) -> None:
        self._dependency, self._loaded = dependency, cache(loaded)
        self._imports_of = cache(self._imports)

    def of(self, reference: CodeReference) -> Iterator[Breakage]:
        """What fails if a reference is to such a submodule."""
        old, new, key, spot = self._dependency.old, self._dependency.new, reference.key, reference.places[0]
        if key.path or reference.use.action != "read" or not isinstance(spot.node, ast.Attribute):
            return
        package = new.facts_of(key.scope.rpartition(".")[0])
        if not package or key.name in package.names or not new.state(key).is_present:
            return
        imports = self._imports_of(spot.file)
        before, after = self._loaded(old, imports), self._loaded(new, imports)
        if key.scope in before - after:
            pair = self._dependency.pair(key, key)
            change = pair.change(submodule_unloaded.RULE.type, Difference())
            doubt = str(package.doubt or "") or reference.doubt or self._doubt(spot, key.scope)
            yield Breakage(spot, pair, change, "AttributeError", doubt, self._probe(key.scope, before, after))

    def _doubt(self, spot: Spot, module: str) -> str | None:
        """Why it may have been loaded all the same."""
        new, word = self._dependency.new, re.compile(rf"\b{module.rpartition('.')[2]}\b")
        if module in self._ever_loaded:
            return "other code imports it, and may have run first"
        texts = [file.text for file in self._dependency.users if file.is_python]
        if any(re.search(rf"""["']{re.escape(module)}\b""", text) for text in texts):  # as `patch` is given
            return "it may be imported by name"
        texts += [new.text_of(each) or "" for each in self._ever_loaded]
        is_named = any(_BY_NAME.search(text) and word.search(text) for text in texts)
        if is_named or any(_BY_NAME.search(new.text_of(each) or "") for each in parents(module)):
            return "it may be imported by name"
        is_unread = any(not new.facts_of(each) for each in self._ever_loaded)
        return "a file that was not read may import it" if is_unread else None

    @cached_property
    def _ever_loaded(self) -> set[str]:
        imports = (self._imports_of(file) for file in self._dependency.users if file.is_python)
        return loaded(self._dependency.new, frozenset().union(*imports), with_functions=True)

    def _imports(self, file: CodeFile) -> frozenset[str]:
        names = (f"{module}.{name}" if module else name for module, name, _ in imports_in(file.text))
        return frozenset(name for name in names if self._dependency.owns(name, file))

    def _probe(self, module: str, before: set[str], after: set[str]) -> Probe:
        """Tells the commits that cut a chain of imports which led to a module."""
        old = self._dependency.old
        chain = [module]
        for link in chain:
            if link not in after:
                chain += (e for e in before if e not in chain and link in imported_by(old, e))
        words = {link.rpartition(".")[2] for link in chain if link not in after}

        def count(texts: Sequence[str]) -> int:
            read = filter(None, (ModuleReader().read(text.encode()) for text in texts))
            return sum(len(words & {w for name in each.imports for w in name.split(".")}) for each in read)

        files = frozenset(old.layout.modules[link][0] for link in chain[1:])
        return Probe(files, lambda earlier, later: count(earlier) > count(later))
