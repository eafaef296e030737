"""A page for each release, one for what is unreleased, and a project's list of them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pullbook.history.releases import family_of, version_of
from pullbook.model import KINDS, Entry, Project, Release, Repository
from pullbook.render import wording
from pullbook.render.addresses import UPGRADE, project_file, with_query
from pullbook.render.badges import Badges
from pullbook.render.escape import Markdown
from pullbook.render.listing import Lists, Section, kind_heading, kind_order
from pullbook.render.templating import Page, dotted, fill, joined

LOSSES_SHOWN = 20


class Notes(NamedTuple):
    """What a release has that the one before it lacks, and the reverse."""

    repository: Repository
    release: Release | None  # None for what is unreleased
    previous: str | None
    gained: list[Entry]
    lost: list[Entry]

    @property
    def tag(self) -> str | None:
        return self.release.tag if self.release else None

    @property
    def caveat(self) -> str | None:
        if self.release or frozenset() in self.repository.left_out:
            return wording.left_out(self.repository, self.previous, self.tag)
        return None


def release_pages(project: Project, lists: Lists) -> Iterator[Page]:
    badges = lists.badges
    repositories = [r for r in badges.outline.repositories(project) if r.releases]
    items = []
    for repository in repositories:
        for notes in release_notes(repository, badges.outline.landed_in(repository)):
            items.append((repository.repo, _row(notes, badges)))
            yield from _pages(notes, project, lists)
    if items:
        as_of = max(repository.as_of for repository in repositories)
        place = dotted(badges.to(project.name, project_file(project)), f"history as of {wording.day(as_of)}")
        yield from lists.directory(
            project_file(project, "releases.md"), f"{project.name} releases", items, place, as_of
        )


def release_notes(repository: Repository, entries: Sequence[Entry]) -> list[Notes]:
    """Newest first, after what is unreleased."""
    all_notes = [
        Notes(repository, release, previous, [], [])
        for release, previous in zip(repository.releases, _predecessors(repository), strict=True)
    ]
    unreleased = Notes(repository, None, None, [], [])
    # Entries share few distinct sets of releases, so each set is worked out once.
    homes: defaultdict[tuple[tuple[str, ...], ...], list[list[Entry]]] = defaultdict(list)
    for tags in {(entry.releases, entry.originals_in) for entry in entries if entry.releases}:
        has, covered = set(tags[0]), {*tags[0], *tags[1]}
        homes[tags] += (n.gained for n in all_notes if n.tag in has and n.previous not in has)
        homes[tags] += (n.lost for n in all_notes if n.tag not in covered and n.previous in has)
    for entry in entries:
        if entry.releases:
            for home in homes[entry.releases, entry.originals_in]:
                home.append(entry)
        elif entry.status == "merged":
            unreleased.gained.append(entry)
    return [unreleased, *reversed(all_notes)]


def _predecessors(repository: Repository) -> Iterator[str | None]:
    """The highest lower version of each one's family, so v2.10.1 follows v2.10 even if v2.11 came between."""
    known = [(family_of(r.tag, repository.repo), version_of(r.tag), r.tag) for r in repository.releases]
    for position, (family, version, _) in enumerate(known):
        lower = [other for other in known[:position] if other[0] == family and other[1] < version]
        yield max(lower)[2] if lower else known[position - 1][2] if position else None


def _pages(notes: Notes, project: Project, lists: Lists) -> Iterator[Page]:
    badges, repository = lists.badges, notes.repository
    name = repository.repo.partition("/")[2]
    when = wording.day(notes.release.date) if notes.release else None
    yield from lists.pages(
        badges.outline.release_page(repository, notes.tag),
        f"{name} {notes.tag}" if notes.tag else f"{name}: unreleased",
        sorted(notes.gained, key=kind_order),
        lambda batch: lists.grouped(batch, kind_heading),
        place=dotted(
            badges.to(project.name, project_file(project)),
            badges.to("All releases", project_file(project, "releases.md")),
            when,
            f"history as of {wording.day(repository.as_of)}",
        ),
        opening=[_overview(notes, badges), _kinds(notes.gained) or None],
        closing=[_losses(notes, lists)] if notes.lost else (),
    )


def _losses(notes: Notes, lists: Lists) -> Section:
    section = lists.section(f"In {notes.previous}, but not in {notes.tag}", notes.lost[:LOSSES_SHOWN])
    if len(notes.lost) <= LOSSES_SHOWN:
        return section
    return section._replace(more=_comparison(f"All {len(notes.lost):,} →", notes, lists.badges))


def _overview(notes: Notes, badges: Badges) -> Markdown:
    pulls = sum(bool(entry.facts.number) for entry in notes.gained)
    changes = wording.count(pulls, "pull request")
    if commits := len(notes.gained) - pulls:
        changes = f"{changes} and " * bool(pulls) + wording.count(commits, "direct commit")
    if notes.tag is None:
        what = joined("", f"{changes} landed that no release has yet.")
    elif notes.previous:
        what = joined("", f"{changes} that ", badges.release(notes.repository, notes.previous), " lacks.")
    else:
        what = joined("", f"{changes} in the earliest release of this history.")
    is_breaking = any(entry.verdict.kind == "breaking" for entry in notes.gained)
    return joined(
        " ",
        what,
        notes.caveat or ("Breaking changes: none detected." if notes.gained and not is_breaking else None),
        _comparison("Compare with another release", notes, badges),
    )


def _comparison(label: str, notes: Notes, badges: Badges) -> Markdown | None:
    if not notes.tag or not notes.previous:
        return None
    span = {"repo": notes.repository.repo, "from": notes.previous, "to": notes.tag}
    return badges.to(label, with_query(UPGRADE, **span))


def _kinds(entries: Sequence[Entry]) -> Markdown:
    counts = Counter(
        wording.kind_label(entry) for entry in sorted(entries, key=lambda e: KINDS.index(e.verdict.kind))
    )
    return dotted(*(f"{label}: {number:,}" for label, number in counts.items()))


def _row(notes: Notes, badges: Badges) -> Markdown:
    return fill(
        "row.md",
        title=badges.release(notes.repository, notes.tag),
        summary=None,
        details=dotted(
            wording.day(notes.release.date) if notes.release else None,
            wording.count(len(notes.gained), "change")
            + (f" since {notes.previous}" if notes.previous else ""),
            "incomplete" if notes.caveat else None,
            _kinds([entry for entry in notes.gained if entry.verdict.kind in ("breaking", "security")]),
        ),
    )
