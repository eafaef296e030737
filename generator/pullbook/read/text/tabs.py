"""Reads a list of a browser's tabs, which gives the window title and the address of each, in either order."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from pullbook.github import GITHUB, web_url
from pullbook.github.references import pull_urls
from pullbook.model import Key, Reading, Record
from pullbook.read import values
from pullbook.read.identity import parse_window_title
from pullbook.read.text import quotations
from pullbook.read.text.page import LINK, without_markup

_PULL_TITLE = re.compile(r" [·|-] Pull Request #[0-9]", re.IGNORECASE)
_ADDRESS = r"[(<\"]?https?://[^\s,;\"]++\"?"
_GAP = r"(?:\s?[|:–—-]\s|[,;]|\s)\s*+"
# What a list puts round a title: "3. ", "- [ ] " or "Title: ", and the address at either end
_BEFORE_TITLE = re.compile(
    rf"(?:(?:[-*+•|]|[0-9]+[.)])\s+(?:\[[ xX]\] )?)?(?i:title: )?(?:{_ADDRESS}{_GAP})?"
)
_AFTER_TITLE = re.compile(rf"{_GAP}{_ADDRESS}(?: \|)?$| \|$")
_ANY_ADDRESS = re.compile(r"https?://[^\s)>\]\",]+")
_LONGEST_LINE = 2_000
_MOST_NAMED = 5

_ONLY_TITLES = (
    "a list of tabs shows only each pull request's title and author. "
    "Run `pullbook sync` to fetch the rest, or save their pages."
)


def read_tabs(text: str) -> Reading | None:
    """Read a text that shows no page. None unless it has several tabs, and a pull request's title."""
    tabs = _read_lines(text.split("\n"))
    is_list = tabs and (len(tabs.records) > 1 or tabs.problem or tabs.warnings != (_ONLY_TITLES,))
    return tabs if is_list else None


def with_tabs_around(page: Reading, text: str) -> Reading:
    """Add the other pull requests whose tabs are listed above a page, or below its end."""
    lines = [line for line in text.split("\n") if line.strip()]
    above, below = _opening_list(lines), _opening_list(lines[::-1])
    if below and not quotations.has_ended("\n".join(lines[: len(lines) - len(below) + 1])):
        below = []
    own = page.records[0].number
    tabs = _read_lines([*above, *below[::-1]], besides=own)
    if not tabs:
        return page
    records, warnings = (*page.records, *tabs.records), (*page.warnings, *tabs.warnings)
    return replace(page, records=records, warnings=warnings, problem=tabs.problem)


def _opening_list(lines: list[str]) -> list[str]:
    """The lines of tabs at the start of some. Any other line is a tab's title if an address is beside it."""

    def is_listed(index: int) -> bool:
        beside = lines[max(0, index - 1) : index + 2]
        is_beside_address = any(_ANY_ADDRESS.fullmatch(line.strip()) for line in beside)
        return is_beside_address or bool(_PULL_TITLE.search(lines[index]))

    return [lines[index] for index in takewhile(is_listed, range(len(lines)))]


def _read_lines(lines: Sequence[str], besides: int | None = None) -> Reading | None:
    """`besides` is the number of a pull request that is read from its page instead."""
    text = "\n".join(lines)
    urls = [url for url in dict.fromkeys(pull_urls(text)) if url.number != besides]
    titled = {line: _record(line) for line in lines if _PULL_TITLE.search(line)}
    hosts = defaultdict(list)  # a window title does not name its host
    for url in urls:
        hosts[Key.of(GITHUB, url.repo, url.number)].append(url.host)
    others = [record for record in titled.values() if record and record.number != besides]
    placed = (replace(record, host=host) for record in others for host in hosts[record.key] or [GITHUB])
    records = {record.key: record for record in placed}
    if not records:
        return None
    faults = []
    if untitled := [str(web_url(*url)) for url in urls if Key.of(*url) not in records]:
        faults.append(f"some tabs have no title that can be read. Run `pullbook add {' '.join(untitled)}`.")
    if unclear := [line.strip() for line, record in titled.items() if not record]:
        faults.append(f"these are not each one tab's title: {_some(unclear)}. Put each on a line of its own.")
    warnings = [_ONLY_TITLES]
    if skipped := [address for address in _ANY_ADDRESS.findall(text) if not any(pull_urls(address))]:
        warnings.append(f"these tabs are not pull requests, and were left out: {_some(skipped)}.")
    return Reading(
        records=tuple(records.values()), warnings=tuple(warnings), problem=" ".join(faults) or None
    )


def _record(line: str) -> Record | None:
    if len(line) > _LONGEST_LINE or len(_PULL_TITLE.findall(line)) > 1:
        return None
    title = (without_markup(line) if LINK.search(line) else line).strip()
    title = _AFTER_TITLE.sub("", _BEFORE_TITLE.sub("", title, count=1))
    if title.startswith('"') and title.endswith('"'):  # as in CSV
        title = title[1:-1].replace('""', '"')
    if not (window := parse_window_title(title)):
        return None
    return Record(
        origin="text",
        repo=window.repo,
        number=window.number,
        title=values.line(window.title),
        author=window.author,
    )


def _some(items: Sequence[str]) -> str:
    more = len(items) - _MOST_NAMED
    return ", ".join(item[:200] for item in items[:_MOST_NAMED]) + (f" and {more:,} more" if more > 0 else "")
