"""What differs between the texts of two versions, and which commits took something out of them."""

import ast
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property

from pullbook.check.definitions import binders_of, parsed
from pullbook.check.hits import Probe
from pullbook.check.source import DependencySource, Place
from pullbook.interface.python.syntax import text_of

_SPELLED = re.compile(r"""["']([\w.:+/ -]+)(?=["'])|\b(\w+)=""")  # `"cone"`, `cone=`


class Versions:
    """The source of both ends of an upgrade."""

    def __init__(self, old: DependencySource, new: DependencySource) -> None:
        self.old, self.new = old, new

    @cached_property
    def edited(self) -> set[str]:
        """The old version's modules that the new one has otherwise, or lacks."""
        before, after = self.old.revision.layout, self.new.revision.layout
        return {name for name in before.shipped if before.modules[name] != after.modules.get(name)}

    @cached_property
    def dropped(self) -> dict[str, list[str]]:
        """The strings in the lines that are gone, each with its modules. It quickly rules the rest out."""
        found = defaultdict(list)
        for module in sorted(self.edited):
            before, after = (Counter(side.text(module).split("\n")) for side in (self.old, self.new))
            for word in set(map("".join, _SPELLED.findall("\n".join(before - after)))):
                found[word].append(module)
        return dict(found)

    def probe(
        self, places: Iterable[Place], is_made: Callable[[list[ast.AST], list[ast.AST]], bool]
    ) -> Probe:
        """Tells commits by the nodes of the definitions that hold some places, before and after."""
        homes = {place.home for place in places}
        modules = (side.revision.layout.modules.get(home.scope) for home in homes for side in self._sides)

        def nodes(texts: Sequence[str]) -> list[ast.AST]:
            return [node for text in texts for node in _nodes_in(text, {home.path for home in homes})]

        files = frozenset(file for file, _ in filter(None, modules))
        return Probe(files, lambda before, after: is_made(nodes(before), nodes(after)))

    def string_probe(self, places: Iterable[Place], text: str) -> Probe:
        """Tells the commits that took a string out of those definitions, and did not merely move it."""

        def count(nodes: Iterable[ast.AST]) -> int:
            return list(map(spelled, nodes)).count(text)

        def in_all(texts: Sequence[str]) -> int:
            return sum(len(re.findall(rf"(?<!\w){re.escape(text)}(?!\w)", each)) for each in texts)

        files, is_made = self.probe(places, lambda before, after: count(before) > count(after))
        return Probe(files, lambda before, after: in_all(before) > in_all(after) and is_made(before, after))

    @property
    def _sides(self) -> tuple[DependencySource, DependencySource]:
        return self.old, self.new


def spelled(node: ast.AST) -> str | None:
    """The string that a node is, or the name of a keyword, as in `dict(cone=1)`."""
    return node.arg if isinstance(node, ast.keyword) else text_of(node)


def _nodes_in(text: str, paths: Iterable[tuple[str, ...]]) -> Iterator[ast.AST]:
    syntax = parsed(text)
    for binder in (binder for path in paths for binder in binders_of(syntax, path)):
        yield from ast.walk(binder if isinstance(binder, ast.stmt) else syntax.parents[binder])
