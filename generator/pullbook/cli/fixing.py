"""`--diff` and `--fix`, which `check` and `upgrade` share."""

import os
import re
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from difflib import diff_bytes, unified_diff
from io import BytesIO
from pathlib import Path
from typing import Any, NamedTuple

import click

from pullbook.cache.keys import digest_bytes
from pullbook.check.code.rewriting import clash, overlap, rewritten
from pullbook.cli.common import say, tell_user
from pullbook.model.edits import Replacement
from pullbook.model.interface import Finding
from pullbook.model.steps import Steps
from pullbook.problems import PullbookError, UsageError
from pullbook.support.files import rewrite
from pullbook.text.english import count, some

Findings = Mapping[str, Sequence[Finding]]  # for each package or repository

_NEEDS_QUOTES = re.compile(rb'[\x00-\x1f\x7f"\\]')
_WITH_OLD = {
    True: "The edited lines still work with the old version.",
    None: "The edited lines may not work with the old version, so move the pin too.",
    False: "Not all of the edited lines work with the old version, so move the pin too.",
}


class _Rewrite(NamedTuple):
    path: Path
    before: bytes
    after: bytes
    findings: list[Finding]  # that it mends


def edit_options(command: Callable[..., Any]) -> Any:
    """Give a command `--diff` and `--fix`."""
    diff = click.option("--diff", is_flag=True, help="Print the safe edits as a patch, and change nothing.")
    fix = click.option("--fix", is_flag=True, help="Make the safe edits, and report what is left.")
    return diff(fix(command))


def refuse_both(diff: bool, fix: bool) -> None:
    """One of the options promises to write nothing."""
    if diff and fix:
        raise UsageError("--diff and --fix exclude each other. Give one of them.")


def print_edits(findings: Findings, folders: Sequence[Path], is_whole: bool) -> None:
    """Print a patch for the folder that holds all of the code."""
    top, rewrites = Path(os.path.commonpath(folders)), list(_rewrites(findings))
    patch = b"".join(line for each in rewrites for line in _patch(each, top))
    if patch and sys.stdout.isatty():
        say(patch.decode(errors="replace").removesuffix("\n"))
    else:
        click.echo(patch, nl=False)
    mended = _tell(findings, rewrites, "the patch mends")
    left = [finding for own in findings.values() for finding in own if finding not in mended]
    if left:
        numbers = (
            f"{count(len(left), 'finding')}, {sum(finding.certain for finding in left):,} of them certain"
        )
        tell_user("notice", f"That leaves {numbers}. Run without --diff to see what to write.")
    if not is_whole:
        tell_user("warning", "Something was not checked. Run without --diff to see what.")


def make_edits(findings: Findings) -> bool:
    """Write the edited files, and say whether there were any."""
    written = []
    for each in _rewrites(findings):
        try:
            rewrite(each.path, each.after)
            written.append(each)
        except PullbookError as error:
            tell_user("warning", str(error))
    _tell(findings, written, "mended")
    return bool(written)


def steps_after(steps: Steps | None, target: str | None, before: Sequence[Finding]) -> Steps | None:
    """The steps of edited code, given its findings before. An edit may need more than a lower release has."""
    if steps and any(finding.edit and not finding.edit.works_with_old for finding in before):
        return Steps((), target if steps.newest_safe == target else None)
    return steps


def _rewrites(findings: Findings) -> Iterator[_Rewrite]:
    """Each file is read just before it is given, so that a late change is seen."""
    by_file = defaultdict(list)
    for finding in (finding for own in findings.values() for finding in own):
        if finding.edit:
            by_file[Path(finding.edit.path).resolve()].append((finding, finding.edit))
    for path, own in sorted(by_file.items()):
        name, mended = own[0][0].location.file, []
        replacements: set[Replacement] = set()
        try:
            data = path.read_bytes()
        except OSError as error:
            tell_user("warning", f"{name}: was skipped: {error.strerror}. Mend that, and run again.")
            continue
        if any(edit.digest != digest_bytes(data) for _, edit in own):
            tell_user("warning", f"{name}: was skipped, since it changed during the check. Run again.")
            continue
        for finding, edit in own:
            if overlap([*replacements, *edit.replacements]):
                tell_user("warning", f"{finding.location}: an edit was skipped, since it overlaps another.")
            elif clash(data, replacements, edit.replacements):
                cause = "another gave its import's new name to something else"
                tell_user("warning", f"{finding.location}: an edit was skipped, since {cause}. Run again.")
            else:
                replacements.update(edit.replacements)
                mended.append(finding)
        yield _Rewrite(path, data, rewritten(data, replacements), mended)


def _tell(findings: Findings, rewrites: Sequence[_Rewrite], verb: str) -> set[Finding]:
    """Say what is mended of each package, and give all of that."""
    mended = {finding for each in rewrites for finding in each.findings}
    for name, every in findings.items():
        if own := [finding for finding in every if finding in mended]:
            files = some(sorted({finding.location.file for finding in own}))
            verdicts = {finding.edit.works_with_old for finding in own if finding.edit}
            worst = next(verdict for verdict in (False, None, True) if verdict in verdicts)
            tell_user(
                "notice", f"{name}: {verb} {count(len(own), 'finding')}, in {files}. {_WITH_OLD[worst]}"
            )
    if not any(finding.edit for own in findings.values() for finding in own):
        tell_user("notice", "There is no safe edit to make.")
    return mended


def _patch(file: _Rewrite, top: Path) -> Iterator[bytes]:
    name = os.fsencode(Path(os.path.relpath(file.path, top)).as_posix())
    sides = BytesIO(file.before).readlines(), BytesIO(file.after).readlines()
    for line in diff_bytes(unified_diff, *sides, _label(b"a/" + name), _label(b"b/" + name)):
        yield line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n"


def _label(name: bytes) -> bytes:
    """A file's name as git writes it. Without the tab, `patch` would end it at a space."""
    if _NEEDS_QUOTES.search(name):
        return b'"%s"' % _NEEDS_QUOTES.sub(lambda found: b"\\%03o" % ord(found[0]), name)
    return name + b"\t" if b" " in name else name
