"""A generated Markdown page as HTML, at a fraction of the cost of MkDocs' own page loop."""

import posixpath
import re
from functools import lru_cache

import pyromark

from pullbook.model import Key
from pullbook.publish.highlight import highlight
from pullbook.render import addresses
from pullbook.render.book import Book
from pullbook.render.description import MENTION

CONTENT_ID = "content"

# Comments mark the parts of a page, since Python-Markdown reads no Markdown inside a <div>.
_FOLD = re.compile(r"<!-- pb:fold -->\n<p><strong>(.*?)</strong></p>")
_PART_START = re.compile(r"<!-- pb:(\w+) -->")
_PART_END = re.compile(r"<!-- /pb:\w+ -->")
_NOTE_END = "\n<!-- /pb:note -->\n"
# A link made from `#7` or `octo/app#7`. An address that a note spells out leads where it says.
_SHORTHAND = re.compile(rf'(?=<a href="[^"]*/issues/\d+">(?:[\w./-]*#|GH-)\d+</a>){MENTION.pattern}')
# Links in prose are absolute or to a footnote, so every other one is to this site.
_OWN_LINK = re.compile(r'<a href="(?!https?://|(?i:mailto):|#)([^"]+)">')
_TARGET = re.compile(r"(?=[?#])|$")
_BADGE = re.compile(r"search\.md\?(state|kind|component)=([^&]*)$")
_BADGE_CLASSES = {"state": "pb-badge pb-badge--{}", "kind": "pb-kind pb-kind--{}", "component": "pb-chip"}
_RELEASE = re.compile(r"/(?:un)?released?-(?!.*--page-)")


class Markup:
    def __init__(self, book: Book, output: str, directory_urls: bool) -> None:
        self._book, self._output, self._directory_urls = book, output, directory_urls
        self._anchor = lru_cache(maxsize=4096)(self._make_anchor)

    def url(self, path: str) -> str:
        """Of a file in the output folder, from the site's root."""
        is_page = path.endswith(".md")
        return f"{self._output}/{addresses.site_url(path, self._directory_urls) if is_page else path}"

    def source(self, path: str) -> str:
        return self._book.folder.read(path).decode()

    def entry_at(self, host: str, repo: str, number: int) -> str | None:
        entry = self._book.outline.catalog.entries.get(Key.of(host, repo, number))
        return addresses.entry_page(entry) if entry else None

    def html(self, path: str, source: str, url: str) -> str:
        """`source` is the text of `path`, and `url` is where the result will be published."""
        folder, here = path.rpartition("/")[0], url.rpartition("/")[0]
        if self._book.leaves[path].entry:
            source = self._with_mentions_linked(path, source)

        markup = pyromark.html(source.partition("\n---\n")[2])
        markup = _OWN_LINK.sub(lambda link: self._anchor(link[1], folder, here), markup)
        markup = _FOLD.sub(r'<details class="pb-fold pb-rows"><summary>\1</summary>', markup)
        markup = _PART_START.sub(r'<div class="pb-\1">', markup.replace("<!-- /pb:fold -->", "</details>"))
        markup = _PART_END.sub("</div>", markup).replace("<h1>", f'<h1 id="{CONTENT_ID}">', 1)
        # A wide table scrolls, which a keyboard can do only if it takes focus.
        markup = markup.replace("<table>", '<table class="pb-table" tabindex="0">')
        if self._book.leaves[path].entry:
            markup = highlight(markup)
        return f'<div class="pb-page">\n{markup}</div>'

    def _with_mentions_linked(self, path: str, source: str) -> str:
        """Point the prose's mentions of other entries at their pages.

        This works on the Markdown, where only prose is HTML, so the entry's own links to GitHub stay.
        """

        def linked(mention: re.Match[str]) -> str:
            page = self.entry_at(mention[1], mention[2], int(mention[3]))
            return f'<a href="../{page}">' if page and page != path else mention[0]

        note, end, rest = source.rpartition(_NOTE_END)
        return _SHORTHAND.sub(linked, note) + end + MENTION.sub(linked, rest)

    def _make_anchor(self, href: str, folder: str, here: str) -> str:
        target, rest = _TARGET.split(href, maxsplit=1)
        source = posixpath.normpath(f"{self._output}/{folder}/{target}")
        path = source.removeprefix(f"{self._output}/")
        # A note may link to a page of the manual.
        url = self.url(path) if path != source else addresses.site_url(source, self._directory_urls)
        style = ""
        if badge := _BADGE.search(href):
            style = f' class="{_BADGE_CLASSES[badge[1]].format(badge[2])}"'
        elif _RELEASE.search(path):
            style = ' class="pb-chip pb-chip--release"'
        return f'<a href="{relative(url, here)}{rest}"{style}>'


def relative(url: str, folder: str) -> str:
    """The way to `url` from `folder`. Both are from the site's root."""
    ups = 0
    while folder and not url.startswith(f"{folder}/"):
        folder = folder.rpartition("/")[0]
        ups += 1
    return "../" * ups + url[len(folder) :].lstrip("/") or "./"
