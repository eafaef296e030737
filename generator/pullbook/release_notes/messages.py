"""A release's notes from its tag's message, or from the commit that made it."""

import re
from collections.abc import Iterator
from urllib.parse import quote

from pullbook.github import web_url
from pullbook.history.git.objects import BlobReader
from pullbook.model import Release, Repository
from pullbook.model.release_notes import ReleaseNotes
from pullbook.release_notes.convert import Converter
from pullbook.release_notes.naming import Naming
from pullbook.release_notes.roles import NotesPlace
from pullbook.release_notes.sections import markup_of, sections_of, whole
from pullbook.release_notes.titles import COMMON_WORDS, read_title, words_of
from pullbook.text import clean_text
from pullbook.text.contacts import public_message
from pullbook.text.encoding import decode

_SIGNATURE = re.compile(r"^-----BEGIN [A-Z ]+-----$.*", re.MULTILINE | re.DOTALL)
_ADDED_BY_GIT = re.compile(r"^(?:\(cherry picked from commit \w+\)|git-svn-id: .*)$", re.MULTILINE)
_SQUASHED = re.compile(r".*\(#\d+\)\n+\* ")  # GitHub lists a pull request's commits under its title
# A line about making the release, such as "Bump the version to 1.2" or "Update the changelog"
_CHORE = re.compile(
    r"\W*(?:(?:add|creat|cut|merg|prepar|set|sign|updat)\w* .{0,30}\b(?:version|change ?log|release|tag)"
    r"|bump|tag|releas).{0,60}",
    re.IGNORECASE,
)
_ABOUT_BUMP = re.compile(
    r"\A.*\(#\d+\)\n|\bbump|\b(?:the|dev)\s+version\b|\bversion\s+(?:number|string)", re.IGNORECASE
)
_LONGEST_BUMP = 10  # lines
_FEWEST_WORDS = 3
_COMMITS_BACK = 4  # a tag may be on a merge of the release's commit, or on a last correction


def _is_only_a_bump(message: str) -> bool:
    """A few lines on a pull request, or on the new number, are about the commit and not the release."""
    is_short = (public_message(message) or "").count("\n") < _LONGEST_BUMP
    return bool(_SQUASHED.match(message) or (is_short and _ABOUT_BUMP.search(message)))


class Messages:
    """The messages of one repository's tags and release commits."""

    def __init__(
        self, reader: BlobReader, repository: Repository, naming: Naming, converter: Converter
    ) -> None:
        self._reader, self._naming, self._converter = reader, naming, converter
        self._place = NotesPlace(repository.host, repository.repo)

    def notes_of(self, release: Release) -> Iterator[ReleaseNotes]:
        """Yield the tag's message, and then that of a commit whose subject is just the release's name."""
        host, repo, *_ = self._place
        header, message = self._object(f"refs/tags/{release.tag}")
        # Some tools copy the commit's message into the tag.
        is_own = header.startswith("object ") and message != self._object(release.commit)[1]
        if is_own and (text := self._said(message, release)):
            yield ReleaseNotes(
                text, "tag message", f"https://{host}/{repo}/releases/tag/{quote(release.tag)}"
            )
        commits = [release.commit]
        for commit in commits:
            header, message = self._object(commit)
            is_notes = self._is_name(message.partition("\n")[0], release) and not _is_only_a_bump(message)
            if is_notes and (text := self._said(message, release)):
                yield ReleaseNotes(text, "release commit", web_url(host, repo, None, commit))
            parents = re.findall(r"^parent (\w+)", header, re.MULTILINE)
            commits += parents[::-1][: _COMMITS_BACK + 1 - len(commits)]

    def _object(self, name: str) -> tuple[str, str]:
        header, _, message = (self._reader.read(name) or b"").partition(b"\n\n")
        return header.decode(errors="replace"), _SIGNATURE.sub("", clean_text(decode(message))).strip()

    def _is_name(self, subject: str, release: Release) -> bool:
        title, naming = read_title(subject), self._naming
        if not title or title.after or not naming.is_known(title.before):
            return False
        return naming.is_version(title.version, release) and naming.is_of_family(
            title, release, naming.takes_unnamed(release)
        )

    def _said(self, message: str, release: Release) -> str | None:
        """What a message says beyond the release's name, if that is more than that it was made."""
        message = public_message(_ADDED_BY_GIT.sub("", message)) or ""
        markup, naming = markup_of("", message), self._naming
        sections = sections_of(message, markup, naming.is_known)
        own = [section for section in sections if naming.is_version(section.title.version, release)]
        subject, _, body = message.partition("\n")
        if own and (len(sections) > 1 or not read_title(subject)):  # it may hold the whole changelog
            chunks = own[0].chunks
        elif sections and not own and sections[0].heading == subject.strip() and not sections[0].title.after:
            return None  # it was copied from another release
        else:
            is_name = subject.strip() == release.tag or self._is_name(subject.lstrip("# "), release)
            chunks = whole(re.sub(r"\A[-=~]{3,}\n", "", body) if is_name else message, markup)
        text = self._converter.markdown(chunks, markup, {}, self._place)
        lines = (line for line in text.split("\n") if not _CHORE.fullmatch(line))
        words = set(words_of(" ".join(lines))) - COMMON_WORDS - naming.own_words - set(words_of(release.tag))
        return text if len(words) >= _FEWEST_WORDS else None
