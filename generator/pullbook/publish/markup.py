"""A page's draft as HTML, at a fraction of the cost of MkDocs' own page loop."""

import html
import posixpath
import re
from collections.abc import Mapping
from functools import cache, lru_cache
from typing import NamedTuple

import pyromark
from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name
from pygments.token import STANDARD_TYPES
from pygments.util import ClassNotFound

from pullbook.model import Key
from pullbook.render.drafts import MarkdownWriter
from pullbook.render.pages import GeneratedPage
from pullbook.views import addresses

CONTENT_ID = "content"
# Characters of code on one page. Highlighting multiplies size tenfold, and some lexers are slow on odd input.
MOST_HIGHLIGHTED = 6000

_CODE_BLOCK = re.compile(r'<pre><code class="language-([^"]+)">([^<]*)</code></pre>')
_CLASSES: Mapping[str, str] = {
    "state": "pb-badge pb-badge--{}",
    "kind": "pb-kind pb-kind--{}",
    "component": "pb-chip",
    "release": "pb-chip pb-chip--release",
    "mine": "pb-chip pb-chip--mine",
}


class SiteUrls(NamedTuple):
    """Where the site publishes the output folder."""

    output: str
    directory_urls: bool

    def of(self, path: str) -> str:
        """Return the URL of a file in the output folder, from the site's root."""
        is_page = path.endswith(".md")
        return f"{self.output}/{addresses.site_url(path, self.directory_urls) if is_page else path}"


class _HtmlWriter(MarkdownWriter):
    """Writes a draft's slots as the site's own tags."""

    def __init__(self, page: GeneratedPage, urls: SiteUrls, url: str) -> None:
        self._page, self._urls, self._here = page, urls, url.rpartition("/")[0]

    def link(self, path: str, suffix: str, role: str, value: str, label: str) -> str:
        return f"{_link_tag(self._urls, self._here, path, suffix, role, value)}{label}</a>"

    def mention(self, host: str, repo: str, number: str, tag: str) -> str:
        path = self._page.mentioned.get(Key.of(host, repo, int(number)))
        return _link_tag(self._urls, self._here, path) if path else tag

    def citation(self, path: str, tag: str) -> str:
        return _link_tag(self._urls, self._here, path)

    def note_link(self, tag: str) -> str:
        target, mark, fragment = tag.split('"')[1].partition("#")
        output, folder = self._urls.output, posixpath.dirname(self._page.path)
        source = posixpath.normpath(f"{output}/{folder}/{target}")
        path = source.removeprefix(f"{output}/")
        # A note may link to a page of the manual.
        url = self._urls.of(path) if path != source else addresses.site_url(source, self._urls.directory_urls)
        return f'<a href="{relative(url, self._here)}{mark}{fragment}">'

    def start(self, name: str, label: str) -> str:
        if name == "fold":
            return f'<details class="pb-fold pb-rows"><summary>{label}</summary>'
        return f'<div class="pb-{name}">'

    def end(self, name: str) -> str:
        return "</details>" if name == "fold" else "</div>"


def page_html(page: GeneratedPage, urls: SiteUrls, url: str) -> str:
    """Return a page's content, to be published at `url`."""
    markup = pyromark.html(_HtmlWriter(page, urls, url).write(page.draft.decode()) + "\n")
    markup = markup.replace("<h1>", f'<h1 id="{CONTENT_ID}">', 1)
    # A wide table scrolls, which a keyboard can do only if it takes focus.
    markup = markup.replace("<table>", '<table class="pb-table" tabindex="0">')
    if page.leads_to:
        address = html.escape(relative(urls.of(page.leads_to), url.rpartition("/")[0]))
        return f'<meta http-equiv="refresh" content="0; url={address}">{markup}'
    return f'<div class="pb-page">\n{_highlight(markup)}</div>'


def relative(url: str, folder: str) -> str:
    """Return the way to `url` from `folder`. Both are from the site's root."""
    ups = 0
    while folder and not url.startswith(f"{folder}/"):
        folder = folder.rpartition("/")[0]
        ups += 1
    return "../" * ups + url[len(folder) :].lstrip("/") or "./"


@lru_cache(maxsize=4096)
def _link_tag(urls: SiteUrls, here: str, path: str, suffix: str = "", role: str = "", value: str = "") -> str:
    address = html.escape(relative(urls.of(path), here) + suffix)
    style = f' class="{_CLASSES[role].format(value)}"' if role in _CLASSES else ""
    return f'<a href="{address}"{style}>'


def _highlight(markup: str) -> str:
    """Colour the code in descriptions, with the classes that Material styles."""
    budget = MOST_HIGHLIGHTED

    def coloured(block: re.Match[str]) -> str:
        nonlocal budget
        source = html.unescape(block[2])
        lexer = _lexer(block[1].lower()) if len(source) <= budget else None
        if lexer is None:
            return block[0]
        budget -= len(source)
        return f'<div class="highlight"><pre><code>{_spans(source, lexer)}</code></pre></div>'

    return _CODE_BLOCK.sub(coloured, markup)


def _spans(source: str, lexer: Lexer) -> str:
    spans = []
    for token, text in lexer.get_tokens(source):
        name = STANDARD_TYPES.get(token)
        escaped = html.escape(text, quote=False)
        spans.append(f'<span class="{name}">{escaped}</span>' if name and text.strip() else escaped)
    return "".join(spans)


@cache
def _lexer(language: str) -> Lexer | None:
    try:
        return get_lexer_by_name(language, stripnl=False)
    except ClassNotFound:
        return None
