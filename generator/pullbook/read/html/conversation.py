"""The description, the timeline and the sidebar of a page."""

import re
from dataclasses import replace

from selectolax.lexbor import LexborHTMLParser, LexborNode

from pullbook.github.references import COMMIT
from pullbook.model import Record
from pullbook.read import values
from pullbook.read.html.document import text_of, time_in
from pullbook.read.html.header import login_of
from pullbook.read.text import timeline
from pullbook.read.text.page import TextPage

_OPENING_COMMENT = re.compile(r"(?:issue|pullrequest)-[0-9]+")
_EVENTS = ".TimelineItem-body, .discussion-item-header"
# Only these events are read, and most of a long timeline is other things.
_EVENT_WORDS = ("erged", "closed", "reopened", "deploy", "branch")
_NONE_GIVEN = ("No description provided.", "No description given.")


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
    pieces = (" ".join(piece.split()) for piece in node.text(separator="\0").split("\0"))
    return "".join(f"{piece}\n" for piece in pieces if piece)


def with_checks(record: Record, tree: LexborHTMLParser) -> Record:
    """Add the checks, if this is the Checks tab."""
    tabs = tree.css('a[href$="/checks"]')
    is_open = any(tab.css_matches(".selected, [aria-current=page]") for tab in tabs)
    if not is_open or not (main := tree.css_first("main")):
        return record
    return timeline.with_checks(record, TextPage(main.text(separator="\n") + "\n"))
