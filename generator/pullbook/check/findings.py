"""The lines of the user's code that an upgrade breaks, each with its change and the commits behind that."""

from collections.abc import Callable, Collection
from dataclasses import replace

from pullbook.check.accepted import accepted_lines
from pullbook.check.code.folders import UserCode
from pullbook.check.dependency import DependencyNames
from pullbook.check.edits import with_edits
from pullbook.check.hits import Hit, one_a_line
from pullbook.check.installed import with_installed
from pullbook.check.listed import ListedChanges
from pullbook.check.records import by_record, used_first
from pullbook.check.search import Searched, searched
from pullbook.check.steps.costs import Climb
from pullbook.check.steps.route import UpgradeRoute
from pullbook.interface.blobs import without_collection
from pullbook.interface.project import Interface
from pullbook.model.interface import Finding, InterfaceReport, Upgrade
from pullbook.progress import Progress


def touching(
    interface: Interface,
    dependency: DependencyNames,
    code: UserCode,
    names: Collection[str],
    progress: Progress,
    route: UpgradeRoute | None = None,
    holds_for: Callable[[str], bool] | None = None,
) -> Upgrade:
    """Just the changes that have findings. The commits between the two ends are read only for those."""
    return with_findings(None, interface, dependency, code, progress, names, route, holds_for)


@without_collection()
def with_findings(
    report: InterfaceReport | None,
    interface: Interface,
    dependency: DependencyNames,
    code: UserCode,
    progress: Progress,
    names: Collection[str] = (),
    route: UpgradeRoute | None = None,
    holds_for: Callable[[str], bool] | None = None,
) -> Upgrade:
    """The report with each change's findings, and with the unlisted changes that the code meets.

    The installed packages that require the dependency by one of `names` are searched too. With a `route`,
    the report has its steps. `holds_for` says by a file's name whether it runs with this version at all.
    """

    def search(
        towards: DependencyNames, only: Collection[str] | None, listed: ListedChanges | None = None
    ) -> Searched:
        found = _unaccepted(searched(interface, towards, code, progress, only))
        if listed:
            found = found._replace(hits=list(map(listed.recorded, found.hits)))
        if only is None:
            listed = listed or ListedChanges(None, interface, towards)
            found = with_installed(found, names, listed, interface, towards, code, progress)
        return found._replace(hits=[hit for hit in found.hits if not holds_for or holds_for(hit.file.name)])

    listed = ListedChanges(report, interface, dependency)
    report = report or interface.outline(dependency.old.commit, dependency.new.commit)
    found = search(dependency, None, listed)
    met = by_record(report.changes, found.hits, interface, dependency)
    met, untried = with_edits(met, dependency, code, progress)
    changes = (replace(c, findings=tuple(map(_with_text, one_a_line(own)))) for c, own in met.items())
    report = replace(report, changes=used_first(changes, found.used, dependency), code=found.read)
    if route:
        report = Climb(interface, dependency, code, found).with_steps(report, route, search)
    return Upgrade(report, found.conflicts, (*found.unchecked, *untried))


def _with_text(hit: Hit) -> Finding:
    return replace(hit.finding, text=hit.file.line_at(hit.finding.location))


def _unaccepted(found: Searched) -> Searched:
    lines = {line for file in {hit.file for hit in found.hits} for line in accepted_lines(file)}
    accepted = lines.intersection(hit.finding.location.start for hit in found.hits)
    kept = [hit for hit in found.hits if hit.finding.location.start not in accepted]
    return found._replace(hits=kept, read=found.read._replace(accepted=len(accepted)))
