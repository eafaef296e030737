"""From seeds and histories to the Markdown on disk."""

from contextlib import AbstractContextManager

from pullbook.assemble.load import load_catalog
from pullbook.files import locked
from pullbook.progress import Progress, silent
from pullbook.render.book import Book, write_book
from pullbook.render.outline import Outline
from pullbook.settings import Workspace


def build_lock(workspace: Workspace) -> AbstractContextManager[None]:
    """Hold this from `generate` until the site is written, since publishing reads what was generated."""
    return locked(workspace.cache / "build.lock", "build")


def generate(workspace: Workspace, progress: Progress = silent) -> Book:
    catalog = load_catalog(workspace, progress)
    return write_book(Outline(catalog), workspace, progress)
