"""The changes that a comparison lists, and which of them a hit is of."""

from functools import cached_property

from pullbook.check.dependency import DependencyNames
from pullbook.check.hits import Hit
from pullbook.interface.changes.table import order
from pullbook.interface.project import Interface
from pullbook.model.interface import InterfaceChange, InterfaceReport
from pullbook.model.symbols import Symbol
from pullbook.rules.rule import Pair


class ListedChanges:
    """Those of a report. With no report they are worked out when first needed, and lack their commits."""

    def __init__(
        self, report: InterfaceReport | None, interface: Interface, dependency: DependencyNames
    ) -> None:
        self._report, self._interface, self._dependency = report, interface, dependency

    @cached_property
    def changes(self) -> dict[InterfaceChange, Pair | None]:
        """Each change, with the pair that tells its commits if it lacks them."""
        if self._report:
            return dict.fromkeys(self._report.changes)
        found = self._interface.unexplained(self._dependency.old.commit, self._dependency.new.commit)
        pairs = {change: pair for pair, changes in found.items() for change in changes}
        return {change: pairs[change] for change in sorted(pairs, key=order)}

    def recorded(self, hit: Hit) -> Hit:
        """A hit with the listed record of its change, if there is one."""
        if hit.probe or not (record := self._record(hit.pair.key, hit.change)):
            return hit
        return hit._replace(pair=self.changes[record] or hit.pair, change=record)

    def _record(self, key: Symbol, change: InterfaceChange) -> InterfaceChange | None:
        """The code may reach a change by another name, or by inheritance."""
        namesakes = [other for other in self.changes if other.name == change.name]
        alike = [other for other in namesakes if other.type == change.type]
        if same := next((other for other in alike if other.qualified == change.qualified), None):
            return same
        old, field = self._dependency.old, key.member(change.name)
        is_field = change.type == "parameter_removed" and old.state(field).kind == "field"
        if is_field and self._dependency.is_gone(field):
            alike, key = [other for other in namesakes if other.type == "removed"], field
        elif change.type == "removed" and len(key.path) < 2:
            return None  # each name that a module loses is a change of its own
        named = {self._dependency.symbol(other.subject): other for other in alike}
        return named[nearest] if (nearest := old.nearest(key, named)) else None
