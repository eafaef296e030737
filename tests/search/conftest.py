import pytest

from tests.repositories import GitRepository
from tests.sites import starter_look
from tests.support import Site, pull

HOSTILE = "feat: show <img src=x onerror=alert(1)> for *all* [links](x) in `a<b>`"
FILLER = "Nothing much is said in this sentence. " * 8


def _history(path):
    """v1.0 has #1. v1.0.1 adds #2 and #9. v1.1 adds #2, #3, #4 and a bare commit. v1.2 adds #20 to #54."""
    app = GitRepository(path)
    app.commit("Add the parser (#1)")
    app.tag("v1.0")
    app.branch("stable")
    fix = app.commit("[io] Fix a crash on empty files (#2)")
    app.commit("feat!: drop the legacy loader (#3)")
    app.commit(f"{HOSTILE} (#4)")
    app.commit("Remove the deprecated banner option")
    app.tag("v1.1")
    app.pick(fix, "stable")
    app.commit("Fix the stable installer (#9)", "stable")
    app.tag("v1.0.1", "stable")
    for number in range(20, 55):
        app.commit(f"Add widget style {number * 7000} (#{number})", author="Grace Hopper <grace@example.com>")
    app.tag("v1.2")
    app.revert(app.commit("Add streaming (#60)"), number=61)


def _saved():
    def lib(number, title, **fields):
        return pull(number, title, "octo/lib", **fields)

    return [
        lib(2376, "Fix backward_dw order", author={"login": "ada"}, mergeCommit={"oid": "c0ffee12" * 5}),
        lib(2377, "Speed up GroupedLinear", body=f"{FILLER}It follows 2376, and reads NVTE_CUDA_ARCHS."),
        lib(2378, "Add --qad-train-target", body="Linear layers use it.", mergedAt="2026-04-02T10:00:00Z"),
        lib(2379, "Tidy the café libraries", state="OPEN", createdAt="2026-05-01T09:00:00Z"),
        lib(2380, "修复内存泄漏 and メモリリーク", state="CLOSED", closedAt="2026-05-02T09:00:00Z"),
        lib(2, "Batch the patches"),
    ]


@pytest.fixture(scope="package")
def built(tmp_path_factory):
    """A built site with two projects, one of which has a history, and a manual page."""
    site = Site(tmp_path_factory.mktemp("searchable"))
    _history(site.root / "app.git")
    projects = [
        {"name": "The App", "slug": "app", "repos": ["octo/app"]},
        {"name": "Lib", "repos": ["octo/lib"]},
    ]
    site.configure(
        {"projects": projects, "history": [{"repo": "octo/app", "git": "app.git"}]}, **starter_look()
    )
    site.seed(*_saved())
    site.write("docs/guide.md", "# Deployment guide\n\nCopy the folder to a zeppelin.\n")
    site.run("build")
    return site.root / "site"
