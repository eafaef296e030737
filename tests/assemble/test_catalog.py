import pytest

from pullbook.assemble.catalog import assemble
from pullbook.assemble.projects import entry_name
from pullbook.model import Key, Note, Reading
from pullbook.settings import Settings
from tests.support import record

APP_1 = Key.of("github.com", "octo/app", 1)


def catalog(*readings, withheld=None, **settings):
    return assemble(readings, [], Settings(**settings), (), withheld)


def entries(*readings, **settings):
    return list(catalog(*readings, **settings).entries.values())


def file(path, *records):
    return Reading(path=path, records=records)


def note(path="a.note.md", **said):
    return Reading(path=path, notes=(Note(**said),))


def test_files_about_one_pull_request_become_one_entry_that_lists_them():
    [entry] = entries(file("b.txt", record(repo="Octo/App", origin="text")), file("a.json", record()))
    assert (entry.sources, entry.facts.repo) == (("a.json", "b.txt"), "octo/app")


def test_a_fork_is_grouped_under_its_parent_but_is_not_it():
    fork = [record(repo="ada/app", fork_of="octo/app"), record(repo="ada/app", number=2)]
    found = entries(file("a", record(), *fork), projects=[{"name": "App", "repos": ["OCTO/*"]}])
    assert [entry.project.name for entry in found] == ["App"] * 3
    assert len({entry.path for entry in found}) == 3


def test_a_record_with_no_repository_joins_only_a_sole_match():
    stray = file("stray.txt", record(repo=None, origin="text"))
    assert len(entries(stray, file("a", record()))) == 1
    assert len(entries(stray, file("a", record(title="Another")))) == 2
    assert len(entries(stray, file("a", record(), record(repo="octo/lib")))) == 3


def test_title_rules_place_only_pages_with_no_repository():
    found = entries(
        file("a", record(), record(repo=None, number=2), record(repo=None, number=3, title="Else")),
        projects=[{"name": "Caches", "titles": ["CACHE"]}],
    )
    assert {e.facts.number: e.project.name for e in found} == {1: "octo/app", 2: "Caches", 3: "Other"}


def test_a_note_gives_a_page_its_repository_and_it_joins_that_entry():
    [entry] = entries(
        file("page.txt", record(repo=None, title="Old title", origin="text", head="topic")),
        file("list.json", record()),
        note(file="page.txt", corrections={"repo": "octo/app"}, kind="breaking", body="Careful."),
    )
    assert (entry.key, entry.facts.head, entry.verdict.kind, entry.note) == (
        APP_1,
        "topic",
        "breaking",
        "Careful.",
    )


def test_a_note_hides_an_entry_or_moves_it():
    assert entries(file("a", record()), note(pr=APP_1, hide=True)) == []
    [entry] = entries(file("a", record()), note(pr=APP_1, project="tools"), projects=[{"name": "Tools"}])
    assert entry.project.name == "Tools"


@pytest.mark.parametrize(
    ("said", "advice"), [({"file": "page.text"}, "Did you mean page.txt?"), ({"pr": APP_1}, "octo/app#1")]
)
def test_a_note_that_matches_nothing_is_a_problem(said, advice):
    [problem] = catalog(file("page.txt", record(number=2)), note(**said)).problems
    assert (problem.place, problem.severity) == ("seeds/a.note.md", "error")
    assert advice in problem.message


def test_notes_that_disagree_are_reported_and_both_bodies_kept():
    found = catalog(
        file("a", record()),
        note("b.note.md", pr=APP_1, kind="fix", body="B"),
        note("a.note.md", pr=APP_1, kind="docs", body="A"),
    )
    assert (found.entries[APP_1].verdict.kind, found.entries[APP_1].note) == ("fix", "A\n\nB")
    assert "overrides another value in a.note.md" in found.problems[0].message


def test_one_private_record_withholds_its_whole_repository_from_a_site():
    files = file("a", record(private=True), record(number=2), record(repo="octo/lib"))
    found = catalog(files, withheld=())
    assert [key.repo for key in found.entries] == ["octo/lib"]
    assert "publish_private" in found.problems[0].message
    assert len(entries(files)) == 3


def test_only_what_the_user_saved_is_followed():
    found = entries(file("synced/a.json", record(), record(number=2)), file("mine.json", record()))
    assert {entry.facts.number: entry.followed for entry in found} == {1: True, 2: False}


def test_names_that_slugs_would_fold_together_stay_apart():
    repos = ["a-b/c", "a/b-c", "a/b.c", "a/b_c", "a/b-c."]
    keys = [Key.of(host, repo, 1) for repo in repos for host in ("github.com", "git.example.com:8443")]
    keys += [Key.of("github.com", None, 1, title=title) for title in ("修复", "修正", "a b", "a-b")]
    assert len({entry_name(key).lower().rstrip(".") for key in keys}) == len(keys)
    found = catalog(
        file("a", *(record(repo=repo) for repo in repos)), projects=[{"name": "Search", "repos": ["a/b_c"]}]
    )
    assert len({project.slug for project in found.projects} - {"search"}) == len(repos)
