import threading
import time

import pytest

from tests.remote.github import HANG_UP, Reply
from tests.remote.support import follow

SECONDARY = {"message": "You have exceeded a secondary rate limit."}


@pytest.fixture(autouse=True)
def two_pulls(site, github):
    follow(site, 1, 2)
    github.pull(1)
    github.pull(2)


def used_up(seconds):
    headers = (("X-RateLimit-Remaining", "0"), ("x-ratelimit-reset", str(int(time.time()) + seconds)))
    return Reply(403, {"message": "API rate limit exceeded"}, headers)


def test_requests_carry_the_pinned_version_and_the_token(site, github, token):
    site.run("sync")
    headers = github.requests[0].headers
    assert (headers["X-GitHub-Api-Version"], headers["User-Agent"]) == ("2022-11-28", "pullbook")
    assert (headers["Accept"], headers["Authorization"]) == ("application/vnd.github+json", f"Bearer {token}")


@pytest.mark.parametrize(
    ("replies", "seconds"),
    [
        ([Reply(403, SECONDARY, (("Retry-After", "17"),))], 17),
        ([Reply(403, SECONDARY), Reply(429)], 60 + 120),
        ([Reply(502, b"<html>"), Reply(504), HANG_UP], 1 + 2 + 4),
    ],
)
def test_passing_failures_are_waited_out(site, github, slept, replies, seconds):
    github.queue(*replies)
    assert "2 new or changed" in site.run("sync").stdout
    assert sum(slept) == seconds


def test_a_limit_that_resets_soon_is_waited_out(site, github, slept, monkeypatch):
    monkeypatch.setattr("pullbook.remote.api.time", lambda: 1000)
    github.queue(Reply(403, headers=(("x-ratelimit-remaining", "0"), ("x-ratelimit-reset", "1040"))))
    site.run("sync")
    assert sum(slept) == 41


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (used_up(3000), "github.com: the rate limit is used up. Run again after"),
        (Reply(401, {"message": "Bad credentials"}), "github.com: the token was refused"),
    ],
)
def test_a_long_limit_or_a_bad_token_stops_all_requests_with_one_message(site, github, token, reply, message):
    follow(site, 3, repo="acme/tool")
    github.queue(reply)
    errors = site.run("sync", exit_code=1).stderr.splitlines()
    assert len(errors) == len(github.requests) == 1
    assert message in errors[0]


def test_a_lack_of_permission_is_explained_and_not_waited_out(site, github, token, slept):
    github.repository(private=True)
    needs = (("X-Accepted-GitHub-Permissions", "pull_requests=read"),)
    github.queue(Reply(403, {"message": f"Resource not accessible by {token}\x1b[2J"}, needs))
    errors = site.run("sync", exit_code=1).stderr
    assert "Resource not accessible by ***. Give the token the permission pull_requests=read." in errors
    assert slept == []


def with_token(github):
    return [bool(request.headers["Authorization"]) for request in github.requests]


def test_a_public_repository_that_refuses_the_token_is_read_without_it(site, github, token):
    github.refuses_tokens = True
    assert "2 new or changed" in site.run("sync").stdout
    assert with_token(github) == [True, False, True, False]


@pytest.mark.parametrize(
    ("reply", "tries"),
    [(Reply(404), 2), (Reply(401), 2), (Reply(500), 2), (HANG_UP, 2), (used_up(10), 1)],
)
def test_if_the_anonymous_try_fails_the_tokens_refusal_is_reported(site, github, token, slept, reply, tries):
    github.refuses_tokens = True
    github.queue(None, reply, None, reply)
    assert site.run("sync", exit_code=1).stderr.count("refused with 403: Your IP address") == 2
    assert (with_token(github).count(False), slept) == (tries, [])


def test_a_refusal_without_a_token_is_not_repeated(site, github):
    github.intercept = lambda path: Reply(403)
    site.run("sync", exit_code=1)
    assert with_token(github) == [False, False]


def test_a_host_that_leaves_three_pull_requests_unanswered_is_given_up(site, github):
    follow(site, 3, 4)
    github.intercept = lambda path: HANG_UP
    assert f"github.com: {github.api} cannot be reached" in site.run("sync", exit_code=1).stderr
    assert {request.path[-1] for request in github.requests} == {"1", "2", "3"}


def test_a_redirect_to_another_host_is_not_followed(site, github, elsewhere, token):
    github.queue(Reply(302, headers=(("Location", f"{elsewhere.api}/repos/octo/app/pulls/1"),)))
    assert "another host" in site.run("sync", exit_code=1).stderr
    assert elsewhere.requests == []


@pytest.mark.parametrize(
    "reply",
    [
        Reply(200, b"<html>Sign in to the proxy</html>"),
        Reply(200, {"number": 1}),
        Reply(200, []),
        Reply(304),
        Reply(301, headers=(("Location", "/api/v3/loop"),)),
        Reply(301, headers=(("Location", "http://[bad"),)),
    ],
)
def test_an_answer_that_is_not_githubs_is_an_error_and_stores_nothing(site, github, reply):
    github.intercept = lambda path: reply
    assert github.api in site.run("sync", exit_code=1).stderr
    assert not (site.root / "seeds/synced").exists()


def test_a_server_that_never_answers_times_out(site, github, monkeypatch):
    monkeypatch.setattr("pullbook.remote.api.TIMEOUT_SECONDS", 0.02)
    released = threading.Event()
    github.intercept = lambda path: released.wait() and HANG_UP
    errors = site.run("sync", exit_code=1).stderr
    released.set()
    assert "cannot be reached (timed out)" in errors


def test_a_server_that_is_down_is_reported_at_once(site, github, slept):
    github.close()
    assert "cannot be reached" in site.run("sync", exit_code=1).stderr
    assert slept == []
