"""A page's header, description, timeline and sidebar, in each era's markup and the JSON added in 2026."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace

from selectolax.lexbor import LexborHTMLParser, LexborNode

from pullbook.github.references import BRANCH_PATH, COMMIT
from pullbook.model import Record
from pullbook.read import values
from pullbook.read.html.document import text_of, time_in
from pullbook.read.payloads.objects import NOTHING, Object, as_object
from pullbook.read.text import timeline
from pullbook.read.text.page import TextPage
from pullbook.read.text.sentences import BADGES, SUMMARY, Ref, parse_ref
from pullbook.read.values import parse_time

# In each of these, the order is 2026, then 2015 to 2026, then 2013.
_SUMMARY = "[class*=PageHeader-Description], .gh-header-meta, .pull-head"
_HEADING = "h1[class*=PageHeader-Title] .markdown-title, .js-issue-title, .discussion-topic-title"
_BADGE = "[class*=StateLabel], .State, .state, .state-indicator"
_BRANCHES = "a[class*=BranchName], [data-component=BranchName], .commit-ref"

EMBEDDED_DATA = "react-app.embeddedData"
_EMBEDDED_FIELDS = (
    "number", "title", "state", "mergedBy", "baseBranch", "headBranch", "headRepositoryOwnerLogin",
    "headRepositoryName", "commitsCount", "createdTime", "mergedTime", "closedTime",
)  # fmt: skip

_OPENING_COMMENT = re.compile(r"(?:issue|pullrequest)-[0-9]+")
_EVENTS = ".TimelineItem-body, .discussion-item-header"
# Only these events are read, and most of a long timeline is other things.
_EVENT_WORDS = ("erged", "closed", "reopened", "deploy", "branch")
_NONE_GIVEN = ("No description provided.", "No description given.")


def read_heading(tree: LexborHTMLParser) -> str | None:
    """Read the title as the page shows it, with backticks round its code."""
    heading = tree.css_first(_HEADING)
    if not heading:
        return None
    nodes = heading.iter(include_text=True)
    text = "".join(f"`{node.text()}`" if node.tag == "code" else node.text() for node in nodes)
    return values.line(" ".join(text.split()))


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
    before_verb = sentence.string[: sentence.start()]
    named = (link for link in node.css("a") if (name := text_of(link)) and name in before_verb)
    actor = login_of(next(named, None))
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
    scripts = tree.css(f'script[data-target="{EMBEDDED_DATA}"]')
    pulls = (pull for script in scripts for pull in embedded_pulls(script.text()))
    return next((pull for pull in pulls if pull.get("number") == record.number), NOTHING)


def embedded_pulls(script: str) -> Iterator[Object]:
    """Yield each pull request of a page's JSON, with only the fields that are read."""
    try:
        payload = as_object(as_object(json.loads(script)).get("payload"))
    except (ValueError, RecursionError):
        return
    for route in map(as_object, (payload, *payload.values())):
        if "state" in (pull := as_object(route.get("pullRequest"))):
            author = {"login": as_object(pull.get("author")).get("login")}
            yield {name: pull[name] for name in _EMBEDDED_FIELDS if name in pull} | {"author": author}


def with_description(record: Record, tree: LexborHTMLParser) -> Record:
    """Add the description, its author and its time. No review comment has this kind of id."""
    candidates = tree.css("[id^=issue-], [id^=pullrequest-]")
    comment = next((node for node in candidates if _OPENING_COMMENT.fullmatch(node.id or "")), None)
    body = comment.css_first(".comment-body") if comment else None
    if not comment or not body:
        return record
    head = comment.css_first(".timeline-comment-header, .discussion-topic-header")
    author = login_of(head.css_first("a.author, .discussion-topic-author a")) if head else None
    record = replace(record, author=record.author or author, created_at=time_in(head))
    if text_of(body) in _NONE_GIVEN:
        return record
    from pullbook.read.html.markdown import to_markdown  # BeautifulSoup is slow to import

    return replace(record, body=values.body(to_markdown(body, record.host, record.repo)))


def with_sidebar(record: Record, tree: LexborHTMLParser) -> Record:
    """Add the labels and the reviewers."""
    sections = tree.css(".discussion-sidebar-item")
    lists = (section.css_first(".js-issue-labels, .labels") for section in sections)
    labels = next(filter(None, lists), None) or tree.css_first(".js-issue-labels")
    reviewers = next((section for section in sections if text_of(section).startswith("Reviewers")), None)
    return replace(
        record,
        labels=values.distinct(map(_label, labels.css("a"))) if labels else None,
        reviewers=values.distinct(map(login_of, reviewers.css("a.assignee"))) if reviewers else None,
    )


def _label(link: LexborNode) -> str | None:
    return values.line(link.attributes.get("data-name")) or text_of(link)


def with_timeline(record: Record, tree: LexborHTMLParser, *, cut_off: bool) -> Record:
    """Add what the events say. The text reader reads their sentences, and the markup gives times and ids."""
    events = [(node, text) for node in tree.css(_EVENTS) if (text := _event_text(node))]
    page = TextPage("".join(text for _, text in events))
    record = replace(
        record,
        head=record.head or timeline.find_head(page),
        checks_summary=timeline.find_checks_summary(page),
        deployments=None if cut_off else timeline.find_deployments(page),
    )
    if (merge := timeline.find_merge(page)) and merge.commit:
        node = next(node for node, text in events if merge.commit in text and "erged" in text)
        whole_id = re.search(rf"{COMMIT}({merge.commit}[0-9a-f]*)", node.html or "")
        times = (record.merged_at or "", time_in(node) or "")
        commit = values.commit(whole_id[1] if whole_id else merge.commit)
        return replace(record, commit=commit, merged_at=max(times, key=len) or None)
    if not cut_off and timeline.find_closing(page):
        closings = [node for node, text in events if re.search(r"closed\sthis", text)]
        return replace(record, closed_at=time_in(closings[-1]) if closings else None)
    return record


def _event_text(node: LexborNode) -> str | None:
    text = node.text()
    if not any(word in text for word in _EVENT_WORDS) or node.css_first(".comment-body"):
        return None
    lines = (" ".join(line.split()) for line in node.text(separator="\0").split("\0"))
    return "".join(f"{line}\n" for line in lines if line)


def with_checks(record: Record, tree: LexborHTMLParser) -> Record:
    """Add the checks, if this is the Checks tab."""
    tabs = tree.css('a[href$="/checks"]')
    is_open = any(tab.css_matches(".selected, [aria-current=page]") for tab in tabs)
    if not is_open or not (main := tree.css_first("main")):
        return record
    return timeline.with_checks(record, TextPage(main.text(separator="\n") + "\n"))
