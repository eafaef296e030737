"""Match a title's words against rules. Sets of terms keep that to a few microseconds a title."""

import re
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from pullbook.model import Kind

# `any code`, or a word with whatever joins it into a name: read_csv, docs/index.rst, don't
_TOKEN = re.compile(r"`+([^`]+)`+|(\.?\w+(?:[-./']\w+)*)")
# What a token is, for rules that care about that and not about its spelling. The first match wins.
_SHAPE = re.compile(
    r"""(?P<test>(?:.*[/:.])?(?:test_|tests?/|conftest)|.*_(?:unit)?tests?\b)  # test_merge, io_test.cc
      | (?P<page>.*\.(?:rst|md|ipynb)$|docs?/)                                 # install.rst
      | (?P<tooling>\.git|\.?pre-commit|pytest|.*(?:\.ya?ml|\.toml|setup\.py|setup\.cfg)$)  # ci.yml
      | (?P<source>.*\.(?:py|sh|h|c|cc|cpp|cu|js|ts|go|rs|ac|txt)$)             # utils.py
      | (?P<cve>(?i:cve-[0-9]{4}-|ghsa-))                                      # CVE-2024-3094
      | (?P<version>v?[0-9]+\.[0-9])                                           # 3.11, v2.0.1
      | (?P<private>_[a-zA-Z])                                                 # _helper
      | (?P<name>\w+[_.][a-zA-Z_]|[A-Z][a-z]+[A-Z][a-z])                       # read_csv, DataLoader
    """,
    re.VERBOSE,
)
# What a change brings along is not what it is: "Fix the parser and add tests", "New cache + docs"
_AFTERTHOUGHT_ENDS = ("test", "tests", "docs", "documentation", "typing")
_AFTERTHOUGHT = re.compile(
    r"(?:[,;+&]| and) (?:(?:add|update|improve|adapt|fix)\w{0,3} )?(?:a |the |related |better |unit )?"
    rf"(?:{'|'.join(_AFTERTHOUGHT_ENDS)})$",
    re.IGNORECASE,
)
# Words that come before the verb that matters: "Temporarily pin ...", "Try to fix ..."
_HEDGES = frozenset(["also", "temporarily", "temporary", "partially", "fully", "finally", "slightly", "minor",
    "small", "some", "more", "few", "a", "another", "quick", "try", "attempt", "to", "wip"])  # fmt: skip


class Words(NamedTuple):
    """A title's words, in the forms that rules match."""

    opening: tuple[str, ...]  # the first word, and the first two
    terms: dict[str, str]  # each word, pair of words and <shape>, with how the title spells it


def read_words(sentence: str, areas: Iterable[str]) -> Words:
    """Split a title's sentence and areas into the words and terms that rules match."""
    words, terms = [], {area.lower(): area for area in areas}
    if sentence.lower().endswith(_AFTERTHOUGHT_ENDS):
        sentence = _AFTERTHOUGHT.sub("", sentence)
    for code, word in _TOKEN.findall(sentence):
        if word.isalpha() and word[1:].islower():  # most words, and they have no shape
            words.append(word.lower())
            continue
        token = code or word
        if shape := _SHAPE.match(token):
            terms.setdefault(f"<{shape.lastgroup}>", token)
        elif code:
            terms.setdefault("<name>", token)
        words.append(f"`{code}`" if code else word.lower())
    pairs = [f"{first} {second}" for first, second in pairwise(words)]
    terms.update(zip(words, words, strict=True))
    terms.update(zip(pairs, pairs, strict=True))
    start = next((at for at, word in enumerate(words) if word not in _HEDGES), 0)
    return Words((*pairs[start : start + 1], *words[start : start + 1]), terms)


class WordRule:
    """Gives `kind` to a title that `opens` with one of some words and `says` one of others, `unless` ...

    Each is a list with commas, of words, pairs of words and <shapes>. Either of the first two may be
    left out. A verb in `opens` stands for all its tenses, and a word elsewhere also for its plural.
    """

    def __init__(self, kind: Kind, *, opens: str = "", says: str = "", unless: str = "") -> None:
        self.kind = kind
        self.opens = frozenset(form for verb in _listed(opens) for form in _tenses(verb))
        self.says = _with_plurals(says)
        self.unless = _with_plurals(unless)

    def evidence(self, words: Words) -> list[str]:
        """The words that make the rule apply, which is none if it does not."""
        if self.opens and self.opens.isdisjoint(words.opening):
            return []
        if (self.says and self.says.isdisjoint(words.terms)) or not self.unless.isdisjoint(words.terms):
            return []
        opened = [word for word in words.opening if word in self.opens]
        said = [spelling for term, spelling in words.terms.items() if term in self.says]
        return list(dict.fromkeys(opened[:1] + said[:1]))


def _listed(text: str) -> list[str]:
    return [term for part in text.split(",") if (term := part.strip())]


def _with_plurals(text: str) -> frozenset[str]:
    terms = _listed(text)
    return frozenset(terms + [f"{term}es" if term.endswith(("x", "sh")) else f"{term}s" for term in terms])


def _tenses(phrase: str) -> list[str]:
    """Every regular way to inflect the first word. Some are not English, and so never match."""
    verb, space, rest = phrase.partition(" ")
    stems = (verb.removesuffix("e"), verb + verb[-1], verb.removesuffix("y") + "i")
    forms = [verb, f"{verb}s", *(stem + ending for stem in stems for ending in ("es", "ed", "ing"))]
    return [form + space + rest for form in forms]
