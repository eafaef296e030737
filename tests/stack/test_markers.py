"""Which of a file's versions is installed, by its markers and its overrides."""

import pytest

from pullbook.stack.formats import read_dependencies
from pullbook.stack.markers import Machines

OLD, NEW = "python_full_version < '3.11'", "python_full_version >= '3.11'"


@pytest.fixture
def versions(tmp_path):
    def versions(name, text, platform="linux", python=None):
        (tmp_path / name).write_text(text)
        result = read_dependencies({name: tmp_path / name}, Machines.of(platform, python))
        assert [problem for problem in result.problems if problem.severity == "error"] == []
        return [d.value for d in result.found if d.package == "app" and d.by != "absent"]

    return versions


@pytest.mark.parametrize(
    ("marker", "possibly", "surely"),
    [
        ("sys_platform == 'linux' and 'Dar' not in platform_system", True, True),
        ("os_name == 'nt' or python_version < '3.12'", False, False),
        ("python_full_version >= '3.12.4'", True, False),
        ("platform_machine == 'aarch64'", True, False),
        ("platform_release >= '5'", True, False),
        ("extra == 'gpu' and os_name == 'nt'", False, False),
        ("'gpu' in extras or (os_name == 'posix' and python_version ~= '3.9')", True, True),
    ],
)
def test_a_marker_is_decided_only_as_far_as_the_machine_is_known(marker, possibly, surely):
    machines = Machines.of("linux", "3.12")
    reach = machines.reach(marker)
    assert (bool(reach.possibly), reach.surely == machines.reach("").surely) == (possibly, surely)


def package(name, version, more="", table="package"):
    return f'[[{table}]]\nname = "{name}"\nversion = "{version}"\nsource = {{ registry = "x" }}\n{more}\n'


def both(key, table="package"):
    return package("app", "1", key.replace("?", OLD), table) + package(
        "app", "2", key.replace("?", NEW), table
    )


FORKED = {
    "requirements.txt": f"app==1; {OLD}\napp==2; {NEW}",
    "uv.lock": both('resolution-markers = ["?"]'),
    "poetry.lock": both('groups = ["main"]\nmarkers = { main = "?" }') + "[metadata]",
    "pdm.lock": both('marker = "?"'),
    "pylock.toml": both('marker = "?"', "packages"),
    "Pipfile.lock": f'{{"_meta": {{}}, "default": {{"app": {{"version": "==1", "markers": "{OLD}"}}}},'
    f' "develop": {{"app": {{"version": "==2", "markers": "{NEW}"}}}}}}',
    "pyproject.toml": '[tool.poetry.dependencies]\napp = [{version = "1", python = "~3.10"}, '
    '{version = "2", python = "^3.11"}]',
}


@pytest.mark.parametrize("name", FORKED)
def test_the_version_of_python_chooses(versions, name):
    found = [versions(name, FORKED[name], python=python) for python in ("3.10", "3.12", None)]
    assert found == [["1"], ["2"], ["1", "2"]]


def test_the_setting_outranks_the_projects_own_python(versions, tmp_path):
    text = FORKED["uv.lock"]
    assert versions("uv.lock", f'requires-python = ">=3.11"\n{text}') == ["2"]
    (tmp_path / "pyproject.toml").write_text('[project]\nrequires-python = "<3.11"')
    assert versions("uv.lock", text) == ["1"]
    (tmp_path / "pyproject.toml").unlink()
    (tmp_path / ".python-version").write_text("3.10\n")
    assert (versions("uv.lock", text), versions("uv.lock", text, python="3.12")) == (["1"], ["2"])


def project(edges):
    return f'[[package]]\nname = "mine"\nsource = {{ editable = "." }}\n{edges}\n'


def test_uv_installs_only_what_an_edge_leads_to(versions):
    text = project('dependencies = [{ name = "lib", marker = "sys_platform == \'win32\'", extra = ["x"] }]')
    text += package("lib", "1", 'optional-dependencies = { x = [{ name = "app" }] }') + package("app", "1")
    assert (versions("uv.lock", text), versions("uv.lock", text, "windows")) == ([], ["1"])


def test_extras_that_conflict_are_never_both_installed(versions):
    marker = "sys_platform == 'never' or (extra == 'extra-4-mine-a' and extra == 'extra-4-mine-b')"
    text = project(f'dependencies = [{{ name = "app", marker = "{marker}" }}]') + package("app", "1")
    conflicts = 'conflicts = [[{ package = "mine", extra = "a" }, { package = "mine", extra = "b" }]]\n'
    assert (versions("uv.lock", text), versions("uv.lock", conflicts + text)) == (["1"], [])


def test_the_projects_extras_leave_several_candidates(versions):
    extras = '[package.optional-dependencies]\na = [{ name = "app", version = "1" }]\n'
    extras += 'b = [{ name = "app", version = "2" }]'
    text = project(extras) + "".join(package("app", version) for version in "123")
    assert versions("uv.lock", text) == ["1", "2"]


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ('override-dependencies = ["app==2"]', ["2"]),
        ("override-dependencies = [\"app; sys_platform == 'never'\"]", []),
        ('exclude-dependencies = ["App"]', []),
        (
            'sources.app = { git = "https://example.com/a/b", tag = "v3", marker = "os_name == \'nt\'" }',
            ["1"],
        ),
        ('sources.app = { git = "https://example.com/a/b", tag = "v3", extra = "gpu" }', ["v3", "1"]),
    ],
)
def test_uv_has_the_last_word_in_pyproject(versions, table, expected):
    assert versions("pyproject.toml", f'[project]\ndependencies = ["app==1"]\n[tool.uv]\n{table}') == expected


def test_pixi_has_a_list_for_each_platform(versions):
    builds = {
        platform: f"- conda: https://example.com/{platform}/app-{number}-0.conda\n"
        for number, platform in enumerate(("linux-64", "linux-aarch64", "osx-arm64"), 1)
    }
    text = "environments:\n  default:\n    packages:\n"
    text += "".join(f"      {platform}:\n      {build}" for platform, build in builds.items())
    text += "packages:\n" + "".join(builds.values())
    found = [versions("pixi.lock", text, platform) for platform in ("linux", "linux-arm64", "macos")]
    assert found == [["1", "2"], ["2"], ["3"]]
