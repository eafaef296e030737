"""The lines of the user's C, C++ and CUDA that an upgrade keeps from compiling."""

import operator
import re
from collections import Counter
from functools import cache, cached_property, partial
from itertools import chain

from pullbook.check.c.features import FEATURE, unset_features
from pullbook.check.c.fields import is_field, owner_of
from pullbook.check.c.source import Branch, CSource
from pullbook.check.c.units import Unit, is_c, units_of
from pullbook.check.code.files import CodeFile
from pullbook.check.code.folders import UserCode
from pullbook.check.dependency import DependencyNames
from pullbook.check.hits import Hit
from pullbook.interface.c.headers import Struct
from pullbook.interface.c.names import header_name
from pullbook.interface.revision import Revision
from pullbook.model.interface import Finding, InterfaceChange, Location
from pullbook.model.symbols import Parameter, Symbol
from pullbook.model.uses import Use
from pullbook.rules import differences, rules
from pullbook.rules.rule import Effect, Pair, printable

_STEM = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|$")  # `nccl` of `ncclSend`, and `FI` of `FI_MSG`
_IF_DEFINED = re.compile(r"#(?:el)?if(?:def|(ndef)| (!)?defined)[ (]*(\w+)\)?")
# `#if LIB_VERSION_CODE >= LIB_VERSION(2, 19, 0)`
_IF_VERSION = re.compile(r"#(?:el)?if [\w(), ]*VERSION[\w(), ]*?([<>]=?) ?(\w+)\(((?: ?\d{1,9},?)+)\)\)?")
_IF_ALL = re.compile(r"#(?:el)?if(?:def)? [\w ()&]*")  # `#ifdef A`, `#if A && defined(B)`
_COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


class CUses:
    """Searches the files that get a header of the dependency. `used` and `hits` hold what it found."""

    def __init__(self, code: UserCode, dependency: DependencyNames) -> None:
        self.used: list[tuple[Symbol, Location]] = []
        self.hits: list[Hit] = []
        self.dependency, self.source, self.defining = dependency, cache(CSource), cache(self._defining)
        keys = self._keys = [key for key in dependency.old.listing if key.sort == "c"]
        self._files = [f for f in code.unsearched if keys and is_c(f) and dependency.is_users(f.path)]
        self.units = units_of(self._files, {key.scope for key in keys})
        self.names = {key.name for key in keys if len(key.path) == 1}
        self.fields = {key.name: key for key in keys if len(key.path) > 1}
        functions = (key.name for key in keys if self.units and dependency.old.state(key).kind == "function")
        counts = Counter(map(_stem, functions))
        # No other project is taken to have names that start as a twentieth of this one's functions do.
        self.stems = {stem for stem, count in counts.items() if count * 20 >= counts.total()}
        for file, unit in self.units.items():
            _FileSearch(self, self.source(file), unit).run()

    @cached_property
    def unset(self) -> set[str]:
        """The macros that the code's build leaves unset with the new version."""
        kept = {key.name for key in self.dependency.new.listing}
        # A field that is one plain word may be any variable of a check.
        lost = (key for key in self._keys if key.name not in kept and ("_" in key.name or not key.path[1:]))
        gone = {key.name for key in lost if self.dependency.is_gone(key)}
        return set(unset_features(self.units, gone))

    def _defining(self, key: Symbol) -> set[CodeFile]:
        """The code's files that define a name. Only a macro can stand in for a field."""
        name = key.name
        headers = {file: self.source(file).header for file in self._files if name in file.text}
        if key.path[1:]:
            return {file for file, header in headers.items() if header.kinds.get(name) == "macro"}
        return {file for file, h in headers.items() if name in {*h.names, *h.kinds, *h.functions}}


class _FileSearch:
    def __init__(self, uses: CUses, source: CSource, unit: Unit) -> None:
        self._uses, self._source, self._unit, self._dependency = uses, source, unit, uses.dependency
        self._scopes = sorted({include.scope for include in unit.includes if include.scope})
        self._own = [uses.source(file) for file in unit.files]

    def run(self) -> None:
        source = self._source
        for file, path, place, scope in self._unit.includes:
            if file is source.file and scope:
                key = Symbol("c", scope, ())
                is_sure = f"/{path}" in f"/{self._dependency.old.state(key).file}"
                self._judge(place, path, key, None if is_sure else "it may be another project's header")
        for match in re.finditer(r"\w+", source.text):
            word, place = match[0], match.start()
            is_known = word in self._uses.names or word in self._uses.fields
            if is_known and source.context(place).directive in ("", "define"):
                self._read(word, place)

    def _read(self, word: str, place: int) -> None:
        """Judge a word, if it stands for a name of the dependency."""
        source, known, key, doubt = self._source, self._uses.fields.get(word), None, None
        if not is_field(source, place):
            key = self._key((word,)) if word in self._uses.names and not source.is_own_name(place) else None
        elif struct := owner_of(source, place, partial(self._struct, self._dependency.old)):
            # A `typedef`, or a field on the way, may now stand for another struct.
            later = owner_of(source, place, partial(self._struct, self._dependency.new)) or struct
            is_kept = later.name != struct.name and word in later.fields
            key = None if is_kept else self._key((*struct.name.split("."), word))
        elif "_" in word and known and not self._has_field(word):
            key, doubt = self._key(known.path), "the type of its owner is not known"
        if key:
            self._judge(place, word, key, doubt)

    def _struct(self, revision: Revision, name: str) -> Struct | None:
        theirs = (revision.headers.struct(scope, name) for scope in self._scopes)
        own = (each.header.structs.get(name) for each in self._own)
        return next(filter(None, chain((found and found[1] for found in theirs), own)), None)

    def _has_field(self, name: str) -> bool:
        """Whether any struct that the file gets with the new version has a field."""
        reached = (self._dependency.new.headers.reached(scope).headers.values() for scope in self._scopes)
        headers = [*(header for each in reached for header in each if header), *(s.header for s in self._own)]
        return any(name in struct.fields for header in headers for struct in header.structs.values())

    def _key(self, path: tuple[str, ...]) -> Symbol | None:
        """A name under the header that declares it, unless the file fares otherwise than that header does."""
        old, new = self._dependency.old, self._dependency.new
        keys = [Symbol("c", scope, path) for scope in self._scopes]
        if not (had := [key for key in keys if old.state(key).is_present]):
            return None
        home = Symbol("c", header_name(old.state(had[0]).file), path)
        kept = [key for key in keys if new.state(key).kind != "absent"]
        if bool(kept) == (new.state(home).kind != "absent") and old.state(home).is_present:
            return home
        return next((key for key in had if not kept or key in kept), None)

    def _judge(self, place: int, word: str, key: Symbol, doubt: str | None) -> None:
        taken = {branch: self._is_taken(branch) for branch in self._source.context(place).branches}
        if False in taken.values():
            return
        pair, location = self._dependency.pair(key, key), self._source.location(place, place + len(word))
        self._uses.used.append((key, location))
        for change in differences(pair):
            if effect := self._effect(place, place + len(word), change, pair):
                guards = [printable(f"it is under {branch}") for branch in taken if not taken[branch]]
                why = guards[-1] if guards else doubt or effect.doubt or self._doubt(place)
                self._uses.hits.append(Hit(pair, change, self._source.file, Finding(location, why)))

    def _effect(self, start: int, end: int, change: InterfaceChange, pair: Pair) -> Effect | None:
        source, key = self._source, pair.key
        after = source.text[end : end + 100]
        effect: Effect | None = Effect("the function is not called here")
        if not change.is_parameter:
            effect = rules()[change.type].effect(Use("read"), change, pair)
        elif call := source.brackets.at.get(end + len(after) - len(after.lstrip())):
            did_fit, fits = (_takes(side, len(source.brackets.items(call))) for side in pair.signatures)
            effect = (
                Effect("the arguments may still fit its parameters" if fits else None) if did_fit else None
            )
        if not effect or change.type == "deprecated" or not key.path:
            return effect
        if defining := self._uses.defining(key):
            is_fallback = any(own.file in defining and key.name in own.tested for own in self._own)
            return None if is_fallback else Effect("your code defines this name too")
        if pair.old.kind == "tag" and not re.match(r"\s+\w", after):
            is_tag = source.before(start).endswith(("struct", "union", "enum")) or re.match(r"\s*[*&]", after)
            return Effect("a pointer to it may still compile") if is_tag else None
        may_be_hidden = pair.old.kind not in ("field", "tag")  # by a local variable
        namesakes = re.finditer(rf"\b{key.name}\b", source.text) if may_be_hidden else ()
        if any(source.is_own_name(match.start()) for match in namesakes):
            return Effect("your code defines this name too")
        stem, others = _stem(key.name), (i.path for i in self._unit.includes if not i.scope)
        is_shared = stem not in self._uses.stems or any(stem in re.split(r"[\W_]", path) for path in others)
        if is_shared and not key.path[1:] and not change.is_parameter:
            return Effect(effect.doubt or "another header may provide it")
        return effect

    def _is_taken(self, branch: Branch) -> bool | None:
        """Whether the new version compiles a branch, or None if that is not known."""
        if _IF_ALL.fullmatch(test := branch.test or "") and self._uses.unset & set(FEATURE.findall(test)):
            return False
        needs = [None if holds is None else not holds for holds in map(self._holds, branch.failed)]
        needs.append(self._holds(branch.test) if branch.test else True)
        return False if False in needs else all(needs) or None

    def _holds(self, test: str) -> bool | None:
        version = self._dependency.version
        if (asked := _IF_VERSION.fullmatch(test)) and version and self._key((asked[2],)):
            numbers = tuple(map(int, re.findall(r"\d+", asked[3])))
            return bool(_COMPARISONS[asked[1]]((*version.release, 0, 0)[: len(numbers)], numbers))
        key = self._key((asked[3],)) if (asked := _IF_DEFINED.fullmatch(test)) else None
        if asked and key and self._dependency.is_gone(key) and not self._uses.defining(key):
            return bool(asked[1] or asked[2])
        return {"#if 0": False, "#if 1": True}.get(test)

    def _doubt(self, place: int) -> str | None:
        """Why the compiler may never meet a place with the dependency's headers."""
        source = self._source
        if source.context(place).directive == "define":
            return "it is in a macro, which may not be used"
        lax = {"assert", *(name for own in self._own for name in own.lax_macros)}
        group = source.brackets.around(place)
        while group:
            if (callee := re.search(r"\b\w+$", source.before(group.marks[0]))) and callee[0] in lax:
                return f"`{callee[0]}` may leave it out"
            group = group.parent
        around = (self._uses.source(i.file).context(i.place).branches for i in self._unit.includes if i.scope)
        if not any(all(map(self._is_taken, branches)) for branches in around):
            return "the header is included only under a condition"
        return "your build compiles this file only under a condition" if source.is_optional else None


def _stem(name: str) -> str:
    return str(_STEM.findall(name)[0]).lower()


def _takes(parameters: tuple[Parameter, ...], count: int) -> bool:
    required = sum(p.default is None and p.type != "..." for p in parameters)
    return required <= count and (count <= len(parameters) or any(p.type == "..." for p in parameters))
