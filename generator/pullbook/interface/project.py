"""The questions that can be asked of a project's interface."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from sys import intern
from typing import Self

from pullbook.history.git import Clone, GitError
from pullbook.history.objects import tree_of
from pullbook.interface.blobs import Blobs, Results, without_collection
from pullbook.interface.commits import Side, Transition, Walk, with_commits
from pullbook.interface.errors import names_in
from pullbook.interface.find import Candidate, candidates, python_key
from pullbook.interface.layout import Layout, layout_of, other_languages, parents
from pullbook.interface.moves import Moves
from pullbook.interface.requirements import Requirements
from pullbook.interface.resolver import Resolved
from pullbook.interface.snapshot import Snapshot
from pullbook.interface.states import UNREAD, Listed, Symbol, SymbolState, differences, printable
from pullbook.interface.table import order, rows_of
from pullbook.interface.tracker import Tracker
from pullbook.model.interface import ChangeTable, InterfaceChange, InterfaceReport, NameHistory
from pullbook.output.cache import digest
from pullbook.progress import Progress, silent
from pullbook.support.workers import MOST_WORKERS

TaggedCommit = tuple[str, str]  # a tag, and its commit's full id

_FEWEST_MOVES = 6  # that pay for a worker
_USED = Listed(detail="used")


class Interface:
    """A clone's interface at any commit. Use it in a `with`, at whose end the caches are written."""

    def __init__(
        self, clone: Clone, source: Sequence[str] = (), cache: Path | None = None, progress: Progress = silent
    ) -> None:
        self._clone, self._source, self._progress = clone, tuple(source), progress
        setting = digest(self._source).hex()[:8]
        self._blobs = Blobs(clone, cache and cache / "blobs", progress)
        self._layouts: Results[Layout] = Results(
            self._blobs, cache and cache / f"layouts-{setting}", most=2000
        )
        self._comparisons: Results[InterfaceReport] = Results(
            self._blobs, cache and cache / f"comparisons-{setting}", most=2000
        )
        self._tables: Results[ChangeTable] = Results(
            self._blobs, cache and cache / f"table-{setting}", most=1
        )
        self._snapshots: dict[str, Snapshot | None] = {}
        # Moves whose commits could not be read. Their results are not cached, since a fetch may bring them.
        self._unwalked: set[tuple[str, str]] = set()
        self._tracker: Tracker | None = None
        self._tree = lru_cache(4)(lambda commit: tree_of(clone, commit))
        self._listing = lru_cache(4)(Snapshot.listing)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with without_collection():
            self._blobs.close()
            for store in (self._layouts, self._comparisons, self._tables):
                store.save()

    @without_collection()
    def compare(self, old: str, new: str) -> InterfaceReport | None:
        """What a move from one commit to another breaks, or None if the clone lacks their trees."""
        if known := self._comparisons.get((old, new)):
            return known
        if not (snapshots := self._prepared([old, new])):
            return None
        before, after = snapshots
        listing = self._listing(before)
        tracker = self._tracker = self._tracker or Tracker(before)
        tracker.move_to(before)
        tracker.add(listing)
        altered = {key: listing[key] for key in tracker.move_to(after) if key in listing}
        found = self._explained(old, new, altered)
        comparison = InterfaceReport(
            tuple(sorted((change for changes in found.values() for change in changes), key=order)),
            tuple(sorted(before.unread | after.unread)),
            other_languages(self._tree(old) or {}, self._tree(new) or {}),
            has_names=bool(listing),
        )
        return comparison if (old, new) in self._unwalked else self._comparisons.put((old, new), comparison)

    @without_collection()
    def changes_to(
        self, names: Iterable[str], old: str, new: str
    ) -> dict[str, tuple[InterfaceChange, ...]] | None:
        """The changes to Python names as some code spells them, be they private, inherited or re-exported.

        Names that did not change, or that the old commit lacks, are left out.
        """
        if not (snapshots := self._prepared([old, new])):
            return None
        keys = {name: key for name in names if (key := python_key(name, snapshots[:1]))}
        listing = {key[:3]: listed.evidence for key, listed in self._listing(snapshots[0]).items()}
        found = self._explained(
            old, new, {key: Listed(listing.get(key[:3]), "used") for key in keys.values()}
        )
        return {name: tuple(found[key]) for name, key in keys.items() if key in found}

    def requirements(self, commit: str) -> Requirements | None:
        """Read what the project requires at a commit. None if the clone lacks its trees."""
        snapshots = self._prepared([commit])
        return snapshots[0].layout.requirements if snapshots else None

    def packages(self, commit: str) -> tuple[str, ...]:
        """The outermost packages and modules that a commit ships, looking through any shared namespace."""
        names = {name for snapshot in self._prepared([commit]) or () for name in snapshot.layout.shipped}
        return tuple(sorted(name for name in names if names.isdisjoint(parents(name))))

    def state_of(self, name: str, commit: str) -> SymbolState:
        """What a commit says of a flag, or of a dotted Python name."""
        snapshots = self._prepared([commit]) or []
        key = Symbol("flag", "", (name,)) if name.startswith("-") else python_key(name, snapshots)
        return snapshots[0].state(key) if snapshots and key else UNREAD

    def definition_of(self, name: str, commit: str) -> str | None:
        """Where a dotted name is defined, which all the names of one thing have in common."""
        snapshots = self._prepared([commit])
        found = snapshots[0].resolver.locate(name) if snapshots else None
        return ".".join([found.module, *found.path]) if isinstance(found, Resolved) else None

    @without_collection()
    def table(self, releases: Sequence[TaggedCommit]) -> ChangeTable | None:
        """The changes between any two releases, given oldest first. None if the clone lacks any's trees."""
        tags, commits = tuple(tag for tag, _ in releases), [commit for _, commit in releases]
        if known := self._tables.get(key := digest(tags, commits)):
            return known
        if not (snapshots := self._prepared(commits)):
            return None if releases else ChangeTable((), ())
        steps = self._compare_all(list(pairwise(commits)))
        table = ChangeTable(tags, rows_of(snapshots, map(self._listing, snapshots), steps))
        return self._tables.put(key, table) if self._unwalked.isdisjoint(pairwise(commits)) else table

    @without_collection()
    def find(
        self, text: str, releases: Sequence[TaggedCommit], most: int = 10
    ) -> tuple[NameHistory, ...] | None:
        """What a name, a flag or an error may mean, the best first. None if the clone lacks trees."""
        if not (snapshots := self._prepared([commit for _, commit in releases])):
            return None if releases else ()
        found = [candidate for sought in names_in(text) for candidate in candidates(sought, snapshots)]
        best: dict[str, Candidate] = {}
        for candidate in sorted(found, key=lambda candidate: candidate.rank):
            best.setdefault(candidate.qualified, candidate)
        return tuple(self._matches(list(best.values())[:most], releases))

    def _compare_all(self, moves: Sequence[tuple[str, str]]) -> list[InterfaceReport]:
        """Compare many moves. Each core takes a run of them, since neighbours share most of their work."""

        def compare(move: tuple[str, str]) -> tuple[InterfaceReport, bool]:
            return self.compare(*move) or InterfaceReport((), (), ()), move in self._unwalked

        found = {move: report for move in moves if (report := self._comparisons.get(move))}
        new = [move for move in moves if move not in found]
        results = self._blobs.map_on_cores(compare, new, max(_FEWEST_MOVES, len(new) // MOST_WORKERS + 1))
        for done, (move, (report, is_unwalked)) in enumerate(zip(new, results, strict=True), 1):
            found[move] = report
            if is_unwalked:
                self._unwalked.add(move)
            else:
                self._comparisons.put(move, report)
            self._progress("Comparing releases", done, len(new))
        return [found[move] for move in moves]

    def _matches(self, found: Sequence[Candidate], releases: Sequence[TaggedCommit]) -> Iterator[NameHistory]:
        """A name's first release is compared with the one before it, and its last with the one after."""
        moves: dict[tuple[int, int], dict[Symbol, Listed]] = {}
        for candidate in found:
            for move in filter(None, candidate.edges(len(releases))):
                moves.setdefault(move, {})[candidate.key] = _USED
        changes = {
            (old, new, change.qualified): change
            for (old, new), keys in moves.items()
            for found_there in self._explained(releases[old][1], releases[new][1], keys).values()
            for change in found_there
            if change.type.endswith("removed")
        }
        for candidate in found:
            added, removed = (
                changes.get((*move, candidate.qualified)) or changes.get((*move, candidate.key.qualified))
                if move
                else None
                for move in candidate.edges(len(releases))
            )
            yield NameHistory(
                printable(candidate.qualified),
                tuple(tag for index, (tag, _) in enumerate(releases) if candidate.held_in >> index & 1),
                added.commits if added and added.is_lost else (),
                removed.commits if removed and not removed.is_lost else (),
                removed.moved_to if removed else None,
                removed is not None and removed.is_renamed,
                candidate.rank,
                tuple(tag for index, (tag, _) in enumerate(releases) if candidate.unknown_in >> index & 1),
            )

    def _explained(
        self, old: str, new: str, keys: Mapping[Symbol, Listed]
    ) -> dict[Symbol, list[InterfaceChange]]:
        """The changes to some names, with their commits and where they went."""
        before, after = self._snapshots[old], self._snapshots[new]
        assert before and after
        states = {key: before.state(key) for key in keys}
        found = {key: differences(key, keys[key], state, after.state(key)) for key, state in states.items()}
        if not (found := {key: changes for key, changes in found.items() if changes}):
            return {}
        steps: dict[Symbol, list[Transition]] = {}
        with suppress(GitError):  # a partial clone may have the trees of the two sides alone
            walk = Walk(self._clone, self._blobs, Side(old, before), Side(new, after))
            steps = walk.steps(list(found), self._tree(old) or {})
        if not steps:
            self._unwalked.add((old, new))
        listing = self._listing(after)
        moves = Moves(before, after, listing, listing.keys() - self._listing(before).keys())
        for key, changes in found.items():
            own = steps.get(key, [])
            made = (with_commits(change, key, keys[key], states[key], own) for change in changes)
            found[key] = [moves.traced(change, key, own) for change in made]
        return found

    def _prepared(self, commits: Sequence[str]) -> list[Snapshot] | None:
        """Each commit's snapshot, with its files read, or None if any commit lacks its trees."""
        new = [commit for commit in dict.fromkeys(commits) if commit not in self._snapshots]
        for number, commit in enumerate(new, 1):
            layout = self._layouts.get(commit) or self._layout(commit)
            self._snapshots[commit] = Snapshot(layout, self._blobs) if layout else None
            self._progress("Listing source files", number, len(new))
        fresh = filter(None, (self._snapshots[commit] for commit in new))
        self._blobs.prepare(item for snapshot in fresh for item in snapshot.wanted())
        snapshots = [snapshot for commit in commits if (snapshot := self._snapshots[commit])]
        return snapshots if len(snapshots) == len(commits) else None

    def _layout(self, commit: str) -> Layout | None:
        if (tree := self._tree(commit)) is None:
            return None
        shared = {intern(path): intern(blob) for path, blob in tree.items()}  # which keeps the cache small
        return self._layouts.put(commit, layout_of(shared, self._blobs.read, self._source))
