"""Weigh what a commit's message says against what its files show."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from pullbook.history.changes.occurrences import Occurrence
from pullbook.history.changes.same_patch import PatchIndex
from pullbook.history.changes.targets import CommitIndex
from pullbook.history.git.contents import Contents
from pullbook.history.wording.resolve import Match
from pullbook.history.wording.titles import titles_agree
from pullbook.history.work.bringers import Bringers
from pullbook.history.work.lines import LineSearch, nearly_all
from pullbook.history.work.telling import telling
from pullbook.support.paths import role_of


@dataclass(frozen=True, slots=True)
class Evidence:
    """What a history's messages, patches and lines show of its commits."""

    commits: CommitIndex
    patches: PatchIndex
    contents: Contents
    search: LineSearch
    bringers: Bringers

    def matches(self, occurrence: Occurrence, position: int) -> Iterator[Match[int]]:
        """Yield what a commit's message says that its files allow, and then whatever more its patch shows."""
        owners = self.commits.owners
        shown = list(self.patches.matches(position))
        proven = {(match.verb, owners[match.target]) for match in shown}
        said = []
        for match in self.commits.matches(occurrence, position):
            if (match.verb, owners[match.target]) in proven:
                if match.certain and not match.partial:  # or the patch says it better
                    said.append(match)
            elif checked := self._checked(match, position, any(m.verb == match.verb for m in shown)):
                said.append(checked)
        yield from said
        sure = [match for match in said if match.certain and not match.partial]
        named, verbs = {owners[match.target].change for match in sure}, {match.verb for match in sure}
        yield from (m for m in shown if m.verb not in verbs and owners[m.target].change not in named)
        if not shown and not said:
            yield from self._namesake(position)

    def relanding(self, change: Occurrence, revert: Occurrence) -> tuple[Occurrence, Match[int]] | None:
        """The later change that brings back what a revert took away, whatever it is called."""

        def may_have(other: Occurrence) -> bool:
            is_later = self.commits.may_precede(revert.position, other.position)
            return is_later and other.chain.tip is revert.chain.tip

        def needed() -> int:
            left = self.search.count(change.position, revert.position)
            is_undone = self.search.is_distinctive(change.position) and not left.is_mostly_there
            return nearly_all(left.total) if is_undone else 0

        if not (found := self.bringers.find(change, may_have, needed)):
            return None
        has, total = self.search.count(change.position, found.position)
        return found, Match("relands", change.position, f"restores {has:,} of the {total:,} lines")

    def _namesake(self, position: int) -> Iterator[Match[int]]:
        """A backport that was adapted, and names nothing, still has its original's title and files."""
        original = self.commits.namesake(position)
        if original is not None:
            own, theirs = (telling(self.contents.paths.get(each, ())) for each in (position, original))
            if not set(own).isdisjoint(theirs):
                is_sure = self.search.overlap(position, original).is_mostly_there
                yield Match("backports", original, "has the same title, and changes the same files", is_sure)

    def _checked(self, match: Match[int], position: int, shows_another: bool) -> Match[int] | None:
        """A message can be stale, as when a commit was amended. A copy can also be adapted, or cut down."""
        own, theirs = (set(self.contents.paths.get(each, ())) for each in (position, match.target))
        if not own or not theirs or theirs <= own:
            return match
        if shows_another and own.isdisjoint(theirs):
            return None
        if match.verb != "backports" or not self.contents.readable >= {position, match.target}:
            return match
        shared, added = self.search.overlap(position, match.target)
        has, total = self.search.count(match.target, position, follow_moves=True)
        if not added or has * 3 >= total * 2:
            return match
        if not shared and own.isdisjoint(theirs):
            titles = map(self.commits.subject_of, (position, match.target))
            return match if titles_agree(*titles) else None
        # To leave out tests or documentation is still to take the change.
        is_cut = shared == added and own < theirs and any(role_of(path) == "source" for path in theirs - own)
        return replace(match, partial=True) if is_cut else match
