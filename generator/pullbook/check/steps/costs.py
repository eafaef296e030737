"""Each release's cost, the newest that is safe, and the first that has each finding."""

from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import closing, suppress
from dataclasses import replace

from pullbook.check.code.folders import UserCode
from pullbook.check.dependency import DependencyNames
from pullbook.check.hits import Hit
from pullbook.check.search import Searched
from pullbook.check.steps.forecast import Forecast, topic_of
from pullbook.check.steps.route import Stop, UpgradeRoute
from pullbook.check.steps.survey import FindingKey, Survey
from pullbook.check.ty.checker import Checker
from pullbook.check.ty.server import CheckerError
from pullbook.check.ty.stage import Stage, scratch_folder
from pullbook.history.git.clone import GitError
from pullbook.history.git.objects import MissingObjectError
from pullbook.interface.project import Interface
from pullbook.model.interface import Finding, InterfaceChange, InterfaceReport
from pullbook.model.steps import ReleaseCost, Steps
from pullbook.problems import PullbookError

_MISHAPS = PullbookError, GitError, MissingObjectError, CheckerError, OSError, MemoryError, RecursionError
# Searches some of the code's files, or all of it, against another new version
Searcher = Callable[[DependencyNames, Collection[str] | None], Searched]


class Climb:
    """Goes up a route, given what was `found` at its target."""

    def __init__(
        self, interface: Interface, dependency: DependencyNames, code: UserCode, found: Searched
    ) -> None:
        self._interface, self._dependency, self._code, self._found = interface, dependency, code, found

    def with_steps(self, report: InterfaceReport, route: UpgradeRoute, search: Searcher) -> InterfaceReport:
        """If the releases between cannot be read, only the target is vouched for."""
        if route.between is not None:
            with suppress(*_MISHAPS):
                return self._along(report, route, route.between, search)
        costs = (_cost(route.end, self._found.hits),) if route.end else ()
        is_safe = not report.breaks_code and self._is_complete(self._dependency, self._found)
        return replace(report, steps=Steps(costs, route.end if is_safe else None, is_whole=False))

    def _along(
        self, report: InterfaceReport, route: UpgradeRoute, between: Sequence[Stop], search: Searcher
    ) -> InterfaceReport:
        tags = [stop.tag for stop in between] + ([route.end] if route.end else [])
        steps = [*self._opened(between), self._dependency]
        hits, whole = [self._found.hits][: len(tags)], {0: self._found}
        if between:
            hits, whole = self._surveyed(steps, len(tags), search)
        costs, newest = tuple(map(_cost, tags, hits)), route.start
        if (step := max((n for n, cost in enumerate(costs) if not cost.certain), default=None)) is not None:
            newest = tags[step] if self._is_complete(steps[step], whole[step]) else None
        first: dict[FindingKey, str] = {}
        for tag, found in zip(tags, hits, strict=True):
            for hit in found:
                for is_certain in {False, hit.finding.certain}:
                    first.setdefault(_trouble(hit.finding, hit.change, is_certain), tag)

        def dated(finding: Finding, change: InterfaceChange) -> Finding:
            return replace(finding, first_release=first.get(_trouble(finding, change, finding.certain)))

        changes = (replace(c, findings=tuple(dated(each, c) for each in c.findings)) for c in report.changes)
        return replace(report, changes=tuple(changes), steps=Steps(costs, newest))

    def _opened(self, stops: Sequence[Stop]) -> Iterable[DependencyNames]:
        if stops and (supplier := self._interface.clone.supplier):
            supplier.bring_sides(*(stop.commit for stop in stops))
        for stop in stops:
            if not (revision := self._interface.at(stop.commit)):
                raise MissingObjectError(stop.commit)
            yield self._dependency.towards(revision, stop.version)

    def _surveyed(
        self, steps: Sequence[DependencyNames], releases: int, search: Searcher
    ) -> tuple[list[list[Hit]], dict[int, Searched]]:
        def search_at(step: int, files: Collection[str] | None) -> Searched:
            old.close()  # or three would be in memory at once
            found = search(steps[step], files)
            if any(each.subject == "code" for each in set(found.unchecked) - set(self._found.unchecked)):
                raise CheckerError("it failed on a release between")
            return found

        with scratch_folder() as folder:
            stage = Stage(folder, self._dependency, self._code.roots)
            with closing(old := Checker(stage, "old", self._dependency.old)):
                survey = Survey(Forecast(steps, self._code, old), self._found, search_at)
                return survey.settled(releases), survey.whole

    def _is_complete(self, dependency: DependencyNames, found: Searched) -> bool:
        outline = self._interface.outline(dependency.old.commit, dependency.new.commit)
        return outline.has_names and not outline.lacks_files and not found.unchecked


def _trouble(finding: Finding, change: InterfaceChange, is_certain: bool) -> FindingKey:
    """A certain break is one throughout, as when a parameter goes and then returns at another position."""
    return finding.location, ("breaks", change.name) if is_certain else topic_of(change)


def _cost(release: str, hits: Sequence[Hit]) -> ReleaseCost:
    lines = {hit.finding.location.start for hit in hits}
    certain = {hit.finding.location.start for hit in hits if hit.finding.certain}
    return ReleaseCost(release, len(certain), len(lines - certain))
