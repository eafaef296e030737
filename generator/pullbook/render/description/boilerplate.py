"""Separate what an author wrote from what a pull request template left behind."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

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
# A line that a template asked its author to replace, or that only tools read. These are for a site with
# too few descriptions to show what recurs.
_TEMPLATE_LINE = re.compile(
    r"""\s{0,8}(?:[-*]\ )?(?:
        please\ (?:include|describe|provide|list|explain|summari[sz]e)\ (?:a|the|your|any)\ .{0,60}
            \b(?:summary|description|changes?|tests?)\b.*
      | (?:fix(?:es)?|closes|resolves):?\ ?\#\ ?(?:\(issue\)|issue_number|<[\w ]{1,30}>|x{2,}|)
      | change\ [ab]
      | (?::warning:|⚠️?)\ for\ (?:major|large|big)\ changes.*
      | \[[ xX]\]\ (?:i|i've|my|did\ you)\ .*
      | cc:?(?:\ @[\w/-]+,?)+
      | (?:differential\ revision|reviewed\ by|ghstack-source-id|fbshipit-source-id):\ .*
    )\s*""",
    re.IGNORECASE | re.VERBOSE,
)
# "## Summary", "What does this PR do?": a heading under which an author says what the change is
_ABOUT_THE_CHANGE = re.compile(
    r"\b(?:summary|descri|overview|what|why|change|motivation|purpose|goal|context|background|problem|tl;?dr)",
    re.IGNORECASE,
)
_ABOUT_TESTING = re.compile(r"\b(?:test(?:s|ed|ing)?|verif\w+)\b", re.IGNORECASE)
_MASK = "\0"  # stands for code and comments, where nothing is structure
_STACK_START = "Stack from [ghstack]"
_STACK_ITEM = re.compile(r"\* (?:__->__ |\*\*)?#\d+|\s*$")
# Any line that may be a heading or a template's. Most commit messages have none, and need no dividing.
_STRUCTURE = re.compile(
    rf"\n(?:\ {{0,3}}\#|{re.escape(_STACK_START)}|(?:{_TEMPLATE_LINE.pattern})(?:\n|\Z))",
    _TEMPLATE_LINE.flags,
)
_NOTHING_TO_SAY = re.compile(r"[\s*_.-]*+(?:(?:n/?a|tbd|todo|no response)[\s*_.-]*+)?", re.IGNORECASE)
_WRAP_WIDTH = 72  # where GitHub wraps a description that becomes a commit's message
_LIST_ITEM = re.compile(r"\s*(?:[-*+]|\d+[.)]) ")
_QUESTION_LEVEL = 7  # a template's question heads its answer, below any real heading


class DescriptionParts(NamedTuple):
    """A description's Markdown, divided. Between them, `own` and `boilerplate` hold every line."""

    own: str
    boilerplate: str
    introduction: str  # as much of `own` as may say what the change is


@dataclass(slots=True)
class _HeadedPart:
    level: int = 0
    title: str = ""
    heading: str = ""
    lines: list[tuple[str, bool]] = field(default_factory=list)  # each with whether it is boilerplate
    written: list[str] = field(default_factory=list)  # the lines that are not, without their comments

    @property
    def own_lines(self) -> list[str]:
        return [line for line, is_boilerplate in self.lines if not is_boilerplate]

    @property
    def is_unfilled(self) -> bool:
        return _NOTHING_TO_SAY.fullmatch("\n".join(self.written)) is not None


def split_boilerplate(body: str, recurring: Collection[str]) -> DescriptionParts:
    """Split Markdown into the author's own and the template's, which `recurring` lines are."""
    if not (recurring or "<!--" in body or _STRUCTURE.search(f"\n{body}") or _NOTHING_TO_SAY.fullmatch(body)):
        return DescriptionParts(whole := body.strip("\n"), "", whole)
    own: list[str] = []
    rest: list[str] = []
    judged = list(_judged(_sections(body, recurring)))
    for section, is_folded in judged:
        if is_folded:
            rest += [section.heading, *(line for line, _ in section.lines)]
            own += (f"\n{line}" for line, _ in section.lines if _LINK_DEFINITION.match(line))
        else:
            own += [section.heading, *section.own_lines]
            rest += (line for line, is_boilerplate in section.lines if is_boilerplate)
    introduction = own
    if len(judged) > 1:
        introduction = [*_introduction(judged), "", *filter(_LINK_DEFINITION.match, body.split("\n"))]
    return DescriptionParts(*("\n".join(lines).strip("\n") for lines in (own, rest, introduction)))


def _introduction(judged: Sequence[tuple[_HeadedPart, bool]]) -> Iterator[str]:
    """The text that opens a description, and that under a heading about the change.

    If the first heading was left unanswered, what stands under a later one is likely more of the template.
    """
    opening = 1 if judged[0][0].is_unfilled else 0
    introduces = True
    for position, (section, is_folded) in enumerate(judged):
        if section.level < _QUESTION_LEVEL:  # a question belongs to the heading above it
            introduces = position <= opening
        introduces = introduces or _ABOUT_THE_CHANGE.search(section.title) is not None
        if introduces and not is_folded and not _ABOUT_TESTING.search(section.title):
            yield from ("", *section.own_lines)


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
        folded[position] = folded[position] or (section.is_unfilled and not heads_something)
        next_kept_level = min(next_kept_level, section.level) if folded[position] else section.level
    return zip(sections, folded, strict=True)


def _sections(body: str, recurring: Collection[str]) -> list[_HeadedPart]:
    sections = [_HeadedPart()]
    in_stack = is_template = False
    previous = ""
    uncommented = replace_asides(body, {"comment": ""}).split("\n")
    masked = replace_asides(body, {"code block": _MASK, "comment": _MASK, "preformatted": _MASK}).split("\n")
    for line, visible, mask in zip(body.split("\n"), uncommented, masked, strict=True):
        is_verbatim = mask.lstrip().startswith(_MASK)
        recurs = line.strip() in recurring and not line.startswith(("    ", "\t"))
        if not ((is_template or recurs) and _wraps_onto(previous, line)):
            in_stack = line.startswith(_STACK_START) or (in_stack and bool(_STACK_ITEM.match(line)))
            is_template = not is_verbatim and (recurs or (in_stack and bool(line.strip())))
        previous = line
        if not is_verbatim and (heading := _HEADING.fullmatch(line)):
            sections.append(_HeadedPart(len(heading[1]), heading[2].strip(), line))
            previous = ""
            continue
        is_boilerplate = not is_verbatim and (is_template or bool(_TEMPLATE_LINE.fullmatch(line)))
        if recurs and is_template and not in_stack and line.rstrip("*_ ").endswith((":", "?", "：", "？")):
            sections.append(_HeadedPart(_QUESTION_LEVEL, line.strip(), line))
            continue
        sections[-1].lines.append((line, is_boilerplate))
        sections[-1].written.append("" if is_boilerplate else visible)
    return sections


def _wraps_onto(line: str, following: str) -> bool:
    """Whether a line stops in the middle of a sentence, only because the next word would not fit."""
    words = following.split(maxsplit=1)
    is_full = bool(words) and len(line) <= _WRAP_WIDTH <= len(line) + len(words[0])
    is_finished = line.rstrip("*_ ").endswith((".", "!", "?", ":"))
    return is_full and not is_finished and not _LIST_ITEM.match(following)
