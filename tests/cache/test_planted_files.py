"""Whatever lies in the cache runs no code, and leads to no write or deletion elsewhere."""

import pickle
import shutil
from dataclasses import replace

import pytest

from pullbook.cache import cleaning
from pullbook.cache.store import Cache
from pullbook.model import Catalog
from tests.repositories import GitRepository
from tests.sites import tree
from tests.support import Site, pull

HISTORY = "histories/github.com/octo/app"
PICKLES = [
    "markdown",
    "site",
    "catalogs/1a2b",
    "search/tables",
    f"{HISTORY}/history",
    f"{HISTORY}/interface/blobs",
]
OTHERS = [
    "etags.json",
    "sync.lock",
    "visibility/public/github.com/octo/app",
    f"{HISTORY}/public-commits.json",
]


class Creates:
    """Unpickling this creates a file."""

    def __init__(self, file):
        self.file = file

    def __reduce__(self):
        return open, (str(self.file), "w")


@pytest.fixture
def site(tmp_path):
    repo = GitRepository(tmp_path / "app.git")
    repo.commit("Start (#1)", files={"app/__init__.py": "def load(): ...\n"})
    repo.tag("v1.0")
    site = Site(tmp_path / "site", history=[{"repo": "octo/app", "git": str(repo.path)}])
    site.seed(pull(9, "Add a lamp"))
    return site


@pytest.fixture
def outside(tmp_path, monkeypatch):
    """A folder of the user's, all of which cleaning would delete if it got there."""
    monkeypatch.setattr(cleaning, "MOST_BYTES", 0)
    (tmp_path / "outside/store").mkdir(parents=True)
    for name in ("model", ".gitignore", "store/model"):
        (tmp_path / "outside" / name).write_bytes(pickle.dumps("mine", 5))
    return tmp_path / "outside"


def test_a_planted_pickle_is_never_loaded(site, tmp_path):
    site.run("build")
    built, cache = tree(site.root / "site"), site.root / ".cache/pullbook"
    for file in [*cache.glob("store/*"), *(cache / name for name in PICKLES)]:
        site.write(file, pickle.dumps(Creates(tmp_path / "created"), 5))
    site.run("build")
    assert not (tmp_path / "created").exists()
    assert tree(site.root / "site") == built


def test_the_pickles_of_earlier_versions_go_and_all_else_stays(site):
    cache = site.root / ".cache/pullbook"
    pickles = [site.write(cache / name, pickle.dumps({}, 5)) for name in PICKLES]
    others = [site.write(cache / name, "") for name in OTHERS]
    others.append(site.write(cache / "clones/github.com/octo/lib.git/file", pickle.dumps({}, 5)))
    site.run("log")
    assert [file for file in (*pickles, *others) if file.exists()] == others


@pytest.mark.parametrize("link", ["", "store", "catalogs", HISTORY, "store/link"])
def test_a_link_to_a_folder_is_not_followed(site, outside, link):
    before, planted = tree(outside), site.root / ".cache/pullbook" / link
    planted.parent.mkdir(parents=True)
    planted.symlink_to(outside)
    assert len(site.entries()) == 2
    assert tree(outside) == before


def test_a_link_in_the_place_of_a_file_or_its_draft_is_not_written_through(site, outside):
    site.run("build")
    before, cache = tree(outside), site.root / ".cache/pullbook"
    for file in [*cache.glob("store/*"), cache / ".gitignore"]:
        file.unlink()
        file.symlink_to(outside / "model")
        file.with_name(f".{file.name}.draft").symlink_to(outside / "model")
    site.run("build")
    assert tree(outside) == before


def test_a_forged_catalog_cannot_put_a_page_outside_the_output(site, tmp_path, monkeypatch):
    put = Cache.put

    def forge(store, name, value, inputs=None):
        forged = value
        if isinstance(value, Catalog):
            far = value.projects[0]._replace(slug="../../../outside")
            entries = {
                key: replace(entry, project=far, path=f"changelog/{far.slug}/{key.number}.md")
                for key, entry in value.entries.items()
            }
            forged = replace(value, entries=entries, projects=(far,))
        put(store, name, forged, inputs)
        return value

    with monkeypatch.context() as patch:
        patch.setattr(Cache, "put", forge)
        site.run("generate")
    shutil.rmtree(site.root / "docs/changelog")
    assert "Delete .cache" in site.run("generate", exit_code=1).output
    assert not (tmp_path / "outside").exists()
