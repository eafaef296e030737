"""What the browser needs to name and compare any two releases. assets/releases.js reads it."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from operator import sub

from packaging.utils import canonicalize_version

from pullbook.model import Entry, Repository
from pullbook.model.pin import Pin
from pullbook.releases.caveats import how_it_was_read, part_of
from pullbook.releases.compare import marks
from pullbook.releases.order import by_version
from pullbook.releases.tags import tags_of
from pullbook.search.payload import edges, tabulate

_COMMIT_DIGITS = 12

# In the order of REF in assets/refs.js, which starts with the name.
Ref = tuple[str, *tuple[object, ...]]


def refs_of(repository: Repository, pin: Pin | None) -> Iterator[Ref]:
    """Yield the releases from the lowest, the pre-releases, the listed branches, and a pin that is none."""
    tags = tags_of((*repository.releases, *repository.prereleases), repository.repo)
    ages = {name: age for age, name in enumerate(tags)}
    for sort, releases in (("release", by_version(repository)), ("prerelease", repository.prereleases)):
        for name, commit, date, line, family, *_, is_final in releases:
            tag, version = tags[name], tags[name].version
            yield (
                *(name, sort, commit[:_COMMIT_DIGITS], date[:10], line, ages[name], int(is_final)),
                *(family, canonicalize_version(version.public), version.local or ""),
                *(_dotted(version.release), _dotted(tag.serial), tag.variant),
            )
    tips = dict(repository.tips)
    yield from ((name, "branch", tips.get(name, "")[:_COMMIT_DIGITS]) for name in repository.branches)
    if pin and pin.ref and pin.ref not in (*tags, *repository.branches):
        yield pin.ref, "pin", (pin.commit or "")[:_COMMIT_DIGITS]


def release_table(
    repository: Repository, refs: Sequence[Ref], entries: Mapping[int, Entry]
) -> dict[str, object]:
    """Say which of the `refs` have each of a repository's entries, which are given by their numbers."""
    places = {ref[0]: place for place, ref in enumerate(refs)}

    def runs(names: Collection[str | None]) -> tuple[int, ...]:
        return edges(map(places.__getitem__, places.keys() & names)) if names else ()

    # Entries far outnumber the combinations of releases that they are in, and share one tuple for each.
    # Hashing that tuple for every entry would cost as much as all the tags.
    combinations: dict[tuple[tuple[int, ...], ...], int] = {}
    seen: dict[object, int | None] = {}
    listed: dict[int, tuple[int, str, bool]] = {}
    for number, entry in entries.items():
        alike = id(entry.releases), entry.branches, entry.prereleases, entry.asked_in, entry.originals_in
        if alike not in seen:
            held = runs(marks(entry)), runs(entry.originals_in)
            seen[alike] = combinations.setdefault(held, len(combinations)) if held[0] else None
        if (combination := seen[alike]) is not None:
            listed[number] = combination, entry.verdict.kind, bool(entry.facts.number)
    groups, codes = tabulate(listed.values())
    return {
        "combinations": list(combinations),
        "caveats": list(how_it_was_read(repository)),
        "shares": {
            number: [[part_of(share), runs(share.where)] for share in entry.shares]
            for number, entry in entries.items()
            if entry.shares
        },
        "bumps": [number for number, entry in entries.items() if entry.is_bump],
        "since": repository.since,
        "leftOut": list(map(runs, repository.left_out)),
        "groups": groups,
        "codes": codes,
        "gaps": list(map(sub, listed, [0, *listed])),
    }


def _dotted(numbers: Sequence[int]) -> str:
    return ".".join(map(str, numbers))
