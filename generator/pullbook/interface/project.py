"""The questions that can be asked of a project's interface."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import accumulate, chain, pairwise
from typing import Self

from pullbook.cache.store import Cache
from pullbook.history.git.clone import Clone, GitError
from pullbook.history.git.objects import apart, file_changes, tree_of
from pullbook.interface.advice.between import Between, Traced
from pullbook.interface.advice.gather import advice_for
from pullbook.interface.blobs import Blobs, without_collection
from pullbook.interface.changes.commits import Side, Transition, Walk, with_commits
from pullbook.interface.changes.histories import ReleaseSearch, TaggedCommit
from pullbook.interface.changes.table import order, rows_of
from pullbook.interface.changes.timelines import Timelines
from pullbook.interface.changes.tracker import Tracker
from pullbook.interface.layout import Layout, layout_of, other_languages
from pullbook.interface.revision import Revision, source_text
from pullbook.interface.snapshot import Snapshot
from pullbook.model.interface import ChangeTable, InterfaceChange, InterfaceReport, NameHistory
from pullbook.model.symbols import Listed, Symbol
from pullbook.progress import Progress
from pullbook.rules import differences
from pullbook.rules.rule import Pair


class Interface:
    """A clone's interface at any commit. Use it in a `with`.

    `built` gives, for a commit, another that has the files of its wheel, which are then read instead.
    """

    def __init__(
        self,
        clone: Clone,
        source: Sequence[str],
        cache: Cache,
        progress: Progress,
        built: Mapping[str, str] | None = None,
    ) -> None:
        self._clone, self._source, self.cache, self._progress = clone, tuple(source), cache, progress
        self._blobs = Blobs(clone, cache, progress)
        self._timelines = Timelines()  # they know what differs between their commits
        self._snapshots: dict[str, Snapshot | None] = {}
        self._tracker: Tracker | None = None
        self._tree = lru_cache(1000)(lambda commit: tree_of(clone, (built or {}).get(commit, commit)))
        self._listing = lru_cache(4)(self._listing_of)

    @property
    def clone(self) -> Clone:
        """What it is read from."""
        return self._clone

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._blobs.close()
        del self._listing  # its cycle would keep all that was read in memory

    def kept_comparison(self, old: str, new: str) -> InterfaceReport | None:
        """What `compare` gave earlier, if it is still kept."""
        return self.cache.get(("comparison", old, new), InterfaceReport)

    @without_collection()
    def compare(self, old: str, new: str) -> InterfaceReport | None:
        """What an upgrade from one commit to another breaks, or None if the clone lacks their trees."""
        if known := self.kept_comparison(old, new):
            return known
        if not (snapshots := self._snapshots_of([old, new])):
            return None
        found = chain.from_iterable(self.explained(old, new, self.unexplained(old, new)).values())
        comparison = replace(self.outline(old, new), changes=tuple(sorted(found, key=order)))
        snapshots[0].forget()
        return self.cache.put(("comparison", old, new), comparison)

    @without_collection()
    def outline(self, old: str, new: str) -> InterfaceReport:
        """What `compare` says of two commits that have been opened, but for the changes."""
        before, after = self._opened(old, new)
        self._blobs.prepare([*before.wanted(), *after.wanted()])
        return InterfaceReport(
            (),
            tuple(sorted(before.unread | after.unread)),
            other_languages(self._tree(old) or {}, self._tree(new) or {}, before.layout),
            has_names=bool(self._listing(old)),
        )

    @without_collection()
    def unexplained(self, old: str, new: str) -> dict[Pair, list[InterfaceChange]]:
        """The changes between two commits that have been opened. No commit between them is read."""
        altered, listing = self._altered(old, new, *self._opened(old, new)), self._listing(old)
        return self._differences(old, new, {key: listing[key] for key in altered if key in listing})

    def at(self, commit: str) -> Revision | None:
        """One commit, or None if the clone lacks its trees."""
        if not (snapshots := self._snapshots_of([commit])):
            return None
        return Revision(
            commit, snapshots[0], self._tree(commit) or {}, self._blobs, lambda: self._listing(commit)
        )

    @without_collection()
    def explained(
        self, old: str, new: str, found: Mapping[Pair, Sequence[InterfaceChange]]
    ) -> dict[Pair, list[InterfaceChange]]:
        """Some changes between two commits that have been opened, with their commits and their advice."""
        if not found:
            return {}
        between = self._between(old, new)
        if not (steps := between.follow(list({pair.key: None for pair in found}))):
            self.cache.lacks_objects = True
        traced = [
            Traced(pair, with_commits(change, pair.key, pair.listed, pair.old, own), own)
            for pair, changes in found.items()
            for own in [steps.get(pair.key, [])]
            for change in changes
        ]
        whole: dict[Pair, list[InterfaceChange]] = {pair: [] for pair in found}
        for each, advice in zip(traced, advice_for(traced, between), strict=True):
            whole[each.pair].append(replace(each.change, advice=advice))
        return whole

    def advised(
        self, old: str, new: str, changes: Sequence[tuple[Pair, InterfaceChange]]
    ) -> list[InterfaceChange]:
        """Give their advice to some changes that have their commits, and that no name's state shows."""
        traced = [Traced(pair, change, ()) for pair, change in changes]
        found = advice_for(traced, self._between(old, new)) if traced else []
        return [replace(each.change, advice=advice) for each, advice in zip(traced, found, strict=True)]

    def edits(self, old: str, new: str, paths: Collection[str]) -> Iterator[tuple[str, dict[str, list[str]]]]:
        """Each commit that only `new` has, with the texts before and after of those paths that it edits."""

        def text(blob: str | None) -> str:
            return (source_text(self._blobs.read(blob)) if blob else None) or ""

        with suppress(GitError):
            gained = (row for row in apart(self._clone, old, new) if row[2])
            steps = [(commit, parents[0]) for commit, parents, _ in gained if len(parents) == 1]
            for (commit, _), changes in zip(steps, file_changes(self._clone, steps), strict=True):
                yield commit, {path: [text(was), text(now)] for path, was, now, _ in changes if path in paths}

    def recall_timelines(self) -> None:
        """Take up the timelines that were last made, which make it quick to compare their commits."""
        self._timelines = self.cache.get("timelines", Timelines) or Timelines()

    @without_collection()
    def make_timelines(self, commits: Sequence[str]) -> bool:
        """Work out how each name stands in each commit. False if the clone lacks any's trees."""
        self.recall_timelines()
        if self._timelines.commits != tuple(commits):
            if not (snapshots := self._snapshots_of(commits)):
                return False
            new = (
                each
                for commit, each in zip(commits, snapshots, strict=True)
                if commit not in self._timelines.commits
            )
            self._blobs.prepare(chain.from_iterable(snapshot.wanted() for snapshot in new))
            timelines = self._timelines.along(commits, snapshots, self._progress)
            self._timelines = self.cache.put("timelines", timelines)
        return True

    @without_collection()
    def table(self, *families: Sequence[TaggedCommit]) -> ChangeTable | None:
        """The changes between any two releases, given lowest first. None if the clone lacks any's trees."""
        releases = [release for family in families for release in family]
        tags, commits = tuple(tag for tag, _ in releases), [commit for _, commit in releases]
        if not releases or not self.make_timelines(commits):
            return None if releases else ChangeTable((), ())
        steps, starts = [], set(accumulate(map(len, families)))
        for place, step in enumerate(pairwise(commits), 1):
            # No step leads from one family's highest release to the next one's lowest.
            report = None if place in starts else self.compare(*step)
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
        search = ReleaseSearch(
            self._clone, self._blobs, self._progress, families, self._snapshot, self._changes
        )
        return search.find(text, snapshots, most)

    def _between(self, old: str, new: str) -> Between:
        sides = [Side(*side) for side in zip((old, new), self._opened(old, new), strict=True)]

        def follow(keys: Sequence[Symbol]) -> dict[Symbol, list[Transition]]:
            with suppress(GitError):  # a partial clone may have the trees of the two sides alone
                return Walk(self._clone, self._blobs, *sides).steps(keys, self._tree(old) or {})
            return {}

        listings = self._listing(old), self._listing(new)
        return Between(self._clone, self._blobs, sides[0], sides[1], listings, follow)

    def _altered(self, old: str, new: str, before: Snapshot, after: Snapshot) -> Iterable[Symbol]:
        """Some names, among which are all that the old commit offers and the new one has otherwise."""
        if old in self._timelines.commits and new in self._timelines.commits:
            return self._timelines.altered(old, new)
        self._blobs.prepare([*before.wanted(), *after.wanted()])
        tracker = self._tracker = self._tracker or Tracker(before)
        tracker.go_to(before)
        tracker.add(self._listing(old))
        return tracker.go_to(after)

    @without_collection()
    def _listing_of(self, commit: str) -> dict[Symbol, Listed]:
        if commit in self._timelines.commits:
            return self._timelines.listing(self._timelines.commits.index(commit))
        snapshot = self._snapshots[commit]
        return snapshot.listing() if snapshot else {}

    def _changes(self, old: str, new: str, keys: Mapping[Symbol, Listed]) -> list[InterfaceChange]:
        return [*chain.from_iterable(self.explained(old, new, self._differences(old, new, keys)).values())]

    def _differences(
        self, old: str, new: str, keys: Mapping[Symbol, Listed]
    ) -> dict[Pair, list[InterfaceChange]]:
        before, after = self._opened(old, new)
        pairs = (Pair(key, listed, before.state(key), after.state(key)) for key, listed in keys.items())
        return {pair: changes for pair in pairs if (changes := differences(pair))}

    def _opened(self, old: str, new: str) -> tuple[Snapshot, Snapshot]:
        before, after = self._snapshots[old], self._snapshots[new]
        assert before and after
        return before, after

    def _snapshot(self, commit: str) -> Snapshot | None:
        return next(iter(self._snapshots_of([commit]) or ()), None)

    def _snapshots_of(self, commits: Sequence[str]) -> list[Snapshot] | None:
        """Each commit's snapshot, or None if any commit lacks its trees."""
        new = [commit for commit in dict.fromkeys(commits) if commit not in self._snapshots]
        for number, commit in enumerate(new, 1):
            layout = self.cache.get(("layout", commit), Layout) or self._layout(commit)
            self._snapshots[commit] = Snapshot(layout, self._blobs) if layout else None
            self._progress("Listing source files", number, len(new))
        snapshots = [snapshot for commit in commits if (snapshot := self._snapshots[commit])]
        return snapshots if len(snapshots) == len(commits) else None

    def _layout(self, commit: str) -> Layout | None:
        if (tree := self._tree(commit)) is None:
            self.cache.lacks_objects = True
            return None
        return self.cache.put(("layout", commit), layout_of(tree, self._blobs.read, self._source))
