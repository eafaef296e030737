"""The states of many names from one commit to the next, at the cost of what changed between them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from pullbook.interface.layout import Layout
from pullbook.interface.snapshot import Snapshot
from pullbook.interface.states import Key, State

_ANY_FILE = "*"  # what a flag, a variable or a requirement rests on


class Tracker:
    """Remembers which modules and headers each state rests on, and asks again only when one changes."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self.states: dict[Key, State] = {}
        self._resting_on: defaultdict[str, set[Key]] = defaultdict(set)

    def add(self, keys: Iterable[Key]) -> None:
        """Follow these names too."""
        for key in keys:
            if key not in self.states:
                self._ask(key)

    def move_to(self, snapshot: Snapshot) -> dict[Key, State]:
        """Go to another commit, and return the earlier state of each name whose state is different there."""
        stale: set[Key] = set()
        if snapshot is not self._snapshot:
            for name in _differing(self._snapshot.layout, snapshot.layout):
                stale.update(self._resting_on.pop(name, ()))
        self._snapshot = snapshot
        earlier = {key: self.states[key] for key in stale}
        return {key: state for key, state in earlier.items() if self._ask(key) != state}

    def _ask(self, key: Key) -> State:
        consulted = self._snapshot.consulted = set()
        state = self.states[key] = self._snapshot.state(key)
        for name in consulted if key.sort in ("python", "c") else [_ANY_FILE]:
            self._resting_on[name].add(key)
        return state


def _differing(old: Layout, new: Layout) -> Iterator[str]:
    yield _ANY_FILE
    yield from old.namespaces ^ new.namespaces
    yield from (name for name, _ in old.modules.items() ^ new.modules.items())
    for before, after in ((old.headers, new.headers), (old.other_headers, new.other_headers)):
        yield from (path.rpartition("/")[2] for path, _ in before.items() ^ after.items())
