"""Follows a repository's address through the clones on this machine, to the host that it came from."""

import os
import re
import subprocess
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

_FILE_URL = re.compile(r"file://[^/]*(?:/(?=[A-Za-z]:))?(.+)")  # file:///srv/app.git, file:///C:/app
# https://example.com/app.git or git@example.com:app.git, but not file:///srv/app or C:\app
_ON_A_HOST = re.compile(r"(?!file://)[^/\\:]{2,}:")


class Route(NamedTuple):
    """Where an address leads."""

    clones: tuple[Path, ...]  # git's folder of each clone on the way; each is the origin of the one before
    url: str | None  # None if it leads to no host


def route_from(address: str, base: Path) -> Route:
    """Follow a URL, or a path from `base`, and then the origin of each clone that it leads to."""
    clones: list[Path] = []
    while address and not _ON_A_HOST.match(address):
        places = local_folders(address, base) or _with_suffix(base, os.path.expanduser(address))
        found = [(place, folder) for place in places if (folder := git_folder(place))]
        if not found or found[0][1] in clones:
            return Route(tuple(clones), None)
        base, folder = found[0]
        clones.append(folder)
        address = _origin_of(folder)
    return Route(tuple(clones), address or None)


def local_folders(url: str, base: Path) -> list[Path]:
    """The folders that git tries for a `file://` URL. Any other URL has none."""
    found = _FILE_URL.fullmatch(url)
    return _with_suffix(base, unquote(found[1])) if found else []


def git_folder(clone: Path) -> Path | None:
    """Where git keeps a clone's history, which all its worktrees share. None if it is no clone's top."""
    folder = clone / ".git" if os.path.exists(clone / ".git") else clone
    if folder != clone and os.path.isfile(folder):
        folder = clone / _text_of(folder).removeprefix("gitdir:").strip()
    folder /= _text_of(folder / "commondir").strip()
    return folder.resolve() if is_git_folder(folder) else None


def is_git_folder(folder: Path) -> bool:
    """Whether git keeps a history directly in this folder."""
    return os.path.isfile(folder / "HEAD") and os.path.isdir(folder / "objects")


def _origin_of(folder: Path) -> str:
    """Git fetches from the first of several URLs."""
    query = ["config", "--file", str(folder / "config"), "--includes", "--get-all", "remote.origin.url"]
    try:
        urls = subprocess.run(["git", f"--git-dir={folder}", *query], capture_output=True, check=False).stdout
    except OSError:  # whatever reads a history says that git is missing
        return ""
    return os.fsdecode(urls).partition("\n")[0]


def _with_suffix(base: Path, path: str) -> list[Path]:
    return [base / f"{path.rstrip('/')}{suffix}" for suffix in ("", ".git")]


def _text_of(file: Path) -> str:
    try:
        return os.fsdecode(file.read_bytes())
    except OSError:
        return ""
