"""Going through one file's findings, and proposing an edit for each that is sure enough."""

import ast
from collections import defaultdict
from collections.abc import Iterator, Sequence

from pullbook.check.code.files import Spot
from pullbook.check.code.folders import UserCode
from pullbook.check.dependency import DependencyNames
from pullbook.check.edits.calls import of_call
from pullbook.check.edits.imports import FromImports
from pullbook.check.edits.names import of_dotted, of_from_import
from pullbook.check.edits.overrides import of_override
from pullbook.check.edits.proposals import Proposal, is_placed
from pullbook.check.edits.rivals import own_methods
from pullbook.check.edits.trial import Bench
from pullbook.check.guards.around import Threat
from pullbook.check.hits import Hit
from pullbook.check.uses.nodes import Nodes
from pullbook.check.uses.reference import CodeReference
from pullbook.interface.python.syntax import Function
from pullbook.model.interface import InterfaceChange
from pullbook.rules import argument_added

_USES = ast.Import | ast.ImportFrom | ast.Attribute | ast.Name | ast.Call | Function


def spot_of(hit: Hit) -> Spot | None:
    """The import, the name, the call or the function that a hit is at."""
    top, location = Spot.top_of(hit.file), hit.finding.location
    nodes = (
        n for n in top.syntax.nodes if isinstance(n, _USES) and location.end_line in (n.lineno, n.end_lineno)
    )
    return next((spot for spot in map(top.at, nodes) if spot.location == location), None)


def is_redefined(hit: Hit) -> bool:
    """Whether the code may set or override a lost name there, which a use of the new one would pass by."""
    node = spot.node if (spot := spot_of(hit)) else None
    is_loaded = isinstance(getattr(node, "ctx", None), ast.Load)
    is_read = is_loaded or isinstance(node, ast.Import | ast.ImportFrom | ast.Call)
    return not is_read and not hit.change.is_parameter


def attempt_catching(spot: Spot) -> Spot | None:
    """The `try` of which a node names an error to catch."""
    handlers = (outer for outer, part, _ in spot.syntax.ancestry(spot.node) if part == "type")
    return next((spot.at(spot.syntax.parents[each]) for each in handlers), None)


class Proposer:
    """Reads the unedited code under the old version. Every method may raise CheckerError."""

    def __init__(self, check: Bench, dependency: DependencyNames, code: UserCode) -> None:
        self._guards, self._nodes = check.judge.guards, Nodes(check.old, dependency)
        self._dependency, self._code = dependency, code

    def of_file(self, candidates: Sequence[Hit], hits: Sequence[Hit]) -> Iterator[Proposal | None]:
        """The edits for some of a file's hits."""
        imports = FromImports(self._code.graph)
        dotted: defaultdict[InterfaceChange, list[tuple[Hit, Spot]]] = defaultdict(list)
        for location, first in sorted({hit.finding.location: hit for hit in candidates}.items()):
            if not (spot := spot_of(first)) or not is_placed(spot):
                continue
            here, references = [hit for hit in hits if hit.finding.location == location], self._at(spot)
            usable = [hit for hit in here if hit in candidates and self._is_sure(hit, spot, references)]
            calls = [each for each in references if each.use.action == "call"]
            match spot.node, calls:
                case ast.ImportFrom(), _:
                    yield of_from_import(spot, here, usable, imports, self._dependency)
                case ast.Import() | ast.Attribute(), _:
                    for hit in (hit for hit in usable if not hit.change.is_parameter):
                        if len(hit.pair.key.path) < 2 or not any(own_methods(spot, self._code)):
                            dotted[hit.change].append((hit, spot))
                case ast.Call(), [call] if usable and call.use.arguments and len(call.places) == 1:
                    pairs = (hit.pair for hit in usable if hit.change.is_parameter)
                    pair = next(pairs, self._dependency.pair(call.key, call.key))
                    yield of_call(spot, call.use.arguments, pair, here, usable, self._code)
                case ast.FunctionDef() | ast.AsyncFunctionDef(), _:
                    added = [hit for hit in usable if hit.change.type == argument_added.RULE.type]
                    if added and any(each.use.action == "override" for each in references):
                        yield of_override(spot, hits, added)
        for uses in dotted.values():
            yield from of_dotted(uses, self._dependency)

    def _at(self, spot: Spot) -> list[CodeReference]:
        """A node's references. That of an override is found from its class."""
        owner = spot.syntax.parents[spot.node] if isinstance(spot.node, Function) else spot.node
        return [each for each in self._nodes.at(spot.at(owner)) if each.places[0].node is spot.node]

    def _is_sure(self, hit: Hit, spot: Spot, references: Sequence[CodeReference]) -> bool:
        """A finding tells only its first doubt, which may stand before a guard or an unsure owner."""
        if hit.finding.certain:
            return True
        attempt = attempt_catching(spot)  # which is no fallback, but may itself be guarded
        guards = (
            self._guards.of(attempt or spot, Threat(each.failure, hit.change.name)) for each in references
        )
        return bool(references) and not any(each.doubt for each in references) and not any(guards)
