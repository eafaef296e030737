"""The hunks of the user's patches that apply to the old version of a dependency, and not to the new one."""

import re
from collections.abc import Callable, Sequence
from functools import cache, cached_property

from pullbook.check.code.files import CodeFile
from pullbook.check.dependency import DependencyNames
from pullbook.check.hits import Hit, Probe
from pullbook.check.patches.hunks import Hunk, hunks_in, patch_text, placing_of
from pullbook.history.git.apply import PatchTarget, merged, patch_target
from pullbook.history.git.clone import Clone, GitError
from pullbook.history.git.objects import MissingObjectError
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


class PatchTrial:
    """Tries patches on both versions. One that the old version refuses is another project's, or is stale."""

    def __init__(self, dependency: DependencyNames, clone: Clone, patches: Sequence[CodeFile]) -> None:
        self._dependency, self._clone = dependency, clone
        self.hits: list[Hit] = []
        self.tried: dict[CodeFile, int] = {}  # each patch of the dependency, with its number of hunks
        self.unchecked: list[Unchecked] = []
        for file in patches:
            try:
                self._try(file)
            except (GitError, MissingObjectError):
                reason = f"the clone of {dependency.repo} lacks a file that it patches. Run `pullbook sync`."
                self.unchecked.append(Unchecked("code", file.name, reason))

    def _try(self, file: CodeFile) -> None:
        old, new = self._dependency.old, self._dependency.new
        text = patch_text(file.path.read_bytes())
        hunks, whole = list(hunks_in(text)), text.encode(errors="surrogateescape")
        if not (placing := placing_of(hunks, old)):
            return
        with patch_target(self._clone, old.commit) as before, patch_target(self._clone, new.commit) as after:
            if (is_kept := _is_kept(before, after, whole, *placing.options)) is None:
                return
            self.tried[file] = len(hunks)
            placed = [] if is_kept else [(hunk, placing.path_of(hunk, old)) for hunk in hunks]
            failing = [
                (hunk, path) for hunk, path in placed if _is_kept(before, after, hunk.patch(path)) is False
            ]
            self.hits += (self._hit(file, hunk, path, after) for hunk, path in failing)
        if not is_kept and not failing:
            reason = f"git refuses it for the new {self._dependency.repo}, though no one hunk is at fault."
            self.unchecked.append(Unchecked("code", file.name, f"{reason} Apply it by hand."))

    def _hit(self, file: CodeFile, hunk: Hunk, path: str, after: PatchTarget) -> Hit:
        was, now = (side.text_at(path) or "" for side in (self._dependency.old, self._dependency.new))
        patched = was.replace(hunk.text("-"), hunk.text("+"), 1)
        merge = cache(lambda text: merged(was, text, patched))
        if patched != was and merge(now) == now:  # merging it would add nothing
            rule, probe = UPSTREAM, _first_to(path, lambda text: merge(text) == text)
        else:  # a file that is gone is put down to the commit that removed it
            rule, probe = CONFLICTS, _first_to(path, lambda text: not (hunk.fits(text) if now else text))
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


def _is_kept(before: PatchTarget, after: PatchTarget, patch: bytes, *options: str) -> bool | None:
    """Whether the new version takes a patch as readily as the old one does. None if that refuses it."""
    for attempt in (options, (*options, *_FUZZ)):
        if before.takes(patch, *attempt):
            return after.takes(patch, *attempt)
    return None


def _first_to(path: str, holds: Callable[[str], bool]) -> Probe:
    """Tells the commits that made something true of a file."""
    return Probe(frozenset([path]), lambda before, after: holds(after[0]) and not holds(before[0]))
