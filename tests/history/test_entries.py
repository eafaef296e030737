import pytest

from pullbook.history.wording.messages import parse_message
from pullbook.model import Record
from pullbook.text.contacts import public_message
from tests.history.support import history_of, landings
from tests.repositories import GITHUB

RESOLVED = "Pull Request resolved: https://github.com"


def test_a_squashed_pull_request_becomes_a_record(repo):
    commit = repo.commit(
        "Add a cache (#7)\r\n\r\nIt is \x1b[31mfast.\r\n\r\nSigned-off-by: Ada <ada@example.com>\r\n",
        at="2026-03-02T23:30:00-08:00",
        author="Ada Lovelace <12+ada@users.noreply.github.com>",
    )
    assert landings(repo)[7].record == Record(
        origin="history",
        repo="octo/app",
        number=7,
        title="Add a cache",
        state="merged",
        author="ada",
        author_name="Ada Lovelace",
        base="main",
        commit=commit,
        merged_at="2026-03-03T07:30:00Z",
        body="It is fast.",
    )


def test_a_merge_has_its_title_in_the_body_and_its_author_in_its_commits(repo):
    *_, merge = repo.merge_pull(7, "Add a cache", "Sketch it", "Mend the crash (#5)", head="someone/cache")
    found = landings(repo)
    record = found[7].record
    assert set(found) == {7, "Start"}
    assert (record.title, record.commit, record.head) == ("Add a cache", merge, "cache")
    assert (record.author, record.author_name, record.merged_by) == (None, "Ada Lovelace", "grace")


def test_a_merge_that_several_people_wrote_has_no_author(repo):
    repo.branch("topic")
    repo.commit("Sketch it", "topic")
    repo.commit("Finish it", "topic", author="Alan Turing <alan@example.com>")
    repo.merge("Merge pull request #7 from someone/topic\n\nAdd a cache", "topic")
    assert landings(repo)[7].record.author_name is None


def test_the_commits_of_a_plain_merge_are_entries_and_the_merge_is_not(repo):
    repo.branch("topic")
    repo.commit("Sketch it", "topic")
    repo.merge_pull(7, "Add a cache", on="topic")
    repo.merge("Merge branch 'topic'", "topic")
    found = landings(repo)
    assert set(found) == {"Start", "Sketch it", 7}
    assert found[7].record.base is None


def test_a_forks_own_pull_requests_are_not_this_repositorys(repo):
    repo.branch("fork")
    repo.merge_pull(1, "Catch up with upstream", on="fork")
    repo.merge("Merge pull request #70 from someone/fork\n\nAdd a cache", "fork")
    assert set(landings(repo)) == {"Start", 70}


def test_pull_requests_that_came_through_another_branch_are_entries(repo):
    repo.branch("develop")
    repo.merge_pull(1, "Add a cache", on="develop")
    repo.commit("Add a queue (#2)", "develop", committer=GITHUB)
    repo.merge("Merge pull request #3 from octo/develop\n\nPrepare 1.0", "develop")
    assert set(landings(repo)) == {"Start", 1, 2, 3}


def test_a_number_from_an_imported_history_is_not_mistaken_for_ours(repo):
    repo.commit("Teach the parser about tabs (#1)", "imported")
    repo.tag("v0.1", "imported")
    repo.commit("Add a cache (#1)")
    repo.merge("Merge the parser", "imported")
    found = landings(repo)
    assert found[1].releases == ()
    assert found["Teach the parser about tabs (#1)"].record.number is None


def test_a_gitlab_merge_request_is_one_entry_with_no_number(repo):
    repo.branch("topic")
    repo.commit("group/app!3203 - Add a cache", "topic")
    repo.merge("Merge branch 'topic' into 'main'\n\nAdd a cache\n\nSee merge request group/app!3203", "topic")
    assert set(landings(repo)) == {"Start", "Add a cache"}


def test_the_first_listed_branch_gives_the_base_and_the_time(repo):
    repo.branch("dev")
    on_dev = repo.commit("Add a cache (#1)", "dev")
    repo.commit("Add a queue (#2)")
    repo.merge("Bring main into dev (#3)", "main", "dev")
    repo.pick(on_dev, "main")
    found = landings(repo, branches=["main", "dev"])
    assert {n: (found[n].record.base, found[n].record.merged_at[:10]) for n in (1, 2, 3)} == {
        1: ("main", "2026-01-05"),
        2: ("main", "2026-01-03"),
        3: ("dev", "2026-01-04"),
    }


def test_odd_commits_are_still_read(repo):
    repo.commit("Größe (#1)\n\nCut: ".encode() + b"\xe2\x80", author="ada@example.com <ada@example.com>")
    repo.commit("")
    empty, cut, _ = (landing.record for landing in history_of(repo.path).landings)
    assert (empty.title, cut.title) == (None, "Größe")
    assert "@" not in cut.author_name


@pytest.mark.parametrize(
    ("message", "number", "title"),
    [
        ("Add a cache (#7)", 7, "Add a cache"),
        ("gh-99: Add a cache (GH-7)", 7, "gh-99: Add a cache"),
        ("Add a cache (#5) (#7)", 7, "Add a cache (#5)"),
        ("Add a cache that\nis fast (#7)", 7, "Add a cache that is fast"),
        ("Add a cache (#7)\rMore", 7, "Add a cache"),
        (f"Add a cache\n\n{RESOLVED}/octo/app/pull/7", 7, "Add a cache"),
        (f"Add a cache\n\nSummary: {RESOLVED}/former-owner/app/pull/7", 7, "Add a cache"),
        (f"Add a cache (#9)\n\n{RESOLVED}/octo/app/pull/7", 9, "Add a cache"),
        (f"Undo the cache (#5)\n\n{RESOLVED}/octo/app/pull/7", 7, "Undo the cache (#5)"),
        (f"Add a cache (#900)\n\n{RESOLVED}/octo/other/pull/900", None, "Add a cache (#900)"),
        ("Add a cache\n\nPR-URL: https://github.com/octo/app/pull/7", 7, "Add a cache"),
        ("Add a cache\n\nCloses #7 from someone/cache.", 7, "Add a cache"),
        ("Add a cache\n\nCloses #7", None, "Add a cache"),
        ("Add a cache\n\nCloses https://github.com/octo/app/pull/7", None, "Add a cache"),
        ("Auto merge of #7 - someone:cache, r=ada\n\nAdd a cache", 7, "Add a cache"),
        ("group/app!3203 - Add a cache", None, "group/app!3203 - Add a cache"),
        ('Revert "Add a cache (#7)"', None, 'Revert "Add a cache (#7)"'),
        ("Fix #7", None, "Fix #7"),
    ],
)
def test_a_message_gives_its_number_and_title(message, number, title):
    parsed = parse_message(message, "octo/app")
    assert (parsed.number, parsed.title) == (number, title)


@pytest.mark.parametrize(
    ("body", "shown"),
    [
        (
            "* One\n\nSigned-off-by: A <a@b.org>\n\n* Two\n\n---------\n\nCo-authored-by: B <b@c.org>",
            "* One\n\n* Two",
        ),
        ("Reviewed By: ada\nChange-Id: I12", None),
        ("Thanks to Ada <ada@example.com>.", "Thanks to Ada."),
        ("Ask ada@example.com.", "Ask (address removed)."),
        (
            "Clone git@github.com:octo/app, pin app@1.2.3, ask @ada",
            "Clone git@github.com:octo/app, pin app@1.2.3, ask @ada",
        ),
        ("> ```\n> q@k.mT\n> ```", "> ```\n> q@k.mT\n> ```"),
        ("```x```\nAsk ada@example.de", "```x```\nAsk (address removed)"),
        ("<pre>\nAsk ada@example.de\n</pre>", "<pre>\nAsk (address removed)\n</pre>"),
        ("Ask ada@example.de for <pre>x</pre>", "Ask (address removed) for <pre>x</pre>"),
        ("Confirmed by: running it", "Confirmed by: running it"),
    ],
)
def test_sign_offs_and_addresses_stay_out_of_descriptions(body, shown):
    assert public_message(body) == shown
