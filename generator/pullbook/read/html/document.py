"""A saved page, parsed within limits."""

import re
from collections import defaultdict
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from pullbook.read import limits
from pullbook.read.limits import UnreadableError
from pullbook.read.values import parse_time
from pullbook.text import clean_line

_TAG = re.compile(r"<(/?)([a-zA-Z][\w-]*+)")
# These need no closing tag, so they say nothing about depth.
_UNCLOSED = frozenset({
    "area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track", "wbr",
    "p", "li", "dd", "dt", "tr", "td", "th", "option",
    "path", "circle", "rect", "line", "polygon", "polyline", "ellipse", "stop", "use",
})  # fmt: skip


class Document(NamedTuple):
    """A page's tree, with the values of its `meta` tags."""

    tree: LexborHTMLParser
    meta: dict[str, str]
    cut_off: bool


def parse(html: str) -> Document:
    """Parse a page, leaving out the unfinished end of one that is cut off."""
    _check_depth(html)  # first, since the parser's time grows with the square of the depth
    cut_off = _is_cut_off(html)
    if cut_off:  # go back to the end of a block, so that no name is left half written
        html = html[: max(html.rfind("</div>"), html.rfind("</title>"), 0)]
    tree = LexborHTMLParser(html)
    tags = (node.attributes for node in tree.css("meta[content]"))
    meta = {tag.get("name") or tag.get("property") or "": tag["content"] or "" for tag in tags}
    return Document(tree, meta, cut_off)


def text_of(node: LexborNode | None) -> str:
    """A node's text, on one clean line."""
    return clean_line(" ".join(node.text().split())) if node else ""


def time_in(node: LexborNode | None) -> str | None:
    """The exact time if the markup has it, and otherwise the day that it prints."""
    found = node.css_first("relative-time, time, time-ago, local-time") if node else None
    if not found:
        return None
    return parse_time(found.attributes.get("datetime")) or parse_time(text_of(found).removeprefix("on "))


def _is_cut_off(html: str) -> bool:
    """Tools that shrink a page leave out its optional closing tags, but they still close every block."""
    if re.search(r"</(?:html|body)\s*>", html[-20_000:], re.IGNORECASE):
        return False
    opened = html.count("<div")
    return (
        opened > html.count("</div>") or not html.rstrip().endswith(">") or (not opened and "<head" in html)
    )


def _check_depth(html: str) -> None:
    """Stop once the tags that are left could not reach the limit, which for most pages is at the first."""
    open_tags: defaultdict[str, int] = defaultdict(int)
    depth = 0
    left = html.count("<") - html.count("</")  # no fewer than the opening tags still to come
    for tag in _TAG.finditer(html):
        if depth + left <= limits.HTML_DEPTH:
            return
        name = tag[2].lower()
        if tag[1]:
            step = -1 if open_tags[name] else 0
        else:
            step = 0 if name in _UNCLOSED else 1
            left -= 1
        open_tags[name] += step
        depth += step
        if depth > limits.HTML_DEPTH:
            raise UnreadableError(
                f"this HTML is nested more than {limits.HTML_DEPTH:,} deep, which GitHub's never is. "
                "Save the pull request's page again."
            )
