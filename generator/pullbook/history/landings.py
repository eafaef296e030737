"""Put what the graph says about each change into the model's terms."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache, partial, reduce
from operator import and_

from pullbook.contacts import public_message
from pullbook.history.arrivals import Arrival, Change, Tip, find_arrivals, place_of
from pullbook.history.effects import Effect, Effects, trace_effects
from pullbook.history.fates import Fates
from pullbook.history.git import Commit
from pullbook.history.graph import Graph
from pullbook.history.messages import login_of, public_line
from pullbook.model import INVERSE_LINKS, Landing, Link, LinkType, Record, Repository

_public_name = lru_cache(maxsize=4096)(public_line)  # few people write many commits


def find_landings(
    graph: Graph, repository: Repository, tips: Sequence[str]
) -> Iterator[tuple[Landing, bool]]:
    """Newest first, each with whether it is a mere pick. `tips` are the commits of the listed branches."""
    releases = [
        Tip(release.tag, graph.positions[release.commit], bit, release.line)
        for bit, release in enumerate(repository.releases)
    ]
    branches = [
        Tip(name, graph.positions[commit], bit)
        for bit, (name, commit) in enumerate(zip(repository.branches, tips, strict=True), len(releases))
    ]
    masks = graph.reach([tip.position for tip in (*releases, *branches)])
    arrivals = find_arrivals(graph, repository.repo, branches, releases)
    effects = trace_effects(graph, repository.repo, arrivals, masks)
    place = partial(place_of, masks=masks, releases=releases)
    fates = Fates(graph, arrivals, effects, masks, place)
    links = _links(graph, repository, arrivals, effects, place)

    @cache  # shared, since long runs of changes are in the same releases
    def names(mask: int) -> tuple[tuple[str, ...], ...]:
        return tuple(tuple(tip.name for tip in tips if mask >> tip.bit & 1) for tips in (releases, branches))

    for arrival in reversed(arrivals):
        is_pick = _is_mere_pick(arrival, effects)
        if arrival is not arrival.change.home or (is_pick and not arrival.change.number):
            continue
        present, events = fates.of(arrival.change)
        tags, having = names(present)
        sources = [
            masks[t.position] & fates.of(t.arrival.change).present for t in effects.sources.get(arrival, ())
        ]
        yield (
            Landing(
                record=_record(graph, repository, arrival, graph.time_of(arrival.position)),
                releases=tags,
                reverted=not present >> _judging_bit(arrival, masks, len(releases)) & 1,
                branches=having,
                originals_in=names(reduce(and_, sources))[0] if sources else (),
                events=events,
                links=tuple(dict.fromkeys(links.get(arrival.change, ()))),
            ),
            is_pick,
        )


def _is_mere_pick(arrival: Arrival, effects: Effects) -> bool:
    """A pick is only a link to its original, unless it is a pull request to a listed branch."""
    return arrival in effects.copies and not (arrival.change.number and not arrival.line.tip.series)


def _judging_bit(arrival: Arrival, masks: Sequence[int], releases: int) -> int:
    """The branch where it landed; failing that, the last release to reach its commit."""
    if arrival.line.tip.series is None:
        return arrival.line.tip.bit
    return (masks[arrival.position] & ((1 << releases) - 1)).bit_length() - 1


def _record(graph: Graph, repository: Repository, arrival: Arrival, at: str) -> Record:
    commit, message, tip = graph.commits[arrival.position], arrival.message, arrival.line.tip
    is_merge = arrival.carrier != arrival.position
    author = _sole_author(graph, arrival) if is_merge else commit
    return Record(
        origin="history",
        host=repository.host,
        repo=repository.repo,
        number=arrival.change.number,
        title=public_line(message.title),
        state="merged",
        author=login_of(author.author_email, repository.host) if author else None,
        author_name=_public_name(author.author_name) if author else None,
        merged_by=login_of(commit.author_email, repository.host) if message.head_owner else None,
        base=tip.name if arrival.line.direct and tip.series is None else None,
        head=message.head,
        commit=commit.id,
        merged_at=at,
        body=public_message(message.body),
    )


def _sole_author(graph: Graph, merge: Arrival) -> Commit | None:
    """A merge's own author is whoever merged it, and where several wrote it, any of them may have asked."""
    pieces = [graph.commits[position] for position in merge.pieces]
    return pieces[-1] if len({piece.author_name for piece in pieces}) == 1 else None


def _links(
    graph: Graph,
    repository: Repository,
    arrivals: Sequence[Arrival],
    effects: Effects,
    place: Callable[[Arrival], Tip],
) -> dict[Change, list[Link]]:
    links: dict[Change, list[Link]] = defaultdict(list)

    def link(kind: LinkType, number: int | None, position: int, certain: bool, evidence: str) -> Link:
        return Link(
            type=kind,
            host=repository.host,
            repo=repository.repo,
            number=number,
            commit=graph.commits[position].id,
            certain=certain,
            evidence=evidence,
        )

    for arrival in arrivals:
        actor, home = arrival.change, arrival.change.home
        if arrival is not home:
            if place(arrival) is not home.line.tip:
                evidence = f"{_name(graph, arrival, place(arrival))} carries the same number."
                links[actor].append(link("backported_by", None, arrival.position, True, evidence))
            continue
        for other, effect in effects.of.get(arrival, {}).items():
            if not effect.implied:
                proof = (effect.certain, _evidence(_name(graph, arrival, place(arrival)), effect))
                links[actor].append(link(effect.verb, other.number, other.home.position, *proof))
                links[other].append(link(INVERSE_LINKS[effect.verb], actor.number, arrival.position, *proof))
    return links


def _name(graph: Graph, arrival: Arrival, tip: Tip) -> str:
    return f"Commit {graph.commits[arrival.position].id[:7]} {'in' if tip.series else 'on'} {tip.name}"


def _evidence(commit: str, effect: Effect) -> str:
    extent = ", but may cover only part of the change" if effect.partial else ""
    return f"{commit} {effect.how}{extent}."
