"""Fold the later part of long prose away, so that what follows it on a page stays in reach."""

import re

SHOWN = 1000  # characters of text, or about a phone's screen
LINE = 40  # what a short line counts for, beside its text

_TAG = re.compile(r'<(/?)([a-z0-9]+)(?:[^>"]++|"[^"]*+")*+>')
_BLOCKS = ("blockquote", "details", "div", "dl", "li", "ol", "p", "pre", "section", "table", "ul")


def folded(markup: str, label: str) -> str:
    """Cut sanitised HTML after a block or a list's item, if at least as much follows as is shown."""
    inside, length, done = list[str](), 0, 0
    for tag in _TAG.finditer(markup):
        is_end, name = tag.groups()
        length, done = length + tag.start() - done, tag.end()
        if not is_end:
            inside += [] if name in ("br", "hr") else [name]
            continue
        del inside[-1:]
        length += LINE if name in _BLOCKS else 0
        rest = markup[done:].lstrip()
        if length < SHOWN or name not in _BLOCKS or inside not in ([], ["ul"]) or rest.startswith("</"):
            continue
        if len(_TAG.sub("", rest)) < SHOWN:
            break
        close, reopen = ("</ul>", "<ul>") if inside else ("", "")
        fold = f'<details class="pb-fold">\n<summary>{label}</summary>\n{reopen}{rest}\n</details>'
        return f"{markup[:done]}{close}\n{fold}"
    return markup
