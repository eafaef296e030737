"""From seeds and histories to the Markdown on disk."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace

from pullbook.cache.keys import digest, digest_bytes
from pullbook.cache.store import Cache
from pullbook.catalogs import load_catalog
from pullbook.check.pins import check_pins
from pullbook.model import Catalog, Key
from pullbook.output.folder import OwnedFolder, other_owned_folders
from pullbook.output.ledger import Ledger, view_digest
from pullbook.privacy import IfUnchecked, Withheld, withhold
from pullbook.problems import Problem, PullbookError
from pullbook.progress import Progress, silent
from pullbook.render.data import published_json, schema_json
from pullbook.render.feeds import atom
from pullbook.render.pages import GeneratedPage, RenderedEntry, render_entry, render_page
from pullbook.settings import Workspace
from pullbook.support.files import locked
from pullbook.views.addresses import JSON, SCHEMA, entry_page, project_file
from pullbook.views.copy import CopyView, copy_views
from pullbook.views.entry import EntryView, entry_view
from pullbook.views.feeds import feed_views
from pullbook.views.lists import Lists
from pullbook.views.outline import Outline
from pullbook.views.overview import list_views
from pullbook.views.parts import DraftRow, PageView


@dataclass(frozen=True, slots=True)
class Changelog:
    """What is in the output folder. Paths are relative to it."""

    outline: Outline
    folder: OwnedFolder
    pages: Mapping[str, GeneratedPage]  # entries first, in the catalog's order
    removed: frozenset[str]


def build_lock(workspace: Workspace) -> AbstractContextManager[None]:
    """Lock the site from `generate` until it is published, since publishing reads what was generated."""
    return locked(workspace.cache / "build.lock", "build")


def generate(
    workspace: Workspace, progress: Progress = silent, if_unchecked: IfUnchecked | None = None
) -> Changelog:
    """Write the changelog to the output folder as Markdown, feeds and data.

    By default, a history that nobody has checked stops a site that has an address.
    """
    _require_stack(workspace)
    if_unchecked = if_unchecked or ("stop" if workspace.site_url else "keep")
    catalog, withheld = _publishable(workspace, progress, if_unchecked)
    upgrades = check_pins(workspace, catalog, progress)
    problems = (*catalog.problems, *withheld.problems, *upgrades.problems, *_former_outputs(workspace))
    catalog = replace(
        catalog,
        from_pins=upgrades.from_pins,
        watched=workspace.watched,
        own_code=upgrades.own_code,
        problems=problems,
        made_from=digest(catalog.made_from, upgrades.own_code),
    )
    outline = Outline(catalog)
    folder = OwnedFolder(workspace.output)
    ledger = Ledger(Cache(workspace.cache), folder, progress)
    pages, rows = _write_entries(outline, ledger)
    summaries = {page.entry.key: page.summary for page in pages.values() if page.entry}
    lists = [*list_views(Lists(outline, rows, summaries)), *copy_views(outline)]
    pages |= _write_lists(lists, ledger, digest(catalog.made_from, problems))
    feeds = feed_views(outline, workspace.site_name)
    folder.write_all((feed.path, atom(feed, summaries, workspace)) for feed in feeds)
    folder.write_all([(SCHEMA, schema_json())])
    _write_data(outline, pages, ledger)
    return Changelog(outline, folder, pages, frozenset(folder.finish()))


def _publishable(
    workspace: Workspace, progress: Progress, if_unchecked: IfUnchecked
) -> tuple[Catalog, Withheld]:
    """Load the site's catalog. It can show that more must be withheld, and is then loaded without that."""
    at_first = withhold(workspace, if_unchecked)
    catalog = load_catalog(workspace, progress, for_site=True, withheld=at_first.repositories)
    withheld = withhold(workspace, if_unchecked, catalog)
    if withheld.repositories != at_first.repositories:
        catalog = load_catalog(workspace, progress, for_site=True, withheld=withheld.repositories)
    return catalog, withheld


def _require_stack(workspace: Workspace) -> None:
    """Without its pins or its code, a site would look whole and say nothing of them."""
    stack = workspace.settings.stack
    faults = []
    for setting, names in (("stack.pins", stack.pins), ("stack.code", stack.code)):
        for name in names:
            path = workspace.path_of(name)
            advice = f"so the site was not built. Check it out there, or correct `{setting}`."
            if not path.exists():
                faults.append(f"{name}: no such file or folder, {advice}")
            elif path.is_dir() and not any(path.iterdir()):  # as a submodule is until it is checked out
                faults.append(f"{name}: this folder is empty, {advice}")
    if faults:
        raise PullbookError("\n".join(faults))


def _write_entries(outline: Outline, ledger: Ledger) -> tuple[dict[str, GeneratedPage], dict[Key, DraftRow]]:
    entries = {entry_page(entry): entry for entry in outline.entries}

    def view_at(path: str) -> EntryView:
        return entry_view(entries[path], outline)

    basis = outline.catalog.made_from
    written = ledger.write(
        "Writing entries", entries, view_at, view_digest, render_entry, RenderedEntry, basis
    )
    pages, rows = {}, {}
    for path, (version, (title, date, draft, summary, mentions, row)) in written.items():
        mentioned = {key: page for key in mentions if (page := outline.page_of(key)) and page != path}
        pages[path] = GeneratedPage(path, version, title, date, draft, entries[path], summary, mentioned)
        rows[entries[path].key] = row
    return pages, rows


def _write_lists(lists: Sequence[PageView], ledger: Ledger, basis: bytes) -> dict[str, GeneratedPage]:
    views = {view.path: view for view in lists}
    written = ledger.write("Writing lists", views, views.__getitem__, view_digest, render_page, bytes, basis)
    originals = {view.path: view.original.path for view in lists if isinstance(view, CopyView)}
    return {
        path: GeneratedPage(
            path, version, views[path].title, views[path].date, draft, leads_to=originals.get(path)
        )
        for path, (version, draft) in written.items()
    }


def _write_data(outline: Outline, pages: Mapping[str, GeneratedPage], ledger: Ledger) -> None:
    files = {project_file(project, JSON): entries for project, entries in outline.by_project.items()}
    versions = {page.entry.key: page.version for page in pages.values() if page.entry}

    def inputs(path: str) -> bytes:
        """An entry's view holds the whole entry."""
        return digest_bytes(b"".join(versions[entry.key] for entry in files[path]))

    def make(path: str) -> tuple[Iterator[bytes], None]:
        return published_json(files[path]), None

    ledger.write("Writing data", files, str, inputs, make, None, outline.catalog.made_from)


def _former_outputs(workspace: Workspace) -> Iterator[Problem]:
    """Report the folders of an earlier `output`. They stay, since another settings file may write them."""
    for folder in other_owned_folders(workspace.docs, workspace.output):
        message = "Pullbook generated this under another `output`, and it is still published. Delete it."
        yield Problem(os.path.relpath(folder, workspace.root), message)
