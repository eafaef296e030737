"""Put what the graph says about each change into the model's terms."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, lru_cache

from pullbook.history.changes.occurrences import Change, Occurrence
from pullbook.history.changes.tips import Tip
from pullbook.history.trace import Trace
from pullbook.history.wording.authors import Logins
from pullbook.history.wording.messages import public_line
from pullbook.history.wording.resolve import evidence
from pullbook.history.work.inclusions import Inclusion
from pullbook.model import INVERSE_LINKS, Event, Key, Landing, Link, LinkType, Record, Repository, Share
from pullbook.model.repository import Tags
from pullbook.releases.order import first_of
from pullbook.text.contacts import public_message

_MOST_MESSAGES = 250  # as many commits as GitHub lists for a pull request
_public_name = lru_cache(maxsize=4096)(public_line)  # few people write many commits


def find_landings(trace: Trace, repository: Repository) -> Iterator[tuple[Landing, bool]]:
    """Each change, newest first, with whether it is folded into another as its copy."""
    writer = _Writer(trace, repository)
    for landing in reversed(trace.landings):
        is_folded = trace.copies.is_folded(landing)
        if landing.change.number or not is_folded:
            yield writer.landing(landing), is_folded


class _Writer:
    def __init__(self, trace: Trace, repository: Repository) -> None:
        self._trace, self._graph, self._copies = trace, trace.graph, trace.copies
        self._repository = repository
        self._logins = Logins(trace.graph.commits, repository.host)
        self._links = self._all_links()
        self._names = cache(_names)  # shared, since long runs of changes are in the same releases

    def landing(self, occurrence: Occurrence) -> Landing:
        trace, copies, change = self._trace, self._copies, occurrence.change
        tips = trace.tips
        inclusion = trace.inclusions.get(change) or Inclusion()
        own, is_copy = copies.present(change) & ~inclusion.undone, copies.is_whole_copy(occurrence)
        covered = copies.covered(occurrence) | inclusion.mask & ~own
        # A copy, or the same work on a side branch, is not itself released when its original is.
        is_aside = not occurrence.chain.tip.line and occurrence.chain.tip is not tips.branches[0]
        present = own if is_copy or is_aside else own | covered
        folded = copies.folded.get(change, ())
        events = [*trace.presence.events_of(change), *self._other_events(occurrence, inclusion)]
        releases = self._names(present, tips.releases)
        first = first_of(self._repository, releases)
        return Landing(
            record=self._record(occurrence),
            releases=releases,
            first_in_family=None if first in releases[:1] else first,
            reverted=not (own | inclusion.mask & trace.masks[occurrence.carrier])
            >> self._judging_bit(occurrence)
            & 1,
            branches=self._names(present, tips.branches),
            prereleases=self._names(present, tips.prereleases),
            asked_in=self._names(present, tips.asked),
            originals_in=self._names(covered, tips.every),
            shares=tuple(self._shares(occurrence, inclusion, own | covered)),
            is_copy=is_copy,
            is_bump=occurrence in trace.bumps,
            copies=tuple(map(self._key, folded)),
            commit_ids=tuple(self._commit_ids(occurrence, folded)),
            events=tuple(events),
            links=tuple(dict.fromkeys(self._links.get(change, ()))),
        )

    def _record(self, occurrence: Occurrence) -> Record:
        commit, message, tip = (
            self._graph.commits[occurrence.position],
            occurrence.message,
            occurrence.chain.tip,
        )
        pieces = [self._graph.commits[position] for position in occurrence.pieces]
        # A merge's own author is whoever merged it, and where several wrote it, any of them may have asked.
        writers = pieces if occurrence.carrier != occurrence.position or pieces else [commit]
        people = {(self._logins.of(writer) or writer.author_name).lower() for writer in writers}
        author = writers[-1] if len(people) == 1 or len({w.author_name for w in writers}) == 1 else None
        return Record(
            origin="history",
            host=self._repository.host,
            repo=self._repository.repo,
            number=occurrence.change.number,
            title=public_line(message.title),
            state="merged",
            author=message.author or (self._logins.of(author) if author else None),
            author_name=_public_name(author.author_name) if author else None,
            merged_by=self._logins.of(commit) if message.head_owner else None,
            base=tip.name if occurrence.chain.direct and tip.line is None else None,
            head=message.head,
            commit=commit.id,
            merged_at=self._graph.time_of(occurrence.position),
            body=public_message(message.body),
            files=self._trace.files_of(occurrence),
            commit_messages=tuple(piece.message for piece in pieces[:_MOST_MESSAGES]) or None,
            foreign_numbers=message.is_foreign or None,
        )

    def _judging_bit(self, occurrence: Occurrence) -> int:
        """The branch where it landed; failing that, the last release to reach its commit."""
        tip = self._trace.presence.home(occurrence)
        if occurrence in self._trace.dropped:
            return tip.bit
        released = self._trace.masks[occurrence.position] & (1 << len(self._trace.tips.releases)) - 1
        return released.bit_length() - 1 if tip.line and released else tip.bit

    def _shares(self, occurrence: Occurrence, inclusion: Inclusion, whole: int) -> Iterator[Share]:
        every = self._trace.tips.every
        for count, mask in self._copies.shares(occurrence):
            if mask & ~whole:
                yield Share(self._names(mask & ~whole, every), count, len(occurrence.pieces), "commit")
            whole |= mask
        for (has, total), mask in inclusion.partly.items():
            if mask & ~whole:
                yield Share(self._names(mask & ~whole, every), has, total, "line")

    def _other_events(self, occurrence: Occurrence, inclusion: Inclusion) -> Iterator[Event]:
        for equal in self._copies.equals.get(occurrence, ()):
            yield self._trace.presence.event("picked", equal, occurrence.change)
        for other in inclusion.through:
            yield self._trace.presence.event("included", other, occurrence.change)

    def _commit_ids(self, occurrence: Occurrence, folded: Sequence[Occurrence]) -> Iterator[str]:
        for each in (*self._trace.occurrences_of[occurrence.change], *folded):
            positions = each.pieces if each is occurrence else (*each.pieces, each.position)
            yield from (self._graph.commits[position].id for position in (*positions, *each.merges))

    def _key(self, occurrence: Occurrence) -> Key:
        commit = self._graph.commits[occurrence.position].id
        return Key.of(self._repository.host, self._repository.repo, occurrence.change.number, commit)

    def _all_links(self) -> Mapping[Change, list[Link]]:
        links: dict[Change, list[Link]] = defaultdict(list)
        trace = self._trace
        later_equals = {equal for equals in self._copies.equals.values() for equal in equals}
        for occurrence in trace.occurrences:
            actor, position, tip = occurrence.change, occurrence.position, trace.presence.place(occurrence)
            name = f"Commit {self._graph.commits[position].id[:7]} {'in' if tip.line else 'on'} {tip.name}"
            if occurrence is not actor.landing:
                if tip is not actor.landing.chain.tip:
                    said = f"{name} carries the same number."
                    links[actor].append(self._link("backported_by", None, position, True, said))
                continue
            for other, relation in trace.relations.of.get(occurrence, {}).items():
                verb, how, partial = relation.verb, relation.how, relation.partial
                is_part = partial and verb == "backports" and occurrence in self._copies.sources
                said = f"{name} {how}, which is one of several." if is_part else evidence(name, how, partial)
                if not relation.implied:
                    proof = (relation.certain or is_part, said)
                    links[actor].append(self._link(verb, other.number, other.landing.position, *proof))
                    if occurrence not in later_equals:
                        links[other].append(self._link(INVERSE_LINKS[verb], actor.number, position, *proof))
        return links

    def _link(self, kind: LinkType, number: int | None, position: int, certain: bool, said: str) -> Link:
        return Link(
            type=kind,
            host=self._repository.host,
            repo=self._repository.repo,
            number=number,
            commit=self._graph.commits[position].id,
            certain=certain,
            evidence=said,
        )


def _names(mask: int, tips: tuple[Tip, ...]) -> Tags:
    return Tags(tip.name for tip in tips if mask >> tip.bit & 1)
