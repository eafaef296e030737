"""Credit each change to a project's interface to the entries that made it."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from pullbook.model import History, Landing, Record
from pullbook.model.interface import InterfaceChange, MadeBy, ProjectInterface
from pullbook.releases.compare import marks


class Credits:
    """One repository's interface, with what each of its entries did to it."""

    def __init__(
        self, history: History, interface: ProjectInterface, entries: Iterable[tuple[Record, Landing]]
    ) -> None:
        # Later ones win: a copy's commit belongs to its original, and a saved pull request knows its number.
        known = [*((landing.record, landing) for landing in history.spare), *entries]
        made_by = [(landing, MadeBy(facts.number, landing.record.commit or "")) for facts, landing in known]
        owners = {who.commit: who for _, who in made_by}
        owners |= {commit: who for landing, who in made_by for commit in landing.commit_ids}
        interface = replace(interface, owners=owners)
        reports = {span: interface.credited(report) for span, report in interface.reports.items()}
        self.interface = replace(interface, reports=reports)
        self._made: dict[str, dict[tuple[str, str], InterfaceChange]] = defaultdict(dict)
        for report in reports.values():
            for change in report.changes:
                for who in change.entries if not change.is_lost else ():
                    self._made[who.commit].setdefault((change.type, change.qualified), change)
        self._is_compared: dict[object, bool] = {}

    def changes_by(self, landing: Landing) -> tuple[InterfaceChange, ...] | None:
        """What a landing did to the interface of the release before it. None if no comparison covers it."""
        if made := self._made.get(landing.record.commit or ""):
            return tuple(sorted(made.values(), key=lambda change: (not change.public, not change.certain)))
        alike = landing.releases, landing.branches
        if alike not in self._is_compared:
            having = marks(landing)
            self._is_compared[alike] = any(
                report.has_names and new in having and old not in having
                for (old, new), report in self.interface.reports.items()
            )
        return () if self._is_compared[alike] else None
