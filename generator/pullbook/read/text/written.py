"""The lines that people wrote, which can read just like the timeline's."""

import re
from collections.abc import Iterator

from pullbook.read.text.comments import FOOT, Comment, end_of_text, skip_frame
from pullbook.read.text.markdown import LINK
from pullbook.read.text.page import Page

# A foot below an avatar, a review or a comment's button belongs to some later comment.
_LATER_ITEM = re.compile(
    r"@(\S+)(?: \1\b.*)?|Copy link|.*(?:approved these|requested|View reviewed) changes.*"
)
# These can follow a description that has no foot: a merge with no time, and the box of checks.
_UNDATED_EVENT = re.compile(r".*merged commit.*|[0-9]+ (?:successful|failing|skipped|neutral)\b.*checks?")


def written_lines(page: Page, comments: list[Comment]) -> Iterator[range]:
    """Each comment that is closed by a foot, and the first one in any case."""
    for index, comment in enumerate(comments):
        limit = comments[index + 1].first_line if index + 1 < len(comments) else len(page.lines)
        start = skip_frame(page, comment.last_line + 1, limit)
        foot = page.find(FOOT, start, limit)
        if foot is not None and page.find(_LATER_ITEM, start, foot) is None:
            yield range(start, foot)
        elif index == 0:
            yield range(start, _end_of_description(page, start, limit))


def _end_of_description(page: Page, start: int, limit: int) -> int:
    """An empty one says "No description provided", so a first line with no avatar or link is no event."""
    end = end_of_text(page, start, limit)
    if (event := page.find(_UNDATED_EVENT, start + 1, end)) is not None:
        end = event - 1
    if end > start or start >= limit or page.is_node_per_line:
        return end
    is_event = page.lines[start].startswith("@") or LINK.search(page.source(start, start + 1))
    return end if is_event else start + 1
