"""One file's uses, set against the rules, the type checker's errors and their guards."""

import ast
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from pullbook.check.callbacks.offers import Offers
from pullbook.check.callbacks.refusals import Refusals
from pullbook.check.code.files import CodeFile, Spot
from pullbook.check.code.folders import UserCode
from pullbook.check.code.syntax import word_of
from pullbook.check.definitions import code_probe, export_probe
from pullbook.check.dependency import DependencyNames
from pullbook.check.errors import new_errors
from pullbook.check.guards.around import Guards, Threat
from pullbook.check.hits import Breakage, Hit
from pullbook.check.needs import Needs
from pullbook.check.submodules import Submodules
from pullbook.check.ty.checker import NONE, UNKNOWN_TYPES, Checker
from pullbook.check.uses.nodes import Nodes
from pullbook.check.uses.reference import CodeReference
from pullbook.check.values.choices import Choices
from pullbook.check.values.edits import Versions
from pullbook.check.values.results import Results
from pullbook.interface.layout import parents
from pullbook.model.interface import Finding
from pullbook.model.symbols import Symbol
from pullbook.model.uses import Use
from pullbook.rules import differences, rules
from pullbook.rules.binding import signatures_of
from pullbook.rules.code_changed import RULE as CODE_CHANGED
from pullbook.rules.rule import Difference, Pair

# Common nodes. No step looks for them, but only for what they hold or what holds them.
_INERT = (
    ast.Constant,
    ast.keyword,
    ast.Assign,
    ast.Expr,
    ast.If,
    ast.Compare,
    ast.operator,
    ast.cmpop,
    ast.arg,
)


class Judged(NamedTuple):
    """What one file does with the dependency."""

    references: list[CodeReference]
    hits: list[Hit]


class Judge:
    """Asks ty under both versions. Every method may raise CheckerError."""

    def __init__(self, code: UserCode, dependency: DependencyNames, old: Checker, new: Checker) -> None:
        self._dependency, self._old, self._new = dependency, old, new
        self._before, self._after = Nodes(old, dependency), Nodes(new, dependency)
        self.versions = versions = Versions(old.source, new.source)
        self._results, self._choices = Results(dependency, versions, old, new), Choices(dependency, versions)
        self._offers, self._refusals = Offers(dependency, old), Refusals(dependency, versions, old, new)
        self._submodules = Submodules(dependency)
        self.guards = Guards(old, dependency, code)
        self._differences = cache(differences)
        self._needs = Needs(dependency, versions, old, new)

    def may_find(self, file: CodeFile) -> bool:
        """Whether a file leads to the dependency, or has an attribute whose name alone may count."""
        if file in self._dependency.reach.files:
            return True
        return not file.words.isdisjoint(self._dependency.lost_members) or self._offers.may_be_in(file.text)

    def file(self, file: CodeFile) -> Judged:
        """Find a file's references, and the lines that break."""
        top, judged, settled = Spot.top_of(file), Judged([], []), set[ast.AST]()
        leading = self._dependency.reach.nodes(top)
        known, referring = self._dependency.referring.get(file), set[int]()
        for place, node in enumerate(top.syntax.nodes):
            if isinstance(node, _INERT) or not (node in leading or isinstance(node, ast.Attribute)):
                continue
            spot, may_refer = top.at(node), node in leading if known is None else place in known
            if references := self._before.at(spot) if may_refer else []:
                referring.add(place)
            later = self._after.at(spot) if references else []
            breakages = list(self._breakages(spot, references, later))
            for found in breakages:
                places = [found.spot, found.given_at or found.spot, found.spot]
                findings = self._guarded(places, Threat(found.failure, found.change.name), found.doubt)
                judged.hits.extend(Hit(found.pair, found.change, *each, found.probe) for each in findings)
                if found.failure in ("IndexError", "ValueError") and not references:
                    settled.add(spot.node)
            refusing = {found.spot.node for found in breakages if found.change.call}
            for reference in references or self._of_unknown_owner(spot):
                judged.references.append(reference)
                if reference.places[0].node in refusing:
                    # The project's call says more than that an override has the old parameters.
                    reference = reference._replace(use=reference.use._replace(parameters=None))
                if pair := self._pair(reference, later):
                    judged.hits.extend(self.hits(reference, pair))
                    if references and _is_settled(reference, pair):
                        settled.add(spot.node)
        self._dependency.referring[file] = referring
        may_differ = leading and self._old is not self._new
        errors = new_errors(top, self._old, self._new, settled) if may_differ else ()
        for spot, rule, failure, origin, doubt in errors:
            pair = self._dependency.pair(origin.old, origin.new)
            removals = self._differences(pair) if origin.change == "gone" else []
            error = Difference(new=rule, doubt=doubt, is_quiet=True)  # it says nothing of other users
            change = next(iter(removals), None) or pair.change(CODE_CHANGED.type, error)
            if self._dependency.owns(origin.old.qualified, file):
                findings = self._guarded([spot], Threat(failure, change.name), change.doubt)
                probe = (
                    export_probe(spot, self._dependency.old) if failure == "NameError" else code_probe(pair)
                )
                judged.hits.extend(
                    Hit(pair, change, *found, None if removals else probe) for found in findings
                )
        return judged

    def _breakages(
        self, spot: Spot, references: Sequence[CodeReference], later: Sequence[CodeReference]
    ) -> Iterator[Breakage]:
        """What breaks at a node for a reason that no name's state shows."""
        yield from self._results.at(spot)
        for offer in self._offers.at(spot, references):
            yield from self._refusals.of(offer)
        for reference in references:
            alike = (other.key for other in later if _is_alike(other, reference))
            yield from self._choices.of(reference, next(alike, reference.key))
            yield from self._submodules.of(reference)

    def _guarded(
        self, places: Sequence[Spot], threat: Threat, doubt: str | None
    ) -> Iterator[tuple[CodeFile, Finding]]:
        """The findings for a use, unless it does not run with the new version."""
        guards = [guard for spot in places if (guard := self.guards.of(spot, threat))]
        if not any(guard.is_sure for guard in guards):
            # The traceback of an argument that is handed on ends at the last of the code's own calls.
            for spot in (places[0], places[-1]):
                yield spot.file, Finding(spot.location, doubt or (guards[0].reason if guards else None))

    def _pair(self, reference: CodeReference, later: Sequence[CodeReference]) -> Pair | None:
        """What a reference meets in each version. None if no one name tells the difference."""
        old, new, key = self._dependency.old, self._dependency.new, reference.key
        alike = [other.key for other in later if _is_alike(other, reference)]
        if key in alike or not alike or self._is_only_wider(reference, alike):
            if not alike and self._is_cut_off(reference):
                return None
            return self._dependency.pair(key, key)
        # The class has moved, or the member now comes from another.
        home = new.home(alike[0])
        for name in (key, alike[0], *(key._replace(scope=s) for s in parents(key.scope))) if home else ():
            if old.home(name) == old.home(key) and new.home(name) == home:
                return self._dependency.pair(name, name)
        is_successor = home or key.path == alike[0].path or not new.state(key).under
        return (
            self._dependency.pair(key, alike[0]) if is_successor and self._dependency.is_gone(key) else None
        )

    def _is_only_wider(self, reference: CodeReference, alike: Sequence[Symbol]) -> bool:
        """Whether an object that is altered is now annotated with a base of its class."""
        new = self._dependency.new
        bases = new.lineage(reference.key) if reference.use.action == "alter" else []
        return any(new.home(key) == base for base in bases for key in alike)

    def _is_cut_off(self, reference: CodeReference) -> bool:
        """Whether the new version fails before the node, or leads it to the code's own definition."""
        spot = reference.places[-1]
        node = spot.node.func if isinstance(spot.node, ast.Call) else spot.node
        if reference.use.action != "read" and not isinstance(spot.node, ast.Call):
            return bool(self._dependency.new.state(reference.key).under)
        owner = reference.key.owner
        if self._dependency.is_gone(owner) and owner != reference.key:
            return True
        is_named = isinstance(node, ast.Attribute)
        return is_named and any(isinstance(each, Spot) for each in self._new.definitions(spot.at(node)))

    def hits(self, reference: CodeReference, pair: Pair) -> Iterator[Hit]:
        """What the rules and the guards make of one use."""
        given = reference.use.arguments
        if (
            given
            and not pair.old.wrappers
            and pair.signatures != ((), ())
            and signatures_of(pair)[0].refuses(given)
        ):
            return  # it was broken already
        for change in self._differences(pair):
            effect = rules()[change.type].effect(reference.use, change, pair)
            if effect and self._needs.holds(effect, change, pair, reference):
                doubt = effect.doubt or reference.doubt
                is_lacking = pair.new.kind == "absent" or reference.use.action == "assign"
                if not doubt and is_lacking and (heir := self._needs.heir_with(reference)):
                    doubt = f"the object may be a `{heir}`, which has it"
                failure = None if effect.is_silent else effect.error or reference.failure
                findings = self._guarded(reference.places, Threat(failure, change.name), doubt)
                yield from (Hit(pair, change, *found) for found in findings)

    def _of_unknown_owner(self, spot: Spot) -> Iterator[CodeReference]:
        """An attribute of who knows what, that is named like a member which the dependency lost."""
        match spot.node:
            case ast.Attribute(value, name, ast.Load()) if keys := self._dependency.lost_members.get(name):
                known = {*self._old.types(spot.at(value)), *self._old.definitions(spot)} - set(UNKNOWN_TYPES)
                own = rf"def {name}\b|\b{name}(?: = |: \w)"
                is_anothers = known - {NONE} or self._dependency.is_foreign(spot) or self._needs.code_has(own)
                if not (is_anothers or self.versions.new.matching(rf"\.{name}\b", name)):
                    doubt = "the type of its owner is not known, and only the name is the same"
                    for key in [k for k in keys if k.owner.name.lower() == word_of(value).lower()] or keys:
                        yield CodeReference(key, Use("read"), (spot,), "AttributeError", doubt)


def _is_alike(one: CodeReference, other: CodeReference) -> bool:
    """Whether two references of one node are the same use."""
    is_same_member = one.key.name == other.key.name or one.use.action != "read"
    is_same_place = one.places[-1].identity == other.places[-1].identity
    return one.use.action == other.use.action and is_same_place and is_same_member


def _is_settled(reference: CodeReference, pair: Pair) -> bool:
    """Whether the rules know all that ty does of a use, so that its errors there add nothing."""
    old, new = pair.old, pair.new
    if reference.use.action == "call":
        return old.parameters is not None and new.parameters is not None and old.takes_self == new.takes_self
    if reference.use.action in ("assign", "alter"):
        return bool(old.is_settable) and new.is_settable is False
    if reference.use.action != "read" or not old.is_present:
        return False
    # A name that stays may still be called wrongly, or be left out by `import *`.
    return not new.is_present or not (pair.key.name == "__call__" or reference.failure == "NameError")
