"""The theme renders one page for each folder. That shell is then filled for every page in the folder."""

import html
import re
from pathlib import Path
from typing import NamedTuple, Self

import jinja2

from pullbook.publish.internals import DARK_SCHEME

NAME = "pullbook-shell-name"
TITLE = "pullbook-shell-title"
CONTENT = "<h1>pullbook-shell-content</h1>"  # without an h1, the theme would add its own

_SLOT = re.compile(f"({NAME}|{TITLE}|{CONTENT})")
_INDENT = re.compile(r"(<(pre|textarea)\b.*?</\2>)|\s*\n\s*", re.DOTALL)
_STYLESHEET = re.compile(r"<link rel=\"?stylesheet[^>]*>")
_BODY = re.compile(r"<body[^>]*>")
_LEAN = Path(__file__).with_name("lean.html")


class Shell(NamedTuple):
    """The theme's HTML around a page's content."""

    parts: tuple[bytes, ...]  # text and slots, in turn

    @classmethod
    def of(cls, page: str) -> Self:
        """Cut a rendered page at its slots."""
        return cls(tuple(map(str.encode, _SLOT.split(_INDENT.sub(lambda found: found[1] or "\n", page)))))

    @property
    def size(self) -> int:
        """The bytes that the shell adds to each page."""
        return sum(map(len, self.parts))

    def fill(self, name: str, title: str, content: str) -> bytes:
        """Return a whole page."""
        values = {NAME: name, TITLE: html.escape(title), CONTENT: content}
        parts = list(self.parts)
        parts[1::2] = [values[slot.decode()].encode() for slot in parts[1::2]]
        return b"".join(parts)

    def lean(self, **view: object) -> "Shell":
        """Keep the styles and drop the theme's chrome, for sites that would otherwise be too large."""
        page = b"".join(self.parts).decode()
        body = _BODY.search(page)
        return Shell.of(
            jinja2.Template(_LEAN.read_text("utf-8"), autoescape=True).render(
                view,
                stylesheets=_STYLESHEET.findall(page),
                body=body[0] if body else "<body>",
                has_dark=DARK_SCHEME in page,
                title=TITLE,
                content=CONTENT,
            )
        )


# A copy's page leads straight on to its original, so it has no use for the theme.
REDIRECT = Shell.of(
    f'<!doctype html><html lang="en"><meta charset="utf-8"><title>{TITLE}</title>{CONTENT}</html>'
)
