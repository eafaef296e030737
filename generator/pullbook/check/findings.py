"""The lines of the user's code that an upgrade breaks, each with its change and the commits behind that."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import replace

from pullbook.check.code.folders import UserCode
from pullbook.check.definitions import fingerprint
from pullbook.check.dependency import DependencyNames
from pullbook.check.judge import Hit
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
from pullbook.rules.code_changed import RULE as CODE_CHANGED
from pullbook.rules.rule import Pair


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
            if is_mentioned := search.uses > 0 or flags.is_launched():
                search.read_flags(flags, report.changes)
    changes = _with_hits(report.changes, list(search.hits()), interface, dependency)
    read = CodeRead(sum(not file.failure for file in dependency.users), search.uses, is_mentioned)
    unchecked = {*search.unchecked, *unread_code(code, dependency), *search.hidden.unchecked()}
    return Upgrade(replace(report, changes=changes, code=read), unchecked=tuple(sorted(unchecked)))


def _with_hits(
    listed: Sequence[InterfaceChange], hits: Sequence[Hit], interface: Interface, dependency: DependencyNames
) -> tuple[InterfaceChange, ...]:
    """Give each finding to the report's own record of its change, or else to a new one."""
    records: dict[tuple[Pair, InterfaceChange], InterfaceChange] = {}
    unlisted: defaultdict[Pair, list[InterfaceChange]] = defaultdict(list)
    for pair, change in dict.fromkeys((hit.pair, hit.change) for hit in hits):
        if record := _as_listed(pair.key, change, listed, dependency):
            records[pair, change] = record
        else:
            unlisted[pair].append(change)
    explained = interface.explained(dependency.old.commit, dependency.new.commit, unlisted)
    unexplained = [pair for pair, changes in unlisted.items() if any(map(_is_of_code, changes))]
    edits = _edits(unexplained, interface, dependency) if unexplained else {}
    for pair, changes in unlisted.items():
        for change, whole in zip(changes, explained[pair], strict=True):
            records[pair, change] = replace(change, commits=edits[pair]) if _is_of_code(change) else whole
    findings: dict[InterfaceChange, list[Finding]] = {change: [] for change in listed}
    for hit in hits:
        findings.setdefault(records[hit.pair, hit.change], []).append(hit.finding)
    every = (replace(change, findings=_one_a_line(found)) for change, found in findings.items())
    return tuple(sorted(every, key=order))


def _as_listed(
    key: Symbol, change: InterfaceChange, listed: Sequence[InterfaceChange], dependency: DependencyNames
) -> InterfaceChange | None:
    """The report's record of a change, which the code may reach by another name or by inheritance."""
    namesakes = [other for other in listed if other.name == change.name]
    if same := next((o for o in namesakes if (o.type, o.qualified) == (change.type, change.qualified)), None):
        return same
    old, kind, field = dependency.old, change.type, key._replace(path=(*key.path, change.name))
    if kind == "parameter_removed" and old.state(field).kind == "field" and dependency.is_gone(field):
        kind, key = "removed", field
    elif kind == "removed" and len(key.path) < 2:
        return None  # each name that a module loses is a change of its own
    home = old.home(key)
    alike = (other for other in namesakes if other.type == kind and home)
    return next((other for other in alike if old.home(dependency.symbol(other.subject)) == home), None)


def _is_of_code(change: InterfaceChange) -> bool:
    return change.type == CODE_CHANGED.type


def _edits(
    pairs: Sequence[Pair], interface: Interface, dependency: DependencyNames
) -> dict[Pair, tuple[str, ...]]:
    """The commits that changed what each of some definitions shows its users. Moving one is no change."""
    commits: dict[Pair, tuple[str, ...]] = dict.fromkeys(pairs, ())
    files = {file for pair in pairs for file in (pair.old.file, pair.new.file)}
    for commit, edits in interface.edits(dependency.old.commit, dependency.new.commit, files):
        for pair in pairs:
            texts = [edits[file] for file in {pair.old.file, pair.new.file} & edits.keys()]
            before = {fingerprint(text, pair.key.path).code for text, _ in texts}
            if before != {fingerprint(text, pair.key.path).code for _, text in texts}:
                commits[pair] += (commit,)
    return commits


def _one_a_line(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    """The most certain finding of each line, in order."""
    best: dict[object, Finding] = {}
    for finding in sorted(findings, key=lambda each: (each.location.start, each.doubt or "", each.location)):
        best.setdefault(finding.location.start, finding)
    return tuple(best.values())
