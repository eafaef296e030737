"""Cut a saved page down to what it shows and what is read of it.

GitHub puts tokens in ever new attributes, tags and scripts, so this lists what stays, not what goes.
The markup is edited as text, since a parser would finish a page that is cut off.
"""

import json
import re

from pullbook.read.html.parts import EMBEDDED_DATA, embedded_pulls

_ATTRIBUTES = frozenset({
    # These are read.
    "alt", "aria-current", "checked", "class", "colspan", "data-canonical-src", "data-component", "data-name",
    "datetime", "href", "id", "lang", "src", "start", "target", "title", "type",
    # These keep the page legible in a browser.
    "d", "height", "hidden", "open", "rel", "style", "viewbox", "width",
})  # fmt: skip
_META = re.compile(r"og:(?:title|url)|(?:expected-)?hostname|octolytics-dimension-repository_\w+|viewport")

_INSIDE_TAG = r"""(?:=\s*+"[^"]*+"?|=\s*+'[^']*+'?|[^>])*+"""
_MARKUP = re.compile(
    r"(?P<comment><!--.*?(?:-->|\Z))"
    rf"|<script\b(?P<script>{_INSIDE_TAG})>(?P<code>.*?)(?:</script\s*>|\Z)"
    rf"|<(?P<tag>[a-z][^\s/>]*+)(?P<attributes>{_INSIDE_TAG})(?P<end>>?)",
    re.IGNORECASE | re.DOTALL,
)
_ATTRIBUTE = re.compile(r"""([^\s=/]++)(?:\s*+=\s*+("[^"]*+"?|'[^']*+'?|\S*+))?""")
_SAVED_FROM = re.compile(r"<!--\s*(?:saved from url=|Page saved with SingleFile)")
_BODY = re.compile(r"<body\b[^>]*+>")
_MAIN = re.compile(r'<main\b|<div [^<>]{0,200}class="application-main')


def scrub(html: str) -> str:
    """Return a page without its scripts, its forms' values, the viewer's menus, and all other hidden data."""
    return _without_menus(_MARKUP.sub(_kept, html))


def _without_menus(html: str) -> str:
    """They name the viewer and their repositories. Only a page with no title needs anything of them."""
    body = _BODY.search(html)
    main = body and _MAIN.search(html, body.end())
    if body and main and "Pull Request #" in html[: body.start()]:
        # Its blocks stay, so that a page which lacks its last tags still opens as many as it closes.
        blocks = re.findall(r"</?div\b", html[body.end() : main.start()])
        return html[: body.end()] + "".join(f"{tag}>" for tag in blocks) + html[main.start() :]
    return html


def _kept(markup: re.Match[str]) -> str:
    if markup["comment"]:
        return markup[0] if _SAVED_FROM.match(markup[0]) else ""
    if not markup["tag"]:
        return _embedded_data(markup["code"]) if EMBEDDED_DATA in markup["script"] else ""
    tag, attributes = markup["tag"].lower(), list(_ATTRIBUTE.finditer(markup["attributes"]))
    values = {found[1].lower(): (found[2] or "").strip("\"'") for found in attributes}
    if tag == "meta":
        is_read = _META.fullmatch(values.get("name") or values.get("property") or "")
        return markup[0] if is_read else '<meta charset="utf-8">' if "charset" in values else ""
    if tag == "link" and values.get("rel") != "stylesheet":
        return ""
    kept = "".join(f" {found[0]}" for found in attributes if found[1].lower() in _ATTRIBUTES)
    closing = " /" if markup["attributes"].endswith(("'/", '"/', " /")) else ""
    return f"<{markup['tag']}{kept}{closing}{markup['end']}"


def _embedded_data(script: str) -> str:
    routes = {str(place): {"pullRequest": pull} for place, pull in enumerate(embedded_pulls(script))}
    data = json.dumps({"payload": routes}).replace("<", r"\u003c")
    return f'<script type="application/json" data-target="{EMBEDDED_DATA}">{data}</script>'
