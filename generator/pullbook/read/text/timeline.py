"""What GitHub adds round the comments: events, checks, and the sidebar's reviewers and labels."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple

from pullbook.model import Check, Deployments, Record
from pullbook.read import values
from pullbook.read.records import with_inferred_merge
from pullbook.read.text.page import LINK, TextPage, without_markup
from pullbook.read.text.sentences import When, find_actions, joined_refs, parse_ref, when_at
from pullbook.read.values import PRINTED_DAY, VAGUE_DAY

_COMMIT = r"`?(?P<commit>[0-9a-f]{7,40})`?"
_REF = r"(?P<ref>\S{1,300}(?:\s:\s\S{1,300})?)"
_WHEN = rf"(?i:(?:on\s)?(?:{PRINTED_DAY}|{VAGUE_DAY}))"

_MERGED = re.compile(rf"merged\scommit\s{_COMMIT}\sinto\s{_REF}")
_MERGED_BY_QUEUE = re.compile(rf"[Mm]erged\svia\s(?:the\s)?queue\sinto\s{_REF}\swith\scommit\s{_COMMIT}")
_CLOSED = re.compile(r"(closed|reopened)\sthis(?:\sin\s`?[0-9a-f]{7,40}`?)?")
_HEAD_BRANCH = re.compile(rf"(?:deleted|restored|force-pushed)\sthe\s{_REF}\sbranch")
_DEPLOYED = re.compile(
    r"(had\sa\sproblem\sdeploying|(?:temporarily\s)?deployed|requested\sa\sdeployment)"
    rf"\sto\s(.{{1,100}}?)\s(?:{_WHEN}|—\swith)"
)
_CHECKS_SUMMARY = re.compile(
    r"^(?:[0-9]+(?: of [0-9]+)? checks? (?:passed|failed)|All checks have (?:passed|failed)"
    r"|Some checks were not successful|Workflow runs completed with no jobs)(?=…?$)",
    re.MULTILINE,
)
_CHECKS_COMMIT = re.compile(rf"(?<!\S){_COMMIT}\sSelect commit")
# "lint / ruff succeeded Mar 2, 2026 in 4s"
_CHECK = re.compile(r"^(.{1,200}?)\s(succeeded|failed|skipped|cancelled|timed out)\b", re.MULTILINE)

_AFTER_LABELS = re.compile(r"Projects|Milestone|Type")
_LONGEST_SECTION = 120
_MOST_TRIES = 5
_REVIEWER = re.compile(
    rf"(?:@\S+ )?(?:Awaiting requested review from )?({values.LOGIN})"
    r"(?: ?\1)?(?: (?:approved these|requested) changes| left review comments)?"
    r"(?: ?Awaiting requested review from .*| is a code owner.*)?"
)
_FULL_NAME = re.compile(rf"^.{{1,300}} \(({values.LOGIN})\)")  # "Mona Lisa (she/her) (mona)"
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


class Merge(NamedTuple):
    """What the event of a merge says."""

    by: str | None = None
    commit: str | None = None
    base: str | None = None
    day: str | None = None


def find_merge(page: TextPage) -> Merge | None:
    """Find the event of the merge, by a person or by the queue."""
    for actor, found in find_actions(page.text, _MERGED):
        ref, _, rest = joined_refs(page.text[found.start("ref") :][:500]).replace("\n", " ").partition(" ")
        when = when_at(rest, 0)
        return Merge(actor.login, found["commit"], parse_ref(ref).branch, when and when.day)
    if queued := _MERGED_BY_QUEUE.search(page.text):
        when = when_at(page.text, queued.end())
        return Merge(None, queued["commit"], parse_ref(queued["ref"]).branch, when.day) if when else None
    return None


def find_closing(page: TextPage) -> When | None:
    """The last time that it was closed, unless it was reopened since."""
    closing = None
    for found in _events(page, _CLOSED):
        if when := when_at(page.text, found.end()):
            closing = when if found[1] == "closed" else None
    return closing


def find_head(page: TextPage) -> str | None:
    """Find the head branch in the events. The base can be force-pushed or deleted too, so they must agree."""
    branches = {parse_ref(found["ref"]).branch for found in _events(page, _HEAD_BRANCH)}
    return branches.pop() if len(branches) == 1 else None


def find_deployments(page: TextPage) -> tuple[Deployments, ...] | None:
    """Count the deployments to each environment, and those that failed."""
    counts: Counter[str] = Counter()
    failures: Counter[str] = Counter()
    for verb, environment in (found.groups()[:2] for found in _events(page, _DEPLOYED)):
        counts[environment] += 1
        failures[environment] += verb.startswith("had")
    return tuple(Deployments(name, counts[name], failures[name]) for name in sorted(counts)) or None


def find_checks_summary(page: TextPage) -> str | None:
    """Find the last line like "2 of 3 checks passed"."""
    summaries = _CHECKS_SUMMARY.findall(page.text)
    return summaries[-1] if summaries else None


def with_checks(record: Record, page: TextPage) -> Record:
    """Add the summary of the checks, and on a Checks tab its commit and the checks that are open."""
    record = replace(record, checks_summary=find_checks_summary(page))
    tab = _CHECKS_COMMIT.search(page.text)
    if not tab or "File filter" in page.text:  # the Files tab has a menu of commits too
        return record
    results = _CHECK.finditer(page.text, tab.end())
    checks = (Check(found[1], found[2]) for found in results if when_at(page.text, found.end()))
    return replace(record, checks=tuple(dict.fromkeys(checks)) or None, checks_commit=tab["commit"])


def _events(page: TextPage, verb: re.Pattern[str]) -> Iterator[re.Match[str]]:
    for actor, found in find_actions(page.text, verb):
        if actor.login not in ("I", "We", "we", "You", "you"):
            yield found


def with_sidebar(record: Record, page: TextPage) -> Record:
    """Add the reviewers and labels. A comment's "Labels" heading lacks the sidebar's others round it."""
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
        logins = None if reviewers is None else _reviewers(page.lines[reviewers + 1 : assignees])
        labels = _labels(page, heading + 1, end)
        # Even labels that cannot be told apart show whether "Merged" is among them.
        words = tuple(" ".join(page.lines[heading + 1 : end]).split())
        record = with_inferred_merge(replace(record, labels=labels or words))
        return replace(record, labels=labels, reviewers=logins)
    return record


def _heading_above(page: TextPage, index: int, name: str) -> int | None:
    above = range(index - 1, max(-1, index - _LONGEST_SECTION), -1)
    return next((index for index in above if page.lines[index] == name), None)


def _reviewers(lines: list[str]) -> tuple[str, ...] | None:
    shown = (_FULL_NAME.sub(r"\1", line) for line in lines if not _WIDGETS.fullmatch(line))
    matches = map(_REVIEWER.fullmatch, shown)
    logins = values.distinct(found[1] for found in matches if found)
    return logins if logins or "No reviews" in lines else None


def _labels(page: TextPage, first: int, end: int) -> tuple[str, ...] | None:
    """None when their names cannot be told apart."""
    if links := [link for link in LINK.finditer(page.source(first, end)) if "label" in link[2]]:
        return values.distinct(" ".join(without_markup(link[1]).split()) for link in links)
    if "None yet" in page.lines[first:end]:
        return ()
    section = takewhile(lambda line: not _ADDED_BY_EXTENSION.fullmatch(line), page.lines[first:end])
    lines = [line for line in section if not _WIDGETS.fullmatch(line)]
    names = values.distinct(map(str.strip, _STOCK_DESCRIPTION.sub("\n", "\n".join(lines)).split("\n")))
    is_browser_copy = len(lines) > 1 and not _HIDDEN_TEXT.search(page.text)
    if is_browser_copy and not any(map(_SENTENCE.fullmatch, names)):
        return names
    one_a_line = len(lines) > 1 or page.is_node_per_line
    return names if names and all(_is_one_label(name, page, one_a_line) for name in names) else None


def _is_one_label(name: str, page: TextPage, one_a_line: bool) -> bool:
    """Words on a line may be one label, several, or a label's description."""
    if " " not in name or name in _STOCK_LABELS or (one_a_line and _SCOPED_LABEL.fullmatch(name)):
        return True
    added = re.search(rf"added\sthe\s{re.escape(name)}\slabel\b", page.text)
    return bool(added) and (page.is_node_per_line or not _HIDDEN_TEXT.search(page.text))
