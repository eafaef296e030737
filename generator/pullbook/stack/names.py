"""The names under which a repository's packages are installed, now and at earlier versions."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from contextlib import suppress
from operator import itemgetter

from packaging.version import InvalidVersion, Version

from pullbook.history.git.clone import Clone, GitError
from pullbook.history.git.objects import BlobReader, tree_of
from pullbook.releases.tags import parse_tag
from pullbook.stack.dependency import Dependency

_LARGEST_PACKAGING_FILE = 1 << 20
_VERSION = itemgetter(0)


class RepositoryNames:
    """Reads normalised names, the topmost first, from a clone's packaging files. None is "cannot tell"."""

    def __init__(self, clone: Clone, repo: str) -> None:
        self._clone, self._repo = clone, repo
        self._known: dict[str, tuple[str, ...] | None] = {}

    def at_tip(self, branches: Sequence[str]) -> tuple[str, ...] | None:
        """The names on the first of these branches that the clone has, or else on its default one."""
        with suppress(GitError):
            tips, default = self._clone.branches()
            if tip := next(filter(None, map(tips.get, (*branches, default or "", *tips))), None):
                return self.at(tip)
        return None

    def at(self, commit: str) -> tuple[str, ...] | None:
        """The names at a commit."""
        from pullbook.interface.packaging.files import package_names  # slow to load, and often not needed

        if commit not in self._known:
            self._known[commit] = None
            with suppress(GitError), BlobReader(self._clone, _LARGEST_PACKAGING_FILE) as blobs:
                if (tree := tree_of(self._clone, commit)) is not None:
                    found = package_names(tree, blobs.read)
                    self._known[commit] = found.names or (None if found.unread else ())
        return self._known[commit]

    def former(self, listed: Sequence[Dependency]) -> dict[str, bool]:
        """Each listed package that the repository had at that version, and whether it was the topmost.

        A name that it gave up may since be another project's, so at a later version it does not count.
        """
        tags = ((parse_tag(name, self._repo), commit) for name, (commit, _) in self._clone.tags().items())
        releases = sorted({(Version(tag.version.public), commit) for tag, commit in tags if tag})
        topmost = set(self._topmost([commit for _, commit in releases]))
        found: dict[str, bool] = {}
        for dependency in (d for d in listed if d.name):
            commits = self._commits_of(dependency, releases)
            if commits is None:
                found |= dict.fromkeys({dependency.package} & topmost, True)
            for names in filter(None, map(self.at, commits or ())):
                if dependency.package in names:
                    found[dependency.package] = dependency.package == names[0]
        return found

    def _commits_of(self, dependency: Dependency, releases: list[tuple[Version, str]]) -> list[str] | None:
        """Where a package's version is in the repository. None if the line names none."""
        if dependency.by == "commit" and (commit := self._clone.commit_named(dependency.value)):
            return [commit]
        try:
            version = Version(Version(dependency.version or "").public)
        except InvalidVersion:
            return None
        start, end = (
            bisect_left(releases, version, key=_VERSION),
            bisect_right(releases, version, key=_VERSION),
        )
        # A version that has no tag is known by the release before it.
        return [commit for _, commit in releases[start:end] or releases[max(start - 1, 0) : start or 1]]

    def _topmost(self, commits: Sequence[str]) -> Iterator[str]:
        """The topmost names along some releases. A stretch that ends as it began is not looked into."""
        ends = {(self.at(commit) or ())[:1] for commit in (*commits[:1], *commits[-1:])}
        yield from (name for names in ends for name in names)
        if len(ends) > 1 and len(commits) > 2:
            middle = len(commits) // 2
            yield from self._topmost(commits[: middle + 1])
            yield from self._topmost(commits[middle:])
