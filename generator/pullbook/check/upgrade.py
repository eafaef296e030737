"""The check of one upgrade. The terminal, the gate and the site all show what it gives."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from packaging.utils import canonicalize_name

from pullbook.check.stack import unread_pins
from pullbook.check.steps.route import route_of, version_of
from pullbook.history.git.clone import Clone
from pullbook.interface import open_interface
from pullbook.model import Catalog, Repository
from pullbook.model.interface import InterfaceReport, ProjectInterface, Upgrade
from pullbook.model.unchecked import Unchecked
from pullbook.progress import Progress
from pullbook.releases.order import by_tag
from pullbook.settings import Workspace

if TYPE_CHECKING:
    from pullbook.check.code.folders import UserCode
    from pullbook.interface.project import Interface
    from pullbook.interface.revision import Revision


def check_upgrade(
    workspace: Workspace,
    catalog: Catalog,
    repository: Repository,
    old: str,
    new: str,
    code: "UserCode | None",
    progress: Progress,
    is_old_given: bool = False,
) -> Upgrade:
    """Compare two of a repository's releases, branches or asked commits, and check the code and the pins.

    Unless the user gave it, `old` is a pin, and nothing is called safe if that may be another.
    """
    if not (known := catalog.interfaces.get(repository.key)):
        return Upgrade(None, unchecked=tuple(_unread(repository.repo, None, code)))
    report, stack = known.reports.get((old, new)), workspace.settings.stack
    if report and not (code or stack.pins or stack.python):  # then no parser need be loaded
        upgrade = Upgrade(report, unchecked=tuple(_unread(repository.repo, report, code)))
    else:
        with open_interface(workspace, workspace.source_of(repository.key), progress) as interface:
            upgrade = examine(workspace, interface, repository, (old, new), code, progress, has_steps=True)
    upgrade = credited(upgrade, known)
    return upgrade if is_old_given else unless_pin_is_doubtful(upgrade, workspace, catalog, repository)


def examine(
    workspace: Workspace,
    interface: "Interface",
    repository: Repository,
    ends: tuple[str, str],
    code: "UserCode | None",
    progress: Progress,
    lists_all: bool = True,
    has_steps: bool = False,
) -> Upgrade:
    """An upgrade that names commits, and no entries yet. Unless it `lists_all`, each change has findings."""
    # These load parsers, which are slow to load and often not needed.
    from pullbook.check.dependency import DependencyNames
    from pullbook.check.findings import with_findings
    from pullbook.check.versions import refused, user_versions

    repo, (old, new) = repository.repo, map(repository.commit_of, ends)
    report = interface.compare(old, new) if lists_all else None
    if not (before := interface.at(old)) or not (after := interface.at(new)):
        return Upgrade(None, unchecked=tuple(_unread(repo, None, code)))
    if code:
        version = version_of(repository, by_tag(repository).get(ends[1]))
        dependency = DependencyNames(repo, before, after, version, code)
        names = _package_names(workspace, repository, before, after) if code.environments else ()
        route = route_of(repository, interface.clone, (ends[0], old), (ends[1], new)) if has_steps else None
        upgrade = with_findings(report, interface, dependency, code, progress, names, route)
    else:
        upgrade = Upgrade(report or interface.outline(old, new))
    unmet = refused(user_versions(workspace, code), before, after, interface, ProjectInterface({}).made_by)
    unchecked = (*_unread(repo, upgrade.report, code), *upgrade.unchecked)
    return Upgrade(upgrade.report, (*unmet, *upgrade.conflicts), unchecked)


def credited(upgrade: Upgrade, known: ProjectInterface) -> Upgrade:
    """An upgrade in which each change and each conflict has the entries of its commits."""
    conflicts = (
        conflict._replace(entries=known.made_by(tuple(made.commit for made in conflict.entries)))
        for conflict in upgrade.conflicts
    )
    return Upgrade(upgrade.report and known.credited(upgrade.report), tuple(conflicts), upgrade.unchecked)


def unless_pin_is_doubtful(
    upgrade: Upgrade, workspace: Workspace, catalog: Catalog, repository: Repository
) -> Upgrade:
    """An upgrade from a pin, which calls nothing safe if a file of pins may hide another."""
    if (report := upgrade.report) and report.steps:
        gaps = unread_pins(workspace, catalog, [workspace.source_of(repository.key)])
        if any(each.subject == "pins" for each in gaps):
            return upgrade._replace(report=replace(report, steps=report.steps._replace(newest_safe=None)))
    return upgrade


def _package_names(workspace: Workspace, repository: Repository, *ends: "Revision") -> set[str]:
    """The names by which other packages may require a repository."""
    from pullbook.stack.names import RepositoryNames

    source = workspace.source_of(repository.key)
    declared = RepositoryNames(Clone(workspace.clone_of(source)), source.repo)
    names = source.packages or [name for end in ends for name in declared.at(end.commit) or end.packages]
    return set(map(canonicalize_name, names))


def _unread(repo: str, report: InterfaceReport | None, code: "UserCode | None") -> Iterator[Unchecked]:
    """What keeps a repository from being compared. Without code, no comparison of files was asked for."""
    fetch = "Run `pullbook sync`, with `contents` left on."
    if report and report.lacks_files:
        yield Unchecked("repository", repo, f"its clone lacks some files of these versions. {fetch}")
    elif code and not report:
        yield Unchecked("repository", repo, f"its files were not read. {fetch}")
    elif code and report and not report.has_names:
        reason = "no Python package or installed C header was found in it. If it has one, set `source`."
        yield Unchecked("repository", repo, reason)
