"""The questions that can be asked of a project's interface."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Self

from pullbook.history.git.clone import Clone, GitError
from pullbook.history.git.objects import tree_of
from pullbook.interface.blobs import Blobs, Results, without_collection
from pullbook.interface.changes.commits import Side, Transition, Walk, with_commits
from pullbook.interface.changes.errors import names_in
from pullbook.interface.changes.find import Candidate, candidates, python_key
from pullbook.interface.changes.successors import Moves
from pullbook.interface.changes.table import order, rows_of
from pullbook.interface.changes.timelines import Timelines
from pullbook.interface.changes.tracker import Tracker
from pullbook.interface.layout import Layout, layout_of, module_name, other_languages, parents
from pullbook.interface.packaging.files import PACKAGING_FILES
from pullbook.interface.python.resolver import Resolved
from pullbook.interface.snapshot import Snapshot
from pullbook.interface.states import differences, printable
from pullbook.model.interface import ChangeTable, InterfaceChange, InterfaceReport, NameHistory
from pullbook.model.requirements import Requirements
from pullbook.model.symbols import UNREAD, Listed, Symbol, SymbolState
from pullbook.output.cache import digest
from pullbook.progress import Progress, silent

TaggedCommit = tuple[str, str]  # a tag, and its commit's full id

_USED = Listed(detail="used")
# `kiln = "kiln.cli:main"`, as each kind of packaging file spells it
_ENTRY_POINT = re.compile(rb"""([\w-]+)["']? *= *["']?[A-Za-z_][\w.]*:[A-Za-z_]""")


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
        self._kept_timelines: Results[Timelines] = Results(
            self._blobs, cache and cache / f"timelines-{setting}", most=1
        )
        self._timelines = Timelines()  # of the last table, which knows what differs between its releases
        self._snapshots: dict[str, Snapshot | None] = {}
        # Moves whose commits could not be read. Their results are not cached, since a fetch may bring them.
        self._unwalked: set[tuple[str, str]] = set()
        self._tracker: Tracker | None = None
        self._tree = lru_cache(1000)(lambda commit: tree_of(clone, commit))
        self._listing = lru_cache(4)(self._listing_of)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with without_collection():
            self._blobs.close()
            for store in (self._layouts, self._comparisons, self._kept_timelines):
                store.save()
        del self._listing  # its cycle would keep all that was read in memory

    @property
    def is_whole(self) -> bool:
        """Whether the clone had all that the answers so far needed, so that no fetch can change them."""
        return not (self._blobs.missing or self._unwalked) and all(self._snapshots.values())

    @without_collection()
    def compare(self, old: str, new: str) -> InterfaceReport | None:
        """What a move from one commit to another breaks, or None if the clone lacks their trees."""
        if known := self._comparisons.get((old, new)):
            return known
        if not (snapshots := self._snapshots_of([old, new])):
            return None
        before, after = snapshots
        altered = self._altered(old, new, before, after)
        listing = self._listing(old)
        found = self._explained(old, new, {key: listing[key] for key in altered if key in listing})
        comparison = InterfaceReport(
            tuple(sorted((change for changes in found.values() for change in changes), key=order)),
            tuple(sorted(before.unread | after.unread)),
            other_languages(self._tree(old) or {}, self._tree(new) or {}),
            has_names=bool(listing),
        )
        before.forget()
        return comparison if (old, new) in self._unwalked else self._comparisons.put((old, new), comparison)

    @without_collection()
    def changes_to(
        self, names: Iterable[str], old: str, new: str
    ) -> dict[str, tuple[InterfaceChange, ...]] | None:
        """The changes to Python names as some code spells them, be they private, inherited or re-exported.

        Names that did not change, or that the old commit lacks, are left out.
        """
        if not (snapshots := self._snapshots_of([old, new])):
            return None
        keys = {name: key for name in names if (key := python_key(name, snapshots[:1]))}
        self._blobs.prepare(item for snapshot in snapshots for item in snapshot.wanted())
        listing = {key[:3]: listed.evidence for key, listed in self._listing(old).items()}
        found = self._explained(
            old, new, {key: Listed(listing.get(key[:3]), "used") for key in keys.values()}
        )
        return {name: tuple(found[key]) for name, key in keys.items() if key in found}

    def requirements(self, commit: str) -> Requirements | None:
        """Read what the project requires at a commit. None if the clone lacks its trees."""
        snapshots = self._snapshots_of([commit])
        return snapshots[0].layout.requirements if snapshots else None

    def packages(self, commit: str) -> tuple[str, ...]:
        """The outermost packages and modules that a commit ships, looking through any shared namespace."""
        names = {name for snapshot in self._snapshots_of([commit]) or () for name in snapshot.layout.shipped}
        return tuple(sorted(name for name in names if names.isdisjoint(parents(name))))

    def other_packages(self, commit: str) -> set[str]:
        """The top-level packages that a commit has beside those that are compared."""
        layouts = (snapshot.layout for snapshot in self._snapshots_of([commit]) or ())
        found = {
            name for layout in layouts for name, (path, _) in layout.modules.items() if "/__init__." in path
        }
        return {name for name in found if "." not in name} - {
            p.partition(".")[0] for p in self.packages(commit)
        }

    def left_out(self, commit: str) -> dict[str, str]:
        """The file of each module that is never read, since it is taken for a test or for others' code."""
        return {
            name: path
            for snapshot in self._snapshots_of([commit]) or ()
            for path in self._tree(commit) or ()
            if (name := module_name(path, snapshot.layout.roots)) and name not in snapshot.layout.modules
        }

    def programs(self, commit: str) -> set[str]:
        """What starts the project: the commands that it installs, and the scripts in its top folder."""
        tree = self._tree(commit) or {}
        texts = (self._blobs.read(tree[path]) or b"" for path in PACKAGING_FILES if path in tree)
        scripts = {path for path in tree if "/" not in path and path.endswith((".py", ".sh"))}
        commands = {name.decode() for text in texts for name in _ENTRY_POINT.findall(text)}
        return (scripts - set(PACKAGING_FILES)) | (commands - {"build-backend"})

    def public_symbols(self, commit: str) -> list[Symbol]:
        """All that a commit offers to its users."""
        listing = self._listing(commit) if self._snapshots_of([commit]) else {}
        return [key for key, listed in listing.items() if listed.evidence]

    def state_of(self, name: str, commit: str) -> SymbolState:
        """What a commit says of a flag, or of a dotted Python name."""
        snapshots = self._snapshots_of([commit]) or []
        key = Symbol("flag", "", (name,)) if name.startswith("-") else python_key(name, snapshots)
        return snapshots[0].state(key) if snapshots and key else UNREAD

    def definition_of(self, name: str, commit: str) -> str | None:
        """Where a dotted name is defined, which all the names of one thing have in common."""
        snapshots = self._snapshots_of([commit])
        found = snapshots[0].resolver.locate(name) if snapshots else None
        return ".".join([found.module, *found.path]) if isinstance(found, Resolved) else None

    @without_collection()
    def table(self, *families: Sequence[TaggedCommit]) -> ChangeTable | None:
        """The changes between any two releases, given lowest first. None if the clone lacks any's trees."""
        releases = [release for family in families for release in family]
        tags, commits = tuple(tag for tag, _ in releases), [commit for _, commit in releases]
        if not (snapshots := self._snapshots_of(commits)):
            return None if releases else ChangeTable((), ())
        self._timelines = self._kept_timelines.get("releases") or Timelines()
        if self._timelines.commits != tuple(commits):
            timelines = self._timelines.along(commits, snapshots, self._progress)
            self._timelines = self._kept_timelines.put("releases", timelines)
        steps, starts = [], set(accumulate(map(len, families)))
        for place, move in enumerate(pairwise(commits), 1):
            # No step leads from one family's highest release to the next one's lowest.
            report = None if place in starts else self.compare(*move)
            steps.append(report or InterfaceReport((), (), ()))
            self._progress("Comparing releases", len(steps), len(commits) - 1)
        return ChangeTable(tags, rows_of(self._timelines, steps))

    @without_collection()
    def find(
        self, text: str, *families: Sequence[TaggedCommit], most: int = 10
    ) -> tuple[NameHistory, ...] | None:
        """What a name, a flag or an error may mean, the best first. None if the clone lacks trees.

        When a name came and went is told within the last family of tags that has it.
        """
        releases = [release for family in families for release in family]
        if not (snapshots := self._snapshots_of([commit for _, commit in releases])):
            return None if releases else ()
        found = [candidate for sought in names_in(text) for candidate in candidates(sought, snapshots)]
        best: dict[str, Candidate] = {}
        for candidate in sorted(found, key=lambda candidate: candidate.rank):
            best.setdefault(candidate.qualified, candidate)
        places = [range(*ends) for ends in pairwise([0, *accumulate(map(len, families))])]
        return tuple(self._matches(list(best.values())[:most], releases, places))

    def _altered(self, old: str, new: str, before: Snapshot, after: Snapshot) -> Iterable[Symbol]:
        """Some names, among which are all that the old commit offers and the new one has otherwise."""
        if old in self._timelines.commits and new in self._timelines.commits:
            return self._timelines.altered(old, new)
        self._blobs.prepare([*before.wanted(), *after.wanted()])
        tracker = self._tracker = self._tracker or Tracker(before)
        tracker.move_to(before)
        tracker.add(self._listing(old))
        return tracker.move_to(after)

    def _listing_of(self, commit: str) -> dict[Symbol, Listed]:
        if commit in self._timelines.commits:
            return self._timelines.listing(self._timelines.commits.index(commit))
        snapshot = self._snapshots[commit]
        return snapshot.listing() if snapshot else {}

    def _matches(
        self, found: Sequence[Candidate], releases: Sequence[TaggedCommit], families: Sequence[range]
    ) -> Iterator[NameHistory]:
        """A name's first release is compared with the one before it, and its last with the one after."""
        moves: dict[tuple[int, int], dict[Symbol, Listed]] = {}
        for candidate in found:
            for move in filter(None, candidate.edges(families)):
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
                for move in candidate.edges(families)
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
        listing = self._listing(new)
        moves = Moves(before, after, listing, listing.keys() - self._listing(old).keys())
        for key, changes in found.items():
            own = steps.get(key, [])
            made = (with_commits(change, key, keys[key], states[key], own) for change in changes)
            found[key] = [moves.traced(change, key, own) for change in made]
        return found

    def _snapshots_of(self, commits: Sequence[str]) -> list[Snapshot] | None:
        """Each commit's snapshot, or None if any commit lacks its trees."""
        new = [commit for commit in dict.fromkeys(commits) if commit not in self._snapshots]
        for number, commit in enumerate(new, 1):
            layout = self._layouts.get(commit) or self._layout(commit)
            self._snapshots[commit] = Snapshot(layout, self._blobs) if layout else None
            self._progress("Listing source files", number, len(new))
        snapshots = [snapshot for commit in commits if (snapshot := self._snapshots[commit])]
        return snapshots if len(snapshots) == len(commits) else None

    def _layout(self, commit: str) -> Layout | None:
        if (tree := self._tree(commit)) is None:
            return None
        return self._layouts.put(commit, layout_of(tree, self._blobs.read, self._source))
