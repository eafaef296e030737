"""The parts of a project that a change is in: from `[PyTorch]`, `fix(nn):` or `tcp:`, else from folders."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from itertools import islice

from pullbook.assemble.kinds.names import kind_named, plain
from pullbook.assemble.kinds.titles import parse_title
from pullbook.github import bare_name
from pullbook.model import Record
from pullbook.support.paths import role_of
from pullbook.text import clean_line

# [PyTorch|common], [Common/JAX], fix(CP, FA)
_SEPARATOR = re.compile(r"[/|,;&]|\b ?\+ ?\b| and ")
# PyTorch, torch.compile, C++, Fused Attn: at most three words, and no sentence's punctuation
_NAME = re.compile(r"[\w.+#-]{1,30}(?: [\w.+#-]{1,30}){0,2}")
# What spellings of one name differ in, apart from case: CUDA Graph, CUDAGraph, cuda_graph
_SPACING = re.compile(r"[ ._-]")

# These two are matched against a tag in lower case, with spaces for its punctuation.
_BRANCH_OR_PROCESS = re.compile(
    r"""dev|develop|main|master|trunk|stable|next|nightly|lts|all|none|misc|other|community|experimental
      | wip|draft|rfc|poc|dnm|tmp|temp|ez|easy|be|nfc|nit|minor|major|trivial|urgent|ready|mrg|oss|auto|bot
      | cd|reverted|codex|claude|copilot|codemod|proposal|note|update|added|treewide|pre\ commit\ ci
      | follow\ ?up|re\ ?(?:land|apply|do|submit|open)\ ?[0-9]*
      | (?:skip|no|do\ not|don\ t|not\ for|copy\ to|was|release|backport|cherry\ ?pick)\b.*
      | .*\b(?:skip|branch|only)
    """,
    re.VERBOSE,
)
_NUMBERING = re.compile(
    r"""(?:(?:part|split|step|pr|rc|gh|issue|[rv])\ ?)?[0-9]+(?:\ .*)?  # 1/N, split 2/4, v2.1, #12
      | (?:take|attempt|try)\ ?[0-9]+ | n\ n
    """,
    re.VERBOSE,
)
# PROJ-614, but not UTF-8 or GPT-2
_TICKET = re.compile(r"[A-Za-z]{2,}-[0-9]{2,}")

_MOST_INFERRED = 3
# Folders that hold a project's parts, and are none themselves
_CONTAINER = re.compile(r"src|source|libs?|include|pkg|packages|crates|modules|providers|internal|main")
# Prefixes that name no component: "setup.py:", and the first half of "providers/mlx5:"
_FILE_OR_CONTAINER = re.compile(rf".*\.(?:[a-z]{{1,3}}|yaml|toml|json)|{_CONTAINER.pattern}", re.IGNORECASE)
_FEWEST_CHANGES = 20  # with fewer, a folder's share of them says nothing
_CONTAINERS_SHARE = 0.7

_Folder = tuple[str, ...]


def components_of(records: Sequence[Record]) -> list[tuple[str, ...]]:
    """Find the components of each of one repository's changes, spelled as it most often spells them."""
    titled = [_names_in(facts.title or "") or _names_in_commits(facts) for facts in records]
    folders = [_source_folders(facts) for facts in records]
    containers = _containers(folders)
    named = [
        names or _names_of_folders(touched, containers, facts.repo or "")
        for facts, names, touched in zip(records, titled, folders, strict=True)
    ]
    commonest: dict[str, str] = {}
    for group in (titled, named):  # people's spelling outranks a folder's
        for name in _commonest_first(Counter(name for names in group for name in names)):
            commonest.setdefault(_folded(name), name)
    return [tuple(dict.fromkeys(commonest[_folded(name)] for name in names)) for names in named]


def _names_in(text: str) -> list[str]:
    if "[" not in text and "(" not in text and ":" not in text:
        return []
    title = parse_title(text)
    # In "Loader - Add a cache" and "https://...", what comes first is no prefix.
    areas = (area for area in title.areas if f"{area}://" not in text and f"{area} - " not in text)
    prefixed = (name for name in _split(areas) if not _FILE_OR_CONTAINER.fullmatch(name))
    return [*_split((*title.tags, title.scope or "")), *islice(prefixed, _MOST_INFERRED)]


def _split(tags: Iterable[str]) -> list[str]:
    parts = (part.strip() for tag in tags if not _is_bookkeeping(tag) for part in _SEPARATOR.split(tag))
    return [part for part in parts if _NAME.fullmatch(part) and not _is_bookkeeping(part)]


def _names_in_commits(facts: Record) -> list[str]:
    subjects = (clean_line(message.partition("\n")[0]) for message in facts.commit_messages or ())
    counts = Counter(name for subject in subjects for name in _names_in(subject))
    return [name for name, _ in counts.most_common(_MOST_INFERRED)]


def _source_folders(facts: Record) -> Counter[_Folder]:
    return Counter(tuple(path.split("/")[:-1]) for path in facts.files or () if role_of(path) == "source")


def _containers(changes: Sequence[Collection[_Folder]]) -> set[_Folder]:
    """The folders that so many changes touch that they would filter nothing, such as a project's package."""
    counts = Counter(
        above
        for folders in changes
        for above in {folder[:depth] for folder in folders if folder for depth in range(len(folder) + 1)}
    )
    most = max(counts[()] * _CONTAINERS_SHARE, _FEWEST_CHANGES - 1)
    return {folder for folder, count in counts.items() if count > most}


def _names_of_folders(touched: Counter[_Folder], containers: set[_Folder], repo: str) -> list[str]:
    """Name each folder by its first part that is no container, and keep those with the most files."""
    own_name = _folded(bare_name(repo))
    counts: Counter[str] = Counter()
    for folder, files in touched.items():
        for depth, name in enumerate(folder, 1):
            if _CONTAINER.fullmatch(name) or _folded(name) == own_name or folder[:depth] in containers:
                continue
            if _NAME.fullmatch(name):
                counts[name] += files
            break
    return _commonest_first(counts)[:_MOST_INFERRED]


def _commonest_first(counts: Counter[str]) -> list[str]:
    return sorted(counts, key=lambda name: (-counts[name], name))


@lru_cache(maxsize=4096)
def _folded(name: str) -> str:
    return _SPACING.sub("", name).casefold()


@lru_cache(maxsize=4096)  # many titles have the same few tags
def _is_bookkeeping(tag: str) -> bool:
    words = plain(tag)
    return bool(
        not words
        or kind_named(words)
        or _BRANCH_OR_PROCESS.fullmatch(words)
        or _NUMBERING.fullmatch(words)
        or _TICKET.fullmatch(tag)
    )
