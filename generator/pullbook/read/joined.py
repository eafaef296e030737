"""Finds the pages in a file, which may hold several, each as MHTML, HTML or text.

The HTML reader is imported when a page first needs it, so a small build pays only for what it uses.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from pullbook.model import Reading
from pullbook.read.limits import UnreadableError
from pullbook.read.text import read_text
from pullbook.read.text.pasted import has_page, split_pages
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
_UNSURE = (
    "this file holds several pages, and where this one starts is a guess. "
    "Check its entry and the one before, or save each page in its own file."
)


def read_pages(data: bytes, path: str) -> Reading:
    """Read every page in a file. One that is refused does not stop the others."""
    readings = [_attempt(reader, path) for reader in _readers(data)]
    if not readings:
        raise UnreadableError("this file is empty. Save the pull request's page again.")
    if len(readings) == 1:
        return readings[0]
    places = [(f"page {count} of {len(readings)}", reading) for count, reading in enumerate(readings, 1)]
    problems = [f"{place}: {reading.problem}" for place, reading in places if reading.problem]
    return Reading(
        path=path,
        records=tuple(record for reading in readings for record in reading.records),
        warnings=tuple(f"{place}: {warning}" for place, reading in places for warning in reading.warnings),
        problem=" ".join(problems) or None,
        signed_in=any(reading.signed_in for reading in readings),
    )


def _attempt(reader: Reader, path: str) -> Reading:
    try:
        return reader(path)
    except UnreadableError as error:
        return Reading(path=path, problem=str(error))


def _readers(data: bytes) -> Iterator[Reader]:
    """MHTML is found among the bytes, since its images need not be text."""
    while b"multipart/related" in data.lower() and (archive := _MHTML.search(data)):
        from pullbook.read.html.archive import read_mhtml

        yield from _document_readers(decode(data[: archive.start()]))
        last_line = b"--%b--" % (archive["boundary"] or b"\0")
        message, end, data = data[archive.start() :].partition(last_line)
        yield partial(read_mhtml, message + end)
    yield from _document_readers(decode(data))


def _document_readers(text: str) -> Iterator[Reader]:
    for document in _documents(text):
        if _is_html(document):
            from pullbook.read.html import read_html

            end = _end_of_html(document)
            yield partial(read_html, document[:end])
            document = document[end:]
        if document.strip():
            yield from (partial(_read_text, *page) for page in split_pages(document))


def _read_text(text: str, is_sure: bool, path: str) -> Reading:
    reading = read_text(text, path)
    return reading if is_sure else replace(reading, warnings=(*reading.warnings, _UNSURE))


def _documents(text: str) -> Iterator[str]:
    """Cut where each of GitHub's HTML pages starts, if there is a page before it."""
    start = floor = 0
    for title in _GITHUB_TITLE.finditer(text):
        closing = max(text.rfind(tag, floor, title.start()) for tag in ("</body>", "\n```\n"))
        opening = _HTML_START.search(text, max(floor, closing), title.start())
        if opening and (floor or closing > 0 or has_page(text[: opening.start()])):
            is_quoted = re.search(r"^```\w*\s*\Z", text[max(0, opening.start() - 30) : opening.start()], re.M)
            if not is_quoted or text.count("\n```", start, opening.start()) % 2 == 0:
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
    """Where a page of text follows the body. Anything else there was added by a browser's extension."""
    depth = 0
    for tag in _BODY_TAG.finditer(document):
        depth += -1 if tag["end"] else 1
        if depth <= 0:
            return tag.end() if has_page(document[tag.end() :]) else len(document)
    return len(document)
