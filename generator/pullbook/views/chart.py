"""Changes by week and kind."""

import datetime
from collections import Counter
from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from pullbook.model import KINDS, Entry, Kind, Repository
from pullbook.views import wording
from pullbook.views.outline import monday_of, week_of

WEEKS_SHOWN = 26
FEWEST_ACTIVE_WEEKS = 3  # with fewer there is no shape to see


class Week(NamedTuple):
    """One bar of a chart."""

    monday: str
    counts: tuple[int, ...]  # for each of the chart's kinds
    total: int


class Chart(NamedTuple):
    """A project's changes, week by week and kind by kind."""

    caption: str
    kinds: tuple[tuple[Kind, int], ...]  # each with its total
    weeks: tuple[Week, ...]
    ceiling: int


def chart(changes: Sequence[Entry], histories: Sequence[Repository]) -> Chart | None:
    """Count `changes`, which are newest first, in the last weeks that their histories were read for."""
    counts = _counts_by_monday(changes, histories)
    if sum(map(bool, counts.values())) < FEWEST_ACTIVE_WEEKS:
        return None
    totals = sum(counts.values(), Counter[Kind]())
    kinds = tuple((kind, totals[kind]) for kind in KINDS if totals[kind])
    weeks = tuple(Week(day, tuple(n[kind] for kind, _ in kinds), n.total()) for day, n in counts.items())
    changed, start = wording.count(totals.total(), "change"), wording.day(weeks[0].monday)
    caption = f"{changed} in the {len(weeks)} weeks from {start}"
    return Chart(caption, kinds, weeks, max(week.total for week in weeks))


def charted(changes: Sequence[Entry], shown: Chart) -> dict[Kind, list[Entry]]:
    """Return the changes that a chart counts, for each of its kinds."""
    by_kind: dict[Kind, list[Entry]] = {kind: [] for kind, _ in shown.kinds}
    for entry in takewhile(lambda entry: (entry.facts.date or "") >= shown.weeks[0].monday, changes):
        if (landed := entry.facts.landed_at) and week_of(landed[:10]) <= week_of(shown.weeks[-1].monday):
            by_kind[entry.verdict.kind].append(entry)
    return by_kind


def _counts_by_monday(changes: Sequence[Entry], histories: Sequence[Repository]) -> dict[str, Counter[Kind]]:
    """A saved pull request can be from a week that no history shows, and would pass for all of that week."""
    newest = max((r.as_of for r in histories), default=changes[0].facts.date or "") if changes else ""
    if newest < "1970":
        return {}
    last = monday_of(week_of(newest[:10]))
    mondays = [(last - datetime.timedelta(weeks=back)).isoformat() for back in reversed(range(WEEKS_SHOWN))]
    if since := min((r.since or "" for r in histories), default=""):
        mondays = [monday for monday in mondays if week_of(monday) >= week_of(since)] or mondays[-1:]
    weeks = {week_of(monday): Counter[Kind]() for monday in mondays}
    for entry in changes:
        if (entry.facts.date or "") < mondays[0]:
            break
        if (landed := entry.facts.landed_at) and (week := week_of(landed[:10])) in weeks:
            weeks[week][entry.verdict.kind] += 1
    return dict(zip(mondays, weeks.values(), strict=True))
