"""The steps of one upgrade, from as few searches of the releases on the way as will tell them."""

from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import closing, suppress
from dataclasses import replace

from pullbook.check.code.folders import UserCode
from pullbook.check.dependency import DependencyNames
from pullbook.check.hits import Hit
from pullbook.check.search import Searched
from pullbook.check.steps.forecast import Forecast
from pullbook.check.steps.route import Stop, UpgradeRoute
from pullbook.check.steps.survey import Survey
from pullbook.check.steps.tally import Troubles, cost_of, tallied
from pullbook.check.ty.checker import Checker
from pullbook.check.ty.server import CheckerError
from pullbook.check.ty.stage import Stage, scratch_folder
from pullbook.history.git.clone import GitError
from pullbook.history.git.objects import MissingObjectError
from pullbook.interface.project import Interface
from pullbook.model.interface import InterfaceReport
from pullbook.model.steps import Steps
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
        costs = (cost_of(route.end, _troubles(self._found.hits)),) if route.end else ()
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
        places = {tag: step for step, tag in enumerate(tags)}
        troubles = dict(zip(tags, map(_troubles, hits), strict=True))
        return tallied(
            report,
            troubles,
            route.start,
            lambda tag: self._is_complete(steps[places[tag]], whole[places[tag]]),
        )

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


def _troubles(hits: Sequence[Hit]) -> Troubles:
    return [(hit.finding, hit.change) for hit in hits]
