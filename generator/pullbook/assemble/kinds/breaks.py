"""Breaks that a description or a commit's message declares, in the manner of Conventional Commits."""

import re
from collections.abc import Iterator, Sequence

from pullbook.assemble.kinds.template import own_lines
from pullbook.assemble.kinds.titles import parse_title
from pullbook.model import Record

# "BREAKING CHANGE: ...", "* **BREAKING:** ...", or with its text on the next line. Without the capitals it
# may be a template's heading or legend, so "Breaking change: ..." counts only unlisted and on one line.
_FOOTER = re.compile(
    r"(?:(?:[-*+]|#{1,6}) )?[*_]{0,2}BREAKING(?:[ _-]CHANGES?)?[*_]{0,2}:[*_]{0,2}(?P<text>.*)"
    r"|[*_]{0,2}Breaking[ -][Cc]hanges?[*_]{0,2}:[*_]{0,2} (?P<same_line>.*\w.*)"
)
# "None.", "no", "N/A (internal)", "No API changes"; but not "No longer takes a number" or "None is refused"
_DENIAL = re.compile(
    r"""\W*+(?:(?:none|nothing|no|nope|nil|n/?a|false|yes\ ?/\ ?no|tbd|todo)[*_ ]*+
               (?:$|[^\w\s]|(?:expected|known|intended|for|in|that|so|as)\b)
             | (?:there\ (?:is|are)\ )?no\ (?:\w+[ -]){0,3}(?:breaking|breaks?|changes?)\b
             | not\ (?:applicable|breaking|a\ breaking|expected)\b
             | $)
    """,
    re.IGNORECASE | re.VERBOSE,
)
# What follows an empty footer, and is not its text: a heading, a box, a trailer, or a squash's next commit
_SOMETHING_ELSE = re.compile(r"#+ |\*\*.*\*\*:?$|[-*+] \[.?\]|[\w-]+-[Bb]y: |\* \w+(?:\(.*\))?: ")
# * feat!: Return lists, which is how a squash lists the commits that it joined
_SQUASHED_SUBJECT = re.compile(r"\* (.+)")


def declared_break(facts: Record) -> str | None:
    """Say where a break is declared, in the description or in one of the commits."""
    if _has_footer(facts.body or ""):
        return "Its description declares a “BREAKING CHANGE”."
    messages = facts.commit_messages or ()
    if facts.origin == "history" and facts.body:  # the squash's own message
        messages = (*messages, f"\n{facts.body}")
    if any(_commits_that_break(messages)):
        return "One of its commits declares a breaking change."
    return None


def _commits_that_break(messages: Sequence[str]) -> Iterator[bool]:
    suspects = list(filter(_may_be_marked, messages))
    subjects = {message.partition("\n")[0] for message in messages} if suspects else ()
    for message in suspects:
        subject, _, body = message.partition("\n")
        if f'Revert "{subject}"' not in subjects:
            yield _is_marked(subject) or _has_footer(body) or _lists_marked_subject(body)


def _is_marked(subject: str) -> bool:
    if not _may_be_marked(subject):
        return False
    title = parse_title(subject)
    return bool(title.bang or title.break_mark)


def _may_be_marked(text: str) -> bool:
    """A cheap test that spares most commits the patterns."""
    return "!" in text or "💥" in text or ":boom:" in text or "break" in text.lower()


def _lists_marked_subject(body: str) -> bool:
    if "* " not in body or not _may_be_marked(body):
        return False
    subjects = [found[1] for found in map(_SQUASHED_SUBJECT.match, own_lines(body)) if found]
    # "* Breaking: none" is an answer, which `_has_footer` reads.
    return any(
        _is_marked(subject) and not _DENIAL.match(parse_title(subject).sentence)
        for subject in subjects
        if f'Revert "{subject}"' not in subjects
    )


def _has_footer(body: str) -> bool:
    if "BREAKING" not in body and "Breaking" not in body:
        return False
    lines = [line for line in map(str.rstrip, own_lines(body)) if line]
    for line, following in zip(lines, [*lines[1:], ""], strict=False):
        if footer := _FOOTER.match(line):
            text = footer["text"] or footer["same_line"]
            if not _DENIAL.match(text or ("" if _SOMETHING_ELSE.match(following) else following)):
                return True
    return False
