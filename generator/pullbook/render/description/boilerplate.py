"""Separate what an author wrote from what a pull request template left behind."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from pullbook.text.scanner import replace_asides

_HEADING = re.compile(r" {0,3}(#{1,6})[ \t]+(\S.*)")
_LINK_DEFINITION = re.compile(r" {0,3}\[[^\]]{1,200}\]: \S")

# "## Checklist:", "### Contribution process"
_PROCESS_HEADING = re.compile(
    r"""\W{0,6}(?:
        (?:[\w'-]{1,20}\ ){0,3}check\ ?lists?
      | contribution\ (?:process|guidelines) | pre-?checks? | (?:pr|code)\ review
      | before\ (?:you\ )?(?:submit|merg|request)[\w ]{0,30} | who\ can\ review
      | types?\ of\ changes? | (?:submitt|merg)ing\ your\ (?:pr|pull\ request|changes?)
    )\W{0,8}""",
    re.IGNORECASE | re.VERBOSE,
)
# A line that a template asked its author to replace, or that only tools read.
_TEMPLATE_LINE = re.compile(
    r"""\s{0,8}(?:[-*]\ )?(?:
        please\ (?:include|describe|provide|list|explain|summari[sz]e)\ (?:a|the|your|any)\ .{0,60}
            \b(?:summary|description|changes?|tests?)\b.*
      | (?:fix(?:es)?|closes|resolves):?\ ?\#\ ?(?:\(issue\)|issue_number|<[\w ]{1,30}>|x{2,}|)
      | change\ [ab]
      | (?:add|give|write)\ a\ (?:one.line|brief|short)\ (?:overview|summary)\ of\ (?:what|this|your)\ .*
      | (?::warning:|⚠️?)\ for\ (?:major|large|big)\ changes.*
      | \[[ xX]\]\ (?:i|i've|my|did\ you)\ .*
      | cc:?(?:\ @[\w/-]+,?)+
      | (?:differential\ revision|reviewed\ by|ghstack-source-id|fbshipit-source-id):\ .*
    )\s*""",
    re.IGNORECASE | re.VERBOSE,
)
_MASK = "\0"  # stands for code and comments, where nothing is structure
_STACK_START = "Stack from [ghstack]"
_STACK_ITEM = re.compile(r"\* (?:__->__ )?#\d+")
_NOTHING_TO_SAY = re.compile(r"[\s*_.-]*+(?:(?:n/?a|tbd|todo|no response)[\s*_.-]*+)?", re.IGNORECASE)


@dataclass(slots=True)
class _HeadedPart:
    level: int = 0
    title: str = ""
    heading: str = ""
    lines: list[tuple[str, bool]] = field(default_factory=list)  # each with whether it is boilerplate
    written: list[str] = field(default_factory=list)  # the lines that are not, without their comments


def split_boilerplate(body: str) -> tuple[str, str]:
    """Split Markdown into the author's own and the template's. Between them they hold every line."""
    own: list[str] = []
    rest: list[str] = []
    for section, is_folded in _judged(_sections(body)):
        if is_folded:
            rest += [section.heading, *(line for line, _ in section.lines)]
            own += (f"\n{line}" for line, _ in section.lines if _LINK_DEFINITION.match(line))
        else:
            own += [section.heading, *(line for line, is_boilerplate in section.lines if not is_boilerplate)]
            rest += (line for line, is_boilerplate in section.lines if is_boilerplate)
    return "\n".join(own).strip("\n"), "\n".join(rest).strip("\n")


def _judged(sections: list[_HeadedPart]) -> Iterator[tuple[_HeadedPart, bool]]:
    """A process section takes its subsections with it. An empty one stays if it heads a filled one."""
    folded = []
    process_level = None
    for section in sections:
        if process_level is None or section.level <= process_level:
            process_level = section.level if _PROCESS_HEADING.fullmatch(section.title) else None
        folded.append(process_level is not None)
    next_kept_level = 0
    for position in reversed(range(len(sections))):
        section = sections[position]
        heads_something = 0 < section.level < next_kept_level
        is_unfilled = bool(_NOTHING_TO_SAY.fullmatch("\n".join(section.written)))
        folded[position] = folded[position] or (is_unfilled and not heads_something)
        next_kept_level = min(next_kept_level, section.level) if folded[position] else section.level
    return zip(sections, folded, strict=True)


def _sections(body: str) -> list[_HeadedPart]:
    sections = [_HeadedPart()]
    in_stack = False
    uncommented = replace_asides(body, {"comment": ""}).split("\n")
    masked = replace_asides(body, {"code block": _MASK, "comment": _MASK, "preformatted": _MASK}).split("\n")
    for line, visible, mask in zip(body.split("\n"), uncommented, masked, strict=True):
        is_verbatim = mask.lstrip().startswith(_MASK)
        if not is_verbatim and (heading := _HEADING.fullmatch(line)):
            sections.append(_HeadedPart(len(heading[1]), heading[2].strip(), line))
            continue
        in_stack = line.startswith(_STACK_START) or (in_stack and bool(_STACK_ITEM.match(line)))
        is_boilerplate = not is_verbatim and (in_stack or bool(_TEMPLATE_LINE.fullmatch(line)))
        sections[-1].lines.append((line, is_boilerplate))
        sections[-1].written.append("" if is_boilerplate else visible)
    return sections
