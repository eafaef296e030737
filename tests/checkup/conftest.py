import pytest

from tests.checkup.support import App, Kiln
from tests.remote.conftest import elsewhere, github, token

__all__ = ["elsewhere", "github", "token"]


@pytest.fixture
def app(tmp_path, monkeypatch, index):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return App(tmp_path / "app")


@pytest.fixture
def kiln(github):
    return Kiln(github)
