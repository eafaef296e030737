"""Which version a heading, a file's name or a message's subject names."""

import re
from functools import lru_cache
from typing import NamedTuple

from pullbook.releases.tags import Tag, parse_tag

# The words of a title that say nothing of whose release it is
_COMMON = """announcing bug bugfix change changed changelog changes fix for history in is log maintenance
    major minor new news note notes noteworthy of on overview patch rel release released releases s stable
    summary the v ver version what whats whatsnew with"""
COMMON_WORDS = frozenset(_COMMON.split())

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
# 2024-12-06, 06.12.2024, "6th December, 2024" and "Mon June 22, 2026"
_DATE = re.compile(
    r"(?<![\w.])(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6},? )?"
    rf"(?:\d{{4}}[-/]\d\d?[-/]\d\d?|\d\d?[-/.]\d\d?[-/.](?:19|20)\d\d"
    rf"|(?:{_DAY}[ -](?:of )?)?{_MONTH}(?: {_DAY})?[, -]+\d{{4}})\b"
)
_DOTTED_DATE = re.compile(
    r"^(?:19|20)\d\d\.\d\d\.\d\d(?=\W+(?:v|version |release )?\d+\.\d)"
)  # then a version
_NUMBERS = r"\d{1,9}(?:\.\d{1,9}){1,4}"
# 1.2, 1.2.0-rc1, "2.0 beta 1", and the 15 of "v15" or "version 15"
_VERSION = re.compile(
    rf"(?<![\d.])(?:{_NUMBERS}(?:[\w.+-]{{0,30}}\w)?|(?:(?<=\bv)|(?<=version )|(?<=release ))\d{{1,4}}\b)"
    r"(?:[ (-]{1,3}(?:alpha|beta|rc) ?\d{0,3}\b)?",
    re.ASCII,
)
# The older end of "from 1.1 to 1.2", "between 1.1 and 1.2" or "1.1 -> 1.2"
_OLDER_END = re.compile(
    rf"(?:(?:from|between) (?:\w+ )?)?v?{_NUMBERS}\w* (?:to|->|→) |between .{{3,30}} and "
)
_SECOND_VERSION = re.compile(rf" ?(?:[-–,/&]|and) ?v?(?!(?:19|20)\d\d\.){_NUMBERS}")
# A link's address, an HTML tag, and an anchor such as {: #v1.2 }
_UNSEEN = re.compile(r"(?<=\])(?:\([^()\s]*\)|\[[^\[\]]*\])|<[^<>]*>|\{:? ?#[^{}]*\}|\(#\d+\)|\\")
_UNRELEASED = re.compile(r"\b(?:unreleased|not (?:yet )?released|in development|upcoming|tb[ad])\b")
_TO_COME = frozenset({"current", "dev", "development", "head", "main", "master", "next", "trunk"})
LONGEST_TITLE = 200


class VersionTitle(NamedTuple):
    """A title that holds a version."""

    version: Tag | None  # None if it names no one release, as "1.2.x" and "1.1 and 1.2" do not
    before: frozenset[str]  # the words ahead of the version that are not common ones, such as a package's
    after: tuple[str, ...]  # likewise, and without dates
    is_set_off: bool  # the version is not the start of a phrase, as it is in "3.8 support"


def words_of(text: str) -> list[str]:
    """A text's words in lower case, without its numbers."""
    return re.findall(r"[^\W\d_][^\W_]*", text.lower())


def seen(title: str) -> str:
    """A title as it is read, without addresses or markup."""
    return " ".join(re.sub(r"[\[\]*`#]|(?<!\w)_+|(?<=`)_+", " ", _UNSEEN.sub("", title)).split())


@lru_cache(maxsize=4096)  # each copy of a changelog has most of the last one's headings
def read_title(title: str) -> VersionTitle | None:
    """Read a title. None if it holds no version, or only the one before, as "Changes since 1.1" does."""
    text = _OLDER_END.sub("", _DATE.sub(",", _DOTTED_DATE.sub("", seen(title).lower())))
    if len(text) > LONGEST_TITLE or not (found := _VERSION.search(text)):
        return None
    before, rest = words_of(text[: found.start()]), text[found.end() :]
    version = parse_tag("v" + re.sub(r"[ (]|-notes$", "", found[0]), "")
    if {"since", "from", "after", "before"}.intersection(before):
        return None
    if _SECOND_VERSION.match(rest) or found[0].endswith(".x"):
        version = None
    after = tuple(word for word in words_of(rest) if word not in COMMON_WORDS)
    is_set_off = not after or not re.match(r" [^\W\d]", rest)
    return VersionTitle(version, frozenset(before) - COMMON_WORDS, after, is_set_off)


def is_unreleased(title: str) -> bool:
    """Whether a title stands over what is still to be released."""
    own = set(words_of(seen(title))) - COMMON_WORDS
    return bool(_UNRELEASED.search(title.lower()) or (len(own) == 1 and own <= _TO_COME))


def is_dateline(line: str) -> bool:
    """Whether a line says only when a release was made, or that it is yet to be."""
    rest, count = re.subn(f"{_DATE.pattern}|{_UNRELEASED.pattern}", "", line[:LONGEST_TITLE].lower())
    return bool(count) and set(words_of(rest)) <= {"release", "released", "date", "on"}
