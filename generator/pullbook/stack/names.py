"""The names under which a repository's packages are installed, now and at earlier versions."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from packaging.version import InvalidVersion, Version

from pullbook.history.git import Clone, GitError
from pullbook.history.objects import BlobReader, tree_of
from pullbook.releases.tags import parse_tag
from pullbook.stack.dependency import Dependency

_LARGEST_PACKAGING_FILE = 1 << 20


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
        from pullbook.interface.packaging_files import package_names  # slow to load, and often not needed

        if commit not in self._known:
            self._known[commit] = None
            with suppress(GitError), BlobReader(self._clone, _LARGEST_PACKAGING_FILE) as blobs:
                if (tree := tree_of(self._clone, commit)) is not None:
                    found = package_names(tree, blobs.read)
                    self._known[commit] = found.names or (None if found.unread else ())
        return self._known[commit]

    def former(self, listed: Sequence[Dependency]) -> dict[str, bool]:
        """Each listed package that the repository had at some version, and whether it was the topmost."""
        tags = ((parse_tag(name, self._repo), commit) for name, (commit, _) in self._clone.tags().items())
        releases = sorted({(Version(tag.version.public), commit) for tag, commit in tags if tag})
        commits: dict[Version, list[str]] = {}
        for version, commit in releases:
            commits.setdefault(version, []).append(commit)
        topmost = set(self._topmost([commit for _, commit in releases]))
        found = {d.package: True for d in listed if d.package in topmost}
        for dependency in listed:
            for commit in self._commits_of(dependency, commits):
                if dependency.package in (names := self.at(commit) or ()):
                    found[dependency.package] = dependency.package == names[0]
        return found

    def _commits_of(self, dependency: Dependency, commits: dict[Version, list[str]]) -> list[str]:
        if dependency.by == "commit" and dependency.name:
            return list(filter(None, [self._clone.commit_named(dependency.value)]))
        with suppress(InvalidVersion):
            return commits.get(Version(Version(dependency.version or "").public), [])
        return []

    def _topmost(self, commits: Sequence[str]) -> Iterator[str]:
        """The topmost names along some releases. A stretch that ends as it began is not looked into."""
        ends = {(self.at(commit) or ())[:1] for commit in (*commits[:1], *commits[-1:])}
        yield from (name for names in ends for name in names)
        if len(ends) > 1 and len(commits) > 2:
            middle = len(commits) // 2
            yield from self._topmost(commits[: middle + 1])
            yield from self._topmost(commits[middle:])
