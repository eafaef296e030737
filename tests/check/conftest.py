import pytest

from tests.check.editing import edited
from tests.check.support import checked, lines_of, write_marked
from tests.interface.conftest import Project

__all__ = ["edited"]


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "kiln")


@pytest.fixture
def found(project, tmp_path):
    """Check some code against an edit of `kiln/__init__.py`, or of the files that are given."""

    def found(before, after, files, version=None):
        sides = ({"kiln/__init__.py": side} if isinstance(side, str) else side for side in (before, after))
        old, new = map(project.commit, sides)
        write_marked(tmp_path / "code", files)
        return checked(project, old, new, tmp_path / "code", version)

    return found


@pytest.fixture
def upgrade(found, tmp_path):
    """Hold that just the marked lines are reported, and give the changes that they meet."""

    def upgrade(before, after, files, version=None):
        result = found(before, after, files, version)
        assert (lines_of(result), result.unchecked) == (write_marked(tmp_path / "code", files), ())
        return {f"{c.type} {c.qualified}": c for c in result.report.changes if c.findings}

    return upgrade


@pytest.fixture
def harmless(found):
    """Hold that no line is certain, for code where silence and a doubt are both right."""

    def harmless(before, after, files):
        result = found(before, after, files, "2.0")
        assert ([line for line in lines_of(result) if line[2]], result.unchecked) == ([], ())

    return harmless
