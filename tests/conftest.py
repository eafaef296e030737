import ipaddress
import math
import os
import socket

import pytest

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
