"""Reviewers and labels, from the sidebar."""

import re
from typing import NamedTuple

from pullbook.read import values
from pullbook.read.text.markdown import LINK, without_markup
from pullbook.read.text.page import Page

_SIDEBAR = re.compile(
    r"^(?:Reviewers\n(?P<reviewers>(?:.*\n){0,80}?))?Assignees?\n(?:.*\n){0,40}?"
    r"Labels\n(?P<labels>(?:.*\n){0,120}?)(?:Projects|Milestone|Type)$",
    re.MULTILINE,
)
# Before 2016 the labels came first.
_OLD_SIDEBAR = re.compile(
    r"^Labels\n(?P<labels>(?:.*\n){1,40}?)Milestone\n(?:.*\n){1,3}?Assignee", re.MULTILINE
)
_REVIEWER = re.compile(
    rf"(?:@\S+ )?(?:Awaiting requested review from )?({values.LOGIN})"
    r"(?: ?\1)?(?: (?:approved these|requested) changes| left review comments)?"
    r"(?: ?Awaiting requested review from .*| is a code owner.*)?"
)
_WIDGETS = re.compile(
    r"Loading|Request|Suggestions|Uh oh!|There was an error.*|Please reload this page|\.|None yet"
)
_ADDED_BY_EXTENSION = re.compile(r".* filters")

# Text that a browser hides, and so leaves out of a copy, as it does each label's description.
_HIDDEN_TEXT = re.compile(
    r"^(?:Copy link|Sorry, something went wrong|You signed in with another tab|Have a question)", re.MULTILINE
)
_SCOPED_LABEL = re.compile(r"[\w /-]{1,20}: [^:]{1,30}")  # "topic: not user facing"
_STOCK_LABELS = ("good first issue", "help wanted")
_STOCK_DESCRIPTION = re.compile(
    r" ?(?:Something isn't working|New feature or request|Improvements or additions to documentation"
    r"|Good for newcomers|Extra attention is needed|Further information is requested|This will not be worked on"
    r"|This issue or pull request already exists|This doesn't seem right"
    r"|Pull requests that update (?:a dependency file|[\w .#+]{1,20}? code))"
)


class Sidebar(NamedTuple):
    reviewers: tuple[str, ...] | None
    labels: tuple[str, ...] | None  # None when their names cannot be told apart
    label_words: tuple[str, ...]


def find_sidebar(page: Page) -> Sidebar | None:
    matches = list(_SIDEBAR.finditer(page.flow)) or list(_OLD_SIDEBAR.finditer(page.flow))
    if not matches:
        return None
    found = matches[-1]
    reviewers = found.groupdict().get("reviewers")
    first, end = map(page.line_at, found.span("labels"))
    return Sidebar(
        reviewers=None if reviewers is None else _reviewers(reviewers.split("\n")),
        labels=_labels(page, first, end),
        label_words=tuple(found["labels"].split()),
    )


def _reviewers(lines: list[str]) -> tuple[str, ...] | None:
    matches = (_REVIEWER.fullmatch(line) for line in lines if not _WIDGETS.fullmatch(line))
    logins = values.distinct(found[1] for found in matches if found)
    return logins if logins or "No reviews" in lines else None


def _labels(page: Page, first: int, end: int) -> tuple[str, ...] | None:
    if links := [link for link in LINK.finditer(page.source(first, end)) if "label" in link[2]]:
        return values.distinct(" ".join(without_markup(link[1]).split()) for link in links)
    if "None yet" in page.lines[first:end]:
        return ()
    lines = []
    for line in page.lines[first:end]:
        if _ADDED_BY_EXTENSION.fullmatch(line):
            break
        if not _WIDGETS.fullmatch(line):
            lines.append(line)
    if len(lines) > 1 and not _HIDDEN_TEXT.search(page.flow):
        return values.distinct(lines)
    names = values.distinct(map(str.strip, _STOCK_DESCRIPTION.sub("\n", "\n".join(lines)).split("\n")))
    one_a_line = len(lines) > 1 or page.is_node_per_line
    return names if names and all(_is_one_label(name, page, one_a_line) for name in names) else None


def _is_one_label(name: str, page: Page, one_a_line: bool) -> bool:
    """Words on a line may be one label, several, or a label's description."""
    if " " not in name or name in _STOCK_LABELS or (one_a_line and _SCOPED_LABEL.fullmatch(name)):
        return True
    added = re.search(rf"added\sthe\s{re.escape(name)}\slabel\b", page.flow)
    return bool(added) and (page.is_node_per_line or not _HIDDEN_TEXT.search(page.flow))
