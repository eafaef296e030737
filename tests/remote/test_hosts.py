import pytest

from pullbook.problems import UsageError
from pullbook.remote.hosts import Hosts

TOKENS = {"GH_TOKEN": "cloud", "GITHUB_TOKEN": "job", "GH_ENTERPRISE_TOKEN": "enterprise"}
ENTERPRISE_JOB = {"GITHUB_SERVER_URL": "https://git.example", "GITHUB_API_URL": "https://git.example/api/v3"}


@pytest.mark.parametrize(
    ("environment", "host", "api"),
    [
        ({}, "github.com", "https://api.github.com"),
        ({}, "git.example", "https://git.example/api/v3"),
        ({}, "acme.ghe.com", "https://api.acme.ghe.com"),
        (ENTERPRISE_JOB, "github.com", "https://api.github.com"),
        ({"GITHUB_API_URL": "https://proxy.example/"}, "github.com", "https://proxy.example"),
        ({"GITHUB_SERVER_URL": "http://127.0.0.1:8"}, "github.com", "http://127.0.0.1:8/api/v3"),
    ],
)
def test_each_kind_of_host_has_its_api_address(environment, host, api):
    assert Hosts(environment, []).server(host).api == api


@pytest.mark.parametrize(
    ("environment", "host", "token"),
    [
        (TOKENS, "github.com", "cloud"),
        ({"GH_TOKEN": "", "GITHUB_TOKEN": "job\n"}, "github.com", "job"),
        (TOKENS, "listed.example", "enterprise"),
        (TOKENS, "typed.example", None),
        (TOKENS, "acme.ghe.com", None),
        (TOKENS | {"GH_HOST": "acme.ghe.com"}, "acme.ghe.com", "cloud"),
        (TOKENS | {"GH_HOST": "acme.ghe.com"}, "github.com", None),
        (TOKENS | {"GH_HOST": "git.example"}, "git.example", "enterprise"),
        (TOKENS | {"GH_HOST": "git.example"}, "github.com", "cloud"),
        (TOKENS | {"GH_HOST": "git.example"}, "listed.example", None),
        (ENTERPRISE_JOB | {"GITHUB_TOKEN": "job"}, "git.example", "job"),
        (ENTERPRISE_JOB | {"GITHUB_TOKEN": "job"}, "github.com", None),
    ],
)
def test_a_token_goes_only_to_its_own_host(environment, host, token):
    assert Hosts(environment, ["listed.example"]).server(host).token == token


@pytest.mark.parametrize(
    ("environment", "default"),
    [({}, "github.com"), ({"GH_HOST": "Git.Example"}, "git.example"), (ENTERPRISE_JOB, "git.example")],
)
def test_the_default_host_comes_from_the_environment(environment, default):
    assert Hosts(environment, []).default == default


@pytest.mark.parametrize("name", ["GH_TOKEN", "GH_HOST", "GITHUB_API_URL", "GITHUB_SERVER_URL"])
def test_a_malformed_variable_is_named_but_not_shown(name):
    with pytest.raises(UsageError, match=name) as refusal:
        Hosts({name: "secret\nvalue"}, []).server("github.com")
    assert "secret" not in str(refusal.value)
