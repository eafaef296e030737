import pytest
from selectolax.lexbor import LexborHTMLParser

from pullbook.render.description import LARGEST_HTML, describe
from tests.support import record


def shown(body, **facts):
    return LexborHTMLParser(describe(record(body=body, **facts)).prose or "")


def links(body, **facts):
    return {node.text(): node.attributes.get("href") for node in shown(body, **facts).css("a")}


def test_githubs_markdown_renders_as_on_github():
    page = shown(
        "Do:\n- one\n  - two\n- [x] three :tada:\n\n| a |\n|---|\n| 1 |\n\n> [!CAUTION]\n> Hot\n\n"
        "<details><summary>Log</summary>\n\n```c\nx\n\ny\n```\n</details>\n\n# Big\nline\nbreak ~~gone~~"
    )
    assert page.css_first("li li").text() == "two"
    assert page.css("li")[-1].text() == "☑ three 🎉"
    assert page.css_first("td").text() == "1"
    assert "Hot" in page.css_first(".admonition.danger").text()
    assert page.css_first("details code.language-c").text() == "x\n\ny\n"
    assert [node.tag for node in page.css("h1, h3, br, del")] == ["h3", "br", "del"]


def test_angle_brackets_that_are_not_html_keep_their_text():
    text = "A map<string> of Tensor<B> in <module> ends here."
    assert shown(text).body.text().strip() == text


def test_references_and_mentions_become_links_outside_code():
    assert links("#7, o/lib#8, @ada, https://github.com/octo/app/pull/9, `#10`, x@w.T, a&#35;b") == {
        "#7": "https://github.com/octo/app/issues/7",
        "o/lib#8": "https://github.com/o/lib/issues/8",
        "@ada": "https://github.com/ada",
        "#9": "https://github.com/octo/app/pull/9",
        "x@w.T": None,
    }


def test_a_number_is_not_linked_without_a_repository():
    assert links("See #7 and [the guide](guide.md)", repo=None) == {"the guide": None}


def test_images_become_links_and_relative_links_lead_to_github():
    assert links("![Plot](https://example.com/p.png) [guide](/octo/app/wiki)") == {
        "Image: Plot": "https://example.com/p.png",
        "guide": "https://github.com/octo/app/wiki",
    }


def test_template_text_is_folded_away_but_not_lost():
    description = describe(
        record(
            body="# Description\n<!-- Say why.\n# Not a heading -->\nReads are cached between runs.\n\n"
            "Fixes # (issue)\n## Screenshots\nN/A\n## Usage\n### Shell\n```\n# Checklist\n```\n"
            "## Checklist:\n- [ ] Tests pass\n### For reviewers\nBe kind.\n"
        )
    )
    for kept in ("Reads are cached", "Usage", "# Checklist"):
        assert kept in description.prose
    for folded in ("(issue)", "Screenshots", "Tests pass", "Be kind."):
        assert folded in description.boilerplate
        assert folded not in description.prose
    assert "Say why" not in description.prose + description.boilerplate


def test_sign_offs_and_addresses_stay_off_the_page():
    prose = describe(
        record(body="Ask bob@example.com about `x@self.weight`.\n\nSigned-off-by: Ada <ada@example.com>")
    ).prose
    assert "example.com" not in prose
    assert "Signed" not in prose
    assert "x@self.weight" in prose


def test_code_that_looks_like_an_address_is_kept():
    text = shown("Run `ssh root@node.local`:\n```\ny = q@k.mT  # ada@example.com\n```").body.text()
    assert "ssh root@node.local" in text
    assert "y = q@k.mT  # (address removed)" in text


@pytest.mark.parametrize(
    ("body", "summary"),
    [
        (
            "## Why\nReads were slow, e.g. on `a. b` disks. Now less so.",
            "Reads were slow, e.g. on `a. b` disks.",
        ),
        ("Fixes #12\n\n- Keep the file open between reads\n- More", "Keep the file open between reads"),
        (
            "Stack from [ghstack](https://x.test):\n* __->__ #1\n\nThe cache is now shared.",
            "The cache is now shared.",
        ),
        ("缓存现在可以在多次运行之间共享。其他不变。", "缓存现在可以在多次运行之间共享。"),
        ("Please describe the changes here.\n\nFixes # (issue)", None),
        ("- [x] Bug fix that breaks nothing", None),
        ("> Somebody else once said this.", None),
        ("Add a cache for reads.", None),
    ],
)
def test_the_summary_is_the_first_real_sentence(body, summary):
    assert describe(record(body=body, title="Add a cache for reads")).summary == summary


def test_a_squashed_list_of_commits_has_no_summary():
    assert describe(record(origin="history", body="* try the other flag first\n\n* lint")).summary is None


def test_a_huge_description_is_cut_and_says_so():
    prose = describe(record(body="#1 {" * 60_000)).prose
    assert len(prose.encode()) < LARGEST_HTML + 200
    assert "cut short" in prose
