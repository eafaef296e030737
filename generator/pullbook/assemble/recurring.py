"""The lines that recur across a repository's descriptions, and so are its template's and not an author's."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from pullbook.github import RepoKey
from pullbook.model import Entry, Key
from pullbook.text.scanner import is_commit_list

# How many unrelated changes must share a line. The more descriptions there are, the more do so by chance.
FEWEST_SHARING = 3
MOST_SHARING = 10
DESCRIPTIONS_FOR_ONE_MORE = 200

# Prose of four words or more, as opposed to a heading, a table's row, a quotation, HTML or a ticked box
_PROSE = re.compile(r"(?![#|><]|[-*+] \[[xX]\])(?:\S++ ++){3}\S|.*?[\u3040-\u30ff\u4e00-\u9fff]{6}")
# "#7", a pull request's address or a commit's id. A series repeats these, and they are facts about it.
_REFERENCE = re.compile(r"#\d|/(?:pull|issues)/\d|\b(?=[a-f]*\d)[0-9a-f]{7,40}\b")
_WORD = re.compile(r"\w+")
_REPEATS_ANOTHER = ("backports", "ports", "relands", "reverts", "supersedes")


def recurring_lines(entries: Iterable[Entry]) -> dict[Key, tuple[str, ...]]:
    """Give each entry that has any the recurring lines of its own description, stripped and sorted."""
    # Commit messages are counted apart, or their thousands would hide the template of ten saved pages.
    groups: defaultdict[tuple[RepoKey, bool], list[Entry]] = defaultdict(list)
    for entry in entries:
        if entry.key.repo and (body := entry.facts.body) and not is_commit_list(body):
            groups[entry.key.repository, entry.facts.origin == "history"].append(entry)
    found: defaultdict[Key, list[str]] = defaultdict(list)
    for group in groups.values():
        for line, sharing in _recurring(group):
            for entry in sharing:
                found[entry.key].append(line)
    return {key: tuple(sorted(lines)) for key, lines in found.items()}


def _recurring(entries: Sequence[Entry]) -> Iterator[tuple[str, list[Entry]]]:
    by_line = defaultdict(list)
    for entry in entries:
        for line in set(map(str.strip, (entry.facts.body or "").split("\n"))):
            by_line[line].append(entry)
    needed = min(FEWEST_SHARING + len(entries) // DESCRIPTIONS_FOR_ONE_MORE, MOST_SHARING)
    for line, sharing in by_line.items():
        is_candidate = len(sharing) >= needed and _PROSE.match(line) and not _REFERENCE.search(line)
        if is_candidate and _has_unrelated(sharing, needed):
            yield line, sharing


def _has_unrelated(entries: Iterable[Entry], needed: int) -> bool:
    """A backport or a re-land repeats a real description. Its links show that, or else its title does."""
    titles: list[set[str]] = []
    for entry in entries:
        title = entry.facts.title or ""
        if entry.is_copy or any(link.type in _REPEATS_ANOTHER for link in entry.links):
            continue
        words = set(_WORD.findall(title.lower()))
        if not _REFERENCE.search(title) and not any(_are_alike(words, other) for other in titles):
            titles.append(words)
            if len(titles) == needed:
                return True
    return False


def _are_alike(one: set[str], other: set[str]) -> bool:
    return 2 * len(one & other) > min(len(one), len(other))
