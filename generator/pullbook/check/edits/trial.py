"""Trying edits out. One is kept only if its findings are gone, none is new, and no other is hidden."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from typing import NamedTuple

from pullbook.check.accepted import accepted_lines
from pullbook.check.code.files import CodeFile, Spot
from pullbook.check.code.folders import UserCode
from pullbook.check.code.rewriting import original_line, rewritten
from pullbook.check.dependency import DependencyNames
from pullbook.check.edits.proposals import Proposal
from pullbook.check.errors import failures
from pullbook.check.hits import Hit
from pullbook.check.judge import Judge
from pullbook.check.ty.checker import Checker
from pullbook.check.ty.stage import Stage, scratch_folder
from pullbook.rules import parameter_removed, removed


class Mark(NamedTuple):
    """What is the same for a finding, or an error of ty's, in two checks."""

    line: int  # of the unedited file
    type: str
    name: str = ""

    @classmethod
    def of(cls, hit: Hit) -> "Mark":
        """That of a hit. A lost field is told as either of two types."""
        kind = removed.RULE.type if hit.change.type == parameter_removed.RULE.type else hit.change.type
        return cls(hit.finding.location.line, kind, hit.change.name)


class Bench(NamedTuple):
    """A check that is set up for a few files. Every method may raise CheckerError."""

    judge: Judge
    old: Checker
    new: Checker

    def hits(self, file: CodeFile) -> list[Hit]:
        """What is found on the lines that are not accepted."""
        accepted = accepted_lines(file)
        return [hit for hit in self.judge.file(file).hits if hit.finding.location.start not in accepted]

    def known_errors(self, file: CodeFile) -> set[Mark]:
        """The errors that no edit is to blame for. Those of arguments are what an edit should mend."""
        later = (mark for mark in _errors(file, self.new) if "argument" not in mark.type)
        return {*_errors(file, self.old), *later}


class Unedited(NamedTuple):
    """What is known of a file before its edits."""

    reported: set[Mark]
    seen: set[Mark]  # by a check of that file alone
    errors: set[Mark]


@contextmanager
def bench(dependency: DependencyNames, code: UserCode, files: Sequence[CodeFile]) -> Iterator[Bench]:
    """Set a check up."""
    with scratch_folder() as folder:
        stage = Stage(folder, dependency, code.roots)
        old, new = Checker(stage, "old", dependency.old), Checker(stage, "new", dependency.new)
        with closing(old), closing(new):
            old.expect(files)
            new.expect(files)
            yield Bench(Judge(code, dependency, old, new), old, new)


def tried(
    proposals: Mapping[CodeFile, list[Proposal]],
    unedited: Mapping[CodeFile, Unedited],
    dependency: DependencyNames,
    code: UserCode,
) -> dict[CodeFile, list[Proposal]]:
    """Those that pass. A file that loses some is tried again with the rest."""
    kept = dict(proposals)
    pending = [file for file, own in kept.items() if own]
    while pending:
        copies = {file: edited_copy(file, own) for file, own in kept.items() if own}
        edited = code.with_files(copies.values())
        names = DependencyNames(dependency.repo, dependency.old, dependency.new, dependency.version, edited)
        with bench(names, edited, [copies[file] for file in pending]) as check:
            faults = {file: _faults(copies[file], kept[file], unedited[file], check) for file in pending}
        for file, lines in faults.items():
            is_explained = all(any(each.covers(line) for each in kept[file]) for line in lines)
            kept[file] = [each for each in kept[file] if is_explained and not any(map(each.covers, lines))]
        pending = [file for file in pending if faults[file] and kept[file]]
    return kept


def edited_copy(file: CodeFile, proposals: Sequence[Proposal]) -> CodeFile:
    """A file as it would be. It may raise UnicodeError or OSError."""
    replacements = (each for proposal in proposals for each in proposal.replacements)
    return replace(file, edited=rewritten(file.read(), replacements))


def _faults(copy: CodeFile, proposals: Sequence[Proposal], before: Unedited, check: Bench) -> set[int]:
    """The lines at which an edited file is not what its edits promise."""
    replacements = [each for proposal in proposals for each in proposal.replacements]

    def original(mark: Mark) -> Mark:
        return mark._replace(line=original_line(mark.line, replacements))

    def is_edited(mark: Mark) -> bool:
        return any(proposal.covers(mark.line) for proposal in proposals)

    mended = {Mark.of(hit) for proposal in proposals for hit in proposal.hits}
    left = before.reported - mended
    found = {original(Mark.of(hit)) for hit in check.hits(copy) if hit.file is copy}
    new = found - left - (before.seen - mended)
    # A call that the old version refuses has no findings, so mending half of one would hide the rest.
    hidden = (left & before.seen | set(filter(is_edited, left | before.seen - mended))) - found
    errors = set(map(original, _errors(copy, check.new))) - before.errors
    failing = {mark.line for mark in errors if is_edited(mark) or mark.type == "unresolved-reference"}
    return {mark.line for mark in new | hidden} | (failing - {mark.line for mark in left})


def _errors(file: CodeFile, checker: Checker) -> Iterator[Mark]:
    top = Spot.top_of(file)
    return (Mark(top.at(operation.node).location.line, rule) for operation, rule in failures(top, checker))
