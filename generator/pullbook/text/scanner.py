"""Which parts of a description its author wrote, as opposed to quoted, struck out or was given to fill in."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Literal, get_args

from pyromark import Markdown, Options

PARSER = Markdown(
    options=Options.ENABLE_FOOTNOTES
    | Options.ENABLE_GFM
    | Options.ENABLE_STRIKETHROUGH
    | Options.ENABLE_TABLES
    | Options.ENABLE_TASKLISTS
)

Aside = Literal["code block", "code span", "comment", "indented", "preformatted", "quotation", "struck"]
_Span = tuple[int, int, Aside]

# Comments hold a template's examples. Code, quotations and <details> hold other people's release notes.
NOT_OWN: Mapping[Aside, str] = {aside: "" for aside in get_args(Aside) if aside != "code span"}

# Text with none of an aside's marks does not need parsing.
_MARKS: Mapping[Aside, tuple[str, ...]] = {
    "code block": ("```", "~~~"),
    "code span": ("`", "<"),
    "comment": ("<!--",),
    "indented": ("    ", "\t"),
    "preformatted": ("<",),
    "quotation": (">", "<"),
    "struck": ("~",),
}
_TAGS: Mapping[bytes, Aside] = {
    b"blockquote": "quotation", b"code": "code span", b"details": "quotation", b"pre": "preformatted",
}  # fmt: skip
_COMMENT_OR_TAG = re.compile(rb"<!--.*?(?:-->|\Z)|<(/?)(%s)(?:\s[^<>]*)?>" % b"|".join(_TAGS), re.I | re.S)
_LINE = re.compile(rb".+")


def replace_asides(markdown: str, replacements: Mapping[Aside, str]) -> str:
    """Put its replacement on each line of the given kinds of aside. Every line keeps its number."""
    if not any(mark in markdown for aside in replacements for mark in _MARKS[aside]):
        return markdown
    source = markdown.encode()  # the parser's offsets count bytes
    pieces: list[bytes] = []
    done = 0
    for start, end, aside in _sorted_asides(markdown):
        if aside in replacements and end > done:
            replaced = _LINE.sub(replacements[aside].encode(), source[max(start, done) : end])
            pieces += (source[done:start], replaced)
            done = end
    return b"".join([*pieces, source[done:]]).decode()


@lru_cache(maxsize=8)  # one description is asked several questions in a row
def _sorted_asides(markdown: str) -> list[_Span]:
    return sorted(_asides(markdown))


def _asides(markdown: str) -> Iterator[_Span]:
    source = markdown.encode()
    opened: dict[bytes, list[int]] = {name: [] for name in _TAGS}
    for event, span in PARSER.events_with_range(markdown, merge_text=True):
        start, end = span["start"], span["end"]
        match event:
            case {"Start": {"CodeBlock": style}}:
                yield start, end, "indented" if style == "Indented" else "code block"
            case {"Code": _}:
                yield start, end, "code span"
            case {"Start": {"BlockQuote": _}}:
                yield start, end, "quotation"
            case {"Start": "Strikethrough"}:
                yield start, end, "struck"
            case {"Start": "HtmlBlock"} | {"InlineHtml": _}:
                yield from _in_html(_COMMENT_OR_TAG.finditer(source, start, end), opened)
    yield from ((starts[0], len(source), _TAGS[name]) for name, starts in opened.items() if starts)


def _in_html(tags: Iterator[re.Match[bytes]], opened: dict[bytes, list[int]]) -> Iterator[_Span]:
    for tag in tags:
        if not (name := (tag[2] or b"").lower()):
            yield tag.start(), tag.end(), "comment"
        elif not tag[1]:
            opened[name].append(tag.start())
        elif opened[name]:
            yield opened[name].pop(), tag.end(), _TAGS[name]
