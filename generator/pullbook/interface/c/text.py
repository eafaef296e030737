"""The text of C, C++ or CUDA, which no one grammar reads unless it is preprocessed."""

import re
from bisect import bisect_left
from dataclasses import dataclass
from itertools import pairwise

STRING = r'"(?:\\.|[^"\\\n])*+"'

_LITERAL = rf"""R"(?P<fence>\w{{0,16}})\(.*?(?:\)(?P=fence)"|\Z)|{STRING}|'(?:\\.\w{{0,8}}|[^'\\\n])'"""
_COMMENT_OR_LITERAL = re.compile(rf"/\*.*?(?:\*/|\Z)|//[^\n]*|{_LITERAL}", re.S)
_MARK_OR_LITERAL = re.compile(rf"[][(){{}},]|{_LITERAL}", re.S)
_LONGEST_ITEM = 300


def blanked(text: str, literals: bool = False) -> str:
    """A text with spaces in place of its comments, and perhaps of what its literals hold."""

    def blank(match: re.Match[str]) -> str:
        if match[0][0] != "/" and not literals:
            return match[0]
        spaces = "\n".join(" " * len(line) for line in match[0].split("\n"))
        return spaces if match[0][0] == "/" else f'"{spaces[1:]}'

    return _COMMENT_OR_LITERAL.sub(blank, text)


@dataclass(eq=False, slots=True)
class Group:
    """A pair of brackets."""

    marks: list[int]  # where it opens, has its own commas, and closes
    parent: "Group | None"


class Brackets:
    """The groups of a text that has no comments."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.at: dict[int, Group] = {}  # by where each opens
        self._places: list[int] = []
        self._open_after: list[Group | None] = [None]
        group = None
        for match in _MARK_OR_LITERAL.finditer(text):
            mark, place = match[0], match.start()
            if mark in "([{":
                group = self.at[place] = Group([place], group)
            elif group and mark == ",":
                group.marks.append(place)
            elif group and text[group.marks[0]] + mark in ("()", "[]", "{}"):
                group.marks.append(place)
                group = group.parent
            self._places.append(place)
            self._open_after.append(group)

    def around(self, place: int) -> Group | None:
        """The innermost group that is open just before a place."""
        return self._open_after[bisect_left(self._places, place)]

    def items(self, group: Group) -> tuple[str, ...]:
        """What a group's commas divide, each on one line and cut short."""
        parts = (
            self.text[start + 1 : min(end, start + _LONGEST_ITEM)] for start, end in pairwise(group.marks)
        )
        items = tuple(" ".join(part.replace("\\\n", " ").split()) for part in parts)
        return () if items == ("",) else items
