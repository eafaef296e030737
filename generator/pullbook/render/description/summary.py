"""The one sentence of a description that a list shows."""

import html
import re
from itertools import islice

from pullbook.model import Record
from pullbook.text.scanner import is_commit_list
from pullbook.views.wording import clip

LONGEST = 200
FEWEST_WORDS = 4
BLOCKS_TO_TRY = 3
_SHORTEST_WRAPPED = 60

# Text in these is quoted, tabulated or tucked away, so it does not introduce the change.
_ASIDE = re.compile(r"<(blockquote|details|div|pre|table)\b.*?</\1>", re.DOTALL)
_BLOCK = re.compile(r"<(?:p|li)>(?!\n)((?:[^<]++|<(?!/p>|/li>|[uo]l))*+)(?=<)")
# "**Usage**" on a line of its own, or "Summary:"
_LABEL = re.compile(r"^(?:<strong>[^<]{1,40}</strong>:?<br>|(?:<strong>)?(?:Summary|Description):)")
_IMAGE = re.compile(r'<a class="pb-image"[^>]*>[^<]*</a>')
_TAG = re.compile(r'<(?:[^>"]++|"[^"]*+")*+>')
_LOWER_CASE_WORD = re.compile(r"[a-z]+[ ,.]")
_NEW_THOUGHT = re.compile(r"<br>\n(?=[A-Z])")
_SENTENCE_END = re.compile(r"[.!?](?=\s|$)(?<!\be\.g.)(?<!\bi\.e.)(?<!\bvs.)(?<!\betc.)(?<!\.\..)|[。！？]")
_WORD = re.compile(r"[\u3040-\u30ff\u4e00-\u9fff]{2}|(?<![\w/#@.:-])[^\W\d_]{2,}")
# A pointer to somewhere else, a greeting, a checkbox, a trailer such as "Test Plan: CI", or git's own words.
_NOT_A_SUMMARY = re.compile(
    r"(?:fix(?:es|ed)?|close[sd]?|resolve[sd]?|based on|see(?: also)?|refs?|related(?: to)?):? "
    r"(?:\S*#\d|http)"
    r"|[☐☑]|hi\b|hello\b|as (?:per )?(?:the )?title|\(cherry picked|this reverts commit"
    r"|(?:test plan|pull request resolved|approved by|[a-z-]+-by):|see merge request"
    r"|changes to be committed:|conflicts:|commit [0-9a-f]{40} author:",
    re.IGNORECASE,
)


def summarise(markup: str, facts: Record) -> str | None:
    """Pick the first sentence that says more than the title, as plain text with code in backticks."""
    is_commit_message = facts.origin == "history"
    body = facts.body or ""
    if is_commit_list(body) or (is_commit_message and body.startswith("* ")):
        return None  # the first commit's subject is not the gist
    if is_commit_message and _continues_title(body, facts.title or ""):
        return None
    blocks = (found[1] for found in _BLOCK.finditer(_ASIDE.sub("", markup[:8000])))
    for block in islice(blocks, BLOCKS_TO_TRY):
        # Commit messages wrap their lines; in a description, a new line is meant.
        sentence = _first_sentence(
            block if is_commit_message else _NEW_THOUGHT.split(_LABEL.sub("", block).strip())[0]
        )
        if _says_something(sentence, facts.title or ""):
            return clip(sentence, LONGEST)
    return None


def plain_text(markup: str) -> str:
    """Reduce HTML to its words, on one line."""
    return " ".join(html.unescape(_TAG.sub("", markup.replace("<br>", " "))).split())


def _continues_title(body: str, title: str) -> bool:
    """A subject that its editor wrapped goes on in the body, which then starts in mid-sentence."""
    is_cut = len(title) >= _SHORTEST_WRAPPED and not title.endswith(".")
    return is_cut and bool(_LOWER_CASE_WORD.match(body))


def _first_sentence(block: str) -> str:
    text = plain_text(_IMAGE.sub("", _LABEL.sub("", block)).replace("<code>", "`").replace("</code>", "`"))
    ends = (end.end() for end in _SENTENCE_END.finditer(text) if text.count("`", 0, end.start()) % 2 == 0)
    return text[: next(ends, len(text))]


def _says_something(sentence: str, title: str) -> bool:
    if _NOT_A_SUMMARY.match(sentence) or len(_WORD.split(sentence, FEWEST_WORDS)) <= FEWEST_WORDS:
        return False
    is_lead_in = sentence.endswith(":") and len(sentence) < 60
    return not is_lead_in and len(_words(sentence) - _words(title)) > 1


def _words(text: str) -> set[str]:
    return set(re.findall(r"[\u3040-\u30ff\u4e00-\u9fff]|\w+", text.lower()))
