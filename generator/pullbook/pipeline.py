"""From seeds and histories to the Markdown on disk."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import replace

from pullbook.assemble.catalog import assemble, with_links
from pullbook.assemble.scope import histories_linked, histories_named
from pullbook.history import read_history
from pullbook.model import Catalog, Entry, History
from pullbook.output.folder import other_owned_folders
from pullbook.problems import Problem
from pullbook.progress import Progress, silent
from pullbook.read import read_seeds
from pullbook.render.book import Book, write_book
from pullbook.render.outline import Outline
from pullbook.settings import HistorySource, Workspace
from pullbook.support.files import locked


def build_lock(workspace: Workspace) -> AbstractContextManager[None]:
    """Lock out other builds. Hold it until the site is written, since publishing reads what was generated."""
    return locked(workspace.cache / "build.lock", "build")


def generate(workspace: Workspace, progress: Progress = silent) -> Book:
    """Read every source, and write the changelog's Markdown, feeds and data."""
    catalog = load_catalog(workspace, progress)
    catalog = replace(catalog, problems=(*catalog.problems, *_former_outputs(workspace)))
    return write_book(Outline(catalog), workspace, progress)


def load_catalog(
    workspace: Workspace,
    progress: Progress = silent,
    links: bool = True,
    repos: Iterable[str] = (),
    about: Callable[[Catalog], Collection[Entry]] | None = None,
) -> Catalog:
    """Read the seeds and the histories, and assemble their entries.

    Finding `links` takes time that a plain list has no use for. Given `repos`, only their histories are
    read, and those that the links of the entries that the question is `about` need.
    """
    settings = workspace.settings
    readings = read_seeds(workspace.seeds, progress)
    histories: dict[HistorySource, History] = {}
    wanted = histories_named(workspace, repos)
    while True:
        for source in wanted:
            clone, cache = workspace.clone_of(source), workspace.cache_of(source)
            histories[source] = read_history(source, clone, progress, cache)
        unread = [source for source in settings.history if source not in histories]
        catalog = assemble(readings, list(histories.values()), settings, {source.key for source in unread})
        catalog = with_links(catalog) if links else catalog
        if not (links and about and unread):
            break
        if not (wanted := histories_linked(workspace, catalog, about(catalog), unread)):
            break
    if not workspace.seeds.is_dir() and ("seeds" in settings.model_fields_set or not settings.history):
        missing = Problem(settings.seeds, "no such folder. Create it, or correct `seeds`.")
        return replace(catalog, problems=(missing, *catalog.problems))
    return catalog


def _former_outputs(workspace: Workspace) -> Iterator[Problem]:
    """They are not removed, since another settings file may still be writing them."""
    for folder in other_owned_folders(workspace.docs, workspace.output):
        message = "Pullbook generated this under another `output`, and it is still published. Delete it."
        yield Problem(os.path.relpath(folder, workspace.root), message)
