from pathlib import Path

import pytest

from pullbook.model import Check, Deployments
from pullbook.progress import silent
from pullbook.read.folder import read_seeds
from tests.read.samples import (
    COPIED,
    FACTS,
    NODE_PER_LINE,
    RUN_TOGETHER,
    TEXTS,
    assert_facts,
    facts,
    only,
    read,
)

OPEN = "Cache the index #42\nOpen\nmona wants to merge 1 commit into main from cache\n"


@pytest.mark.parametrize("layout", TEXTS)
def test_every_layout_gives_the_same_facts(layout):
    assert_facts(TEXTS[layout], **FACTS)
    assert read(TEXTS[layout]).warnings == ()


def test_the_projects_own_seeds_are_read():
    readings = read_seeds(Path(__file__).parents[2] / "seeds", silent)
    pulls = {record.number: record for reading in readings for record in reading.records}
    assert (pulls[6].repo, pulls[6].fork_of, pulls[6].state) == (
        "Chao1Han/pytorch",
        "pytorch/pytorch",
        "open",
    )
    assert facts(pulls[2376], ["author", "merged_by", "commit", "checks_commit", "checks"]) == {
        "author": None,
        "merged_by": "ksivaman",
        "commit": None,
        "checks_commit": "0a29da8",
        "checks": (Check("DCO / DCO", "succeeded"),),
    }
    assert (pulls[37].repo, pulls[37].head, pulls[37].body) == (None, "pr/welan/nccl", None)
    assert pulls[37].deployments == (Deployments("release-base-images", 29, 19),)
    assert pulls[37].checks_summary == "2 of 3 checks passed"
    assert (pulls[2167].state, pulls[2167].date) == ("closed", None)


@pytest.mark.parametrize("badge", ["Open", "Draft", "Closed"])
def test_the_badge_decides_the_state_of_one_that_wants_to_merge(badge):
    assert_facts(OPEN.replace("Open", badge), state=badge.lower(), author="mona", merged_by=None)


def test_wanting_to_merge_is_not_a_state():
    reading = read(OPEN.replace("Open\n", "") + "Conversation\nAnother #7\nMerged\n")
    assert reading.records[0].state is None
    assert "does not show whether" in reading.warnings[0]


@pytest.mark.parametrize(
    "title",
    ["Revert #7", "Open", "[fix](planner) Join in order", "Use __init__ and **kwargs", "- merged by x"],
)
def test_a_title_is_kept_as_typed(title):
    assert_facts(OPEN.replace("Cache the index", title), title=title, number=42, state="open")


def test_a_title_split_at_its_code_spans_is_joined():
    assert_facts(
        NODE_PER_LINE.replace("Cache the index", "Cache\nindex\n, at last"), title="Cache index, at last"
    )


@pytest.mark.parametrize("typed", ["My notes on #7", "https://github.com/other/thing/pull/7", "Read this!\n"])
def test_lines_typed_above_the_page_change_nothing(typed):
    assert_facts(f"{typed}\n{OPEN}", title="Cache the index", number=42, repo=None)


def test_an_address_typed_above_the_page_gives_its_host_and_repository():
    assert_facts(f"https://git.example.com/octo/app/pull/42\n{OPEN}", host="git.example.com", repo="octo/app")


def test_the_conversation_cannot_change_what_the_header_says():
    quoted = "Other by eve · Pull Request #42 · eve/app\nMerged\neve merged 9 commits into a from b\n"
    page = f"{OPEN}Conversation\nmona commented Mar 2, 2026\n{quoted}eve merged commit 1234567 into a now\n"
    assert_facts(page, repo=None, state="open", commits=1, merged_by=None, commit=None)


@pytest.mark.parametrize(
    ("printed", "day"),
    [
        ("on 2 Mar 2026", "2026-03-02"),
        ("March 2nd, 2026", "2026-03-02"),
        ("2026/03/02", "2026-03-02"),
        ("25.03.2026", "2026-03-25"),
        ("02/03/2026", None),
        ("Feb 30, 2026", None),
        ("2 days ago", None),
        ("on Mar 2", None),
    ],
)
def test_a_day_is_known_only_when_it_is_certain(printed, day):
    assert_facts(f"T #1\nMerged\nmona merged 1 commit into main from x {printed}\n", merged_at=day, head="x")


def test_the_menu_for_changing_the_base_is_passed_over():
    menu = "main\nbase: main\nSome commits from the old base may be removed from the timeline\nfrom cache"
    assert_facts(OPEN.replace("main from cache", menu), base="main", head="cache")


@pytest.mark.parametrize("refs", ["from", "octo:main from\nCache the index #42", "main from\nConversation"])
def test_dropped_links_leave_the_head_unknown(refs):
    assert_facts(OPEN.replace("main from cache", refs), head=None)


def test_a_reply_is_not_taken_for_a_dropped_description():
    page = COPIED.replace(
        "@mona\nContributor\nmona commented on Feb 27, 2026", "Some commit\neve commented now"
    )
    assert_facts(page, author=None, body=None)


def test_a_first_comment_is_a_reply_if_someone_else_has_the_authors_badge():
    page = COPIED.replace("Reviewers", "Contributor Author\neve commented now\nThanks.\nReviewers")
    assert_facts(page, author=None, body=None)


def test_the_menu_and_editor_of_someone_signed_in_are_left_out():
    comment = "Sorry, something went wrong.\nQuote reply\nSearches were slow.\nWrite Preview\nBold"
    page = COPIED.replace("Searches were slow.", comment).replace("#42", "#42Edit title\nCode")
    assert_facts(page, **FACTS)


def test_a_review_comment_on_the_files_tab_is_not_the_description():
    page = COPIED.replace("Conversation\n@mona", "File filter\n@@ -1 +1 @@\n@mona")
    assert_facts(page, author=None, body=None)


def test_a_description_ends_before_a_lone_commit():
    rest = "Conversation\nmona commented now\nThis added the beta label.\nAdd a cache\nVerified\n1a2b3c4\n"
    assert_facts(OPEN + rest, body="This added the beta label.")


def test_a_description_that_an_extractor_moved_to_the_end_is_found():
    page = "# T - #1\n\nMerged\n\n## Conversation\n\nA commit\n\nPlease check back later.\n\n## Why\nSpeed."
    assert_facts(page, state="merged", body="## Why\nSpeed.")


def test_a_bot_is_spelled_as_the_api_spells_it():
    assert_facts(COPIED.replace("mona commented", "mona bot commented"), author="mona[bot]")


def test_labels_that_cannot_be_told_apart_are_unknown():
    assert_facts(RUN_TOGETHER.replace("bug Something isn't working perf", "needs review"), labels=None)


def test_a_labels_description_is_not_taken_for_a_label():
    assert_facts(COPIED.replace("bug\n", "bug\nSomething isn't working\n"), labels=("bug", "perf"))
    assert_facts(COPIED.replace("perf\n", "perf\nMakes it all faster\n"), labels=None)


def test_the_merged_label_counts_even_among_labels_that_run_together():
    sidebar = "Assignees\nLabels\nciflow/trunk Run trunk jobs Merged\nProjects\n"
    record = only(f"pytorch / pytorch Public\n{OPEN.replace('Open', 'Closed')}{sidebar}")
    assert (record.state, record.labels) == ("merged", None)
    assert "label Merged" in record.state_reason


def test_a_private_repository_is_marked():
    assert_facts(RUN_TOGETHER.replace("Public", "Private"), private=True)


def test_a_merge_queue_names_no_merger():
    page = "T #1\nMerged\nMerged via the queue into main with commit 1a2b3c4 Mar 2, 2026\n"
    assert_facts(page, commit="1a2b3c4", base="main", merged_at="2026-03-02", merged_by=None)


def test_the_layout_of_2013_has_its_title_in_the_description():
    page = (
        "Merged\nhubot merged 1 commit into octo:master from mona:x 7 days ago\n20 #42\nDiscussion\n"
        "mona opened this pull request July 25, 2013\nCache it\nNo milestone\nWhy not.\n2 participants\n"
    )
    assert_facts(page, number=42, title="Cache it", author="mona", body="Why not.")


def test_a_page_that_stops_early_is_read_with_a_warning():
    assert "cut off" in read(COPIED.partition("Reviewers")[0]).warnings[0]


def test_gh_output_in_a_file():
    output = (
        "$ gh pr view 42\ntitle:\tCache: the index\nstate:\tDRAFT\nauthor:\tapp/renovate\nlabels:\ta b, c\n"
        "reviewers:\thubot (Approved)\nnumber:\t42\nurl:\thttps://github.com/octo/app/pull/42\n--\nstate:\tx\n"
    )
    expected = {"title": "Cache: the index", "state": "draft", "author": "renovate[bot]", "repo": "octo/app"}
    assert_facts(output, **expected, labels=("a b", "c"), reviewers=("hubot",), body="state:\tx")


def test_gh_output_on_a_terminal_names_the_author_even_when_merged():
    output = (
        "Cache it octo/app#42\n\x1b[35mMerged\x1b[0m • mona wants to merge 3 commits into main from x • now\n"
        "Labels: bug\n\n  Slow.\n\nView this pull request on GitHub: https://github.com/octo/app/pull/42\n"
    )
    assert_facts(output, state="merged", author="mona", merged_by=None, labels=("bug",), body="Slow.")


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("Slow #2\nOpen\nmona opened this issue Mar 2, 2026\nFix it #3\nMerged\n", "an issue"),
        ("title:\tSlow\nstate:\tOPEN\ncomments:\t0\nnumber:\t2\n--\n", "an issue"),
        ("Pull requests: octo/app\nFix it #3\nMerged\n", "a list of pull requests"),
        ("Commit 1a2b3c4\nFix it (#3)\n", "a commit"),
        ("Sign in to GitHub\nPassword\n", "a sign-in page"),
        ("diff --git a/x b/x\n", "a patch"),
        ("https://github.com/octo/app/pull/42", "pullbook add https://github.com/octo/app/pull/42"),
        ("Shopping list #2\nOpen\n", "shows no pull request"),
    ],
)
def test_other_text_is_refused_by_name(text, named):
    reading = read(text)
    assert not reading.records
    assert named in reading.problem
