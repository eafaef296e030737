"""From seeds and histories to the Markdown on disk."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace

from pullbook.assemble.catalog import assemble, with_links
from pullbook.assemble.scope import histories_linked, histories_named
from pullbook.github import RepoKey
from pullbook.history import read_history
from pullbook.history.pinned import with_pin
from pullbook.interface import open_interface, read_interface
from pullbook.model import Catalog, Entry, History, Pin, Repository
from pullbook.model.interface import InterfaceReport
from pullbook.output import Ledger, OwnedFolder, digest
from pullbook.output.folder import other_owned_folders
from pullbook.problems import Problem
from pullbook.progress import Progress, silent
from pullbook.read import read_seeds
from pullbook.render.data import write_json
from pullbook.render.feeds import atom
from pullbook.render.pages import GeneratedPage, render_entry, render_page
from pullbook.settings import HistorySource, Workspace
from pullbook.stack.formats import Dependencies
from pullbook.stack.moves import read_moves
from pullbook.stack.pins import PinFinder, listed_dependencies
from pullbook.support.files import locked
from pullbook.views.copy import copy_views
from pullbook.views.entry import entry_view
from pullbook.views.feeds import feed_views
from pullbook.views.lists import Lists
from pullbook.views.outline import Outline
from pullbook.views.overview import list_views
from pullbook.views.your_stack import your_stack


@dataclass(frozen=True, slots=True)
class Changelog:
    """What is in the output folder. Paths are relative to it."""

    outline: Outline
    folder: OwnedFolder
    pages: Mapping[str, GeneratedPage]  # entries first, in the catalog's order
    removed: frozenset[str]

    @property
    def leaves(self) -> Mapping[str, GeneratedPage]:
        """Another name for `pages`, which programs rely on."""
        return self.pages


def build_lock(workspace: Workspace) -> AbstractContextManager[None]:
    """Lock the site from `generate` until it is published, since publishing reads what was generated."""
    return locked(workspace.cache / "build.lock", "build")


def generate(workspace: Workspace, progress: Progress = silent) -> Changelog:
    """Write the changelog to the output folder as Markdown, feeds and data."""
    catalog = load_catalog(workspace, progress, for_site=True)
    moves = read_moves(workspace, catalog, progress)
    problems = (*catalog.problems, *moves.problems, *_former_outputs(workspace))
    catalog = replace(catalog, from_pins=moves.from_pins, problems=problems)
    outline = Outline(catalog, {s.key: s.watch for s in workspace.settings.history if s.watch})
    folder = OwnedFolder(workspace.output)

    entries = {view.path: view for view in (entry_view(entry, outline) for entry in outline.entries)}
    ledger = Ledger(workspace.cache / "markdown", folder, progress)
    rendered = ledger.write("Writing entries", entries, digest, render_entry)
    pages, rows, summaries = {}, {}, {}
    for path, (version, (prose, row)) in rendered.items():
        view = entries[path]
        mentioned = {key: page for key in prose.mentions if (page := outline.page_of(key)) and page != path}
        pages[path] = GeneratedPage(view, version, view.entry, prose, mentioned)
        rows[view.entry.key], summaries[view.entry.key] = row, prose.summary

    stack = your_stack(catalog, moves.to_latest, workspace.settings.stack.publish_code)
    lists = {view.path: view for view in (*list_views(Lists(outline, rows), stack), *copy_views(outline))}
    ledger = Ledger(workspace.cache / "lists", folder, progress)
    written = ledger.write("Writing lists", lists, digest, lambda view: (render_page(view), None))
    pages |= {path: GeneratedPage(lists[path], version) for path, (version, _) in written.items()}

    feeds = feed_views(outline, workspace.site_name)
    folder.write_all((feed.path, atom(feed, summaries, workspace)) for feed in feeds)
    write_json(outline.by_project, folder)
    return Changelog(outline, folder, pages, frozenset(folder.finish()))


def load_catalog(
    workspace: Workspace,
    progress: Progress = silent,
    links: bool = True,
    repos: Iterable[str] = (),
    about: Callable[[Catalog], Collection[Entry]] | None = None,
    asked: Mapping[RepoKey, Mapping[str, str]] | None = None,
    for_site: bool = False,
) -> Catalog:
    """Read the seeds and the histories, and assemble their entries.

    Finding `links` takes time that a plain list has no use for. Given `repos`, only their histories are
    read, and those that the links of the entries that the question is `about` need. `asked` names
    further commits of a repository, so that each entry says whether it is in them. Only a site needs the
    changes between every pair of releases.
    """
    settings = workspace.settings
    readings = read_seeds(workspace.seeds, progress)
    listed = listed_dependencies(workspace)
    histories: dict[HistorySource, History] = {}
    pins: dict[RepoKey, Pin | None] = {}
    wanted = histories_named(workspace, repos)
    while True:
        for source in wanted:
            history = _read(workspace, source, progress, (asked or {}).get(source.key), for_site)
            histories[source], pins[source.key] = _pinned(workspace, source, history, listed, progress)
        unread = [source for source in settings.history if source not in histories]
        catalog = assemble(readings, list(histories.values()), settings, {source.key for source in unread})
        catalog = with_links(catalog) if links else catalog
        if not (links and about and unread):
            break
        if not (wanted := histories_linked(workspace, catalog, about(catalog), unread)):
            break
    found = {r.key: pin for r in catalog.repositories if (pin := pins[r.key])}
    catalog = replace(catalog, pins=found, problems=(*catalog.problems, *listed.problems))
    if not workspace.seeds.is_dir() and ("seeds" in settings.model_fields_set or not settings.history):
        missing = Problem(settings.seeds, "no such folder. Create it, or correct `seeds`.")
        return replace(catalog, problems=(missing, *catalog.problems))
    return catalog


def compare_interface(
    workspace: Workspace, progress: Progress, repository: Repository, old: str, new: str
) -> InterfaceReport | None:
    """Compare a repository's interface at two commits. None if its files are not read."""
    if repository.unread is None:
        return None
    source = next(source for source in workspace.settings.history if source.key == repository.key)
    with open_interface(workspace, source, progress) as interface:
        return interface.compare(old, new)


def _read(
    workspace: Workspace,
    source: HistorySource,
    progress: Progress,
    asked: Mapping[str, str] | None,
    for_site: bool,
) -> History:
    history = read_history(source, workspace.clone_of(source), progress, workspace.cache_of(source), asked)
    if not history.repository or history.repository.unread is None:
        return history
    return replace(
        history, interface=read_interface(workspace, source, history.repository, progress, for_site)
    )


def _pinned(
    workspace: Workspace, source: HistorySource, history: History, listed: Dependencies, progress: Progress
) -> tuple[History, Pin | None]:
    finder = PinFinder(workspace, source, listed.found)
    pin = finder.find(history.repository) if history.repository else None
    if pin:
        clone, cache = workspace.clone_of(source), workspace.cache_of(source)
        history = with_pin(history, pin, source, clone, progress, cache)
    return replace(history, problems=(*history.problems, *finder.problems)), pin


def _former_outputs(workspace: Workspace) -> Iterator[Problem]:
    """They are not removed, since another settings file may still be writing them."""
    for folder in other_owned_folders(workspace.docs, workspace.output):
        message = "Pullbook generated this under another `output`, and it is still published. Delete it."
        yield Problem(os.path.relpath(folder, workspace.root), message)
