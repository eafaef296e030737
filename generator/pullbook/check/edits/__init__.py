"""The edits that mend findings: each is proposed from the unedited code, and is then tried out."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from pullbook.cache.keys import digest_bytes
from pullbook.check.accepted import accepted_lines
from pullbook.check.code.files import CodeFile
from pullbook.check.code.folders import UserCode
from pullbook.check.code.reach import CodeReach
from pullbook.check.code.rewriting import lines_in, overlap
from pullbook.check.code.syntax import word_of
from pullbook.check.dependency import DependencyNames
from pullbook.check.edits.moves import MovedNames
from pullbook.check.edits.options import of_flag, of_option
from pullbook.check.edits.proposals import Proposal, all_work, is_placed, proven_name
from pullbook.check.edits.proposer import Proposer, attempt_catching, is_redefined, spot_of
from pullbook.check.edits.rivals import is_set_by_string
from pullbook.check.edits.trial import Mark, Unedited, bench, edited_copy, tried
from pullbook.check.hits import Hit
from pullbook.check.ty.server import CheckerError
from pullbook.model.edits import Edit
from pullbook.model.interface import InterfaceChange
from pullbook.model.unchecked import Unchecked
from pullbook.progress import Progress
from pullbook.rules import argument_added, deprecated, keyword_only, position_changed

_NEED_NO_PROOF = {rule.RULE.type for rule in (argument_added, keyword_only, position_changed)}

_Line = tuple[InterfaceChange, CodeFile, int]  # a report has one finding for each


def with_edits(
    hits: dict[InterfaceChange, list[Hit]], dependency: DependencyNames, code: UserCode, progress: Progress
) -> tuple[dict[InterfaceChange, list[Hit]], list[Unchecked]]:
    """Give an edit to each finding that has a safe one, or say why none could be tried.

    The keys are the records, with their advice.
    """
    own = [
        [hit._replace(change=change) for hit in hits[change] if not hit.finding.package] for change in hits
    ]
    if not (candidates := [hit for alike in own for hit in _candidates(alike, dependency)]):
        return hits, []
    progress(f"Trying edits for {dependency.repo}", 0, None)
    proposals: defaultdict[CodeFile, list[Proposal]] = defaultdict(list)
    gaps = []
    digests = {file: _digest(file) for file in _by_file(candidates)}  # now, so that any later change shows
    if python := [hit for hit in candidates if hit.pair.key.sort == "python"]:
        reported = [hit for alike in own for hit in alike if hit.pair.key.sort == "python"]
        try:
            proposals |= _of_python(python, reported, dependency, code)
        except (CheckerError, RecursionError, OSError) as error:
            cause = error.strerror if isinstance(error, OSError) else error  # without any scratch path
            reason = (
                f"its edits for {dependency.repo} could not be tried: {cause}. Try again, or edit by hand."
            )
            gaps.append(Unchecked("code", "your code", reason, is_mishap=True))
    for file, alike in _by_file(hit for hit in candidates if hit.pair.key.sort != "python").items():
        proposals[file] = _sound(file, [*proposals[file], *_of_options(alike, dependency)])
    edits = dict(each for file in proposals for each in _edits(file, digests[file], proposals[file]))

    def mended(change: InterfaceChange, hit: Hit) -> Hit:
        edit = edits.get((change, hit.file, hit.finding.location.line))
        return hit._replace(finding=replace(hit.finding, edit=edit))

    return {change: [mended(change, hit) for hit in alike] for change, alike in hits.items()}, gaps


def _candidates(hits: Sequence[Hit], dependency: DependencyNames) -> list[Hit]:
    """Those of one change that may have an edit. Nothing here asks ty."""
    if not hits or not (proven_name(hits[0]) or hits[0].change.type in _NEED_NO_PROOF):
        return []
    change, sort = hits[0].change, hits[0].pair.key.sort
    if sort not in ("python", "option", "flag") or (sort != "flag" and any(map(is_redefined, hits))):
        return []
    if sort != "flag" and not change.is_parameter and is_set_by_string(change.name, dependency.users):
        return []

    def may_be_sure(hit: Hit) -> bool:
        if hit.finding.doubt in (None, change.doubt, deprecated.STILL_WORKS):
            return True
        return sort == "python" and bool((spot := spot_of(hit)) and attempt_catching(spot))

    return [hit for hit in hits if may_be_sure(hit) and not hit.finding.location.cell]


def _of_python(
    candidates: Sequence[Hit], reported: Sequence[Hit], dependency: DependencyNames, code: UserCode
) -> dict[CodeFile, list[Proposal]]:
    moves, hits, wanted = (
        MovedNames(candidates, dependency, code.graph),
        _by_file(reported),
        _by_file(candidates),
    )
    reach = CodeReach(code, dependency.users, set(), _words_of(moves.hits))
    files = [file for file in dependency.users if file in wanted or reach.leads(file)]
    marks = {file: set(map(Mark.of, own)) for file, own in hits.items()}
    proposals, unedited = {}, {}
    aliased = DependencyNames(dependency.repo, dependency.old, moves.revision, dependency.version, code)
    with bench(aliased, code, files) as check:
        seen = {file: check.hits(file) for file in files}
        for hit in (
            hit for own in seen.values() for hit in own if Mark.of(hit) not in marks.get(hit.file, ())
        ):
            moves.note_hidden(hit)
        proposer = Proposer(check, dependency, code)
        for file, own in wanted.items():
            found = {Mark.of(hit): hit for hit in seen[file] if hit.file is file}
            # A report leaves out what is harmless on a line that breaks.
            every = [*hits[file], *(hit for mark, hit in found.items() if mark not in marks[file])]
            proposals[file] = _sound(file, proposer.of_file(list(filter(moves.may_edit, own)), every))
            unedited[file] = Unedited(marks[file], set(found), check.known_errors(file))
    return tried(proposals, unedited, dependency, code)


def _words_of(hits: Iterable[Hit]) -> Iterator[tuple[CodeFile, str]]:
    """The words by which the code may know some names: their own, and any that their imports give."""
    for hit in hits:
        aliases = getattr(spot.node, "names", ()) if (spot := spot_of(hit)) else ()
        yield from ((hit.file, word) for word in (hit.change.name, *map(word_of, aliases)))


def _of_options(hits: Iterable[Hit], dependency: DependencyNames) -> Iterator[Proposal | None]:
    for hit in hits:
        if hit.pair.key.sort == "flag":
            yield of_flag(hit, dependency)
        elif (spot := spot_of(hit)) and is_placed(spot):
            yield of_option(hit, spot, dependency)


def _sound(file: CodeFile, proposals: Iterable[Proposal | None]) -> list[Proposal]:
    """Those that can be made together, touch no accepted line, and leave a file that parses."""
    kept: list[Proposal] = []
    accepted = {line for _, _, line in accepted_lines(file)}
    for proposal in filter(None, proposals):
        with suppress(UnicodeError, OSError):
            # What was parsed is not the file's own text if that has another Python's syntax.
            real = dict(enumerate((line.rstrip("\r\n") for line in lines_in(file.read())), 1))
            lines = {n for each in proposal.replacements for n in range(each.line, each.end_line + 1)}
            if lines & accepted or any(real.get(n) != file.lines[n - 1].decode() for n in lines):
                continue
            if not overlap(each for other in (*kept, proposal) for each in other.replacements):
                copy = edited_copy(file, [*kept, proposal])
                kept += [proposal] if not file.is_python or copy.syntax.module.body else []
    return kept


def _edits(file: CodeFile, digest: bytes, proposals: Iterable[Proposal]) -> Iterator[tuple[_Line, Edit]]:
    """Each line's edit. Proposals that mend the same change on one line become one."""
    groups: dict[frozenset[_Line], list[Proposal]] = {}
    for proposal in proposals:
        lines = frozenset((hit.change, file, hit.finding.location.line) for hit in proposal.hits)
        joined = [other for other in groups if other & lines]
        members = [proposal, *(each for other in joined for each in groups.pop(other))]
        groups[lines.union(*joined)] = members
    for lines, members in groups.items():
        replacements = tuple(sorted({each for member in members for each in member.replacements}))
        works_with_old = all_work([member.works_with_old for member in members])
        edit = Edit(str(file.path), digest, replacements, works_with_old)
        yield from ((line, edit) for line in lines)


def _digest(file: CodeFile) -> bytes:
    with suppress(OSError):
        return digest_bytes(file.read())
    return b""


def _by_file(hits: Iterable[Hit]) -> Mapping[CodeFile, list[Hit]]:
    found = defaultdict(list)
    for hit in hits:
        found[hit.file].append(hit)
    return found
