"""The sitemap. MkDocs' own knows only the pages of its loop, and dates them by the clock."""

import gzip
from collections.abc import Iterator, Sequence
from html import escape

MOST_URLS = 50_000  # the protocol's limit for one file

_HEAD = '<?xml version="1.0" encoding="UTF-8"?>\n'
_NAMESPACE = "http://www.sitemaps.org/schemas/sitemap/0.9"


def sitemap_files(
    site_url: str | None, pages: Sequence[tuple[str, str | None]]
) -> Iterator[tuple[str, bytes]]:
    """Yield the sitemap of `pages`, which are URLs and their dates. It needs a `site_url` to list any."""
    base = escape(site_url or "")
    lines = [
        f"<url><loc>{base}{escape(url)}</loc>{f'<lastmod>{date[:10]}</lastmod>' if date else ''}</url>\n"
        for url, date in (pages if site_url else ())
    ]
    if len(lines) <= MOST_URLS:
        top = _document("urlset", lines)
    else:
        parts = {f"sitemap-{n}.xml": at for n, at in enumerate(range(0, len(lines), MOST_URLS), 1)}
        yield from ((name, _document("urlset", lines[at : at + MOST_URLS])) for name, at in parts.items())
        top = _document("sitemapindex", [f"<sitemap><loc>{base}{name}</loc></sitemap>\n" for name in parts])
    yield "sitemap.xml", top
    yield "sitemap.xml.gz", gzip.compress(top, compresslevel=6, mtime=0)


def _document(root: str, lines: Sequence[str]) -> bytes:
    return f'{_HEAD}<{root} xmlns="{_NAMESPACE}">\n{"".join(lines)}</{root}>\n'.encode()
