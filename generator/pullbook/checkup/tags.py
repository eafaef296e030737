"""Where a package's pins are in a repository that may be its own."""

import re
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from packaging.version import Version

from pullbook.check.steps.route import UpgradeRoute, is_behind, route_of
from pullbook.checkup.origins import Claim
from pullbook.history.git.graph import utc
from pullbook.history.git.objects import BlobReader, tree_of
from pullbook.interface.blobs import LARGEST_FILE
from pullbook.model import Repository
from pullbook.problems import PullbookError, UsageError
from pullbook.releases.arrange import TagRef
from pullbook.releases.named import repository_of_tags
from pullbook.releases.order import by_tag, latest
from pullbook.releases.refs import tag_for
from pullbook.releases.tags import Tag, parse_tag, tags_of
from pullbook.remote import RefusedError
from pullbook.remote.partial import PartialClone
from pullbook.remote.refs import BRANCHES, TAGS
from pullbook.stack.dependency import Dependency
from pullbook.stack.known import package_of

NO_REPOSITORY = "no repository on GitHub is known for it"


class NotThereError(PullbookError):
    """A repository does not serve for a package. The message is a clause that says why."""


class End(NamedTuple):
    """One end of an upgrade."""

    name: str  # a tag, a commit's id, or a wheel's version
    commit: str
    version: Version | None


class PackageTags:
    """Finds versions among a repository's tags. Every method may raise `NotThereError`."""

    def __init__(self, package: str, claim: Claim, remote: PartialClone) -> None:
        self._package, self._claim, self._remote, self._name = package, claim, remote, claim.origin.name
        try:
            self._commits = {tag: remote.refs.targets[TAGS + tag] for tag in remote.refs.names(TAGS)}
        except RefusedError:
            if claim.by == "user":
                raise
            raise NotThereError(f"{self._name} was not found") from None

    def end_of(self, pin: Dependency) -> End:
        """The commit that a pin means."""
        if pin.by == "commit":
            if not (commit := self._remote.commit_named(pin.value)):
                raise NotThereError(f"{self._name} has no commit {pin.value}")
            tags = (tag for tag, release in by_tag(self._repository).items() if release.commit == commit)
            tag = min(filter(self._is_own, tags), default=None)
            return self._end(tag) if tag else End(commit, commit, None)
        if pin.value in self._commits and (pin.by == "ref" or not pin.value[0].isdigit()):
            return self._end(pin.value)
        if pin.by != "ref":
            return self.end_at(pin.value)
        if BRANCHES + pin.value in self._remote.refs.ids:
            raise NotThereError(f"{pin.value} is a branch, which moves")
        raise NotThereError(f"{self._name} has no tag {pin.value}")

    def end_at(self, version: str) -> End:
        """The tag of a version. Where each package has its own family of tags, the name settles which."""
        for text in (f"{self._package}-{version}", version):
            with suppress(UsageError):  # several tags have it
                if (tag := tag_for(text, self._repository)) and self._is_own(tag):
                    return self._end(tag)
        raise NotThereError(f"{self._name} has no tag for {version}")

    def latest_after(self, old: End) -> End:
        """The latest release, or the same end if that is no newer."""
        if not (release := latest(self._repository, old.name)) or not self._is_own(release.tag):
            raise NotThereError(f"{self._name} has no release to move to")
        if old.name in self._tags and self._tags[old.name].family == release.family:
            is_newer = self._tags[release.tag].rank > self._tags[old.name].rank
        else:
            is_newer = self._is_behind(old.commit, release.commit)
        return self._end(release.tag) if is_newer else old

    def route(self, old: End, new: End) -> UpgradeRoute:
        """The releases on the way."""
        return route_of(self._repository, self._remote.clone, old[:2], new[:2])

    def folder_at(self, end: End) -> str:
        """Where the package is in the repository. This is the test of a repository that metadata named."""
        from pullbook.interface.packaging.files import package_names  # slow to load, and often not needed

        self._remote.bring_sides(end.commit)
        if self._claim.by == "table":
            return ""
        with BlobReader(self._remote.clone, LARGEST_FILE) as blobs:
            found = package_names(tree_of(self._remote.clone, end.commit) or {}, blobs.read)
        if self._package not in found.names:
            # A setup.py may compute the name, which the repository's own then stands for.
            is_namesake = "" not in found.folders and package_of(self._claim.key) == self._package
            if self._claim.is_hearsay and not is_namesake:
                raise NotThereError(f"{self._name}, which its metadata names, does not name it")
            return ""
        folder = found.folders[found.names.index(self._package)]
        is_shared = end.name in self._tags and not self._tags[end.name].family
        if folder and found.names[1:] and is_shared and self._claim.is_hearsay:
            raise NotThereError(f"it is one of several packages in {self._name}, and has no tags of its own")
        return folder if found.names[1:] else ""

    def _is_behind(self, commit: str, release: str) -> bool:
        """A later commit still is, if it lies on an old release's branch, and so lacks more than it adds."""
        times = self._remote.times([commit, release])
        return times[release] > times[commit] or is_behind(self._remote.clone, commit, release)

    def _is_own(self, tag: str) -> bool:
        """Whether a tag may be the package's, as `core_v1.0` may be kiln-core's and not kiln-extra's."""
        family = set(re.findall(r"[a-z0-9]+", self._tags[tag].family))
        is_usual = self._tags[tag].family == self._repository.main_family and not self._claim.is_hearsay
        return family <= {*self._package.split("-"), "py", "python", "libs", "packages"} or is_usual

    def _end(self, tag: str) -> End:
        if not self._remote.times([commit := self._commits[tag]]):
            raise NotThereError(f"the tag {tag} of {self._name} is no commit")
        return End(tag, commit, self._tags[tag].version if tag in self._tags else None)

    @cached_property
    def _tags(self) -> dict[str, Tag]:
        return tags_of((*self._repository.releases, *self._repository.prereleases), self._repository.repo)

    @cached_property
    def _repository(self) -> Repository:
        tags = {tag: commit for tag, commit in self._commits.items() if parse_tag(tag, self._claim.key.repo)}
        times = self._remote.times(set(tags.values()))
        dated = [TagRef(tag, commit, utc(times[commit])) for tag, commit in tags.items() if commit in times]
        return repository_of_tags(self._claim.key, dated)
