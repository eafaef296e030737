import gc
import ipaddress
import math
import os
import socket
import ssl
from functools import cache

import jinja2
import pytest
from mkdocs.theme import Theme

from tests.support import Site

pytest_plugins = ["tests.browsing", "tests.remote.index"]


@pytest.fixture
def site(tmp_path):
    return Site(tmp_path / "site-root")


@pytest.fixture(autouse=True)
def loopback_only(monkeypatch):
    """Every outgoing connection looks its host up first, so refusing there stops it before it starts."""
    look_up = socket.getaddrinfo

    def guarded(host, *arguments, **options):
        if host not in (None, "localhost") and not _is_loopback(host):
            pytest.fail(f"a test tried to reach {host}")
        return look_up(host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", guarded)


@pytest.fixture(autouse=True)
def no_progress(monkeypatch):
    """Progress is shown only after a while, so a command's output would depend on the machine's load."""
    monkeypatch.setattr("pullbook.cli.common.QUIET_SECONDS", math.inf)


class _CompiledTemplates(dict, jinja2.BytecodeCache):
    """Each template's code, by its path and a digest of its text."""

    def load_bytecode(self, bucket):
        bucket.code = self.get((bucket.key, bucket.checksum))

    def dump_bytecode(self, bucket):
        self[bucket.key, bucket.checksum] = bucket.code


@pytest.fixture(scope="session", autouse=True)
def theme_compiled_once():
    """Compiling Material's templates is most of a small build."""
    compiled, make_environment = _CompiledTemplates(), Theme.get_env

    def get_env(theme):
        environment = make_environment(theme)
        environment.bytecode_cache = compiled
        return environment

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Theme, "get_env", get_env)
        yield


@pytest.fixture(scope="session", autouse=True)
def only_young_garbage_collected():
    """Making a catalog runs a full collection, which here would go through all that pytest holds."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(gc, "collect", lambda generation=1, collect=gc.collect: collect(generation))
        yield


@pytest.fixture(scope="session", autouse=True)
def certificates_read_once():
    """httpx reads them for each client, which takes far longer than a request on loopback."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ssl, "create_default_context", cache(ssl.create_default_context))
        yield


def _is_loopback(host):
    try:
        return ipaddress.ip_address(host.decode() if isinstance(host, bytes) else host).is_loopback
    except ValueError:
        return False


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI has everything that the tests need, so a skip there hides a broken set-up."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"A skip is a failure in CI: {report.longrepr[-1]}"
    return report
