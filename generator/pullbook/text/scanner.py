"""Which parts of a description its author wrote, as opposed to quoted, struck out or was given to fill in."""

import re
from collections.abc import Container, Iterator, Mapping
from functools import lru_cache
from typing import Any, Literal, get_args

from pyromark import Markdown, Options

PARSER = Markdown(
    options=Options.ENABLE_FOOTNOTES
    | Options.ENABLE_GFM
    | Options.ENABLE_STRIKETHROUGH
    | Options.ENABLE_TABLES
    | Options.ENABLE_TASKLISTS
)

Aside = Literal[
    "alert mark", "code block", "code lines", "code span", "comment", "indented", "preformatted", "quotation",
    "struck",
]  # fmt: skip
_Span = tuple[int, int, Aside]

# Comments hold a template's examples. Code, quotations and <details> hold other people's release notes.
# An alert's text is the author's own, and so is a code span unless it runs over several lines.
NOT_OWN: Mapping[Aside, str] = {aside: "" for aside in get_args(Aside) if aside != "code span"}

# Text with none of an aside's marks does not need parsing.
_MARKS: Mapping[Aside, tuple[str, ...]] = {
    "alert mark": ("[!",),
    "code block": ("```", "~~~"),
    "code lines": ("`", "<"),
    "code span": ("`", "<"),
    "comment": ("<!--",),
    "indented": ("    ", "\t"),
    "preformatted": ("<",),
    "quotation": (">", "<"),
    "struck": ("~", "<"),
}
_TAGS: Mapping[bytes, Aside] = {
    b"blockquote": "quotation", b"code": "code span", b"details": "quotation", b"pre": "preformatted",
    b"del": "struck", b"s": "struck", b"strike": "struck",
}  # fmt: skip
_ASIDE_PARTS = frozenset({"BlockQuote", "Code", "CodeBlock", "HtmlBlock", "InlineHtml", "Strikethrough"})
_COMMENT_OR_TAG = re.compile(rb"<!--.*?(?:-->|\Z)|<(/?)(%s)(?:\s[^<>]*)?>" % b"|".join(_TAGS), re.I | re.S)
_LINE = re.compile(rb".+")
_ALERT_MARK = re.compile(rb"\A.*|^[ \t]*+> ?", re.MULTILINE)  # "> [!WARNING]", and each later line's "> "
# How GitHub and git begin the message of a squash that lists the commits it joined
_COMMIT_LIST = re.compile(
    r"\* .*\n\n(?:.*\n)*?\* |Squashed commit of the following:|(?:# )?This is a combination of \d+ commits"
)


def is_commit_list(body: str) -> bool:
    """Whether a description is only a squash's list of commits, which nobody wrote as a whole."""
    return _COMMIT_LIST.match(body) is not None


def parsed_parts(markdown: str, names: Container[str]) -> Iterator[tuple[str, object, int, int]]:
    """Yield the name, detail, start and end of the parser's elements that have the given names, in order.

    Offsets count bytes. Events are taken apart by hand, since `match` takes ten times as long on mappings.
    """
    event: Any
    for event, span in PARSER.events_with_range(markdown, merge_text=True):
        # "SoftBreak", {"Text": "a"}, {"Start": "Item"}, {"Start": {"CodeBlock": "Indented"}}, {"End": "Item"}
        part = event.get("Start", event) if type(event) is dict else event
        if type(part) is str:
            if part in names:
                yield part, None, span["start"], span["end"]
        else:
            (name,) = part
            if name in names:
                yield name, part[name], span["start"], span["end"]


def replace_asides(markdown: str, replacements: Mapping[Aside, str]) -> str:
    """Put its replacement on each line of the given kinds of aside. Every line keeps its number."""
    if not any(mark in markdown for aside in replacements for mark in _MARKS[aside]):
        return markdown
    source = markdown.encode()  # the parser's offsets count bytes
    parts: list[bytes] = []
    done = 0
    for start, end, aside in _sorted_asides(markdown):
        if aside in replacements and end > done:
            replaced = _LINE.sub(replacements[aside].encode(), source[max(start, done) : end])
            parts += (source[done:start], replaced)
            done = end
    return b"".join([*parts, source[done:]]).decode()


def closed_asides(markdown: str, *kinds: Aside) -> list[range]:
    """List where the given kinds of aside are, in characters. One that is never closed is left out."""
    if not any(mark in markdown for aside in kinds for mark in _MARKS[aside]):
        return []
    source = markdown.encode()
    found: list[range] = []
    done = 0
    for start, end, aside in sorted(_asides(f"{markdown}\n\n.")):  # what is left open takes in the dot
        if aside in kinds and done <= start and end <= len(source) + 1:
            first = (found[-1].stop if found else 0) + len(source[done:start].decode())
            found.append(range(first, first + len(source[start:end].decode())))
            done = end
    return found


@lru_cache(maxsize=8)  # one description is asked several questions in a row
def _sorted_asides(markdown: str) -> list[_Span]:
    return sorted(_asides(markdown))


def _asides(markdown: str) -> Iterator[_Span]:
    source = markdown.encode()
    opened: dict[bytes, list[int]] = {name: [] for name in _TAGS}
    inline: set[int] = set()
    for name, detail, start, end in parsed_parts(markdown, _ASIDE_PARTS):
        if name == "Code":
            yield _span(source, start, end, "code span")
        elif name == "CodeBlock":
            yield start, end, "indented" if detail == "Indented" else "code block"
        elif name == "Strikethrough":
            yield start, end, "struck"
        elif name == "BlockQuote" and detail is None:
            yield start, end, "quotation"
        elif name == "BlockQuote":
            marks = _ALERT_MARK.finditer(source[start:end])
            yield from ((start + mark.start(), start + mark.end(), "alert mark") for mark in marks)
        else:
            if name == "InlineHtml":
                inline.add(start)
            yield from _in_html(source, start, end, opened)
    # A block that was cut short runs to the end. A tag that a sentence only names opens nothing.
    for tag, starts in opened.items():
        blocks = [start for start in starts if start not in inline]
        yield from (_span(source, start, len(source), _TAGS[tag]) for start in blocks[:1])


def _in_html(source: bytes, start: int, end: int, opened: dict[bytes, list[int]]) -> Iterator[_Span]:
    for tag in _COMMENT_OR_TAG.finditer(source, start, end):
        if not (name := (tag[2] or b"").lower()):
            yield tag.start(), tag.end(), "comment"
        elif not tag[1]:
            opened[name].append(tag.start())
        elif opened[name]:
            yield _span(source, opened[name].pop(), tag.end(), _TAGS[name])


def _span(source: bytes, start: int, end: int, aside: Aside) -> _Span:
    return start, end, "code lines" if aside == "code span" and source.find(b"\n", start, end) > 0 else aside
