from typing import get_args

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pullbook.assemble.links.stated import prose_lines
from pullbook.text.scanner import NOT_OWN, Aside, closed_asides, replace_asides

NAMED = {aside: f"({aside})" for aside in get_args(Aside)}


@pytest.mark.parametrize(
    ("markdown", "replaced"),
    [
        ("é `a` <code>b</code> ~~c~~ <!-- d -->", "é (code span) (code span) (struck) (comment)"),
        ("~~~\n```\n~~~\nmine", "(code block)\n(code block)\n(code block)\nmine"),
        ("<PRE class='log'>a</PRE> mine", "(preformatted) mine"),
        ("> `a`\nb\n\nmine", "(quotation)\n(quotation)\n\nmine"),
        ("<details><details>a</details>b</details>mine", "(quotation)mine"),
        ("mine\n<details>\n\nnever closed", "mine\n(quotation)\n\n(quotation)"),
        ("<!-- <pre>\n\n``` -->\nmine", "(comment)\n\n(comment)\nmine"),
        ("Mind `a <details>` and `<!--`, mine", "Mind (code span) and (code span), mine"),
        ("- one\n\n    mine\n\nLog:\n\n    a", "- one\n\n    mine\n\nLog:\n\n    (indented)"),
        ("Wrap it in <pre> or <details>.\n\nmine", "Wrap it in <pre> or <details>.\n\nmine"),
        ("<del>\na\n</del> <s>b</s> mine", "(struck)\n(struck)\n(struck) (struck) mine"),
        ("`a\nb` <code>c\nd</code> mine", "(code lines)\n(code lines) (code lines)\n(code lines) mine"),
        ("> [!NOTE]\n> mine\n> > a", "(alert mark)\n(alert mark)mine\n(alert mark)(quotation)"),
        ("a > b, ~5 s, </pre> <present>", "a > b, ~5 s, </pre> <present>"),
    ],
)
def test_each_aside_is_found_and_nothing_else(markdown, replaced):
    assert replace_asides(markdown, NAMED) == replaced


def test_only_the_asides_that_are_asked_for_are_replaced():
    assert replace_asides("> a <!-- b --> `c`", {"comment": ""}) == "> a  `c`"
    assert replace_asides("`a` <!-- b -->", NOT_OWN) == "`a` "


def test_only_closed_asides_are_located():
    text = "é\n~~~\né\n~~~\né\n```\nopen\n"
    assert [text[block.start : block.stop] for block in closed_asides(text, "code block")] == ["~~~\né\n~~~"]


def test_a_bots_indented_sentence_is_still_prose():
    assert prose_lines("Hello,\n\n    cherry picked #7")[-1] == "    cherry picked #7"


PIECES = [
    *"\n\n\n\t`>é~",
    "- ",
    "    ",
    "```",
    "~~",
    "<!--",
    "-->",
    "<pre>",
    "</pre>",
    "<details>",
    "</details>",
]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_every_line_keeps_its_number(markdown):
    assert replace_asides(markdown, NAMED).count("\n") == markdown.count("\n")
