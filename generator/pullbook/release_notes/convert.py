"""A release's part of a file or a message, as Markdown that stands alone."""

import re
from collections.abc import Iterator, Mapping, Sequence
from textwrap import dedent
from typing import Any

import pyromark

from pullbook.cache.keys import digest
from pullbook.model.release_notes import CUT_SHORT
from pullbook.release_notes.roles import NotesPlace, backslashed, escaped, role_text
from pullbook.release_notes.sections import Chunk, Markup
from pullbook.release_notes.titles import is_dateline

OPTIONS = pyromark.Options.ENABLE_TABLES | pyromark.Options.ENABLE_STRIKETHROUGH
LONGEST_NOTES = 200_000
_LONGEST_RST_LINE = 4000  # docutils takes time with the square of it
_TOP_LEVEL = 3  # under a page's title and the release's own heading

# [1.2]: https://example.com, and reStructuredText's `.. _uvloop: https://example.com`
_DEFINITION = re.compile(
    r"^ {0,3}\[([^\[\]^\n][^\[\]\n]{0,200})\]:[ \t]*(\S+)(?: +[\"'(].*)? *$", re.MULTILINE
)
_TARGET = re.compile(r"^ *\.\. _`?([^`:\n]{1,200})`?:\s+(https?://\S+)", re.MULTILINE)
_MYST_ROLE = re.compile(rb"\{([\w:-]{1,40})\}$")
# A rule at the end of a section, or the anchor of the next one
_TRAILER = re.compile(r"\s*(?:[-=*_ ]{3,}|<a (?:name|id)=[^<>]*> ?</a>|\([\w.-]+\)=)?\s*")
_CODE_SPAN = re.compile(r"(`[^`\n]+`|https?://\S+)")
_OLD_QUOTES = re.compile(
    r"(?<!\S)`([^`'\n]+)'(?=[\s.,;:)]|$)(?![^`\n]*\S`(?!\w))"
)  # `this', and not `a 'b' c`
# Plain text's other ways to start an item: a bullet, an outline's stars, or a column of issues' numbers
_OTHER_ITEM = re.compile(r"(?m)^( *)[o•] +|^\*(\*+) (?!.*\*$)|^ *((?:#\d+ (?:\.\.(?:\n *| ))?){1,20}) ")
# In plain text a star is a bullet, or a wildcard. A tag is a placeholder, and __init__ is a name.
_NOT_MARKUP = re.compile(r"<(?=[A-Za-z/!?])(?!https?:|$)|(?<=\w)\*(?!\*)(?=.{0,200}\*)|(?<!\w)__(?=\w+__)")


def link_targets(text: str, markup: Markup) -> dict[str, str]:
    """The addresses that a file names once, for all its sections to use."""
    found = (_TARGET if markup == "rst" else _DEFINITION).findall(text)
    return {" ".join(name.lower().split()): target for name, target in reversed(found)}


class Converter:
    """Converts notes, and gives docutils only the text that it has not had before."""

    def __init__(self, earlier: Mapping[str, str]) -> None:
        self._earlier = earlier
        self.parsed: dict[str, str] = {}

    def markdown(
        self, chunks: Sequence[Chunk], markup: Markup, targets: Mapping[str, str], place: NotesPlace
    ) -> str:
        """Join a release's chunks, without its date and without the headings that have nothing under them."""
        blocks: list[tuple[int, str]] = []
        room = LONGEST_NOTES
        for level, heading, whole in chunks:
            text = whole if len(whole) <= room else whole[:room].rpartition("\n")[0] or whole[:room]
            if heading and not is_dateline(heading):
                while blocks and blocks[-1][0] >= level:
                    blocks.pop()
                blocks.append((level, " ".join(self._convert(heading, markup, targets, place).split())))
            lines = self._convert(text, markup, targets, place).split("\n")
            while lines and _TRAILER.fullmatch(lines[-1]):
                lines.pop()
            while lines and (not lines[0].strip() or (not blocks and is_dateline(lines[0]))):
                del lines[0]
            blocks += [(0, "\n".join(lines))] if lines else []
            if (room := room - len(whole) - len(heading or "")) < 0:
                break
        while blocks and blocks[-1][0]:
            blocks.pop()
        levels = sorted({level for level, _ in blocks if level})
        marks = {level: "#" * min(_TOP_LEVEL + rank, 6) + " " for rank, level in enumerate(levels)}
        return "\n\n".join(marks.get(level, "") + text for level, text in blocks) + CUT_SHORT * (room < 0)

    def _convert(self, text: str, markup: Markup, targets: Mapping[str, str], place: NotesPlace) -> str:
        if markup == "plain":
            return _from_plain(text)
        flat = " ".join(text.lower().split())
        used = {name: target for name, target in targets.items() if name in flat}
        if markup == "markdown":
            return _from_markdown(text, used, place)
        key = digest(text, used, place).hex()
        self.parsed[key] = self._earlier[key] if key in self._earlier else _from_rst(text, used, place)
        return self.parsed[key]


def _from_rst(text: str, targets: Mapping[str, str], place: NotesPlace) -> str:
    from pullbook.release_notes.rst import rst_to_markdown

    if max(map(len, text.split("\n"))) > _LONGEST_RST_LINE:
        return escaped(text)
    try:
        return rst_to_markdown(text, targets, place)
    except Exception:  # docutils fails in many ways on odd input, and the words are worth having anyway
        return escaped(text)


def _from_plain(text: str) -> str:
    """Text that is indented after a gap would become code, so that a list would lose its items."""
    text = dedent(text.expandtabs()).lstrip("\n")
    margin = len(text) - len(text.lstrip(" "))  # a column of numbers may jut out of it
    text = _OTHER_ITEM.sub(_as_item, re.sub(rf"(?m)^ {{0,{margin}}}", "", text))
    text = _OLD_QUOTES.sub(r"`\1`", text)
    paragraphs = re.split(r"\n\s*\n", text)
    is_list = re.compile(r" {4,}[-*+] ").match
    parts = _CODE_SPAN.split("\n\n".join(dedent(each) if is_list(each) else each for each in paragraphs))
    return "".join(part if odd % 2 else _NOT_MARKUP.sub(backslashed, part) for odd, part in enumerate(parts))


def _as_item(found: re.Match[str]) -> str:
    indentation, stars, numbers = found.groups("")
    return indentation + "  " * (len(stars) - 1) + "- " + re.sub(r"\.\.\s+", "", numbers)


def _from_markdown(text: str, targets: Mapping[str, str], place: NotesPlace) -> str:
    own = _DEFINITION.sub("", dedent(text)).encode()
    source = "".join(f"[{name}]: {target}\n" for name, target in targets.items()).encode() + b"\n"
    parts, done = [], len(source)
    source += own
    for start, end, replacement in _edits(source, place):
        if start >= done:
            parts += [source[done:start], replacement.encode()]
            done = end
    return b"".join([*parts, source[done:]]).decode()


def _edits(source: bytes, place: NotesPlace) -> Iterator[tuple[int, int, str]]:
    """Make each link whole, join wrapped lines, show MyST's roles, and drop comments."""
    links: list[Any] = []
    last = 0
    events: Any = pyromark.events_with_range(source.decode(), options=OPTIONS)
    for event, span in events:
        start, end = span["start"], span["end"]
        match event:
            case {"Start": {"Link": link} | {"Image": link}}:
                links.append(link)
                end = source.find(b"[", start) + 1
            case {"End": "Link" | "Image"}:
                if (link := links.pop())["link_type"] not in ("Autolink", "Email"):
                    tail = end + 2 * (link["link_type"] == "Collapsed" and source[end : end + 2] == b"[]")
                    yield last, tail, f"]({place.address(link['dest_url'])})"
            case "SoftBreak":
                following = source[end : end + 80]
                yield start, end + len(following) - len(following.lstrip(b" \t>")), " "
            case {"Code": text} if role := _MYST_ROLE.search(source, max(start - 50, 0), start):
                yield role.start(), end, role_text(role[1].decode(), text, place)
            case {"Start": "HtmlBlock"} | {"InlineHtml": _} if source.startswith(b"<!--", start):
                yield start, source.find(b"-->", start) + 3 if b"-->" in source[start:end] else end, ""
        last = end
