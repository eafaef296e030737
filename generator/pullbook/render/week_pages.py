"""A digest of each ISO week, across projects."""

import datetime
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from pullbook.model import Entry
from pullbook.render import wording
from pullbook.render.addresses import FRONT, WEEKS, week_page
from pullbook.render.badges import Badges
from pullbook.render.escape import Markdown
from pullbook.render.listing import Lists, kind_order
from pullbook.render.outline import changes_among, monday_of, week_of
from pullbook.render.templating import Page, dotted, fill, joined

PROJECTS_NAMED = 6


def week_pages(lists: Lists) -> Iterator[Page]:
    badges, outline = lists.badges, lists.badges.outline
    weeks = list(outline.by_week)
    releases = _releases_by_week(badges)
    position = {project: number for number, project in enumerate(outline.by_project)}
    for later, week, earlier in zip([None, *weeks], weeks, [*weeks[1:], None], strict=False):
        entries = outline.by_week[week]
        yield from lists.pages(
            week_page(week),
            week_title(week),
            sorted(entries, key=lambda e: (e.status != "merged", position[e.project], kind_order(e))),
            lambda batch: lists.grouped(batch, _heading),
            place=dotted(
                badges.to("← Earlier", week_page(earlier)) if earlier else None,
                badges.to("All weeks", WEEKS),
                badges.to("Later →", week_page(later)) if later else None,
            ),
            opening=[
                f"{_span(week)}: {_tally(entries)}.",
                joined(" ", "Released:", dotted(*releases[week])) if week in releases else None,
            ],
        )
    if weeks:
        items = [(week[:4], _row(week, outline.by_week[week], badges)) for week in weeks]
        place = dotted(badges.to("Changelog", FRONT), "what landed in each week, Monday to Sunday, UTC")
        yield from lists.directory(WEEKS, "Weekly digest", items, place, outline.newest_time)


def week_title(week: str) -> str:
    return f"Week {int(week[-2:])} of {week[:4]}"


def _heading(entry: Entry) -> str:
    return entry.project.name if entry.status == "merged" else wording.APART_HEADINGS[entry.status]


def _span(week: str) -> str:
    monday = monday_of(week)
    sunday = min(monday, datetime.date(9999, 12, 25)) + datetime.timedelta(days=6)
    return f"{wording.day(monday.isoformat())} to {wording.day(sunday.isoformat())}"


def _tally(entries: Sequence[Entry]) -> str:
    counts = Counter(entry.project.name for entry in changes_among(entries))
    total = wording.count(counts.total(), "change")
    if len(counts) == 1:
        return f"{total} in {next(iter(counts))}"
    named = [f"{number:,} in {name}" for name, number in counts.most_common(PROJECTS_NAMED)]
    return ", ".join([total, *named])


def _releases_by_week(badges: Badges) -> dict[str, list[Markdown]]:
    by_week = defaultdict(list)
    for repository in badges.outline.repositories():
        for release in repository.releases:
            label = joined(" ", repository.repo.partition("/")[2], badges.release(repository, release.tag))
            by_week[week_of(release.date[:10])].append(label)
    return by_week


def _row(week: str, entries: Sequence[Entry], badges: Badges) -> Markdown:
    title = badges.to(week_title(week), week_page(week))
    return fill("row.md", title=title, summary=None, details=dotted(_span(week), _tally(entries)))
