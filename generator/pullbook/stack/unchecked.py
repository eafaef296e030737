"""The repositories and files of pins that a check of the stack could not read."""

from collections.abc import Iterator, Sequence

from pullbook.model import Catalog
from pullbook.model.interface import InterfaceReport
from pullbook.model.unchecked import Unchecked
from pullbook.settings import HistorySource, Workspace


def unread_histories(
    workspace: Workspace, catalog: Catalog, sources: Sequence[HistorySource]
) -> Iterator[Unchecked]:
    """The sources that a catalog lacks."""
    read = {repository.key for repository in catalog.repositories}
    for source in sources:
        if source.key in read:
            continue
        if source.is_remote and not workspace.clone_of(source).exists():
            reason = "it is not synced yet. Run `pullbook sync` to clone it."
        else:
            own = (p for p in catalog.problems if p.place == f"history of {source.repo}")
            reason = next((p.message for p in own if p.severity == "error"), "its history was left out.")
        yield Unchecked("repository", source.repo, reason)


def unread_pins(
    workspace: Workspace, catalog: Catalog, sources: Sequence[HistorySource]
) -> Iterator[Unchecked]:
    """All that may hide a pin: a file of pins, a history, or the names of a repository's packages."""
    if not workspace.settings.stack.pins:
        yield from unread_histories(workspace, catalog, [source for source in sources if source.pin])
        return
    from pullbook.stack.pins import PinFinder, listed_dependencies  # slow to load, and often not needed

    yield from unread_histories(workspace, catalog, sources)
    listed = listed_dependencies(workspace)
    yield from (Unchecked("pins", p.place, p.message) for p in listed.problems if p.severity == "error")
    for repository in catalog.repositories:
        if repository.key not in catalog.pins and (source := workspace.source_of(repository.key)) in sources:
            finder = PinFinder(workspace, source, listed.found)
            finder.find(repository)
            yield from (Unchecked("repository", source.repo, problem.message) for problem in finder.problems)


def unchecked_in(repo: str, report: InterfaceReport | None, has_code: bool) -> Iterator[Unchecked]:
    """What one move leaves unchecked. Without code, no comparison of files was asked for."""
    fetch = "Run `pullbook sync`, with `contents` left on."
    if report and report.lacks_files:
        yield Unchecked("repository", repo, f"its clone lacks some files of these versions. {fetch}")
    elif has_code and not report:
        yield Unchecked("repository", repo, f"its files were not read. {fetch}")
    elif has_code and report and not report.has_names:
        reason = "no Python package or installed C header was found in it. If it has one, set `source`."
        yield Unchecked("repository", repo, reason)
    if report and report.code:
        yield from report.code.unchecked
