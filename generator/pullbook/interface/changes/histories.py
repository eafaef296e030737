"""When each thing that a search may mean came, changed and went, and by which commits."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import accumulate, pairwise

from pullbook.history.git.clone import Clone
from pullbook.interface.blobs import Blobs
from pullbook.interface.changes.clues import Clue, Reader, message_reader, reader_of, string_reader
from pullbook.interface.changes.commits import turning_commit
from pullbook.interface.changes.errors import Sought, failure_in, names_in
from pullbook.interface.changes.find import OWNED, USED, Candidate, candidates, edges, top_names
from pullbook.interface.snapshot import Snapshot
from pullbook.model.advice import NO_ADVICE
from pullbook.model.interface import InterfaceChange, NameHistory
from pullbook.model.symbols import Listed, Symbol
from pullbook.progress import Progress
from pullbook.rules import rules
from pullbook.rules.rule import printable

TaggedCommit = tuple[str, str]  # a tag, and its commit's full id


class ReleaseSearch:
    """Searches some families of releases. `changes` explains what befell some names between two commits."""

    def __init__(
        self,
        clone: Clone,
        blobs: Blobs,
        progress: Progress,
        families: Sequence[Sequence[TaggedCommit]],
        snapshot: Callable[[str], Snapshot | None],
        changes: Callable[[str, str, Mapping[Symbol, Listed]], list[InterfaceChange]],
    ) -> None:
        self._clone, self._blobs, self._progress = clone, blobs, progress
        self._snapshot, self._changes = snapshot, changes
        self._releases = [release for family in families for release in family]
        self._families = [range(*ends) for ends in pairwise([0, *accumulate(map(len, families))])]

    def find(self, text: str, snapshots: Sequence[Snapshot], most: int) -> tuple[NameHistory, ...]:
        """What a name, a flag or an error may mean, the best first. `snapshots` are those of the releases."""
        failure, found, histories = failure_in(text), list[Candidate](), list[NameHistory]()
        is_traced = failure.is_in(top_names(snapshots))
        if failure.message:
            # Python code gives a message only in a traceback that passes through it.
            reader = message_reader(failure.message, is_traced or not failure.files, self._blobs)
            for message in self._clue_history(reader, ()):
                # It may refuse a value, which the project has lost while it had the message.
                read = failure.value and string_reader(Sought(failure.value, None, "string"), self._blobs)
                values = self._clue_history(read, ()) if read else ()
                lost = (each for each in values if each.removed_by and each.releases[-1] in message.releases)
                histories += (*(replace(each, rank=message.rank) for each in lost), message)
        for sought in names_in(text):
            names = candidates(sought, failure, snapshots, self._families)
            is_own_method = "." in (sought.owner or "") and any(name.rank <= OWNED for name in names)
            read = reader_of(sought, failure, self._blobs, snapshots)
            if read and not (sought.sort == "keyword" and is_own_method):
                # What every release has explains nothing, and what comes and goes with a name adds nothing.
                dull = [(1 << len(snapshots)) - 1, *(name.held_in for name in names[:1])]
                histories += self._clue_history(read, dull)
            found += names
        best: dict[str, Candidate] = {}
        for candidate in sorted(found, key=lambda candidate: candidate.rank):
            best.setdefault(candidate.qualified, candidate)
        histories += self._matches(list(best.values())[:most])
        return tuple(sorted(histories, key=lambda history: history.rank))[:most]

    def _clue_history(self, read: Reader, dull: Collection[int]) -> Iterator[NameHistory]:
        """The history of the likeliest clue, if one stands out. `dull` has masks that rule one out."""
        releases, families = self._releases, self._families

        @cache
        def at(commit: str) -> frozenset[Clue] | None:
            return read(snapshot) if (snapshot := self._snapshot(commit)) else None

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

    def _matches(self, found: Sequence[Candidate]) -> Iterator[NameHistory]:
        """A name's first release is compared with the one before it, and its last with the one after."""
        releases, families = self._releases, self._families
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


def _tags(mask: int, releases: Sequence[TaggedCommit]) -> tuple[str, ...]:
    return tuple(tag for place, (tag, _) in enumerate(releases) if mask >> place & 1)
