"""`--diff` and `--fix`, on a project's real files."""

import json
import subprocess
from unittest.mock import patch

import pytest
from click.testing import CliRunner

from pullbook.check.code.rewriting import overlap
from pullbook.check.ty.server import CheckerError
from pullbook.cli import check, fixing, main
from pullbook.model.edits import Edit, Replacement
from pullbook.model.interface import Finding, Location
from tests.checkup.support import OLD
from tests.repositories import GitRepository, git

NAMED = "def fire(pot, *, cone=6):\n    return pot\n"
CALL, MENDED = b"import kiln\nkiln.fire('jug', 9)\n", b"import kiln\nkiln.fire('jug', cone=9)\n"
SHAPES = {
    "plain.py": b"import kiln\nkiln.fire('jug', %s9)\n",
    "with space.py": b"import kiln\r\n\x0c\r\nkiln.fire('jug', %s9)\r\nprint(1)\n",
    'odd"\t.py': b"import kiln\nkiln.fire('jug', %s9)",
    "mark.py": b"\xef\xbb\xbfimport kiln; kiln.fire('\xc3\xa9\xe2\x80\xa8', %s9)\n",
    "deep/latin.py": b"# coding: latin-1\nimport kiln\nkiln.fire('\xe9', %s9)\n",
    "mac.py": b"import kiln\rkiln.fire('jug', %s9)\r",
}


@pytest.fixture
def clones(tmp_path):
    return {name: GitRepository(tmp_path / f"{name}.git") for name in ("kiln", "forge")}


def release(clones, name, version, text):
    files = {f"{name}/__init__.py": text, "pyproject.toml": f'[project]\nname = "{name}"\n'}
    clones[name].tag(f"v{version}", clones[name].commit(f"Make {version}", files=files))


@pytest.fixture
def app(app, clones):
    """Its packages are in local clones, since wheels take five runs of pip for each."""
    for name in clones:
        release(clones, name, "1.0", OLD)
        release(clones, name, "2.0", NAMED)
    app.write(
        {"pyproject.toml": '[tool.pullbook]\nrepos = { kiln = "../kiln.git", forge = "../forge.git" }\n'}
    )
    (app.root / "app.py").write_bytes(CALL)
    return app


def files_of(app):
    return {p.relative_to(app.root).as_posix(): p.read_bytes() for p in app.root.rglob("*") if p.is_file()}


def write_shapes(app):
    """Give all of the files as they should be after the edits."""
    (app.root / "deep").mkdir()
    for name, text in SHAPES.items():
        (app.root / name).write_bytes(text % b"")
    return files_of(app) | {"app.py": MENDED} | {name: text % b"cone=" for name, text in SHAPES.items()}


def test_fix_changes_only_the_span_and_then_reports_a_fresh_check(app, index):
    app.write({"pyproject.toml": None})  # so that kiln comes as wheels
    for version, text in (("1.0", OLD), ("2.0", NAMED)):
        index.publish("kiln", version, {"kiln/__init__.py": text})
    expected = write_shapes(app)
    (app.root / "app.py").chmod(0o751)
    result = app.run("--fix", "--format", "json", exit_code=0)
    assert files_of(app) == expected
    assert (app.root / "app.py").stat().st_mode & 0o777 == 0o751
    assert json.loads(result.stdout)["packages"][0]["findings"] == []
    assert "kiln: mended 7 findings, in app.py, " in result.stderr
    assert "still work with the old version" in result.stderr
    assert "no safe edit" in app.run("--fix", exit_code=0).stderr
    assert files_of(app) == expected


@pytest.mark.parametrize("command", [["git", "apply"], ["patch", "-p1"]])
def test_diff_writes_nothing_and_prints_a_patch_that_applies(app, command):
    expected, before = write_shapes(app), files_of(app)
    result = app.run("--diff", "--format", "json", exit_code=3)
    assert files_of(app) == before
    git(app.root.parent, "init", "--quiet")  # the code need not be at the top of its repository
    subprocess.run(command, input=result.stdout_bytes, cwd=app.root, check=True, capture_output=True)
    assert files_of(app) == expected


def test_what_has_no_edit_is_told_and_fails_the_gate(app):
    app.write({"other.py": "import kiln\nkiln.fire('jug', 9, *[])\n"})
    assert "leaves 1 finding, 1 of them certain" in app.run("--diff", exit_code=3).stderr
    report = app.run("--fix", exit_code=3).stdout
    assert "other.py" in report
    assert "app.py" not in report


def test_a_terminal_gets_no_control_characters(app, capsys):
    (app.root / "app.py").write_bytes(CALL + b"# \x1b]0;owned\x07\x08\n")
    with patch.object(check, "print_edits") as printing:
        app.run("--diff", exit_code=3)
    with patch("sys.stdout.isatty", return_value=True):
        fixing.print_edits(*printing.call_args.args)
    assert capsys.readouterr().out.endswith("+kiln.fire('jug', cone=9)\n # \n")


def test_the_edits_of_two_packages_combine(app):
    code = "import forge, kiln\nkiln.fire(1, {0}forge.fire(2, {0}3))\n"
    app.write({"app.py": code.format(""), "requirements.txt": "kiln==1.0\nforge==1.0\n"})
    app.run("--fix", exit_code=0)
    assert (app.root / "app.py").read_text() == code.format("cone=")


def test_two_packages_never_give_their_imports_one_word(app, clones):
    app.write({"requirements.txt": "kiln==3.0\nforge==3.0\n"})
    for name, old in (("kiln", "fire"), ("forge", "melt")):
        for version, alias in (("3.0", f"{old} = heat\n"), ("4.0", "")):
            release(clones, name, version, f"def heat(): ...\n{alias}")
    app.write({"app.py": "from kiln import fire\nfrom forge import melt\nfire(), melt()\n"})
    assert "new name to something else. Run again." in app.run("--fix", exit_code=3).stderr
    app.run("--fix", exit_code=0)
    assert (
        files_of(app)["app.py"] == b"from kiln import heat as fire\nfrom forge import heat\nfire(), heat()\n"
    )


def test_edits_that_ty_could_not_try_are_told_of_and_tried_again(app):
    with patch("pullbook.check.edits.bench", side_effect=CheckerError("ty stopped")):
        assert "edits for kiln could not be tried: ty stopped." in app.run("--fix", exit_code=3).stdout
    app.run("--fix", exit_code=0)
    assert files_of(app)["app.py"] == MENDED


def test_a_link_is_written_through(app):
    (app.root / "link.py").symlink_to("app.py")
    assert app.run("--diff", exit_code=3).stdout.count("+++") == 1
    app.run("--fix", exit_code=0)
    assert (app.root / "link.py").is_symlink()
    assert (app.root / "app.py").read_bytes() == MENDED


def test_a_file_that_changed_since_it_was_read_is_skipped(app, monkeypatch):
    def late(findings):
        (app.root / "app.py").write_bytes(b"# new\n" + CALL)
        return fixing.make_edits(findings)

    (app.root / "other.py").write_bytes(CALL)
    monkeypatch.setattr(check, "make_edits", late)
    assert "app.py: was skipped, since it changed" in app.run("--fix", exit_code=3).stderr
    assert [files_of(app)[name] for name in ("app.py", "other.py")] == [b"# new\n" + CALL, MENDED]


def test_a_file_that_cannot_be_written_is_named_and_the_rest_are_edited(app):
    (app.root / "other.py").write_bytes(CALL)
    (app.root / ".app.py.draft").mkdir()
    assert "app.py: cannot be written" in app.run("--fix", exit_code=3).stderr
    assert [files_of(app)[name] for name in ("app.py", "other.py")] == [CALL, MENDED]


def test_of_two_edits_that_overlap_one_is_made(tmp_path, capsys):
    (path := tmp_path / "app.py").write_bytes(data := b"abc\n")
    wanted = {"kiln": Replacement(1, 1, 1, 3, "x"), "forge": Replacement(1, 2, 1, 4, "y")}
    edits = {
        name: Edit(str(path), fixing.digest_bytes(data), (each,), False) for name, each in wanted.items()
    }
    fixing.make_edits({n: [Finding(Location("app.py", None, 1, 1, 1, 4), edit=e)] for n, e in edits.items()})
    assert path.read_bytes() == b"xc\n"
    told = capsys.readouterr().err
    assert "app.py:1: an edit was skipped" in told
    assert "move the pin too" in told
    assert not overlap([wanted["kiln"], Replacement(1, 1, 1, 1, "z"), Replacement(1, 3, 1, 3, "z")])


def test_the_options_exclude_each_other(app):
    assert "exclude each other" in app.run("--diff", "--fix", exit_code=2).stderr


def test_upgrade_makes_the_same_edits_and_needs_code(app, github, tmp_path):
    history = github.git("octo/kiln")
    for tag, text in (("v1.0", OLD), ("v2.0", NAMED)):
        history.commit("Work", files={"kiln/__init__.py": text})
        history.tag(tag)
    (site := tmp_path / "site/mkdocs.yml").parent.mkdir()
    plugin = {"pullbook": {"history": [{"repo": "octo/kiln", "git": str(history.path)}]}}
    site.write_text(json.dumps({"site_name": "S", "plugins": [plugin]}))

    def upgrade(*more):
        return CliRunner().invoke(main, ["upgrade", "kiln", "--from", "1.0", "-f", str(site), *more])

    assert "--fix needs your code" in upgrade("--fix").stderr
    assert upgrade("--diff", "--code", str(app.root)).stdout.startswith("--- a/app.py\n+++ b/app.py\n")
    assert upgrade("--fix", "--exit-code", "--code", str(app.root)).exit_code == 0
    assert (app.root / "app.py").read_bytes() == MENDED


def test_no_lower_release_is_called_safe_for_an_edit_that_needs_the_new_version(app, github):
    git = github.git("octo/kiln")
    project = {"pyproject.toml": '[project]\nname = "kiln"\n'}
    fire, cool = "def fire(pot, {0}=6):\n    return pot, {0}\n", "def cool(): ...\n"
    texts = {"1.0": fire.format("cone") + cool, "1.1": cool + fire.format("cone"), "2.0": fire.format("heat")}
    for version, text in texts.items():
        git.commit(f"Make {version}", files=project | {"kiln/__init__.py": text})
        git.tag(f"v{version}")
    app.write({"pyproject.toml": '[tool.pullbook]\nrepos = { kiln = "octo/kiln" }\n'})
    app.write({"app.py": "import kiln\nkiln.fire('jug', cone=9)\nkiln.cool()\n"})
    assert app.package()["newest_safe"] == "v1.1"
    left = app.package("--fix")
    assert ([finding["line"] for finding in left["findings"]], left["newest_safe"]) == ([3], None)
