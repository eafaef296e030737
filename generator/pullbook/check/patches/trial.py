"""The hunks of the user's patches that apply to the old version of a dependency, and not to the new one."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache, cached_property, reduce
from itertools import product

from pullbook.check.code.files import CodeFile
from pullbook.check.dependency import DependencyNames
from pullbook.check.hits import Hit, Probe
from pullbook.check.patches.hunks import Hunk, Placing, hunks_in, patch_text, placing_of
from pullbook.history.git.apply import PatchTarget, merged, patch_target
from pullbook.history.git.clone import GitError
from pullbook.history.git.objects import MissingObjectError
from pullbook.interface.project import Interface
from pullbook.model.interface import Finding, Location
from pullbook.model.symbols import ABSENT, Listed, Symbol, SymbolState
from pullbook.model.unchecked import Unchecked
from pullbook.rules.patch_conflicts import RULE as CONFLICTS
from pullbook.rules.patch_upstream import RULE as UPSTREAM
from pullbook.rules.rule import Difference, Pair

_FUZZ = ("-C1", "--unidiff-zero")  # about what the program `patch` allows
_GIT_APPLY = re.compile(r"\bgit\b.* (?:apply|am)\b")
# `git apply --3way`, `git am -3`, `git apply || true`, `patch -p1`
_LENIENT = re.compile(r"--3way|\b(?:apply|am)\b.* (?:-[3CR]|--re|\|\|)|(?<![\w.])patch +[-<]")

_Base = tuple[tuple[Hunk, str], ...]  # the hunks of a series that a patch builds on, each with its file


class PatchTrial:
    """Tries patches on both versions. One that the old version refuses is another project's, or is stale."""

    def __init__(
        self, dependency: DependencyNames, interface: Interface, patches: Sequence[CodeFile]
    ) -> None:
        self._dependency, self._interface, self._clone = dependency, interface, interface.clone
        self.hits: list[Hit] = []
        self.tried: dict[CodeFile, int] = {}  # each patch of the dependency, with its number of hunks
        self.unchecked: list[Unchecked] = []
        self._hunks = {file: list(hunks_in(_text_of(file))) for file in patches}
        for file in patches:
            try:
                self._try(file)
            except (GitError, MissingObjectError):
                reason = f"the clone of {dependency.repo} lacks a file that it patches. Run `pullbook sync`."
                self.unchecked.append(Unchecked("code", file.name, reason, is_mishap=True))

    def _try(self, file: CodeFile) -> None:
        old, new, hunks = self._dependency.old, self._dependency.new, self._hunks[file]
        series = [each for each in self._hunks if each.path.parent == file.path.parent]
        earlier = [hunk for each in series[: series.index(file)] for hunk in self._hunks[each]]
        beside = [hunk for each in series if each is not file for hunk in self._hunks[each]]
        if not (placing := placing_of(hunks, beside, old)):
            return
        placed, *others = ([(h, placing.path_of(h, old)) for h in each] for each in (hunks, earlier, beside))
        paths = {path for _, path in placed}
        for side, path in product((old, new), paths):
            side.text_at(path)  # a clone that is filled as it is read then has the file for git
        bases = dict.fromkeys(tuple(each for each in base if each[1] in paths) for base in ([], *others))
        whole = _text_of(file).encode(errors="surrogateescape")
        if (base := self._base_of(whole, placing, bases)) is None:
            return
        with patch_target(self._clone, old.commit) as before, patch_target(self._clone, new.commit) as after:
            _apply(base, before, after)
            self.tried[file] = len(hunks)
            if _is_kept(before, after, whole, *placing.options):
                return
            failing = [(h, path) for h, path in placed if _is_kept(before, after, h.patch(path)) is False]
            edits = [texts for _, texts in self._interface.edits(old.commit, new.commit, paths)]
            for hunk, path in failing:
                versions = [texts[path][1] for texts in edits if path in texts]
                self.hits.append(self._hit(file, hunk, path, base, after, versions))
        if not failing:
            reason = f"git refuses it for the new {self._dependency.repo}, though no one hunk is at fault."
            self.unchecked.append(Unchecked("code", file.name, f"{reason} Apply it by hand."))

    def _base_of(self, patch: bytes, placing: Placing, bases: Iterable[_Base]) -> _Base | None:
        """The first base on which the old version takes a patch, without fuzz if it can."""
        for fuzz, base in product(((), _FUZZ), bases):
            with patch_target(self._clone, self._dependency.old.commit) as target:
                _apply(base, target)
                if target.takes(patch, *placing.options, *fuzz):
                    return base
        return None

    def _hit(
        self, file: CodeFile, hunk: Hunk, path: str, base: _Base, after: PatchTarget, versions: Sequence[str]
    ) -> Hit:
        """`versions` has each text that the file had on the way to the new version."""
        plain, latest = (side.text_at(path) or "" for side in (self._dependency.old, self._dependency.new))
        was = reduce(lambda text, each: each.applied(text), (h for h, at in base if at == path), plain)
        with_base = cache(lambda text: text if was == plain else merged(plain, text, was) or text)
        now, patched = with_base(latest), hunk.applied(was)
        merge = cache(lambda text: merged(was, text, patched))
        # Merging it would add nothing, or the project took it and has edited those lines since.
        was_taken = hunk.text("+") not in was and any(hunk.text("+") in text for text in versions)
        if patched != was and (merge(now) == now or (was_taken and now and merge(now) is None)):
            rule, probe = UPSTREAM, _first_to(path, lambda text: merge(with_base(text)) == with_base(text))
        else:  # a file that is gone is put down to the commit that removed it
            rule = CONFLICTS
            probe = _first_to(path, lambda text: not (hunk.fits(with_base(text)) if now else text))
        may_pass = merge(now) is not None or (hunk.start and after.takes(hunk.patch(path), *_FUZZ))
        doubt = (
            "`git apply` refuses it, but `--3way` or fuzz may not"
            if may_pass and not self._is_strict
            else None
        )
        # Each hunk is a pair of its own, since each has its own commits.
        state = SymbolState("hunk", path, default=hunk.text("-") + hunk.text("+"))
        pair = Pair(Symbol("file", "", (path,)), Listed(), state, ABSENT)
        end = hunk.line + len(hunk.lines) - 1, len(hunk.lines[-1]) + 1
        finding = Finding(Location(file.name, None, hunk.line, 1, *end), doubt)
        return Hit(pair, pair.change(rule.type, Difference()), file, finding, probe)

    @cached_property
    def _is_strict(self) -> bool:
        """Whether the code is seen to apply its patches with plain git, and in no other way."""
        files = self._dependency.users
        return any(_GIT_APPLY.search(f.text) for f in files) and not any(
            _LENIENT.search(f.text) for f in files
        )


def _text_of(file: CodeFile) -> str:
    return patch_text(file.path.read_bytes())


def _apply(base: _Base, before: PatchTarget, after: PatchTarget | None = None) -> None:
    """Apply the hunks that the old version takes. With more fuzz, one that is upstream might go in twice."""
    for hunk, path in base:
        fuzz = () if before.takes(hunk.patch(path)) else _FUZZ
        if before.apply(hunk.patch(path), *fuzz) and after:
            after.apply(hunk.patch(path), *fuzz)


def _is_kept(before: PatchTarget, after: PatchTarget, patch: bytes, *options: str) -> bool | None:
    """Whether the new version takes a patch as readily as the old one does. None if that refuses it."""
    for attempt in (options, (*options, *_FUZZ)):
        if before.takes(patch, *attempt):
            return after.takes(patch, *attempt)
    return None


def _first_to(path: str, holds: Callable[[str], bool]) -> Probe:
    """Tells the commits that made something true of a file."""
    return Probe(frozenset([path]), lambda before, after: holds(after[0]) and not holds(before[0]))
