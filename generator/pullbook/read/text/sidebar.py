"""Reviewers and labels, from the sidebar."""

import re
from typing import NamedTuple

from pullbook.read import values
from pullbook.read.text.markdown import LINK, without_markup
from pullbook.read.text.page import Page

_AFTER_LABELS = re.compile(r"Projects|Milestone|Type")
_LONGEST_SECTION = 120
_MOST_TRIES = 5
_REVIEWER = re.compile(
    rf"(?:@\S+ )?(?:Awaiting requested review from )?({values.LOGIN})"
    r"(?: ?\1)?(?: (?:approved these|requested) changes| left review comments)?"
    r"(?: ?Awaiting requested review from .*| is a code owner.*)?"
)
_FULL_NAME = re.compile(rf"^(?:[^()]{{1,150}} \(({values.LOGIN})\))+")  # "Mona Lisa (mona)"
_WIDGETS = re.compile(
    r"Loading|Request|Suggestions|Uh oh!|There was an error.*|Please reload this page|\.|None yet"
)
_ADDED_BY_EXTENSION = re.compile(r".* filters")

# Text that a browser hides, and so leaves out of a copy, as it does each label's description.
_HIDDEN_TEXT = re.compile(
    r"^(?:Copy link|Sorry, something went wrong|You signed in with another tab|Have a question)", re.MULTILINE
)
_SCOPED_LABEL = re.compile(r"[\w /-]{1,20}: [^:]{1,30}")  # "topic: not user facing"
_SENTENCE = re.compile(r"[^\s:]++(?: [^\s:]++){3,}+")  # four words or more, and no scope
_STOCK_LABELS = ("good first issue", "help wanted")
_STOCK_DESCRIPTION = re.compile(
    r" ?(?:Something isn't working|New feature or request|Improvements or additions to documentation"
    r"|Good for newcomers|Extra attention is needed|Further information is requested"
    r"|This will not be worked on|This issue or pull request already exists|This doesn't seem right"
    r"|Pull requests that update (?:a dependency file|[\w .#+]{1,20}? code))"
)


class Sidebar(NamedTuple):
    reviewers: tuple[str, ...] | None
    labels: tuple[str, ...] | None  # None when their names cannot be told apart
    label_words: tuple[str, ...]


def find_sidebar(page: Page) -> Sidebar | None:
    """A comment can have a "Labels" heading too, but not among the sidebar's other headings."""
    headings = [index for index, line in enumerate(page.lines) if line == "Labels"]
    for heading in reversed(headings[-_MOST_TRIES:]):
        end = page.find(_AFTER_LABELS, heading + 1, heading + _LONGEST_SECTION)
        if end is None:
            continue
        assignees = _heading_above(page, heading, "Assignees")
        # Until 2016 the assignee came after the labels.
        if assignees is None and {"Assignee", "Assignees"}.isdisjoint(page.lines[end : end + 4]):
            continue
        reviewers = None if assignees is None else _heading_above(page, assignees, "Reviewers")
        return Sidebar(
            reviewers=None if reviewers is None else _reviewers(page.lines[reviewers + 1 : assignees]),
            labels=_labels(page, heading + 1, end),
            label_words=tuple(" ".join(page.lines[heading + 1 : end]).split()),
        )
    return None


def _heading_above(page: Page, index: int, name: str) -> int | None:
    above = range(index - 1, max(-1, index - _LONGEST_SECTION), -1)
    return next((index for index in above if page.lines[index] == name), None)


def _reviewers(lines: list[str]) -> tuple[str, ...] | None:
    shown = (_FULL_NAME.sub(r"\1", line) for line in lines if not _WIDGETS.fullmatch(line))
    matches = map(_REVIEWER.fullmatch, shown)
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
    names = values.distinct(map(str.strip, _STOCK_DESCRIPTION.sub("\n", "\n".join(lines)).split("\n")))
    is_browser_copy = len(lines) > 1 and not _HIDDEN_TEXT.search(page.flow)
    if is_browser_copy and not any(map(_SENTENCE.fullmatch, names)):
        return names
    one_a_line = len(lines) > 1 or page.is_node_per_line
    return names if names and all(_is_one_label(name, page, one_a_line) for name in names) else None


def _is_one_label(name: str, page: Page, one_a_line: bool) -> bool:
    """Words on a line may be one label, several, or a label's description."""
    if " " not in name or name in _STOCK_LABELS or (one_a_line and _SCOPED_LABEL.fullmatch(name)):
        return True
    added = re.search(rf"added\sthe\s{re.escape(name)}\slabel\b", page.flow)
    return bool(added) and (page.is_node_per_line or not _HIDDEN_TEXT.search(page.flow))
