"""A project's pages: its changes, and apart from them whatever did not land or did not stay."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from pullbook.model import Entry, Project, Repository
from pullbook.render import wording
from pullbook.render.addresses import FRONT, SCHEMA, UPGRADE, project_file, with_query
from pullbook.render.badges import Badges
from pullbook.render.chart import chart
from pullbook.render.escape import Markdown
from pullbook.render.listing import Lists, Section
from pullbook.render.outline import changes_among
from pullbook.render.templating import Page, dotted, joined

APART_SHOWN = 5
RELEASES_SHOWN = 4


def project_pages(project: Project, lists: Lists) -> Iterator[Page]:
    badges = lists.badges
    entries = badges.outline.by_project[project]
    changes = changes_among(entries)
    repositories = badges.outline.repositories(project)
    as_of = max((repository.as_of for repository in repositories), default=None)
    apart = _apart(entries)
    yield from lists.pages(
        project_file(project),
        project.name,
        changes,
        lists.by_kind,
        place=dotted(
            tally(entries),
            f"history as of {wording.day(as_of)}" if as_of else None,
            badges.search("Filter", project=project.slug),
            badges.to("Feed", project_file(project, "feed.xml")),
            joined(
                "",
                badges.to("JSON", project_file(project, "entries.json")),
                " (",
                badges.to("schema", SCHEMA),
                ")",
            ),
        ),
        opening=[
            *(_releases(repository, len(repositories) > 1, badges) for repository in repositories),
            chart(changes, as_of),
            None if changes else "No change is known to have landed.",
        ],
        closing=[_apart_section(project, status, members, lists) for status, members in apart.items()],
    )
    for status, members in apart.items():
        if len(members) > APART_SHOWN:
            yield from lists.pages(
                project_file(project, f"{status}.md"),
                f"{project.name}: {wording.APART_HEADINGS[status].lower()}",
                members,
                lambda batch: [lists.section(None, batch)],
                place=dotted(badges.to("Changelog", FRONT), badges.to(project.name, project_file(project))),
            )


def tally(entries: Sequence[Entry]) -> str:
    """`12 changes, 1 open, 2 closed`"""
    changes = len(changes_among(entries))
    others = (
        f"{len(members):,} {'of unknown state' if status == 'unknown' else status}"
        for status, members in _apart(entries).items()
    )
    return ", ".join([*([wording.count(changes, "change")] if changes else []), *others])


def _apart(entries: Sequence[Entry]) -> dict[str, list[Entry]]:
    by_status = defaultdict(list)
    for entry in entries:
        by_status[entry.status].append(entry)
    return {status: by_status[status] for status in wording.APART_HEADINGS if status in by_status}


def _apart_section(project: Project, status: str, members: Sequence[Entry], lists: Lists) -> Section:
    section = lists.section(wording.APART_HEADINGS[status], members[:APART_SHOWN])
    if len(members) <= APART_SHOWN:
        return section
    return section._replace(
        more=lists.badges.to(f"All {len(members):,} →", project_file(project, f"{status}.md"))
    )


def _releases(repository: Repository, named: bool, badges: Badges) -> Markdown | None:
    if not repository.releases:
        return None
    tags = [None, *(release.tag for release in reversed(repository.releases[-RELEASES_SHOWN:]))]
    upgrade = with_query(UPGRADE, repo=repository.repo)
    return dotted(
        joined(" ", f"{repository.repo}:" if named else None, *(badges.release(repository, t) for t in tags)),
        badges.to("All releases", project_file(badges.outline.project_of(repository), "releases.md")),
        badges.to("Plan an upgrade", upgrade) if len(repository.releases) > 1 else None,
    )
