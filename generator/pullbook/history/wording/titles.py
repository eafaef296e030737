"""Compare titles as a person would: whatever their case, punctuation and tags."""

import re

_BRANCH = r"dev|develop|main|master|stable|trunk|next|(?:[a-z_]{1,12}[/_-]|release )?[vr]?\d+\.[\dx.]+"
# [Dev], [release/2.4]
_BRANCH_TAG = re.compile(rf"\[({_BRANCH})(?: branch)?\]")
# The same, and (Reapply), "Reland:" or "(#7)"
_TAG = re.compile(
    r"(?=[\[(rwd])(?:"  # spares most characters the tests below
    rf"\[(?:{_BRANCH})(?: branch)?\]|\((?:#|gh-)\d+\)"
    r"|[\[(](?:backport|cherry[ -]?pick|re-?apply|re-?land|replay|reverted|wip|draft)[\])]"
    r"|(?:^|(?<=\] ))(?:re-?apply\b|re-?land\b|(?:replay|wip|draft)(?=:| -)))"
)
_TAG_STARTS = ("re", "wip", "draft")
_PUNCTUATION = bytes.maketrans(_MARKS := b"!\"#$%&'()*,-./:;<=>?@[\\]^`{|}~", b" " * len(_MARKS))
# Words that say little about which change is meant.
_COMMON_WORDS = frozenset(
    """a add added an and bug bugs build bump change changelog changes chore ci clean cleanup code comment
    comments dependencies deps doc docs docstring documentation error errors feat file files fix fixed fixes
    for format formatting in initial issue link links lint main master md merge minor misc more of on readme
    refactor release remove small some spelling style sync test tests the to typo typos unit unused
    up update updated updates version versions warning warnings""".split()  # noqa: SIM905
)


def title_key(title: str) -> str:
    """A title's words alone, which are the same for "[Dev] Add a cache." and "add a cache (#7)"."""
    text = title.casefold()
    if "[" in text or "(" in text or text.startswith(_TAG_STARTS):
        text = _TAG.sub(" ", text)
    # This runs for every commit, and bytes are translated several times faster than text.
    return " ".join(text.encode(errors="replace").translate(_PUNCTUATION).decode().split())


def branch_tag(title: str) -> str | None:
    """The branch that a title names in a tag, as "[Dev]" does."""
    found = _BRANCH_TAG.search(title.casefold())
    return found[1] if found else None


def is_distinctive(key: str) -> bool:
    """Whether two changes are unlikely to have this title by chance, as they might have "Fix typo"."""
    words = key.split()
    return len(words) >= 3 and sum(word not in _COMMON_WORDS for word in words) >= 2


def titles_agree(one: str, other: str) -> bool:
    """Whether they are the same apart from a prefix, a suffix or a word or two."""
    fewer, more = sorted((set(title_key(one).split()), set(title_key(other).split())), key=len)
    shared = len(fewer & more)
    return shared > 0 and shared >= 0.75 * len(fewer) and shared >= 0.4 * len(more)
