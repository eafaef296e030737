"""What one line of a file of pins says about one package or repository."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, Self

from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.utils import canonicalize_name

from pullbook.github import RepoKey, plain_host
from pullbook.model.pin import place_in
from pullbook.releases.refs import commit_in
from pullbook.text import clean_line

# "ref" is a tag or a branch, and only the repository can tell which. An "absent" package is named, but
# not installed. A "gap" is a line that may install any package. Those and "unknown" have their reason as
# their value.
PinnedBy = Literal["commit", "version", "ref", "branch", "range", "unknown", "absent", "gap"]

DEFAULT_INDEXES = ("",)
FROM_FOLDER = "is installed from a folder, which records no commit"
FROM_ARCHIVE = "is installed from an archive that names no version"
FROM_VARIABLE = "depends on a variable whose value the file does not settle"

# git+https://user:secret@example.com/octo/app.git@v1.0#egg=app, or git@example.com:octo/app.git
_GIT_URL = re.compile(
    r"(?:[a-z][a-z0-9+]*://(?:\S*?@)??(?P<host>[\w.-]*(?::\d+)?)/|(?:git\+)?[\w.-]+@(?P<ssh>[\w.-]+):)"
    r"(?P<path>[^@?#\s]+?)(?:\.git)?/*(?:@(?P<ref>[^@?#\s]+))?(?:[?#].*)?",
    re.IGNORECASE,
)
_COMMIT = re.compile(r"[0-9a-f]{7,64}", re.IGNORECASE)


class GitAddress(NamedTuple):
    """All that is kept of a git URL, so never its credentials or its query."""

    host: str
    path: str
    ref: str | None

    @property
    def key(self) -> RepoKey:
        """The key of the repository that it names."""
        return RepoKey.of(self.host, self.path)


def git_address(url: str) -> GitAddress | None:
    """Read a git URL as git or pip spells it."""
    if not (found := _GIT_URL.fullmatch(url.strip())):
        return None
    host = plain_host(found["host"] or found["ssh"] or "").removesuffix(":22")
    return GitAddress(host, clean_line(found["path"]), found["ref"])


class InstallStep(NamedTuple):
    """One command of a script that installs or removes packages."""

    script: str
    number: int
    into: str  # the folder or name of the environment; empty for the default one
    is_forced: bool  # it replaces even a version that would do, as `pip install -U` does


@dataclass(frozen=True, slots=True, kw_only=True)
class Dependency:
    """Start from its place and name, and then say how it is pinned with one of the methods."""

    file: str
    line: int | None
    name: str | None = None  # as the file spells it
    repository: RepoKey | None = None  # the one that its git URL names
    folder_url: str | None = None  # that URL, if it starts with `file:`
    by: PinnedBy = "range"
    value: str = ""  # an empty range is any version, and an empty branch is the default one
    version: str | None = None  # also where a commit outranks it
    conditions: tuple[str, ...] = ()  # a key for each undecided marker or branch around it, outermost first
    step: InstallStep | None = None
    # The addresses of the indexes that it may come from, without credentials. "" is whatever pip is set up
    # with. There are none if it comes from elsewhere, or if an address is not known.
    indexes: tuple[str, ...] = DEFAULT_INDEXES

    @property
    def place(self) -> str:
        """Its file and line."""
        return place_in(self.file, self.line)

    @property
    def package(self) -> str:
        """Its normalised name, or nothing."""
        return canonicalize_name(self.name or "")

    @property
    def is_exact(self) -> bool:
        """Whether it names one version, tag or commit."""
        return self.by in ("commit", "version", "ref")

    def excludes(self, other: "Dependency") -> bool:
        """Whether it is a range that surely leaves out another's version."""
        if self.by == "range" and other.by == "version":
            with suppress(InvalidSpecifier):  # Poetry and conda have operators of their own
                return not SpecifierSet(self.value).contains(other.value, prereleases=True)
        return False

    def implies(self, conditions: tuple[str, ...]) -> bool:
        """Whether some conditions are sure to hold if its own do."""
        return self.conditions[: len(conditions)] == conditions

    def only_if(self, condition: str) -> Self:
        """Make it depend on a condition that the files do not decide."""
        return replace(self, conditions=(*self.conditions, condition))

    def absent(self, reason: str) -> Self:
        """Say why it is not installed."""
        return replace(self, by="absent", value=reason, version=None, conditions=(), step=None)

    def gap(self, reason: str) -> Self:
        """Say why it is not known which packages its line installs."""
        return replace(self, by="gap", value=reason)

    def at_version(self, version: str) -> Self:
        """Pin it to a version, or to the commit inside that."""
        commit = commit_in(version := clean_line(version))
        return replace(self, by="commit" if commit else "version", value=commit or version, version=version)

    def in_range(self, specifier: str) -> Self:
        """Allow it a range of versions."""
        return replace(self, by="range", value=clean_line(specifier))

    def unknown(self, reason: str, version: str | None = None) -> Self:
        """Say why it is not pinned, unless the version that it was built as names a commit."""
        if version and commit_in(version):
            return self.at_version(version)
        return replace(self, by="unknown", value=reason, version=None)

    def from_indexes(self, indexes: tuple[str, ...]) -> Self:
        """Say which indexes it may come from."""
        return replace(self, indexes=indexes)

    def from_folder(self, version: str | None) -> Self:
        """Take it from a folder."""
        return self.from_indexes(()).unknown(FROM_FOLDER, version)

    def from_git(self, url: str, ref: str | None = None, version: str | None = None) -> Self:
        """Take it from a repository, at `ref` or else at the one in the URL."""
        address = git_address(url)
        found = replace(self, repository=address.key if address else None, version=version, indexes=())
        if address and re.match(r"(?:git\+)?file:", url):
            found = replace(found, folder_url=f"file:///{address.path}")
        return found.at_ref(ref or (address.ref if address else None))

    def at_ref(self, ref: str | None) -> Self:
        """Pin it to a commit, a tag or a branch. With none, it follows the default branch."""
        ref = clean_line(ref or "").removeprefix("refs/").removeprefix("tags/")
        if re.search("[$`{}]", ref):
            return self.unknown(FROM_VARIABLE)
        if _COMMIT.fullmatch(ref):
            return replace(self, by="commit", value=ref.lower())
        if not ref or ref.startswith(("heads/", "origin/")):
            return replace(self, by="branch", value=ref.partition("/")[2])
        return replace(self, by="ref", value=ref)
