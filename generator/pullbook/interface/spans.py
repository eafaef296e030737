"""Which pairs of releases and branches are compared."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from pullbook.model import Landing, Repository
from pullbook.releases.compare import marks
from pullbook.releases.order import by_version, latest
from pullbook.settings import HistorySource

Span = tuple[str, str]  # the names of its old end and its new one


class Comparisons(NamedTuple):
    """Those that are wanted of one history."""

    source: HistorySource
    repository: Repository
    spans: Mapping[Span, int]  # each with the number of changes that it gains


def every_span(repository: Repository) -> Iterator[Span]:
    """Each release after `since` from the one before it, and each listed branch from the latest release."""
    previous = dict(zip(repository.releases, repository.previous, strict=True))
    for release in by_version(repository):
        if (before := previous[release]) and release.date >= (repository.since or ""):
            yield before, release.tag
    if newest := latest(repository):
        yield from ((newest.tag, branch) for branch in repository.branches)


def spans_between(
    repository: Repository, landings: Sequence[Landing], old: str | None, new: str
) -> list[Span]:
    """The spans that gain a change which only one of two versions has, and so tell what it did.

    What an upgrade loses came before its old end. Later releases and other families say nothing of it.
    """
    spans, releases = list(every_span(repository)), {release.tag: release for release in repository.releases}
    one, other = releases.get(old or ""), releases.get(new)
    if one and other and one.family == other.family:
        highest = max(one.height, other.height)
        below = {tag for tag, r in releases.items() if r.family == one.family and r.height <= highest}
        spans = [span for span in spans if span[1] in below]
    held = {frozenset(having) for having in map(marks, landings) if (old in having) != (new in having)}
    return [(a, b) for a, b in spans if any(b in each and a not in each for each in held)]


def sizes_of(landings: Sequence[Landing], spans: Sequence[Span]) -> dict[Span, int]:
    """How many changes each span gains."""
    held = Counter((landing.releases, landing.branches) for landing in landings)
    alike = [({*releases, *branches}, count) for (releases, branches), count in held.items()]
    return {(a, b): sum(count for each, count in alike if b in each and a not in each) for a, b in spans}
