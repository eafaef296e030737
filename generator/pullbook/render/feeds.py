"""Atom feeds. An item's id names the pull request and the event, so it survives any regrouping."""

from collections.abc import Mapping
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from pullbook.model import Key
from pullbook.settings import Workspace
from pullbook.text.slugs import fingerprint
from pullbook.views import addresses, wording
from pullbook.views.feeds import FeedView
from pullbook.views.parts import without_backticks


def atom(view: FeedView, summaries: Mapping[Key, str | None], workspace: Workspace) -> bytes:
    """Write a feed as XML."""
    folder = f"{workspace.site_url or ''}{workspace.settings.output}/"
    # Without a site_url, links are relative to the feed, which readers resolve.
    base = folder if workspace.site_url else "../" * view.path.count("/")

    def url(page: str) -> str:
        return base + addresses.site_url(page, workspace.directory_urls)

    feed = Element("feed", xmlns="http://www.w3.org/2005/Atom")
    _add(feed, id=f"urn:pullbook:feed:{fingerprint(folder + view.path)}", title=view.title)
    if view.updated:  # a site with nothing dated has no true time to give
        _add(feed, updated=_timestamp(view.updated))
    _add(SubElement(feed, "author"), name=workspace.site_name)
    SubElement(feed, "link", rel="self", href=base + view.path)
    SubElement(feed, "link", href=url(f"{view.path.rpartition('/')[0]}/index.md".lstrip("/")) or "./")
    for at, event, headline, entry, remark in view.items:
        item = SubElement(feed, "entry")
        _add(item, id=_entry_id(entry.key) + event, title=without_backticks(headline), updated=_timestamp(at))
        SubElement(item, "link", href=url(addresses.entry_page(entry)))
        if author := entry.facts.byline:
            _add(SubElement(item, "author"), name=author)
        SubElement(item, "category", term=entry.verdict.kind)
        about = f"{wording.kind_label(entry)} in {entry.project.name}, {wording.reference(entry.facts)}."
        _add(item, summary=without_backticks(" ".join(filter(None, (about, summaries[entry.key], remark)))))
    indent(feed)
    data: bytes = tostring(feed, encoding="utf-8", xml_declaration=True)
    return data + b"\n"


def _add(parent: Element, **texts: str) -> None:
    for name, text in texts.items():
        SubElement(parent, name).text = text


def _entry_id(key: Key) -> str:
    if not key.repo:
        return f"urn:pullbook:{key.host}:{key.number}:{fingerprint(key.stand_in)}"
    return f"urn:pullbook:{key.host}/{key.repo}:{key.number or key.stand_in}"


def _timestamp(time: str) -> str:
    return time if "T" in time else f"{time}T00:00:00Z"
