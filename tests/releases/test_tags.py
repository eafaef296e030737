"""Tags as projects write them: which are releases, their order, and what each is compared with."""

from datetime import datetime

import pytest

from pullbook.problems import UsageError
from pullbook.releases.order import by_version, latest
from pullbook.releases.refs import tag_for
from pullbook.releases.tags import choose_releases
from tests.history.support import history_of, landings
from tests.repositories import ADA, GitRepository, git

FINAL = """v2.11 1.4.0 v15 core_v0.16.0 v2.27.3-1 llvmorg-17.0.1 release/3.1 app@1.2.3 v0.6.1.post1 V4.2-0.5
    v1.7.0-aws v3.1.0+b17 @octo/ui@1.0.0 sdk/metric/v1.2.0 go1.21.0 curl-8_5_0 2024-01-15 5.2.Final app-12
    3.3a OpenSSL_1_1_1b @octo/dev-server@1.0.0 @octo/next@2.0.0 @octo/test-utils@1.0.0"""
EARLY = """v1.6rc1 v2.0.0-rc.1 v1.0-beta v3.13.0a1 1.0.dev0 nightly-2.1 v2.0.0.beta1 v1.7.0rc1-aws 4.0.0.M2
    4.0c1 4.0.0.CR2 v5.0-experimental 6.0-ea v7.0-unstable.1"""
NO_VERSION = """ciflow/trunk/12 ciflow/v1.2 b4021 debian/63.0-1 v1.0-test before-v2.0 v1.2-14-g1a2b3c4
    stable loss-v1"""


@pytest.fixture
def repo(tmp_path):
    return GitRepository(tmp_path / "app.git")


def tagged(repo, *tags, on=None):
    """One commit for each tag."""
    for tag in tags:
        repo.commit(f"Work for {tag}", on)
        repo.tag(tag, on)
    return repo


def repository(repo, **settings):
    return history_of(repo.path, **settings).repository


def previous(repo):
    found = repository(repo)
    return {release.tag: before for release, before in zip(found.releases, found.previous, strict=True)}


def test_by_default_only_final_versions_are_releases():
    dates = dict.fromkeys(f"{FINAL} {EARLY} {NO_VERSION}".split(), "2026-01-01")
    choice = choose_releases(dates, "octo/app", None)
    assert choice.releases == FINAL.split()
    assert choice.passed_over == sorted(NO_VERSION.split())


def test_tags_that_name_no_version_are_counted_and_a_pattern_takes_them(repo):
    tagged(repo, "v1.0", "build-7", "build-8")
    assert repository(repo).passed_over == 2
    assert landings(repo)["Work for v1.0"].releases == ("v1.0",)
    assert landings(repo, tags="^(v|build)")["Work for v1.0"].releases == ("v1.0", "build-7", "build-8")
    assert repository(tagged(repo, "v1.1")).passed_over == 0


def test_tags_of_which_none_names_a_version_get_a_notice(repo):
    (problem,) = history_of(tagged(repo, "build-7").path).problems
    assert "none of its tags, such as 'build-7'" in problem.message


def test_a_pattern_that_takes_no_tag_gets_a_notice(repo):
    (problem,) = history_of(tagged(repo, "v1.0").path, tags="^build").problems
    assert "none of its tags, such as 'v1.0'" in problem.message


@pytest.mark.parametrize(
    "tags", ["v3.1.0-gpu v3.1.1-gpu", "v3.1.0+b4 v3.2.0+os.1", "@o/ui@3.0.0 @o/ui@3.1.0"]
)
def test_a_suffix_a_build_or_a_scope_is_a_release(repo, tags):
    first, second = tags.split()
    tagged(repo, "v2.0.0", first, second)
    is_of_its_family = not first.startswith("@")
    assert previous(repo) == {"v2.0.0": None, first: "v2.0.0" if is_of_its_family else None, second: first}


def test_a_suffix_used_once_beside_its_plain_tag_is_passed_over(repo):
    assert repository(tagged(repo, "v1.4.0", "v1.4.0-trial")).passed_over == 1


def test_a_number_after_a_hyphen_is_a_pre_release_only_before_its_plain_tag(repo):
    tagged(repo, "v3.0.0", "v4.0.0-0", "v4.0.0-1", "v4.0.0", "v4.0.0-2", "v4.1.0-1")
    assert previous(repo) == {
        "v3.0.0": None,
        "v4.0.0": "v3.0.0",
        "v4.0.0-2": "v4.0.0",
        "v4.1.0-1": "v4.0.0-2",
    }


def test_a_change_that_only_a_pre_release_has_names_it(repo):
    tagged(repo, "v1.0rc1", "v1.0", "v2.0.0.beta1", "v2.0.0.beta2")
    found = landings(repo)
    waiting = found["Work for v2.0.0.beta1"]
    assert (waiting.releases, waiting.prereleases) == ((), ("v2.0.0.beta1", "v2.0.0.beta2"))
    assert found["Work for v1.0rc1"].releases == ("v1.0",)
    assert latest(repository(repo)).tag == "v1.0"


def test_a_pick_onto_a_release_candidate_counts(repo):
    tagged(repo, "v1.0").branch("next")
    repo.pick(repo.commit("Mend a leak (#1)"), "next")
    repo.tag("v1.1rc1", "next")
    assert landings(repo)[1].prereleases == ("v1.1rc1",)


def test_the_latest_is_the_highest_final_release_and_follows_its_ancestor(repo):
    tagged(repo, "v63.0").branch("stable")
    tagged(repo, "v63.1", on="stable")
    tagged(repo, "v64.0", "v65.0-rc1")
    tagged(repo, "v63.2", on="stable")
    found = repository(repo, tags="^v")
    assert latest(found).tag == "v64.0"
    assert [(r.tag, r.line) for r in by_version(found)][:4] == [
        ("v63.0", "v63"),
        ("v63.1", "v63"),
        ("v63.2", "v63"),
        ("v64.0", "v64"),
    ]
    assert previous(repo) == {"v63.0": None, "v63.1": "v63.0", "v64.0": "v63.0", "v63.2": "v63.1"}


@pytest.mark.parametrize(
    "tags",
    [
        "2025.4.0 2026.1.0 1.0.0 1.1.0",
        "v4.5 25.04.0 25.10.0 app-26.01.5",
        "v22.1 v23.2 v24.1 v1.0.0 v1.1.0",
        "1.22.0 24.8.0 25.1.0 1.34.0 1.35.0",
    ],
)
@pytest.mark.parametrize("on_branches", [False, True])
def test_a_move_between_calendar_and_semantic_versions_keeps_its_order(repo, tags, on_branches):
    names = tags.split()
    for name in names:
        repo.commit("Work")
        repo.branch("release")
        tagged(repo, name, on="release" if on_branches else None)
    assert list(previous(repo).values()) == [None, *names[:-1]]
    assert latest(repository(repo)).tag == names[-1]


@pytest.mark.parametrize("tags", ["v2.0.0 v2.10 v2.2.0 v2.3.0", "v2.2.0 v2.3.0 v0.2.4 v2.5.0"])
def test_a_mistyped_tag_stands_where_its_commit_does(repo, tags):
    names = tags.split()
    tagged(repo, names[0]).branch("stable")
    tagged(tagged(repo, *names[1:]), patch := f"{names[0][:-1]}1", on="stable")
    assert [release.tag for release in by_version(repository(repo))] == [names[0], patch, *names[1:]]
    assert latest(repository(repo)).tag == names[-1]


def test_a_tag_that_repeats_a_version_in_another_spelling_is_not_named_but_can_be_run(repo):
    tagged(repo, "core_r0.8.0", "core_v0.8.0", "core_r0.9.0", "core_v0.9.0", "core_v0.10.0")
    assert previous(repo)["core_v0.9.0"] == "core_v0.8.0"
    assert landings(repo)["Work for core_r0.9.0"].first_in_family == "core_v0.9.0"
    assert latest(repository(repo), beside="core_r0.8.0").tag == "core_v0.10.0"


@pytest.mark.parametrize("tags", ["v1.0.0 v2.0.0 v1.0.1", "v1.0.0 v2.0.0 v1.1.0"])
def test_an_old_line_that_took_in_a_newer_release_stays_below_it(repo, tags):
    assert latest(repository(tagged(repo, *tags.split()))).tag == "v2.0.0"


def test_a_release_is_compared_within_its_family(repo):
    tagged(repo, "api-1.0", "cli-1.0", "api-2.0", "cli-1.1", "api-2.1")
    assert previous(repo) == {
        "api-1.0": None,
        "cli-1.0": None,
        "api-2.0": "api-1.0",
        "cli-1.1": "cli-1.0",
        "api-2.1": "api-2.0",
    }
    assert tag_for("latest", repository(repo), beside="cli-1.0") == "cli-1.1"
    assert tag_for("1.0", repository(repo), beside="cli-1.1") == "cli-1.0"
    with pytest.raises(UsageError, match=r"api-1\.0 and cli-1\.0 are different commits"):
        tag_for("1.0", repository(repo))


def annotate(repo, tag, commit, day):
    seconds = int(datetime.fromisoformat(f"{day}T00:00:00+00:00").timestamp())
    body = f"object {commit}\ntype commit\ntag {tag}\ntagger {ADA} {seconds} +0000\n\nA release\n"
    repo.git("update-ref", f"refs/tags/{tag}", git(repo.path, "mktag", stdin=body.encode()))


def test_an_annotated_tag_has_its_own_date(repo):
    annotate(tagged(repo, "v1.0"), "v1.1", repo.commit("Work"), "2026-02-01")
    assert [release.date[:10] for release in repository(repo).releases] == ["2026-01-01", "2026-02-01"]


def test_a_tag_that_was_added_after_the_next_release_has_its_commits_date(repo):
    annotate(repo, "v1.0", repo.commit("Work"), "2026-09-01")
    tagged(repo, "v1.1")
    assert [release.date[:10] for release in repository(repo).releases] == ["2026-01-01", "2026-01-02"]


def test_the_first_release_is_the_first_to_be_tagged_whatever_its_commits_date(repo):
    tagged(repo, "v63.0").branch("stable")
    fix = repo.commit("Mend a leak (#1)")
    annotate(repo, "v64.0", fix, "2026-01-08")
    annotate(repo, "v63.1", repo.pick(fix, "stable"), "2026-01-06")
    assert landings(repo)[1].releases == ("v63.1", "v64.0")


@pytest.mark.parametrize(
    ("typed", "tag"),
    [
        ("2.11", "core_v2.11"),
        ("2.11.0", "core_v2.11"),
        ("v2.11.1", "core_v2.11.1"),
        ("CORE_V2.11", "core_v2.11"),
        ("2.11.1+cu128", "core_v2.11.1"),
        ("2.12.0rc1", "core_v2.12.0-rc1"),
        ("latest", "core_v2.11.1"),
        ("2.1", None),
        ("2.12", None),
        ("other_v2.11", None),
    ],
)
def test_a_version_is_found_as_people_type_it_and_never_by_the_nearest(repo, typed, tag):
    tagged(repo, "core_v2.10", "core_v2.11", "core_v2.11.1", "core_v2.12.0-rc1")
    assert tag_for(typed, repository(repo)) == tag


@pytest.mark.parametrize(
    ("tags", "highest"),
    [
        ("v1.0.0 v1.1.0 helm-chart-0.1.0", "v1.1.0"),
        ("v1.0.0 v1.1.0 core_v1.2.0", "core_v1.2.0"),
        ("v1.1.0 v20240105 v2.0.0 v2.1.0", "v2.1.0"),
        ("v0.4.0 v0.5.0 editor-v1.0.0", "v0.5.0"),
        ("chart-0.1 v1.0 chart-0.2 v1.1 chart-0.3 chart-0.4", "v1.1"),
        ("v2.0.0 v2.10 v2.1.0 v2.2.0", "v2.2.0"),
        ("v1.0.0 v1.0.1 v1.2 v1.0.3", "v1.0.3"),
        ("3.3 3.3a 3.3b", "3.3b"),
    ],
)
def test_a_stray_tag_is_not_the_latest_but_a_new_name_is(repo, tags, highest):
    assert latest(repository(tagged(repo, *tags.split()))).tag == highest


def test_a_tag_that_moves_with_each_release_is_not_one(repo):
    tagged(repo, "v1.0.0", "v1.2.0").tag("v1")
    tagged(repo, "v2", "v2.1")
    assert [release.tag for release in repository(repo).releases] == ["v1.0.0", "v1.2.0", "v2", "v2.1"]
