"""Going through the user's files, one at a time, and keeping only what is found."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from functools import cache
from itertools import accumulate, groupby
from typing import NamedTuple

from pullbook.check.c.uses import CUses
from pullbook.check.code.files import CodeFile, Spot
from pullbook.check.code.folders import UserCode
from pullbook.check.dependency import DependencyNames
from pullbook.check.guards.around import Threat
from pullbook.check.hits import Hit
from pullbook.check.judge import Judge
from pullbook.check.patches.trial import PatchTrial
from pullbook.check.ty.checker import Checker
from pullbook.check.ty.server import CheckerError
from pullbook.check.ty.stage import Stage, scratch_folder
from pullbook.check.unread import HiddenUses, unread_code
from pullbook.check.uses.flags import FlagUses
from pullbook.check.uses.options import OptionUses
from pullbook.check.values.flags import lost_choices
from pullbook.interface.project import Interface
from pullbook.model.interface import CodeRead, Conflict, Finding, Location
from pullbook.model.symbols import Symbol
from pullbook.model.unchecked import Unchecked
from pullbook.model.uses import Use
from pullbook.progress import Progress
from pullbook.rules import choice_removed, differences, rules
from pullbook.rules.rule import Difference

_MOST_FAILURES = 3  # of the type checker, after which it is not started again
_MOST_OPEN = 3_000_000  # bytes of the user's code. ty forgets nothing, so it is then started again.


class Sighting(NamedTuple):
    """A reference without its syntax, which would keep its file in memory."""

    key: Symbol
    use: Use
    failure: str
    places: tuple[tuple[CodeFile, Location], ...]
    reader: str | None  # the file whose search alone finds it, if there is one


class Searched(NamedTuple):
    """What some code does with a dependency. No change has its commits yet."""

    hits: list[Hit]
    used: set[Symbol]
    read: CodeRead
    unchecked: tuple[Unchecked, ...]
    conflicts: tuple[Conflict, ...] = ()
    sightings: Sequence[Sighting] = ()
    readers: Mapping[Location, str] = {}  # of the hits in Python, as a sighting's


def searched(
    interface: Interface,
    dependency: DependencyNames,
    code: UserCode,
    progress: Progress,
    only: Collection[str] | None = None,
) -> Searched:
    """Search the Python, the C, the scripts and the patches, or `only` some Python files by their names."""
    with scratch_folder() as folder:
        stage = Stage(folder, dependency, code.roots)
        old, new = Checker(stage, "old", dependency.old), Checker(stage, "new", dependency.new)
        with closing(old), closing(new):
            search = Search(code, dependency, old, new)
            search.read_python(progress, only)
            if only is not None:
                return search.result(CodeRead(len(only), search.uses, search.uses > 0))
            flags = FlagUses(dependency)
            search.read_c(c_uses := CUses(code, dependency))
            if is_mentioned := search.uses > 0 or flags.is_launched():
                search.read_flags(flags)
                search.read_options()
                search.read_choices(flags)
    patches = PatchTrial(dependency, interface, [f for f in code.patches if dependency.is_users(f.path)])
    files = sum(not file.failure for file in (*dependency.users, *c_uses.units, *patches.tried))
    read = CodeRead(files, search.uses + sum(patches.tried.values()), is_mentioned or bool(patches.tried))
    return search.result(
        read, patches.hits, [*patches.unchecked, *unread_code(code, dependency, c_uses.units)]
    )


class Search:
    """The uses of one dependency in the code. A file on which the type checker fails is not checked."""

    def __init__(self, code: UserCode, dependency: DependencyNames, old: Checker, new: Checker) -> None:
        self._code, self._dependency, self._checkers = code, dependency, (old, new)
        self._judge = Judge(code, dependency, old, new)
        self._hits: list[Hit] = []
        # The files that set each name, with whether they do so on import, and on an instance
        self._setters: defaultdict[Symbol, set[tuple[CodeFile, bool, bool]]] = defaultdict(set)
        self._sightings: list[Sighting] = []
        self._readers: dict[Location, str] = {}
        self._failures = 0
        self.uses = 0  # counted by the line
        self.used: set[Symbol] = set()
        self.hidden = HiddenUses(dependency)
        self.unchecked: list[Unchecked] = []

    def read_python(self, progress: Progress, only: Collection[str] | None = None) -> None:
        """Search the Python files that name the dependency, and those that may import one of them."""
        python, names = [f for f in self._dependency.users if f.is_python], self._dependency.old.top_names
        reached = self._code.graph.reaching(f for f in python if any(name in f.text for name in names))
        asked = (file for file in python if only is None or file.name in only)
        files = [file for file in asked if file in reached and self._judge.may_find(file)]
        for done, file in enumerate(self._in_batches(files)):
            if self._failures >= _MOST_FAILURES:
                reason = f"ty kept failing, so {len(files) - done:,} more of its files were not searched."
                self.unchecked.append(Unchecked("code", "your code", reason, is_mishap=True))
                return
            with self._asking_about(file):
                self._read(file)
            progress(f"Checking your code against {self._dependency.repo}", done + 1, len(files))

    def _in_batches(self, files: Sequence[CodeFile]) -> Iterator[CodeFile]:
        sizes = accumulate(len(file.text) for file in files)
        for _, group in groupby(zip(sizes, files, strict=True), key=lambda item: item[0] // _MOST_OPEN):
            batch = [file for _, file in group]
            for checker in self._checkers:
                checker.expect(batch)
            yield from batch

    def read_c(self, uses: CUses) -> None:
        """Keep what was found in the files that get the dependency's headers."""
        self._hits += uses.hits
        self._count(uses.used)

    def read_flags(self, flags: FlagUses) -> None:
        """Search every file for the dependency's flags and variables."""
        self._count(flags.used())
        pairs = (self._dependency.pair(key, key) for key in flags.mentioned)
        for pair, change in ((each, found) for each in pairs for found in differences(each)):
            if not (effect := rules()[change.type].effect(Use("pass"), change, pair)):
                continue
            for file, location, spot, doubt in flags.of(pair.key):
                self._add_flag(Hit(pair, change, file, Finding(location, doubt or effect.doubt)), spot)

    def read_choices(self, flags: FlagUses) -> None:
        """Search every file for values that the dependency's flags no longer have."""
        for file in self._dependency.users:
            for line, key, value, probe in lost_choices(file, flags.keys, self._judge.versions):
                pair = self._dependency.pair(key, key)
                change = pair.change(choice_removed.RULE.type, Difference(value, doubt=choice_removed.DOUBT))
                for other, location, spot, doubt in flags.of(key):
                    if other is file and location.line == line:
                        finding = Finding(location, doubt or change.doubt)
                        self._add_flag(Hit(pair, change, file, finding, probe), spot)

    def read_options(self) -> None:
        """Search the Python files for the parsed options that the new version may lack."""
        options = OptionUses(self._code, self._dependency, self._checkers[0])
        for file in options.files:
            with self._asking_about(file):
                references = list(options.in_file(file))
                self._count((reference.key, reference.places[0].location) for reference in references)
                for reference in references:
                    self._hits += self._judge.hits(
                        reference, self._dependency.pair(reference.key, reference.key)
                    )

    def result(self, read: CodeRead, hits: Iterable[Hit] = (), gaps: Iterable[Unchecked] = ()) -> Searched:
        """All that was found, with what was found in other ways."""
        unchecked = tuple(sorted({*self.unchecked, *self.hidden.unchecked(), *gaps}))
        return Searched([*self.hits(), *hits], self.used, read, unchecked, (), self._sightings, self._readers)

    def hits(self) -> Iterator[Hit]:
        """All that was found. A name that the code sets itself, on the way to its use, may not break."""
        may_load = cache(self._code.graph.may_load)
        broken = {hit.finding.location.start for hit in self._hits if hit.finding.certain}
        for hit in self._hits:
            if rules()[hit.change.type].is_harmless and hit.finding.location.start in broken:
                continue  # it would say that the line still works
            setters = (
                self._setters.get(hit.pair.key, ()) if hit.finding.certain and not hit.change.call else ()
            )
            if any(
                file is hit.file or (on_import and may_load(file, hit.file))
                for file, on_import, is_on_instance in setters
                if not (is_on_instance and hit.pair.new.is_settable is False)  # which then fails itself
            ):
                yield hit._replace(finding=Finding(hit.finding.location, "your code also sets this name"))
            else:
                yield hit

    def _add_flag(self, hit: Hit, spot: Spot | None) -> None:
        with self._asking_about(hit.file):
            if not (guard := spot and self._judge.guards.of(spot, Threat(None, hit.pair.key.name))):
                self._hits.append(hit)
            elif not guard.is_sure:
                self._hits.append(hit._replace(finding=Finding(hit.finding.location, guard.reason)))

    def _read(self, file: CodeFile) -> None:
        references, hits = self._judge.file(file)
        self._hits += dict.fromkeys(hits)
        self._count((reference.key, reference.places[0].location) for reference in references)
        self._readers |= {hit.finding.location: file.name for hit in hits}
        assigned = {each.places[0].node for each in references if each.use.action == "assign"}
        for key, use, spots, failure, _ in references:
            places = tuple((spot.file, spot.location) for spot in spots)
            self._sightings.append(Sighting(key, use, failure, places, file.name))
            if use.action == "set":
                on_import = not spots[0].syntax.scopes_of(spots[0].node)
                self._setters[key].add((file, on_import, spots[0].node in assigned))

    def _count(self, used: Iterable[tuple[Symbol, Location]]) -> None:
        lines = set()
        for key, location in used:
            lines.add(location.start)
            self.used.add(key)
            self.hidden.note(key, location)
        self.uses += len(lines)

    @contextmanager
    def _asking_about(self, file: CodeFile) -> Iterator[None]:
        try:
            yield
        except RecursionError:
            file.failure = "it is nested too deeply"
        except CheckerError as error:
            self._failures += 1
            reason = f"{error}. Try again, or check it by hand."
            self.unchecked.append(Unchecked("code", file.name, reason, is_mishap=True))
            for checker in self._checkers:
                checker.close()
        for checker in self._checkers:
            checker.next_file()
