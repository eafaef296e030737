"""Styles and scripts, and the tags that load them."""

from collections.abc import Iterator
from pathlib import Path

from pullbook import search

FOLDER = "assets"
STYLESHEET = f"{FOLDER}/pullbook.css"

_OWN = Path(__file__).with_name("static")
_SEARCH = Path(search.__file__).with_name("assets")
_OWN_STYLES = ("theme.css", "badges.css", "lists.css", "entry.css", "print.css")


def asset_files() -> Iterator[tuple[str, bytes]]:
    """Paths are relative to the output folder."""
    styles = [*(_OWN / name for name in _OWN_STYLES), *(_SEARCH / name for name in search.STYLES)]
    yield STYLESHEET, b"\n".join(file.read_bytes() for file in styles)
    for file in (_OWN / "lean.js", _SEARCH / search.SITE_SCRIPT, _SEARCH / search.HEADER_SCRIPT):
        yield f"{FOLDER}/{file.name}", file.read_bytes()


def script_tags(root: str, assets: str, with_header_box: bool) -> str:
    """`root` and `assets` are the ways from the page to the site's root and to the assets folder."""
    names = (search.SITE_SCRIPT, search.HEADER_SCRIPT) if with_header_box else (search.SITE_SCRIPT,)
    return "".join(f'<script defer src="{assets}{name}" data-root="{root}"></script>' for name in names)
