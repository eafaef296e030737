"""`init --for`"""

import json

import yaml
from click.testing import CliRunner

from pullbook.cli import main
from tests.checkup.support import OLD, REPOS, SOURCE, publish


def run(*arguments, exit_code=0):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == exit_code, result.output
    return result


def settings_of(site):
    plugins = yaml.load((site / "mkdocs.yml").read_text("utf-8"), yaml.BaseLoader)["plugins"]
    return next(plugin["pullbook"] for plugin in plugins if "pullbook" in plugin)


def test_the_site_follows_the_stack_and_finds_what_check_does(app, kiln, index, tmp_path, monkeypatch):
    publish(index, metadata=SOURCE)
    publish(index, "clay", "clay")
    app.write({"requirements.txt": "kiln==1.0\nclay==1.0\nsand\n", "b.py": "import clay, sand\n"})
    monkeypatch.chdir(tmp_path)
    said = run("init", "upstream", "--for", "app").stdout
    assert "left   clay out: no repository on GitHub is known" in said
    assert "left   sand out: no file pins one version" in said
    settings = settings_of(site := tmp_path / "upstream")
    assert settings["history"] == [{"repo": "octo/kiln"}]
    assert settings["stack"] == {"pins": ["../app/requirements.txt"], "code": ["../app"]}
    run("init", "upstream", "--for", "app")
    assert settings_of(site) == settings
    monkeypatch.chdir(site)
    run("sync")
    (upgrade,) = json.loads(run("upgrade", "--format", "json").stdout)
    (change,) = (change for change in upgrade["interface"] if change["uses"])
    (finding,) = app.package("--package", "kiln")["findings"]
    assert (change["qualified"], change["entries"]) == (finding["qualified"], finding["entries"])


def test_a_version_that_only_the_environment_has_becomes_the_pin(app, kiln, tmp_path):
    app.write({"requirements.txt": None, "pyproject.toml": REPOS})
    app.install("kiln", "1.0", {"kiln/__init__.py": OLD})
    run("init", tmp_path / "upstream", "--for", app.root)
    history = settings_of(tmp_path / "upstream")["history"]
    assert history == [{"repo": "octo/kiln", "packages": ["kiln"], "pin": "1.0"}]


def test_a_failed_search_is_an_error_and_a_missing_folder_makes_nothing(app, tmp_path):
    assert "no such folder" in run("init", tmp_path / "a", "--for", tmp_path / "gone", exit_code=2).stderr
    assert not (tmp_path / "a").exists()
    app.write({"pyproject.toml": REPOS})
    assert "error: kiln: git failed" in run("init", tmp_path / "a", "--for", app.root, exit_code=1).stderr
