"""From seeds and histories to the Markdown on disk."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import replace

from pullbook.assemble.load import load_catalog
from pullbook.files import locked
from pullbook.output.folder import other_owned_folders
from pullbook.problems import Problem
from pullbook.progress import Progress, silent
from pullbook.render.book import Book, write_book
from pullbook.render.outline import Outline
from pullbook.settings import Workspace


def build_lock(workspace: Workspace) -> AbstractContextManager[None]:
    """Hold this from `generate` until the site is written, since publishing reads what was generated."""
    return locked(workspace.cache / "build.lock", "build")


def generate(workspace: Workspace, progress: Progress = silent) -> Book:
    catalog = load_catalog(workspace, progress)
    catalog = replace(catalog, problems=(*catalog.problems, *_former_outputs(workspace)))
    return write_book(Outline(catalog), workspace, progress)


def _former_outputs(workspace: Workspace) -> Iterator[Problem]:
    """They are not removed, since another settings file may still be writing them."""
    for folder in other_owned_folders(workspace.docs, workspace.output):
        message = "Pullbook generated this under another `output`, and it is still published. Delete it."
        yield Problem(os.path.relpath(folder, workspace.root), message)
