"""A real repository, and the notes that a site reads from it."""

from pullbook.catalogs import load_catalog
from pullbook.github import RepoKey
from pullbook.progress import silent
from pullbook.settings import load_workspace
from tests.repositories import GitRepository

APP = RepoKey.of("github.com", "octo/app")


def followed(site, **settings):
    app = GitRepository(site.root / "app.git")
    site.configure({"history": [{"repo": "octo/app", "git": "app.git", "private": False}], **settings})
    return app


def release(app, tag, files=None, message="Change something", on=None):
    app.tag(tag, app.commit(message, on, files=files))


def catalog_of(site, **options):
    return load_catalog(load_workspace(site.root / "mkdocs.yml"), silent, **options)


def notes_of(site, **options):
    return catalog_of(site, **options).release_notes.get(APP, {})


def texts_of(site):
    return {tag: notes.text for tag, notes in notes_of(site).items()}
