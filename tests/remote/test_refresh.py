import shutil

import pytest

from tests.remote.github import HANG_UP, Reply
from tests.remote.support import entries, files, follow, workspace
from tests.support import pull

BLOCK = "seeds/synced/github.com/octo+app.pulls/000000.json"


def test_an_open_pull_request_turns_merged_and_gains_its_author_and_description(site, github):
    follow(site, 7)
    github.pull(7, merged=True, title="Add a cache", body="Half as slow.", labels=[{"name": "perf", "id": 3}])
    assert "1 saved one checked, 1 new or changed" in site.run("sync").stdout
    entry = entries(site)[7]
    facts = entry.facts
    assert (facts.state, facts.author, facts.merged_by, facts.commits) == ("merged", "ada", "grace", 2)
    assert (facts.title, facts.body, facts.labels) == ("Add a cache", "Half as slow.", ("perf",))
    assert entry.followed


def test_an_unchanged_pull_request_costs_a_304_and_rewrites_nothing(site, github):
    follow(site, 7)
    github.pull(7)
    site.run("sync")
    written = (site.root / BLOCK).stat().st_ino
    assert "0 new or changed" in site.run("sync").stdout
    assert [request.status for request in github.requests] == [200, 304]
    assert (site.root / BLOCK).stat().st_ino == written


def test_a_new_title_changes_only_its_own_lines(site, github):
    follow(site, 7, 8)
    github.pull(7)
    github.pull(8)
    site.run("sync")
    before = site.read(BLOCK).splitlines()
    github.pull(7, title="Better")
    site.run("sync")
    changed = [line for line in site.read(BLOCK).splitlines() if line not in before]
    assert changed == ['  "title": "Better",', '  "updated_at": "2026-03-01T03:00:00Z",']
    assert "stargazers" not in site.read(BLOCK)


@pytest.mark.parametrize("lost", ["seeds/synced", ".cache"])
def test_losing_the_synced_files_or_the_cache_loses_nothing(site, github, lost):
    follow(site, 7)
    github.pull(7, merged=True)
    site.run("sync")
    before = files(site.root / "seeds")
    shutil.rmtree(site.root / lost)
    site.run("sync")
    assert files(site.root / "seeds") == before


@pytest.mark.parametrize("damaged", [BLOCK, ".cache/pullbook/etags.json"])
@pytest.mark.parametrize("junk", [b"", b"\xff\x00[{", b"[1, null]", b'{"a": 1}'])
def test_a_damaged_file_is_fetched_again(site, github, damaged, junk):
    follow(site, 7)
    github.pull(7, merged=True)
    site.run("sync")
    before = files(site.root / "seeds")
    site.write(damaged, junk)
    site.run("sync")
    assert files(site.root / "seeds") == before


def test_runs_cut_short_by_the_limit_get_round_to_every_pull_request(site, github):
    follow(site, 1, 2, 3, 4)
    for merged in (False, True):
        for number in (1, 2, 3, 4):
            github.pull(number, merged=merged)
        for _ in range(2):
            github.queue(None, None, Reply(429, headers=(("Retry-After", "3000"),)))
            site.run("sync", exit_code=1)
    assert [entry.facts.state for entry in entries(site).values()] == ["merged"] * 4


def test_a_missing_pull_request_or_a_failing_repository_does_not_stop_the_rest(site, github):
    follow(site, 1, 2)
    follow(site, *range(3, 9), repo="acme/broken")
    github.pull(2, merged=True)
    github.intercept = lambda path: Reply(500) if "broken" in path else None
    result = site.run("sync", exit_code=1)
    assert "octo/app#1: not found" in result.stderr
    assert "acme/broken#3: the server failed with 500" in result.stderr
    assert "acme/broken: 5 of its pull requests failed in a row" in result.stderr
    assert not any(request.path.endswith("/8") for request in github.requests)
    assert entries(site)[2].facts.state == "merged"


@pytest.mark.parametrize("reply", [Reply(500), HANG_UP, Reply(200, b"<html>")])
def test_one_pull_request_that_keeps_failing_does_not_block_the_others(site, github, reply):
    follow(site, 1, 2, 3)
    github.intercept = lambda path: reply if path.endswith("/1") else None
    for title in ("First", "Second"):
        for number in (1, 2, 3):
            github.pull(number, title=title)
        [error] = site.run("sync", exit_code=1).stderr.splitlines()
        assert error.startswith("error: octo/app#1: ")
        assert [entries(site)[number].facts.title for number in (1, 2, 3)] == ["As saved", title, title]


@pytest.mark.parametrize("status", [404, 500])
def test_pull_requests_that_failed_go_to_the_back_of_the_queue(site, github, status):
    follow(site, *range(1, 7))
    github.pull(6)
    github.queue(
        *[Reply(status)] * (5 if status == 404 else 20), Reply(429, headers=(("Retry-After", "3000"),))
    )
    site.run("sync", exit_code=1)
    for _ in range(2):
        github.queue()
        github.requests.clear()
        site.run("sync", exit_code=1)
        assert github.requests[0].path.endswith("/6")


def test_a_host_that_only_a_seed_names_is_not_contacted(site, github, elsewhere):
    site.seed(pull(7, "Theirs") | {"url": f"{elsewhere.url}/octo/app/pull/7"})
    assert "only a seed names this host" in site.run("sync").stderr
    assert elsewhere.requests == github.requests == []


def test_a_note_can_give_a_seed_the_repository_to_ask(site, github):
    site.seed({"number": 7, "title": "As saved", "state": "OPEN"}, name="bare.json")
    github.pull(7, merged=True)
    assert "seeds/bare.json: this names no repository" in site.run("sync").stderr
    site.write("seeds/bare.note.md", "---\nfile: bare.json\nrepo: octo/app\n---\n")
    site.run("sync")
    assert entries(site)[7].facts.state == "merged"


def test_a_renamed_repository_stays_one_entry_and_is_reported_until_the_site_follows(site, github):
    follow(site, 7)
    github.pull(7, merged=True)
    github.rename("octo/app", "acme/tool")
    for _ in range(2):
        assert "octo/app: this is now acme/tool" in site.run("sync").stderr
    assert [(e["repo"], e["head_repo"], e["state"]) for e in site.entries()] == [
        ("octo/app",) * 2 + ("merged",)
    ]
    site.write("seeds/moved.note.md", "---\npr: octo/app#7\nrepo: acme/tool\n---\n")
    assert site.run("sync").stderr == ""
    assert [(e["repo"], e["state"]) for e in site.entries()] == [("acme/tool", "merged")]


def test_removing_a_seed_removes_what_was_synced_for_it_and_nothing_else(site, github):
    follow(site, 7, 8)
    github.pull(7)
    github.pull(8)
    site.run("sync")
    mine = site.write(BLOCK.replace("000000.json", "mine.note.md"), "---\npr: octo/app#7\n---\nMine.")
    (site.root / "seeds/octo-app-8.json").unlink()
    assert "1 removed" in site.run("sync").stdout
    assert list(entries(site)) == [7]
    assert mine.exists()


@pytest.mark.parametrize("repo", ["octo/.github", "octo/old_files"])
def test_a_repository_named_like_clutter_is_still_read(site, github, repo):
    follow(site, 7, repo=repo)
    github.pull(7, repo, merged=True)
    site.run("sync")
    assert entries(site)[7].facts.state == "merged"


def test_a_fork_is_marked_with_its_parent(site, github):
    follow(site, 7, repo="ada/app")
    github.repository("ada/app", fork=True, parent={"full_name": "octo/app"})
    github.pull(7, "ada/app")
    site.run("sync")
    assert entries(site)[7].facts.fork_of == "octo/app"


def test_sync_reveals_that_a_repository_is_private_and_keeps_the_token_to_itself(site, github, token):
    follow(site, 7)
    github.repository(private=True)
    github.pull(7)
    result = site.run("sync")
    assert (entries(site, for_site=True), list(entries(site))) == ({}, [7])
    assert token not in result.output
    assert not any(token.encode() in content for content in files(workspace(site).root).values())


def test_half_a_surrogate_pair_does_not_stop_a_description_from_being_stored(site, github):
    follow(site, 7)
    github.pull(7, body="Café \ud83d")
    site.run("sync")
    assert entries(site)[7].facts.body.startswith("Café")
