"""Find the commits that only set a release's own version number."""

import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress

from pullbook.github import bare_name
from pullbook.history.changes.occurrences import Occurrence
from pullbook.history.git.graph import Graph
from pullbook.history.git.objects import MissingObjectError
from pullbook.history.work.bringers import Bringers
from pullbook.history.work.lines import LineSearch
from pullbook.history.work.telling import is_generated
from pullbook.support.paths import role_of

_RELEASE_TITLE = re.compile(r"version|releas|^v?\d+\.\d", re.IGNORECASE)
# VERSION.txt, app/_version.py, package_info.py
_VERSION_FILE = re.compile(r"(?:^|/)_*(?:version|package_info|about)_*(?:\.\w+)*$", re.IGNORECASE)
# 1.2.0, `__version__ = "1.2"`, `PRE_RELEASE = ""`, `set(PACKAGE_VERSION "1.2")`, `#define APP_MINOR 2`
_DECLARATION = re.compile(
    r'(?:(?P<name>[^\d=:]+?)(?:[:=?]+|\s)\s*)?"?(?P<value>(?:v|rc|a|b|\.?dev|\.?post)?\d[\w.+-]*)?"?\)?[,;]?'
    r"(?:\s+(?:#|//).*)?"
)
_MAJOR_MINOR = re.compile(r"\d+\.\d+")
_LONGEST_LINE = 120
_PARTS = frozenset(["major", "minor", "patch", "micro", "release", "prerelease", "suffix"])
_WHOLE = frozenset(["ver", "version"])
_AROUND = frozenset(["const", "define", "export", "info", "package", "pkg", "pre", "project", "set", "str"])


def find_bumps(
    graph: Graph, tags: Mapping[Occurrence, str], repo: str, bringers: Bringers, search: LineSearch
) -> Iterator[Occurrence]:
    """Yield the landings that only make a branch a release. `tags` has the first release of each."""
    search.expect_files(landing.position for landing in tags if bringers.files_of(landing))
    own = {*_AROUND, *re.findall("[a-z]+", bare_name(repo).lower())}
    for landing, tag in tags.items():
        # A merge such as "Release 1.2" only gathers changes that are entries themselves.
        if len(graph.parents[landing.position]) > 1 and not landing.message.is_request:
            if _RELEASE_TITLE.search(landing.message.title):
                yield landing
        elif bringers.files_of(landing):
            with suppress(MissingObjectError):
                if _only_sets_version(search.changed_lines(landing.position, _is_shipped), tag, own):
                    yield landing


def _is_shipped(path: str) -> bool:
    """A bump may also write the changelog, the documents' version, the lock and CI's settings."""
    return not is_generated(path) and role_of(path) not in ("docs", "ci") and "changelog" not in path.lower()


def _only_sets_version(files: Iterator[tuple[str, set[bytes]]], tag: str, own: Collection[str]) -> bool:
    """Each line must declare a version, and each file must show that it is this project's."""
    has_any = False
    for path, lines in files:
        found = [_declaration(line, own) for line in lines]
        if not all(found):
            return False
        if lines and not _VERSION_FILE.search(path) and not any(_is_of(d, tag) for d in found if d):
            return False
        has_any = has_any or bool(lines)
    return has_any


def _declaration(line: bytes, own: Collection[str]) -> re.Match[str] | None:
    """`TORCH_VERSION = 2.9` declares another project's version."""
    found = _DECLARATION.fullmatch(line.decode(errors="replace")) if len(line) < _LONGEST_LINE else None
    words = _words(found).difference(own) if found else None
    return found if words and words <= _PARTS | _WHOLE else None


def _is_of(declaration: re.Match[str], tag: str) -> bool:
    """Whether it is one part of a version, or a whole one in the tag's own line."""
    own = _MAJOR_MINOR.search(declaration["value"] or "")
    if not own:
        return not _words(declaration).isdisjoint(_PARTS)
    return own[0] in _MAJOR_MINOR.findall(tag.replace("_", "."))[:1]


def _words(declaration: re.Match[str]) -> set[str]:
    return set(re.findall("[a-z]+", (declaration["name"] or "version").lower()))
