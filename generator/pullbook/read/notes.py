"""Reads a `*.note.md` file: YAML front matter that names and corrects an entry, then Markdown."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from difflib import get_close_matches
from typing import Any

import yaml

from pullbook.github.references import parse_reference
from pullbook.model import KINDS, STATES, Key, Note, Reading
from pullbook.read import values
from pullbook.read.limits import UnreadableError
from pullbook.read.records import joined
from pullbook.read.values import parse_time
from pullbook.text import clean_text
from pullbook.text.scanner import closed_asides

_FRONT_MATTER = re.compile(r"\s*+---+[ \t]*\n(.*?)^(?:---+|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE)
# A file may lack its last line end, so the dashes can follow other text.
_LATER_FRONT_MATTER = re.compile(
    r"(?<!-)---++[ \t]*\n(?=(?P<keys>(?:(?:[\w-]+:.*|[ #].*|- .*|)\n){1,200}+)(?P<end>---|\.\.\.$)?)",
    re.MULTILINE,
)
_TARGET_LINE = re.compile(r"^(?:pr|file):", re.MULTILINE | re.IGNORECASE)
_EXAMPLE = "Start it with three lines: `---`, `pr: owner/name#123`, `---`."
_FLAGS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_WITHHOLDING_LINE = re.compile(r"^[ \t]*+(?:pr|file|hide|private):.*", re.MULTILINE | re.IGNORECASE)
_MOST_LINES = 20
_MOST_BRACKETS = 200  # the YAML parser is slow, and recursive, on deep nesting


def _flag(value: object) -> bool | None:
    return _FLAGS.get(str(value).lower())


def _one_of(words: Iterable[str], value: object) -> str | None:
    return next((word for word in words if word == str(value).strip().lower()), None)


def _each(read: Callable[[object], str | None], value: object) -> tuple[str, ...] | None:
    """A list, or its items with commas between them."""
    items = value.split(",") if isinstance(value, str) else value
    names = [read(item) for item in items] if isinstance(items, list) else [None]
    return values.distinct(names) if all(names) else None


_TEXT = (values.line, "some text")
_LOGIN = (values.login, "a login, such as `mona`")
_REPO = (values.repo, "a repository, such as `octo/app`")
_TIME = (parse_time, "a date, such as `2026-03-02` or `2026-03-02T10:00:00Z`")
_COMMIT = (values.commit, "a commit id of 7 characters or more")
_FLAG = (_flag, "`true` or `false`")

# Each key's reader, and what it expects.
_KEYS: dict[str, tuple[Callable[[object], Any], str]] = {
    "pr": (lambda value: parse_reference(str(value)), "`owner/name#123`, or the pull request's URL"),
    "file": _TEXT,
    "project": _TEXT,
    "kind": (lambda value: _one_of(KINDS, value), f"one of {', '.join(KINDS)}"),
    "hide": _FLAG,
    "url": (lambda value: parse_reference(str(value)), "the pull request's URL"),
    "host": (values.host, "a host, such as `github.com`"),
    "repo": _REPO,
    "private": _FLAG,
    "number": (values.number, "a number, such as `123`"),
    "title": _TEXT,
    "state": (lambda value: _one_of(STATES, value), f"one of {', '.join(STATES)}"),
    "author": _LOGIN,
    "author_name": _TEXT,
    "merged_by": _LOGIN,
    "base": _TEXT,
    "head": _TEXT,
    "head_repo": _REPO,
    "fork_of": _REPO,
    "commits": (values.count, "a count, such as `3`"),
    "commit": _COMMIT,
    "created_at": _TIME,
    "updated_at": _TIME,
    "merged_at": _TIME,
    "closed_at": _TIME,
    "labels": (lambda value: _each(values.line, value), "a list, such as `[bug, docs]`"),
    "reviewers": (lambda value: _each(values.login, value), "a list of logins, such as `[mona, hubot]`"),
    "body": (values.body, "some text"),
}
_ABOUT_THE_NOTE = frozenset({"pr", "file", "project", "kind", "hide", "url"})
_IDENTITY = frozenset({"host", "repo", "number"})


def is_note(text: str) -> bool:
    """Whether a text starts with front matter that names an entry."""
    found = _FRONT_MATTER.match(clean_text(text))
    return bool(found and _TARGET_LINE.search(found[1]))


def read_note(text: str) -> Reading:
    """Read each note in a file. A fault in one does not stop the others."""
    text = clean_text(text)
    # Blank lines stand in for the notes above, so that messages give the file's line numbers.
    notes = ("\n" * text.count("\n", 0, start) + text[start:end] for start, end in _spans(text))
    return joined([_read_one(note) for note in notes], "note")


def _spans(text: str) -> Iterator[tuple[int, int]]:
    """Where each note is. One line of dashes may both close a note's front matter and open the next."""
    first = _FRONT_MATTER.match(text)
    start, keys_end = 0, first.end(1) if first else len(text)
    examples = closed_asides("\n" * keys_end + text[keys_end:], "code block", "comment", "preformatted")
    for found in _LATER_FRONT_MATTER.finditer(f"{text}\n", keys_end):
        position, is_shared = found.start(), found.start() == keys_end
        is_example = any(position in example for example in examples)
        if position >= keys_end and not is_example and _starts_note(found, is_shared):
            yield start, found.end() if is_shared else position
            start, keys_end = position, found.end("keys")
    yield start, len(text)


def _starts_note(found: re.Match[str], is_shared: bool) -> bool:
    """Without dashes of its own above and below, a line such as "PR: see below" may be only text."""
    if found["end"] and not is_shared and found.string[found.start() - 1] == "\n":
        return bool(_TARGET_LINE.search(found["keys"]))
    written = _load_each_line(found["keys"])
    return bool(_withholding(written) or (found["end"] and _target(written)))


def _read_one(text: str) -> Reading:
    found = _FRONT_MATTER.match(text)
    if not found and text.lstrip().startswith("---"):
        problem = "this note's front matter is never closed. End it with a line of `---`."
        return Reading(problem=problem, notes=_withholding(_load_each_line(text)))
    if not found:
        raise UnreadableError(
            f"this note has no front matter to say which pull request it is about. {_EXAMPLE}"
        )
    source = found[1].replace("\xa0", " ")
    try:
        written = _load(source, first_line=text.count("\n", 0, found.start(1)) + 1)
    except UnreadableError as error:
        return Reading(problem=str(error), notes=_withholding(_load_each_line(source)))
    faults = [fault for key, value in written.items() if (fault := _fault(key, value))]
    if ("pr" in written) == ("file" in written) and not faults:
        faults.append("a note needs exactly one of `pr: owner/name#123` and `file: NAME`. Give one of them.")
    if faults:
        return Reading(problem=" ".join(faults), notes=_withholding(written))
    return Reading(notes=(_note(written, values.body(text[found.end() :])),))


def _withholding(written: Mapping[str, object]) -> tuple[Note, ...]:
    """What still holds of a faulty note: a slip in another key must not publish what it keeps back."""
    flags = {key: "true" for key in ("hide", "private") if _flag(written.get(key))}
    target = _target(written)
    return (_note({target: written[target], **flags}, None),) if target and flags else ()


def _target(written: Mapping[str, object]) -> str | None:
    return next((key for key in ("pr", "file") if key in written and not _fault(key, written[key])), None)


def _load_each_line(source: str) -> dict[str, object]:
    """The target and flags of front matter that cannot be loaded whole. The first of a repeated key wins."""
    written: dict[str, object] = {}
    for line in _WITHHOLDING_LINE.findall(source)[:_MOST_LINES]:
        with suppress(UnreadableError):
            written = _load(line.strip(), first_line=1) | written
    return written


def _load(source: str, first_line: int) -> dict[str, object]:
    """Values are read as text, or YAML would make a number of the commit `1234567` or the branch `2.10`."""
    if sum(map(source.count, "[{")) + source.count("- -") > _MOST_BRACKETS:
        raise UnreadableError("this note's front matter is nested too deeply. Write one `key: value` a line.")
    try:
        root = yaml.compose(source.replace(":\t", ": "), yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        raise UnreadableError(
            f"this note's front matter is not valid YAML at line {first_line + (mark.line if mark else 0)}. "
            "Put quotes round any value that holds a colon or starts with a bracket or `@`."
        ) from None
    if not isinstance(root, yaml.MappingNode):
        raise UnreadableError(f"this note's front matter is not a list of `key: value` lines. {_EXAMPLE}")
    written: dict[str, object] = {}
    for key_node, node in root.value:
        key = (values.line(key_node.value) or "?").lower()
        if key in written:
            raise UnreadableError(f"this note gives `{key}` twice. Remove one.")
        written[key] = _plain(node, key, source)
    return written


def _plain(node: yaml.Node, key: str, source: str) -> object:
    if isinstance(node, yaml.SequenceNode):
        return [item.value if isinstance(item, yaml.ScalarNode) else None for item in node.value]
    if not isinstance(node, yaml.ScalarNode):
        return {}
    if node.style is None and re.match(r" *#[0-9]", source[node.end_mark.index :][:20]):
        raise UnreadableError(
            f"YAML takes the `#` in `{key}` for the start of a comment. Put quotes round the value."
        )
    return None if node.style is None and node.value in ("null", "~", "") else node.value


def _fault(key: str, value: object) -> str | None:
    if key not in _KEYS:
        nearest = get_close_matches(key, _KEYS, n=1, cutoff=0)[0]
        return f"`{key[:40]}` is not a key that a note can have. Did you mean `{nearest}`?"
    read, expected = _KEYS[key]
    if value is None:
        return f"`{key}` has no value. Give {expected}." if key in _ABOUT_THE_NOTE | _IDENTITY else None
    if read(value) is None:
        return f"`{key}` cannot be `{values.line(str(value)[:80]) or ''}`. Give {expected}."
    return None


def _note(written: Mapping[str, object], body: str | None) -> Note:
    """A record field that is null is corrected to unknown."""
    said = {key: None if value is None else _KEYS[key][0](value) for key, value in written.items()}
    corrections = {key: value for key, value in said.items() if key not in _ABOUT_THE_NOTE}
    pr, file, url = said.get("pr"), said.get("file"), said.get("url")
    return Note(
        pr=Key.of(*pr) if pr else None,
        file=file and file.replace("\\", "/").removeprefix("./"),
        corrections=url._asdict() | corrections if url else corrections,
        project=said.get("project"),
        kind=said.get("kind"),
        hide=bool(said.get("hide")),
        body=body,
    )
