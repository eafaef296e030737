"""Changes by week and kind, as inline SVG with the same numbers in a table."""

import datetime
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from pullbook.model import KINDS, Entry, Kind
from pullbook.render import wording
from pullbook.render.escape import Markdown
from pullbook.render.outline import monday_of, week_of
from pullbook.render.templating import fill

WEEKS_SHOWN = 26
FEWEST_ACTIVE_WEEKS = 3  # with fewer there is no shape to see

# On the bars themselves, so that they are coloured without Pullbook's stylesheet too.
_COLOURS: Mapping[Kind, str] = {
    "breaking": "#e5484d",
    "security": "#d6409f",
    "deprecation": "#f76b15",
    "feature": "#5b5bd6",
    "performance": "#12a594",
    "fix": "#e2a336",
    "revert": "#a18072",
    "docs": "#3e9fe0",
    "maintenance": "#a7adb9",
}


class Bar(NamedTuple):
    kind: Kind
    colour: Markdown
    top: int
    height: int


class Week(NamedTuple):
    monday: str
    counts: Counter[Kind]

    def bars(self, ceiling: int) -> list[Bar]:
        bars = []
        for kind in KINDS:
            if height := self.counts[kind]:
                ceiling -= height
                bars.append(Bar(kind, Markdown(_COLOURS[kind]), ceiling, height))
        return bars


def chart(changes: Sequence[Entry], until: str | None, template: str = "chart.html") -> Markdown | None:
    """`changes` are newest first. The last week is that of `until`, or else of the newest change."""
    weeks = _weeks(changes, until)
    if sum(bool(week.counts) for week in weeks) < FEWEST_ACTIVE_WEEKS:
        return None
    totals = sum((week.counts for week in weeks), Counter[Kind]())
    changed, start = wording.count(totals.total(), "change"), wording.day(weeks[0].monday)
    return fill(
        template,
        weeks=weeks,
        ceiling=max(week.counts.total() for week in weeks),
        kinds=[(kind, totals[kind]) for kind in KINDS if totals[kind]],
        caption=f"{changed} in the {WEEKS_SHOWN} weeks from {start}",
    )


def _weeks(changes: Sequence[Entry], until: str | None) -> list[Week]:
    newest = max(until or "", changes[0].facts.date or "") if changes else ""
    if newest < "1970":
        return []
    last = monday_of(week_of(newest[:10]))
    mondays = [(last - datetime.timedelta(weeks=back)).isoformat() for back in reversed(range(WEEKS_SHOWN))]
    weeks = {week_of(monday): Week(monday, Counter()) for monday in mondays}
    for entry in changes:
        if (entry.facts.date or "") < mondays[0]:
            break
        if landed := entry.facts.landed_at:
            weeks[week_of(landed[:10])].counts[entry.verdict.kind] += 1
    return list(weeks.values())
