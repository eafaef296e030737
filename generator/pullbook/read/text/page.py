"""A page as plain lines, whichever browser, converter or Markdown clipper made it."""

import html
import re
from bisect import bisect_right
from collections.abc import Iterable
from copy import copy
from itertools import accumulate

from pullbook.read import limits
from pullbook.read.limits import UnreadableError
from pullbook.text import clean_line, clean_text

# Added to a last word that may have been cut short, so that no pattern takes it for a whole one.
CUT = "…"

_ICONS = re.compile(r"[\ufffc\u200b\u200e\u200f\ue000-\uf8ff]")
_BULLETS = ("• ", "* ", "- ", "+ ", "◦ ", "□ ")
# Only a converter that puts each text node on a line leaves these on their own.
_LONE_NODES = re.compile(
    r"\n(?:Reload\nto refresh|terms of service\n|Please reload this page\n|#\n[0-9]+\n)|into\n\S+\n:\n"
)

# A target must look like an address, since "[fix](planner) Join in order" is a common style of title.
_TARGET = (
    r"\((?=<?(?:[/#{]|\.\./|https?:|mailto:|data:|[\w.-]{1,99}\.html))"
    r"(?:<[^<>\n]{1,500}>|\{\{ \w{1,99} \}\}|[^\s()]|\([^\s()]{0,99}\))*+"
    r'(?:\s"(?:[^"]|"(?!\))){0,2000}+")?\)'
)
_IMAGE = re.compile(rf"!\[((?:[^\[\]]|\[bot\])*+)\]{_TARGET}")
LINK = re.compile(rf"(?<!\\)\[((?:[^\[\]\\]|\\[\s\S]|\[[^\[\]]*+\])*+)\]({_TARGET})")

# GitHub's own links and headings, as opposed to Markdown that a diff or a description quotes.
_MARKDOWN_SIGNS = re.compile(
    r"\]\((?:https?://[^/\s]{1,99})?/(?:login|join|signup)\b|\]\([^\s()]{0,200}#(?:start-of-content|top|issue-[0-9])"
    r"|\]\([^()\n]{0,300}\)\s{0,9}(?:wants to merge|merged [0-9])"
    r"|^#{1,3} Conversation|^#{1,2} .{1,600}#[0-9]+ *$|\\#[0-9]+ *$",
    re.MULTILINE,
)
_LINE_MARKS = re.compile(
    r"^[ \t]*+(?:(?:[*+-] +)?#{1,6}(?: +|$)|(?:[=*_-] ?){3,}+$|\|[ |:-]*+$|```\w*$)|\\{1,2}$", re.MULTILINE
)
_ESCAPE_OR_BOLD = re.compile(r"(`[^`\n]{1,300}`)|\\([!-/:-@\[-`{-~])|\*\*|(&#?\w{2,8};)")
# Some converters print the closing tags that GitHub puts before each form: `</option></form>`
_CLOSING_TAGS = re.compile(r"^[ \t]*+(?:</[a-z]{1,12}>)++[ \t]*+$", re.MULTILINE)
_OPENING_TAG = re.compile(r"<([a-z]{1,12})\b")


class TextPage:
    """`lines` has no blank lines, markup or runs of spaces, so in `text` one `\\s` parts any two words."""

    def __init__(self, text: str, *, is_markdown: bool = False) -> None:
        text = _ICONS.sub(" ", clean_text(text))
        if "</" in text:
            text = _without_stray_tags(text)
        if text.count("\n") > limits.TEXT_LINES:
            raise UnreadableError(
                f"this text has more than the {limits.TEXT_LINES:,} lines that a page may have. "
                "Save the pull request's Conversation tab."
            )
        self.is_markdown = is_markdown or bool(_MARKDOWN_SIGNS.search(text))
        self._source = text.split("\n")
        plain = without_markup(text).split("\n") if self.is_markdown else self._source
        numbered = [(row, line) for row, raw in enumerate(plain) if (line := self._tidy(raw))]
        self._rows = [row for row, _ in numbered]
        self.lines = [line for _, line in numbered]
        if self.lines and text[-1] not in " \n":
            self.lines[-1] += CUT
        self.text = "\n".join(self.lines)
        self._starts = [0, *accumulate(len(line) + 1 for line in self.lines)]
        self.is_node_per_line = not self.is_markdown and bool(_LONE_NODES.search(self.text))

    def _tidy(self, raw: str) -> str:
        line = " ".join(raw.split())
        is_bullet = line.startswith(_BULLETS) and not line.startswith("- #")
        return line[2:] if is_bullet and (self.is_markdown or raw[0] == " " or line[0] == "•") else line

    def without(self, spans: Iterable[range]) -> "TextPage":
        """A copy in which those lines are blanked out, and all else is where it was."""
        page = copy(self)
        page.lines = self.lines.copy()
        for span in spans:
            for index in span:
                page.lines[index] = "~" * len(self.lines[index])
        page.text = "\n".join(page.lines)
        return page

    def line(self, index: int) -> str:
        """A line, or nothing past the last one."""
        return self.lines[index] if index < len(self.lines) else ""

    def line_at(self, position: int) -> int:
        """The index of the line that holds a position in `text`."""
        return bisect_right(self._starts, position) - 1

    def start_of(self, index: int) -> int:
        """Where a line starts in `text`."""
        return self._starts[min(index, len(self.lines))]

    def offset_of(self, index: int) -> int:
        """Where a line starts in the original text."""
        return sum(len(row) + 1 for row in self._source[: self._rows[index]])

    def source(self, start: int, end: int) -> str:
        """The original text of `lines[start:end]`, with any markup-only lines just before and after."""
        first = self._rows[start - 1] + 1 if start else 0
        return "\n".join(self._source[first : self._rows[end] if end < len(self._rows) else None])

    def is_wrapped_heading(self, index: int) -> bool:
        """Whether a line carries on the Markdown heading just above it."""
        row = self._rows[index]
        return row > 0 and self._source[row - 1].startswith("# ") and not self._source[row].startswith("#")

    def search(self, pattern: re.Pattern[str], start: int, end: int) -> int:
        """The index of the first line from `start` on which `pattern` begins, or else `end`."""
        found = pattern.search(self.text, self.start_of(start), self.start_of(end))
        return self.line_at(found.start()) if found else end

    def find(self, pattern: re.Pattern[str], start: int = 0, end: int | None = None) -> int | None:
        """The index of the first line from `start` that is wholly `pattern`."""
        indexes = range(start, len(self.lines) if end is None else min(end, len(self.lines)))
        return next((index for index in indexes if pattern.fullmatch(self.lines[index])), None)


def without_markup(text: str) -> str:
    """Remove Markdown's marks. Code spans stay, as in titles, and so do line ends, so that rows match."""
    text = LINK.sub(_link_text, _IMAGE.sub(_image_text, text))
    return _ESCAPE_OR_BOLD.sub(_unescaped, _LINE_MARKS.sub("", text))


def _without_stray_tags(text: str) -> str:
    """Blank each line of closing tags that nothing opened."""
    opened = set(_OPENING_TAG.findall(text))
    return _CLOSING_TAGS.sub(
        lambda line: "" if opened.isdisjoint(re.findall(r"\w+", line[0])) else line[0], text
    )


def _unescaped(found: re.Match[str]) -> str:
    return found[1] or found[2] or clean_line(html.unescape(found[3] or ""))


def _image_text(image: re.Match[str]) -> str:
    is_avatar = image[1].startswith("@")
    return _with_line_ends(f" {image[1]} " if is_avatar else "", image)


def _link_text(link: re.Match[str]) -> str:
    """Converters run a link into its neighbours: `[mona](/mona)merged`."""
    before, after = link.string[link.start() - 1 : link.start()], link.string[link.end() : link.end() + 1]
    left = " " if before.isalnum() else ""
    right = " " if after.isalnum() or after == "[" else ""
    unwrapped = link[1].replace("-\n", "-")
    return _with_line_ends(f"{left}{unwrapped}{right}", link)


def _with_line_ends(replacement: str, original: re.Match[str]) -> str:
    return replacement + "\n" * (original[0].count("\n") - replacement.count("\n"))
