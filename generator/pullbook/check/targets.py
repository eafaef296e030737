"""The upgrade from a pin to every later release, since a site's reader may choose any of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from pullbook.cache.keys import digest
from pullbook.check.stack import user_code
from pullbook.check.steps.route import route_of
from pullbook.check.upgrade import credited, examine, unless_pin_is_doubtful
from pullbook.history.git.clone import Clone
from pullbook.interface import open_interface
from pullbook.model import Catalog, Repository
from pullbook.model.interface import Upgrade
from pullbook.model.unchecked import is_settled
from pullbook.progress import Progress, silent
from pullbook.settings import Workspace
from pullbook.support.jobs import run_jobs

if TYPE_CHECKING:
    from pullbook.check.code.folders import UserCode

_MANY_FILES = 20  # fewer are searched in less time than a worker takes to start


class _Target(NamedTuple):
    pin: str
    tag: str
    lists_all: bool
    inputs: bytes  # all that its upgrade follows from


@dataclass(frozen=True)
class Targets:
    """Each release gets a whole search, which is kept until the `state` of the code and the pins changes."""

    workspace: Workspace
    catalog: Catalog
    code: "UserCode | None"
    state: bytes
    progress: Progress

    def upgrades(self, repository: Repository, pin: str, latest: str) -> dict[str, Upgrade]:
        """The upgrades by their tags, lowest first."""
        clone = Clone(self.workspace.clone_of(self.workspace.source_of(repository.key)))
        route = route_of(repository, clone, *((name, repository.commit_of(name)) for name in (pin, latest)))
        tags = [*(stop.tag for stop in route.between or ()), latest]
        known = self.catalog.interfaces[repository.key]
        found = {tag: credited(each, known) for tag, each in self._examined(repository, pin, tags).items()}
        if self.code and route.end and route.between is not None:
            found = _with_steps(found, route.start)
        return {
            tag: unless_pin_is_doubtful(upgrade, self.workspace, self.catalog, repository)
            for tag, upgrade in found.items()
        }

    def _examined(self, repository: Repository, pin: str, tags: Sequence[str]) -> dict[str, Upgrade]:
        source, targets = self.workspace.source_of(repository.key), {}
        for tag in tags:
            commits, lists_all = map(repository.commit_of, (pin, tag)), tag == tags[-1]
            targets[tag] = _Target(
                pin, tag, lists_all, digest(self.state, source.packages, *commits, lists_all)
            )
        with open_interface(self.workspace, source, silent) as interface:
            found = {
                tag: upgrade
                for tag, target in targets.items()
                if (upgrade := interface.cache.get(("upgrade", tag), Upgrade, target.inputs))
            }
        wanted = [tag for tag in reversed(tags) if tag not in found]  # the furthest take longest
        jobs = [partial(_examined, self.workspace, repository, targets[tag]) for tag in wanted]
        share = bool(self.code and len([*self.code.files]) >= _MANY_FILES)
        found |= zip(wanted, run_jobs(jobs, self.progress, share), strict=True)
        return {tag: found[tag] for tag in tags}


def _examined(workspace: Workspace, repository: Repository, target: _Target, progress: Progress) -> Upgrade:
    source = workspace.source_of(repository.key)
    progress(f"Checking the upgrade of {source.name} to {target.tag}", 0, None)
    code = user_code(workspace)  # its own, since a search notes which files failed
    with open_interface(workspace, source, silent) as interface:
        ends = target.pin, target.tag
        upgrade = examine(workspace, interface, repository, ends, code, silent, target.lists_all)
        if upgrade.report and is_settled(upgrade.unchecked):
            interface.cache.put(("upgrade", target.tag), upgrade, target.inputs)
    return upgrade


def _with_steps(upgrades: dict[str, Upgrade], start: str | None) -> dict[str, Upgrade]:
    from pullbook.check.steps.tally import Troubles, tallied  # it loads parsers, which are slow to load

    troubles: dict[str, Troubles] = {}
    stepped = {}
    for tag, upgrade in upgrades.items():
        if not (report := upgrade.report):
            return upgrades  # a release that was not read may be the safe one, or where a break begins
        troubles[tag] = [(finding, change) for change in report.changes for finding in change.findings]
        report = tallied(report, troubles, start, lambda tag: not upgrades[tag].unchecked)
        stepped[tag] = upgrade._replace(report=report)
    return stepped
