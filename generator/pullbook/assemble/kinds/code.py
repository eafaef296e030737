"""What an entry's changes to its project's interface say of its kind."""

import re
from collections.abc import Sequence

from pullbook.model import Record, Verdict
from pullbook.model.interface import InterfaceChange
from pullbook.rules import rules
from pullbook.support.paths import role_of

# _cache, pkg._cache or load_all, but not a plain word
_NAME = re.compile(r"[\w.]*_[\w.]*|`[^`]+`")
_PRIVATE = re.compile(r"(?:^|[./`])_(?!_)")


def breaking_by_code(interface: Sequence[InterfaceChange]) -> Verdict | None:
    """Call an entry breaking if it certainly breaks a public name."""
    breaks = [change for change in interface if change.is_break]
    return Verdict("breaking", _reason(breaks)) if breaks else None


def in_light_of_code(verdict: Verdict, facts: Record, interface: Sequence[InterfaceChange]) -> Verdict:
    """Correct a kind that nobody declared, for an entry that certainly breaks nothing public."""
    deprecated = [change for change in interface if change.public and change.type == "deprecated"]
    if deprecated and (verdict.is_guess or verdict.probable):
        return Verdict("deprecation", _reason(deprecated))
    if verdict.probable and not interface:
        sources = [path for path in facts.files or () if role_of(path) == "source"]
        if any(
            names and all(map(_PRIVATE.search, names))
            for names in (sources, _NAME.findall(facts.title or ""))
        ):
            return Verdict("maintenance", "Its title sounds breaking, but it changes only private names.")
    return verdict


def _reason(changes: Sequence[InterfaceChange]) -> str:
    first, *others = [change for change in changes if not change.under] or changes
    more = ""
    if others:
        more = f", and makes {len(others):,} more such {'changes' if len(others) > 1 else 'change'}"
    return f"Its code {rules()[first.type].verb} `{first.qualified}`{more}."
