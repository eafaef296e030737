"""What the upgrade view needs to compare any two releases of a repository."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from pullbook.github import RepoKey
from pullbook.model import Entry, Repository
from pullbook.releases.caveats import amount, how_it_was_read
from pullbook.releases.compare import Mark, marks
from pullbook.releases.order import by_version, latest, tags_of
from pullbook.search.payload import tabulate


def release_tables(
    repositories: Sequence[Repository], entries: Sequence[Entry]
) -> Iterator[tuple[Repository, dict[str, object]]]:
    """Yield a table for each repository with releases. An entry's number is its place in `entries`."""
    released: defaultdict[RepoKey, list[int]] = defaultdict(list)
    for number, entry in enumerate(entries):
        if entry.releases:
            released[entry.key.repository].append(number)
    for repository in repositories:
        if repository.releases:
            numbers = released[repository.key]
            yield repository, _table(repository, numbers, [entries[number] for number in numbers])


def _table(repository: Repository, numbers: list[int], entries: list[Entry]) -> dict[str, object]:
    releases = by_version(repository)
    tags = [release.tag for release in releases]
    places_of = {tag: place for place, tag in enumerate(tags)}
    families = tags_of(repository.releases, repository.repo)
    # Entries far outnumber the combinations of releases that they are in.
    _, places = tabulate((entry.releases or (), entry.originals_in) for entry in entries)
    examples = dict(zip(places, entries, strict=True))
    groups, codes = tabulate(
        (place, entry.verdict.kind, bool(entry.facts.number))
        for place, entry in zip(places, entries, strict=True)
    )
    return {
        "releases": [
            {"tag": r.tag, "day": r.date[:10], "line": r.line, "family": families[r.tag].family}
            for r in releases
        ],
        "combinations": [_spelled(tags, marks(entry)) for entry in examples.values()],
        "latest": release.tag if (release := latest(repository)) else tags[-1],
        "caveats": list(how_it_was_read(repository)),
        "shares": {
            number: [
                [amount(share), [places_of[tag] for tag in share.where if tag in places_of]]
                for share in entry.shares
            ]
            for number, entry in zip(numbers, entries, strict=True)
            if entry.shares
        },
        "since": repository.since,
        "leftOut": [_spelled(tags, dict.fromkeys(held, "1")) for held in repository.left_out],
        "groups": groups,
        "codes": codes,
        "gaps": [number - before for before, number in zip([0, *numbers], numbers, strict=False)],
    }


def _spelled(tags: Sequence[str], known: Mapping[str | None, Mark]) -> str:
    return "".join(known.get(tag, "0") for tag in tags)
