"""Kinds as the command gives them, from real commits."""

import csv
import io

import pytest

from tests.repositories import GitRepository
from tests.support import Site, pull


@pytest.fixture
def repo(tmp_path):
    repository = GitRepository(tmp_path / "app.git")
    repository.commit("Start", files={"app/load.py": "start\n"})
    return repository


@pytest.fixture
def site(tmp_path, repo):
    return Site(tmp_path / "site", history=[{"repo": "octo/app", "git": str(repo.path)}])


def kinds(site):
    entries = site.entries()
    assert not any(entry["kind_probable"] for entry in entries)
    return {
        entry["number"] or entry["title"]: entry["kind"] for entry in entries if entry["title"] != "Start"
    }


def test_every_way_of_declaring_a_break_counts(repo, site):
    messages = [
        "fix: Sort rows (#1)\n\n* fix: Sort\n\nBREAKING CHANGE: rows come sorted\n\n* fix: Tidy",
        "style!(rows): Count from one (#2)",
        "upd!: Count columns from one (#3)",
        "feat: Name rows (#4)\n\nBREAKING CHANGE:\nA row's id is its name.",
        "feat: Name columns (#5)\n\nBREAKING CHANGES:\n- A column's id is its name.",
        "feat: Name sheets (#6)\n\nBREAKING CHANGE: No sheet has a number any more.",
        "feat: Name books (#7)\n\nBREAKING CHANGE: --book takes a name.",
        "feat(rows,columns)!: Hide empty ones (#8)",
        "Widths (#9)\n\n* Tidy\n\n* feat!: Measure in points",
        "ci: Release nightly (#10)\n\n- look for BREAKING CHANGE: lines too",
        "fix: Keep widths (#11)\n\n* Breaking: none",
    ]
    for message in messages:
        repo.commit(message)
    repo.merge_pull(12, "Heights", "Tidy", "feat!: Measure heights in points")
    repo.merge_pull(13, "Depths", "Measure depths in points\n\nBREAKING CHANGE: they were pixels.")
    repo.merge_pull(14, "Add margins", "feat!: Drop padding", 'Revert "feat!: Drop padding"', "Add margins")
    expected = dict.fromkeys([*range(1, 10), 12, 13], "breaking")
    assert kinds(site) == expected | {10: "maintenance", 11: "fix", 14: "feature"}


def test_a_saved_pull_request_does_not_hide_a_break_that_its_commit_declares(repo, site):
    repo.commit("Sort rows (#1)\n\nBREAKING CHANGE: rows come sorted")
    site.seed(pull(1, "Sort rows", body="They are easier to read."))
    assert kinds(site) == {1: "breaking"}


def test_a_footer_counts_only_in_the_authors_own_text(site):
    own = ["Wrap it in <pre> tags.\n\n{}", "Allow <details>.\n\n{}", "> [!WARNING]\n> {}"]
    others = ["<del>\n{}\n</del>", "<s>\n{}\n</s>", "<code>\n{}\n</code>", "`a\n{}`", "> {}"]
    bodies = (frame.format("BREAKING CHANGE: rows come sorted") for frame in own + others)
    site.seed(*(pull(number, "Add rows", body=body) for number, body in enumerate(bodies, 1)))
    assert {number for number, kind in kinds(site).items() if kind == "breaking"} == {1, 2, 3}


def test_gitmoji_declare_kinds(repo, site):
    titles = {
        "💥 Count from one": "breaking",
        ":boom: Count columns from one": "breaking",
        ":bug: fix!: Count sheets from one": "breaking",
        "🔒️ Quote cells": "security",
        "🐛 Rows of one cell": "fix",
        "♻️ Split the reader": "maintenance",
        "⚡️ Read rows lazily": "performance",
        "✨ docs: Rows": "docs",
    }
    for title in titles:
        repo.commit(title)
    assert kinds(site) == titles


def test_the_title_of_an_azure_merge_declares_its_kind(repo, site):
    repo.commit("Merged PR 7: feat(rows)!: Count from one")
    repo.commit("Merged PR 8: fix: Keep widths")
    assert kinds(site) == {"feat(rows)!: Count from one": "breaking", "fix: Keep widths": "fix"}


def test_gits_files_outrank_those_of_json(repo, site):
    repo.commit("Rows (#1)", files={"docs/rows.md": "Rows\n"})
    site.seed(pull(1, "Rows", files=[{"path": "app/rows.py"}]))
    (entry,) = [entry for entry in site.entries() if entry["number"]]
    assert (entry["files"], entry["kind"], entry["kind_guessed"]) == (["docs/rows.md"], "docs", False)


def test_a_guess_is_shown_as_one(tmp_path):
    site = Site(tmp_path)
    site.seed(pull(1, "Rows", files=[{"path": "app/rows.py"}]))
    assert "  fix?  " in site.run("log").stdout
    assert "Fix (guess): Nothing marks it" in site.run("show", "1").stdout
    header, row = csv.reader(io.StringIO(site.run("log", "--format", "csv").stdout))
    assert [dict(zip(header, row, strict=True))[key] for key in ("kind_guessed", "files")] == [
        "true",
        "app/rows.py",
    ]
    assert header[header.index("reverted") + 1] == "kind_guessed"
