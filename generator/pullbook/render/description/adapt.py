"""Fit sanitised HTML to a page: GitHub's autolinks, images as links, and smaller headings."""

import html
import re
from functools import partial
from typing import NamedTuple
from urllib.parse import urljoin

from pullbook.github import issue_url
from pullbook.github.references import ISSUE_ADDRESS, NUMBER, REPO

# The sanitiser always writes attributes in double quotes, and text with `<` escaped.
# This finds the tags that need a look, and simple code whole. The others can pass for text.
_TAG = re.compile(
    r'(<(?:code>[^<]*+</code>|/?(?:a|code|h[1-6]|img|pre)>|[a-z0-9]++ (?:[^>"]++|"[^"]*+")*+>))'
)
_TAG_NAME = re.compile(r"</?([a-z0-9]+)")
_ATTRIBUTE = re.compile(r' ([a-z]+)="([^"]*)"')
_HEADINGS = {"h1": "h3", "h2": "h3", "h3": "h4", "h5": "h4", "h6": "h4"}
# ../../guide.md#setup: in a note, another page of the site
_PAGE = re.compile(r"[\w.-][\w./-]*\.md(?:#[\w-]+)?")
_VERBATIM = ("a", "code", "pre")

# #7, GH-7, octo/app#7, @ada
_AUTOLINK = re.compile(
    rf"(?<![\w/@&.-])(?:(?:(?P<repo>{REPO})?#|GH-)(?P<number>{NUMBER})"
    r"|@(?P<user>[A-Za-z0-9][A-Za-z0-9-]{0,38}+)(?![/@]|\.\w))(?!\w)"
)
# GitHub shows a bare link to a pull request or an issue as its number.
_BARE_REFERENCE = re.compile(rf'<a href="(?P<url>https://{ISSUE_ADDRESS})">(?P=url)</a>')


class WrittenAt(NamedTuple):
    """Where some prose was written, which gives its links their meaning."""

    host: str
    repo: str | None
    home: str | None  # the repository that a bare "#7" means
    base: str | None  # the address that a relative link starts from
    is_note: bool = False  # the user's own, which may link to a page of the site


def adapt(markup: str, at: WrittenAt) -> str:
    """Link references and mentions, turn images into links, and shrink headings."""
    parts = _TAG.split(markup)
    link = partial(_autolink, host=at.host, home=at.home)
    headings = _HEADINGS if "<h1>" in markup or "<h2>" in markup else _HEADINGS | {"h3": "h3"}
    inside = dict.fromkeys(_VERBATIM, 0)
    for position, part in enumerate(parts):
        if position % 2:
            is_whole_code = part.startswith("<code>") and part.endswith("</code>")
            parts[position] = part if is_whole_code else _tag(part, inside, headings, at)
        elif _may_autolink(part) and not any(inside.values()):
            lines = part.split("\n")
            parts[position] = "\n".join([_AUTOLINK.sub(link, s) if _may_autolink(s) else s for s in lines])
    return _BARE_REFERENCE.sub(lambda found: _shortened(found, at), "".join(parts))


def _may_autolink(text: str) -> bool:
    return "#" in text or "@" in text or "GH-" in text


def _tag(tag: str, inside: dict[str, int], headings: dict[str, str], at: WrittenAt) -> str:
    name = found[1] if (found := _TAG_NAME.match(tag)) else ""
    if name in headings:
        return tag.replace(name, headings[name], 1)
    if name == "img":
        return _image(dict(_ATTRIBUTE.findall(tag)), at.base, in_link=bool(inside["a"]))
    if name in inside:
        inside[name] += -1 if tag.startswith("</") else 1
    if tag.startswith("<a "):
        attributes = dict(_ATTRIBUTE.findall(tag))
        address = attributes.get("href", "")
        is_kept = at.is_note and (_PAGE.fullmatch(address) or address.lower().startswith("mailto:"))
        attributes["href"] = address if is_kept else _absolute(address, at.base)
        return "<a" + "".join(f' {key}="{value}"' for key, value in attributes.items() if value) + ">"
    return tag


def _image(attributes: dict[str, str], base: str | None, in_link: bool) -> str:
    """Showing it would ask another host for it."""
    description = html.escape(html.unescape(attributes.get("alt", "")), quote=False)
    label = f"Image: {description}" if description and description.lower() != "image" else "Image"
    address = _absolute(attributes.get("src", ""), base)
    return f'<a class="pb-image" href="{address}">{label}</a>' if address and not in_link else label


def _absolute(address: str, base: str | None) -> str:
    """A relative address meant something on GitHub, and would be a broken link here."""
    if address.startswith(("https://", "http://", "#fn")):
        return address
    try:
        resolved = urljoin(base, address) if base and address else ""
    except ValueError:
        return ""
    return resolved if resolved.startswith(("https://", "http://")) else ""


def _autolink(found: re.Match[str], host: str, home: str | None) -> str:
    if found["user"]:
        return f'<a href="https://{host}/{found["user"]}">{found[0]}</a>'
    repo = found["repo"] or home
    return f'<a href="{issue_url(host, repo, found["number"])}">{found[0]}</a>' if repo else found[0]


def _shortened(found: re.Match[str], at: WrittenAt) -> str:
    if found["host"] != at.host:
        return found[0]
    repo = "" if found["repo"].lower() == (at.repo or "").lower() else found["repo"]
    return f'<a href="{found["url"]}">{repo}#{found["number"]}</a>'
