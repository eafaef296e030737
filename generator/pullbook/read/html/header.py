"""The header of a page, in the markup of each era, and in the JSON that pages have carried since 2026."""

import json
import re
from dataclasses import replace

from selectolax.lexbor import LexborHTMLParser, LexborNode

from pullbook.github.references import BRANCH_PATH
from pullbook.model import Record
from pullbook.read import values
from pullbook.read.html.document import text_of, time_in
from pullbook.read.payloads.objects import NOTHING, Object, as_object
from pullbook.read.text.sentences import BADGES, SUMMARY, Ref, parse_ref
from pullbook.read.values import parse_time

# In each of these, the order is 2026, then 2015 to 2026, then 2013.
_SUMMARY = "[class*=PageHeader-Description], .gh-header-meta, .pull-head"
_HEADING = "h1[class*=PageHeader-Title] .markdown-title, .js-issue-title, .discussion-topic-title"
_BADGE = "[class*=StateLabel], .State, .state, .state-indicator"
_BRANCHES = "a[class*=BranchName], [data-component=BranchName], .commit-ref"


def read_heading(tree: LexborHTMLParser) -> str | None:
    """Read the title as the page shows it, with backticks round its code."""
    heading = tree.css_first(_HEADING)
    if not heading:
        return None
    pieces = (
        f"`{node.text()}`" if node.tag == "code" else node.text() for node in heading.iter(include_text=True)
    )
    return values.line(" ".join("".join(pieces).split()))


def read_header(tree: LexborHTMLParser) -> Record:
    """Read the badge and the summary under the title."""
    for node in tree.css(_SUMMARY):
        if sentence := SUMMARY.search(" ".join(node.text(separator=" ").split())):
            return _header(node, sentence)
    return Record(origin="html")


def _header(node: LexborNode, sentence: re.Match[str]) -> Record:
    merged = sentence[1].lower() == "merged"
    branches = {found.mem_id: found for found in node.css(_BRANCHES)}.values()
    base, head, *_ = *map(_ref, branches), Ref(), Ref()
    actor = _actor(node, sentence.string[: sentence.start()])
    return Record(
        origin="html",
        state="merged" if merged else BADGES.get(text_of(node.css_first(_BADGE)).lower()),
        author=None if merged else actor,
        merged_by=actor if merged else None,
        merged_at=time_in(node),
        commits=values.count(re.sub("[,.]", "", sentence[2])),
        base=base.branch,
        head=head.branch,
        head_repo=head.repo,
    )


def _actor(node: LexborNode, before_verb: str) -> str | None:
    link = next((link for link in node.css("a") if (name := text_of(link)) and name in before_verb), None)
    return login_of(link)


def login_of(link: LexborNode | None) -> str | None:
    """Read the login from a link, which says "mona" or "Mona Lisa (mona)". A bot's leads to `/apps/`."""
    if not link:
        return None
    name = text_of(link)
    login = name.rpartition("(")[2].removesuffix(")")
    return values.login(login, bot="/apps/" in (link.attributes.get("href") or ""))


def _ref(node: LexborNode) -> Ref:
    """The tooltip is whole where the text may be shortened, and names the repository."""
    tooltip = node.attributes.get("title") or ""
    if " " not in tooltip and (ref := parse_ref(tooltip)).repo:
        return ref
    shown = text_of(node)
    if shown == "unknown repository":
        return Ref()
    link = re.search(BRANCH_PATH, node.attributes.get("href") or "")
    return parse_ref(shown)._replace(repo=link[1] if link else None)


def with_embedded_data(record: Record, tree: LexborHTMLParser) -> Record:
    """Add what the page's JSON says. It dates from the first load, so only its times outrank the page."""
    pull = _pull_request(tree, record)
    if not pull:
        return record
    state = BADGES.get(str(pull.get("state")).lower())
    author = as_object(pull.get("author"))
    head_repo = f"{pull.get('headRepositoryOwnerLogin') or ''}/{pull.get('headRepositoryName') or ''}"
    return replace(
        record,
        title=record.title or values.line(pull.get("title")),
        state=record.state or state,
        author=record.author or values.login(author.get("login")),
        merged_by=record.merged_by or values.login(pull.get("mergedBy")),
        base=record.base or values.line(pull.get("baseBranch")),
        head=record.head or values.line(pull.get("headBranch")),
        head_repo=record.head_repo or values.repo(head_repo),
        commits=record.commits or values.count(pull.get("commitsCount")),
        created_at=parse_time(pull.get("createdTime")) or record.created_at,
        merged_at=parse_time(pull.get("mergedTime")) or record.merged_at,
        closed_at=parse_time(pull.get("closedTime")) or record.closed_at,
    )


def _pull_request(tree: LexborHTMLParser, record: Record) -> Object:
    for script in tree.css('script[data-target="react-app.embeddedData"]'):
        try:
            payload = as_object(as_object(json.loads(script.text())).get("payload"))
        except (ValueError, RecursionError):
            continue
        for route in map(as_object, (payload, *payload.values())):
            pull = as_object(route.get("pullRequest"))
            if pull.get("number") == record.number and "state" in pull:
                return pull
    return NOTHING
