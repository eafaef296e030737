"""Finds the pages in a file, which may hold several, each as MHTML, HTML or text."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice
from typing import TypeVar

from pullbook.model import Reading
from pullbook.read.html import listed_links, read_html, read_mhtml
from pullbook.read.limits import UnreadableError
from pullbook.read.payloads import read_json
from pullbook.read.records import joined
from pullbook.read.text import quotations, read_text
from pullbook.read.text.borders import (
    GUESSED_START,
    cut_pages,
    has_page,
    is_within,
    quoted_blocks,
    with_caption,
)
from pullbook.read.text.tabs import read_tabs
from pullbook.text import clean_text
from pullbook.text.encoding import decode

Page = TypeVar("Page", str, bytes)

_MHTML = re.compile(
    rb"(?:\A\s*+|(?=From: <?Saved by|^MIME-Version:))(?:[\w-]++:.*+\n(?:[ \t].*+\n)*+){0,20}?"
    rb"content-type:\s*multipart/related(?:[\s\S]{0,300}?boundary=\"?(?P<boundary>[^\"\s;]{1,200}))?",
    re.IGNORECASE | re.MULTILINE,
)
# A whole page, perhaps under comments or a few typed lines. Markdown too can start with a comment or a tag.
_HTML = re.compile(
    r"(?:\s*+<!--.*?-->)*+\s*+<(?:!doctype|\?xml|html|head|body|meta|title)\b", re.I | re.DOTALL
)
_HTML_BELOW_TEXT = re.compile(r"(?:.{0,300}\n){1,6}?\s*<(?:!doctype html|html|head)\b", re.IGNORECASE)
_HTML_FRAGMENT = re.compile(r"\s*+<[a-z!][\w-]*+[\s>]")
_HTML_START = re.compile(r"<(?:!doctype html|html|head)\b", re.IGNORECASE)
_GITHUB_TITLE = re.compile(
    r"<title[^<>]{0,200}>[^<]{0,1000}?(?:(?:Pull Request|Issue) #[0-9]|· GitHub\s*<|GitHub - )"
)
_BODY_TAG = re.compile(r"<body\b|(?P<end></body\s*>(?:\s|<!--[^>]{0,500}>|</html\s*>)*+)", re.IGNORECASE)
_SAMPLE = 16_384

_JSON_START = re.compile(r'^(?:(?:\[\s*)*+\{\s*"[\w-]+"\s*:|\[\]$)', re.MULTILINE)
_COMMAND = re.compile(r"^.{0,200}[$%#>❯➜λ] (?:gh|curl|cat|jq) ", re.MULTILINE)
_MOST_JSON_STARTS = 20


def read_pages(data: bytes) -> Reading:
    """Read every page in a file. One that is refused does not stop the others."""
    if not (readings := list(_in_bytes(data))):
        raise UnreadableError("this file is empty. Save the pull request's page again.")
    return joined(readings, "page")


def _attempt(read: Callable[[Page], Reading], page: Page, guesses: tuple[str, ...] = ()) -> Reading:
    try:
        return _warning_of(guesses, read(page))
    except UnreadableError as error:
        return Reading(problem=str(error))


def _warning_of(guesses: tuple[str, ...], reading: Reading) -> Reading:
    """`guesses` are about each end of a page that could as well be inside another."""
    return replace(reading, warnings=(*reading.warnings, *guesses))


def _in_bytes(data: bytes) -> Iterator[Reading]:
    """MHTML is found among the bytes, since its images need not be text."""
    while b"multipart/related" in data.lower() and (archive := _MHTML.search(data)):
        yield from _in_documents(decode(data[: archive.start()]))
        last_line = b"--%b--" % (archive["boundary"] or b"\0")
        message, end, data = data[archive.start() :].partition(last_line)
        yield _attempt(read_mhtml, message + end)
    yield from _in_documents(decode(data))


def _in_documents(text: str) -> Iterator[Reading]:
    for document in _documents(text):
        if _is_html(document):
            end = _end_of_html(document)
            yield _attempt(_read_html, document[:end])
            document = document[end:]
        if document.strip():
            yield from _in_text_and_json(clean_text(document))


def _read_html(html: str) -> Reading:
    """HTML that is not one of GitHub's pages may be a list of tabs."""
    reading = _attempt(read_html, html)
    if _GITHUB_TITLE.search(html) or any(record.state or record.body for record in reading.records):
        return reading
    return read_tabs(listed_links(html)) or reading


def _in_text_and_json(text: str) -> Iterator[Reading]:
    """JSON may follow a page, or any amount of a terminal's text."""
    starts = list(islice(_JSON_START.finditer(text), _MOST_JSON_STARTS))
    quoted = quoted_blocks(text) if starts else []
    for start in (found.start() for found in starts if not is_within(found.start(), quoted)):
        above = text[:start]
        reading = read_json(iter([text[start:]]), above.count("\n"))
        if not above.strip() or (_COMMAND.search(above) and not has_page(above)):
            yield reading
            return
        is_sure = quotations.has_ended(above)
        if reading.records and (is_sure or not reading.problem):
            yield from _in_text(above[: with_caption(above, 0, start, None)])
            yield _warning_of(() if is_sure else (GUESSED_START,), reading)
            return
    yield from _in_text(text)


def _in_text(text: str) -> Iterator[Reading]:
    return (_attempt(read_text, page, guesses) for page, guesses in cut_pages(text))


def _documents(text: str) -> Iterator[str]:
    """Cut where each of GitHub's HTML pages starts, if there is a page before it."""
    start = floor = 0
    quoted = quoted_blocks(text) if _GITHUB_TITLE.search(text) and not _is_html(text) else []
    for title in _GITHUB_TITLE.finditer(text):
        closing = max(text.rfind(tag, floor, title.start()) for tag in ("</body>", "\n```\n"))
        opening = _HTML_START.search(text, max(floor, closing), title.start())
        is_own = opening and not is_within(opening.start(), quoted)
        if opening and is_own and (floor or closing > 0 or has_page(text[: opening.start()])):
            yield text[start : opening.start()] + "\n"
            start = opening.start()
        floor = title.end()
    yield text[start:]


def _is_html(text: str) -> bool:
    start = text[:_SAMPLE]
    is_fragment = _HTML_FRAGMENT.match(start) and start.count("</") > start.count("](")
    typed = _HTML_BELOW_TEXT.match(start)
    return bool(is_fragment or _HTML.match(text) or (typed and not has_page(typed[0])))


def _end_of_html(document: str) -> int:
    """Where a page of text or JSON follows the body. Anything else there is a browser extension's."""
    depth = 0
    for tag in _BODY_TAG.finditer(document):
        depth += -1 if tag["end"] else 1
        if depth <= 0:
            rest = document[tag.end() :]
            return (
                tag.end()
                if has_page(rest) or _JSON_START.match(rest) or _COMMAND.match(rest)
                else len(document)
            )
    return len(document)
