"""A repository's releases from its tags alone, where its history has not been fetched."""

from collections.abc import Sequence

from pullbook.github import RepoKey
from pullbook.model import Repository
from pullbook.releases.arrange import TagRef, arrange
from pullbook.releases.tags import choose_releases, read_tags


def repository_of_tags(key: RepoKey, tags: Sequence[TagRef]) -> Repository:
    """Order some tags by their versions and dates. A pre-release stays, even one that was overtaken."""
    dates = {tag.name: tag.committed for tag in tags}
    early = {name for name, tag in read_tags(dates, key.repo).items() if not tag.is_final}
    kept = early.union(choose_releases(dates, key.repo, None).releases)
    oldest_first = sorted(
        (tag for tag in tags if tag.name in kept), key=lambda tag: (tag.committed, tag.name)
    )
    arranged = arrange(oldest_first, early, key.repo, descends=lambda *_: False)
    newest = max(dates.values(), default="")
    return Repository(host=key.host, repo=key.repo, branches=(), as_of=newest, **arranged._asdict())
