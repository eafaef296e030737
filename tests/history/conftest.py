import pytest

from tests.repositories import GitRepository


@pytest.fixture
def repo(tmp_path):
    """A repository with one commit on `main`, dated 2026-01-01."""
    repository = GitRepository(tmp_path / "app.git")
    repository.commit("Start")
    return repository
