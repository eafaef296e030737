"""The search index, and the browser code that reads it. See docs/development/search-index.md."""

from pullbook.search.documents import Document as Document
from pullbook.search.documents import ManualPage as ManualPage
from pullbook.search.documents import document as document
from pullbook.search.index import index_files as index_files
from pullbook.search.release_notes import noted_releases as noted_releases

# Files in assets/. The site's script goes on every page, and loads the rest when a view is wanted.
SITE_SCRIPT = "site.js"
HEADER_SCRIPT = "header-box.js"
STYLES = ("header-box.css", "results.css", "controls.css", "upgrade.css")
