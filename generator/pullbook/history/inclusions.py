"""Find where a change's work is without its commit or a copy: adapted, or inside another change."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import dropwhile

from pullbook.history.contents import Contents
from pullbook.history.copies import Copies
from pullbook.history.graph import Graph, bits_of
from pullbook.history.lines import MOST_FILES, LineSearch
from pullbook.history.occurrences import Change, Occurrence, Tip
from pullbook.history.presence import PresenceFinder
from pullbook.history.targets import CommitIndex

_DAY = 86_400
_PICKED_WITHIN = 120 * _DAY


@dataclass(slots=True)
class Inclusion:
    """Where the files say otherwise of a change than the graph and the patches do."""

    mask: int = 0  # the tips that have all its lines
    undone: int = 0  # those that took a copy, but had lost its lines again by their release
    through: list[Occurrence] = field(default_factory=list)  # what brought them there, where that is known
    partly: dict[tuple[int, int], int] = field(default_factory=dict)  # the tips that have so many of so many


@dataclass(frozen=True, slots=True)
class InclusionFinder:
    graph: Graph
    commits: CommitIndex
    masks: Sequence[int]
    contents: Contents
    search: LineSearch
    presence: PresenceFinder
    copies: Copies

    def find(self, landings: Sequence[Occurrence], tips: Sequence[Tip]) -> Mapping[Change, Inclusion]:
        """Look for every change but the copies, whose originals are known. `tips` rise in version."""
        changes = [landing for landing in landings if landing not in self.copies.sources]
        found: dict[Change, Inclusion] = defaultdict(Inclusion)
        touching: dict[str, list[Occurrence]] = defaultdict(list)
        for change in changes:
            for path in self.contents.paths.get(change.position, ()):
                touching[path].append(change)
        readable = [change for change in changes if self._is_readable(change)]
        for change, picker in self._picked_together(readable, touching):
            found[change.change].mask |= self.copies.present(picker.change)
            found[change.change].through.append(picker)
        lacking, copied = self._to_check(readable, tips)
        for tip in tips:  # one at a time, so that each of its files is read once
            for change, line in copied[tip.bit]:
                self._check_copy(tip, line, change, tips, found)
            for change in lacking[tip.bit]:
                if change.change not in found or not found[change.change].mask >> tip.bit & 1:
                    self._look_in(tip, change, touching, found)
        return found

    def _to_check(
        self, changes: Sequence[Occurrence], tips: Sequence[Tip]
    ) -> tuple[Mapping[int, list[Occurrence]], Mapping[int, list[tuple[Occurrence, int]]]]:
        """By each tip's bit: the changes that an upgrade to it would lose, and those it is first to copy."""
        lines: dict[str, int] = defaultdict(int)
        for tip in tips:
            lines[tip.line or tip.name] |= 1 << tip.bit

        @cache
        def losing(present: int) -> int:
            """The tips above the lowest release that has it, unless their own line takes it later."""
            above = dropwhile(lambda tip: not (tip.line and present >> tip.bit & 1), tips)
            return sum(
                1 << tip.bit for tip in above if not (present & lines[tip.line or tip.name]) >> tip.bit
            )

        def wanting(change: Occurrence) -> int:
            present = self.copies.present(change.change)
            # A change on a side branch is in no release, but its work may be on the first branch.
            is_aside = not change.chain.tip.line and change.chain.tip is not tips[-1]
            return (losing(present) | is_aside << tips[-1].bit) & ~(present | self.masks[change.carrier])

        lacking, copied = defaultdict(list), defaultdict(list)
        wanted = [(change, mask) for change in changes if (mask := wanting(change))]
        self.search.expect(change.position for change, _ in wanted)
        for change, mask in wanted:
            if self.search.count(change.position, change.position).total:
                for bit in bits_of(mask):
                    lacking[bit].append(change)
        for change in changes:
            present, carried = self.copies.present(change.change), self.masks[change.carrier]
            for line in lines.values() if present & ~carried else ():
                if taken := present & ~carried & line:
                    copied[next(bits_of(taken))].append((change, taken))
        return lacking, copied

    def _check_copy(
        self, tip: Tip, copied: int, change: Occurrence, tips: Sequence[Tip], found: dict[Change, Inclusion]
    ) -> None:
        """A release lacks what it took a copy of, if the lines are gone there and stand where it landed."""
        has, total = self.search.count(change.position, tip.position, follow_moves=True)
        copies = [c for c in self.presence.carriers_of(change.change) if self.masks[c.carrier] >> tip.bit & 1]
        if tip.line and total and has * 10 <= total and all(self._is_gone(copy, tip) for copy in copies):
            home = next(other for other in tips if self.masks[change.carrier] >> other.bit & 1)
            if self.search.count(change.position, home.position, follow_moves=True).has * 2 > total:
                found[change.change].undone |= copied
                found[change.change].partly[has, total] = copied

    def _is_gone(self, copy: Occurrence, tip: Tip) -> bool:
        """A copy's own lines can be in other files than its original's, or be adapted."""
        count = (
            self.search.count(copy.position, tip.position, follow_moves=True)
            if self._is_readable(copy)
            else None
        )
        return bool(count and count.total and count.has * 10 <= count.total)

    def _look_in(
        self,
        tip: Tip,
        change: Occurrence,
        touching: Mapping[str, list[Occurrence]],
        found: dict[Change, Inclusion],
    ) -> None:
        if self.commits.may_precede(tip.position, change.position):
            return  # the change came after it, and so can only have brought its lines back
        count = self.search.count(change.position, tip.position, follow_moves=True, may_lack=0.34)
        if not count.total or count.has * 3 < count.total * 2:
            return
        inclusion = found[change.change]
        # What brought the lines is in the tip, and is not among what the change itself was built on.
        others = {
            other.position: other
            for path in self.contents.paths[change.position]
            for other in touching[path]
            if self.masks[other.position] >> tip.bit & 1
            and self.masks[change.position] & ~self.masks[other.position]
        }
        if (through := self.search.brought_by(change.position, sorted(others))) is not None:
            inclusion.mask |= self.copies.present(others[through].change) | count.is_whole << tip.bit
            inclusion.through.append(others[through])
        elif count.is_whole:
            inclusion.mask |= 1 << tip.bit
        else:
            inclusion.partly[count] = inclusion.partly.get(count, 0) | 1 << tip.bit

    def _picked_together(
        self, changes: Sequence[Occurrence], touching: Mapping[str, list[Occurrence]]
    ) -> Iterator[tuple[Occurrence, Occurrence]]:
        """A listed branch's changes, each with a release's commit that squashed it with others."""
        for picker in changes:
            if not picker.chain.tip.line or not self.graph.parents[picker.position]:
                continue
            paths, time = set(self.contents.paths[picker.position]), self.graph.commits[picker.position].time
            for change in dict.fromkeys(other for path in sorted(paths) for other in touching[path]):
                if (
                    not change.chain.tip.line
                    and abs(self.graph.commits[change.position].time - time) < _PICKED_WITHIN
                    and self._is_readable(change)
                    and paths.issuperset(self.contents.paths[change.position])
                    and self.masks[picker.position] & ~self.copies.present(change.change)
                    == self.masks[picker.position]
                    and self.search.count(change.position, picker.position, may_lack=0).is_whole
                    and self.search.brought_by(change.position, [picker.position]) is not None
                ):
                    yield change, picker

    def _is_readable(self, change: Occurrence) -> bool:
        return (
            change.position in self.contents.readable
            and 0 < len(self.contents.paths[change.position]) <= MOST_FILES
        )
