"""Each view's browser code as one file, since a request costs more than most of its parts do."""

from collections.abc import Iterator
from pathlib import Path

_ASSETS = Path(__file__).with_name("assets")
_LISTS = ("view", "words", "store", "highlight", "results")
_SEARCH = (*_LISTS, "query", "sets", "lookup", "engine")
_PARTS = {
    "suggestions": (*_SEARCH, "suggestions"),
    "search": (*_SEARCH, "menus", "filters", "search-page"),
    "upgrade": (*_LISTS, "upgrade", "upgrade-page"),
}


def view_files() -> Iterator[tuple[str, bytes]]:
    for view, parts in _PARTS.items():
        yield f"views/{view}.js", b"\n".join((_ASSETS / f"{part}.js").read_bytes() for part in parts)
