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

# Files in assets/, in the order that they must run. site.js loads the rest when a view is wanted.
HEADER_SCRIPTS = ("site.js", "header-box.js")
SEARCH_SCRIPTS = UPGRADE_SCRIPTS = ("site.js",)
STYLES = ("header-box.css", "results.css", "controls.css", "upgrade.css")
