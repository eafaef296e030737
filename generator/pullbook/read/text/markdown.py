"""The Markdown that web clippers write, reduced to the text that the page showed."""

import html
import re

from pullbook.text import clean_line

# A target must look like an address, since "[fix](planner) Join in order" is a common style of title.
_TARGET = (
    r"\((?=<?(?:[/#{]|\.\./|https?:|mailto:|data:|[\w.-]{1,99}\.html))"
    r"(?:<[^<>\n]{1,500}>|\{\{ \w{1,99} \}\}|[^\s()]|\([^\s()]{0,99}\))*+"
    r'(?:\s"(?:[^"]|"(?!\))){0,2000}+")?\)'
)
_IMAGE = re.compile(rf"!\[((?:[^\[\]]|\[bot\])*+)\]{_TARGET}")
LINK = re.compile(rf"(?<!\\)\[((?:[^\[\]\\]|\\[\s\S]|\[[^\[\]]*+\])*+)\]({_TARGET})")

# GitHub's own links and headings, as opposed to Markdown that a diff or a description quotes.
_SIGNS = re.compile(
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


def is_markdown(text: str) -> bool:
    return bool(_SIGNS.search(text))


def without_markup(text: str) -> str:
    """Code spans stay, as they do in titles. So do line ends, so that rows still match the original's."""
    text = LINK.sub(_link_text, _IMAGE.sub(_image_text, text))
    return _ESCAPE_OR_BOLD.sub(_unescaped, _LINE_MARKS.sub("", text))


def without_stray_tags(text: str) -> str:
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
