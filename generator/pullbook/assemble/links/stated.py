"""The links that a pull request's own title and description state, such as depends on or reverts."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from pullbook.assemble.links.table import LinkTable, link_to, name_of
from pullbook.github import GITHUB, bare_name, plain_host
from pullbook.github.references import HOST, NUMBER, PULL, PULL_OR_ISSUE, REPO, may_refer
from pullbook.history.wording.phrases import pattern
from pullbook.history.wording.resolve import Match, evidence, resolve
from pullbook.history.wording.statements import Statement, statements_of, statements_of_branch
from pullbook.history.wording.titles import is_distinctive, title_key
from pullbook.model import Entry, Key, Link, LinkType, Record
from pullbook.text.scanner import NOT_OWN, Aside, replace_asides

# [the fix](https://github.com/octo/app/pull/7)
_LINK = re.compile(rf"\[[^\[\]]{{0,300}}\]\((https?://[^\s()]{{1,200}}{PULL_OR_ISSUE}\d[^\s()]{{0,100}})\)")

_HINTS = (
    "fix", "close", "resolve", "depend", "rel", "requi", "block", "supe", "replace", "favo", "port", "need",
)  # fmt: skip
_KINDS: Mapping[str, LinkType] = {
    "depends": "depends_on",
    "requires": "depends_on",
    "needed": "needed_by",
    "superseded": "superseded_by",
    "supersedes": "supersedes",
    "replaces": "supersedes",
    "ports": "ports",
    "closes": "closes",
}
# These words have everyday meanings too, so they count only right before a reference.
_DIRECT = ("requires", "needed", "replaces", "ports", "closes")
# Any other word before "#7" may name another project, as in "relies on TE #7".
_PLAIN_WORDS = frozenset(
    """a and change changes fix following from in introduced made merge merged of on pr prs pull request
    requests the these this work x""".split()  # noqa: SIM905
)
_MOST_WORDS_BETWEEN = 6
_LONGEST_LIST = 40
_LONGEST_LINE = 2000
_LONGEST_QUOTE = 160

# #7, GH-7, octo/app#7, https://github.com/octo/app/pull/7/files
_REFERENCE = pattern(
    rf"(?:https?://(?P<host>{HOST})/(?P<path>{REPO}){PULL_OR_ISSUE}"
    rf"|(?<![\w/&.-])(?:(?P<repo>{REPO})#|(?:PR)?#|GH-))(?P<number>{NUMBER})\b(?:[/#?][\w/#?=-]*)?"
)
_PHRASE = pattern(
    r"(?<![\w-])(?:(?P<depends>depend(?:s|ent|ing)?[ -](?:up)?on|rel(?:ies|y) on|blocked (?:by|on))"
    r"|(?P<needed>prerequisite (?:for|of)|(?:needed|required) (?:by|for))|(?P<requires>requires)"
    r"|(?P<superseded>super[sc]eded by|replaced by(?= (?:#|http))|clos(?:ed|ing)(?: this)? in favou?r of)"
    r"|(?P<supersedes>super[sc]ed(?:es?|ing))|(?P<replaces>replaces)|(?P<ports>ports?(?: of)?)"
    r"|(?P<closes>close[sd]?|fix(?:e[sd])?|(?<!pull request )resolve[sd]?))\b"
)
# What, earlier in the clause, makes it a denial, a guess, a template's example or about something else.
_DISCLAIMER = pattern(
    r"(?:\b(?:not|never|no longer|nothing|without|neither|nor|cannot"
    r"|partial(?:ly)?|partly|might|may|if)\b"
    r"|n['’]t\b)[^.,;:!?]{0,30}$|(?:\be\.?g\b|\bexamples?\b|\bsuch as\b|\bex[:.]|\blike\b)[^;!?]{0,12}$"
    rf"|(?:(?:#|{PULL})\d+,?(?: which| that)?(?: is| was)? |[\"“])$"
)
# ## Dependencies, **Dependency**, Depends on:
_DEPENDENCIES = pattern(
    r"[#*_ ]{0,9}(?:(?:ghstack )?dependenc(?:y|ies)|depends on|prerequisites?|blocked by)"
    r"[*_: ]{0,6}(?:$|(?<=[:*] ))"
)
_HEADING = pattern(r" {0,3}(?:#{1,6} |\*\*[^*]+\*\*:? *$|-{3,} *$)")
# "- ", "1. ", "* [Merged] "
_ITEM = pattern(r"\s{0,12}(?:[-*+]|\d{1,3}[.)]) (?:\[[^\]]{0,20}\] )?")
# Under a Dependencies heading: "None, unlike #7", "Needed by #7", "Bump zlib in #7"
_NO_DEPENDENCY = pattern(
    r"\b(?:no|none|not|independent|unlike|related|see|blocks|(?:needed|required) by"
    r"|bump|update|upgrade)\b"
)
# Between the references of a list: ", ", " and ", " (the cache) and "
_JOINER = pattern(r"[>*_]{0,2}(?: \([^()]{0,80}\))?[,&+ ]{1,3}(?:and )?(?:PR )?[<*_]{0,2}")


def prose_lines(body: str, *, keep_indented: bool = True) -> list[str]:
    """List the author's own lines, with code as a neutral word and a pull request's link as its address."""
    replacements: dict[Aside, str] = {**NOT_OWN, "code lines": "code", "code span": "code", "struck": "code"}
    if keep_indented:  # backport bots indent their sentences
        del replacements["indented"]
    lines = replace_asides(body, replacements).split("\n")
    return [_LINK.sub(r"\1", line) if "](" in line else line for line in lines]


def described_links(facts: Record) -> Iterator[Link]:
    """Find the links that the author states in the title and the description."""
    title, body = facts.title or "", facts.body or ""
    if _may_link(title):
        yield from _stated(facts, "title", prose_lines(title)[0])
    if _may_link(body):
        lines = [line[:_LONGEST_LINE] for line in prose_lines(body, keep_indented=False)]
        for index, line in enumerate(lines):
            if _may_link(line):
                yield from _stated(facts, "description", line)
            if kind := _introduces_list(line):
                yield from _listed(facts, kind, lines, index)


def _may_link(text: str) -> bool:
    return may_refer(text) and any(map(text.lower().__contains__, _HINTS))


def _stated(facts: Record, place: str, line: str) -> Iterator[Link]:
    for phrase in _PHRASE.finditer(line):
        name = phrase.lastgroup or ""
        found = _REFERENCE.search(line, phrase.end())
        if not found or _is_disclaimed(line, phrase.start()):
            continue
        between = line[phrase.end() : found.start()]
        if not _leads_to(name, between, is_bare=not (found["path"] or found["repo"])):
            continue
        while found:
            evidence = f"The {place} of {name_of(facts)} says “{_quote(line[phrase.start() : found.end()])}”."
            yield from _link(facts, _KINDS[name], found, evidence)
            # GitHub wants a closing keyword for each issue.
            joiner = None if name == "closes" else _JOINER.match(line, found.end())
            found = _REFERENCE.match(line, joiner.end()) if joiner else None


def _leads_to(phrase: str, between: str, *, is_bare: bool) -> bool:
    words = _words(between)
    if any(mark in between for mark in (". ", ",", ";", "?", "!")) or len(words) > _MOST_WORDS_BETWEEN:
        return False
    if phrase in _DIRECT:
        return words in ([], ["issue" if phrase == "closes" else "pr"]) and "(" not in between
    if "not" in words or "nothing" in words or "none" in words:
        return False
    return not is_bare or _PLAIN_WORDS.issuperset(words)


def _introduces_list(line: str) -> LinkType | None:
    """A Dependencies heading does, and so does a line such as "It relies on these:"."""
    if _DEPENDENCIES.match(line):
        return "depends_on"
    if line.rstrip("*_ ").endswith(":") and not _REFERENCE.search(line):
        for phrase in _PHRASE.finditer(line):
            near_end = len(_words(line[phrase.end() :])) <= _MOST_WORDS_BETWEEN
            if phrase.lastgroup not in _DIRECT and near_end and not _is_disclaimed(line, phrase.start()):
                return _KINDS[phrase.lastgroup or ""]
    return None


def _listed(facts: Record, kind: LinkType, lines: list[str], start: int) -> Iterator[Link]:
    heading = _DEPENDENCIES.match(lines[start])
    introduction = heading[0] if heading else lines[start]
    evidence = f"The description of {name_of(facts)} lists it under “{_quote(introduction.strip('#*_: '))}”."
    rest = lines[start][len(introduction) :]
    for line in (rest, *_list_after(lines, start, has_heading=bool(heading) and not rest)):
        item = _ITEM.match(line)
        position = item.end() if item else 0
        for found in _REFERENCE.finditer(line, position):
            before = line[position : found.start()]
            if _NO_DEPENDENCY.search(before) or _is_disclaimed(before, len(before)):
                break
            if not (found["path"] or found["repo"] or _PLAIN_WORDS.issuperset(_words(before))):
                break
            yield from _link(facts, kind, found, evidence)
            position = found.end()


def _list_after(lines: list[str], start: int, *, has_heading: bool) -> Iterator[str]:
    """Its list items, and under a heading its first paragraph too."""
    started = False
    in_first_paragraph = has_heading
    for line in lines[start + 1 : start + _LONGEST_LIST]:
        if not line.strip():
            in_first_paragraph &= not started
            continue
        is_item = _ITEM.match(line) or _REFERENCE.match(line.lstrip())
        if _HEADING.match(line) or _DEPENDENCIES.match(line):
            return
        if not is_item and not in_first_paragraph:
            return
        started = True
        yield line


def _is_disclaimed(line: str, position: int) -> bool:
    return _DISCLAIMER.search(line, max(position - 60, 0), position) is not None


def _link(facts: Record, kind: LinkType, found: re.Match[str], evidence: str) -> Iterator[Link]:
    # Bots link through redirect.github.com.
    host = plain_host(found["host"] or facts.host).removeprefix("redirect.")
    repo = found["path"] or found["repo"] or facts.own_numbers_repo
    if not repo or host not in (GITHUB, facts.host):
        return
    # A merge script's "Closes URL" names the pull request itself, perhaps under a former owner.
    if int(found["number"]) != facts.number or bare_name(repo) != bare_name(facts.repo or ""):
        yield Link(
            type=kind, host=host, repo=repo, number=int(found["number"]), certain=True, evidence=evidence
        )


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def _quote(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= _LONGEST_QUOTE else f"{text[:_LONGEST_QUOTE]}…"


def link_statements(table: LinkTable) -> None:
    """Add the links that saved pull requests state."""
    for entry in table.entries.values():
        # What only a commit says, history has already weighed, and with the graph to check it against.
        if entry.key.repo and not (entry.events and entry.facts.origin == "history"):
            for link in _resolved_links(table, entry):
                if not table.are_joined(entry, link.key):
                    table.add(entry, link)


def _resolved_links(table: LinkTable, entry: Entry) -> Iterator[Link]:
    facts, statements = entry.facts, _statements(entry.facts)
    matches = list(resolve(statements, facts, _EntryIndex(table)))
    yield from (_matched_link(facts, match) for match in matches)
    # A commit that is no entry is worth naming only if nothing better is known.
    explained = {match.verb for match in matches} | {link.type for link in table.links_of(entry)}
    for verb, commit, *_, partial in statements:
        if commit and not explained & {verb, "relands"}:
            outside = Record(origin="history", host=facts.host, repo=facts.repo, commit=commit.lower())
            yield _matched_link(facts, Match(verb, outside, f"names commit {commit[:7]}", partial=partial))


def _statements(facts: Record) -> list[Statement]:
    title, repo = facts.title or "", facts.repo or ""
    statements = statements_of(title, facts.body or "", repo)
    if statements and facts.body:  # rare enough that only then is it worth setting quoted text aside
        statements = statements_of(title, "\n".join(prose_lines(facts.body)).strip(), repo)
    return statements + statements_of_branch(facts.head) if facts.head else statements


def _matched_link(source: Record, match: Match[Record]) -> Link:
    said = evidence(f"The text of {name_of(source)}", match.how, match.partial)
    return link_to(match.target, match.verb, said, certain=match.certain and not match.partial)


@dataclass(frozen=True, slots=True)
class _EntryIndex:
    table: LinkTable

    def by_id(self, statement: Statement, source: Record) -> Match[Record] | None:
        if statement.commit and (other := self.table.with_commit(source.key, statement.commit.lower())):
            return Match(statement.verb, other.facts, f"names commit {statement.commit[:7]}")
        return None

    def by_number(self, statement: Statement, source: Record) -> Record | None:
        if (other := self.table.entries.get(Key.of(source.host, source.repo, statement.number))) is None:
            return Record(origin=source.origin, host=source.host, repo=source.repo, number=statement.number)
        same_base = source.base is not None and source.base == other.facts.base
        return None if statement.loose and statement.verb == "backports" and same_base else other.facts

    def by_title(self, statement: Statement, source: Record) -> Match[Record] | None:
        key = title_key(statement.title or "")
        same = self.table.by_title.get((source.key.repository, key), ())
        if len(same) != 1 or not is_distinctive(key) or (other := same[0].facts).state != "merged":
            return None
        if source.number and other.key.number > source.number:
            return None
        return Match(statement.verb, other, f"repeats the title of {name_of(other)}", certain=False)

    def title_of(self, item: Record) -> str | None:
        return item.title
