"""The search index, and the browser code that reads it. docs/search.md explains the layout."""

from pullbook.search.documents import Document, ManualPage, document
from pullbook.search.index import index_files

__all__ = [
    "HEADER_SCRIPTS",
    "SEARCH_SCRIPTS",
    "STYLES",
    "UPGRADE_SCRIPTS",
    "Document",
    "ManualPage",
    "document",
    "index_files",
]

# Files in assets/, in the order that they must run. The header's box loads the rest of its own.
HEADER_SCRIPTS = ("site.js", "header-box.js")
_LISTS = ("site.js", "words.js", "store.js", "highlight.js", "results.js")
SEARCH_SCRIPTS = (*_LISTS, "query.js", "lookup.js", "engine.js", "menus.js", "filters.js", "search-page.js")
UPGRADE_SCRIPTS = (*_LISTS, "upgrade.js", "upgrade-page.js")
STYLES = ("header-box.css", "results.css", "controls.css")
