"""The lines of the user's code that an upgrade breaks, each with its change and the commits behind that."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace

from pullbook.check.accepted import accepted_lines
from pullbook.check.code.folders import UserCode
from pullbook.check.dependency import DependencyNames
from pullbook.check.edits import with_edits
from pullbook.check.hits import Hit, Probe, one_a_line
from pullbook.check.installed import with_installed
from pullbook.check.listed import ListedChanges
from pullbook.check.search import Searched, searched
from pullbook.check.steps.costs import Climb
from pullbook.check.steps.route import UpgradeRoute
from pullbook.interface.blobs import without_collection
from pullbook.interface.changes.table import order
from pullbook.interface.project import Interface
from pullbook.model.interface import InterfaceChange, InterfaceReport, Upgrade
from pullbook.model.symbols import Symbol
from pullbook.progress import Progress
from pullbook.rules.rule import Pair

_Met = tuple[Pair, InterfaceChange]  # a change, as the code meets it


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
    met, untried = with_edits(
        _by_record(report.changes, found.hits, interface, dependency), dependency, code, progress
    )
    changes = _used_first(
        (
            replace(change, findings=tuple(hit.finding for hit in one_a_line(own)))
            for change, own in met.items()
        ),
        found.used,
        dependency,
    )
    report = replace(report, changes=changes, code=found.read)
    if route:
        report = Climb(interface, dependency, code, found).with_steps(report, route, search)
    return Upgrade(report, found.conflicts, (*found.unchecked, *untried))


def _unaccepted(found: Searched) -> Searched:
    lines = {line for file in {hit.file for hit in found.hits} for line in accepted_lines(file)}
    accepted = lines.intersection(hit.finding.location.start for hit in found.hits)
    kept = [hit for hit in found.hits if hit.finding.location.start not in accepted]
    return found._replace(hits=kept, read=found.read._replace(accepted=len(accepted)))


def _by_record(
    listed: Sequence[InterfaceChange], hits: Sequence[Hit], interface: Interface, dependency: DependencyNames
) -> dict[InterfaceChange, list[Hit]]:
    """Give each finding to the record of its change. A record that the report lacks is given its commits."""
    records: dict[_Met, InterfaceChange] = {}
    probes: dict[_Met, Probe] = {}
    unlisted: defaultdict[Pair, list[InterfaceChange]] = defaultdict(list)
    met: dict[InterfaceChange, list[Hit]] = {change: [] for change in listed}
    for (pair, change), probe in {(hit.pair, hit.change): hit.probe for hit in hits}.items():
        if probe:
            probes[pair, change] = probe
        elif change in met:
            records[pair, change] = change
        else:
            unlisted[pair].append(change)
    if unlisted:
        wholes = interface.explained(dependency.old.commit, dependency.new.commit, unlisted)
        for pair, changes in unlisted.items():
            records |= {(pair, change): whole for change, whole in zip(changes, wholes[pair], strict=True)}
    made = _probed(probes, interface, dependency)
    probed = [(pair, replace(change, commits=commits)) for (pair, change), commits in made.items()]
    records |= zip(made, interface.advised(dependency.old.commit, dependency.new.commit, probed), strict=True)
    for hit in hits:
        met.setdefault(records[hit.pair, hit.change], []).append(hit)
    return met


def _used_first(
    changes: Iterable[InterfaceChange], used: Iterable[Symbol], dependency: DependencyNames
) -> tuple[InterfaceChange, ...]:
    """Mark the changes to what the code uses, by any of its names, and put them before the others."""
    homes = {(dependency.old.home(key) or key).qualified for key in used}

    def marked(change: InterfaceChange) -> InterfaceChange:
        home = dependency.old.home(dependency.symbol(change.subject))
        is_met = any(not finding.package for finding in change.findings)
        is_used = is_met or (home.qualified if home else change.subject) in homes
        return replace(change, is_used=is_used)

    return tuple(sorted(map(marked, changes), key=order))


def _probed(
    probes: Mapping[_Met, Probe], interface: Interface, dependency: DependencyNames
) -> dict[_Met, tuple[str, ...]]:
    """The commits that each probe tells, oldest first."""
    commits: dict[_Met, tuple[str, ...]] = dict.fromkeys(probes, ())
    files = {file for probe in probes.values() for file in probe.files}
    for commit, edits in (
        interface.edits(dependency.old.commit, dependency.new.commit, files) if files else ()
    ):
        for met, probe in probes.items():
            texts = [edits[file] for file in sorted(probe.files & edits.keys())]
            if texts and probe.is_made([text for text, _ in texts], [text for _, text in texts]):
                commits[met] += (commit,)
    return commits
