"""The user's stack as a whole: their code, and the repositories and files of pins that could not be read."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from pullbook.interface import open_interface
from pullbook.model import Catalog
from pullbook.model.unchecked import Unchecked
from pullbook.progress import Progress
from pullbook.settings import HistorySource, Workspace

if TYPE_CHECKING:
    from pullbook.check.code.folders import UserCode


def unread_histories(catalog: Catalog, sources: Sequence[HistorySource]) -> Iterator[Unchecked]:
    """The sources that a catalog lacks."""
    read = {repository.key for repository in catalog.repositories}
    for source in sources:
        if problem := catalog.unread.get(source.key):
            yield Unchecked("repository", source.repo, problem.message)
        elif source.key not in read:
            yield Unchecked("repository", source.repo, "its history was left out.")


def unread_pins(
    workspace: Workspace, catalog: Catalog, sources: Sequence[HistorySource]
) -> Iterator[Unchecked]:
    """All that may hide a pin: a file of pins or a gap in one, a history, or the names of its packages."""
    if not workspace.settings.stack.pins:
        yield from unread_histories(catalog, [source for source in sources if source.pin])
        return
    # These are slow to load, and often not needed.
    from pullbook.stack.formats import CLOSE_GAP
    from pullbook.stack.pins import PinFinder, listed_dependencies

    yield from unread_histories(catalog, sources)
    listed = listed_dependencies(workspace)
    yield from (Unchecked("pins", p.place, p.message) for p in listed.problems if p.severity == "error")
    finders = {}
    for repository in catalog.repositories:
        if (source := workspace.source_of(repository.key)) in sources:
            finders[source.repo] = finder = PinFinder(workspace, source, listed.found)
            if repository.key not in catalog.pins:
                finder.find(repository)
                yield from (Unchecked("repository", source.repo, said.message) for said in finder.problems)
    reasons = {}  # a line in a loop or a function is a gap each time that it runs
    for gap in listed.gaps:
        if repos := ", ".join(repo for repo, finder in finders.items() if finder.is_open_to(gap)):
            reasons[gap.place] = f"{gap.value}. It may hide or change the pin of {repos}. {CLOSE_GAP}"
    yield from (Unchecked("pins", place, reason) for place, reason in reasons.items())


def unpinned_imports(
    workspace: Workspace,
    catalog: Catalog,
    sources: Sequence[HistorySource],
    code: "UserCode",
    progress: Progress,
) -> Iterator[Unchecked]:
    """The repositories that the code imports and no file of pins names, as when a base image has them."""
    for repository in catalog.repositories:
        source = workspace.source_of(repository.key)
        if source not in sources or source.key in catalog.pins or source.key not in catalog.interfaces:
            continue
        # The code may import it by a name that only some versions have.
        commits = [repository.commit_of(repository.branches[0]), *(r.commit for r in repository.releases)]
        with open_interface(workspace, source, progress) as interface:
            packages = {
                name for revision in map(interface.at, commits) if revision for name in revision.packages
            }
        if file := next((file for file in code.files if code.imports(file, packages)), None):
            advice = "Set `pin` in its history, or `packages` if your files have it under another name."
            reason = f"{file.name} imports it, but no pin was found for it. {advice}"
            yield Unchecked("repository", source.repo, reason)


def user_code(workspace: Workspace, given: Sequence[Path] = ()) -> "UserCode | None":
    """The user's code, in the given folders or else in those of `stack.code`. None if there are none."""
    if not (folders := given or list(map(workspace.path_of, workspace.settings.stack.code))):
        return None
    from pullbook.check.code.folders import UserCode  # its parsers are slow to load, and often not needed

    return UserCode(folders)
