import os
import subprocess

import pytest

from tests.remote.github import FakeGitHub


@pytest.fixture(autouse=True)
def github(tmp_path, monkeypatch):
    """Stands in for github.com, and hides the tokens, proxies and git settings of whoever runs the tests."""
    for name in list(os.environ):
        if name.startswith(("GH_", "GITHUB_", "GIT_")) or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    server = FakeGitHub(tmp_path / "github")
    monkeypatch.setenv("GITHUB_API_URL", server.api)
    monkeypatch.setenv("GITHUB_SERVER_URL", server.url)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    yield server
    server.close()


@pytest.fixture
def elsewhere(tmp_path):
    """A second server, which neither the settings nor the environment name."""
    server = FakeGitHub(tmp_path / "elsewhere")
    yield server
    server.close()


@pytest.fixture
def token(github, monkeypatch):
    github.token = "made-up-token-for-tests"
    monkeypatch.setenv("GH_TOKEN", github.token)
    return github.token


@pytest.fixture(autouse=True)
def slept(monkeypatch):
    """The seconds that would have been spent waiting."""
    seconds = []
    monkeypatch.setattr("pullbook.remote.api.sleep", seconds.append)
    return seconds


@pytest.fixture
def into(tmp_path):
    """An empty repository, to put wheels into."""
    subprocess.run(["git", "init", "--quiet", "--bare", tmp_path / "into"], check=True)
    return tmp_path / "into"
