"""One change is one row: fold its copies into it, and say which tips have only some of it."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, reduce
from operator import and_, or_

from pullbook.history.changes.occurrences import Change, Occurrence
from pullbook.history.changes.presence import PresenceFinder
from pullbook.history.changes.relations import Relations
from pullbook.history.git.graph import bits_of


class Copies:
    """A copy is folded into its original, unless some tip has it without the whole of that original.

    That happens when a stable branch takes one commit of a pull request. The earliest such copy is then an
    entry, and its equals on other branches are folded into it.
    """

    def __init__(
        self,
        landings: Sequence[Occurrence],
        relations: Relations,
        presence: PresenceFinder,
        masks: Sequence[int],
    ) -> None:
        self._relations, self._masks = relations, masks
        self._own = cache(presence.mask_of)
        self._copies_of: dict[int, list[int]] = defaultdict(list)
        for position in relations.copied:
            for original in self._originals(position):
                self._copies_of[original].append(position)
        self.equals: dict[Occurrence, list[Occurrence]] = {}  # those that are folded into each earliest one
        self.folded: dict[Change, list[Occurrence]] = defaultdict(list)
        self.sources: dict[Occurrence, frozenset[int]] = {}  # for each copy, the commits that it copies
        groups: dict[frozenset[int], list[Occurrence]] = defaultdict(list)
        for landing in landings:
            if sources := self._sources_of(landing):
                self.sources[landing] = sources
                if not _is_listed_request(landing):
                    groups[sources].append(landing)
        for first, *others in groups.values():
            if reduce(or_, (self._own(copy.change) for copy in (first, *others))) & ~self.covered(first):
                self.equals[first] = others
                self.folded[first.change] += others
            else:
                for change in self.originals_of(first):
                    self.folded[change] += (first, *others)
        self._hidden = {copy for copies in self.folded.values() for copy in copies}

    def is_folded(self, landing: Occurrence) -> bool:
        """Whether it is a copy that another entry stands for."""
        return landing in self._hidden

    def is_whole_copy(self, landing: Occurrence) -> bool:
        """Whether every tip that has it lists its originals instead."""
        return (
            landing in self.sources
            and landing not in self.equals
            and not self.present(landing.change) & ~self.covered(landing)
        )

    def originals_of(self, copy: Occurrence) -> list[Change]:
        """The changes that it copies from."""
        return list(
            dict.fromkeys(self._relations.owners[source].change for source in sorted(self.sources[copy]))
        )

    def present(self, change: Change) -> int:
        """The tips that have a change, or one of its equals."""
        return reduce(
            or_, (self._own(other.change) for other in self.equals.get(change.landing, ())), self._own(change)
        )

    def covered(self, copy: Occurrence) -> int:
        """The tips that have the whole of every change that it copies from."""
        return reduce(and_, map(self._own, self.originals_of(copy))) if copy in self.sources else 0

    def shares(self, landing: Occurrence) -> Iterator[tuple[int, int]]:
        """For a merge of several commits: how many of them some tips have, and a mask of those tips."""
        counts: Counter[int] = Counter()
        for piece in landing.pieces if len(landing.pieces) > 1 else ():
            mask = reduce(or_, map(self._standing, self._copies_of.get(piece, ())), 0) & ~self._own(
                landing.change
            )
            counts.update(bits_of(mask))
        for count in sorted(set(counts.values())):
            yield count, sum(1 << bit for bit, had in counts.items() if had == count)

    def _standing(self, position: int) -> int:
        return self._masks[position] & self._own(self._relations.owners[position].change)

    def _sources_of(self, landing: Occurrence) -> frozenset[int]:
        """The commits that it copies, if it is nothing but copies."""
        copied = self._relations.copied
        positions = [landing.position] if landing.position in copied else landing.pieces
        if not all(position in copied for position in positions):
            return frozenset()
        sources = frozenset(source for position in positions for source in self._originals(position))
        is_circular = any(self._relations.owners[source].change is landing.change for source in sources)
        return frozenset() if is_circular else sources

    def _originals(self, position: int) -> set[int]:
        """A copy of a copy is a copy of the original."""
        originals, seen, pending = set(), {position}, [position]
        while pending:
            for source in self._relations.copied[pending.pop()] - seen:
                seen.add(source)
                if source in self._relations.copied:
                    pending.append(source)
                else:
                    originals.add(source)
        return originals


def _is_listed_request(landing: Occurrence) -> bool:
    """A pull request to a listed branch stays an entry, even if it is a copy."""
    return bool(landing.change.number) and not landing.chain.tip.line
