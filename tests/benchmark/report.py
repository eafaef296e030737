"""The rows of the table in docs/development/performance.md."""

from statistics import median
from typing import NamedTuple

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


def ratio_row(measure, pairs, other, most, unit="s"):
    """Compare pairs of our figure and that of `other` by their median ratio. To tie with a peer is a miss."""
    ratios = [ours / theirs for ours, theirs in pairs]
    ratio = median(ratios)
    ours, theirs = (_figure(median(side), unit) for side in zip(*pairs, strict=True))
    spread = f" ({min(ratios):.2f} to {max(ratios):.2f})" if len(ratios) > 1 else ""
    goal, is_met = ("Under 1", ratio < 1) if most == 1 else (f"At most {most}", ratio <= most)
    return Row(measure, ours, f"{theirs}, {other}", f"{ratio:.2f}{spread}", goal, is_met)


def limit_row(measure, value, most, unit):
    """Compare a figure with a fixed limit."""
    return Row(measure, _figure(value, unit), goal=f"At most {most:,} {unit}", is_met=value <= most)


def _figure(value, unit):
    return f"{value:.3g} {unit}" if value < 100 else f"{value:,.0f} {unit}"
