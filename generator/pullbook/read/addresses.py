"""A list of pull requests' addresses, which `add` can fetch but which holds no facts itself."""

import re

from pullbook.github.references import parse_reference
from pullbook.text import clean_text

# "- ", "3. " and "[x] " before an item, or a whole line that is a heading or a comment
_LIST_MARKS = re.compile(r"^[ \t]*+(?:#[# ].*|(?:[-*+•]|[0-9]+[.)])[ \t]+(?:\[[ xX]\])?)", re.MULTILINE)
_LINK = re.compile(r"\[[^\[\]\n]{0,300}\]\((\S{1,300})\)")
_ITEM = re.compile(r"[^\s,;<>\"'`]+")


def listed_addresses(text: str) -> list[str]:
    """Give each URL or `owner/name#N` once, or nothing if the text is more than a list of them."""
    addresses = []
    for item in _ITEM.finditer(_LINK.sub(r"\1", _LIST_MARKS.sub("", clean_text(text)))):
        if not parse_reference(item[0]):
            return []
        addresses.append(item[0])
    return list(dict.fromkeys(addresses))
