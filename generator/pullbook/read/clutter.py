"""What systems, browsers and editors leave in the seeds folder, and is not read."""

import os
from pathlib import Path

PAGE_ENDINGS = (".html", ".htm", ".mhtml", ".mht", ".md", ".txt", ".json", ".jsonl")
SYNC_CURSOR = ".cursor.json"

# What browsers, in several languages, add to a page's name for the folder of its images and scripts.
_ASSET_FOLDERS = (
    "_files", "-dateien", "_fichiers", "_archivos", "_arquivos", "_bestanden", "_pliki", ".files",
)  # fmt: skip
_ASSETS = (".css", ".js", ".js.download", ".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".ico")
_NAMES = frozenset({"thumbs.db", "ehthumbs.db", "desktop.ini", "icon\r", "__macosx", "@eadir", SYNC_CURSOR})
_STARTS = ("._", ".#", ".~", "~$")
_ENDS = ("~", ":zone.identifier", ".crdownload", ".part", ".swp")


def is_clutter(file: Path) -> bool:
    name = file.name.lower()
    if name in _NAMES or name.startswith(_STARTS) or name.endswith(_ENDS):
        return True
    if name.startswith("."):  # a page's title can start with a dot, as ".NET" does
        return os.path.isdir(file) or not name.removesuffix(".gz").endswith(PAGE_ENDINGS)
    return name.endswith(_ASSET_FOLDERS) and os.path.isdir(file) and _is_from_browser(file)


def is_seed(file: Path, seeds: Path) -> bool:
    """Whether reading the folder `seeds` reaches `file`."""
    if not file.is_relative_to(seeds):
        return False
    depth = len(file.relative_to(seeds).parts)
    return not any(map(is_clutter, [file, *file.parents][:depth]))


def _is_from_browser(folder: Path) -> bool:
    ending = next(ending for ending in _ASSET_FOLDERS if folder.name.lower().endswith(ending))
    page = folder.name[: -len(ending)]
    if any(os.path.exists(folder.parent / f"{page}{html}") for html in (".html", ".htm")):
        return True
    try:
        return any(name.lower().endswith(_ASSETS) for name in os.listdir(folder))
    except OSError:
        return False  # so that reading it reports why
