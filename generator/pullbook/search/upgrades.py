"""What the upgrade view needs to compare any two releases of a repository."""

from collections import defaultdict
from collections.abc import Iterator, Sequence, Set

from pullbook.model import Entry, Repository
from pullbook.search.facets import tabulate


def release_tables(
    repositories: Sequence[Repository], entries: Sequence[Entry]
) -> Iterator[tuple[Repository, dict[str, object]]]:
    """A table for each repository with releases. An entry's number in the index is its place in `entries`."""
    released: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
    for number, entry in enumerate(entries):
        if entry.releases:
            released[entry.key[:2]].append(number)
    for repository in repositories:
        if repository.releases:
            numbers = released[repository.key]
            yield repository, _table(repository, numbers, [entries[number] for number in numbers])


def _table(repository: Repository, numbers: list[int], entries: list[Entry]) -> dict[str, object]:
    # A late patch of an old line is not the newest release, so each line's releases stay together.
    lines, _ = tabulate(release.line for release in repository.releases)
    releases = sorted(repository.releases, key=lambda release: lines.index(release.line))
    tags = [release.tag for release in releases]
    # Entries far outnumber the combinations of releases that they are in.
    combinations, places = tabulate((entry.releases or (), entry.originals_in) for entry in entries)
    groups, codes = tabulate(
        (place, entry.verdict.kind, bool(entry.facts.number))
        for place, entry in zip(places, entries, strict=True)
    )
    return {
        "releases": [{"tag": r.tag, "day": r.date[:10], "line": r.line} for r in releases],
        "combinations": [_marks(tags, set(held), set(originals)) for held, originals in combinations],
        "since": repository.since,
        "leftOut": [_marks(tags, held, set()) for held in repository.left_out],
        "groups": groups,
        "codes": codes,
        "gaps": [number - before for before, number in zip([0, *numbers], numbers, strict=False)],
    }


def _marks(tags: Sequence[str], held: Set[str], originals: Set[str]) -> str:
    """For each release: 1 if it has the entry, ~ if it has only what the entry copies, and otherwise 0."""
    return "".join("1" if tag in held else "~" if tag in originals else "0" for tag in tags)
