"""The names by which one version offers a definition."""

from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property

from pullbook.interface.advice.bindings import defined_as
from pullbook.interface.python.listing import is_private
from pullbook.interface.snapshot import Snapshot
from pullbook.model.symbols import Listed, Symbol


class Spellings:
    """Looks them up in a version's listing."""

    def __init__(self, snapshot: Snapshot, listing: Mapping[Symbol, Listed]) -> None:
        self._snapshot, self._listing = snapshot, listing

    def of(self, key: Symbol) -> list[Symbol]:
        """The listed names that end alike and lead to the same definition, the best known first."""
        home = defined_as(key, self._snapshot)
        same = (each for each in self._by_path.get(key.path, ()) if defined_as(each, self._snapshot) == home)
        return [each._replace(home=None) for each in sorted(same, key=self._rank)] if home else []

    def best(self, key: Symbol, old: Symbol) -> Symbol:
        """How to write a name in place of an old one: from the same module, or else a public one."""
        if key.sort != "python" or not key.path or key.owner == old.owner:
            return key
        top = Symbol("python", key.scope, key.path[:1])
        offered = [each for each in self.of(top) if not self._snapshot.state(each).deprecated]
        near = [each for each in offered if each.scope == old.scope]
        # A module that the manual presents is as good as the package that gathers it.
        own = [
            each for each in offered if each == top and not is_private(each.scope) and self._is_public(each)
        ]
        return key._replace(scope=[*near, *own, *offered, top][0].scope)

    def _is_public(self, key: Symbol) -> bool:
        return any(each[:3] == key[:3] and self._listing[each].evidence for each in self._by_path[key.path])

    def _rank(self, key: Symbol) -> tuple[object, ...]:
        return not self._listing[key].evidence, key.home is not None, key.scope

    @cached_property
    def _by_path(self) -> dict[tuple[str, ...], list[Symbol]]:
        found: defaultdict[tuple[str, ...], list[Symbol]] = defaultdict(list)
        for key in self._listing:
            if len(key.path) == 1 and key.sort == "python":
                found[key.path].append(key)
        return found
