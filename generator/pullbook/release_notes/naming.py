"""Whether a title means one of a repository's releases, where its tags may have several families."""

import re
from collections import defaultdict
from collections.abc import Iterable

from packaging.version import Version

from pullbook.github import bare_name
from pullbook.model import Release, Repository
from pullbook.release_notes.titles import COMMON_WORDS, VersionTitle, words_of
from pullbook.releases.tags import Tag, parse_tag, tags_of


def package_names(tags: Iterable[Tag]) -> frozenset[str]:
    """What the folder or the changelog of a family of tags may be called: `core` for `@octo/core@1.0`."""
    return frozenset(
        name.rpartition("/")[2].replace("_", "-")
        for tag in tags
        if tag.family
        for name in (tag.family, re.sub(r"[-_@/.]v?\d.*", "", tag.name.lower()))
    )


class Naming:
    """The versions and the families of one repository's releases."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self.tags = tags_of((*repository.releases, *repository.prereleases), repository.repo)
        self.packages = package_names(self.tags.values())
        self.own_words = frozenset(
            [*words_of(repository.repo), "".join(words_of(bare_name(repository.repo)))]
        )
        self._words: dict[str, set[str]] = defaultdict(set)
        self._of_version: dict[object, list[Tag]] = defaultdict(list)
        for tag in self.tags.values():
            names = " ".join(package_names([tag]))
            self._words[tag.family] |= set(words_of(names)) - self.own_words - COMMON_WORDS
            self._of_version[tag.version].append(tag)

    def is_known(self, words: frozenset[str]) -> bool:
        """Whether some words name only the repository or one of its families."""
        return any(words <= self.own_words | each for each in (set(), *self._words.values()))

    def takes_unnamed(self, release: Release) -> bool:
        """Whether notes that name no family are a release's. Its version must be no other family's."""
        tag = self.tags[release.tag]
        is_alone = all(other.family == tag.family for other in self._of_version[tag.version])
        return not tag.family or (release.family == self._repository.main_family and is_alone)

    def is_of_family(self, title: VersionTitle, release: Release, by_default: bool) -> bool:
        """Whether a title names the release's family. One that names none does so `by_default`."""
        named = title.before & set().union(*self._words.values())
        return named <= self._words[self.tags[release.tag].family] if named else by_default

    def is_version(self, named: Tag | None, release: Release) -> bool:
        """Whether a version is a release's. "2.27.3" is v2.27.3-1, unless there is a v2.27.3-2."""
        tag = self.tags[release.tag]
        if not named or (named.version, named.variant) != (tag.version, tag.variant):
            return False
        if named.version.release != tag.version.release and not parse_tag(tag.name, self._repository.repo):
            return False  # build-1 names no version, and is not 1.0
        serials = {other.serial for other in self._of_version[tag.version] if other.family == tag.family}
        return named.serial == tag.serial or (not named.serial and len(serials) == 1)

    def leads_to(self, named: Tag | None, release: Release) -> bool:
        """Whether a version is a candidate for a release, and is not listed as a release itself."""
        tag = self.tags[release.tag]
        if not named or named.is_final or not tag.is_final or tag.variant:
            return False
        is_listed = any(other.family == tag.family for other in self._of_version.get(named.version, ()))
        return not is_listed and Version(named.version.base_version) == tag.version
