import pytest

from tests.check.support import checked, lines_of, write_marked
from tests.interface.conftest import Project


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "kiln")


@pytest.fixture
def upgrade(project, tmp_path):
    """Check some marked code against an edit of `kiln/__init__.py`, and give the changes that it meets."""

    def upgrade(before, after, files, version=None):
        sides = ({"kiln/__init__.py": side} if isinstance(side, str) else side for side in (before, after))
        old, new = map(project.commit, sides)
        expected = write_marked(tmp_path / "code", files)
        found = checked(project, old, new, tmp_path / "code", version)
        assert (lines_of(found), found.unchecked) == (expected, ())
        return {f"{c.type} {c.qualified}": c for c in found.report.changes if c.findings}

    return upgrade
