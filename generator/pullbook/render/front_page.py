"""The front page, which answers "what happened?", and the pages that it opens onto."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from pullbook.model import Entry, Project
from pullbook.releases import order
from pullbook.render import addresses, wording
from pullbook.render.badges import Badges
from pullbook.render.chart import chart
from pullbook.render.escape import Markdown
from pullbook.render.listing import Lists, Section
from pullbook.render.outline import Outline, changes_among, is_routine
from pullbook.render.project_pages import tally
from pullbook.render.rows import row
from pullbook.render.templating import Page, dotted, page

FOLLOWED_SHOWN = 10
LATEST_SHOWN = 15
LATEST_CONSIDERED = 50
CHARTS_SHOWN = 24


class Card(NamedTuple):
    name: Markdown
    activity: Markdown | None
    lines: list[str]


def front_page(outline: Outline, summary_of: Callable[[Entry], str | None]) -> Page:
    badges = Badges(outline, up="")
    followed = outline.followed[:FOLLOWED_SHOWN]
    latest = _latest(outline)
    shown = {entry.key: entry for entry in (*followed, *latest)}
    lists = Lists(badges, {key: row(entry, summary_of(entry), badges) for key, entry in shown.items()})
    as_of = [repository.as_of for repository in outline.repositories()]
    is_all_followed = {entry.key for entry in latest} <= {entry.key for entry in followed}
    return page(
        "front.md",
        addresses.FRONT,
        "Changelog",
        outline.newest_time,
        place=dotted(tally(outline.entries), _freshness(as_of)),
        shortcuts=list(_shortcuts(badges)),
        cards=[
            _card(project, number < CHARTS_SHOWN, badges) for number, project in enumerate(outline.by_project)
        ],
        followed=_by_project(followed, lists),
        about_followed=dotted(
            badges.to(f"All {len(outline.followed):,} →", addresses.FOLLOWED) if _has_more(outline) else None,
            badges.to("Feed of what becomes of them", addresses.FOLLOWED_FEED),
        ),
        latest=None if is_all_followed else lists.section("Latest changes", latest),
    )


def side_pages(lists: Lists) -> Iterator[Page]:
    badges, outline = lists.badges, lists.badges.outline
    yield page("search.md", addresses.SEARCH, "Search", outline.newest_time)
    yield page("upgrade.md", addresses.UPGRADE, "Plan an upgrade", outline.newest_time)
    if _has_more(outline):
        yield from lists.pages(
            addresses.FOLLOWED,
            "Pull requests you follow",
            outline.followed,
            lambda batch: _by_project(batch, lists),
            place=dotted(badges.to("Changelog", addresses.FRONT), badges.search("Filter", followed="1")),
        )


def _has_more(outline: Outline) -> bool:
    return len(outline.followed) > FOLLOWED_SHOWN


def _freshness(times: Sequence[str]) -> str | None:
    if not times:
        return None
    oldest, newest = wording.day(min(times)), wording.day(max(times))
    return f"history as of {newest}" if oldest == newest else f"histories as of {oldest} to {newest}"


def _shortcuts(badges: Badges) -> Iterator[Markdown]:
    outline = badges.outline
    if outline.by_week:
        yield badges.to("Latest week", addresses.week_page(next(iter(outline.by_week))))
    if outline.can_compare_releases:
        yield badges.to("Plan an upgrade", addresses.UPGRADE)
    yield badges.to("Search and filter", addresses.SEARCH)
    yield badges.to("Atom feed", addresses.FEED)


def _latest(outline: Outline) -> list[Entry]:
    """The newest notable changes, with the routine ones that came between them."""
    latest: list[Entry] = []
    for entry in islice((e for e in outline.entries if e.status == "merged"), LATEST_CONSIDERED):
        if sum(not is_routine(shown) for shown in latest) == LATEST_SHOWN:
            break
        latest.append(entry)
    return latest


def _by_project(entries: Sequence[Entry], lists: Lists) -> list[Section]:
    order = list(lists.badges.outline.by_project)
    ordered = sorted(entries, key=lambda entry: (order.index(entry.project), entry.status != "merged"))
    return lists.grouped(ordered, lambda entry: entry.project.name)


def _card(project: Project, with_chart: bool, badges: Badges) -> Card:
    entries = badges.outline.by_project[project]
    changes = changes_among(entries)
    repositories = badges.outline.repositories(project)
    lines: list[str] = [wording.count(len(changes), "change") if changes else tally(entries)]
    if released := [repository for repository in repositories if repository.releases]:
        repository = max(released, key=lambda repository: repository.releases[-1].date)
        release = order.latest(repository)
        lines += [f"Latest release, {wording.day(release.date)}", badges.release(repository, release.tag)]
    elif landed := changes and changes[0].facts.landed_at:
        lines.append(f"Last on {wording.day(landed)}")
    as_of = max((repository.as_of for repository in repositories), default=None)
    activity = chart(changes, as_of, "sparkline.html") if with_chart else None
    return Card(badges.to(project.name, addresses.project_file(project)), activity, lines)
