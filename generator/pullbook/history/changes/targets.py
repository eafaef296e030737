"""Find the changes that a commit's message names."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from pullbook.history.changes.occurrences import Change, Occurrence
from pullbook.history.git.graph import Graph
from pullbook.history.wording.messages import parse_message
from pullbook.history.wording.resolve import Match, resolve
from pullbook.history.wording.statements import (
    Statement,
    announces_backport,
    may_state,
    quoted_subjects,
    statements_of,
    statements_of_branch,
)
from pullbook.history.wording.titles import is_distinctive, title_key

# Differential Revision: D1234567
_DIFF = re.compile(r"^Differential Revision:\s\[?(?:https://\S{1,99}/)?(D\d+)", re.MULTILINE)
# The "(#…" that is left when GitHub cuts a subject short
_CUT = re.compile(r"(?: \(#?\d*)?(?:…|\.\.\.)$")
_SHORTEST_PREFIX = 20
_MOST_CANDIDATES = 50
PICKED_WITHIN = 120 * 86_400  # seconds between a change and a copy that does not name it


class CommitIndex:
    """Finds commits by id, number and title. Its tables are built when first needed."""

    def __init__(
        self, graph: Graph, repo: str, occurrences: Sequence[Occurrence], masks: Sequence[int]
    ) -> None:
        self._graph = graph
        self._repo = repo
        self._masks = masks
        self.owners = {
            p: occurrence for occurrence in occurrences for p in (*occurrence.pieces, occurrence.position)
        }
        self._numbered = {occurrence.change.number: occurrence.change.landing for occurrence in occurrences}
        self._copies: dict[Change, list[int]] = defaultdict(list)  # a release can have one before the landing
        for occurrence in occurrences:
            if occurrence is not occurrence.change.landing:
                self._copies[occurrence.change].append(occurrence.position)
        self._plain_picks = self._find_plain_picks()

    def matches(self, owner: Occurrence, position: int) -> list[Match[int]]:
        """What one commit's message reverts, re-lands or backports. Each target is a commit with an owner."""
        matches = list(resolve(self._statements(owner, position), position, self))
        if position in self._plain_picks and not any(m.exact and m.verb == "backports" for m in matches):
            how = "has the same subject, author and author's date"
            matches.append(Match("backports", self._plain_picks[position], how))
        return matches

    def seniority(self, position: int) -> tuple[bool, int, int]:
        """A key that sorts the original of equal commits first: a listed branch's, before any release's."""
        tip = self.owners[position].chain.tip
        return (True, 0, position) if tip.line else (False, tip.bit, position)

    def subject_of(self, position: int) -> str:
        """A change's title, or the first line of one of its pieces."""
        owner = self.owners[position]
        return (
            owner.message.title
            if position == owner.position
            else self._graph.commits[position].message.partition("\n")[0]
        )

    def may_precede(self, earlier: int, later: int) -> bool:
        """Whether every tip that has `later` has `earlier`, which holds of ancestors and of little else."""
        return earlier < later and not self._masks[later] & ~self._masks[earlier]

    def _statements(self, occurrence: Occurrence, position: int) -> list[Statement]:
        if position == occurrence.position:
            message, title = occurrence.message, occurrence.message.title
        else:
            text = self._graph.commits[position].message
            if not may_state(text.partition("\n")[0], text):
                return []
            message = parse_message(text, self._repo)
            title = message.subject
        statements = statements_of(title, message.body, self._repo)
        if message.head:
            statements = statements_of_branch(message.head) + statements
        # On a listed branch, what a squashed message lists is usually the debris of a rebase.
        if occurrence.chain.tip.line or (statements and announces_backport(title)):
            trailers = [Statement("backports", number=number) for number in message.quoted]
            statements = [*quoted_subjects(message.body), *trailers, *statements]
        return statements

    def by_id(self, statement: Statement, source: int) -> Match[int] | None:
        """Find the commit with an id, or the last before `source` with a revision."""
        found = self._graph.find(statement.commit.lower()) if statement.commit else None
        if found is not None and found in self.owners:
            return Match(statement.verb, found, f"names commit {self._graph.commits[found].id[:7]}")
        found = self._latest(self._diffs.get(statement.diff, ()), source) if statement.diff else None
        return None if found is None else Match(statement.verb, found, f"names {statement.diff}")

    def by_number(self, statement: Statement, source: int) -> int | None:
        """Find a pull request's commit. Only a backport can name one that landed after it."""
        landing = self._numbered.get(statement.number)
        if landing and statement.verb != "backports" and landing.position > source:
            return self._latest(self._copies.get(landing.change, ()), source)
        return landing.position if landing else None

    def title_of(self, item: int) -> str:
        """The title of the change that a commit belongs to."""
        return self.owners[item].message.title

    def by_title(self, statement: Statement, source: int) -> Match[int] | None:
        """Find the commit with a title, which may have been cut short."""
        title = statement.title or ""
        key = title_key(_CUT.sub("", title))
        same = self._starting_with(key) if _CUT.search(title) else self._titles.get(key, [])
        if statement.verb == "backports":
            found = self._original_among(same[:_MOST_CANDIDATES], source) if is_distinctive(key) else None
        else:
            found = self._latest(same, source)
        if found is None:
            return None
        # A merge and the commits inside it often share a title, and then it is the whole that is meant.
        occurrence = self.owners[found]
        is_whole = occurrence.position < source or statement.verb == "backports"
        if is_whole and title_key(occurrence.message.title) == key:
            found = occurrence.position
        alone = all(self.owners[other].change is occurrence.change for other in same if other < source)
        return Match(
            statement.verb, found, "repeats the title", certain=alone and statement.verb != "backports"
        )

    def namesake(self, position: int) -> int | None:
        """The recent change on a listed branch whose distinctive title a release's own commit has."""
        owner = self.owners[position]
        key = title_key(owner.message.title) if owner.chain.tip.line and position == owner.position else ""
        if not is_distinctive(key):
            return None
        found = self._original_among(self._titles[key][:_MOST_CANDIDATES], position)
        if found is None or self.owners[found].chain.tip.line or not self._are_near(found, position):
            return None
        return self.owners[found].position

    def _original_among(self, same: Sequence[int], copy: int) -> int | None:
        """The one change on the most senior branch. A release's copy often lands before its original does."""
        others = [
            other
            for other in same
            if self.owners[other].change is not self.owners[copy].change
            and (
                other < copy or (self._are_near(other, copy) and self.seniority(other) < self.seniority(copy))
            )
        ]
        first = min(others, key=self.seniority, default=None)
        if first is None:
            return None
        rivals = (other for other in others if self.seniority(other)[:2] == self.seniority(first)[:2])
        return (
            first if all(self.owners[other].change is self.owners[first].change for other in rivals) else None
        )

    def _are_near(self, one: int, other: int) -> bool:
        return abs(self._graph.commits[one].time - self._graph.commits[other].time) < PICKED_WITHIN

    def _latest(self, candidates: Sequence[int], position: int) -> int | None:
        end = bisect_left(candidates, position)
        nearest = reversed(candidates[max(end - _MOST_CANDIDATES, 0) : end])
        return next((other for other in nearest if self.may_precede(other, position)), None)

    def _starting_with(self, prefix: str) -> list[int]:
        start = bisect_left(self._title_keys, prefix)
        keys = self._title_keys[start : start + _MOST_CANDIDATES] if len(prefix) >= _SHORTEST_PREFIX else []
        return sorted(position for key in keys if key.startswith(prefix) for position in self._titles[key])

    def _find_plain_picks(self) -> dict[int, int]:
        """A `git cherry-pick` with no note still keeps its original's subject, author and author's date."""
        originals: dict[tuple[str, str, str], int] = {}
        picks = {}
        for position, occurrence in sorted(self.owners.items(), key=_branches_first):
            commit = self._graph.commits[position]
            authorship = (commit.written, commit.author_email, commit.message.partition("\n")[0])
            first = originals.setdefault(authorship, position)
            is_numbered = position == occurrence.position and occurrence.change.number
            if first != position and not is_numbered and self.owners[first].chain is not occurrence.chain:
                picks[position] = first
        return picks

    @cached_property
    def _titles(self) -> dict[str, list[int]]:
        return _grouped((title_key(title), position) for title, position in self._each_title())

    @cached_property
    def _title_keys(self) -> list[str]:
        return sorted(self._titles)

    @cached_property
    def _diffs(self) -> dict[str, list[int]]:
        """A revert may carry the revision that it undoes, so reverts are left out."""
        return _grouped(
            (diff, position)
            for position, occurrence in self.owners.items()
            for diff in _DIFF.findall(self._graph.commits[position].message)
            if not occurrence.message.title.startswith(f"Revert {diff}")
        )

    def _each_title(self) -> Iterator[tuple[str, int]]:
        for position, occurrence in self.owners.items():
            yield self.subject_of(position), position
            if position == occurrence.position and occurrence.message.is_request:
                yield occurrence.message.subject, position


def _branches_first(owned: tuple[int, Occurrence]) -> tuple[bool, int]:
    return owned[1].chain.tip.line is not None, owned[0]


def _grouped(pairs: Iterable[tuple[str, int]]) -> dict[str, list[int]]:
    groups = defaultdict(list)
    for key, position in pairs:
        if key:
            groups[key].append(position)
    return {key: sorted(positions) for key, positions in groups.items()}
