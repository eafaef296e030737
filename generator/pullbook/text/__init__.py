"""Outside text, without the characters that could drive a terminal or break an output format."""

import re

# "\x1b[31m" colours what follows; "\x1b]0;name\x07" names the window; "\x1b(B" picks a character set.
_ESCAPE_SEQUENCE = re.compile(
    r"(?:\x1b\[|\x9b)[0-?]{0,64}[ -/]{0,8}[@-~]"
    r"|\x1b[\]PX^_][^\x07\x1b\n]{0,2048}(?:\x07|\x1b\\)"
    r"|\x1b[ -/]{1,2}[0-~]"
)
# Controls, overrides of the writing direction, lone surrogates, and what XML forbids.
_UNWANTED = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufeff\ufffe\uffff]"
)
_LINE_END = re.compile(r"\r\n?|[\x0b\x0c\x85\u2028\u2029]")
_BREAK = re.compile(r"[\t\n][\t\n ]*")


def clean_text(text: str) -> str:
    """Drop control characters and escape sequences. Tabs stay, and every line ends in `\\n`."""
    lines = text.replace("\r\n", "\n").split("\n")
    return "\n".join(line if line.isprintable() else _scrubbed(line) for line in lines)


def clean_line(text: str) -> str:
    """Like `clean_text`, but trimmed and on one line: a line break, tab or no-break space becomes a space."""
    if text.isprintable():
        return text.strip()
    return _BREAK.sub(" ", clean_text(text)).replace("\xa0", " ").strip()


def _scrubbed(line: str) -> str:
    return _UNWANTED.sub("", _LINE_END.sub("\n", _ESCAPE_SEQUENCE.sub("", line)))
