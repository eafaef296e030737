"""Tells a repository that holds the user's own code, by whatever path or name it is reached."""

import configparser
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

# What a repository is known by: its `owner/name` in lower case, or the device and inode of git's folder.
# The host is left out, since one host has many names in SSH settings.
Mark = str | tuple[int, int]

_FILE_URL = re.compile(r"file://[^/]*(?:/(?=[A-Za-z]:))?(.+)")  # file:///srv/app.git, file:///C:/app
# https://example.com/octo/app.git, git@example.com:octo/app.git
_REMOTE_URL = re.compile(r"(?:[\w+]+://[^/]+/|[^/\\:]{2,}:)(?:.*/)?([^/]+/[^/]+?)(?:\.git)?/*")


def marks_of_code(code: Path) -> set[Mark]:
    """The marks of the clone that holds a file or a folder, and of each that has that one as a submodule.

    A clone that only lies inside the code, or around the code's own clone, is another repository.
    """
    code = Path(os.path.realpath(code))
    top = next(filter(git_folder, (code, *code.parents)), None)
    if not top or not (own := git_folder(top)):
        return set()
    superprojects = filter(_is_git_folder, own.parents)  # git keeps a submodule in .git/modules/
    return {mark for clone in (top, *superprojects) for mark in _marks_of_clone(clone)}


def marks_of_history(name: str, url: str | None, folders: Iterable[Path]) -> set[Mark]:
    """The marks of a repository with this `owner/name`, which is fetched from a URL or kept in a folder."""
    of_clones = (mark for folder in folders for mark in _marks_of_clone(folder))
    return {name.lower(), *_names_in(url or ""), *of_clones}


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
    return folder.resolve() if _is_git_folder(folder) else None


def origin_of(clone: Path) -> str:
    """The URL of a clone's origin, or nothing."""
    config = configparser.ConfigParser(
        strict=False, allow_no_value=True, interpolation=None, inline_comment_prefixes=("#", ";")
    )
    if folder := git_folder(clone):
        with suppress(configparser.Error):  # git refuses such a clone too
            config.read_file(map(str.strip, _text_of(folder / "config").splitlines()))
    return (config.get('remote "origin"', "url", fallback="") or "").strip('"')


def _marks_of_clone(clone: Path) -> Iterator[Mark]:
    """Its own and its origin's. An origin on this machine is a clone, with an origin in turn."""
    pending, seen = [clone], set()
    for place in pending:
        if (folder := git_folder(place)) and folder not in seen:
            seen.add(folder)
            status = folder.stat()
            yield status.st_dev, status.st_ino
            if names := _names_in(origin := origin_of(place)):
                yield from names
            elif origin:
                pending += local_folders(origin, place) or _with_suffix(place, origin)


def _names_in(url: str) -> list[str]:
    found = _REMOTE_URL.fullmatch(url)
    return [found[1].lower()] if found and not _FILE_URL.match(url) else []


def _with_suffix(base: Path, path: str) -> list[Path]:
    return [base / f"{path.rstrip('/')}{suffix}" for suffix in ("", ".git")]


def _is_git_folder(folder: Path) -> bool:
    return os.path.isfile(folder / "HEAD") and os.path.isdir(folder / "objects")


def _text_of(file: Path) -> str:
    try:
        return os.fsdecode(file.read_bytes())
    except OSError:
        return ""
