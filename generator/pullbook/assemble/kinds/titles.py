"""Take a title apart: `[Dev][MoE] fix(router)!: Drop padding (#12)`."""

import re
from typing import NamedTuple

from pullbook.assemble.kinds.names import KIND_OF_EMOJI, kind_named

_LONGEST = 300  # GitHub stops at 256, but a commit's subject can be any length

# What comes before the real title: "group/app!3203 - ", "cp: `", "Reland ", ":bug:", an emoji or a space.
_LEAD_IN = (
    r"""[\w./-]{1,80}![0-9]+ - |(?i:cp:|cherry[ -]?pick:?|re-?land:?|reapply:?) [`'"]?"""
    r"""|:[a-z_]{1,30}:|[^\w\[(`"'.]"""
)
# [PyTorch], (feat) or (Reapply)
_TAG = r"\[(?P<tag>[^\[\]]{1,60})\]|\((?P<aside>[^()]{1,30})\)"
# "fix(nn)!: ", "fix!(nn): ", "Bug fix: ", "tcp/context: ", "tcp,udp: " or "Docs - "
_PREFIX = (
    r"(?P<prefix>[\w./-][\w./,-]{0,39}(?: \w{1,12})?)!? ?(?:\((?P<scope>[^()]{0,60})\))?(?:! ?)?"
    r"(?::(?!:)| - )"
)
_OPENING = re.compile(rf"{_LEAD_IN}|{_TAG}|{_PREFIX}")
# Prefixes with no colon: "ENH Add a cache", and "Bugfix/empty cache", which GitHub makes from a branch's name
_BARE_PREFIX = re.compile(
    r"(?:BUG|DOCS?|ENH|FEAT|MAINT|MNT|PERF|TST)(?= )|(?:Bugfix|Bug|Hotfix|Fix|Feature|Feat|Docs|Chore)(?=/)"
)
# " (#12)", "[skip ci]" and a pick's "` into `v2`", which speak to tools
_FOR_TOOLS = re.compile(r" \(#[0-9]+\)|\[(?:skip[ -]\w+|\w+ skip)\]|[`'] into [`'].*")
# In a prefix: "fix!:", "fix!(nn):" or "fix(nn!):", but not GitLab's "Replay (!12):"
_BANG = re.compile(r"(?<=[\w)])!(?!\w)")
# Anywhere in a title: "[BREAKING]", "(breaking change)"
_BREAK_TAG = re.compile(r"[\[(](?:bc[ -])?breaking(?:[ -]changes?)?!?[\])]", re.IGNORECASE)


class Title(NamedTuple):
    """A title, taken apart."""

    tags: tuple[str, ...]
    prefix: str | None  # only one that names a kind
    scope: str | None
    emoji: tuple[str, ...]  # only those that name a kind
    bang: str | None  # the prefix whose `!` marks a breaking change
    break_mark: str | None  # any other mark of one, such as "[BREAKING]"
    areas: tuple[str, ...]  # prefixes that name no kind, such as "tcp/context"
    sentence: str


def parse_title(text: str) -> Title:
    """Split a title into its tags, its prefixes and the sentence that follows them."""
    text = text[:_LONGEST]
    tags, areas, emoji = [], [], []
    prefix = scope = bang = None
    mark = found[0] if (found := _BREAK_TAG.search(text)) else None
    at = 0
    while part := _OPENING.match(text, at):
        if _has_bang(part):
            bang = part["prefix"]
        elif "breaking" in (KIND_OF_EMOJI.get(part[0]), kind_named(part["prefix"] or part["tag"] or "")):
            mark = part[0].strip()
        if part[0] in KIND_OF_EMOJI:
            emoji.append(part[0])
        elif tag := part["tag"]:
            tags.append(tag.strip())
        elif part["aside"] and kind_named(part["aside"]):
            prefix = prefix or part["aside"]
        elif name := part["prefix"]:
            if kind_named(name):
                prefix, scope = prefix or name, scope or part["scope"]
            elif " " in name:
                break  # "Fix std: ..." is the sentence itself
            else:
                areas.append(name)
        at = part.end()
    if not prefix and (bare := _BARE_PREFIX.match(text, at)):
        prefix, at = bare[0], bare.end()
    sentence = _FOR_TOOLS.sub("", text[at:])
    return Title(tuple(tags), prefix, scope, tuple(emoji), bang, mark, tuple(areas), sentence)


def _has_bang(part: re.Match[str]) -> bool:
    """Any one word may be a type, but "Oh no!: " and "Oops! - " only exclaim."""
    if not (name := part["prefix"]) or not _BANG.search(part[0]):
        return False
    return bool(kind_named(name)) or (" " not in name and part[0].endswith(":"))
