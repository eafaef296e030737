"""What a site needs to know of the upgrades that start from a pin."""

from collections import defaultdict
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from pullbook.cache.keys import digest
from pullbook.check.stack import unpinned_imports, unread_pins, user_code
from pullbook.check.targets import Targets
from pullbook.github import RepoKey
from pullbook.interface import open_interface
from pullbook.model import Catalog
from pullbook.model.interface import (
    ChangeTable,
    InterfaceChange,
    InterfaceReport,
    ProjectInterface,
    TableRow,
)
from pullbook.model.own_code import OwnCode, TouchTrace
from pullbook.problems import Problem
from pullbook.progress import Progress
from pullbook.releases.order import latest
from pullbook.settings import Workspace

if TYPE_CHECKING:
    from pullbook.check.code.folders import UserCode


class PinnedUpgrades(NamedTuple):
    """What the upgrades from each pin do."""

    own_code: OwnCode
    from_pins: dict[RepoKey, ProjectInterface]  # for each pin that its repository's own table lacks
    problems: list[Problem]


def check_pins(workspace: Workspace, catalog: Catalog, progress: Progress) -> PinnedUpgrades:
    """Check each pin against every later release, and compare a pinned commit with every release."""
    sources, is_published = workspace.settings.history, workspace.settings.stack.publish_code
    unchecked = list(unread_pins(workspace, catalog, sources))
    pinned = [
        (repository, pin.ref, pin.commit, known, newest)
        for repository in catalog.repositories
        if (pin := catalog.pins.get(repository.key))
        and pin.ref
        and pin.commit
        and (known := catalog.interfaces.get(repository.key))
        and (newest := latest(repository, pin.ref))
    ]
    code = user_code(workspace) if pinned or is_published else None
    if code and pinned:
        unchecked += unpinned_imports(workspace, catalog, sources, code, progress)
    targets = Targets(workspace, catalog, code, _state(workspace, code) if pinned else b"", progress)
    upgrades, from_pins = {}, {}
    for repository, ref, commit, known, newest in pinned:
        if commit != newest.commit:
            upgrades[repository.key] = targets.upgrades(repository, ref, newest.tag)
        if known.table and ref not in known.table.releases:
            with open_interface(workspace, workspace.source_of(repository.key), progress) as interface:
                compared = {
                    tag: interface.compare(commit, repository.commit_of(tag)) for tag in known.table.releases
                }
            reports = {(ref, tag): report for tag, report in compared.items() if report}
            from_pins[repository.key] = replace(known, reports=reports, table=_table(ref, reports))
    traces = _traces(workspace, catalog, progress) if code and is_published else {}
    own_code = OwnCode(is_published, tuple(unchecked), upgrades, traces)
    return PinnedUpgrades(own_code, from_pins, code.problems if code else [])


def _traces(workspace: Workspace, catalog: Catalog, progress: Progress) -> dict[RepoKey, TouchTrace]:
    from pullbook.check.mine import trace_touches  # its parsers are slow to load, and often not needed

    return {
        repository.key: trace_touches(workspace, catalog, repository, code, progress)
        for repository in catalog.repositories
        if (code := user_code(workspace))  # its own, since a search notes which files failed
    }


def _state(workspace: Workspace, code: "UserCode | None") -> bytes:
    """A digest of all that an upgrade reads of the user's stack."""
    from pullbook.check.versions import user_versions  # it loads parsers, which are slow to load

    return digest(code and code.state(), user_versions(workspace, code))


def _table(pin: str, reports: dict[tuple[str, str], InterfaceReport]) -> ChangeTable:
    """The pin has the first place, and every row starts from it."""
    targets: defaultdict[InterfaceChange, int] = defaultdict(int)
    for place, report in enumerate(reports.values(), 1):
        for change in report.changes:
            targets[change] |= 1 << place
    rows = tuple(TableRow(change, 1, mask) for change, mask in targets.items())
    return ChangeTable((pin, *(tag for _, tag in reports)), rows)
