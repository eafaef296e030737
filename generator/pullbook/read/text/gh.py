"""The text that `gh pr view` prints, into a file or onto a terminal."""

import re
import textwrap

from pullbook.github import GITHUB
from pullbook.github.references import NUMBER, REPO, pull_urls
from pullbook.model import Record
from pullbook.read import values
from pullbook.read.identity import wrong_page
from pullbook.read.limits import UnreadableError
from pullbook.read.text.sentences import BADGES

# "title:<tab>Add a cache", "state:<tab>OPEN", more fields, then "--" and the description
_FIELDS = re.compile(
    r"^title:[ \t]++.*+\n++state:[ \t]++[A-Za-z]++ *+\n++(?:[a-z-]++:.*+\n++)*+(?P<end>-- *(?:\n|\Z))?",
    re.MULTILINE,
)
# "Add a cache octo/app#7", then "Open • mona wants to merge 2 commits into main from cache • about 1 day ago"
_TERMINAL = re.compile(
    rf"^(?P<title>.{{1,300}}?) (?P<repo>{REPO})?#(?P<number>{NUMBER}) *\n"
    r" *(?P<state>Open|Draft|Merged|Closed) • (?P<author>\S+)(?: \(.{1,100}?\))? "
    r"wants to merge (?P<commits>[0-9]+) commits? into (?P<base>\S+) from (?:[\w-]+:)?(?P<head>\S+)(?=\s)",
    re.MULTILINE,
)
_INDENT = re.compile(r"^([ \t]++)(?:title:.*+\n++\1state:|(?:Open|Draft|Merged|Closed) • )", re.MULTILINE)
_OTHER_HEADER = re.compile(r"commits?\s++into|^#{0,3} ?Conversation *$|^state:[ \t]++[A-Z]", re.MULTILINE)
# A description is indented, so this is never the last line of some output that it quotes.
_TERMINAL_END = "\nView this pull request on GitHub:"
_PREAMBLE = 2_000


def read_gh_view(text: str) -> Record | None:
    """Read the output of `gh pr view`, or give None if `text` is not that."""
    if (indent := _INDENT.search(text, 0, _PREAMBLE)) and _is_first(indent):
        text = re.sub(f"(?m)^{indent[1]}", "", text)
    if (fields := _FIELDS.search(text, 0, 5 * _PREAMBLE)) and _is_first(fields):
        return _from_fields(fields, text)
    terminal = _TERMINAL.search(text, 0, _PREAMBLE) if " • " in text[:_PREAMBLE] else None
    return _from_terminal(terminal, text) if terminal and _is_first(terminal) else None


def _is_first(found: re.Match[str]) -> bool:
    """Under another header, the output is quoted by that page."""
    return found.start() < _PREAMBLE and not _OTHER_HEADER.search(found.string, 0, found.start())


def _from_fields(found: re.Match[str], text: str) -> Record:
    pairs = (line.partition(":") for line in found[0].split("\n"))
    fields = {key: value.strip() for key, _, value in pairs}
    url = next(pull_urls(fields.get("url", "")), None)
    number = url.number if url else values.number(fields.get("number"))
    if "comments" in fields and not url:
        raise wrong_page("an issue, as `gh issue view` prints it")
    if not number:
        raise UnreadableError("this output of `gh pr view` is cut off before its number. Save it again.")
    # Each is "login (Approved)". Those who were only asked are left in, as they are on the page.
    reviewers = [item.partition(" (")[0] for item in fields.get("reviewers", "").split(", ")]
    return Record(
        origin="text",
        host=url.host if url else GITHUB,
        repo=url.repo if url else None,
        number=number,
        title=values.line(fields["title"]),
        state=BADGES.get(fields["state"].lower()),
        author=values.login(fields.get("author", "").partition(" (")[0]),
        labels=_labels(fields.get("labels")),
        reviewers=values.distinct(map(values.login, reviewers)) if "reviewers" in fields else None,
        body=values.body(text[found.end() :]) if found["end"] else None,
    )


def _from_terminal(found: re.Match[str], text: str) -> Record:
    rest, _, footer = text[found.end() :].partition(_TERMINAL_END)
    details, _, body = rest.partition("\n\n")
    url = next(pull_urls(footer), None)
    labels = re.search(r"^Labels: (.*)\n", f"{details}\n" if body else details, re.MULTILINE)
    return Record(
        origin="text",
        host=url.host if url else GITHUB,
        repo=url.repo if url else found["repo"],
        number=int(found["number"]),
        title=values.line(found["title"]),
        state=BADGES[found["state"].lower()],
        author=values.login(found["author"]),
        base=found["base"],
        head=found["head"],
        commits=values.count(found["commits"]),
        labels=_labels(labels and labels[1]),
        body=None if body.strip() == "No description provided" else values.body(textwrap.dedent(body)),
    )


def _labels(listed: str | None) -> tuple[str, ...] | None:
    return None if listed is None else values.distinct(map(values.line, listed.split(", ")))
