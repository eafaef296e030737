"""The pages that span every project: the front page, those that it opens onto, and a digest of each week."""

import datetime
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from pullbook.assemble.select import pin_rank
from pullbook.github import bare_name
from pullbook.model import Entry, Project
from pullbook.releases.order import latest
from pullbook.views import addresses, wording
from pullbook.views.chart import Chart, chart, recent_weeks
from pullbook.views.lists import Lists, ListView, RowGroup, directory, kind_order
from pullbook.views.outline import Outline, changes_among, is_routine, monday_of, week_of
from pullbook.views.parts import Inline, PageLink, PageView, Row, dotted, joined
from pullbook.views.project import project_views, tally
from pullbook.views.release import release_views
from pullbook.views.your_code import TO_MINE
from pullbook.views.your_stack import StackItem, your_stack

FOLLOWED_SHOWN = 10
LATEST_SHOWN = 15
LATEST_CONSIDERED = 50
CHARTS_SHOWN = 24
PROJECTS_NAMED = 6
RELEASES_NAMED = 3  # on a project's card, one for each repository

_TO_FRONT = PageLink("Changelog", addresses.FRONT)


class Card(NamedTuple):
    """A project's box on the front page."""

    name: PageLink
    activity: Chart | None
    lines: tuple[Inline, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class FrontView(PageView):
    """The front page."""

    place: Inline
    shortcuts: tuple[PageLink, ...]
    stack: tuple[StackItem, ...]
    cards: tuple[Card, ...]
    followed: tuple[RowGroup, ...]
    about_followed: Inline
    latest: RowGroup | None


def list_views(lists: Lists) -> Iterator[PageView]:
    """Yield the view of every page that is not an entry's."""
    outline = lists.outline
    position = {project: number for number, project in enumerate(outline.by_project)}

    def by_project(entry: Entry) -> tuple[int, bool]:
        return position[entry.project], entry.status != "merged"

    yield _front(sorted(outline.followed[:FOLLOWED_SHOWN], key=by_project), lists)
    for path, title in ((addresses.SEARCH, "Search"), (addresses.UPGRADE, "Plan an upgrade")):
        yield PageView(template=path, path=path, title=title, date=outline.newest_time)
    if len(outline.followed) > FOLLOWED_SHOWN:
        place = dotted(_TO_FRONT, PageLink("Filter", addresses.SEARCH, (("followed", "1"),)))
        first = ListView(path=addresses.FOLLOWED, title="Pull requests you follow", place=place)
        yield from lists.pages_by_time(
            first, outline.followed, "pull request", lambda entry: entry.project.name, by_project
        )
    yield from _weeks(position, lists)
    for project in outline.by_project:
        yield from project_views(project, lists)
        yield from release_views(project, lists)


def _front(followed: Sequence[Entry], lists: Lists) -> FrontView:
    outline = lists.outline
    newest = _newest(outline)
    is_all_followed = {entry.key for entry in newest} <= {entry.key for entry in followed}
    every = PageLink(f"All {len(outline.followed):,} →", addresses.FOLLOWED)
    return FrontView(
        template="front.md",
        path=addresses.FRONT,
        title="Changelog",
        date=outline.newest_time,
        place=dotted(
            tally(outline.entries, _to_state), _freshness([r.as_of for r in outline.repositories()])
        ),
        shortcuts=tuple(_shortcuts(outline)),
        stack=your_stack(outline.catalog),
        cards=tuple(
            _card(project, n < CHARTS_SHOWN, outline) for n, project in enumerate(outline.by_project)
        ),
        followed=lists.groups(followed, lambda entry: entry.project.name),
        about_followed=dotted(
            every if len(outline.followed) > FOLLOWED_SHOWN else None,
            PageLink("Feed of what becomes of them", addresses.FOLLOWED_FEED),
        ),
        latest=None if is_all_followed else lists.group("Latest changes", newest),
    )


def _to_state(label: str, status: str) -> PageLink:
    return PageLink(label, addresses.SEARCH, (("state", status),))


def _freshness(times: Sequence[str]) -> str | None:
    if not times:
        return None
    oldest, newest = wording.day(min(times)), wording.day(max(times))
    return f"history as of {newest}" if oldest == newest else f"histories as of {oldest} to {newest}"


def _shortcuts(outline: Outline) -> Iterator[PageLink]:
    if outline.by_week:
        yield PageLink("Latest week", addresses.week_page(next(iter(outline.by_week))))
    if outline.can_compare_releases:
        yield PageLink("Plan an upgrade", addresses.UPGRADE)
    yield PageLink("Search and filter", addresses.SEARCH)
    yield PageLink("Atom feed", addresses.FEED)
    if outline.catalog.watched:
        yield PageLink("Feed of watched paths", addresses.WATCHED_FEED)
    if outline.catalog.own_code.traced:
        yield TO_MINE._replace(role="plain")
        yield PageLink("Feed of code that you use", addresses.MINE_FEED)


def _newest(outline: Outline) -> list[Entry]:
    """The newest notable changes, with the routine ones that came between them."""
    newest: list[Entry] = []
    for entry in islice((e for e in outline.entries if e.is_change), LATEST_CONSIDERED):
        if sum(not is_routine(shown) for shown in newest) == LATEST_SHOWN:
            break
        newest.append(entry)
    return newest


def _card(project: Project, with_chart: bool, outline: Outline) -> Card:
    entries = outline.by_project[project]
    changes = changes_among(entries)
    lines: list[Inline] = [wording.count(len(changes), "change") if changes else tally(entries)]
    if released := [repository for repository in outline.repositories(project) if repository.releases]:
        newest = [(r, latest(r) or r.releases[-1]) for r in released]
        newest.sort(key=lambda pair: pair[1].date, reverse=True)
        lines.append("Latest releases" if len(newest) > 1 else "Latest release")
        lines += (
            joined(" ", outline.named_release(repository, release.tag), wording.day(release.date))
            for repository, release in newest[:RELEASES_NAMED]
        )
        if len(newest) > RELEASES_NAMED:
            more = wording.count(len(newest) - RELEASES_NAMED, "more repository", "more repositories")
            lines.append(PageLink(more, addresses.project_file(project)))
    elif landed := changes and changes[0].facts.landed_at:
        lines.append(f"Last on {wording.day(landed)}")
    activity = chart(recent_weeks(changes, outline.repositories(project))) if with_chart else None
    return Card(PageLink(project.name, addresses.project_file(project)), activity, tuple(lines))


def _weeks(position: dict[Project, int], lists: Lists) -> Iterator[PageView]:
    outline = lists.outline
    weeks, releases, items = list(outline.by_week), _releases_by_week(outline), []

    def is_watched(entry: Entry) -> bool:
        return entry.status == "merged" and outline.is_watched(entry)

    def order(entry: Entry) -> tuple[object, ...]:
        if outline.is_mine(entry):
            return (0, pin_rank(entry, outline.catalog), kind_order(entry))
        return (
            1,
            not is_watched(entry),
            entry.status != "merged",
            position[entry.project],
            kind_order(entry),
        )

    def heading(entry: Entry) -> str:
        if outline.is_mine(entry):
            return "Changes to the code that you use"
        if is_watched(entry):
            return f"Your watched paths in {entry.project.name}"
        return wording.APART_HEADINGS.get(entry.status, entry.project.name)

    for later, week, earlier in zip([None, *weeks], weeks, [*weeks[1:], None], strict=False):
        entries = outline.by_week[week]
        days, total = _days(week), wording.count(sum(e.status == "merged" for e in entries), "change")
        first = ListView(
            path=addresses.week_page(week),
            title=f"Week {int(week[-2:])} of {week[:4]}",
            place=dotted(
                PageLink("← Earlier", addresses.week_page(earlier)) if earlier else None,
                PageLink("All weeks", addresses.WEEKS),
                PageLink("Later →", addresses.week_page(later)) if later else None,
            ),
            opening=(
                f"{days}: {total}.",
                joined(" ", "Released:", *releases[week]) if week in releases else None,
            ),
        )
        pages = lists.pages(first, sorted(entries, key=order), heading)
        yield from pages
        counts = (count.link() for count in pages[0].counts[:PROJECTS_NAMED])
        items.append((week[:4], Row(PageLink(first.title, first.path), dotted(days, total, *counts))))
    place = dotted(_TO_FRONT, "what landed in each week, Monday to Sunday, UTC")
    every = ListView(path=addresses.WEEKS, title="Weekly digest", date=outline.newest_time, place=place)
    yield from directory(every, items)


def _days(week: str) -> str:
    monday = monday_of(week)
    sunday = min(monday, datetime.date(9999, 12, 25)) + datetime.timedelta(days=6)
    return wording.days(monday.isoformat(), sunday.isoformat())


def _releases_by_week(outline: Outline) -> dict[str, list[Inline]]:
    by_week = defaultdict[str, list[Inline]](list)
    for repository in outline.repositories():
        name = outline.repository_name(repository) or bare_name(repository.repo)
        for release in repository.releases:
            link = outline.release_link(repository, release.tag)
            by_week[week_of(release.date[:10])].append(
                link._replace(label=wording.release_name(name, release.tag))
            )
    return by_week
