"""What a message is about, whether it says what to use, and how it is quoted."""

import re
from itertools import accumulate

from pullbook.text import clean_line

_LONGEST = 300
DIRECTIVE = re.compile(
    r"\.\. (?:version-?)?(deprecated|changed|removed):: *(v?\d\S*)?"
)  # .. deprecated:: 2.1

# The words that lead to a replacement, and the rest of their clause: "use `proxy`" or "renamed to `path`"
_REPLACEMENT = re.compile(
    r"""\b(?: (?<!the\ )(?<!not\ )(?<!to\ )use(?!\ of) | prefer | in\ favou?r\ of | (?:switch|migrate)\ to
            | (?:use|using|call|pass|set|access)(?=[^.]*\ instead|\ \S+\ instead)
            | (?:replaced?|superseded)\ (?:\S+\ )?(?:by|with) | renamed(?:\ \S+)?\ to | moved\ (?:in)?to
            | import(?=\ ['`]|\ .*\bfrom)
        )\b (?!\ \W*…) .*? (?=instead\ of|rather\ than|[.;]\ |$)""",
    re.IGNORECASE | re.VERBOSE,
)
_EXPLAINS = re.compile(
    r"(?<!… )(?<!…. )\binstead"
    r"|\b(?:replaces|no effect|ignored|unused|not used|no longer (?:needed|used)|always)\b",
    re.IGNORECASE,
)
_MARKUP = re.compile(r"(?::\w+)+:`[~.!]*([^`<]+?)(?: *<[^`]*>)?`|``([^`]+)``")  # :func:`~a.b`, ``a``
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.) ")


def directs(text: str) -> bool:
    """Whether a message names a replacement."""
    return _REPLACEMENT.search(text) is not None


def advises(text: str) -> bool:
    """Whether a message says more than that something is going: what to do, or why nothing is needed."""
    return directs(text) or _EXPLAINS.search(text) is not None


def subject_of(text: str) -> str:
    """A message without the clauses that name replacements."""
    return _REPLACEMENT.sub("", " ".join(text.split()))


def is_about(text: str, name: str, is_expected: bool = False) -> bool:
    """Whether a message has a name in its subject. A plain word must be spelt as code, or be expected."""
    word = rf"(?<![\w-]){re.escape(name)}(?![\w-])"
    if name.isalpha() and name.islower() and not is_expected:
        word = rf"[`'\"*]{word}[`'\"*=(]|{word}(?:=| (?:arg|param|keyword))"
    return re.search(word, subject_of(text)) is not None


def up_to_advice(text: str) -> str:
    """A docstring's note without the description that follows it."""
    sentences = _SENTENCE_END.split(text)
    ends = [number for number, sentence in enumerate(sentences, 1) if directs(sentence)]
    return " ".join(sentences[: max(ends, default=None)])


def tidied(text: str) -> str:
    """One line without markup. A long one keeps its first sentence, and then those that say what to use."""
    text = DIRECTIVE.sub(lambda it: f"{it[1].title()} in {it[2]}:" if it[2] else f"{it[1].title()}:", text)
    text = clean_line(" ".join(_MARKUP.sub(lambda it: f"`{it[1] or it[2]}`", text).split()))
    if len(text) <= _LONGEST:
        return text
    first, *others = _SENTENCE_END.split(text)
    sentences = [first, *([*filter(directs, others)] or others)]
    fitting = [each for each in accumulate(sentences, "{} {}".format) if len(each) <= _LONGEST]
    return fitting[-1] if fitting else f"{first[:_LONGEST].rpartition(' ')[0]} …"
