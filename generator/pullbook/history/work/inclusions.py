"""Find where a change's work is without its commit or a copy: adapted, or inside another change."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import pairwise
from typing import NamedTuple

from pullbook.history.changes.copies import Copies
from pullbook.history.changes.occurrences import Change, Occurrence
from pullbook.history.changes.presence import PresenceFinder
from pullbook.history.changes.targets import PICKED_WITHIN, CommitIndex
from pullbook.history.changes.tips import Tip, Tips, mask_of
from pullbook.history.git.graph import Graph, bits_of
from pullbook.history.work.bringers import Bringers
from pullbook.history.work.lines import Count, LineSearch, nearly_all


@dataclass(slots=True)
class Inclusion:
    """Where the files say otherwise of a change than the graph and the patches do."""

    mask: int = 0  # the tips that have its work
    undone: int = 0  # those that took a copy, but had lost its lines again by their release
    through: list[Occurrence] = field(default_factory=list)  # what brought it there, where that is known
    partly: dict[Count, int] = field(default_factory=dict)  # the tips that have so many of its lines


class _Loss(NamedTuple):
    """How a tip seems to lose a change."""

    having: Tip | None = None  # the nearest release below it that has the change
    is_first: bool = True  # no release between the two lacks it


@dataclass(frozen=True, slots=True)
class InclusionFinder:
    graph: Graph
    commits: CommitIndex
    masks: Sequence[int]
    tips: Tips
    search: LineSearch
    bringers: Bringers
    presence: PresenceFinder
    copies: Copies
    # For a release's commit that squashes several changes, the tips that have reverted one of them.
    _partly_reverted: dict[Occurrence, int] = field(default_factory=lambda: defaultdict(int))
    _found: dict[Change, Inclusion] = field(default_factory=lambda: defaultdict(Inclusion))

    def find(self, landings: Sequence[Occurrence]) -> Mapping[Change, Inclusion]:
        """Look for every change but the copies that their originals stand for.

        What is found in one family of tags is said of no other, so no tag changes another family's answers.
        """
        tips = self.tips
        originals = (c for c in landings if c not in self.copies.sources or c in self.copies.equals)
        changes = list(filter(self.bringers.files_of, originals))
        for change, squash in self._squashed(changes):
            self._include(change, self.copies.present(squash.change), squash)
            self._partly_reverted[squash] |= self.presence.reach(change) & ~self.copies.present(change.change)
        for branch in tips.branches:
            self._look_in(branch, dict.fromkeys(changes, _Loss()), mask_of(tips.every))
        for family in tips.families:
            self._check_copies(changes, family)
            for tip, lost in self._losses(changes, family):
                self._look_in(tip, lost, mask_of((*family, *tips.asked, *tips.branches)))
        for commit in tips.asked:
            self._look_in(commit, dict.fromkeys(changes, _Loss()), 1 << commit.bit)
        return self._found

    def _squashed(self, changes: Sequence[Occurrence]) -> Iterator[tuple[Occurrence, Occurrence]]:
        """A listed branch's changes, each with a release's own commit that took it without saying so."""
        for squash in changes:
            if self.presence.place(squash).line and self.graph.parents[squash.position]:
                paths = set(self.bringers.paths_of(squash))
                for change in self.bringers.touching(sorted(paths)):
                    if self._may_have_taken(squash, change) and self._took(squash, paths, change):
                        yield change, squash

    def _may_have_taken(self, squash: Occurrence, change: Occurrence) -> bool:
        """Whether it is an original from about that time, which some tip with the squash seems to lack."""
        apart = self.graph.commits[change.position].time - self.graph.commits[squash.position].time
        if change.chain.tip.line or abs(apart) >= PICKED_WITHIN or change in self.copies.sources:
            return False
        lacking = ~(self.masks[change.carrier] | self.copies.present(change.change))
        is_built_on = self.commits.may_precede(squash.position, change.position)
        return bool(self.masks[squash.position] & lacking) and not is_built_on

    def _took(self, squash: Occurrence, paths: set[str], change: Occurrence) -> bool:
        files = self.bringers.files_of(change)
        if not files or not paths.issuperset(files) or not self.search.is_distinctive(change.position):
            return False
        return self.bringers.brings(squash, change, nearly_all(self.search.size(change.position)))

    def _losses(
        self, changes: Sequence[Occurrence], family: Sequence[Tip]
    ) -> Iterator[tuple[Tip, Mapping[Occurrence, _Loss]]]:
        """Each release, with the changes that an upgrade to it would lose."""
        lines = _lines(family)

        @cache
        def losing(present: int) -> list[tuple[Tip, _Loss]]:
            """The tips above one that has it, unless their own line takes it later."""
            found, having = [], None
            for below, tip in pairwise(family):
                having = below if present >> below.bit & 1 else having
                if having and not (present & lines[tip.line]) >> tip.bit:
                    found.append((tip, _Loss(having, having is below)))
            return found

        lost: dict[Tip, dict[Occurrence, _Loss]] = {tip: {} for tip in family}
        for change in changes:
            if undone := self.masks[change.carrier] & ~self.copies.present(change.change):
                for tip in (tip for tip in family if undone >> tip.bit & 1):
                    lost[tip][change] = _Loss()
            for tip, loss in losing(self._has(change)):
                lost[tip].setdefault(change, loss)
        yield from lost.items()

    def _look_in(self, tip: Tip, changes: Mapping[Occurrence, _Loss], within: int) -> None:
        """Look for some changes in one tip, so that each of its files is read once.

        What is found is said only of the tips `within`.
        """
        lacking = [
            change
            for change in changes
            if not self._has(change) >> tip.bit & 1
            # A change that came after the tip can only have brought its lines back.
            and not self.commits.may_precede(tip.position, change.position)
        ]
        self.search.expect(change.position for change in lacking)
        for change in lacking:
            if self.presence.reach(change) >> tip.bit & 1:
                self._look_for_reverted(change, tip)
            else:
                self._look_for(change, tip, changes[change], within)

    def _look_for(self, change: Occurrence, tip: Tip, loss: _Loss, within: int) -> None:
        def may_have(other: Occurrence) -> bool:
            """What brought the lines is in the tip, and is not among what the change was built on."""
            is_in_tip = self.masks[other.position] >> tip.bit & 1 and other not in self.copies.sources
            return bool(is_in_tip) and not self.commits.may_precede(other.position, change.position)

        count, needed = Count(0, 0), partial(self._needed, change, loss.having)
        if self._lines_suffice(change, tip):
            count = self.search.count(change.position, tip.position, follow_moves=True, may_lack=0.5)
        is_there = count.is_mostly_there and count.has >= needed()
        # Even the first tip to have the lines may have rewritten them since.
        through = self.bringers.find(change, may_have, needed) if is_there or loss.is_first else None
        present = (
            self.copies.present(through.change) & ~self._partly_reverted.get(change, 0) if through else 0
        )
        if present >> tip.bit & 1:
            self._include(change, present & within, through)
        elif is_there:
            self._include(change, self._inheritors(change, tip, needed()) & within)
        else:
            self._share(change, tip, count)

    def _needed(self, change: Occurrence, having: Tip | None) -> int:
        """How many lines show a change's work. Leaving a release loses none that it had rewritten."""
        total = self.search.size(change.position)
        had = self.search.count(change.position, having.position, follow_moves=True) if having else None
        return max(nearly_all(had.has), total // 2 + 1) if had and had.total else nearly_all(total)

    def _lines_suffice(self, change: Occurrence, tip: Tip) -> bool:
        """Whether a tip's lines are evidence alone. Old code can look like a change that came long after."""
        if tip.family is None and not self._is_on_first_branch(tip.position):
            return False
        # That lines are absent says nothing of code that may not have had them yet.
        is_later = self.graph.commits[tip.position].time >= self.graph.commits[change.position].time
        return bool(change.chain.tip.line and is_later) or self.search.adds_lines(change.position)

    def _inheritors(self, change: Occurrence, tip: Tip, needed: int) -> int:
        """The tips that start from the lines that one has, however they go on to rewrite them."""
        fork = tip.position
        while not self._is_on_first_branch(fork) and self.graph.parents[fork]:
            fork = self.graph.parents[fork][0]
        is_inherited = (
            not self.masks[fork] & self.masks[change.carrier]
            and self.search.count(change.position, fork, follow_moves=True, may_lack=0.5).has >= needed
        )
        return self.masks[fork if is_inherited else tip.position]

    def _look_for_reverted(self, change: Occurrence, tip: Tip) -> None:
        """A change that was reverted can come back in other files, or only in part."""
        revert = self.presence.last_revert(change.change, tip)
        if revert is None or self.search.count(change.position, revert).is_mostly_there:
            return
        if self.search.adds_lines(change.position) and self.search.is_distinctive(change.position):
            count = self.search.count(change.position, tip.position, follow_moves=True, may_lack=0.5)
            if count.is_nearly_whole:
                self._include(change, 1 << tip.bit)
            else:
                self._share(change, tip, count)

    def _check_copies(self, changes: Sequence[Occurrence], family: Sequence[Tip]) -> None:
        """A release lacks what it took a copy of, if the lines are gone there and stand where it landed."""
        lines, own = _lines(family), mask_of(family)
        copied = defaultdict(list)
        for change in changes:
            if taken := self.copies.present(change.change) & ~self.masks[change.carrier] & own:
                for line in (line & taken for line in lines.values() if line & taken):
                    copied[next(bits_of(line))].append((change, line))
        homes = (*family, *self.tips.branches)
        for tip in family:
            for change, line in copied[tip.bit]:
                count = self.search.count(change.position, tip.position, follow_moves=True)
                is_gone = count.is_gone and self.search.is_distinctive(change.position)
                if is_gone and self._is_gone(change, tip) and self._stands(change, homes):
                    self._found[change.change].undone |= line
                    self._add_share(change, count, line)

    def _is_gone(self, change: Occurrence, tip: Tip) -> bool:
        """A copy's own lines can be in other files than its original's, or be adapted."""
        return all(
            self.bringers.files_of(copy)
            and self.search.count(copy.position, tip.position, follow_moves=True).is_gone
            for copy in self.presence.carriers_of(change.change)
            if self.masks[copy.carrier] >> tip.bit & 1
        )

    def _stands(self, change: Occurrence, homes: Sequence[Tip]) -> bool:
        home = next((tip for tip in homes if self.masks[change.carrier] >> tip.bit & 1), change.chain.tip)
        return self.search.count(change.position, home.position, follow_moves=True).is_mostly_there

    def _has(self, change: Occurrence) -> int:
        known = self._found.get(change.change)
        return self.copies.present(change.change) | (known.mask if known else 0)

    def _is_on_first_branch(self, commit: int) -> bool:
        return bool(self.masks[commit] >> self.tips.branches[0].bit & 1)

    def _include(self, change: Occurrence, mask: int, through: Occurrence | None = None) -> None:
        inclusion = self._found[change.change]
        # A tip that took the change itself, and lacks it, has reverted it since.
        inclusion.mask |= mask & ~self.presence.reach(change) if through else mask
        if through and through not in inclusion.through:
            inclusion.through.append(through)

    def _share(self, change: Occurrence, tip: Tip, count: Count) -> None:
        if count.total and count.has * 3 >= count.total * 2:
            self._add_share(change, count, 1 << tip.bit)

    def _add_share(self, change: Occurrence, count: Count, mask: int) -> None:
        partly = self._found[change.change].partly
        partly[count] = partly.get(count, 0) | mask


def _lines(family: Sequence[Tip]) -> Mapping[str | None, int]:
    """The mask of each release line."""
    lines: dict[str | None, int] = defaultdict(int)
    for tip in family:
        lines[tip.line] |= 1 << tip.bit
    return lines
