"""Events in the conversation, and the results on a Checks tab."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from pullbook.model import Check, Deployments
from pullbook.read.text.page import Page
from pullbook.read.text.phrases import actor_before, when_at
from pullbook.read.text.summary import joined_refs, parse_ref
from pullbook.read.times import PRINTED_DAY, VAGUE_DAY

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


class Merge(NamedTuple):
    by: str | None = None
    commit: str | None = None
    base: str | None = None
    day: str | None = None


class Closing(NamedTuple):
    day: str | None


def find_merge(page: Page) -> Merge | None:
    for found in _MERGED.finditer(page.flow):
        if (actor := actor_before(page.flow, found.start())) and actor.starts_line:
            ref, _, rest = (
                joined_refs(page.flow[found.start("ref") :][:500]).replace("\n", " ").partition(" ")
            )
            when = when_at(rest, 0)
            return Merge(actor.login, found["commit"], parse_ref(ref).branch, when and when.day)
    if queued := _MERGED_BY_QUEUE.search(page.flow):
        when = when_at(page.flow, queued.end())
        return Merge(None, queued["commit"], parse_ref(queued["ref"]).branch, when.day) if when else None
    return None


def find_closing(page: Page) -> Closing | None:
    """The last time that it was closed, unless it was reopened since."""
    closing = None
    for found in _events(page, _CLOSED):
        if when := when_at(page.flow, found.end()):
            closing = Closing(when.day) if found[1] == "closed" else None
    return closing


def find_head(page: Page) -> str | None:
    """The base branch can be force-pushed or deleted too, so events that disagree tell nothing."""
    branches = {parse_ref(found["ref"]).branch for found in _events(page, _HEAD_BRANCH)}
    return branches.pop() if len(branches) == 1 else None


def find_deployments(page: Page) -> tuple[Deployments, ...] | None:
    counts: Counter[str] = Counter()
    failures: Counter[str] = Counter()
    for verb, environment in (found.groups()[:2] for found in _events(page, _DEPLOYED)):
        counts[environment] += 1
        failures[environment] += verb.startswith("had")
    return tuple(Deployments(name, counts[name], failures[name]) for name in sorted(counts)) or None


def find_checks_summary(page: Page) -> str | None:
    summaries = _CHECKS_SUMMARY.findall(page.flow)
    return summaries[-1] if summaries else None


def find_checks(page: Page) -> tuple[str | None, tuple[Check, ...] | None]:
    """The commit that a Checks tab shows, and the checks that are open on it."""
    tab = _CHECKS_COMMIT.search(page.flow)
    if not tab or "File filter" in page.flow:  # the Files tab has a menu of commits too
        return None, None
    results = _CHECK.finditer(page.flow, tab.end())
    checks = (Check(found[1], found[2]) for found in results if when_at(page.flow, found.end()))
    return tab["commit"], tuple(dict.fromkeys(checks)) or None


def _events(page: Page, verb: re.Pattern[str]) -> Iterator[re.Match[str]]:
    for found in verb.finditer(page.flow):
        actor = actor_before(page.flow, found.start())
        if actor and actor.starts_line and actor.login not in ("I", "We", "we", "You", "you"):
            yield found
