"""Page templates. Whatever they print is escaped for Markdown, unless it is `Markdown` already."""

import re
from functools import cache
from typing import NamedTuple

import jinja2

from pullbook.render import wording
from pullbook.render.escape import Markdown, escape, front_matter

_BLANK_LINES = re.compile(r"\n\n\n+")


class Page(NamedTuple):
    path: str  # relative to the output folder
    title: str
    text: str  # Markdown, with its front matter
    date: str | None  # of the newest thing on it


def fill(template: str, **view: object) -> Markdown:
    return Markdown(_BLANK_LINES.sub("\n\n", _environment().get_template(template).render(view)).strip())


def page(template: str, path: str, title: str, date: str | None, **view: object) -> Page:
    head = front_matter({"title": title, "hide": ["toc"]})
    return Page(path, title, f"{head}\n\n{fill(template, title=title, **view)}\n", date)


def dotted(*parts: str | None) -> Markdown:
    return joined(" · ", *parts)


def joined(separator: str, *parts: str | None) -> Markdown:
    return Markdown(separator.join(_printed(part) for part in parts if part))


def _printed(value: object) -> str:
    return value if isinstance(value, Markdown) else escape(str(value))


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("pullbook.render"),
        finalize=_printed,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters["day"] = wording.day
    return environment
