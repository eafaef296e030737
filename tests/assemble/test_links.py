import pytest

from pullbook.assemble.links import link_entries
from tests.assemble.entries import catalog_of, entry_of
from tests.history.support import history_of
from tests.repositories import GitRepository
from tests.support import record

LIB = "https://github.com/octo/lib/pull/5"
TITLE = "Share one buffer between streams"


def links(catalog, number, repo="octo/app"):
    """Such as "depends_on octo/lib#5", with a question mark if it is only probable."""
    return [
        f"{link.type} {link.repo.removeprefix('octo/app')}#{link.number or link.commit}"
        + ("" if link.certain else "?")
        for link in entry_of(catalog, number, repo).links
    ]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("Depends on #5, #6 and octo/lib#7.", ["depends_on #5", "depends_on #6", "depends_on octo/lib#7"]),
        (f"The `--fast` flag relies on lib PR: {LIB}/files", ["depends_on octo/lib#5"]),
        (f"It depends on [the lib fix]({LIB}).", ["depends_on octo/lib#5"]),
        (
            f"It relies on these:\n* [Merged] {LIB}\n* #6\n\nSee #8",
            ["depends_on #6", "depends_on octo/lib#5"],
        ),
        ("## Dependencies\n\n- octo/lib#5.\n\n## Related\n- #8", ["depends_on octo/lib#5"]),
        (f"**Dependencies**\nThe flag needs {LIB}\n\nThanks to #8", ["depends_on octo/lib#5"]),
        ("ghstack dependencies: #5, #6\nSee #8", ["depends_on #5", "depends_on #6"]),
        ("- [ ] Blocked by #5", ["depends_on #5"]),
        ("This is the prerequisite for #5.", ["needed_by #5"]),
        ("It supersedes #5 (which copied only #6).", ["supersedes #5"]),
        ("Closing in favour of #5", ["superseded_by #5"]),
        ("Port #5 from `main` to `dev`.", ["ports #5"]),
        ("Fixes #5, #6. Resolves: octo/lib#7", ["closes #5", "closes octo/lib#7"]),
        ("Closes https://redirect.github.com/octo/lib/issues/5", ["closes octo/lib#5"]),
        ("Does not change the API. Fixes #5", ["closes #5"]),
        ("Fixes #5\nfixes #5", ["closes #5"]),
        ("This is a backport of #5.", ["backports #5"]),
    ],
)
def test_a_description_states_links(body, expected):
    assert links(catalog_of(record(body=body)), 1) == expected


@pytest.mark.parametrize(
    "body",
    [
        "This does not depend on #5.",
        "It no longer relies on #5, and doesn't fix #6.",
        "Partially fixes #5",
        "Fixes # (issue)\nFixes #ISSUE_NUMBER",
        "Link the issue, e.g. Fixes #5",
        'Write "Closes #5" to close it.',
        "<!-- Depends on #5\nFixes #6 -->",
        "Write `Fixes #5`.",
        "```\nFixes #5\n```",
        "~~Depends on #5~~",
        "> Fixes #5",
        "Their log:\n\n    Fixes #5",
        "- ```\n  Fixes #5\n  ```",
        "<details><summary>Release notes</summary>\nFixes #5\n</details>",
        "#4 depends on #5",
        "It relies on the allocator, which #5 rewrote.",
        "It relies on lib #5",
        "Fix the crash from #5",
        "## Dependencies\nNone, unlike #5",
        f"## Dependencies\n- Bump zlib in {LIB}",
        "Depends on https://tracker.example.com/octo/lib/pull/5",
        "Fixes #1",
        "Closes https://github.com/former-owner/app/pull/1",
        "Pull Request resolved: https://github.com/octo/app/pull/5",
    ],
)
def test_denials_templates_quotations_and_code_make_no_links(body):
    assert links(catalog_of(record(body=body)), 1) == []


@pytest.mark.parametrize(
    "message",
    [
        "Merge branch 'topic' into 'main'\n\nAdd a cache\n\n{}\n\nSee merge request group/app!7",
        "Merged PR 7: Add a cache\n\n{}",
    ],
)
def test_a_bare_number_that_was_written_on_another_host_makes_no_link(tmp_path, message):
    repo = GitRepository(tmp_path / "app.git")
    repo.commit("Start")
    repo.commit(message.format("Closes #5. Depends on octo/lib#6."))
    entries = catalog_of(histories=[history_of(repo.path)]).entries.values()
    assert [(link.repo, link.number) for entry in entries for link in entry.links] == [("octo/lib", 6)]


def test_a_link_has_its_inverse_in_another_project_and_keeps_its_evidence():
    catalog = catalog_of(record(body="Depends on OCTO/LIB#5"), record(repo="octo/lib", number=5))
    assert links(catalog, 1) == ["depends_on octo/lib#5"]
    assert links(catalog, 5, "octo/lib") == ["needed_by #1"]
    (inverse,) = entry_of(catalog, 5, "octo/lib").links
    assert inverse.evidence == "The description of #1 says “Depends on OCTO/LIB#5”."


def test_an_entry_with_no_repository_links_only_by_full_names():
    catalog = catalog_of(
        record(repo=None, number=9, title="Mine", body="Fixes #5. Depends on octo/app#1"), record()
    )
    (mine,) = (entry for entry in catalog.entries.values() if entry.key.number == 9)
    assert [(link.type, link.number) for link in mine.links] == [("depends_on", 1)]
    assert links(catalog, 1) == []


@pytest.mark.parametrize(
    ("facts", "expected"),
    [
        ({"title": f'Revert "{TITLE} (#1)"'}, ["reverts #1"]),
        ({"title": f'Revert "{TITLE}"'}, ["reverts #1?"]),
        ({"title": f'Revert "{TITLE}"', "body": "Reverts octo/app#1"}, ["reverts #1"]),
        ({"title": "Revert it", "body": f"This reverts commit abc1234{'0' * 33}."}, ["reverts #1"]),
        ({"title": "Revert it", "body": "This reverts commit fedcba9."}, ["reverts #fedcba9"]),
        ({"title": "Revert it", "body": "<!-- Name it:\nReverts #1\n-->"}, []),
        ({"title": "Reland of https://github.com/octo/app/pull/1"}, ["relands #1"]),
        ({"title": f"cp: `{TITLE} (1)` into `r1.0`"}, ["backports #1"]),
        ({"title": "Cherry pick #1, 129396 into release/2.4"}, ["backports #1", "backports #129396"]),
        ({"title": "Mend a leak (#1)"}, []),
    ],
)
def test_titles_and_descriptions_name_reverts_and_backports_without_a_history(facts, expected):
    assert links(catalog_of(record(title=TITLE, commit="abc1234"), record(number=2, **facts)), 2) == expected


def merged(number, title=TITLE, **facts):
    return record(number=number, title=title, **{"base": "main", "merged_at": f"2026-03-0{number}"} | facts)


def closed(title=TITLE, **facts):
    return record(title=title, state="closed", base="main", **facts)


def test_a_closed_one_is_probably_superseded_by_the_earliest_merged_one_on_its_base():
    catalog = catalog_of(closed(), merged(2, base="dev"), merged(3, merged_at="2026-04-01"), merged(4))
    assert links(catalog, 1) == ["superseded_by #4?"]


def test_nothing_supersedes_what_was_opened_after_it_merged():
    assert links(catalog_of(closed(created_at="2026-06-01"), merged(2)), 1) == []


def test_a_stated_successor_outranks_a_guess():
    assert links(catalog_of(closed(body="Superseded by #9"), merged(2)), 1) == ["superseded_by #9"]


@pytest.mark.parametrize("title", ["Fix typo", "Update README.md", "docs: fix typos in the README"])
def test_a_common_title_proves_nothing(title):
    assert links(catalog_of(closed(title), merged(2, title), merged(3, title, base="dev")), 2) == []


def test_a_title_that_keeps_coming_back_proves_nothing():
    assert links(catalog_of(closed(), *(merged(number) for number in range(2, 9))), 1) == []


def test_another_repositorys_title_proves_nothing():
    assert links(catalog_of(closed(), merged(2, repo="octo/lib")), 1) == []


@pytest.mark.parametrize("bases", [("dev", "main"), (None, None)])
def test_the_same_title_for_another_branch_is_probably_a_port(bases):
    catalog = catalog_of(
        merged(1, f"[Dev] {TITLE}", base=bases[0]), merged(2, f"[Main] {TITLE}", base=bases[1])
    )
    assert (links(catalog, 1), links(catalog, 2)) == (["ported_by #2?"], ["ports #1?"])


def test_repeating_a_reverted_title_is_probably_a_reland(tmp_path):
    repo = GitRepository(tmp_path)
    repo.revert(repo.commit(f"{TITLE} (#1)"), number=2)
    repo.commit(f"{TITLE} (#3)")
    repo.commit(f"{TITLE} (#4)")
    catalog = catalog_of(record(number=2, title=f'Revert "{TITLE}"'), histories=[history_of(repo.path)])
    assert links(catalog, 1) == ["reverted_by #2", "relanded_by #3?"]
    assert links(catalog, 4) == []


@pytest.mark.parametrize("base", ["main", "gh/ada/1/base"])
def test_a_reland_is_judged_where_it_landed_though_a_release_had_it_sooner(tmp_path, base):
    repo = GitRepository(tmp_path)
    repo.commit("Start")
    repo.branch("old")
    repo.commit(f"{TITLE} (#1)", "old")
    repo.tag("v1.0.1", "old")
    repo.revert(repo.commit(f"{TITLE} (#1)"), number=2)
    repo.commit(f"{TITLE} (#3)")
    catalog = catalog_of(merged(1, base=base, merged_at=None), histories=[history_of(repo.path)])
    assert links(catalog, 3) == ["relands #1?"]


@pytest.mark.parametrize("reverted_in", ["v1.0.1", "v1.0.2"])
def test_the_releases_of_one_line_are_one_branch(tmp_path, reverted_in):
    repo = GitRepository(tmp_path)
    repo.commit("Start")
    repo.branch("old")
    landed = repo.commit(f"{TITLE} (#1)", "old")
    if reverted_in != "v1.0.1":
        repo.tag("v1.0.1", "old")
    repo.revert(landed, "old", number=2)
    repo.tag(reverted_in, "old")
    repo.commit(f"{TITLE} (#3)", "old")
    repo.tag("v1.0.3", "old")
    assert links(catalog_of(histories=[history_of(repo.path)]), 3) == ["relands #1?"]


@pytest.mark.parametrize(("base", "expected"), [("old", "superseded_by #2?"), ("main", "ports #2?")])
def test_only_a_listed_branch_is_known_not_to_be_that_of_a_release(tmp_path, base, expected):
    repo = GitRepository(tmp_path)
    repo.commit("Start")
    repo.branch("old")
    repo.commit(f"{TITLE} (#2)", "old")
    repo.tag("v1.0.1", "old")
    saved = record(title=TITLE, state="closed", base=base, created_at="2026-01-01")
    found = links(catalog_of(saved, histories=[history_of(repo.path)]), 1)
    assert found == [expected]


def test_the_order_of_entries_changes_nothing():
    catalog = catalog_of(closed(body="Depends on #3"), merged(2), merged(3, base="dev", body="Needed by #1"))
    entries = list(catalog.entries.values())
    assert link_entries(entries, ()) == link_entries(entries[::-1], ())
