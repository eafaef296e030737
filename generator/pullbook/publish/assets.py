"""Styles and scripts, and the tags that load them."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from pullbook import search
from pullbook.render import addresses

FOLDER = "assets"
STYLESHEET = f"{FOLDER}/pullbook.css"

_OWN = Path(__file__).with_name("static")
_SEARCH = Path(search.__file__).with_name("assets")
_OWN_STYLES = ("theme.css", "badges.css", "lists.css", "entry.css", "print.css")
_PAGE_SCRIPTS = {addresses.SEARCH: search.SEARCH_SCRIPTS, addresses.UPGRADE: search.UPGRADE_SCRIPTS}


def asset_files() -> Iterator[tuple[str, bytes]]:
    """Paths are relative to the output folder."""
    styles = [*(_OWN / name for name in _OWN_STYLES), *(_SEARCH / name for name in search.STYLES)]
    yield STYLESHEET, b"\n".join(file.read_bytes() for file in styles)
    for file in sorted([*_OWN.glob("*.js"), *_SEARCH.glob("*.js")]):
        yield f"{FOLDER}/{file.name}", file.read_bytes()


def scripts_for(page: str | None, with_header_box: bool) -> Iterable[str]:
    """`page` is a path in the output folder, or None for any other page."""
    return dict.fromkeys(
        [*(search.HEADER_SCRIPTS if with_header_box else ()), *_PAGE_SCRIPTS.get(page or "", ())]
    )


def script_tags(names: Iterable[str], root: str, assets: str) -> str:
    return "".join(f'<script defer src="{assets}{name}" data-root="{root}"></script>' for name in names)
