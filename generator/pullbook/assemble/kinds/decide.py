"""The order in which evidence is weighed: what people declared, what files show, what words suggest."""

import re
from collections.abc import Iterator, Mapping, Sequence

from pullbook.assemble.kinds.breaks import declared_break
from pullbook.assemble.kinds.code import breaking_by_code, in_light_of_code
from pullbook.assemble.kinds.files import Roles, count_roles, kind_by_default, kind_shown, rules_out
from pullbook.assemble.kinds.headings import noted_kinds
from pullbook.assemble.kinds.names import KIND_OF_EMOJI, PRECEDENCE, kind_labelled, kind_named
from pullbook.assemble.kinds.template import ticked_kinds
from pullbook.assemble.kinds.titles import Title, parse_title
from pullbook.assemble.kinds.word_rules import WORD_RULES
from pullbook.assemble.kinds.words import read_words
from pullbook.model import Kind, Record, Verdict
from pullbook.model.interface import InterfaceChange
from pullbook.model.release_notes import NotedLine
from pullbook.settings import KindRule

# The kinds that one source names, each with a sentence that says so.
Declared = Mapping[Kind, str]


def classify(
    facts: Record,
    rules: Sequence[KindRule],
    interface: Sequence[InterfaceChange] | None,
    noted: Sequence[NotedLine] = (),
) -> Verdict:
    """Decide a kind from the site's rules, its code, what people declared, its files and its title."""
    if verdict := _by_own_rules(facts, rules) or breaking_by_code(interface or ()):
        return verdict
    title = parse_title(facts.title or "")
    sources = [declared for declared in (noted_kinds(noted), *_declarations(facts, title)) if declared]
    if not sources:
        verdict = _inferred(title, count_roles(facts.files or ()))
        return verdict if interface is None else in_light_of_code(verdict, facts, interface)
    # An `enhancement` label must not hide that the author declared a break.
    declared = next((source for source in sources if "breaking" in source), sources[0])
    kind = _choose(declared, title)
    return Verdict(kind, declared[kind])


def _by_own_rules(facts: Record, rules: Sequence[KindRule]) -> Verdict | None:
    for rule in rules:
        wanted = {label.casefold() for label in rule.labels}
        for label in facts.labels or ():
            if label.casefold() in wanted:
                return Verdict(rule.kind, f"One of this site's rules matches its label “{label}”.")
        if facts.title and any(re.search(pattern, facts.title, re.IGNORECASE) for pattern in rule.titles):
            return Verdict(rule.kind, "One of this site's rules matches its title.")
    return None


def _declarations(facts: Record, title: Title) -> Iterator[Declared]:
    if facts.labels:
        labels = sorted(facts.labels)
        yield {kind: f"It is labelled “{label}”." for label in labels if (kind := kind_labelled(label))}
    if title.bang:
        yield {"breaking": f"Its title's prefix, “{title.bang}”, is marked with “!”."}
    yield _in_prefix(title)
    yield {kind: f"Its title is tagged “{tag}”." for tag in title.tags if (kind := kind_named(tag))}
    if title.break_mark:
        yield {"breaking": f"Its title is marked with “{title.break_mark}”."}
    yield {KIND_OF_EMOJI[emoji]: f"Its title is marked with “{emoji}”." for emoji in title.emoji}
    if facts.body:
        yield {kind: f"Its “{box}” box is ticked." for kind, box in ticked_kinds(facts.body).items()}
    if reason := declared_break(facts):
        yield {"breaking": reason}


def _in_prefix(title: Title) -> Declared:
    if not title.prefix or not (kind := kind_named(title.prefix)):
        return {}
    # `fix(ci):` mends nothing that users have, and `fix(security):` is more than a fix.
    scoped = kind_named(title.scope or "")
    if scoped and kind in ("fix", "feature") and scoped in ("docs", "maintenance", "security"):
        return {scoped: f"Its title starts with “{title.prefix}({title.scope})”."}
    return {kind: f"Its title starts with “{title.prefix}”."}


def _choose(declared: Declared, title: Title) -> Kind:
    """Between a fix and a feature that are both declared, the title's words decide."""
    kind = min(declared, key=PRECEDENCE.index)
    if kind == "fix" and "feature" in declared and _by_words(title, {}).kind == "feature":
        return "feature"
    return kind


def _inferred(title: Title, roles: Roles) -> Verdict:
    """The files overrule the words where the two differ, but no path shows that a change is a revert."""
    said, shown = _by_words(title, roles), kind_shown(roles)
    return shown if shown and (said.is_guess or said.kind not in (shown.kind, "revert")) else said


def _by_words(title: Title, roles: Roles) -> Verdict:
    words = read_words(title.sentence, title.areas)
    for rule in WORD_RULES:
        if (evidence := rule.evidence(words)) and not rules_out(roles, rule):
            quoted = " and ".join(f"“{word}”" for word in evidence)
            return Verdict(rule.kind, f"Its title says {quoted}.", probable=rule.kind == "breaking")
    return kind_by_default(roles)
