"""Edits of made code. A test says which new names are proven, and marks lines as a diff does."""

from dataclasses import replace
from pathlib import Path
from textwrap import dedent

import pytest

from pullbook.check import findings
from pullbook.check.code.rewriting import rewritten
from pullbook.check.edits import with_edits
from pullbook.model.advice import Advice, NewName


def proven(qualified, module=None, **more):
    """A module's name is given twice, and a member's with its module."""
    return NewName(qualified, module or qualified.rpartition(".")[0] or None, **{"proof": "alias"} | more)


def sides_of(diff):
    lines = dedent(diff).lstrip("\n").splitlines(keepends=True)
    if not any(line.startswith(("-", "+")) for line in lines):
        return "".join(lines), "".join(lines)
    return tuple("".join(line[2:] or "\n" for line in lines if line[0] != other) for other in "+-")


def findings_of(upgrade):
    return [finding for change in upgrade.report.changes for finding in change.findings]


def make_edits(upgrade):
    edits = {finding.edit for finding in findings_of(upgrade) if finding.edit}
    for path in {Path(edit.path) for edit in edits}:
        own = [each for edit in edits if Path(edit.path) == path for each in edit.replacements]
        path.write_bytes(rewritten(path.read_bytes(), own))


@pytest.fixture
def edited(found, tmp_path, monkeypatch):
    """Hold that some code has findings and is edited as marked, and give those findings."""

    def edited(before, after, diffs, names=None):
        def advised(hits, *rest):
            def record(change):
                name = (names or {}).get(change.qualified)
                return replace(change, advice=Advice(proven(name) if isinstance(name, str) else name))

            return with_edits({record(change): own for change, own in hits.items()}, *rest)

        monkeypatch.setattr(findings, "with_edits", advised)
        sides = {n: sides_of(d) for n, d in ({"app.py": diffs} if isinstance(diffs, str) else diffs).items()}
        upgrade = found(before, after, {name: text for name, (text, _) in sides.items()}, "2.0")
        make_edits(upgrade)
        for name, (_, text) in sides.items():
            assert (tmp_path / "code" / name).read_text("utf-8") == text
        assert findings_of(upgrade)
        return findings_of(upgrade)

    return edited
