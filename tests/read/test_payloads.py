import gzip
import html
import json

import pytest

from pullbook.model import Check
from pullbook.read import files, limits
from tests.read.samples import assert_facts, only, read
from tests.support import pull

REST = {
    "html_url": "https://github.com/octo/app/pull/42",
    "number": 42,
    "title": "Cache the index",
    "state": "closed",
    "user": {"login": "mona"},
    "merged_by": {"login": "hubot"},
    "merged_at": "2026-03-02T10:00:00Z",
    "merge_commit_sha": "1a2b3c4d",
    "commits": 3,
    "labels": [{"name": "bug"}],
    "body": "One\r\nTwo\r\n",
    "base": {"ref": "main", "repo": {"full_name": "octo/app", "private": True}},
    "head": {"ref": "cache", "repo": {"full_name": "mona/app"}},
}
GRAPHQL = {
    "number": 42,
    "title": "Cache the index",
    "state": "MERGED",
    "author": {"login": "mona"},
    "mergedBy": {"login": "hubot"},
    "mergedAt": "2026-03-02T11:00:00.5+01:00",
    "mergeCommit": {"oid": "1a2b3c4d"},
    "commits": {"totalCount": 3},
    "labels": {"edges": [{"node": {"name": "bug"}}]},
    "body": "One\nTwo",
    "baseRefName": "main",
    "headRefName": "cache",
    "headRepository": {"name": "app"},
    "headRepositoryOwner": {"login": "mona"},
}
REPOSITORY = {"nameWithOwner": "octo/app", "isPrivate": True}
A, B = json.dumps(pull(1, "A")), json.dumps(pull(2, "B é"), ensure_ascii=False)


@pytest.mark.parametrize(
    "payload",
    [
        REST,
        {"action": "closed", "number": 42, "pull_request": REST},
        {"type": "PullRequestEvent", "payload": {"action": "closed", "pull_request": REST}},
        {"data": {"repository": REPOSITORY | {"pullRequests": {"nodes": [GRAPHQL, None, GRAPHQL]}}}},
        [GRAPHQL | {"repository": REPOSITORY}],
    ],
    ids=["rest", "webhook", "event", "graphql", "gh"],
)
def test_every_shape_gives_the_same_facts(payload):
    assert_facts(payload, repo="octo/app", private=True, number=42, state="merged", author="mona")
    assert_facts(payload, merged_by="hubot", merged_at="2026-03-02T10:00:00Z", commit="1a2b3c4d", commits=3)
    assert_facts(payload, base="main", head="cache", head_repo="mona/app", labels=("bug",), body="One\nTwo")


@pytest.mark.parametrize(
    "text",
    [
        f"[{A},{B}]",
        f"{A}\n{B}\n",
        f"[{A}][{B}]",
        f"[[{A}],[{B}]]",
        f'{{"items":[{A}]}}{{"items":[{B}]}}',
        f"$ gh pr list --json url\n```json\n[{A},{B}]\n```\n",
        f"HTTP/2.0 200 OK\r\nEtag: x\r\n\r\n[{A},{B}]",
    ],
)
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_pages_may_be_joined_in_any_way(text, pack):
    reading = read(pack(text.encode()))
    assert ([record.title for record in reading.records], reading.problem) == (["A", "B é"], None)


@pytest.mark.parametrize("size", [1, 7, 64])
def test_values_may_straddle_the_chunks_that_are_read(size, monkeypatch):
    whole = read(f"[{A}, {B}, {json.dumps(REST)}]")
    monkeypatch.setattr(files, "_CHUNK_BYTES", size)
    assert read(f"[{A}, {B}, {json.dumps(REST)}]") == whole


def test_a_test_merge_is_not_the_commit_that_landed():
    assert_facts(REST | {"merged_at": None}, state="closed", commit=None, merged_by=None)
    assert_facts(REST | {"merged_at": None, "state": "open", "draft": True}, state="draft", commit=None)


def test_issues_are_passed_over_and_closed_is_not_assumed_to_mean_unmerged():
    url = "https://github.com/octo/app"
    issue = {"html_url": f"{url}/issues/1", "number": 1, "title": "Slow", "state": "closed"}
    listed = [issue, issue | {"pull_request": {"html_url": None}}]
    listed.append(issue | {"html_url": f"{url}/pull/2", "pull_request": {"html_url": f"{url}/pull/2"}})
    assert_facts(listed, number=2, state=None)


def test_a_trimmed_event_has_a_state_and_no_title():
    stub = {"url": "https://git.example.com/api/v3/repos/octo/app/pulls/42", "number": 42}
    payload = {"action": "merged", "pull_request": stub}
    event = {"type": "PullRequestEvent", "payload": payload, "created_at": "2026-10-06T15:00:00Z"}
    assert_facts(event, host="git.example.com", state="merged", title=None, updated_at="2026-10-06T15:00:00Z")


@pytest.mark.parametrize(
    "author",
    [{"login": "app/tidy"}, {"login": "tidy", "__typename": "Bot"}, {"login": "tidy[bot]", "type": "Bot"}],
)
def test_a_bot_has_one_spelling(author):
    assert_facts(pull(1, "A", author=author), author="tidy[bot]")


def test_reviewers_and_checks():
    reviews = [{"author": {"login": name}} for name in ("hubot", "mona", "hubot")]
    rollup = [{"name": "lint", "conclusion": "SUCCESS"}, {"context": "docs", "state": "PENDING"}]
    payload = pull(1, "A", author={"login": "mona"}, reviews=reviews, statusCheckRollup=rollup)
    assert_facts(payload, reviewers=("hubot",), checks=(Check("lint", "succeeded"), Check("docs", "pending")))


@pytest.mark.parametrize(
    ("repo", "state", "labels", "expected"),
    [
        ("pytorch/pytorch", "CLOSED", ["merged"], "merged"),
        ("pytorch/pytorch", "CLOSED", ["Merged", "Reverted X2"], "closed"),
        ("pytorch/pytorch", "OPEN", ["Merged"], "open"),
        ("octo/app", "CLOSED", ["Merged"], "closed"),
    ],
)
def test_pytorchs_merged_label(repo, state, labels, expected):
    record = only(pull(1, "A", repo, state=state, labels=[{"name": name} for name in labels]))
    assert (record.state, bool(record.state_reason)) == (expected, expected == "merged")


def test_missing_fields_are_named():
    repository, state = read([{"number": 1, "title": "A"}]).warnings
    assert "`url`" in repository
    assert "`state,isDraft,mergedAt`" in state


def test_text_is_cleaned_and_non_values_are_unknown():
    payload = pull(
        1, "\x1b[31mA\r\nB\ud800", body=" \n", closedAt="0001-01-01T00:00:00Z", author={"login": "app/"}
    )
    assert_facts(payload, title="A B", body=None, closed_at=None, author=None)


def test_a_name_that_could_leave_its_folder_is_not_a_repository():
    assert_facts({"number": 1, "title": "A", "repository": {"nameWithOwner": "octo/.."}}, repo=None)


@pytest.mark.parametrize("text", ["[]", "[[]]\n", '{"total_count": 0, "items": []}'])
def test_an_empty_list_is_no_problem(text):
    reading = read(text)
    assert (reading.records, reading.warnings, reading.problem) == ((), (), None)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"message": "Bad credentials", "documentation_url": "x"}', '"Bad credentials"'),
        ('{"data": null, "errors": [{"message": "Timed out"}]}', '"Timed out"'),
        ('{"html_url": "https://github.com/octo/app/issues/2", "number": 2}', "issue #2"),
        ('[{"title": "A"}]', "Add `url`"),
        ('{"name": "app"}', "holds no pull request"),
        ('{"a": 1,\n"b": oops, "c": "the rest of the object"}', "not valid at line 2"),
        ("[" * 100_000, "nested more than 100 deep"),
        ('{"a":' * 100_000, "nested more than 100 deep"),
    ],
    ids=lambda value: value[:20],
)
def test_other_json_is_refused_with_its_cause(text, cause):
    assert cause in read(text).problem


def test_what_comes_before_a_cut_is_kept():
    reading = read(f"[{A},\n{B[:-5]}")
    assert [record.number for record in reading.records] == [1]
    assert "cut off at line 2" in reading.problem


@pytest.mark.parametrize(
    "prompt",
    ["$ ", "ines@box:~/oven$ ", "[ines@box oven]$ ", "PS C:\\oven> ", "oven on main\n❯ ", "ines@mac oven % "],
)
def test_json_is_read_between_prompts(prompt):
    reading = read(f"{prompt}gh pr list\n[{A}]\n{prompt}gh pr view \\\n  --json url\n{B}\n{prompt}")
    assert (reading.records, reading.problem) == ((only(A), only(B)), None)


@pytest.mark.parametrize(
    "above",
    ["$ ls\n" + "a file\n" * 5_000 + "$ gh pr list", "$ gh api graphql < query"],
    ids=["long", "redirected"],
)
def test_json_is_read_below_any_text_of_a_terminal(above):
    reading = read(f"{above}\n[{A}]\n$ ")
    assert (reading.records, reading.problem) == ((only(A),), None)
    assert "this JSON is cut off" in read(f"{above}\n[{A},").problem


def test_an_error_among_prompts_is_not_passed_over():
    assert "at line 3" in read(f"$ gh api pulls\n[{A}]\ngh: API rate limit exceeded (HTTP 403)\n$ ").problem


def test_json_is_read_from_the_page_that_a_browser_makes_of_it():
    shown = json.dumps([pull(3, "Keep <b> & co")])
    page = f'<html><head></head><body><pre>{html.escape(shown)}</pre><div class="json"></div></body></html>'
    assert only(page).title == "Keep <b> & co"


@pytest.mark.parametrize(
    ("forge", "fields"),
    [
        ("Gitea", {"number": 3, "merged": True, "html_url": "https://code.test/acme/oven/pulls/3"}),
        ("GitLab", {"iid": 3, "web_url": "https://code.test/acme/team/oven/-/merge_requests/3"}),
        ("Bitbucket", {"id": 3, "links": {"html": {"href": "https://code.test/acme/oven/pull-requests/3"}}}),
        ("Azure DevOps", {"url": "https://code.test/acme/_apis/git/repositories/1/pullRequests/3"}),
    ],
)
def test_another_forges_json_is_refused_by_name(forge, fields):
    reading = read([{"title": "Warm the plate", **fields}])
    assert reading.records == ()
    assert reading.problem.startswith(f"this is from {forge}")


@pytest.mark.parametrize("lists", [0, 1, 40])
@pytest.mark.parametrize(("depth", "is_refused"), [(100, False), (101, True)])
def test_the_limit_on_nesting_is_exact(lists, depth, is_refused):
    inner = depth - lists - 1
    item = f'{{"number": 1, "title": "A", "extra": {"[" * inner}{"]" * inner}}}'
    assert bool(read("[" * lists + item + "]" * lists).problem) == is_refused


@pytest.mark.parametrize("letter", ["a", "é"])
@pytest.mark.parametrize("excess", [0, 1])
def test_the_limit_on_one_object_is_exact(letter, excess, monkeypatch):
    item = json.dumps(pull(1, letter * 50), ensure_ascii=False)
    monkeypatch.setattr(limits, "JSON_OBJECT_BYTES", len(item.encode()) - excess)
    assert ("one JSON object" in (read(f"[{item}]").problem or "")) == bool(excess)


TWO_FILES = [{"path": "b.py"}, {"path": "a\x1b[31m.py"}]
HUNDRED_FILES = [{"path": f"{number:03}.py"} for number in range(100)]


@pytest.mark.parametrize(
    ("fields", "paths"),
    [
        ({"files": TWO_FILES}, ("a.py", "b.py")),
        ({"files": {"totalCount": 2, "nodes": TWO_FILES}}, ("a.py", "b.py")),
        (
            {"files": [{"filename": "b.py", "previous_filename": "a.py"}], "changed_files": 1},
            ("a.py", "b.py"),
        ),
        ({"files": HUNDRED_FILES, "changedFiles": 100}, tuple(file["path"] for file in HUNDRED_FILES)),
        ({"files": HUNDRED_FILES}, None),
        ({"files": TWO_FILES, "changedFiles": 3}, None),
        ({"files": {"totalCount": 3, "nodes": TWO_FILES}}, None),
        ({"files": {"pageInfo": {"hasNextPage": True}, "nodes": TWO_FILES}}, None),
        ({"files": [*TWO_FILES, {"path": 7}]}, None),
        ({"files": "a.py"}, None),
    ],
)
def test_files_are_read_only_from_a_whole_list(fields, paths):
    assert only(json.dumps(pull(1, "A", **fields))).files == paths
