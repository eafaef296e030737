import shutil
from urllib.parse import parse_qs, urlsplit

import pytest

from tests.remote.github import HANG_UP, Reply
from tests.remote.support import entries, files, follow, list_all, pages_asked

FOLDER = "seeds/synced/github.com/octo+app.pulls"
LIMITED = Reply(429, headers=(("Retry-After", "3000"),))


def limit_at_page(github, page):
    github.intercept = lambda path: LIMITED if path.endswith(f"&page={page}") else None


def test_every_pull_request_arrives_in_a_few_files_and_none_is_followed(site, github):
    numbers = list_all(site, github, 10)
    site.run("sync")
    assert sorted(entries(site)) == numbers
    assert not any(entry.followed for entry in entries(site).values())
    assert len(list((site.root / FOLDER).glob("0*.json"))) == 4


def test_a_later_run_reads_only_as_far_as_what_changed(site, github):
    list_all(site, github, 10)
    site.run("sync")
    assert pages_asked(github) == [1, 2, 3, 4]
    before = files(site.root / "seeds")
    site.run("sync")
    assert (pages_asked(github), files(site.root / "seeds")) == ([1], before)
    for number in (1, 101, 201, 301):
        github.pull(number, labels=[{"name": "bug"}])
    site.run("sync")
    assert pages_asked(github) == [1, 2]
    assert entries(site)[1].facts.labels == ("bug",)


def test_an_interrupted_listing_resumes_and_catches_what_changed_meanwhile(site, github):
    numbers = list_all(site, github, 10)
    limit_at_page(github, 3)
    assert "rate limit" in site.run("sync", exit_code=1).stderr
    assert len(entries(site)) == 6
    github.requests.clear()
    github.queue()
    github.pull(1, title="Moved to the front")
    site.run("sync")
    assert pages_asked(github) == [3, 4, 1]
    assert sorted(entries(site)) == numbers
    assert entries(site)[1].facts.title == "Moved to the front"


def span(path):
    """The positions in the listing that a request asks for."""
    query = parse_qs(urlsplit(path).query)
    size, page = int(query["per_page"][0]), int(query.get("page", [1])[0])
    return range((page - 1) * size, page * size)


def list_many(site, github, count):
    list_all(site, github, 0)
    github.page_size = 100
    for number in range(1, count + 1):
        github.pull(number)


@pytest.mark.parametrize("reply", [Reply(500, {"message": "Server Error"}), Reply(504, b"<html>"), HANG_UP])
@pytest.mark.parametrize(("slow", "served"), [(10, [25] * 10), (160, [100] + [25] * 10)])
def test_after_a_page_times_out_the_listing_is_read_in_smaller_ones(site, github, reply, slow, served):
    list_many(site, github, 230)
    github.intercept = lambda path: (
        reply if "/pulls?" in path and slow in span(path) and len(span(path)) > 25 else None
    )
    site.run("sync")
    assert [len(span(r.path)) for r in github.requests if "/pulls?" in r.path and r.status == 200] == served
    assert sorted(entries(site)) == list(range(1, 231))


@pytest.mark.parametrize("fails_once", [False, True])
@pytest.mark.parametrize("size", [3, 25, 50])
def test_each_link_is_followed_as_the_server_gave_it(site, github, size, fails_once):
    list_many(site, github, 130)
    github.page_size = size
    failures = iter([Reply(502)] if fails_once else [])
    github.intercept = lambda path: next(failures, None) if path.endswith("&page=2") else None
    site.run("sync")
    _, *linked = (span(r.path) for r in github.requests if "/pulls?" in r.path and r.status == 200)
    assert linked == [range(start, start + size) for start in range(size, 130, size)]
    assert len(entries(site)) == 130


def test_a_relative_link_is_followed(site, github):
    numbers = list_all(site, github, 3)
    first = Reply(200, [], (("Link", '<?state=all&sort=updated&direction=desc&after=x>; rel="next"'),))
    github.intercept = lambda path: first if path.endswith("per_page=100") else None
    site.run("sync")
    assert sorted(entries(site)) == numbers


def test_a_link_to_another_host_is_not_followed(site, github, elsewhere, token):
    list_all(site, github, 1)
    away = Reply(200, [], (("Link", f'<{elsewhere.api}/repositories/0/pulls?page=2>; rel="next"'),))
    github.intercept = lambda path: away if "/pulls" in path else None
    assert "pointed to another host" in site.run("sync", exit_code=1).stderr
    assert elsewhere.requests == []


def test_a_page_that_fails_at_every_size_is_an_error_and_is_resumed(site, github):
    list_many(site, github, 130)
    github.intercept = lambda path: Reply(502) if "/pulls?" in path and 107 in span(path) else None
    assert "octo/app: the server failed with 502" in site.run("sync", exit_code=1).stderr
    assert len(entries(site)) == 105
    github.queue()
    site.run("sync")
    assert len(entries(site)) == 130


def test_saved_pull_requests_and_a_listing_share_the_rate_limit(site, github):
    list_all(site, github, 30)
    follow(site, *range(2, 22), repo="acme/tool")
    for number in range(2, 22):
        github.pull(number, "acme/tool")
    allowed = iter(range(1, 7))
    github.intercept = lambda path: LIMITED if "/api/" in path and not next(allowed, None) else None
    assert "3 saved ones checked, 12 new or changed" in site.run("sync", exit_code=1).stdout


def test_a_saved_pull_request_costs_no_request_while_the_listing_shows_no_change(site, github):
    def asked_singly():
        github.requests.clear()
        assert "2 saved ones checked" in site.run("sync").stdout
        return [request.path.rpartition("/")[2] for request in github.requests if "/pulls/" in request.path]

    list_all(site, github, 10)
    follow(site, 1, 101)
    assert (asked_singly(), asked_singly()) == (["1", "101"], [])
    github.pull(101, merged_by={"login": "linus"})
    assert asked_singly() == ["101"]
    assert entries(site)[101].facts.merged_by == "linus"


def test_an_expired_link_restarts_the_listing(site, github):
    numbers = list_all(site, github, 10)
    limit_at_page(github, 3)
    site.run("sync", exit_code=1)
    expired = iter([Reply(422, {"message": "Bad cursor"})])
    github.intercept = lambda path: next(expired, None) if "page=3" in path else None
    site.run("sync")
    assert sorted(entries(site)) == numbers


def test_a_cursor_that_names_another_host_is_not_followed(site, github, elsewhere):
    numbers = list_all(site, github, 10)
    limit_at_page(github, 3)
    site.run("sync", exit_code=1)
    site.write(
        f"{FOLDER}/.cursor.json", site.read(f"{FOLDER}/.cursor.json").replace(github.url, elsewhere.url)
    )
    github.queue()
    site.run("sync")
    assert (sorted(entries(site)), elsewhere.requests) == (numbers, [])


def test_pages_that_link_in_a_circle_end_the_listing(site, github):
    list_all(site, github, 1)
    circle = Reply(200, [], (("Link", f'<{github.api}/repositories/0/pulls?page=2>; rel="next"'),))
    github.intercept = lambda path: circle if "/pulls" in path else None
    assert "in a circle" in site.run("sync", exit_code=1).stderr


@pytest.mark.parametrize(
    "harm",
    [
        pytest.param(lambda root: shutil.rmtree(root / ".cache"), id="no cache"),
        pytest.param(lambda root: shutil.rmtree(root / "seeds/synced"), id="no synced folder"),
        pytest.param(lambda root: (root / FOLDER / "000000.json").unlink(), id="lost file"),
        pytest.param(lambda root: (root / FOLDER / "000000.json").write_text("<<<<<<<"), id="damaged file"),
        pytest.param(lambda root: (root / FOLDER / ".cursor.json").unlink(), id="lost cursor"),
        pytest.param(
            lambda root: (root / FOLDER / ".cursor.json").write_bytes(b"\xff["), id="damaged cursor"
        ),
    ],
)
def test_whatever_is_lost_the_next_run_restores(site, github, harm):
    list_all(site, github, 10)
    follow(site, 1)
    site.run("sync")
    before = files(site.root / "seeds")
    harm(site.root)
    site.run("sync")
    assert files(site.root / "seeds") == before


def test_a_file_replaced_by_an_older_one_is_noticed(site, github):
    list_all(site, github, 10)
    site.run("sync")
    older = site.read(f"{FOLDER}/000000.json")
    for number in (1, 301, 401, 501, 601):
        github.pull(number, title="Newer")
    site.run("sync")
    site.write(f"{FOLDER}/000000.json", older)
    assert "listed again" in site.run("sync").stderr
    assert entries(site)[1].facts.title == "Newer"


def test_since_limits_the_listing_and_an_earlier_one_extends_it(site, github):
    numbers = list_all(site, github, 10, since="2026-03-01")
    for number in numbers[:5]:
        github.pull(number, updated_at="2026-02-01T00:00:00Z")
    site.run("sync")
    assert (sorted(entries(site)), pages_asked(github)) == (numbers[5:], [1, 2])
    site.configure({"history": [{"repo": "octo/app", "api": True}]})
    site.run("sync")
    assert sorted(entries(site)) == numbers


def test_a_listing_does_not_erase_the_merger_of_a_saved_pull_request(site, github):
    list_all(site, github, 1)
    follow(site, 1)
    site.run("sync")
    assert entries(site)[1].facts.merged_by == "grace"


def test_a_repository_that_turns_public_is_published(site, github, token):
    numbers = list_all(site, github, 10)
    github.repository(private=True)
    site.run("sync")
    assert entries(site, for_site=True) == {}
    github.repository(private=False)
    site.run("sync")
    assert sorted(entries(site, for_site=True)) == numbers
    assert len(list((site.root / FOLDER).glob("0*.json"))) == 4


def test_a_renamed_repository_is_listed_under_the_name_that_its_history_has(site, github):
    list_all(site, github, 4)
    github.rename("octo/app", "acme/tool")
    assert "this is now acme/tool" in site.run("sync").stderr
    assert {entry["repo"] for entry in site.entries()} == {"octo/app"}


def test_a_listing_that_the_settings_no_longer_ask_for_is_kept_and_reported(site, github):
    numbers = list_all(site, github, 4)
    site.run("sync")
    site.configure()
    assert f"{FOLDER}: no history has `api: true`" in site.run("sync").stderr
    assert sorted(entries(site)) == numbers
