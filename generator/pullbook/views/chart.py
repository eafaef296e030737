"""Changes by week and kind."""

import datetime
from collections import Counter
from collections.abc import Mapping, Sequence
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
    kinds: tuple[Kind, ...]
    weeks: tuple[Week, ...]
    ceiling: int


def chart(by_monday: Mapping[str, Sequence[Entry]]) -> Chart | None:
    """Count the changes of some weeks, which `recent_weeks` gives."""
    if sum(map(bool, by_monday.values())) < FEWEST_ACTIVE_WEEKS:
        return None
    counts = {day: Counter(entry.verdict.kind for entry in week) for day, week in by_monday.items()}
    kinds = tuple(kind for kind in KINDS if any(kind in week for week in counts.values()))
    weeks = tuple(Week(day, tuple(n[kind] for kind in kinds), n.total()) for day, n in counts.items())
    changed = wording.count(sum(week.total for week in weeks), "change")
    caption = f"{changed} in the {len(weeks)} weeks from {wording.day(weeks[0].monday)}"
    return Chart(caption, kinds, weeks, max(week.total for week in weeks))


def recent_weeks(changes: Sequence[Entry], histories: Sequence[Repository]) -> dict[str, list[Entry]]:
    """Group `changes`, which are newest first, by the Mondays of the last weeks that their histories show.

    A saved pull request can be from a week that no history shows, and would pass for all of that week.
    """
    newest = max((r.as_of for r in histories), default=changes[0].facts.date or "") if changes else ""
    if newest < "1970":
        return {}
    last = monday_of(week_of(newest[:10]))
    mondays = [(last - datetime.timedelta(weeks=back)).isoformat() for back in reversed(range(WEEKS_SHOWN))]
    if since := min((r.since or "" for r in histories), default=""):
        mondays = [monday for monday in mondays if week_of(monday) >= week_of(since)] or mondays[-1:]
    weeks = {week_of(monday): list[Entry]() for monday in mondays}
    for entry in takewhile(lambda entry: (entry.facts.date or "") >= mondays[0], changes):
        if (landed := entry.facts.landed_at) and (week := week_of(landed[:10])) in weeks:
            weeks[week].append(entry)
    return dict(zip(mondays, weeks.values(), strict=True))
