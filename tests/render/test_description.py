import pytest
from selectolax.lexbor import LexborHTMLParser

from pullbook.render.description import LARGEST_HTML, describe, plain_text
from pullbook.render.description.sanitise import DEEPEST, safe_html
from tests.support import record


def shown(body, **facts):
    return LexborHTMLParser(describe(record(body=body, **facts), ()).prose or "")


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
        ),
        (),
    )
    for kept in ("Reads are cached", "Usage", "# Checklist"):
        assert kept in description.prose
    for folded in ("(issue)", "Screenshots", "Tests pass", "Be kind."):
        assert folded in description.boilerplate
        assert folded not in description.prose
    assert "Say why" not in description.prose + description.boilerplate


def test_sign_offs_and_addresses_stay_off_the_page():
    prose = describe(
        record(body="Ask bob@example.com about `x@self.weight`.\n\nSigned-off-by: Ada <ada@example.com>"), ()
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
    assert describe(record(body=body, title="Add a cache for reads"), ()).summary == summary


def test_the_rest_of_a_wrapped_subject_is_no_summary():
    title, body = (
        "Keep the old cache format readable for every client that was",
        "built before the pool came.",
    )
    assert describe(record(origin="history", title=title, body=body), ()).summary is None
    assert describe(record(origin="history", title="Keep the old format", body=body), ()).summary == body


def test_a_squashed_list_of_commits_has_no_summary():
    assert describe(record(origin="history", body="* try the other flag first\n\n* lint"), ()).summary is None


def test_a_huge_description_is_cut_and_says_so():
    prose = describe(record(body="#1 {" * 60_000), ()).prose
    assert len(prose.encode()) < LARGEST_HTML + 200
    assert "cut short" in prose


@pytest.mark.parametrize(
    ("body", "address"),
    [
        ("See https://example.com/a.", "https://example.com/a"),
        ("(https://example.com/a_(b))", "https://example.com/a_(b)"),
        ("[https://example.com/a]", "https://example.com/a"),
        ("Déjà https://example.com/pkg/__init__.py#L3, too", "https://example.com/pkg/__init__.py#L3"),
        ("**https://example.com/?a=1&copy=2**", "https://example.com/?a=1&copy=2"),
        ("|a|b|\n|-|-|\n|https://example.com/a|b|", "https://example.com/a"),
        ("https://example.com/:tada:/a", "https://example.com/:tada:/a"),
    ],
)
def test_a_bare_address_becomes_a_link(body, address):
    assert links(body) == {address: address}


def test_an_address_may_start_with_www():
    assert links("At www.example.com/_a_/b!") == {"www.example.com/_a_/b": "http://www.example.com/_a_/b"}


def test_code_and_link_labels_are_left_as_typed():
    text = "https://example.com/a :tada:"
    page = shown(f"`{text}` [https://example.com/a](https://example.com/b)\n\n```\n{text}\n{text}\n```")
    assert [node.text() for node in page.css("code")] == [text, f"{text}\n{text}\n"]
    assert [node.attributes["href"] for node in page.css("a")] == ["https://example.com/b"]


def test_only_known_names_become_emoji():
    assert shown("At 10:30:tada: :+1: :warning: a::z::c").body.text().strip() == "At 10:30🎉 👍 ⚠️ a::z::c"


def test_only_markdowns_own_newlines_become_breaks():
    page = shown("one\ntwo\n\n<p>three\nfour</p>")
    assert [len(paragraph.css("br")) for paragraph in page.css("p")] == [1, 0]


def test_columns_keep_their_alignment():
    page = shown("|a|b|c|\n|:-:|-:|-|\n|1|2|3|")
    assert [cell.attributes.get("align") for cell in page.css("td")] == ["center", "right", None]


def test_the_words_of_a_table_stay_apart():
    assert plain_text(describe(record(body="|a|b|\n|-|-|\n|c|d|"), ()).prose) == "a b c d"


def test_an_alert_ends_where_its_quotation_does():
    page = shown("> [!IMPORTANT]\n> > quoted\n>\n> inside\n\noutside")
    assert page.css_first(".admonition.info").text().split() == ["Important", "quoted", "inside"]


def test_footnotes_come_last_in_the_order_of_use():
    page = shown("[^b]: Bee[^c]\n\n[^a]: Ay\n\n[^c]: Sea\n\n[^d]: Unused\n\nOne[^a] two[^B]")
    assert page.body.text().split() == ["One1", "two2", "Ay", "↩", "Bee3", "↩", "Sea", "↩"]
    assert {a.attributes["href"] for a in page.css("a")} == {f"#{node.id}" for node in page.css("[id]")}


@pytest.mark.parametrize(
    ("mark", "tag"), [(">", "blockquote"), ("1. ", "ol"), ("<div>", "div div"), ("<kbd>", "kbd")]
)
def test_deep_nesting_is_flattened_and_keeps_its_text(mark, tag):
    page = shown(mark * 1000 + "deep")
    assert len(page.css(tag)) == DEEPEST
    assert page.body.text().strip() == "deep"


def test_a_bare_number_that_was_written_elsewhere_is_not_linked():
    prose = describe(record(body="See #7, GH-8 and octo/lib#9.", foreign_numbers=True), ()).prose
    assert [link.text() for link in LexborHTMLParser(prose).css("a")] == ["octo/lib#9"]


@pytest.mark.parametrize(
    "body",
    [
        'One "quoted" line\nand 1 > 0 & a\xa0gap  \nor &quot;two&quot; &lt;br /&gt;',
        "A return&#13;and a null&#0;",
        "* one\ntwo\n* `a\nb` and `c`\n\n1. **three\nfour**",
        "# Heading #\nText\n===\n- [ ] box\n\n| a |\n|---|\n| 1 |",
        "> [!NOTE]\n> one\n> two",
        "```\none\ntwo\n```\n\n    three\n    four",
        'A slash\\\nand [a link](/u "one\ntwo")',
    ],
)
def test_the_shortcuts_for_plain_text_change_nothing(body):
    # HTML and an address, in a block of their own, make it take every step.
    long_way = safe_html(f"{body}\n\n<!-- https://example.com -->")
    assert safe_html(body) == long_way
