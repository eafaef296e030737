"""A project's pages: its changes, and apart from them whatever did not land or did not stay."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from pullbook.model import Entry, Project, Repository
from pullbook.releases.order import by_version
from pullbook.views import wording
from pullbook.views.addresses import FEED, FRONT, JSON, RELEASES, SCHEMA, SEARCH, UPGRADE, project_file
from pullbook.views.chart import chart
from pullbook.views.lists import Lists, ListView, RowGroup, kind_heading, kind_order
from pullbook.views.outline import Outline, changes_among
from pullbook.views.parts import Inline, PageLink, dotted, joined

APART_SHOWN = 5
RELEASES_SHOWN = 4


def project_views(project: Project, lists: Lists) -> Iterator[ListView]:
    """Yield the pages of a project's changes, and those of each state that has too many to show there."""
    outline = lists.outline
    entries = outline.by_project[project]
    changes, apart = changes_among(entries), _apart(entries)
    repositories, as_of = outline.repositories(project), outline.as_of(project)
    first = ListView(
        path=project_file(project),
        title=project.name,
        place=dotted(
            tally(entries),
            f"history as of {wording.day(as_of)}" if as_of else None,
            PageLink("Filter", SEARCH, (("project", project.slug),)),
            PageLink("Feed", project_file(project, FEED)),
            joined("", PageLink("JSON", project_file(project, JSON)), " (", PageLink("schema", SCHEMA), ")"),
        ),
        opening=(
            *(_releases(r, len(repositories) > 1, outline) for r in repositories if r.releases),
            None if changes else "No change is known to have landed.",
        ),
        chart=chart(changes, as_of),
        closing=tuple(_apart_group(project, status, members, lists) for status, members in apart.items()),
    )
    yield from lists.pages(first, changes, kind_heading, kind_order)
    for status, members in apart.items():
        if len(members) > APART_SHOWN:
            page = ListView(
                path=project_file(project, f"{status}.md"),
                title=f"{project.name}: {wording.APART_HEADINGS[status].lower()}",
                place=dotted(PageLink("Changelog", FRONT), PageLink(project.name, first.path)),
            )
            yield from lists.pages(page, members, lambda _: None)


def tally(entries: Sequence[Entry]) -> str:
    """Count entries by state, as in `12 changes, 1 open, 2 closed`."""
    changes = len(changes_among(entries))
    others = (
        f"{len(members):,} {'of unknown state' if status == 'unknown' else status}"
        for status, members in _apart(entries).items()
    )
    copies = sum(entry.status == "merged" for entry in entries) - changes
    counts = [wording.count(changes, "change")] * bool(changes) + [
        wording.count(copies, "copy", "copies")
    ] * bool(copies)
    return ", ".join([*counts, *others])


def _apart(entries: Sequence[Entry]) -> dict[str, list[Entry]]:
    by_status = defaultdict(list)
    for entry in entries:
        by_status[entry.status].append(entry)
    return {status: by_status[status] for status in wording.APART_HEADINGS if status in by_status}


def _apart_group(project: Project, status: str, members: Sequence[Entry], lists: Lists) -> RowGroup:
    every = PageLink(f"All {len(members):,} →", project_file(project, f"{status}.md"))
    more = every if len(members) > APART_SHOWN else None
    return lists.group(wording.APART_HEADINGS[status], members[:APART_SHOWN], more)


def _releases(repository: Repository, named: bool, outline: Outline) -> Inline:
    tags = [None, *(release.tag for release in reversed(by_version(repository)[-RELEASES_SHOWN:]))]
    links = (outline.release_link(repository, tag) for tag in tags)
    upgrade = PageLink("Plan an upgrade", UPGRADE, (("repo", repository.repo),))
    return dotted(
        joined(" ", f"{repository.repo}:" if named else None, *links),
        PageLink("All releases", project_file(outline.project_of(repository), RELEASES)),
        upgrade if len(repository.releases) > 1 else None,
    )
