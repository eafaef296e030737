import base64
import json
import quopri

import pytest

from pullbook.model import Check
from tests.read.samples import CLASSIC_HEADER, FACTS, REACT_HEADER, assert_facts, html_page, only, read

EXACT = FACTS | {
    "commit": "1a2b3c4d5e",
    "merged_at": "2026-03-02T23:30:00Z",
    "created_at": "2026-02-27T08:00:00Z",
    "head_repo": "mona/app",
    "checks_summary": "2 checks passed",
    "origin": "html",
}
CLOSED_HEADER = CLASSIC_HEADER.replace("Merged", "Closed").replace("merged 3", "wants to merge 3")


@pytest.mark.parametrize("header", [CLASSIC_HEADER, REACT_HEADER], ids=["classic", "react"])
def test_each_header_gives_the_same_facts(header):
    assert_facts(html_page(header), **EXACT)


def test_the_markup_of_2013():
    page = """<html><title>Cache it by mona · Pull Request #42 · octo/app · GitHub</title>
    <meta name="hostname" content="fe1.rs.github.com"><div class="pull-head">
    <span class="state-indicator">Open</span> <a href="/mona">mona</a> wants to merge 1 commit into
    <span class="commit-ref">octo:master</span> from <span class="commit-ref">mona:x</span></div></html>"""
    assert_facts(page, host="github.com", state="open", base="master", head="x", body=None)


def test_unknown_markup_is_read_as_text():
    header = "<h1>Cache the index #42</h1><b>Draft</b><p>mona wants to merge 2 commits into main from x</p>"
    assert_facts(html_page(header), state="draft", commits=2, base="main", head="x")


@pytest.mark.parametrize(("number", "state"), [(42, "draft"), (7, None)])
def test_embedded_data_is_used_only_if_it_is_about_this_pull_request(number, state):
    data = {"payload": {"pullRequestsLayoutRoute": {"pullRequest": {"number": number, "state": "DRAFT"}}}}
    script = f'<script data-target="react-app.embeddedData">{json.dumps(data)}</script>'
    assert_facts(f"<html><title>T · Pull Request #42 · octo/app</title>{script}</html>", state=state)


def test_a_title_may_end_in_by():
    page = html_page(
        CLASSIC_HEADER.replace("Cache the index", "Sort by name"),
        title="Sort by name · Pull Request #42 · o/a",
    )
    assert_facts(page, title="Sort by name", author="mona")


def test_a_private_fork_on_an_enterprise_host_saved_while_signed_in():
    tags = {
        "hostname": "git.example.com",
        "user-login": "me",
        "octolytics-dimension-repository_public": "false",
        "octolytics-dimension-repository_parent_nwo": "up/app",
    }
    page = html_page(head="".join(f'<meta name="{name}" content="{value}">' for name, value in tags.items()))
    assert_facts(page, host="git.example.com", private=True, fork_of="up/app")
    assert read(page).signed_in
    assert not read(html_page()).signed_in


def test_a_bot_is_known_by_its_link():
    assert_facts(html_page().replace('href="/mona"', 'href="/apps/mona"'), author="mona[bot]")


@pytest.mark.parametrize(("labels", "state"), [(["Merged"], "merged"), (["Merged", "Reverted"], "closed")])
def test_pytorchs_merged_label(labels, state):
    page = html_page(CLOSED_HEADER, title="T by a · Pull Request #42 · pytorch/pytorch", labels=labels)
    assert_facts(page, state=state, merged_by=None, merged_at=None)


def test_a_checks_tab():
    tab = """<a class="selected" href="/octo/app/pull/42/checks">Checks</a><code>9f8e7d6</code>
    <b>Select commit</b><h2>lint / ruff</h2><span>failed</span> <relative-time>Mar 2, 2026</relative-time>"""
    assert_facts(
        html_page(CLASSIC_HEADER + tab), checks=(Check("lint / ruff", "failed"),), checks_commit="9f8e7d6"
    )


@pytest.mark.parametrize(
    ("markup", "markdown"),
    [
        ("<p><em>No description provided.</em></p>", None),
        ("<p>one<br>\ntwo</p>", "one\ntwo"),
        ("<p>a_b _c_ 2*3 vector&lt;int&gt;</p>", r"a_b \_c\_ 2\*3 vector\<int>"),
        ("<p># not a heading<br>\n1. nor a list</p>", "\\# not a heading\n1\\. nor a list"),
        (
            '<div class="highlight highlight-source-python"><pre>a = 1\n\nb_ = 2</pre></div>',
            "```python\na = 1\n\nb_ = 2\n```",
        ),
        ('<pre lang="text"><code>```\n</code></pre>', "````text\n```\n````"),
        (
            '<ul><li><input type="checkbox" checked> a</li><li><input type="checkbox"> b</li></ul>',
            "- [x] a\n- [ ] b",
        ),
        (
            "<table><tr><th>a</th></tr><tr><td><code>x|y</code></td></tr></table>",
            "| a |\n| --- |\n| `x\\|y` |",
        ),
        (
            "<details><summary>Log</summary><p>a</p></details>",
            "<details>\n<summary>Log</summary>\n\na\n\n</details>",
        ),
        (
            '<div class="markdown-alert markdown-alert-tip">'
            '<p class="markdown-alert-title">Tip</p><p>a</p></div>',
            "> [!TIP]\n> a",
        ),
        ('<a class="issue-link" href="https://github.com/octo/app/issues/7">Its title #7</a>', "#7"),
        ('<a class="issue-link" href="/up/lib/pull/7">up#7</a>', "up/lib#7"),
        ('<a class="user-mention" href="/a_b">@a_b</a> <img class="emoji" alt=":shipit:">', "@a_b :shipit:"),
        (
            '<a href="/octo/app/wiki">wiki</a> <a href="javascript:x()">x</a>',
            "[wiki](https://github.com/octo/app/wiki) x",
        ),
        (
            '<a target="_blank" href="https://x.test/a.png?jwt=s"><img alt="a" src="p_files/a.png"></a>',
            "![a](https://x.test/a.png)",
        ),
    ],
)
def test_a_description_becomes_the_markdown_that_it_came_from(markup, markdown):
    assert only(html_page(body=markup)).body == markdown


def test_a_description_too_deep_to_convert_keeps_its_words():
    assert only(html_page(body="<blockquote>" * 900 + "deep" + "</blockquote>" * 900)).body == "deep"


@pytest.mark.parametrize(
    ("name", "encode"), [("quoted-printable", quopri.encodestring), ("base64", base64.encodebytes)]
)
def test_mhtml(name, encode):
    archive = (
        'From: <Saved by Blink>\r\nContent-Type: multipart/related;\r\n\tboundary="b"\r\n\r\n--b\r\n'
        f"Content-Type: text/html\r\nContent-Transfer-Encoding: {name}\r\n"
        "Content-Location: https://git.example.com/octo/app/pull/42\r\n\r\n"
    )
    assert_facts(
        archive.encode() + encode(html_page().encode()) + b"\r\n--b--", **EXACT, host="git.example.com"
    )


def test_a_cut_off_page_is_read_with_a_warning():
    reading = read(html_page().partition('<a data-name="perf"')[0])
    assert (reading.records[0].state, reading.records[0].labels) == ("merged", None)
    assert "cut off" in reading.warnings[0]


@pytest.mark.parametrize(
    ("title", "named"),
    [
        ("Slow · Issue #2 · octo/app · GitHub", "issue #2"),
        ("Pull requests · octo/app", "a list of pull requests"),
        ("Fix it (#42) · octo/app@1a2b3c4 · GitHub", "commit 1a2b3c4"),
        ("Sign in to GitHub · GitHub", "a sign-in page"),
        ("Page not found · GitHub", "404"),
        ("Soup recipes", 'a page titled "Soup recipes"'),
    ],
)
def test_other_pages_are_refused_by_name(title, named):
    assert named in read(f"<html><head><title>{title}</title></head></html>").problem


def test_endless_nesting_is_refused():
    assert "nested more than 2,000 deep" in read("<html>" + "<div>" * 200_000).problem


@pytest.mark.parametrize(("depth", "is_refused"), [(2_000, False), (2_001, True)])
def test_the_limit_on_nesting_is_exact(depth, is_refused):
    inner = depth - 2  # under <html> and <body>
    page = html_page().replace("<main>", "<span>" * inner + "</span>" * inner + "<main>")
    assert bool(read(page).problem) == is_refused


def test_only_tags_that_stay_open_count_as_nesting():
    wide = "<SPAN>a</span><br><li>" * 3_000
    assert not read(html_page().replace("<main>", f"{wide}<main>")).problem
    assert "nested more than" in read("<html>" + "</b><div>" * 3_000).problem


def test_a_window_title_may_give_the_authors_full_name():
    page = html_page(title="Cache the index by Mona Lisa (mona) · Pull Request #42 · octo/app")
    assert_facts(page, title="Cache the index", author="mona")
