"""The lines of the user's code that an upgrade breaks, each with its change and the commits behind that."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import replace

from pullbook.check.c.uses import CUses
from pullbook.check.code.folders import UserCode
from pullbook.check.dependency import DependencyNames
from pullbook.check.hits import Hit, Probe
from pullbook.check.patches.trial import PatchTrial
from pullbook.check.search import Search
from pullbook.check.ty.checker import Checker
from pullbook.check.ty.stage import Stage, scratch_folder
from pullbook.check.unread import unread_code
from pullbook.check.uses.flags import FlagUses
from pullbook.interface.changes.table import order
from pullbook.interface.project import Interface
from pullbook.model.interface import CodeRead, Finding, InterfaceChange, InterfaceReport, Upgrade
from pullbook.model.symbols import Symbol
from pullbook.progress import Progress
from pullbook.rules.rule import Pair

_Met = tuple[Pair, InterfaceChange]  # a change, as the code meets it


def with_findings(
    report: InterfaceReport,
    interface: Interface,
    dependency: DependencyNames,
    code: UserCode,
    progress: Progress,
) -> Upgrade:
    """The report with each change's findings, and with the unlisted changes that the code meets."""
    with scratch_folder() as folder:
        stage = Stage(folder, dependency, code.roots)
        old, new = Checker(stage, "old", dependency.old), Checker(stage, "new", dependency.new)
        with closing(old), closing(new):
            search, flags = Search(code, dependency, old, new), FlagUses(dependency)
            search.read_python(progress)
            search.read_c(c_uses := CUses(code, dependency))
            if is_mentioned := search.uses > 0 or flags.is_launched():
                search.read_flags(flags, report.changes)
                search.read_options()
                search.read_choices(flags)
    patches = PatchTrial(dependency, interface, [f for f in code.patches if dependency.is_users(f.path)])
    changes = _with_hits(report.changes, [*search.hits(), *patches.hits], interface, dependency)
    changes = _used_first(changes, search.used, dependency)
    files = sum(not file.failure for file in (*dependency.users, *c_uses.units, *patches.tried))
    read = CodeRead(files, search.uses + sum(patches.tried.values()), is_mentioned or bool(patches.tried))
    unchecked = {
        *search.unchecked,
        *patches.unchecked,
        *unread_code(code, dependency, c_uses.units),
        *search.hidden.unchecked(),
    }
    return Upgrade(replace(report, changes=changes, code=read), unchecked=tuple(sorted(unchecked)))


def _with_hits(
    listed: Sequence[InterfaceChange], hits: Sequence[Hit], interface: Interface, dependency: DependencyNames
) -> tuple[InterfaceChange, ...]:
    """Give each finding to the report's own record of its change, or else to a new one."""
    records: dict[_Met, InterfaceChange] = {}
    probes: dict[_Met, Probe] = {}
    unlisted: defaultdict[Pair, list[InterfaceChange]] = defaultdict(list)
    for (pair, change), probe in {(hit.pair, hit.change): hit.probe for hit in hits}.items():
        if probe:
            probes[pair, change] = probe
        elif record := _as_listed(pair.key, change, listed, dependency):
            records[pair, change] = record
        else:
            unlisted[pair].append(change)
    for pair, wholes in interface.explained(dependency.old.commit, dependency.new.commit, unlisted).items():
        records |= {(pair, change): whole for change, whole in zip(unlisted[pair], wholes, strict=True)}
    for (pair, change), commits in _probed(probes, interface, dependency).items():
        records[pair, change] = replace(change, commits=commits)
    findings: dict[InterfaceChange, list[Finding]] = {change: [] for change in listed}
    for hit in hits:
        findings.setdefault(records[hit.pair, hit.change], []).append(hit.finding)
    return tuple(replace(change, findings=_one_a_line(found)) for change, found in findings.items())


def _used_first(
    changes: Iterable[InterfaceChange], used: Iterable[Symbol], dependency: DependencyNames
) -> tuple[InterfaceChange, ...]:
    """Mark the changes to what the code uses, by any of its names, and put them before the others."""
    homes = {(dependency.old.home(key) or key).qualified for key in used}

    def marked(change: InterfaceChange) -> InterfaceChange:
        home = dependency.old.home(dependency.symbol(change.subject))
        is_used = bool(change.findings) or (home.qualified if home else change.subject) in homes
        return replace(change, is_used=is_used)

    return tuple(sorted(map(marked, changes), key=order))


def _as_listed(
    key: Symbol, change: InterfaceChange, listed: Sequence[InterfaceChange], dependency: DependencyNames
) -> InterfaceChange | None:
    """The report's record of a change, which the code may reach by another name or by inheritance."""
    namesakes = [other for other in listed if other.name == change.name]
    if same := next((o for o in namesakes if (o.type, o.qualified) == (change.type, change.qualified)), None):
        return same
    old, kind, field = dependency.old, change.type, key.member(change.name)
    if kind == "parameter_removed" and old.state(field).kind == "field" and dependency.is_gone(field):
        kind, key = "removed", field
    elif kind == "removed" and len(key.path) < 2:
        return None  # each name that a module loses is a change of its own
    home = old.home(key)
    alike = (other for other in namesakes if other.type == kind and home)
    return next((other for other in alike if old.home(dependency.symbol(other.subject)) == home), None)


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


def _one_a_line(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    """The most certain finding of each line, in order."""
    best: dict[object, Finding] = {}
    for finding in sorted(findings, key=lambda each: (each.location.start, each.doubt or "", each.location)):
        best.setdefault(finding.location.start, finding)
    return tuple(best.values())
