"""The upgrade from a pin to every later release, since a site's reader may choose any of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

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
from pullbook.support.workers import map_batches

if TYPE_CHECKING:
    from pullbook.check.code.folders import UserCode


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
        workspace, source = self.workspace, self.workspace.source_of(repository.key)

        def inputs(tag: str) -> object:
            return self.state, source.packages, *map(repository.commit_of, (pin, tag)), tag == tags[-1]

        def work(batch: Sequence[str]) -> Upgrade:
            [tag] = batch
            code = self.code and user_code(workspace)  # its own, since a search notes which files failed
            with open_interface(workspace, source, silent) as interface:
                upgrade = examine(workspace, interface, repository, (pin, tag), code, silent, tag == tags[-1])
                if upgrade.report and is_settled(upgrade.unchecked):
                    interface.cache.put(("upgrade", tag), upgrade, inputs(tag))
            return upgrade

        with open_interface(workspace, source, silent) as interface:
            kept = {tag: interface.cache.get(("upgrade", tag), Upgrade, inputs(tag)) for tag in tags}
        found = {tag: upgrade for tag, upgrade in kept.items() if upgrade}
        wanted = [tag for tag in reversed(tags) if tag not in found]  # the furthest take longest
        for tag, upgrade in zip(wanted, map_batches(work, wanted, 1), strict=True):
            found[tag] = upgrade
            self.progress(f"Checking the upgrades of {source.name}", len(found), len(tags))
        return {tag: found[tag] for tag in tags}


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
