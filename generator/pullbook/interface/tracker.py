"""The states of many names from one commit to the next, at the cost of what changed between them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from pullbook.interface.snapshot import GENERATED, Snapshot, differing
from pullbook.interface.states import Symbol, SymbolState

_ANY_FILE = "*"  # what a flag, a variable or a requirement rests on


class Tracker:
    """Remembers which definitions and headers each state rests on, and asks again only when one changes."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self.states: dict[Symbol, SymbolState] = {}
        self._resting_on: defaultdict[str, set[Symbol]] = defaultdict(set)

    def add(self, keys: Iterable[Symbol]) -> None:
        """Follow these names too."""
        for key in keys:
            if key not in self.states:
                self._ask(key)

    def move_to(self, snapshot: Snapshot) -> dict[Symbol, SymbolState]:
        """Go to another commit, and return the earlier state of each name whose state is different there."""
        stale: set[Symbol] = set()
        if snapshot is not self._snapshot:
            for name in self._differing(snapshot):
                stale.update(self._resting_on.pop(name, ()))
            self._snapshot.forget()
        self._snapshot = snapshot
        earlier = {key: self.states[key] for key in stale}
        return {key: state for key, state in earlier.items() if self._ask(key) != state}

    def _ask(self, key: Symbol) -> SymbolState:
        consulted = self._snapshot.consulted = set()
        state = self.states[key] = self._snapshot.state(key)
        for name in consulted if key.sort in ("python", "c") else [_ANY_FILE]:
            self._resting_on[name].add(key)
        return state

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
