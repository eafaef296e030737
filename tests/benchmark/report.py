"""The rows of the table in docs/development/performance.md."""

from math import nextafter
from statistics import median
from typing import NamedTuple

UNDER_1 = nextafter(1, 0)  # to tie with a peer is a miss
HEADER = (
    "| Measure | Result | Against | Ratio (range) | Goal | Met |\n| --- | ---: | ---: | ---: | --- | --- |"
)


class Row(NamedTuple):
    measure: str
    result: str
    against: str = ""
    ratio: str = ""
    goal: str = ""
    is_met: bool | None = None

    def __str__(self):
        verdict = {True: "yes", False: "**no**", None: ""}[self.is_met]
        return f"| {' | '.join([*self[:-1], verdict])} |"


def ratio_row(measure, pairs, other, most=None, unit="s", limit=None):
    """Compare pairs of our figure and that of `other`. `most` bounds their median ratio, and `limit` ours."""
    ratios = [ours / theirs for ours, theirs in pairs]
    ratio = median(ratios)
    ours, theirs = map(median, zip(*pairs, strict=True))
    spread = f" ({min(ratios):.2f} to {max(ratios):.2f})" if len(ratios) > 1 else ""
    goals = {}
    if most:
        goals["under 1" if most == UNDER_1 else f"at most {most}"] = ratio <= most
    if limit:
        goals[f"at most {limit:,} {unit}"] = ours <= limit
    goal, is_met = ", and ".join(goals), all(goals.values()) if goals else None
    figures = _figure(ours, unit), f"{_figure(theirs, unit)}, {other}", f"{ratio:.2f}{spread}"
    return Row(measure, *figures, goal[:1].upper() + goal[1:], is_met)


def limit_row(measure, value, most, unit):
    """Compare a figure with a fixed limit."""
    return Row(measure, _figure(value, unit), goal=f"At most {most:,} {unit}", is_met=value <= most)


def _figure(value, unit):
    return f"{value:.3g} {unit}" if value < 100 else f"{value:,.0f} {unit}"
