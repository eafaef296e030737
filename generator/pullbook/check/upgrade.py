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
from pullbook.model.interface import InterfaceReport, Upgrade
from pullbook.model.unchecked import Unchecked
from pullbook.progress import Progress
from pullbook.releases.order import by_tag
from pullbook.settings import Workspace

if TYPE_CHECKING:
    from pullbook.check.code.folders import UserCode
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
    repo, known = repository.repo, catalog.interfaces.get(repository.key)
    if not known:
        return Upgrade(None, unchecked=tuple(_unread(repo, None, code)))
    upgrade = Upgrade(known.reports.get((old, new)))
    if not upgrade.report or code or workspace.settings.stack.pins or workspace.settings.stack.python:
        # These load parsers, which are slow to load and often not needed.
        from pullbook.check.versions import refused, user_versions

        commits = repository.commit_of(old), repository.commit_of(new)
        with open_interface(workspace, workspace.source_of(repository.key), progress) as interface:
            upgrade = Upgrade(report := upgrade.report or interface.compare(*commits))
            before, after = map(interface.at, commits)
            if report and before and after:
                if code:
                    from pullbook.check.dependency import DependencyNames
                    from pullbook.check.findings import with_findings

                    version = version_of(repository, by_tag(repository).get(new))
                    dependency = DependencyNames(repo, before, after, version, code)
                    names = _package_names(workspace, repository, before, after) if code.environments else ()
                    route = route_of(repository, interface.clone, (old, commits[0]), (new, commits[1]))
                    upgrade = with_findings(report, interface, dependency, code, progress, names, route)
                unmet = refused(user_versions(workspace, code), before, after, interface, known.made_by)
                upgrade = upgrade._replace(conflicts=(*unmet, *upgrade.conflicts))
    if (report := upgrade.report) and report.steps and not is_old_given:
        gaps = unread_pins(workspace, catalog, [workspace.source_of(repository.key)])
        if any(each.subject == "pins" for each in gaps):
            upgrade = upgrade._replace(report=replace(report, steps=report.steps._replace(newest_safe=None)))
    unchecked = (*_unread(repo, upgrade.report, code), *upgrade.unchecked)
    return upgrade._replace(report=upgrade.report and known.credited(upgrade.report), unchecked=unchecked)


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
