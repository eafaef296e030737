import pytest

from pullbook.problems import UsageError
from pullbook.settings import load_workspace

CONFIG = "site_name: Café\nplugins:\n  - pullbook:\n      seeds: saved\n"


def test_wrong_settings_are_all_reported_together(site):
    site.configure(
        {
            "seed": "x",
            "output": "../up",
            "projects": [{"name": "A", "repo": ["a/b"], "titles": ["("]}, {"name": "a", "repos": "a/b"}],
            "history": [{"repo": "--upload-pack=x", "since": "soon"}],
            "stack": {"pin": ["uv.lock"], "code": "../train"},
            "kinds": [{"kind": "bug", "labels": ["x"]}],
        }
    )
    message = site.run("generate", exit_code=2).stderr
    for fault in (
        "seed: unknown key. Did you mean `seeds`?",
        "projects[0].repo: unknown key. Did you mean `repos`?",
        "projects[0].titles[0]: '(' is not a regular expression",
        "projects[1].repos: must be a list",
        "the name 'a' is listed twice",
        "output: '../up' must be a folder inside docs_dir",
        "history[0].repo: '--upload-pack=x' must be owner/name",
        "history[0].since: 'soon' should be a valid date",
        "stack.pin: unknown key. Did you mean `pins`?",
        "stack.code: must be a list",
        "kinds[0].kind: 'bug' should be 'breaking'",
    ):
        assert fault in message


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_the_file_is_read_however_it_was_saved(site, encoding):
    workspace = load_workspace(site.write("mkdocs.yml", CONFIG.replace("\n", "\r\n").encode(encoding)))
    assert (workspace.site_name, workspace.seeds) == ("Café", site.root / "saved")


def test_mkdocs_own_tags_and_inheritance_work(site, monkeypatch):
    monkeypatch.setenv("WHERE", "elsewhere")
    site.write("base.yml", "site_name: Base\nextra: {a: !!python/name:os.getcwd , b: !relative }")
    file = site.write("mkdocs.yml", "INHERIT: base.yml\nplugins:\n  pullbook: {seeds: !ENV WHERE}")
    assert (load_workspace(file).site_name, load_workspace(file).settings.seeds) == ("Base", "elsewhere")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a: [", "not valid YAML"),
        ("- a", "mkdocs.yml"),
        ("site_name: x", "does not list pullbook"),
        ("a: \x01", "not valid YAML"),
    ],
)
def test_an_unusable_file_is_named_with_its_cause(site, text, cause):
    with pytest.raises(UsageError, match=cause):
        load_workspace(site.write("mkdocs.yml", text))


def test_a_missing_file_points_to_init(tmp_path):
    with pytest.raises(UsageError, match="pullbook init"):
        load_workspace(tmp_path / "mkdocs.yml")
