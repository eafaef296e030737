"""From the findings of each release on the way to its cost, the newest safe one, and where each begins."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from pullbook.check.steps.forecast import topic_of
from pullbook.check.steps.survey import FindingKey
from pullbook.model.interface import Finding, InterfaceChange, InterfaceReport
from pullbook.model.steps import ReleaseCost, Steps

Troubles = Sequence[tuple[Finding, InterfaceChange]]  # all of one release


def tallied(
    report: InterfaceReport,
    troubles: Mapping[str, Troubles],
    start: str | None,
    is_complete: Callable[[str], bool],
) -> InterfaceReport:
    """A report with its steps, and with each finding's first release. `troubles` are lowest first."""
    costs = tuple(cost_of(tag, found) for tag, found in troubles.items())
    newest = start
    if safe := next((cost.release for cost in reversed(costs) if not cost.certain), None):
        newest = safe if is_complete(safe) else None
    first: dict[FindingKey, str] = {}
    since: dict[FindingKey, str] = {}
    for tag, found in troubles.items():
        keys = {_key(each, change, sure) for each, change in found for sure in (False, each.certain)}
        since = {key: since.get(key, tag) for key in keys}
        first = since | first

    def dated(finding: Finding, change: InterfaceChange) -> Finding:
        key = _key(finding, change, finding.certain)
        back_in = since.get(key) if since.get(key) != first.get(key) else None
        return replace(finding, first_release=first.get(key), back_in=back_in)

    changes = (replace(c, findings=tuple(dated(each, c) for each in c.findings)) for c in report.changes)
    return replace(report, changes=tuple(changes), steps=Steps(costs, newest))


def cost_of(release: str, troubles: Troubles) -> ReleaseCost:
    """Count a release's findings by the line."""
    lines = {finding.location.start for finding, _ in troubles}
    certain = {finding.location.start for finding, _ in troubles if finding.certain}
    return ReleaseCost(release, len(certain), len(lines - certain))


def _key(finding: Finding, change: InterfaceChange, is_certain: bool) -> FindingKey:
    """A certain break is one throughout, as when a parameter goes and then returns at another position."""
    return finding.location, ("breaks", change.name) if is_certain else topic_of(change)
