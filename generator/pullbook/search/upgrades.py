"""What the upgrade view needs to compare any two releases of a repository."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from pullbook.github import RepoKey
from pullbook.model import Catalog, Entry, Repository
from pullbook.releases.caveats import amount, how_it_was_read
from pullbook.releases.compare import Mark, marks
from pullbook.releases.order import by_version, latest, tags_of
from pullbook.search.payload import tabulate


def release_tables(
    catalog: Catalog, entries: Sequence[Entry]
) -> Iterator[tuple[Repository, dict[str, object]]]:
    """Yield a table for each repository with releases. An entry's number is its place in `entries`."""
    released: defaultdict[RepoKey, list[int]] = defaultdict(list)
    pins = {key: pin.ref for key, pin in catalog.pins.items() if pin.ref}
    for number, entry in enumerate(entries):
        if entry.releases or ((pin := pins.get(entry.key.repository)) and pin in marks(entry)):
            released[entry.key.repository].append(number)
    for repository in catalog.repositories:
        if repository.releases:
            numbers = released[repository.key]
            members = [entries[number] for number in numbers]
            yield repository, _table(repository, pins.get(repository.key), numbers, members)


def _table(
    repository: Repository, pin: str | None, numbers: list[int], entries: list[Entry]
) -> dict[str, object]:
    releases = by_version(repository)
    tags = [release.tag for release in releases]
    newest = release.tag if (release := latest(repository)) else tags[-1]
    # A pin that is no release takes the last place. It has no day, and can only be moved from.
    further = [pin] if pin and pin not in tags else []
    tags += further
    places_of = {tag: place for place, tag in enumerate(tags)}
    families = tags_of(repository.releases, repository.repo)
    # Entries far outnumber the combinations of releases that they are in.
    _, places = tabulate(
        (entry.releases or (), entry.originals_in, *(name in marks(entry) for name in further))
        for entry in entries
    )
    examples = dict(zip(places, entries, strict=True))
    groups, codes = tabulate(
        (place, entry.verdict.kind, bool(entry.facts.number))
        for place, entry in zip(places, entries, strict=True)
    )
    return {
        "releases": [
            {"tag": r.tag, "day": r.date[:10], "line": r.line, "family": families[r.tag].family}
            for r in releases
        ]
        + [{"tag": name, "family": families[newest].family} for name in further],
        "combinations": [_spelled(tags, marks(entry)) for entry in examples.values()],
        "latest": newest,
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
