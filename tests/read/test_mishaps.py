"""Pages and notes that were quoted, typed over or misplaced."""

import json
import re

import pytest

from pullbook.assemble.kinds.template import ticked_kinds
from pullbook.model import Key, Note
from pullbook.progress import silent
from pullbook.read.folder import is_seed, read_seeds
from tests.read.samples import CLIPPED, COPIED, TEXTS, only, read
from tests.support import pull

GH = "title:\tAdd a cache\nstate:\tOPEN\nauthor:\tmona\nnumber:\t7\n--\nIt is faster.\n"
CLIP = "source: https://github.com/octo/app/pull/7\n\n# Add a cache - #7\n\nMerged\n\n## Conversation\n"
TITLED = "---\ntitle: Add a cache by mona · Pull Request #7 · octo/app\n---\n## Conversation\n"


@pytest.mark.parametrize("page", [CLIP, TITLED])
@pytest.mark.parametrize("typed", ["Waiting on #7", "PR #7", "After #99"])
def test_words_typed_above_a_clipping_are_not_its_title(page, typed):
    record = only(f"{typed}\n\n{page}")
    assert (record.title, record.repo, record.number) == ("Add a cache", "octo/app", 7)


@pytest.mark.parametrize("words", ["We deployed to prod on Mar 1, 2026", "All checks have passed"])
def test_a_description_gives_no_deployments_or_checks(words):
    record = only(COPIED.replace("were slow.", f"were slow.\n{words}"))
    assert (record.deployments, record.checks_summary, record.commit) == (None, None, "1a2b3c4")


@pytest.mark.parametrize("layout", ["{}\nThanks.\n", "Context:\n{}\nAll reactions\n"])
def test_a_description_cannot_merge_a_page_with_no_badge(layout):
    words = layout.format("bob merged commit abc1234 into main Mar 1, 2026")
    assert only(f"{TITLED}mona commented Feb 27, 2026\n{words}").state is None


@pytest.mark.parametrize("title", ["Security", "Settings", "Edit", "Code"])
def test_a_title_may_be_the_name_of_a_tab(title):
    assert only(COPIED.replace("Cache the index", title)).title == title


@pytest.mark.parametrize(("page", "prefix"), [(COPIED, "> "), (GH, "> > "), (GH, "    ")])
def test_quoting_and_indenting_make_no_difference(page, prefix):
    assert only("".join(prefix + line for line in page.splitlines(keepends=True))) == only(page)


def test_coloured_json_is_read():
    plain = json.dumps([pull(42, "Cache")])
    assert only(plain.replace("{", "\x1b[1;38m{\x1b[m")) == only(plain)


def test_issues_that_gh_lists_are_not_pull_requests():
    assert "no pull request" in read('[{"number": 1, "title": "Slow", "stateReason": ""}]').problem


@pytest.mark.parametrize("fault", ["auther: mona", "kind: big", "title: a: b", "title: Revert #7"])
def test_a_faulty_note_still_keeps_its_entry_back(fault):
    reading = read(f"---\npr: octo/app#42\n{fault}\nhide: true\nprivate: yes\n---\nWords.", "a.note.md")
    key = Key.of("github.com", "octo/app", 42)
    assert reading.notes == (Note(pr=key, hide=True, corrections={"private": True}),)
    assert reading.problem


def test_only_real_clutter_is_passed_over(tmp_path):
    seeds = [".NET fix.txt", "a.html", "saved_files/p.txt"]
    clutter = ["._a.html", ".#a.txt", "x/.cursor.json", "a_files/p.txt", "b_files/p.txt", "b_files/s.css"]
    for name in seeds + clutter:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(COPIED, encoding="utf-8")
    assert [reading.path for reading in read_seeds(tmp_path, silent)] == seeds
    assert [name for name in seeds + clutter if is_seed(tmp_path / name, tmp_path)] == seeds


@pytest.mark.parametrize("style", ["## {}", "**{}**"])
@pytest.mark.parametrize(
    ("answer", "kinds"),
    [
        ("- [x] Yes\n- [ ] No", ["breaking"]),
        ("- [ ] Yes\n- [x] No", []),
        ("- [x] No\n## Is it tested?\n- [x] Yes", []),
    ],
)
def test_a_template_may_ask_whether_a_change_breaks(style, answer, kinds):
    question = style.format("Does this PR introduce a breaking change?")
    assert list(ticked_kinds(f"{question}\n\n{answer}")) == kinds


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("https://github.com/acme/oven/pull/1\nacme/oven#2\n", "a list of 2 pull requests' addresses"),
        ("- acme/oven#2\n- [x](https://github.com/acme/oven/pull/1)\n", "a list of 2 pull requests'"),
        ("acme/oven#2\n", "Run `pullbook add https://github.com/acme/oven/pull/2`"),
        ("number;author;title\n5;ines;Warm it\n", "a table"),
        ('"url","state"\n"https://github.com/acme/oven/pull/5","OPEN"\n', "a table"),
        ("5\tWarm it\tplate\tOPEN\t2026-01-05\n", "a table"),
        ("---\npr: acme/oven#5\n---\nOurs.", "a note, but its name"),
        ("https://code.test/acme/oven/-/merge_requests/5\n", "from GitLab"),
    ],
)
def test_a_refusal_says_what_the_text_is(text, cause):
    assert cause in read(text).problem


@pytest.mark.parametrize(
    "tabs",
    ["Code\nPull requests", "Code\nPackages\nAgents 3\nIssues", "Code Wiki Actions", "Pull requests 2\nCode"],
)
@pytest.mark.parametrize("name", ["octo\n/\napp", "octo\napp"])
def test_the_repository_is_found_whichever_tabs_it_has(name, tabs):
    page = COPIED.replace("octo\napp\nType / to search\nCode\nIssues\nPull requests", f"{name}\n{tabs}")
    assert only(page).repo == "octo/app"


@pytest.mark.parametrize("menu", ["Navigation Menu\n", ""])
@pytest.mark.parametrize("below", ["Type / to search\n", "Repository navigation\n", ""])
@pytest.mark.parametrize(
    "banner", ["GitHub Enterprise\nUsers managed by Octo\n", "Octo\nCI/CD is down today\n"]
)
def test_banners_may_stand_above_the_repository(menu, banner, below):
    page = COPIED.replace("Navigation Menu\n", menu + banner).replace("Type / to search\n", below)
    assert only(page) == only(COPIED)


@pytest.mark.parametrize(
    ("top", "repo"), [("Sign in\nEnterprise\nPricing\n", None), ("octo\n/\napp\nFork\nStar\n", "octo/app")]
)
def test_other_words_above_the_tabs_are_no_repository(top, repo):
    assert only(COPIED.replace("octo\napp\nType / to search\n", top).replace("octo:", "")).repo == repo


@pytest.mark.parametrize("layout", TEXTS)
@pytest.mark.parametrize("full", ["Hugo de Böt", "Böt, Hugo (he/him)", "Hugo (Ops) Bot", "雨果"])
def test_people_may_be_shown_by_their_full_names(layout, full):
    page = TEXTS[layout]
    for login, name in (("mona", "Mona Lisa"), ("hubot", full)):
        page = re.sub(rf"(?m)(?<![@/(]){login}(?=[ \]]|$)(?! ·)", f"{name} ({login})", page)
    assert only(page) == only(TEXTS[layout])


def test_a_converters_leftovers_are_not_part_of_a_page():
    page = (
        CLIPPED.replace("(#issue-1)\n", "(#issue-1)\n&bull;\nedited\nLoading\n")
        .replace("slow. |\n", "slow. |\n</option></form>\n")
        .replace("[bug](/octo/app/labels/bug)", "[\nbug\n](</octo/app/issues?q=is:open label:bug>)")
    )
    assert only(page) == only(CLIPPED)
