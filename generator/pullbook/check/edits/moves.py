"""Which moved names may be edited in which files, given all that the code does with them."""

from collections.abc import Iterable

from pullbook.check.code.files import CodeFile
from pullbook.check.code.folders import is_within
from pullbook.check.code.imports import ImportGraph
from pullbook.check.dependency import DependencyNames
from pullbook.check.edits.aliased import aliased
from pullbook.check.edits.proposals import proven_name
from pullbook.check.edits.rivals import is_tested_for
from pullbook.check.hits import Hit
from pullbook.model.symbols import Symbol
from pullbook.rules import rules


class MovedNames:
    """The project's names that some hits would be edited to. `revision` has an alias for each."""

    def __init__(self, hits: Iterable[Hit], dependency: DependencyNames, graph: ImportGraph) -> None:
        self._dependency, self._graph = dependency, graph
        self._targets: dict[Symbol, Symbol] = {}
        self.hits: list[Hit] = []  # that have one
        for hit in hits:
            if (name := proven_name(hit)) and not name.is_outside and not hit.change.is_parameter:
                self._targets[hit.pair.key] = dependency.symbol(name.qualified)
                self.hits.append(hit)
        self.revision = aliased(dependency, self._targets)
        self._hidden: list[tuple[CodeFile, set[Symbol]]] = []

    def note_hidden(self, hit: Hit) -> None:
        """Take in a finding that only the aliases show. If no moved name explains it, all may."""
        key, home = hit.pair.key, self._dependency.old.home

        def spellings(name: Symbol) -> set[str]:
            return {name.qualified, (home(name) or name).qualified}

        moved = {
            k for k in self._targets if any(is_within(a, b) for a in spellings(key) for b in spellings(k))
        }
        is_told = rules()[hit.change.type].is_harmless or self._dependency.new.state(key).under
        self._hidden.append((hit.file, moved or (set() if is_told else set(self._targets))))

    def may_edit(self, hit: Hit) -> bool:
        """Whether the new name is sound, and hides nothing in the hit's file or in any that imports it."""
        if hit.change.is_parameter or not (target := self._targets.get(key := hit.pair.key)):
            return True
        state = self._dependency.new.state(target)
        if not state.is_present or state.deprecated or not self.revision.state(key).is_present:
            return False
        # What is of a class is not always of the subclass that stood in for it.
        old = self._dependency.old
        is_widened = old.home(target) in old.lineage(key)[1:]
        if is_widened and is_tested_for(key.name, self._graph.reaching([hit.file])):
            return False
        hiding = {file for file, moved in self._hidden if key in moved}
        return not hiding or hiding.isdisjoint(self._graph.reaching([hit.file]))
