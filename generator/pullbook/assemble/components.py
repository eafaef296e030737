"""The parts of a project that titles name in tags, such as `[PyTorch]` or `fix(nn):`."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from pullbook.assemble.kinds.names import kind_named, plain
from pullbook.assemble.kinds.titles import parse_title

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
      | cd|reverted|codex|claude|copilot|codemod|proposal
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


def components_of(titles: Sequence[str | None]) -> list[tuple[str, ...]]:
    """Each title's components, spelled as these titles most often spell them."""
    named = [_names_in(title) if title else [] for title in titles]
    counts = Counter(name for names in named for name in names)
    commonest: dict[str, str] = {}
    spelling = {
        name: commonest.setdefault(_SPACING.sub("", name).casefold(), name)
        for name in sorted(counts, key=lambda name: (-counts[name], name))
    }
    return [tuple(dict.fromkeys(spelling[name] for name in names)) for names in named]


def _names_in(text: str) -> list[str]:
    if "[" not in text and "(" not in text:
        return []
    title = parse_title(text)
    tags = [tag for tag in (*title.tags, title.scope) if tag and not _is_bookkeeping(tag)]
    parts = (part.strip() for tag in tags for part in _SEPARATOR.split(tag))
    return [part for part in parts if _NAME.fullmatch(part) and not _is_bookkeeping(part)]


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
