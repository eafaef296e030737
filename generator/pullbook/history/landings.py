"""Put what the graph says about each change into the model's terms."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache, partial, reduce
from operator import and_

from pullbook.history.git import Commit
from pullbook.history.graph import Graph
from pullbook.history.messages import login_of, public_line
from pullbook.history.occurrences import Change, Occurrence, Tip, find_occurrences, place_of
from pullbook.history.presence import PresenceFinder
from pullbook.history.relations import Relations, trace_relations
from pullbook.history.resolve import evidence
from pullbook.model import INVERSE_LINKS, Landing, Link, LinkType, Record, Repository
from pullbook.text.contacts import public_message

_public_name = lru_cache(maxsize=4096)(public_line)  # few people write many commits


def find_landings(
    graph: Graph, repository: Repository, tips: Sequence[str]
) -> Iterator[tuple[Landing, bool]]:
    """Each change, newest first, with whether it is only a copy. `tips` are the listed branches' commits."""
    releases = [
        Tip(release.tag, graph.positions[release.commit], bit, release.line)
        for bit, release in enumerate(repository.releases)
    ]
    branches = [
        Tip(name, graph.positions[commit], bit)
        for bit, (name, commit) in enumerate(zip(repository.branches, tips, strict=True), len(releases))
    ]
    masks = graph.reach([tip.position for tip in (*releases, *branches)])
    occurrences = find_occurrences(graph, repository.repo, branches, releases)
    relations = trace_relations(graph, repository.repo, occurrences, masks)
    place = partial(place_of, masks=masks, releases=releases)
    presence = PresenceFinder(graph, occurrences, relations, masks, place)
    links = _links(graph, repository, occurrences, relations, place)

    @cache  # shared, since long runs of changes are in the same releases
    def names(mask: int) -> tuple[tuple[str, ...], ...]:
        return tuple(tuple(tip.name for tip in tips if mask >> tip.bit & 1) for tips in (releases, branches))

    for occurrence in reversed(occurrences):
        is_pick = _is_only_a_copy(occurrence, relations)
        if occurrence is not occurrence.change.landing or (is_pick and not occurrence.change.number):
            continue
        present, events = presence.of(occurrence.change)
        tags, having = names(present)
        sources = [
            masks[source] & presence.of(relations.owners[source].change).present
            for source in relations.sources.get(occurrence, ())
        ]
        yield (
            Landing(
                record=_record(graph, repository, occurrence, graph.time_of(occurrence.position)),
                releases=tags,
                reverted=not present >> _judging_bit(occurrence, masks, len(releases)) & 1,
                branches=having,
                originals_in=names(reduce(and_, sources))[0] if sources else (),
                events=events,
                links=tuple(dict.fromkeys(links.get(occurrence.change, ()))),
            ),
            is_pick,
        )


def _is_only_a_copy(occurrence: Occurrence, relations: Relations) -> bool:
    """A pick is only a link to its original, unless it is a pull request to a listed branch."""
    return occurrence in relations.copies and not (occurrence.change.number and not occurrence.chain.tip.line)


def _judging_bit(occurrence: Occurrence, masks: Sequence[int], releases: int) -> int:
    """The branch where it landed; failing that, the last release to reach its commit."""
    if occurrence.chain.tip.line is None:
        return occurrence.chain.tip.bit
    return (masks[occurrence.position] & ((1 << releases) - 1)).bit_length() - 1


def _record(graph: Graph, repository: Repository, occurrence: Occurrence, at: str) -> Record:
    commit, message, tip = graph.commits[occurrence.position], occurrence.message, occurrence.chain.tip
    is_merge = occurrence.carrier != occurrence.position
    author = _sole_author(graph, occurrence) if is_merge else commit
    return Record(
        origin="history",
        host=repository.host,
        repo=repository.repo,
        number=occurrence.change.number,
        title=public_line(message.title),
        state="merged",
        author=login_of(author.author_email, repository.host) if author else None,
        author_name=_public_name(author.author_name) if author else None,
        merged_by=login_of(commit.author_email, repository.host) if message.head_owner else None,
        base=tip.name if occurrence.chain.direct and tip.line is None else None,
        head=message.head,
        commit=commit.id,
        merged_at=at,
        body=public_message(message.body),
    )


def _sole_author(graph: Graph, merge: Occurrence) -> Commit | None:
    """A merge's own author is whoever merged it, and where several wrote it, any of them may have asked."""
    pieces = [graph.commits[position] for position in merge.pieces]
    return pieces[-1] if len({piece.author_name for piece in pieces}) == 1 else None


def _links(
    graph: Graph,
    repository: Repository,
    occurrences: Sequence[Occurrence],
    relations: Relations,
    place: Callable[[Occurrence], Tip],
) -> dict[Change, list[Link]]:
    links: dict[Change, list[Link]] = defaultdict(list)

    def link(kind: LinkType, number: int | None, position: int, certain: bool, said: str) -> Link:
        return Link(
            type=kind,
            host=repository.host,
            repo=repository.repo,
            number=number,
            commit=graph.commits[position].id,
            certain=certain,
            evidence=said,
        )

    for occurrence in occurrences:
        actor, landing = occurrence.change, occurrence.change.landing
        if occurrence is not landing:
            if place(occurrence) is not landing.chain.tip:
                said = f"{_name(graph, occurrence, place(occurrence))} carries the same number."
                links[actor].append(link("backported_by", None, occurrence.position, True, said))
            continue
        for other, relation in relations.of.get(occurrence, {}).items():
            if not relation.implied:
                name = _name(graph, occurrence, place(occurrence))
                proof = (relation.certain, evidence(name, relation.how, relation.partial))
                links[actor].append(link(relation.verb, other.number, other.landing.position, *proof))
                links[other].append(
                    link(INVERSE_LINKS[relation.verb], actor.number, occurrence.position, *proof)
                )
    return links


def _name(graph: Graph, occurrence: Occurrence, tip: Tip) -> str:
    return f"Commit {graph.commits[occurrence.position].id[:7]} {'in' if tip.line else 'on'} {tip.name}"
