"""Cuts pages of text that were pasted one after another, so that none lends another its facts.

They are told apart by their landmarks, which are what a page has only at its top. When a landmark cannot be
the present page's, and is not quoted in it, the next page starts between it and the landmark before.
"""

import re
from bisect import bisect
from collections.abc import Iterator
from typing import NamedTuple

from pullbook.github.references import PULL
from pullbook.read.text import quotations
from pullbook.read.text.comments import find_comments
from pullbook.read.text.header import HEADING_NUMBER, find_breadcrumb
from pullbook.read.text.page import TextPage
from pullbook.read.text.sentences import BADGES, PAGE_END
from pullbook.text.scanner import closed_asides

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
_PROMPT_OR_RULE = r"[$%❯] gh .*|==> .* <==|[-=*_#]{3,}"
_LAST_PROMPT = re.compile(r"^.{0,200}[$%#>❯➜λ] gh .*\s*\Z", re.MULTILINE)
_REACH = 4_000  # characters: of a header above its landmark, and of a quotation round one
_TABS_REACH = 1_000
_MENU_REACH = 20_000
_COMMENT_REACH = 70_000  # GitHub allows 65,536 characters
_HEADER_LINES = 14
_BREADCRUMB_LINES = 60
_FENCE_LINES = 3  # from a fence to the output that it quotes, with room for the command

GUESSED_START = (
    "this file holds several pages, and where this one starts is a guess. "
    "Check its entry and the one before, or save each page in its own file."
)
_GUESSED_QUOTATION = (
    "this page ends with the top of another pull request, which was taken for a quotation. "
    "If it is a page that you saved, put it in its own file."
)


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


def has_page(text: str) -> bool:
    """Whether some text has any part of the top of a page."""
    return bool(_LANDMARK.search(text))


def cut_pages(text: str) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Yield each page of a text, with a warning for each of its ends that is a guess."""
    text = _without_quoting(text.replace("\xa0", " "))
    landmarks = list(_landmarks(text))
    start, seen = 0, landmarks[:1]
    guesses: set[str] = set()
    # Whoever types a caption above the first page does so above the others too.
    has_captions = any(quotations.is_introduced(text[: first.heading or first.start]) for first in seen)
    for index in range(1, len(landmarks)):
        landmark, floor = landmarks[index], landmarks[index - 1].end
        if (border := _border(text, floor, landmark, seen[:_HEADER_LINES])) is None:
            seen.append(landmark)
            continue
        above = text[max(start, border - _MENU_REACH) : border]
        is_in_comment = _is_in_comment(above, seen[:_HEADER_LINES])
        following = landmarks[index : index + _HEADER_LINES]
        if is_in_comment and _is_quotation(text, following, seen[0]):
            continue
        if is_in_comment and not has_captions and _is_announced(text, above, following, seen[0]):
            guesses.add(_GUESSED_QUOTATION)
            continue
        number = next((later.number for later in following[:3] if later.number), None)
        position = with_caption(text, floor, border, number)
        yield text[start:position] + "\n", tuple(sorted(guesses))
        if landmark.kind == "gh":
            is_sure = not is_in_comment or seen[0].kind == "gh" or text[position:border].strip() != ""
        else:
            is_sure = landmark.heading is None or _is_after_a_page(
                text[floor:position], border < landmark.heading
            )
        start, seen, guesses = position, [landmark], set() if is_sure else {GUESSED_START}
    yield text[start:], tuple(sorted(guesses))


def _is_in_comment(above: str, seen: list[_Landmark]) -> bool:
    """Whether a page has reached its description, and not its end."""
    has_begun = any(other.kind in ("gh", "conversation") for other in seen) or _has_comments(above)
    return has_begun and not quotations.has_ended(above)


def _is_quotation(text: str, landmarks: list[_Landmark], present: _Landmark) -> bool:
    """Whether the first of `landmarks`, which a comment may hold, is part of the `present` one's page."""
    landmark, other = landmarks[0], _next_top(text, landmarks, present)
    below = _between(text, landmark, other)
    match landmark.kind:
        case "summary":
            says_unmerged = landmark.words.startswith("wants")
            return quotations.is_quoted_header(below[:_MENU_REACH], says_unmerged=says_unmerged)
        case "menu":
            reaches_header = other is not None and other.kind not in ("menu", "gh")
            return quotations.is_quoted_menu(below[:_MENU_REACH], reaches_header=reaches_header)
        case "gh":
            is_indented = _margin(text, landmark) > _margin(text, present)
            return is_indented or (present.kind != "gh" and quotations.goes_on(below[:_COMMENT_REACH]))
    return False


def _next_top(text: str, landmarks: list[_Landmark], present: _Landmark) -> _Landmark | None:
    """The landmark at which the text that follows the first of `landmarks` may be another page's."""
    first = landmarks[0]
    for index, later in enumerate(landmarks[1:], 1):
        if first.kind == "summary":
            is_top = later.kind in ("menu", "gh") or later.number not in (None, first.number)
        elif first.kind == "gh":  # one comment may quote several things
            is_top = later.kind != "gh" and not _is_quotation(text, landmarks[index:], present)
        else:
            is_top = True
        if is_top:
            return later
    return None


def _is_announced(text: str, above: str, landmarks: list[_Landmark], present: _Landmark) -> bool:
    """Where a page stops in a comment, nothing goes on after a quotation, so only the words above it tell."""
    landmark = landmarks[0]
    if landmark.kind == "gh" and present.kind == "gh":  # between two outputs, a command is the user's own
        return quotations.is_introduced(_LAST_PROMPT.sub("", above[-_REACH:]))
    if landmark.kind == "summary" and quotations.goes_on(
        _between(text, landmark, _next_top(text, landmarks, present))[:_MENU_REACH]
    ):
        return False
    return landmark.kind in ("gh", "summary") and quotations.is_introduced(above)


def _between(text: str, landmark: _Landmark, other: _Landmark | None) -> str:
    return text[landmark.end : (other.heading or other.start) if other else None]


def _margin(text: str, landmark: _Landmark) -> int:
    """How far a landmark's line is indented."""
    line = text[text.rfind("\n", 0, landmark.start) + 1 : landmark.end]
    return len(line) - len(line.lstrip(" \t"))


def _is_after_a_page(above: str, has_top: bool) -> bool:
    """A page that starts at its title may be a quotation, unless the one before has plainly ended."""
    return has_top or (above.endswith("\n\n") and bool(PAGE_END.search(above[-_REACH:])))


def _landmarks(text: str) -> Iterator[_Landmark]:
    blocks = quoted_blocks(text)
    # A long block may run from a stray fence in one page to another in the next, unless gh's output opens it.
    quoted = [block for block in blocks if len(block) < _REACH or _opens_with_gh(text, block)]
    floor = 0
    for found in _LANDMARK.finditer(text):
        if is_within(found.start(), quoted):
            continue
        kind, words = found.lastgroup or "", "".join(found[0].lower().split())
        landmark = _Landmark(kind, words, *found.span(), int(found["number"] or 0) or None)
        if kind in ("summary", "conversation"):
            landmark = _with_heading(text, max(floor, found.start() - _REACH), landmark)
        yield landmark
        floor = found.end()


def _opens_with_gh(text: str, block: range) -> bool:
    found = _LANDMARK.search(text, block.start, block.start + _REACH)
    return bool(found and found["gh"] and text.count("\n", block.start, found.start()) <= _FENCE_LINES)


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
    is_header = landmark.has_badge or quotations.TABS.search(text, landmark.end, landmark.end + _TABS_REACH)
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


def with_caption(text: str, floor: int, border: int, number: int | None) -> int:
    """Move a border above the lines that introduce a page: its address or window title, a command, a rule."""
    names = rf"https?://\S+{PULL}{number}\b\S*|.* · Pull Request #{number} · .*|(?:\w+ )?PR #{number}"
    for line in reversed(text[max(floor, border - _REACH) : border].splitlines(keepends=True)[1:]):
        if line.strip() and not re.fullmatch(f"{names}|{_PROMPT_OR_RULE}", line.strip()):
            break
        border -= len(line)
    return border


def quoted_blocks(text: str) -> list[range]:
    """A page's fenced and `<pre>` blocks. Those before any page begins may hold whole pages, as pastes do."""
    blocks = closed_asides(text, "code block", "preformatted")
    tops = (found.start() for found in _LANDMARK.finditer(text) if not is_within(found.start(), blocks))
    top = next(tops, len(text)) if blocks else 0
    return [block for block in blocks if block.start > top]


def is_within(position: int, blocks: list[range]) -> bool:
    """Whether a position lies in one of some ordered blocks."""
    index = bisect(blocks, position, key=lambda block: block.start)
    return index > 0 and position in blocks[index - 1]
