"""What a site needs to know of the moves that start from a pin."""

from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

from pullbook.github import RepoKey
from pullbook.interface import open_interface
from pullbook.model import Catalog
from pullbook.model.interface import ChangeTable, InterfaceChange, InterfaceReport, ProjectInterface, TableRow
from pullbook.model.unchecked import Unchecked
from pullbook.problems import Problem
from pullbook.progress import Progress
from pullbook.releases.order import latest
from pullbook.settings import Workspace
from pullbook.stack.unchecked import unpinned_imports, unread_pins


class PinMoves(NamedTuple):
    """What the moves from each pin do to its interface."""

    to_latest: dict[RepoKey, InterfaceReport]  # with the uses in the user's code, if any was given
    from_pins: dict[RepoKey, ProjectInterface]  # for each pin that its repository's own table lacks
    problems: list[Problem]
    unchecked: list[Unchecked]  # beside what each report says of the code


def read_moves(workspace: Workspace, catalog: Catalog, progress: Progress) -> PinMoves:
    """Compare each pin with the latest release, and a pinned commit with every release."""
    moves = PinMoves({}, {}, [], list(unread_pins(workspace, catalog, workspace.settings.history)))
    pinned = [
        (repository, pin.ref, pin.commit, known, newest)
        for repository in catalog.repositories
        if (pin := catalog.pins.get(repository.key))
        and pin.ref
        and pin.commit
        and (known := catalog.interfaces.get(repository.key))
        and (newest := latest(repository, pin.ref))
    ]
    code = None
    if pinned and workspace.settings.stack.code:
        from pullbook.stack.uses.code import UserCode  # its parsers are slow to load, and often not needed
        from pullbook.stack.uses.search import with_uses

        code = UserCode(list(map(workspace.path_of, workspace.settings.stack.code)))
        moves.problems.extend(code.problems)
        sources = workspace.settings.history
        moves.unchecked.extend(unpinned_imports(workspace, catalog, sources, code, progress))
    for repository, ref, commit, known, newest in pinned:
        with open_interface(workspace, workspace.source_of(repository.key), progress) as interface:
            if commit != newest.commit and (report := interface.compare(commit, newest.commit)):
                if code:
                    report = with_uses(repository.repo, interface, commit, newest.commit, report, code)
                moves.to_latest[repository.key] = known.credited(report)
            if known.table and ref not in known.table.releases:
                tags = known.table.releases
                found = {tag: interface.compare(commit, repository.commit_of(tag)) for tag in tags}
                reports = {(ref, tag): report for tag, report in found.items() if report}
                moves.from_pins[repository.key] = replace(known, reports=reports, table=_table(ref, reports))
    return moves


def _table(pin: str, reports: dict[tuple[str, str], InterfaceReport]) -> ChangeTable:
    """The pin has the first place, and every row starts from it."""
    targets: defaultdict[InterfaceChange, int] = defaultdict(int)
    for place, report in enumerate(reports.values(), 1):
        for change in report.changes:
            targets[change] |= 1 << place
    rows = tuple(TableRow(change, 1, mask) for change, mask in targets.items())
    return ChangeTable((pin, *(tag for _, tag in reports)), rows)
