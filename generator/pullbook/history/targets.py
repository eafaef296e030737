"""Find the changes that a commit's message names."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from pullbook.history.arrivals import Arrival, Change
from pullbook.history.claims import (
    Claim,
    Verb,
    announces_backport,
    claims_of,
    claims_of_branch,
    may_claim,
    quoted_subjects,
    stance_of,
)
from pullbook.history.graph import Graph
from pullbook.history.messages import parse_message
from pullbook.history.titles import is_distinctive, title_key, titles_agree

# Differential Revision: D1234567
_DIFF = re.compile(r"^Differential Revision:\s\[?(?:https://\S{1,99}/)?(D\d+)", re.MULTILINE)
# The "(#…" that is left when GitHub cuts a subject short
_CUT = re.compile(r"(?: \(#?\d*)?(?:…|\.\.\.)$")
_SHORTEST_PREFIX = 20
_MOST_CANDIDATES = 50


class Target(NamedTuple):
    arrival: Arrival
    position: int  # the arrival's own, or that of one of its pieces
    how: str  # how it was named, to finish "Commit 1a2b3c4 on main ..."
    certain: bool = True
    partial: bool = False


class Targets:
    """The indexes are built when first needed, as many histories need none."""

    def __init__(self, graph: Graph, repo: str, arrivals: Sequence[Arrival], masks: Sequence[int]) -> None:
        self._graph = graph
        self._repo = repo
        self._masks = masks
        self._owners = {p: arrival for arrival in arrivals for p in (*arrival.pieces, arrival.position)}
        self._numbered = {arrival.change.number: arrival.change.home for arrival in arrivals}
        self._copies: dict[Change, list[int]] = defaultdict(list)  # a release can have one before the landing
        for arrival in arrivals:
            if arrival is not arrival.change.home:
                self._copies[arrival.change].append(arrival.position)
        self._plain_picks = self._find_plain_picks()

    def named_by(self, arrival: Arrival, position: int) -> list[tuple[Verb, Target]]:
        """What one commit says it reverts, re-lands or backports. It is the arrival's own, or a piece."""
        named: list[tuple[Verb, Target]] = []
        exact: set[Verb] = set()
        for claim in self._claims(arrival, position):
            # A quoted subject only describes the commit that the body names.
            if claim.title and claim.verb in exact and not claim.loose:
                continue
            if target := self._resolve(claim, position):
                if not claim.title:
                    exact.add(claim.verb)
                named.append((claim.verb, target._replace(partial=claim.partial or target.partial)))
        if position in self._plain_picks and "backports" not in exact:
            original = self._plain_picks[position]
            how = "has the same subject, author and author's date"
            named.append(("backports", Target(self._owners[original], original, how)))
        return named

    def may_precede(self, earlier: int, later: int) -> bool:
        """True of every ancestor, and of little else: whatever has `later` has `earlier` too."""
        return earlier < later and not self._masks[later] & ~self._masks[earlier]

    def _claims(self, arrival: Arrival, position: int) -> list[Claim]:
        if position == arrival.position:
            message, title = arrival.message, arrival.message.title
        else:
            text = self._graph.commits[position].message
            if not may_claim(text.partition("\n")[0], text):
                return []
            message = parse_message(text, self._repo)
            title = message.subject
        claims = claims_of(title, message.body, self._repo)
        if message.head:
            claims = claims_of_branch(message.head) + claims
        # On a listed branch, what a squashed message lists is usually the debris of a rebase.
        if arrival.line.tip.series or (claims and announces_backport(title)):
            trailers = [Claim("backports", number=number) for number in message.quoted]
            claims = [*quoted_subjects(message.body), *trailers, *claims]
        return claims

    def _resolve(self, claim: Claim, position: int) -> Target | None:
        """The surest name that leads anywhere wins. `position` is the commit that makes the claim."""
        found = self._graph.find(claim.commit.lower()) if claim.commit else None
        if found is not None and found in self._owners:
            return Target(self._owners[found], found, f"names commit {self._graph.commits[found].id[:7]}")
        if claim.diff and (found := self._latest(self._diffs.get(claim.diff, ()), position)) is not None:
            return Target(self._owners[found], found, f"names {claim.diff}")
        return self._by_number(claim, position) if claim.number else self._by_title(claim, position)

    def _by_number(self, claim: Claim, position: int) -> Target | None:
        arrival = self._numbered.get(claim.number)
        if arrival and claim.verb != "backports" and arrival.position > position:
            sooner = self._latest(self._copies.get(arrival.change, ()), position)
            arrival = None if sooner is None else self._owners[sooner]
        if not arrival:
            return None if claim.loose else self._by_title(claim, position)
        named = Target(arrival, arrival.position, f"names #{claim.number}")
        if claim.title is None:
            return named
        same_stance = stance_of(claim.title) == stance_of(arrival.message.title)
        if not claim.loose:
            # In `Revert "Reapply "Add a cache" (#8)"`, the number may be that of the first revert.
            return named if same_stance else self._by_title(claim, position)
        if titles_agree(claim.title, arrival.message.title) and (same_stance or claim.verb != "backports"):
            return named
        return named._replace(partial=True) if claim.verb == "reverts" else None

    def _by_title(self, claim: Claim, position: int) -> Target | None:
        if not claim.title:
            return None
        key = title_key(_CUT.sub("", claim.title))
        same = self._starting_with(key) if _CUT.search(claim.title) else self._titles.get(key, [])
        if claim.verb == "backports":
            changes = {self._owners[other].change for other in same[:_MOST_CANDIDATES] if other < position}
            found = same[0] if len(changes) == 1 and is_distinctive(key) else None
        else:
            found = self._latest(same, position)
        if found is None:
            return None
        # A merge and the commits inside it often share a title, and then it is the whole that is meant.
        arrival = self._owners[found]
        if arrival.position < position and title_key(arrival.message.title) == key:
            found = arrival.position
        alone = all(self._owners[other].change is arrival.change for other in same if other < position)
        return Target(arrival, found, "repeats the title", certain=alone and claim.verb != "backports")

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
        # A copy on a listed branch counts as the original, even if a release had it sooner.
        for position, arrival in sorted(self._owners.items(), key=_branches_first):
            commit = self._graph.commits[position]
            authorship = (commit.written, commit.author_email, commit.message.partition("\n")[0])
            first = originals.setdefault(authorship, position)
            is_numbered = position == arrival.position and arrival.change.number
            if first != position and not is_numbered and self._owners[first].line is not arrival.line:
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
            for position, arrival in self._owners.items()
            for diff in _DIFF.findall(self._graph.commits[position].message)
            if not arrival.message.title.startswith(f"Revert {diff}")
        )

    def _each_title(self) -> Iterator[tuple[str, int]]:
        for position, arrival in self._owners.items():
            if position != arrival.position:
                yield self._graph.commits[position].message.partition("\n")[0], position
                continue
            yield arrival.message.title, position
            if arrival.message.is_request:
                yield arrival.message.subject, position


def _branches_first(owned: tuple[int, Arrival]) -> tuple[bool, int]:
    return owned[1].line.tip.series is not None, owned[0]


def _grouped(pairs: Iterable[tuple[str, int]]) -> dict[str, list[int]]:
    groups = defaultdict(list)
    for key, position in pairs:
        if key:
            groups[key].append(position)
    return {key: sorted(positions) for key, positions in groups.items()}
