"""What an author says in a description, apart from what they quote, strike out or were given to fill in."""

import re

from pullbook.model import Record
from pullbook.text.scanner import NOT_OWN, Aside, replace_asides

# [the fix](https://github.com/octo/app/pull/7)
_LINK = re.compile(r"\[[^\[\]]{0,300}\]\((https?://[^\s()]{1,200}/(?:pull|issues)/\d[^\s()]{0,100})\)")


def prose_lines(body: str, *, keep_indented: bool = True) -> list[str]:
    """List the author's own lines, with code as a neutral word and a pull request's link as its address."""
    stand_ins: dict[Aside, str] = {**NOT_OWN, "code span": "code", "struck": "code"}
    if keep_indented:  # backport bots indent their sentences
        del stand_ins["indented"]
    return [_LINK.sub(r"\1", line) for line in replace_asides(body, stand_ins).split("\n")]


def name_of(facts: Record) -> str:
    """Name an entry in evidence, so that it reads the same from either end of a link."""
    return f"#{facts.number}" if facts.number else f"commit {(facts.commit or '')[:7]}"
