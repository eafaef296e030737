"""The header of a page: its heading, state badge and summary, in the markup of each era."""

import re
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from pullbook.github.references import REPO
from pullbook.model import State
from pullbook.read import values
from pullbook.read.html.document import text_of, time_in
from pullbook.read.text.phrases import BADGES
from pullbook.read.text.summary import SUMMARY, Ref, parse_ref

# In each of these, the order is 2026, then 2015 to 2026, then 2013.
_SUMMARY = "[class*=PageHeader-Description], .gh-header-meta, .pull-head"
_HEADING = "h1[class*=PageHeader-Title] .markdown-title, .js-issue-title, .discussion-topic-title"
_BADGE = "[class*=StateLabel], .State, .state, .state-indicator"
_BRANCHES = "a[class*=BranchName], [data-component=BranchName], .commit-ref"

_BRANCH_LINK = re.compile(rf"/({REPO})/tree/")


class Header(NamedTuple):
    state: State | None = None
    author: str | None = None
    merged_by: str | None = None
    merged_at: str | None = None
    commits: int | None = None
    base: Ref = Ref()
    head: Ref = Ref()


def read_heading(tree: LexborHTMLParser) -> str | None:
    heading = tree.css_first(_HEADING)
    if not heading:
        return None
    pieces = (
        f"`{node.text()}`" if node.tag == "code" else node.text() for node in heading.iter(include_text=True)
    )
    return values.line(" ".join("".join(pieces).split()))


def read_header(tree: LexborHTMLParser) -> Header | None:
    for node in tree.css(_SUMMARY):
        if sentence := SUMMARY.search(" ".join(node.text(separator=" ").split())):
            return _header(node, sentence)
    return None


def _header(node: LexborNode, sentence: re.Match[str]) -> Header:
    merged = sentence[1].lower() == "merged"
    branches = [_ref(branch) for branch in {found.mem_id: found for found in node.css(_BRANCHES)}.values()]
    actor = _actor(node, sentence.string[: sentence.start()])
    return Header(
        state="merged" if merged else BADGES.get(text_of(node.css_first(_BADGE)).lower()),
        author=None if merged else actor,
        merged_by=actor if merged else None,
        merged_at=time_in(node),
        commits=values.count(re.sub("[,.]", "", sentence[2])),
        base=branches[0] if branches else Ref(),
        head=branches[1] if len(branches) > 1 else Ref(),
    )


def _actor(node: LexborNode, before_verb: str) -> str | None:
    link = next((link for link in node.css("a") if (name := text_of(link)) and name in before_verb), None)
    return login_of(link)


def login_of(link: LexborNode | None) -> str | None:
    """A link to a person reads "mona" or "Mona Lisa (mona)". A bot's leads to `/apps/`."""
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
    link = _BRANCH_LINK.search(node.attributes.get("href") or "")
    return parse_ref(shown)._replace(repo=link[1] if link else None)
