"""Tells the top of another page from the same words quoted in a comment.

A page goes on with its own tabs and description. A quotation goes on with more of the comment, and then with
the timeline, sidebar and footer of the page that it is in.
"""

import re

from pullbook.read.text.comments import find_comments, first_after_comment
from pullbook.read.text.page import TextPage
from pullbook.read.text.sentences import PAGE_END
from pullbook.read.text.timeline import find_merge

TABS = re.compile(r"^\W*Conversation", re.MULTILINE)
# How each tab's content starts, apart from a description
_CONTENT = re.compile(
    r"^Conversation$(?!\n[0-9(]|\nCommits)|^Commits on |^@@ |^Showing [0-9]|File filter|Select commit", re.M
)
# "Pull requests 4", but not the sentence "Sign in was hard to find"
_MENU_ITEM = re.compile(
    r"^(?:Pull requests|Sign in(?: to GitHub)?)(?! [a-z])|Jump to bottom|opened this issue", re.MULTILINE
)
# Main-content extractors print the description below this notice.
_ABOVE_DESCRIPTION = re.compile(r"Sign in to comment\n.")
# "It prints:" or "Run `gh pr view`.", perhaps above the command itself
_INTRODUCTION = re.compile(r"(?::|gh pr view.*)\s*+(?:^[$%❯] .*\s*+)?\Z", re.MULTILINE)
_INTRODUCTION_REACH = 500
_END_REACH = 4_000
_DESCRIPTION_REACH = 1_000  # characters from the tabs, which leaves room for the sticky header


def has_ended(text: str) -> bool:
    """Whether a text stops at the end of a page, and not in one of its comments."""
    if not PAGE_END.search(text, len(text) - _END_REACH):
        return False
    page = _page(text[-_END_REACH:])
    ends = [found.start() for found in PAGE_END.finditer(page.text)]
    if not ends or _ABOVE_DESCRIPTION.match(page.text, ends[-1]):
        return False
    return all(comment.first_line < page.line_at(ends[-1]) for comment in find_comments(page))


def is_introduced(above: str) -> bool:
    """Whether a text ends with words that announce a quotation."""
    return bool(_INTRODUCTION.search(above[-_INTRODUCTION_REACH:]))


def is_quoted_header(below: str, *, says_unmerged: bool) -> bool:
    """Whether a header is quoted, given the text from its summary to the next header."""
    page = _page(below)
    if says_unmerged and find_merge(page):
        return True
    comment, rest = _first_comment(page), first_after_comment(page)
    end = page.start_of(min(comment, rest))
    if not (tabs := TABS.search(page.text, 0, end)):
        return len(page.lines) > 1
    lacks_description = rest < comment or end - tabs.start() > _DESCRIPTION_REACH
    return lacks_description and not _CONTENT.search(page.text, 0, end)


def is_quoted_menu(below: str, *, reaches_header: bool) -> bool:
    """Whether "Skip to content" is quoted, given the text from it to the next header."""
    below = below.replace("Sorry, something went wrong.", "")  # the site's menus have this foot too
    page = _page(below)
    rest = first_after_comment(page)
    if _MENU_ITEM.search(page.text, 0, page.start_of(min(rest, _first_comment(page) + 1))):
        return False
    return not reaches_header or goes_on(below)


def goes_on(below: str) -> bool:
    """Whether a text has any of what GitHub's pages show after a description."""
    page = _page(below)
    return min(_first_comment(page), first_after_comment(page)) < len(page.lines)


def _page(text: str) -> TextPage:
    return TextPage(f"{text}\n", is_markdown=True)


def _first_comment(page: TextPage) -> int:
    return next((comment.first_line for comment in find_comments(page)), len(page.lines))
