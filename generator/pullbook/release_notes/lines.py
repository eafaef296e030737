"""A release's notes as lines: each heading, paragraph, item of a list and block of code."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import pyromark

from pullbook.github import RepoKey, plain_host, site_host
from pullbook.github.references import ISSUE_ADDRESS, NUMBER, REPO
from pullbook.release_notes.convert import OPTIONS
from pullbook.text import clean_text
from pullbook.text.html_tags import DROPPED_TAGS, SHOWN_TAGS

# #7, GH-7 and octo/app#7, but not app#7 or page.html#7
SHORT_REFERENCE = re.compile(
    rf"(?<![\w/.&-])(?:(?P<repo>{REPO})#|#|(?:GH|gh)-|PR#)(?P<number>{NUMBER})(?![\w-])"
)
_ADDRESS = re.compile(rf"https?://{ISSUE_ADDRESS}(?!\w)")
_TAGS = re.compile(rf"<(?:!--|/?(?:{'|'.join(SHOWN_TAGS | DROPPED_TAGS)})(?=[\s/>]))[^<>]*>", re.IGNORECASE)
# What stands for each edge of these. Words that were struck out must not read as if they held.
_INLINE = {"Emphasis": "", "Strong": "", "Strikethrough": "~~", "Image": "", "TableCell": " "}
_LONGEST_LABEL = 40


class Stretch(NamedTuple):
    """Some of a line's words."""

    text: str
    is_code: bool = False
    url: str | None = None


@dataclass(slots=True)
class NotesLine:
    """One block of the notes, without the blocks inside it."""

    kind: Literal["heading", "item", "text", "code"]
    depth: int  # a heading's level, or else how many lists it is in
    runs: list[Stretch] = field(default_factory=list)
    source: str = ""  # its Markdown
    headings: tuple[str, ...] = ()  # all that it stands under, the nearest first

    @property
    def text(self) -> str:
        """Its words, without markup."""
        return "".join(run.text for run in self.runs).strip()

    def cited(self, repository: RepoKey) -> Iterator[tuple[RepoKey, int]]:
        """Each issue or pull request that it cites. A link means its address, whatever its label says."""
        for run in self.runs:
            for host, repo, number in _ADDRESS.findall(run.url or run.text) if not run.is_code else ():
                yield RepoKey.of(site_host(plain_host(host)), repo), int(number)
            for repo, number in SHORT_REFERENCE.findall(run.text) if not run.is_code and not run.url else ():
                yield RepoKey.of(repository.host, repo) if repo else repository, int(number)


def lines_of_notes(text: str) -> list[NotesLine]:
    """Parse notes. A label such as "Bug fixes:", and an item over a list of its own, count as headings."""
    lines = [line for line in _blocks(text) if line.text]
    above: list[tuple[int, str]] = []
    for line in lines:
        label = line.text.partition("\n")[0] if line.kind == "text" else line.text
        is_short = len(label) <= _LONGEST_LABEL
        is_marked = label.endswith(":") or re.fullmatch(r"\*\*.*\*\*", line.source)
        is_label = line.kind == "text" and not line.depth and is_marked
        rank = line.depth if line.kind == "heading" else 7 if is_label and is_short else 8 + line.depth
        above = [each for each in above if each[0] < rank]
        line.headings = tuple(heading for _, heading in reversed(above))
        if rank <= 7 or (line.kind == "item" and is_short):
            above.append((rank, label.removesuffix(":")))
    return lines


def _blocks(text: str) -> Iterator[NotesLine]:
    source, depth, url, hidden_until = text.encode(), 0, None, 0
    line, first, last = NotesLine("text", 0), len(source), 0
    events: Any = pyromark.events_with_range(text, options=OPTIONS)
    for event, span in events:
        edge, value = next(iter(event.items())) if isinstance(event, dict) else (event, "\n")
        name, about = next(iter(value.items())) if isinstance(value, dict) else (value, None)
        if name == "HtmlBlock" and edge == "Start" and source.startswith(b"<!--", span["start"]):
            hidden_until = span["end"]
        if span["start"] < hidden_until:
            continue
        if edge not in ("Start", "End"):
            _add(line, edge, value, url)
        elif name == "Link":
            url = about and about["dest_url"]
        elif name in _INLINE:
            line.runs += [Stretch(_INLINE[name])] if _INLINE[name] else []
        elif line.kind == "item" and not line.runs and (edge, name) == ("Start", "Paragraph"):
            continue
        else:
            line.source = " ".join(source[first:last].decode(errors="ignore").split())
            yield line
            depth += (1 if edge == "Start" else -1) if name == "List" else 0
            line, first, last = _opened(name if edge == "Start" else None, about, depth), len(source), 0
            continue
        first, last = min(first, span["start"]), max(last, span["end"])


def _opened(name: str | None, about: Any, depth: int) -> NotesLine:
    if name == "Heading":
        return NotesLine("heading", int(about["level"][1]))
    return NotesLine("item" if name == "Item" else "code" if name == "CodeBlock" else "text", depth)


def _add(line: NotesLine, event: str, text: str, url: str | None) -> None:
    text = clean_text(_TAGS.sub("", text) if event.endswith("Html") else text)  # &#27; is an escape by now
    text = text if line.kind == "code" or event.endswith("Break") else text.replace("\n", " ")
    run = Stretch(text, event == "Code" or line.kind == "code", url)
    if line.runs and line.runs[-1][1:] == run[1:]:
        run = run._replace(text=line.runs.pop().text + text)
    line.runs.append(run)
