"""Reads a page that was saved as HTML or MHTML, from any era and any tab."""

import email
import re
from contextlib import suppress
from dataclasses import replace

from selectolax.lexbor import LexborNode

from pullbook.github import GITHUB, site_host
from pullbook.github.references import pull_urls
from pullbook.model import Reading, Record
from pullbook.read import values
from pullbook.read.html import parts
from pullbook.read.html.document import Document, parse, text_of
from pullbook.read.identity import WindowTitle, other_forge, other_page, parse_window_title, wrong_page
from pullbook.read.limits import UnreadableError
from pullbook.read.payloads import read_json
from pullbook.read.records import page_reading, with_bots_marked
from pullbook.read.text import read_page
from pullbook.read.text.page import TextPage
from pullbook.text.encoding import decode

_REPOSITORY = "octolytics-dimension-repository_"
_HEADER_FACTS = ("state", "merged_by", "merged_at", "commits", "base", "head", "head_repo")
_SIGNED_IN = re.compile(r"\blogged[-_]in\b")
_JSON = re.compile(r'[\s\[]*+(?:\{\s*+"|\])')
_SAVED_FROM = re.compile(r"<!--\s*(?:saved from url=|Page saved with SingleFile)[^>]{0,500}")


def read_html(html: str, address: str = "") -> Reading:
    """Read one page. `address` is where it came from, when its container says."""
    document = parse(html)
    tree = document.tree
    # A browser shows a JSON answer as a page of its own, and saves that.
    shown = tree.css_first("body > pre, body > #content > #json")
    if shown and "Pull Request #" not in text_of(tree.css_first("title")) and _JSON.match(shown.text()):
        return read_json(iter([shown.text()]), 0)
    if window := _window_title(document):
        saved_from = _SAVED_FROM.search(html, 0, 2_000)
        record = _identity(document, window, f"{address} {saved_from[0] if saved_from else ''}")
    else:
        record = _from_text(document)
    record = _with_header(record, parts.read_header(tree))
    record = parts.with_timeline(record, tree, cut_off=document.cut_off)
    record = parts.with_description(record, tree)
    # A look at the text is far cheaper than a walk of the tree, and most pages have neither of these.
    if "Select commit" in html:
        record = parts.with_checks(record, tree)
    if '"pullRequest"' in html:
        record = parts.with_embedded_data(record, tree)
    if not document.cut_off:
        record = parts.with_sidebar(record, tree)
    if window and not record.state:
        with suppress(UnreadableError):
            record = _with_header(record, replace(_from_text(document), head_repo=None))
    bots = {text_of(link) for link in tree.css('a.author[href*="/apps/"]')}
    body_classes = (tree.body.attributes.get("class") if tree.body else None) or ""
    signed_in = bool(document.meta.get("user-login") or _SIGNED_IN.search(body_classes))
    return page_reading(with_bots_marked(record, bots), cut_off=document.cut_off, signed_in=signed_in)


def _window_title(document: Document) -> WindowTitle | None:
    """`og:title` is not updated as people move round the site, so it is only for pages with no title."""
    title = text_of(document.tree.css_first("title")) or values.line(document.meta.get("og:title")) or ""
    window = parse_window_title(title, parts.read_heading(document.tree))
    if not window and (what := other_page(title)):
        raise wrong_page(what)
    return window


def _identity(document: Document, window: WindowTitle, addresses: str) -> Record:
    meta = document.meta
    urls = pull_urls(f"{addresses} {meta.get('og:url')}")
    hosts = (url.host for url in urls if url.repo.lower() == window.repo.lower())
    host = values.host(meta.get("expected-hostname") or meta.get("hostname")) or next(hosts, GITHUB)
    private = {"true": False, "false": True}.get(meta.get(f"{_REPOSITORY}public", ""))
    fork_of = values.repo(meta.get(f"{_REPOSITORY}parent_nwo"))
    if private is None or (not fork_of and meta.get(f"{_REPOSITORY}is_fork") != "false"):
        banner = document.tree.css_first("#repository-container-header, .repohead")
        private = _is_private(banner) if private is None else private
        fork_of = fork_of or values.repo(text_of(banner).partition("forked from ")[2].partition(" ")[0])
    return Record(
        origin="html",
        host=site_host(host),  # in 2013 this named the server
        repo=window.repo,
        private=private,
        fork_of=fork_of,
        number=window.number,
        title=values.line(window.title),
        author=window.author,
    )


def _is_private(banner: LexborNode | None) -> bool | None:
    visibility = text_of(banner.css_first(".Label")).partition(" ")[0] if banner else ""
    return {"Public": False, "Private": True, "Internal": True}.get(visibility)


def _with_header(record: Record, header: Record) -> Record:
    shown = {name: value for name in _HEADER_FACTS if (value := getattr(header, name)) is not None}
    return replace(record, author=record.author or header.author, **shown)


def _from_text(document: Document) -> Record:
    """Part of a page, or markup that is not known, may still read like a pull request."""
    try:
        return replace(read_page(_as_text(document)), origin="html")
    except UnreadableError:
        if document.cut_off:
            raise UnreadableError(
                "this HTML is cut off before it names a pull request. Save the page again."
            ) from None
        title = text_of(document.tree.css_first("title"))
        what = f'a page titled "{title[:80]}"' if title else "an HTML page with no title"
        raise other_forge(f"{title} {document.meta.get('og:url')}") or wrong_page(what) from None


def _as_text(document: Document) -> TextPage:
    tree = document.tree.clone()
    tree.strip_tags(["script", "style", "template"])
    return TextPage(tree.text(separator="\n") + "\n")


def read_mhtml(data: bytes) -> Reading:
    """Read the first HTML part, which is the page. Later ones are its frames."""
    try:
        members = list(email.message_from_bytes(data.lstrip()).walk())
    except RecursionError:
        members = []
    for page in (member for member in members if member.get_content_type() == "text/html"):
        if isinstance(html := page.get_payload(decode=True), bytes):
            return read_html(decode(html), address=str(page.get("Content-Location", "")))
    raise UnreadableError("this MHTML file holds no page, or is cut off. Save the pull request's page again.")


def listed_links(html: str) -> str:
    """Give the words and the address of each link, as of exported bookmarks, as a list of tabs."""
    links = parse(html).tree.css("a[href]")
    return "".join(f"{text_of(link)}\n{link.attributes['href']}\n" for link in links)
