"""The Markdown that web clippers write, reduced to the text that the page showed."""

import re

# A target must look like an address, since "[fix](planner) Join in order" is a common style of title.
_TARGET = (
    r"\(<?(?=[/#{]|\.\./|https?:|mailto:|data:|[\w.-]{1,99}\.html)"
    r"(?:\{\{ \w{1,99} \}\}|[^\s()]|\([^\s()]{0,99}\))*+"
    r'(?:\s"(?:[^"]|"(?!\))){0,2000}+")?\)'
)
_IMAGE = re.compile(rf"!\[((?:[^\[\]]|\[bot\])*+)\]{_TARGET}")
LINK = re.compile(rf"(?<!\\)\[((?:[^\[\]\\]|\\[\s\S]|\[[^\[\]]*+\])*+)\]({_TARGET})")

# GitHub's own links and headings, as opposed to Markdown that a diff or a description quotes.
_SIGNS = re.compile(
    r"\]\((?:https?://[^/\s]{1,99})?/(?:login|join|signup)\b|\]\([^\s()]{0,200}#(?:start-of-content|top|issue-[0-9])"
    r"|\)\s{0,9}(?:wants to merge|merged [0-9])|^#{1,3} Conversation|^#{1,2} .{1,600}#[0-9]+ *$|\\#[0-9]+ *$",
    re.MULTILINE,
)
_LINE_MARKS = re.compile(
    r"^[ \t]*+(?:(?:[*+-] +)?#{1,6}(?: +|$)|(?:[=*_-] ?){3,}+$|\|[ |:-]*+$|```\w*$)|\\{1,2}$", re.MULTILINE
)
_ESCAPE_OR_BOLD = re.compile(r"(`[^`\n]{1,300}`)|\\([!-/:-@\[-`{-~])|\*\*")


def is_markdown(text: str) -> bool:
    return bool(_SIGNS.search(text))


def without_markup(text: str) -> str:
    """Code spans stay, as they do in titles. So do line ends, so that rows still match the original's."""
    text = LINK.sub(_link_text, _IMAGE.sub(_image_text, text))
    return _ESCAPE_OR_BOLD.sub(lambda found: found[1] or found[2] or "", _LINE_MARKS.sub("", text))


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
