"""`upgrade`, `show --in` and the filters on paths, asked of a repository with files."""

import json

import pyromark
import pytest
from playwright.sync_api import expect

from tests.browsing import also_served
from tests.repositories import GitRepository
from tests.support import Site, pull


def code(name):
    return "".join(f"{name}_{line} = load({line!r})\n" for line in "abcdefgh")


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    """v1.1 and v2.1 took one of #5's two commits. #7 is in a release candidate, and #8 is on dev."""
    repo = GitRepository(tmp_path_factory.mktemp("app") / "app.git")
    repo.commit("Start", files={"core/pool.py": code("pool")})
    repo.tag("v1.0")
    repo.branch("one")
    repo.ids = {"log": repo.commit("[io] Add a <b>log</b> for *all* (#2)", files={"io/log.py": code("log")})}
    repo.tag("v2.0")
    repo.branch("two")
    files = [{"core/pool.py": code("safe_pool")}, {"core/queue.py": code("queue")}]
    repo.ids["fix"], *_ = repo.merge_pull(
        5, "Pool work", "Fix a deadlock in the pool", "Add a queue", files=files
    )
    repo.branch("dev")
    repo.commit("Add a timer (#6)", files={"io/timer.py": code("timer")})
    repo.tag("v3.0")
    for branch, tag in (("one", "v1.1"), ("two", "v2.1")):
        repo.ids[branch] = repo.pick(repo.ids["fix"], branch)
        repo.tag(tag, branch)
    repo.commit("Mend the old installer (#9)", "one", files={"install.sh": code("install")})
    repo.tag("v1.2", "one")
    repo.commit("Add many parts (#7)", files={f"parts/{n}.py": code(f"p{n}") for n in range(20)})
    repo.tag("v4.0rc1")
    repo.commit("[dev] Time things (#8)", "dev", files={"io/timer.py": code("timer")})
    return repo


@pytest.fixture
def site(app, tmp_path):
    return site_of(app, tmp_path)


def site_of(app, folder, **settings):
    history = {"repo": "octo/app", "git": str(app.path), "branches": ["main", "dev"], **settings}
    return Site(folder / "site", history=[history])


def moved(site, *arguments):
    (span,) = json.loads(site.run("upgrade", *arguments, "--format", "json").stdout)
    return span | {side: [e["number"] or e["title"] for e in span[side]] for side in ("gained", "lost")}


@pytest.mark.parametrize(
    ("old", "new", "gained", "lost"),
    [
        ("1.0", "1.1", ["Fix a deadlock in the pool"], []),
        ("1.1", "2.1", [2], []),
        ("v1.2", "latest", [6, 5, 2], [9]),
        ("v3", "2.1", [], [6, 5]),
        ("3.0", "4.0rc1", [7], []),
        ("3.0", "main", [7], []),
        ("one", "two", [2], [9]),
    ],
)
def test_a_move_in_either_direction_lists_each_change_once(site, old, new, gained, lost):
    span = moved(site, "app", "--from", old, "--to", new)
    assert (span["gained"], span["lost"]) == (gained, lost)


@pytest.mark.parametrize(
    "spelling", ["{id:.9}", "2.0.0+{id:.9}", "2.1.dev3+g{id:.9}.d20260101", "v1.0-1-g{id:.9}"]
)
def test_a_commit_can_be_the_start(site, app, spelling):
    span = moved(site, "--from", spelling.format(id=app.ids["log"]), "--to", "3.0")
    assert (span["gained"], span["from_commit"], span["to"]) == ([6, 5], app.ids["log"], "v3.0")
    assert span["to_commit"] == app.git("rev-parse", "v3.0")


def test_the_defaults_are_the_pin_and_the_latest_release(app, tmp_path):
    span = moved(site_of(app, tmp_path, pin="2.1"))
    assert (span["repo"], span["from"], span["to"], span["gained"]) == ("octo/app", "v2.1", "v3.0", [6, 5])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((), "Give --from, or set `pin`"),
        (("--from", "v2.7"), "v2.7: no such release, branch or commit. Did you mean v2.1?"),
        (("--from", "2.0+deadbeef"), "2.0+deadbeef: no such"),
        (("--from", "--output=x"), "--output=x: no such"),
        (("ap", "--from", "2.0"), "ap: no entry belongs to this"),
    ],
)
def test_what_names_nothing_is_an_error(site, arguments, message):
    assert message in site.run("upgrade", *arguments, exit_code=2).stderr


def test_markdown_reads_as_plain_text_and_stays_text(site):
    text = site.run("upgrade", "--from", "1.2", "--format", "markdown").stdout
    assert "- [io] Add a &lt;b>log&lt;/b> for \\*all\\* ([#2](https://github.com/octo/app/pull/2)" in text
    assert "[io] Add a &lt;b&gt;log&lt;/b&gt; for *all* (" in pyromark.html(text)
    assert "v1.2 has part of this change (1 of 2 commits)" in text
    assert "You gain 3 pull requests, and lose 1 pull request." in text


def test_a_list_says_when_files_were_not_read(app, tmp_path):
    def said(**settings):
        return (
            "by messages alone" in site_of(app, tmp_path, **settings).run("upgrade", "--from", "1.2").stdout
        )

    assert (said(), said(contents=False)) == (False, True)


def test_a_move_within_one_family_names_its_tags(tmp_path):
    repo = GitRepository(tmp_path / "app.git")
    for tags in (("api-1.0", "cli-1.0"), ("api-2.0", "cli-2.0")):
        repo.commit(f"Work (#{tags[0][4]})")
        for tag in tags:
            repo.tag(tag)
    site = Site(tmp_path / "site", history=[{"repo": "octo/app", "git": str(repo.path)}])
    assert [entry["first_release"] for entry in site.entries("--from", "cli-1.0", "--to", "2.0")] == [
        "cli-2.0"
    ]
    site.run("generate")
    assert "api-" not in site.read("docs/changelog/octo-app/release-octo.app--cli-2.0.md")


@pytest.mark.parametrize(
    ("change", "place", "code", "answer"),
    [
        ("5", "3.0", 0, "v3.0 has octo/app#5."),
        ("5", "any", 0, "v3.0 has octo/app#5."),
        ("5", "latest", 0, "v3.0 has octo/app#5."),
        ("5", "v1.1", 3, "v1.1 has part of this change (1 of 2 commits)"),
        ("6", "two", 3, "two does not have octo/app#6."),
        ("7", "any", 3, "No final release has octo/app#7. It is in v4.0rc1."),
        ("8", "any", 0, "v3.0 has the work of octo/app#8."),
        ("20", "any", 3, "No final release has octo/app#20."),
        ("5", "v9", 1, "v9: no such release"),
        ("55", "any", 1, "55: no entry has this"),
    ],
)
def test_a_script_can_tell_not_yet_from_a_typo(site, change, place, code, answer):
    site.seed(pull(20, "Add a cache", state="OPEN"))
    assert answer in site.run("show", change, "--in", place, "--exit-code", exit_code=code).stderr
    site.run("show", change, "--in", place, exit_code=min(code, 1))


def test_any_commit_leads_to_its_entry(site, app):
    assert site.run("show", app.ids["fix"][:8]).stdout.startswith("octo/app#5 ")
    assert "v1.1, v2.1 and v1.2 have part of this change (1 of 2 commits)." in site.run("show", "5").stdout
    assert site.run("show", app.ids["two"][:8]).stdout.startswith(f"octo/app@{app.ids['one'][:7]} ")
    assert "In no final release; first in v4.0rc1." in site.run("show", "7").stdout


@pytest.mark.parametrize(
    ("filters", "numbers"),
    [
        (("--path", "io"), [8, 6, 2]),
        (("--path", "core/q*.py", "--path", "*.sh"), [9, 5]),
        (("--watched",), [2]),
        (("--grep", "ADD A QUEUE"), [5]),
        (("--component", "IO", "--grep", "log"), [2]),
    ],
)
def test_log_filters_by_path_text_and_component(app, tmp_path, filters, numbers):
    site = site_of(app, tmp_path, watch=["io/log.*"])
    assert [entry["number"] for entry in site.entries(*filters)] == numbers


def test_a_filter_on_paths_counts_what_it_cannot_judge(site):
    site.seed(pull(20, "Add a cache", state="OPEN"))
    assert "1 entry left out, since their paths are unknown" in site.run("log", "--path", "io").stderr
    assert "List them under a history's `watch`" in site.run("log", "--watched", exit_code=2).stderr


@pytest.fixture(scope="module")
def built(app, tmp_path_factory):
    site = site_of(app, tmp_path_factory.mktemp("built"))
    site.run("build", "--strict")
    return site.root / "site"


@also_served
def test_a_copys_address_leads_to_the_one_row(visit, built, app):
    page = visit(built, f"changelog/octo-app/commit-{app.ids['two'][:12]}-octo.app.html")
    expect(page.locator("h1")).to_have_text("Fix a deadlock in the pool")
    expect(page.locator(".pb-timeline")).to_contain_text("Cherry-picked on the branch of v2.1")
    feed = (built / "changelog/feed.xml").read_text("utf-8")
    assert (feed.count("<title>Fix a deadlock in the pool"), "Time things" in feed) == (1, False)


def test_an_entry_lists_its_files_and_folds_a_long_list(visit, built):
    expect(visit(built, "changelog/octo-app/5-octo.app.html").locator(".pb-files li")).to_have_text(
        ["core/pool.py", "core/queue.py"]
    )
    page = visit(built, "changelog/octo-app/7-octo.app.html")
    expect(page.get_by_text("parts/19.py")).to_be_hidden()
    page.get_by_text("20 files").click()
    expect(page.get_by_text("parts/19.py")).to_be_visible()


def test_unreleased_keeps_branches_apart_and_says_what_shipped(visit, built):
    page = visit(built, "changelog/octo-app/unreleased-octo.app.html")
    assert [heading.partition(":")[0] for heading in page.locator(".pb-page h2").all_inner_texts()] == [
        "What breaks",
        "On main",
        "On dev",
    ]
    expect(page.locator(".pb-rows li", has_text="Time things")).to_contain_text(
        "the same work shipped in v3.0 as #6"
    )


def test_the_upgrade_view_takes_versions_and_says_how_much_a_release_has(visit, built):
    page = visit(built, "changelog/upgrade.html?from=1.1&to=latest")
    expect(page.locator(".pb-outcome")).to_have_text(
        "From v1.1 to v3.0 you gain 3 pull requests, and lose nothing."
    )
    expect(page.locator(".pb-result", has_text="Pool work")).to_contain_text(
        "v1.1 has part of this change (1 of 2 commits)"
    )
