"""The record of the change behind each finding, with its commits and its advice."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from pullbook.check.dependency import DependencyNames
from pullbook.check.hits import Hit, Probe
from pullbook.interface.changes.table import order
from pullbook.interface.project import Interface
from pullbook.model.interface import InterfaceChange
from pullbook.model.symbols import Symbol
from pullbook.rules.rule import Pair

_Met = tuple[Pair, InterfaceChange]  # a change, as the code meets it


def by_record(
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


def used_first(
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
