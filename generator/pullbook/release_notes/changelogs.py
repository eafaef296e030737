"""A release's notes from the changelog files, in the newest copy that descends from its tag."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from pullbook.history.git.clone import Clone
from pullbook.history.git.objects import BlobReader
from pullbook.model import Release, Repository
from pullbook.model.release_notes import ReleaseNotes
from pullbook.release_notes.convert import Converter, link_targets
from pullbook.release_notes.files import ChangelogFile, FileFinder
from pullbook.release_notes.naming import Naming, package_names
from pullbook.release_notes.roles import NotesPlace
from pullbook.release_notes.sections import Chunk, Markup, VersionSection, markup_of, sections_of, whole
from pullbook.release_notes.titles import seen
from pullbook.text import clean_text
from pullbook.text.encoding import decode

LARGEST_FILE = 4 << 20


class _Changelog(NamedTuple):
    markup: Markup
    sections: list[VersionSection]
    targets: dict[str, str]


class Changelogs:
    """The changelog files of one repository, through its history."""

    def __init__(
        self, clone: Clone, reader: BlobReader, repository: Repository, naming: Naming, converter: Converter
    ) -> None:
        self._reader, self._repository, self._naming, self._converter = reader, repository, naming, converter
        self._finder = FileFinder(reader, repository.repo, naming.packages)
        self._read = lru_cache(maxsize=64)(self._parse)
        self._branches = {name: repository.commit_of(name) for name in repository.branches}
        self._merged = {name: clone.tags_behind(tip) for name, tip in self._branches.items()}

    def notes_of(self, release: Release) -> Iterator[ReleaseNotes]:
        """Yield what each copy says of a release, the best copy first."""
        names = package_names([self._naming.tags[release.tag]])
        for ref, commit, descends in self._copies(release):
            files = self._finder.files_of(commit)
            own = [file for file in files if file.package in names]
            for file in own or [file for file in files if not file.package]:
                if notes := self._in_file(file, ref, release, descends):
                    yield notes

    def _copies(self, release: Release) -> Iterator[tuple[str, str, bool]]:
        """A later copy has the corrections. One on another branch may have only a draft, so it comes last."""
        yield from (
            (name, tip, True) for name, tip in self._branches.items() if release.tag in self._merged[name]
        )
        family = [other for other in self._repository.releases if other.family == release.family]
        higher = sorted((other for other in family if other.height > release.height), key=lambda r: r.height)
        patches = [other for other in higher if other.line == release.line]
        yield from ((other.tag, other.commit, True) for other in (*patches[-1:], release))
        yield from ((name, tip, False) for name, tip in self._branches.items())
        yield from ((other.tag, other.commit, False) for other in higher[:1])

    def _in_file(
        self, file: ChangelogFile, ref: str, release: Release, descends: bool
    ) -> ReleaseNotes | None:
        naming, numbers = self._naming, self._naming.tags[release.tag].version.release
        if (
            file.title
            and file.title.version
            and (*numbers, 0)[:2] != (*file.title.version.version.release, 0)[:2]
        ):
            return None
        changelog = self._read(file)
        by_default = bool(file.package) or naming.takes_unnamed(release)
        sections = [
            section
            for section in changelog.sections
            if naming.is_of_family(section.title, release, by_default)
            and (descends or not section.is_unreleased)
        ]
        sections = [section for section in sections if any(chunk.text.strip() for chunk in section.chunks)]
        own = [section for section in sections if naming.is_version(section.title.version, release)]
        # "1.2" may only stand over 1.2.1 and 1.2.0.
        own.sort(
            key=lambda section: not section.title.version or section.title.version.version.release != numbers
        )
        candidates = [section for section in sections if naming.leads_to(section.title.version, release)]
        if not own and not candidates:
            return None
        place = NotesPlace(self._repository.host, self._repository.repo, ref, file.path)
        chunks = [*(own[0].chunks if own else ())]
        top = min((chunk.level for chunk in chunks if chunk.heading), default=1)
        for section in candidates:
            chunks += [Chunk(top, seen(section.heading), "")]
            chunks += (chunk._replace(level=top + chunk.level) for chunk in section.chunks)
        text = self._converter.markdown(chunks, changelog.markup, changelog.targets, place)
        anchor = re.sub(r"[^\w -]", "", seen((own or candidates)[0].heading).lower()).replace(" ", "-")
        is_rendered = file.path.lower().endswith((".md", ".rst")) and not file.title
        return ReleaseNotes(text, file.path, f"{place.url}#{anchor}" if is_rendered else place.url)

    def _parse(self, file: ChangelogFile) -> _Changelog:
        text = clean_text(decode(self._reader.read(file.blob) or b""))
        markup = markup_of(file.path, text)
        sections = sections_of(text, markup, self._naming.is_known)
        if not sections and file.title and self._naming.is_known(file.title.before):
            chunks = whole(re.sub(r"\A---\n.*?\n---\n", "", text, flags=re.DOTALL), markup)
            sections = [VersionSection("", file.title, chunks)]
        return _Changelog(markup, sections, link_targets(text, markup))
