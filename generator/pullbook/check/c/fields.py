"""Which struct a field in the user's code belongs to, as far as declarations show it."""

import re
from collections import defaultdict
from collections.abc import Callable
from functools import lru_cache

from pullbook.check.c.source import NOT_A_TYPE, CSource
from pullbook.interface.c.headers import Struct

_INDEX = r"(?:\[[^][]*+\]\s*+)*+"
_STARS = r"[\s*&]*+(?:(?:const|_*restrict_*)\b[\s*]*+)*+"
_VALUE = r"(?:=(?:[^,;(){}]++|\([^();]*+\)|\{[^{};]*+\})*+)?"
# `kind *a = f(), b[2];`
_DECLARATION = re.compile(
    rf"\b{NOT_A_TYPE}(\w++)>*+(?=({_STARS}\w++\s*+{_INDEX}"
    rf"(?:{_VALUE},{_STARS}\w++\s*+{_INDEX}(?=[,;=])){{0,50}})[,;=:(){{])"
)
# The `a->b[0].` of `a->b[0].c`
_CHAIN = re.compile(rf"\b(?:\w++\s*+{_INDEX}(?:->|\.)\s*+)++$")
_DESIGNATOR = re.compile(r"[{,]\s*((?:\.\w+)*\.)$")  # the `.b.` of `{ .b.c = 1 }`
_INITIALISED = re.compile(r"(?:\b(\w+) +\w+\s*=?|\((?:struct )?(\w+)\))$")  # `kind x = {` and `(kind){`
_OFFSET = re.compile(r"offsetof\s*\((?:struct\s+)?(\w+)\s*,$")


def is_field(source: CSource, place: int) -> bool:
    """Whether the word at a place is a member of something."""
    return (before := source.before(place)).endswith((".", "->")) or bool(_OFFSET.search(before))


def owner_of(source: CSource, place: int, struct_of: Callable[[str], Struct | None]) -> Struct | None:
    """The struct that a field is a member of, or None if that is not known."""
    before, kind, fields = source.before(place), None, list[str]()
    if offset := _OFFSET.search(before):
        kind = offset[1]
    elif (designator := _DESIGNATOR.search(before)) and (group := source.brackets.around(place)):
        made = _INITIALISED.search(source.before(group.marks[0]))
        kind, fields = made and (made[1] or made[2]), re.findall(r"\w+", designator[1])
    elif (chain := _CHAIN.search(before)) and not before[: chain.start()].rstrip().endswith(
        (".", "->", "::")
    ):
        variable, *fields = re.findall(r"\w+", re.sub(_INDEX, "", chain[0]))
        declared = reversed(_declarations(source).get(variable, ()))
        kind = next((kind for at, kind in declared if source.is_in_scope(at, place)), None)
    for field in fields:
        struct = struct_of(kind) if kind else None
        kind = struct.fields.get(field) if struct else None
    return struct_of(kind) if kind else None


@lru_cache(maxsize=1)
def _declarations(source: CSource) -> dict[str, list[tuple[int, str]]]:
    """The place and the type of each declaration of each variable."""
    found = defaultdict(list)
    for match in _DECLARATION.finditer(source.text):
        for name in re.findall(rf"(?:^|,){_STARS}(\w+)", re.sub(r"\(.*?\)|\{.*?\}", "", match[2])):
            found[name].append((match.start(), match[1]))
    return found
