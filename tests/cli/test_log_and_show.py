import csv
import io
import json

import pytest

from tests import sites
from tests.support import pull


@pytest.fixture(scope="module")
def storied(tmp_path_factory):
    return sites.storied(tmp_path_factory.mktemp("storied"))


@pytest.mark.parametrize(
    ("options", "numbers"),
    [
        ("", [8, 11, 10, 9, 7, 6, 5, 4, 3, 2, 1]),
        ("--kind fix --project app --repo OCTO/app", [9, 2]),
        ("--state open", [10]),
        ("--state reverted", [5]),
        ("--state open --state reverted", [10, 5]),
        ("--kind breaking --kind docs --project app --project other", [8, 3]),
        ("--since 2026-01-13 --until 2026-01-21", [4, 3, 2]),
        ("--from v1.0 --to v1.1", [7, 6, 4, 3, 2]),
        ("--from v1.1", [8]),
        ("--to v1.0.1", [9, 2, 1]),
    ],
)
def test_log_lists_what_was_asked_for_newest_first(storied, options, numbers):
    assert [entry["number"] for entry in storied.entries(*options.split())] == numbers


def test_an_upgrade_warns_of_what_it_would_lose(storied):
    result = storied.run("log", "--from", "v1.0.1", "--to", "v1.1", "--format", "markdown")
    assert "v1.0.1 has 1 change that v1.1 lacks:\n  octo/app#9" in result.stderr
    headings = [line for line in result.stdout.splitlines() if line.startswith("## ")]
    assert (headings[0], headings[-1]) == ("## Breaking changes", "## What you would lose")


def test_markdown_is_a_changelog_by_release(storied):
    lines = storied.run("log", "--format", "markdown").stdout.splitlines()
    assert [line for line in lines if line.startswith("## ")] == [
        "## Unreleased",
        "## v1.0.1 (2026-01-26)",
        "## v1.1 (2026-01-24)",
        "## v1.0 (2026-01-05)",
        "## Open",
        "## Landed, then reverted",
        "## Closed without merging",
    ]
    assert (
        "- Cache reads between runs ([#4](https://github.com/octo/app/pull/4), by ada, kind guessed)" in lines
    )


def test_an_unknown_release_or_project_gets_advice(storied):
    assert "Did you mean v1.1?" in storied.run("log", "--to", "v1.11", exit_code=2).stderr
    assert "The projects are: App." in storied.run("log", "--project", "nope").stderr


def test_titles_print_as_typed_and_never_as_formulas_or_terminal_codes(tmp_path):
    site = sites.hostile(tmp_path)
    site.seed(pull(99, "In \x1b[31mred\x07"), name="codes.json")
    lines = site.run("log").stdout.splitlines()
    for line, title in zip(reversed(lines), [*sites.HOSTILE_TITLES, "In red"], strict=True):
        assert line.endswith(f"  {title}")
    rows = list(csv.DictReader(io.StringIO(site.run("log", "--format", "csv").stdout)))
    assert set(rows[0]) == set(site.entries()[0]) - {"body", "note", "links", "interface"}
    assert "'=HYPERLINK(A1)" in [row["title"] for row in rows]
    assert not [cell for row in rows for cell in row.values() if cell.startswith(("=", "-", "+", "@"))]


@pytest.mark.parametrize("ref", ["4", "#4", "Octo/App#4", "https://github.com/octo/app/pull/4/files"])
def test_show_takes_any_reference(storied, ref):
    assert json.loads(storied.run("show", ref, "--format", "json").stdout)["first_release"] == "v1.1"


UNRELEASED = "No release is known to have its work, as of 3 Feb 2026."


def test_show_tells_the_story(storied):
    said = storied.run("show", "5").stdout
    assert said.splitlines()[1] == f"Landed on main, then reverted by #6. {UNRELEASED}"
    assert "23 Jan 2026  Reverted on main by #6." in said


def test_show_tells_the_same_story_in_markdown(storied):
    lines = storied.run("show", "5", "--format", "markdown").stdout.splitlines()
    revert = "[#6](https://github.com/octo/app/pull/6)"
    assert lines[2] == f"**Landed on main, then reverted by {revert}.** {UNRELEASED}"
    assert any(line.startswith(f"- 23 Jan 2026: Reverted on main by {revert}.") for line in lines)


def test_show_in_answers_by_its_exit_code(storied):
    storied.run("show", "2", "--in", "v1.0.1")
    assert "v1.0 does not have octo/app#2" in storied.run("show", "2", "--in", "v1.0", exit_code=1).stderr
    assert "no such release" in storied.run("show", "2", "--in", "v9", exit_code=1).stderr


def test_show_never_guesses(site):
    site.seed(pull(1, "One"), pull(1, "Other", repo="octo/lib"))
    assert "octo/lib#1, octo/app#1" in site.run("show", "1", exit_code=2).stderr
    assert "no entry" in site.run("show", "2", exit_code=1).stderr
    assert "releases are unknown" in site.run("show", "octo/app#1", "--in", "v1", exit_code=1).stderr


def test_read_needs_no_site_and_reports_each_file(site):
    good, bad = site.seed(pull(1, "One")), site.write("empty.txt", "")
    (site.root / "mkdocs.yml").unlink()
    first, second = json.loads(site.run("read", good, bad, "--format", "json", exit_code=1).stdout)
    assert (first["records"][0]["title"], first["problem"]) == ("One", None)
    assert (second["file"], second["records"]) == (str(bad), [])
    assert "empty" in second["problem"]
    assert "octo/app#1 One" in site.run("read", good).stdout
