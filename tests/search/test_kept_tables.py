"""The index's tables of changes are kept from build to build, for as long as they would come out alike."""

import shutil

import pytest

from pullbook.search import index, repositories
from tests import sites
from tests.repositories import GitRepository
from tests.support import pull


@pytest.fixture
def repo(site):
    repo = GitRepository(site.root / "app.git")
    for number, names in enumerate((("fire", "bake", "cool"), ("bake", "cool")), 1):
        files = {"app/__init__.py": "".join(f"def {name}(): ...\n" for name in names)}
        repo.git("tag", f"v{number}.0", repo.commit(f"Rework the oven (#{number})", files=files))
    site.configure({"history": [{"repo": "octo/app", "git": "app.git"}]})
    site.run("build")
    return repo


def test_a_commit_that_breaks_nothing_packs_no_table_again(site, repo, monkeypatch):
    monkeypatch.setattr(index, "names_of", lambda *_: pytest.fail("it was packed again"))
    monkeypatch.setattr(repositories, "break_tables", lambda *_: pytest.fail("it was packed again"))
    repo.commit("Explain the oven (#3)", files={"README.md": "It is hot."})
    site.run("build")
    assert "Explain the oven" in site.read("docs/changelog/octo-app/entries.json")


@pytest.mark.parametrize("news", ["a break", "a tag", "a title", "a hidden entry"])
def test_a_rebuild_after_any_news_equals_a_first_build(site, repo, news):
    def names():
        return {path.name for path in site.root.glob("site/changelog/assets/index/names-*")}

    before = names()
    if news == "a title":
        site.seed(pull(2, "Put the fire out"))
    elif news == "a hidden entry":
        site.write("seeds/2.note.md", "---\npr: octo/app#2\nhide: true\n---\n")
    else:
        files = {"app/__init__.py": "def cool(): ...\n"} if news == "a break" else {"README.md": "Hot."}
        commit = repo.commit("Go on (#3)", files=files)
        if news == "a tag":
            repo.git("tag", "v3.0", commit)
    site.run("build")
    assert names() != before
    rebuilt = sites.tree(site.root / "site")
    shutil.rmtree(site.root / ".cache")
    site.run("build")
    assert sites.tree(site.root / "site") == rebuilt
