"""The questions that can be asked of a project's interface."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, lru_cache
from itertools import accumulate, chain, pairwise
from typing import Self

from pullbook.cache.store import Cache
from pullbook.history.git.clone import Clone, GitError
from pullbook.history.git.objects import apart, file_changes, tree_of
from pullbook.interface.advice.between import Between, Traced
from pullbook.interface.advice.gather import advice_for
from pullbook.interface.blobs import Blobs, without_collection
from pullbook.interface.changes.clues import Clue, Reader, message_reader, reader_of, string_reader
from pullbook.interface.changes.commits import Side, Transition, Walk, turning_commit, with_commits
from pullbook.interface.changes.errors import Sought, failure_in, names_in
from pullbook.interface.changes.find import OWNED, USED, Candidate, candidates, edges, top_names
from pullbook.interface.changes.table import order, rows_of
from pullbook.interface.changes.timelines import Timelines
from pullbook.interface.changes.tracker import Tracker
from pullbook.interface.layout import Layout, layout_of, other_languages
from pullbook.interface.revision import Revision, source_text
from pullbook.interface.snapshot import Snapshot
from pullbook.model.advice import NO_ADVICE
from pullbook.model.interface import ChangeTable, InterfaceChange, InterfaceReport, NameHistory
from pullbook.model.symbols import Listed, Symbol
from pullbook.progress import Progress
from pullbook.rules import differences, rules
from pullbook.rules.rule import Pair, printable

TaggedCommit = tuple[str, str]  # a tag, and its commit's full id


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
        self._timelines = Timelines()  # of the last table, which knows what differs between its releases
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

    @without_collection()
    def compare(self, old: str, new: str) -> InterfaceReport | None:
        """What an upgrade from one commit to another breaks, or None if the clone lacks their trees."""
        if known := self.cache.get(("comparison", old, new), InterfaceReport):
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

    @without_collection()
    def table(self, *families: Sequence[TaggedCommit]) -> ChangeTable | None:
        """The changes between any two releases, given lowest first. None if the clone lacks any's trees."""
        releases = [release for family in families for release in family]
        tags, commits = tuple(tag for tag, _ in releases), [commit for _, commit in releases]
        if not (snapshots := self._snapshots_of(commits)):
            return None if releases else ChangeTable((), ())
        self._timelines = self.cache.get("timelines", Timelines) or Timelines()
        if self._timelines.commits != tuple(commits):
            timelines = self._timelines.along(commits, snapshots, self._progress)
            self._timelines = self.cache.put("timelines", timelines)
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
        places = [range(*ends) for ends in pairwise([0, *accumulate(map(len, families))])]
        failure, found, histories = failure_in(text), list[Candidate](), list[NameHistory]()
        is_traced = failure.is_in(top_names(snapshots))
        if failure.message:
            # Python code gives a message only in a traceback that passes through it.
            reader = message_reader(failure.message, is_traced or not failure.files, self._blobs)
            for message in self._clue_history(reader, (), releases, places):
                # It may refuse a value, which the project has lost while it had the message.
                read = failure.value and string_reader(Sought(failure.value, None, "string"), self._blobs)
                values = self._clue_history(read, (), releases, places) if read else ()
                lost = (each for each in values if each.removed_by and each.releases[-1] in message.releases)
                histories += (*(replace(each, rank=message.rank) for each in lost), message)
        for sought in names_in(text):
            names = candidates(sought, failure, snapshots, places)
            is_own_method = "." in (sought.owner or "") and any(name.rank <= OWNED for name in names)
            read = reader_of(sought, failure, self._blobs, snapshots)
            if read and not (sought.sort == "keyword" and is_own_method):
                # What every release has explains nothing, and what comes and goes with a name adds nothing.
                dull = [(1 << len(releases)) - 1, *(name.held_in for name in names[:1])]
                histories += self._clue_history(read, dull, releases, places)
            found += names
        best: dict[str, Candidate] = {}
        for candidate in sorted(found, key=lambda candidate: candidate.rank):
            best.setdefault(candidate.qualified, candidate)
        histories += self._matches(list(best.values())[:most], releases, places)
        return tuple(sorted(histories, key=lambda history: history.rank))[:most]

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

    def _clue_history(
        self, read: Reader, dull: Collection[int], releases: Sequence[TaggedCommit], families: Sequence[range]
    ) -> Iterator[NameHistory]:
        """The history of the likeliest clue, if one stands out. `dull` has masks that rule one out."""

        @cache
        def at(commit: str) -> frozenset[Clue] | None:
            snapshots = self._snapshots_of([commit])
            return read(snapshots[0]) if snapshots else None

        def made(old: int, new: int, is_held: bool) -> tuple[str, ...]:
            def holds(commit: str) -> bool | None:
                return None if (found := at(commit)) is None else (best in found) == is_held

            return tuple(
                filter(None, [turning_commit(self._clone, releases[old][1], releases[new][1], holds)])
            )

        masks: defaultdict[Clue, int] = defaultdict(int)
        for place, (_, commit) in enumerate(releases):
            for clue in at(commit) or ():
                masks[clue] |= 1 << place
            self._progress("Searching the source", place + 1, len(releases))
        unknown_in = sum(1 << place for place, (_, commit) in enumerate(releases) if at(commit) is None)
        telling = sorted(clue for clue, mask in masks.items() if mask | unknown_in not in dull)
        if not telling or any(other[:2] == telling[0][:2] for other in telling[1:]):
            return
        best = telling[0]
        first, last = edges(masks[best], unknown_in, families)
        yield NameHistory(
            printable(best.text),
            _tags(masks[best], releases),
            made(first[1], first[0], is_held=True) if first else (),
            made(*last, is_held=False) if last else (),
            NO_ADVICE,
            best.rank,
            _tags(unknown_in, releases),
        )

    def _matches(
        self, found: Sequence[Candidate], releases: Sequence[TaggedCommit], families: Sequence[range]
    ) -> Iterator[NameHistory]:
        """A name's first release is compared with the one before it, and its last with the one after."""
        spans: defaultdict[tuple[int, int], dict[Symbol, Listed]] = defaultdict(dict)
        for candidate in found:
            for span in filter(None, edges(candidate.held_in, candidate.unknown_in, families)):
                spans[span][candidate.key] = USED
            if candidate.turn and candidate.change:
                spans[candidate.turn.place - 1, candidate.turn.place][candidate.turn.pair.key] = USED
        changes = {
            span: self._changes(releases[span[0]][1], releases[span[1]][1], keys)
            for span, keys in spans.items()
        }
        removals = {
            (*span, change.qualified): change
            for span, made in changes.items()
            for change in made
            if rules()[change.type].is_removal
        }
        for candidate in found:
            added, removed = (
                removals.get((*span, candidate.qualified)) or removals.get((*span, candidate.key.qualified))
                if span
                else None
                for span in edges(candidate.held_in, candidate.unknown_in, families)
            )
            change = changed_in = None
            if candidate.turn and (seen := candidate.change):
                place = candidate.turn.place
                same = (
                    c
                    for c in changes[place - 1, place]
                    if (c.type, c.qualified) == (seen.type, seen.qualified)
                )
                change = next((each for each in same if not each.is_lost), None)
                changed_in = releases[place][0] if change else None
            yield NameHistory(
                printable(candidate.qualified),
                _tags(candidate.held_in, releases),
                added.commits if added and added.is_lost else (),
                removed.commits if removed and not removed.is_lost else (),
                told.advice if (told := change or removed) else NO_ADVICE,
                candidate.rank,
                _tags(candidate.unknown_in, releases),
                change,
                changed_in,
            )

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


def _tags(mask: int, releases: Sequence[TaggedCommit]) -> tuple[str, ...]:
    return tuple(tag for place, (tag, _) in enumerate(releases) if mask >> place & 1)
