"""A project's pages: its changes, and apart from them whatever did not land or did not stay."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence

from pullbook.model import Entry, Kind, Project, Repository
from pullbook.releases.order import by_version
from pullbook.views import wording
from pullbook.views.addresses import FEED, FRONT, JSON, SCHEMA, SEARCH, UPGRADE, project_file
from pullbook.views.chart import Chart, chart, recent_weeks
from pullbook.views.lists import HeadingCount, Lists, ListView, RowGroup, kind_heading, kind_order
from pullbook.views.outline import Outline, changes_among
from pullbook.views.parts import Inline, PageLink, PageView, dotted, joined
from pullbook.views.release import release_list_links

APART_SHOWN = 5
RELEASES_SHOWN = 4


def project_views(project: Project, lists: Lists) -> Iterator[PageView]:
    """Yield the pages of a project's changes, of its chart's counts, and of each large group apart."""
    outline = lists.outline
    entries = outline.by_project[project]
    changes, apart = changes_among(entries), _apart(entries)
    repositories, as_of = outline.repositories(project), outline.as_of(project)
    weeks, to_list = recent_weeks(changes, repositories), release_list_links(project, outline)
    activity, charted = chart(weeks), [entry for week in reversed(weeks.values()) for entry in week]
    recent = {k: [e for e in charted if e.verdict.kind == k] for k in activity.kinds} if activity else {}
    first = ListView(
        path=project_file(project),
        title=project.name,
        place=dotted(
            tally(entries, lambda label, status: _apart_link(label, project, status, len(apart[status]))),
            f"history as of {wording.day(as_of)}" if as_of else None,
            PageLink("Filter", SEARCH, (("project", project.slug),)),
            PageLink("Feed", project_file(project, FEED)),
            joined("", PageLink("JSON", project_file(project, JSON)), " (", PageLink("schema", SCHEMA), ")"),
        ),
        opening=(
            *(_releases(r, to_list[r.key], outline) for r in repositories if r.releases),
            None if changes else "No change is known to have landed.",
        ),
        chart=activity,
        legend=tuple(
            PageLink(_legend(kind, members), _recent_page(project, kind)) for kind, members in recent.items()
        ),
        closing=tuple(_apart_group(project, status, members, lists) for status, members in apart.items()),
    )
    yield from lists.pages_by_time(first, changes, "change", kind_heading, kind_order)
    place = dotted(PageLink("Changelog", FRONT), PageLink(project.name, first.path))
    if activity:
        yield from _recent_views(project, recent, activity, place, lists)
    for status, members in apart.items():
        if len(members) > APART_SHOWN:
            title = f"{project.name}: {wording.APART_HEADINGS[status].lower()}"
            page = ListView(path=project_file(project, f"{status}.md"), title=title, place=place)
            yield from lists.pages_by_time(page, members, "entry")


def tally(entries: Sequence[Entry], link: Callable[[str, str], Inline] = lambda label, _: label) -> Inline:
    """Count entries by state, as in `12 changes, 1 open, 2 closed`. `link` takes a label and its state."""
    changes = len(changes_among(entries))
    others = (
        link(f"{len(members):,} {'of unknown state' if status == 'unknown' else status}", status)
        for status, members in _apart(entries).items()
    )
    copies = sum(entry.status == "merged" for entry in entries) - changes
    return joined(
        ", ",
        wording.count(changes, "change") if changes else None,
        wording.count(copies, "copy", "copies") if copies else None,
        *others,
    )


def _legend(kind: Kind, members: Sequence[Entry]) -> str:
    probable = sum(entry.verdict.probable for entry in members)
    if probable == len(members):
        return f"Probably {kind} {probable:,}"
    return f"{kind.capitalize()} {len(members):,}" + (f" ({probable:,} probable)" if probable else "")


def _recent_page(project: Project, kind: Kind) -> str:
    return project_file(project, f"recent-{kind}.md")


def _recent_views(
    project: Project, recent: Mapping[Kind, Sequence[Entry]], activity: Chart, place: Inline, lists: Lists
) -> Iterator[ListView]:
    """A filter in search would count copies too, and needs JavaScript, so each count has its own list."""
    since = wording.day(activity.weeks[0].monday)
    for kind, members in recent.items():
        query = ("project", project.slug), ("kind", kind)
        first = ListView(
            path=_recent_page(project, kind),
            title=f"{project.name}: {wording.KIND_HEADINGS[kind].lower()} since {since}",
            place=dotted(place, PageLink("Search earlier ones too", SEARCH, query)),
        )
        yield from lists.pages_by_time(first, members, "change")


def _apart_link(label: str, project: Project, status: str, total: int) -> PageLink:
    if total > APART_SHOWN:
        return PageLink(label, project_file(project, f"{status}.md"))
    return HeadingCount(wording.APART_HEADINGS[status], total, project_file(project)).link(label)


def _apart(entries: Sequence[Entry]) -> dict[str, list[Entry]]:
    by_status = defaultdict(list)
    for entry in entries:
        by_status[entry.status].append(entry)
    return {status: by_status[status] for status in wording.APART_HEADINGS if status in by_status}


def _apart_group(project: Project, status: str, members: Sequence[Entry], lists: Lists) -> RowGroup:
    every = _apart_link(f"All {len(members):,} →", project, status, len(members))
    more = every if len(members) > APART_SHOWN else None
    return lists.group(wording.APART_HEADINGS[status], members[:APART_SHOWN], more)


def _releases(repository: Repository, to_list: PageLink, outline: Outline) -> Inline:
    tags = [None, *(release.tag for release in reversed(by_version(repository)[-RELEASES_SHOWN:]))]
    links = (outline.release_link(repository, tag) for tag in tags)
    upgrade = PageLink("Plan an upgrade", UPGRADE, (("repo", repository.repo),))
    name = outline.repository_name(repository)
    return dotted(
        joined(" ", name and f"{name}:", *links),
        to_list,
        upgrade if len(repository.releases) > 1 else None,
    )
