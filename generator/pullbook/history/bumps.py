"""Find the commits that only set a release's own version number."""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress

from pullbook.github import bare_name
from pullbook.history.bringers import Bringers
from pullbook.history.graph import Graph
from pullbook.history.lines import LineSearch
from pullbook.history.objects import MissingObjectError
from pullbook.history.occurrences import Occurrence
from pullbook.history.telling import is_generated
from pullbook.support.paths import role_of

_TITLE = re.compile(r"bump|version|releas|\brc\d*\b|^v?\d+\.\d", re.IGNORECASE)
# 1.2.0, `__version__ = "1.2"`, `PRE_RELEASE = ""`, `set(PACKAGE_VERSION "1.2")`, `#define APP_MINOR 2`
_DECLARATION = re.compile(
    rb'(?:(?P<name>[^\d=:]+?)(?:[:=?]+|\s)\s*)?"?(?:(?:v|rc|a|b|\.?dev|\.?post)?\d[\w.+-]*)?"?\)?[,;]?'
)
_LONGEST_LINE = 100
_PARTS = frozenset(["version", "major", "minor", "patch", "micro", "release", "prerelease", "suffix"])
_AROUND = frozenset(["const", "define", "export", "info", "package", "pkg", "pre", "project", "set", "str"])


def find_bumps(
    graph: Graph, landings: Sequence[Occurrence], repo: str, bringers: Bringers, search: LineSearch
) -> Iterator[Occurrence]:
    """Of the `landings` on releases' own branches, yield those that only make the branch that release."""
    titled = [each for each in landings if _TITLE.search(each.message.title)]
    search.expect_files(each.position for each in titled if bringers.files_of(each))
    own = {*_AROUND, *re.findall("[a-z]+", bare_name(repo).lower())}
    for landing in titled:
        # A merge such as "Release 1.2" only gathers changes that are entries themselves.
        if len(graph.parents[landing.position]) > 1 and not landing.message.is_request:
            yield landing
        elif bringers.files_of(landing):
            with suppress(MissingObjectError):
                lines = search.changed_lines(landing.position, _is_shipped)
                if lines and all(_declares_version(line, own) for line in lines):
                    yield landing


def _is_shipped(path: str) -> bool:
    """A bump may also write the changelog, the documents' version, the lock and CI's settings."""
    return not is_generated(path) and role_of(path) not in ("docs", "ci") and "changelog" not in path.lower()


def _declares_version(line: bytes, own: Collection[str]) -> bool:
    """`TORCH_VERSION = 2.9` is another project's."""
    if not (found := len(line) < _LONGEST_LINE and _DECLARATION.fullmatch(line)):
        return False
    words = set(re.findall("[a-z]+", (found["name"] or b"version").decode(errors="replace").lower()))
    return not words.isdisjoint(_PARTS) and words.difference(own) <= _PARTS
