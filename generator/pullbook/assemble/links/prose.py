"""What an author says in a description, apart from what they quote, strike out or were given to fill in."""

import re
from collections.abc import Iterator

from pullbook.model import Record

_SET_APART = {"<!--": "-->", "<details": "</details>", "<blockquote": "</blockquote>", "<pre": "</pre>"}
_OPENER = re.compile(r"<!--|<(?:details|blockquote|pre)\b")
_FENCE = re.compile(r"[ \t]{0,12}(`{3,}(?!.*`)|~{3,})")
# `code`, <code>code</code>, ~~struck out~~
_INLINE = re.compile(r"``[^`]{1,500}``|`[^`]{0,500}`|<code>[^<]{0,500}</code>|~~[^~]{1,500}~~")
# [the fix](https://github.com/octo/app/pull/7)
_LINK = re.compile(r"\[[^\[\]]{0,300}\]\((https?://[^\s()]{1,200}/(?:pull|issues)/\d[^\s()]{0,100})\)")


def prose_lines(body: str) -> Iterator[str]:
    """The author's own lines. Code becomes a neutral word, and a link to a pull request its address."""
    fence = None
    for line in _without_blocks(body).split("\n"):
        found = _FENCE.match(line) if "```" in line or "~~~" in line else None
        if fence:
            fence = None if found and found[1].startswith(fence) else fence
        elif found:
            fence = found[1]
        elif not line.lstrip().startswith(">"):
            words = _INLINE.sub("code", line) if "`" in line or "<" in line or "~" in line else line
            yield _LINK.sub(r"\1", words) if "](" in words else words


def name_of(facts: Record) -> str:
    """How evidence refers to an entry, so that it reads the same from either end of a link."""
    return f"#{facts.number}" if facts.number else f"commit {(facts.commit or '')[:7]}"


def _without_blocks(body: str) -> str:
    kept = []
    start = 0
    while found := _OPENER.search(body, start):
        if body[found.start() - 1 : found.start()] == "`":  # only a mention of the tag
            kept.append(body[start : found.end()])
            start = found.end()
            continue
        kept.append(body[start : found.start()])
        closer = _SET_APART[found[0]]
        end = body.find(closer, found.end())
        start = len(body) if end < 0 else end + len(closer)
    return "".join([*kept, body[start:]])
