"""What a description declares: a ticked "type of change" box."""

import re
from collections.abc import Iterator

from pullbook.assemble.kinds.names import kind_named
from pullbook.model import Kind
from pullbook.text.scanner import NOT_OWN, replace_asides

# - [x] Bug fix (non-breaking change which fixes an issue)
_BOX = re.compile(r"[-*+] {1,3}\[ ?(?P<tick>[xX]?) ?\](?P<text>.{1,200})")
# What follows a box's name: " (non-breaking ...)", ": mends a fault" or " - mends a fault"
_EXPLANATION = re.compile(r"\(|(?<=[\w*`]): | [-–—] ")
# ## type of change
_CHOICE_HEADING = re.compile(r"(?:types?|kinds?) of (?:change|pr|pull)|(?:change|pr) type")
# ## Does this PR introduce a breaking change?
_BREAKING_QUESTION = re.compile(
    r"[#*_\d. -]*+(?:(?:does|do|is|are|will) (?:(?!\b(?:no|not|non|avoid|free|without|if)\b)[\w ]){1,60}?)?"
    r"\bbreaking[ -]changes?[*_ ]*+(?:\?|:?[*_ ]*+$)",
    re.IGNORECASE,
)
_YES = re.compile(r"[ *_]*+yes\b(?! ?/)", re.IGNORECASE)
_NEXT_QUESTION = re.compile(r"#|\*\*|__|.*\?[*_ ]*+$")


def ticked_kinds(body: str) -> dict[Kind, str]:
    """Each kind whose box is ticked, with the box's name."""
    if "x]" not in body and "X]" not in body and "[x" not in body:
        return {}
    boxes = list(_kind_boxes(body))
    kinds = {kind: name for kind, name, ticked in boxes if ticked}
    # In a checklist, "[x] Tests" says that the change has tests. Only among choices is it the kind.
    if kinds and not _offers_choices(body, {kind for kind, _, _ in boxes}):
        kinds = {kind: name for kind, name in kinds.items() if kind in ("breaking", "revert")}
    if "breaking" in body.lower() and _answers_yes_to_breaking(body):
        kinds.setdefault("breaking", "Breaking change: Yes")
    return kinds


def _offers_choices(body: str, boxes: set[Kind]) -> bool:
    return "fix" in boxes or "feature" in boxes or _CHOICE_HEADING.search(body.lower()) is not None


def _answers_yes_to_breaking(body: str) -> bool:
    is_asked = False
    for line in own_lines(body):
        if box := _BOX.match(line):
            if is_asked and box["tick"] and _YES.match(box["text"]):
                return True
        elif _BREAKING_QUESTION.match(line):
            is_asked = True
        elif _NEXT_QUESTION.match(line):
            is_asked = False
    return False


def _kind_boxes(body: str) -> Iterator[tuple[Kind, str, bool]]:
    for box in filter(None, map(_BOX.match, own_lines(body))):
        name = _EXPLANATION.split(box["text"], maxsplit=1)[0].strip(" *_`.\r")
        if "?" not in name and (kind := kind_named(name)):
            yield kind, name, bool(box["tick"])


def own_lines(body: str) -> Iterator[str]:
    """List the lines that the author wrote, without their indentation."""
    return map(str.lstrip, replace_asides(body, NOT_OWN).splitlines())
