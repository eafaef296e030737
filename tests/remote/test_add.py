"""`pullbook add`. It is tested here so that no source, however mistaken, can reach a real host."""

import gzip
import json

import pytest

from tests.remote.support import committed, entries, files
from tests.support import pull

PAGE = "Add a cache #7\nMerged\nada merged 2 commits into main from ada:cache on Mar 2, 2026\n"
ONE = json.dumps(pull(7, "Add a cache"))
TWO = json.dumps([pull(7, "Add a cache"), pull(8, "Fix it")])


def seeds(site):
    return files(site.root / "seeds")


@pytest.mark.parametrize(
    ("content", "name", "understood"),
    [
        (ONE.encode(), "octo-app-7.json", "octo/app#7 Add a cache (merged)"),
        (gzip.compress(TWO.encode()), "octo-app-pulls.json.gz", "2 pull requests"),
        (PAGE.encode("utf-16"), "7-add-a-cache.txt", "#7 Add a cache (merged)"),
    ],
)
def test_a_paste_is_saved_as_it_came_under_a_name_that_says_what_it_is(site, content, name, understood):
    assert site.run("add", "-", stdin=content).stdout == f"Saved seeds/{name}: {understood}\n"
    assert seeds(site) == {name: content}


def test_nothing_is_overwritten_and_nothing_is_saved_twice(site):
    newer = json.dumps(pull(7, "Add a better cache"))
    site.run("add", site.write("in/a.json", ONE), site.write("in/b.json", newer))
    again = site.run("add", site.root / "in/b.json", site.root / "seeds/octo-app-7.json")
    assert again.stdout.count("Already saved") == 2
    assert seeds(site) == {"octo-app-7.json": ONE.encode(), "octo-app-7.2.json": newer.encode()}


def test_a_note_stays_a_note(site):
    site.run(
        "add", site.write("in/a.json", ONE), site.write("in/Why.note.md", "---\npr: octo/app#7\n---\nOurs.")
    )
    assert entries(site)[7].note == "Ours."


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("in/empty.txt", "empty"),
        ("in", "cannot be read"),
        ("in/absent.html", "no such file"),
        ("in/octo/app/pull/7.html", "no such file"),
        ("octo/app#404", "not found"),
    ],
)
def test_a_bad_source_is_named_and_the_others_are_still_saved(site, monkeypatch, source, message):
    site.write("in/empty.txt", "")
    monkeypatch.chdir(site.root)
    errors = site.run("add", source, site.write("in/a.json", ONE), exit_code=1).stderr
    assert errors.startswith(f"error: {source}: ")
    assert message in errors
    assert list(seeds(site)) == ["octo-app-7.json"]


SIGNED_IN = """<!DOCTYPE html><html><head><meta name="user-login" content="ada">
    <meta name="csrf-token" content="SECRET"><title>Add a cache by ada · Pull Request #7 · octo/app</title>
    </head><body class="logged-in"></body></html>"""


def test_a_page_saved_while_signed_in_is_copied_once_and_without_its_tokens(site):
    assert "tokens" not in site.run("add", "-", stdin=SIGNED_IN).stderr
    again = site.run("add", site.write("in/a.html", SIGNED_IN), site.root / "seeds/octo-app-7.html")
    assert (again.stdout.count("Already saved"), "tokens" in again.stderr) == (2, False)
    assert [(name, b"SECRET" in data) for name, data in seeds(site).items()] == [("octo-app-7.html", False)]


def test_such_a_page_that_is_among_the_seeds_already_is_not_changed(site):
    assert "can hold sign-in tokens" in site.run("add", site.write("seeds/a.html", SIGNED_IN)).stderr
    assert seeds(site) == {"a.html": SIGNED_IN.encode()}


@pytest.mark.parametrize("source", ["octo/app#7", "https://github.com/Octo/App/pull/7/files"])
def test_a_reference_is_fetched_and_followed(site, github, source):
    github.pull(7, merged=True)
    assert site.run("add", source).stdout == "Saved seeds/octo-app-7.json: octo/app#7 Change 7 (merged)\n"
    assert entries(site)[7].followed


def test_a_renamed_repositorys_pull_request_is_saved_under_the_new_name(site, github):
    github.pull(7)
    github.rename("octo/app", "acme/tool")
    assert "acme/tool#7" in site.run("add", "octo/app#7").stdout


def test_a_private_pull_request_is_saved_where_git_ignores_it(site, github, token):
    github.repository(private=True)
    github.pull(7)
    assert "private repository" in site.run("add", "octo/app#7").stderr
    site.run("sync")
    assert (list(committed(site)), entries(site)[7].followed) == (["mkdocs.yml"], True)


@pytest.mark.parametrize(
    "layout", ["{}\n{}\n{}\n", "# To follow\r\n- {}\r\n- [a fix]({})\r\n- <{}>", "{}, {} {}"]
)
def test_each_address_in_a_list_is_fetched_even_after_one_fails(site, github, layout):
    github.pull(7)
    github.pull(9)
    listed = layout.format("octo/app#7", "octo/app#404", "https://github.com/octo/app/pull/9")
    assert site.run("add", "-", stdin=listed, exit_code=1).stderr.startswith("error: octo/app#404: ")
    assert sorted(seeds(site)) == ["octo-app-7.json", "octo-app-9.json"]


def test_a_pasted_note_is_saved_as_one(site):
    site.run("add", "-", stdin=TWO)
    pasted = "---\npr: octo/app#7\n---\nOurs.\n---\npr: octo/app#8\nhide: true\n---\n"
    assert site.run("add", "-", stdin=pasted).stdout == "Saved seeds/octo-app-7.note.md: 2 notes\n"
    assert {number: entry.note for number, entry in entries(site).items()} == {7: "Ours."}


def test_a_pasted_note_with_a_fault_is_refused_for_that_fault(site):
    errors = site.run("add", "-", stdin="---\npr: octo/app#7\nknid: fix\n---\n", exit_code=1).stderr
    assert "Did you mean `kind`?" in errors
