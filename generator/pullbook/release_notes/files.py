"""Find a commit's changelog files. Only a few folders are opened, so `sync` can fetch just those."""

import re
from collections.abc import Collection, Iterator
from functools import cache
from typing import NamedTuple

from pullbook.github import bare_name
from pullbook.history.git.objects import BlobReader, MissingObjectError, TreeReader, shown
from pullbook.release_notes.titles import VersionTitle, read_title

_NOTES = (
    r"change[-_]?(?:s|logs?)|(?:version|release)?-?history|news|rel(?:ease)?[-_ ]?notes|releases?|whats-?new"
)
_NOTES_FOLDER = re.compile(rf"{_NOTES}|upgrading")
# CHANGELOG, or a part that was moved out of it: CHANGES-old, 2023-news, NEWS.pre-2.0, changelog_v1
_PART = r"(?:old(?:er)?|archived?|legacy|pre)"
_CHANGELOG = re.compile(rf"(?:{_PART}[-_.]?|20\d\d-)?(?:{_NOTES})(?:[-_.]{_PART})?(?:[-_.]?v?[\d.x-]+)?")
_ENDING = re.compile(r"\.(?:md|markdown|mdx|rst|rest|txt)$")
_OTHER_ENDING = re.compile(r"\.[a-z]{2,}$")
_DOCS = re.compile(r"docs?|documentation")
# Any other folder of a manual may be about another product, or be a translation.
_IN_DOCS = re.compile(
    r"about|appendices|community|content|dev\w*|docs|en|general|get(?:ting)?[-_]started|guides?|internals"
    r"|manual|meta|misc|notes|other|overview|project|reference|source|sphinx|src|user(?:[-_]?guide)?"
)
_OF_PACKAGES = re.compile(r"bindings|contrib|crates|libs?|modules|packages|plugins|python|sdks?|src")
_AFFIX = re.compile(r"^(?:lib|python-|py-?)(?=.)|-(?:py|python)$")  # libexpat keeps its files in expat/
_DEEPEST = 4


class ChangelogFile(NamedTuple):
    """A file that may hold notes."""

    path: str
    blob: str
    package: str | None  # the family of tags that its place names
    title: VersionTitle | None  # what its name says, as in docs/releases/v1.2.rst


class FileFinder:
    """Lists the changelog files of a repository's commits, and remembers which folders the clone lacks."""

    def __init__(self, reader: BlobReader, repo: str, packages: Collection[str]) -> None:
        self._reader, self._trees = reader, TreeReader(reader)
        self._name, self._packages = bare_name(repo).lower().replace("_", "-"), packages
        self.missing: set[str] = set()
        self._below = cache(lambda *place: list(self._walk(*place)))
        self.files_of = cache(self._files_of)

    def _files_of(self, commit: str) -> list[ChangelogFile]:
        """The likeliest first: those nearest the top, and with the plainest names."""
        header = (self._reader.read(commit) or b"").partition(b"\n")[0].decode(errors="replace")
        files = self._below(header.removeprefix("tree "), (), None) if header.startswith("tree ") else ()
        return sorted(files, key=lambda file: (file.path.count("/"), bool(file.title), file.path.lower()))

    def _walk(self, tree: str, folders: tuple[str, ...], package: str | None) -> Iterator[ChangelogFile]:
        try:
            subfolders, files = self._trees.listing(tree)
        except MissingObjectError:
            self.missing.add(tree)
            return
        lowered = [folder.lower() for folder in folders]
        in_notes = bool(lowered and _NOTES_FOLDER.fullmatch(lowered[-1]))
        holds_packages = bool(lowered and _OF_PACKAGES.fullmatch(lowered[-1]))
        in_docs = any(map(_DOCS.fullmatch, lowered))
        for name, blob in files.items() if in_docs or package or not holds_packages else ():
            stem = _ENDING.sub("", name.lower()).replace("_", "-")
            title = read_title(stem) if in_notes and not _OTHER_ENDING.search(stem) else None
            is_named = in_notes and (stem in ("index", self._name) or stem in self._packages)
            if title or is_named or _CHANGELOG.fullmatch(stem):
                owner = stem if is_named and stem in self._packages else package
                yield ChangelogFile(shown("/".join((*folders, name))), blob, owner, title)
        for name, inner in subfolders.items() if len(folders) < _DEEPEST else ():
            plain = name.lower().replace("_", "-")
            if plain in self._packages:
                yield from self._below(inner, (*folders, name), plain)
            elif self._leads_on(plain, in_docs, is_top=not folders):
                yield from self._below(inner, (*folders, name), package)

    def _leads_on(self, folder: str, in_docs: bool, is_top: bool) -> bool:
        return bool(
            _NOTES_FOLDER.fullmatch(folder)
            or _DOCS.fullmatch(folder)
            or (in_docs and _IN_DOCS.fullmatch(folder))
            or (is_top and self._packages and _OF_PACKAGES.fullmatch(folder))
            or (not in_docs and _AFFIX.sub("", folder) == _AFFIX.sub("", self._name))
        )
