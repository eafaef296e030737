"""Finds the pages in a file, which may hold several, each as MHTML, HTML or text.

Pages of text are told apart by their landmarks, which are what a page has only at its top. When a landmark
cannot be the present page's, the next page starts somewhere between it and the landmark before.
The HTML reader is imported when a page first needs it, so a small build pays only for what it uses.
"""

import re
from bisect import bisect
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from pullbook.github.references import PULL
from pullbook.model import Reading
from pullbook.read.limits import UnreadableError
from pullbook.read.records import joined
from pullbook.read.text import read_text
from pullbook.read.text.comments import find_comments
from pullbook.read.text.header import HEADING_NUMBER, find_breadcrumb
from pullbook.read.text.page import TextPage
from pullbook.read.text.sentences import BADGES, PAGE_END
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
_UNSURE = (
    "this file holds several pages, and where this one starts is a guess. "
    "Check its entry and the one before, or save each page in its own file."
)

_UNQUOTED_LINE = re.compile(r"^(?![ \t]*+(?:>|$))", re.MULTILINE)
_QUOTE_MARK = re.compile(r"^[ \t]*+> ?", re.MULTILINE)
_DEEPEST_QUOTE = 5

# A file may lack its last line end, so most landmarks and tops can start in the middle of a line.
_LANDMARK = re.compile(
    r"(?P<menu>\[?[Ss]kip to content(?= *$|\]\()|^[Ss]kip to content\b)"
    r"|(?P<gh>title:[ \t].{0,300}\n++ *+state:[ \t]++[A-Z]++\s++author:"
    r"(?:(?:.*\n){1,12}? *number:\s+(?P<number>[0-9]{1,9}))?"
    r"|^.{1,400}#[0-9]+ *\n *(?:Open|Draft|Merged|Closed) • .*)"
    r"|(?P<summary>(?:wants\sto\smerge|[Mm]erged)\s*+[0-9][0-9,.]{0,8}\s*+commits?\s++into)"
    r"|(?P<conversation>^#{0,3} ?Conversation *$(?!\s*+(?:[0-9(]|Commits)))",
    re.MULTILINE,
)
# What a clipper writes above a page: front matter, or its address.
_CLIPPING_TOP = re.compile(
    r"---\n(?:[\w-]+:.*\n(?:[ -] .*\n|\n)*+){1,60}(?=---\n)(?<!\.\.\.\n)"
    rf"|(?:# )?(?:[Ss]ource|url|URL Source): [\"']?https://\S{{1,300}}{PULL}[0-9]"
)
_OTHER_PAGE = re.compile(r"Pull requests|Jump to bottom|opened this issue|Sign in")
# How pages end. With no line end after them, the next title is run into these.
_LAST_WORDS = re.compile(
    r".*(?:that action at this time\.|refresh your session\.|[0-9] participants?|Sign in to comment"
    r"|my personal information)"
)
_TABS = re.compile(r"^\W*Conversation", re.MULTILINE)
_FENCE = re.compile(r"^```", re.MULTILINE)
_PROMPT_OR_RULE = r"[$%❯] gh .*|==> .* <==|[-=*_#]{3,}"
_REACH = 4_000  # characters: of a header above its landmark, and of a quotation round one
_TABS_REACH = 1_000
_MENU_REACH = 20_000
_HEADER_LINES = 14
_BREADCRUMB_LINES = 60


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
            from pullbook.read.html import read_html

            end = _end_of_html(document)
            yield partial(read_html, document[:end])
            document = document[end:]
        if document.strip():
            yield from _text_readers(document)


def _read_text(text: str, is_sure: bool, path: str) -> Reading:
    """`is_sure` is that a page starts here, and not a quotation or the end of the page before."""
    reading = read_text(text, path)
    return reading if is_sure else replace(reading, warnings=(*reading.warnings, _UNSURE))


def _documents(text: str) -> Iterator[str]:
    """Cut where each of GitHub's HTML pages starts, if there is a page before it."""
    start = floor = 0
    for title in _GITHUB_TITLE.finditer(text):
        closing = max(text.rfind(tag, floor, title.start()) for tag in ("</body>", "\n```\n"))
        opening = _HTML_START.search(text, max(floor, closing), title.start())
        if opening and (floor or closing > 0 or _has_page(text[: opening.start()])):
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
    return bool(is_fragment or _HTML.match(text) or (typed and not _has_page(typed[0])))


def _end_of_html(document: str) -> int:
    """Where a page of text follows the body. Anything else there was added by a browser's extension."""
    depth = 0
    for tag in _BODY_TAG.finditer(document):
        depth += -1 if tag["end"] else 1
        if depth <= 0:
            return tag.end() if _has_page(document[tag.end() :]) else len(document)
    return len(document)


class _Landmark(NamedTuple):
    kind: str
    words: str
    start: int
    end: int
    number: int | None = None
    heading: int | None = None  # where the title above it starts
    has_badge: bool = False  # under the title. The sticky header has its badge above.


def _without_quoting(text: str) -> str:
    """Remove the `> ` that mail and chat put before every line."""
    for _ in range(_DEEPEST_QUOTE):
        if _UNQUOTED_LINE.search(text):
            break
        text = _QUOTE_MARK.sub("", text)
    return text


def _has_page(text: str) -> bool:
    """Whether some text has any part of the top of a page."""
    return bool(_LANDMARK.search(text))


def _text_readers(text: str) -> Iterator[Reader]:
    """Cut pages that were pasted one after another, so that none lends another its facts."""
    text = _without_quoting(clean_text(text).replace("\xa0", " "))
    landmarks = list(_landmarks(text))
    start, first, is_sure = 0, 0, True
    for index in range(1, len(landmarks)):
        landmark, floor = landmarks[index], landmarks[index - 1].end
        seen = landmarks[first : min(index, first + _HEADER_LINES)]
        if (border := _border(text, floor, landmark, seen)) is None:
            continue
        number = next((later.number for later in landmarks[index : index + 3] if later.number), None)
        position = _with_caption(text, floor, border, number)
        yield partial(_read_text, text[start:position] + "\n", is_sure)
        is_sure = landmark.heading is None or _is_after_a_page(
            text[floor:position], border < landmark.heading
        )
        start, first = position, index
    yield partial(_read_text, text[start:], is_sure)


def _is_after_a_page(above: str, has_top: bool) -> bool:
    """A page that starts at its title may be a quotation, unless the one before has plainly ended."""
    return has_top or (above.endswith("\n\n") and bool(PAGE_END.search(above[-_REACH:])))


def _landmarks(text: str) -> Iterator[_Landmark]:
    fences = [fence.start() for fence in _FENCE.finditer(text)]
    floor = 0
    for found in _LANDMARK.finditer(text):
        after = bisect(fences, found.start())
        if after % 2 and after < len(fences) and fences[after] - fences[after - 1] < _REACH:
            continue  # a description may quote a page between fences
        kind, words = found.lastgroup or "", "".join(found[0].lower().split())
        landmark = _Landmark(kind, words, *found.span(), int(found["number"] or 0) or None)
        if kind in ("summary", "conversation"):
            landmark = _with_heading(text, max(floor, found.start() - _REACH), landmark)
        yield landmark
        floor = found.end()


def _with_heading(text: str, floor: int, landmark: _Landmark) -> _Landmark:
    page = TextPage(text[floor : landmark.start] + "\n", is_markdown=True)
    top = page.start_of(max(0, len(page.lines) - _HEADER_LINES))
    mentions = list(HEADING_NUMBER.finditer(page.text, top))
    if not mentions:
        return landmark
    # The newest layout prints the number twice, and the title is before the first.
    first = next(mention for mention in mentions if mention[1] == mentions[-1][1])
    before = page.text[: first.start()].rstrip("- \n")
    below = page.text[mentions[-1].end() :].lower().removeprefix(" ").split("\n")
    return landmark._replace(
        number=int(first[1]),
        heading=floor + page.offset_of(page.line_at(max(0, len(before) - 1))),
        has_badge=any(line.removeprefix("status: ").partition(" ")[0] in BADGES for line in below),
    )


def _border(text: str, floor: int, landmark: _Landmark, seen: list[_Landmark]) -> int | None:
    """Where the landmark's page starts, or None if that is the present one, whose landmarks were `seen`."""
    if landmark.kind == "gh":
        return landmark.start
    if landmark.kind == "menu":
        below = (landmark.end, landmark.end + _MENU_REACH)
        if not (_LANDMARK.search(text, *below) or _OTHER_PAGE.search(text, *below)):
            return None
    if (top := _clipping_top(text, floor, landmark)) is not None:
        return top
    if landmark.kind == "menu":
        return landmark.start
    # A sentence in a comment can read like a summary, but has neither a badge above nor tabs below.
    is_header = landmark.has_badge or _TABS.search(text, landmark.end, landmark.end + _TABS_REACH)
    if landmark.heading is None or not is_header:
        return None
    if not _is_another_header(text[floor : landmark.start], landmark, seen):
        return None
    return _site_header(text, floor, landmark.heading)


def _clipping_top(text: str, floor: int, landmark: _Landmark) -> int | None:
    for top in _CLIPPING_TOP.finditer(text, max(floor, landmark.start - _MENU_REACH), landmark.start):
        between = text[top.start() : landmark.start]
        names_it = landmark.kind == "menu" or re.search(rf"{PULL}[0-9]|Pull Request #", top[0])
        if names_it and not PAGE_END.search(between) and not _has_comments(between):
            return top.start()
    return None


def _is_another_header(above: str, landmark: _Landmark, seen: list[_Landmark]) -> bool:
    """A page's own sticky header repeats its number and summary, and a timeline shows others' badges."""
    headers = [other for other in seen if other.kind != "menu"]
    if not headers:
        return _has_comments(above)
    if landmark.kind == "conversation":
        return landmark.has_badge and any(other.kind != "summary" for other in headers)
    number = next((other.number for other in headers if other.number), landmark.number)
    summary = next((other.words for other in headers if other.kind == "summary"), landmark.words)
    is_below_header = any(other.kind != "summary" for other in headers) or _has_comments(above)
    has_two_headings = landmark.has_badge and (is_below_header or headers[0].has_badge)
    return number != landmark.number or summary != landmark.words or has_two_headings


def _has_comments(text: str) -> bool:
    return any(find_comments(TextPage(text[-_MENU_REACH:] + "\n", is_markdown=True)))


def _site_header(text: str, floor: int, heading: int) -> int:
    """Where the repository's name and tabs start above a title, if they were copied."""
    floor = max(floor, heading - _REACH)
    page = TextPage(text[floor:heading], is_markdown=True)
    name = find_breadcrumb(page.text, page.start_of(max(0, len(page.lines) - _BREADCRUMB_LINES)))
    if name is not None:
        return floor + page.offset_of(page.line_at(name))
    last_words = _LAST_WORDS.match(text, heading)
    return last_words.end() if last_words else heading


def _with_caption(text: str, floor: int, border: int, number: int | None) -> int:
    """Move a border above the lines that introduce a page: its address or window title, a command, a rule."""
    names = rf"https?://\S+{PULL}{number}\b\S*|.* · Pull Request #{number} · .*|(?:\w+ )?PR #{number}"
    for line in reversed(text[max(floor, border - _REACH) : border].splitlines(keepends=True)[1:]):
        if line.strip() and not re.fullmatch(f"{names}|{_PROMPT_OR_RULE}", line.strip()):
            break
        border -= len(line)
    return border
