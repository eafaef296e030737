"""Undoes what pasting does to a page: quoting it, or running it into the next one."""

import re
from collections.abc import Iterator

from pullbook.read.text.summary import SUMMARY

_UNQUOTED_LINE = re.compile(r"^(?![ \t]*+(?:>|$))", re.MULTILINE)
_QUOTE_MARK = re.compile(r"^[ \t]*+> ?", re.MULTILINE)
_DEEPEST_QUOTE = 5

_GH_FIELDS = r"title:[ \t].{0,300}\n++ *+state:[ \t]++[A-Z]++\s++author:"
_GH_TERMINAL = r"^.{1,400}#[0-9]+ *\n *(?:Open|Draft|Merged|Closed) • "
_ADDRESS = r"[\"']?https://\S{1,300}/pull/[0-9]"
# What a page has once, at its top.
_HEADER = re.compile(
    rf"(?i:{SUMMARY.pattern})|{_GH_FIELDS}|^#{{0,3}} ?Conversation *$|· Pull Request #[0-9]+ · \S+</title>",
    re.MULTILINE,
)
# A file may lack its last line end, so most of these can start in the middle of a line.
_PAGE_START = re.compile(
    r"(?i:\[?skip to content(?= *$|\]\()|^skip to content\b|<!doctype html)"
    rf"|{_GH_FIELDS}|{_GH_TERMINAL}"
    rf"|---\n(?:\w+:.*\n){{0,12}}?\w+: {_ADDRESS}|(?:source|url|URL Source): {_ADDRESS}",
    re.MULTILINE,
)
# A copy that starts at the title: "Add a cache #7", the badge and summary, then the tabs.
_BARE_START = re.compile(
    r"^.{1,300}\n?#(?P<number>[0-9]+) *\n\s*+(?:Open|Draft|Merged|Closed)\s++"
    r".{0,100}?\n?(?:wants to merge|merged) [0-9]+ commit"
    r"[\s\S]{1,500}?Conversation[\s\S]{1,100}?Files changed",
    re.MULTILINE,
)
_NUMBER = re.compile(r"#\s?([0-9]+)")


def without_quoting(text: str) -> str:
    """Mail and chat put `> ` before every line."""
    for _ in range(_DEEPEST_QUOTE):
        if _UNQUOTED_LINE.search(text):
            break
        text = _QUOTE_MARK.sub("", text)
    return text


def first_page(text: str) -> str:
    """Pages pasted one after another must not lend each other their labels and events."""
    second = min(_later_starts(text), default=None)
    return text if second is None else text[:second] + "\n"


def _later_starts(text: str) -> Iterator[int]:
    header = _HEADER.search(text)
    if not header:
        return
    start = _PAGE_START.search(text, header.end())
    if start and _HEADER.search(text, start.start()) and not _is_in_code(text, start.start()):
        yield start.start()
    # A page's sticky header looks the same, but repeats the page's own number.
    numbers = set(_NUMBER.findall(text, 0, header.end()))
    if numbers or header[0].startswith("title:"):  # gh prints no sticky header
        for bare in _BARE_START.finditer(text, header.end()):
            if bare["number"] not in numbers and not _is_in_code(text, bare.start()):
                yield bare.start()
                break


def _is_in_code(text: str, position: int) -> bool:
    """A description may quote a page between fences."""
    return text.count("\n```", 0, position) % 2 == 1 and text.find("\n```", position) >= 0
