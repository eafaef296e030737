"""A check as Markdown that fits a comment on a pull request."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby

from pullbook.render.changelog_file import LONGEST_COMMENT, fenced, plain
from pullbook.render.checkup.text import inert, snippet
from pullbook.text import clean_text
from pullbook.views.advice import Hint
from pullbook.views.checkup import CheckupView, FindingGroup, OutcomeLine
from pullbook.views.parts import Code, Inline, Joined, as_text, joined
from pullbook.views.wording import count

LONGEST_LIST = LONGEST_COMMENT // 10  # so that the five lists leave half of the room to the findings
_FRAME = 300  # characters kept for the findings' heading, and to say what was cut

# A word in which GitHub would find a person, an issue, an address or an emoji, unless it is code.
_LIVE = re.compile(r"(?<!\S)(?=\S*?(?:@|#\d|GH-\d|://|www\.|:[\w+-]{1,40}:))(\S+)", re.IGNORECASE)


def comment(view: CheckupView) -> str:
    """Write the whole report. What does not fit is cut from the end of its section, and counted."""
    summary = _markdown(_verdict(view.summary))
    top = ["## Pullbook", summary, _list("", [_verdict(line) for line in view.verdicts])]
    bottom = [
        _list("How far you can go", view.steps),
        _list("What else must move", view.conflicts),
        _list("What was not checked", view.unchecked),
        _list("Notes", view.notes),
    ]
    room = LONGEST_COMMENT - _FRAME - sum(map(len, top + bottom))
    findings = _fitting([_group(group) for group in view.groups], room)
    if cut := sum(len(group.places) for group in view.groups[len(findings) :]):
        findings.append(f"{count(cut, 'more finding')} did not fit. `--format json` lists them all.")
    return "\n\n".join(filter(None, [*top, *findings, *bottom]))


def _fitting(blocks: Sequence[str], room: int) -> list[str]:
    return list(blocks[: sum(used <= room for used in accumulate(len(block) + 2 for block in blocks))])


def _list(heading: str, items: Sequence[Inline]) -> str:
    lines = _fitting([f"- {_markdown(item)}" for item in items], LONGEST_LIST)
    if len(lines) < len(items):
        lines.append(f"- And {len(items) - len(lines):,} more, which did not fit.")
    return "\n".join([f"### {heading}\n", *lines] if heading and lines else lines)


def _verdict(line: OutcomeLine) -> Inline:
    return joined(": ", line.subject, line.said)


def _group(group: FindingGroup) -> str:
    first = group.places[0]
    heading = _markdown(joined(": ", Code(str(first.finding.location)), group.heading))
    code, margin, marks = snippet(first)
    # Both lines start with a margin, so nothing in them can close the fence.
    block = f"```text\n{inert(code)}\n{margin}{marks}\n```\n\n" if first.finding.text.strip() else ""
    rest = filter(None, (*group.made_by.values(), group.other_places))
    told = *map(Hint, group.said), *group.advice, *map(Hint, rest)
    items = "".join(f"- {_markdown(said)}\n{fenced(list(map(inert, diff)), 2)}" for said, diff in told)
    return f"### {heading}\n\n{block}{items.rstrip()}"


def _markdown(part: Inline) -> str:
    written = []
    for is_code, run in groupby(filter(_is_shown, _leaves(part)), lambda leaf: isinstance(leaf, Code)):
        # The backticks of two spans that touch would run together.
        pieces = Joined("", tuple(run))
        written.append(plain(Code(as_text(pieces)) if is_code else pieces))
    return inert("".join(written).strip())


def _is_shown(leaf: Inline) -> bool:
    return leaf not in ("", Code(""))


def _leaves(part: Inline) -> Iterator[Inline]:
    """Yield a part's pieces, each on one line, and with what GitHub would act on as code."""
    match part:
        case Joined():
            for place, inner in enumerate(part.parts):
                yield part.separator if place else ""
                yield from _leaves(inner)
        case Code():
            yield Code(" ".join(clean_text(part.text).split("\n")))
        case str():
            text = " ".join(clean_text(part).split("\n"))
            yield " " if text[:1].isspace() else ""  # `plain` escapes a block's mark only at the start
            pieces = _LIVE.split(text.lstrip())
            yield from (Code(piece) if place % 2 else piece for place, piece in enumerate(pieces))
        case _:
            yield part
