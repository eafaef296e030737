"""The states of many names from one commit to the next, at the cost of what changed between them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from pullbook.interface.snapshot import GENERATED, Snapshot, differing
from pullbook.model.symbols import Symbol, SymbolState

_ANY_FILE = "*"  # what a flag, a variable or a requirement rests on

# Names that rest on much the same: a class with its members, a header's functions, or all the flags.
_Group = tuple[str, ...]


class Tracker:
    """Remembers which definitions and headers each state rests on, and asks again only when one changes."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self.states: dict[Symbol, SymbolState] = {}
        self._groups: defaultdict[_Group, list[Symbol]] = defaultdict(list)
        self._resting_on: defaultdict[str, set[_Group]] = defaultdict(set)

    def add(self, keys: Iterable[Symbol]) -> None:
        """Follow these names too."""
        new: defaultdict[_Group, list[Symbol]] = defaultdict(list)
        for key in keys:
            if key not in self.states:
                new[key.sort, key.scope, *key.path[: key.sort == "python"]].append(key)
        for group, members in new.items():
            self._groups[group] += members
            self.states.update(self._ask(group, members))

    def go_to(self, snapshot: Snapshot) -> dict[Symbol, SymbolState]:
        """Go to another commit, and return the states that are different there."""
        stale: set[_Group] = set()
        if snapshot is not self._snapshot:
            for name in self._differing(snapshot):
                stale.update(self._resting_on.pop(name, ()))
            self._snapshot.forget()
        self._snapshot = snapshot
        asked = (item for group in stale for item in self._ask(group, self._groups[group]))
        altered = {key: state for key, state in asked if state != self.states[key]}
        self.states |= altered
        return altered

    def _ask(self, group: _Group, keys: list[Symbol]) -> Iterator[tuple[Symbol, SymbolState]]:
        consulted = self._snapshot.consulted = set()
        state = self._snapshot.resolver.state if group[0] == "python" else self._snapshot.state
        states = list(map(state, keys))
        for name in consulted if group[0] in ("python", "c") else [_ANY_FILE]:
            self._resting_on[name].add(group)
        return zip(keys, states, strict=True)

    def _differing(self, snapshot: Snapshot) -> Iterator[str]:
        old, new = self._snapshot.layout, snapshot.layout
        yield _ANY_FILE
        if (old.roots, old.generated) != (new.roots, new.generated):
            yield GENERATED
        yield from old.namespaces ^ new.namespaces
        for name in {name for name, _ in old.modules.items() ^ new.modules.items()}:
            if name in self._resting_on:
                yield from differing(name, self._snapshot.source(name), snapshot.source(name))
        for before, after in ((old.headers, new.headers), (old.other_headers, new.other_headers)):
            yield from (path.rpartition("/")[2] for path, _ in before.items() ^ after.items())
