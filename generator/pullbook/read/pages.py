"""Finds the pages in a file, which may hold several, each as MHTML, HTML or text.

The HTML reader is imported when a page first needs it, so a small build pays only for what it uses.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice

from pullbook.model import Reading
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

Reader = Callable[[str], Reading]  # reads one page, given the file's path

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


def read_pages(data: bytes, path: str) -> Reading:
    """Read every page in a file. One that is refused does not stop the others."""
    readings = [_attempt(reader, path) for reader in _readers(data)]
    if not readings:
        raise UnreadableError("this file is empty. Save the pull request's page again.")
    return joined(readings, "page")


def _attempt(reader: Reader, path: str) -> Reading:
    try:
        return reader(path)
    except UnreadableError as error:
        return Reading(path=path, problem=str(error))


def _readers(data: bytes) -> Iterator[Reader]:
    """MHTML is found among the bytes, since its images need not be text."""
    while b"multipart/related" in data.lower() and (archive := _MHTML.search(data)):
        from pullbook.read.html import read_mhtml

        yield from _document_readers(decode(data[: archive.start()]))
        last_line = b"--%b--" % (archive["boundary"] or b"\0")
        message, end, data = data[archive.start() :].partition(last_line)
        yield partial(read_mhtml, message + end)
    yield from _document_readers(decode(data))


def _document_readers(text: str) -> Iterator[Reader]:
    for document in _documents(text):
        if _is_html(document):
            end = _end_of_html(document)
            yield partial(_read_html, document[:end])
            document = document[end:]
        if document.strip():
            yield from _text_and_json_readers(clean_text(document))


def _read_html(html: str, path: str) -> Reading:
    """HTML that is not one of GitHub's pages may be a list of tabs."""
    from pullbook.read.html import links, read_html

    reading = _attempt(partial(read_html, html), path)
    if _GITHUB_TITLE.search(html) or any(record.state or record.body for record in reading.records):
        return reading
    return read_tabs(links.listed_links(html), path) or reading


def _text_and_json_readers(text: str) -> Iterator[Reader]:
    """JSON may follow a page, or any amount of a terminal's text."""
    starts = list(islice(_JSON_START.finditer(text), _MOST_JSON_STARTS))
    quoted = quoted_blocks(text) if starts else []
    for start in (found.start() for found in starts if not is_within(found.start(), quoted)):
        above = text[:start]
        read = partial(read_json, iter([text[start:]]), above.count("\n"))
        if not above.strip() or (_COMMAND.search(above) and not has_page(above)):
            yield read
            return
        reading, is_sure = read(""), quotations.has_ended(above)
        if reading.records and (is_sure or not reading.problem):
            yield from _text_readers(above[: with_caption(above, 0, start, None)])
            yield partial(_read_part, partial(_named, reading), () if is_sure else (GUESSED_START,))
            return
    yield from _text_readers(text)


def _text_readers(text: str) -> Iterator[Reader]:
    for page, guesses in cut_pages(text):
        yield partial(_read_part, partial(read_text, page), guesses)


def _named(reading: Reading, path: str) -> Reading:
    return replace(reading, path=path)


def _read_part(read: Reader, guesses: tuple[str, ...], path: str) -> Reading:
    """`guesses` warn of each end of the part that could as well be inside a page."""
    reading = read(path)
    return replace(reading, warnings=(*reading.warnings, *guesses))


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
