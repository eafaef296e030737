"""Which packages are checked, and from which version."""

from contextlib import closing

import pytest

from tests.checkup.support import BREAKS, NEW, OLD, WORKS, docker, plan_of, publish, steps_of, uv_lock
from tests.remote.index import FakeIndex


@pytest.mark.parametrize(
    ("files", "version", "file"),
    [
        ({"uv.lock": uv_lock("1.5")}, "1.5", "uv.lock"),
        ({"uv.lock": uv_lock("1.5"), ".gitignore": "uv.lock\n"}, "1.5", "uv.lock"),
        ({"docs/requirements.txt": "kiln==0.5\n"}, "1.0", "requirements.txt"),
        ({"examples/a/uv.lock": uv_lock("0.5")}, "1.0", "requirements.txt"),
    ],
)
def test_where_files_disagree_the_more_trusted_is_taken_and_named(app, files, version, file):
    app.write(files)
    plan = plan_of(app)
    assert steps_of(plan) == [("kiln", version, None, file)]
    assert f"disagree on kiln, and {file} was taken. Choose another with `--pins FILE`" in plan.notes[0]


def test_the_environment_outranks_all_but_a_lock_and_a_chosen_file(app):
    app.install("kiln", "1.2", {"kiln/__init__.py": OLD})
    assert steps_of(plan_of(app))[0][1] == "1.2"
    app.write({"uv.lock": uv_lock("1.5")})
    assert steps_of(plan_of(app))[0][1] == "1.5"
    assert steps_of(plan_of(app, pins=[app.root / "requirements.txt"]))[0][1] == "1.0"


def test_an_installed_package_is_still_asked_of_the_index_that_a_file_names(app):
    app.write({"requirements.txt": "--index-url https://index.invalid/simple\nkiln\n"})
    app.install("kiln", "1.2", {"kiln/__init__.py": OLD})
    assert [wanted.old.indexes for wanted in plan_of(app).wanted] == [("https://index.invalid/simple",)]


def test_dockerfiles_that_disagree_are_not_guessed_between(app):
    by_url = docker("git+https://github.com/octo/Kiln.git@v1.5")
    app.write(
        {
            "requirements.txt": "kiln\n",
            "docker/Dockerfile.a": docker("kiln==1.0"),
            "docker/Dockerfile.b": by_url,
        }
    )
    problem = app.package(exit_code=1)["problem"]
    assert "docker/Dockerfile.a:2 has 1.0, but docker/Dockerfile.b:2 has v1.5. Choose one" in problem
    app.write({"pyproject.toml": '[tool.pullbook]\npins = ["docker/Dockerfile.b"]\n'})
    assert steps_of(plan_of(app)) == [("kiln", "v1.5", None, "docker/Dockerfile.b")]


def test_a_version_and_its_tag_agree(app):
    app.write({"Dockerfile": docker("git+https://github.com/octo/kiln@v1.0.0")})
    plan = plan_of(app)
    assert (len(steps_of(plan)), plan.notes) == (1, [])


def test_a_deeper_pin_outside_the_projects_own_range_is_not_its_version(app):
    app.write({"requirements.txt": "kiln>=2\n", "old/Dockerfile": docker("kiln==1.0")})
    assert "has 1.0, which requirements.txt:1 does not allow" in app.package(exit_code=1)["problem"]


def test_no_stack_is_pieced_together_from_files_for_different_environments(app):
    app.write({"requirements.txt": None, "app.py": "import kiln, clay, sand\n"})
    app.write(
        {"a/Dockerfile": docker("kiln==1.0 clay==1 sand==1"), "b/Dockerfile": docker("kiln==1.0 clay==2")}
    )
    plan = plan_of(app)
    assert ([w.old.name for w in plan.wanted], [each.name for each in plan.blocked]) == (
        ["kiln"],
        ["clay", "sand"],
    )


def test_each_version_that_a_lock_leaves_open_is_checked_unless_one_is_installed(app):
    app.write({"uv.lock": uv_lock("1.5", "1.6")})
    assert [step[1] for step in steps_of(plan_of(app))] == ["1.5", "1.6"]
    app.install("kiln", "1.6", {"kiln/__init__.py": OLD})
    assert [step[1] for step in steps_of(plan_of(app))] == ["1.6"]


def test_a_member_of_a_workspace_has_its_lock(app):
    app.commit({"uv.lock": uv_lock("1.5"), "member/main.py": WORKS})
    assert steps_of(plan_of(app, folder="member")) == [("kiln", "1.5", None, "../uv.lock")]


@pytest.mark.parametrize(
    ("package", "file", "text"),
    [
        ("PyYAML", "a.py", "import os, yaml as y\n"),
        ("python-dateutil", "a.py", "try: from dateutil.parser import parse\nexcept ImportError: pass\n"),
        ("megatron-core", "a.py", "from megatron.core import (\n    mpu,\n)\n"),
        ("google-cloud-storage", "a.py", "from google.cloud import storage\n"),
        ("pillow", "a.py", "import importlib\nimportlib.import_module('PIL.Image')\n"),
        ("nvidia-nccl-cu12", "run.sh", "export NCCL_DEBUG=INFO\n"),
        ("vllm", "run.sh", "vllm serve \\\n  --port 80\n"),
        ("torch", "run.sh", "python -m torch.distributed.run train.py\n"),
    ],
)
def test_a_package_is_used_by_an_import_a_variable_or_a_command(app, index, package, file, text):
    app.write({"requirements.txt": f"{package}==1.0\nunused==1.0\n", "app.py": "import os\n", file: text})
    app.write({"install.sh": "pip install unused --no-deps\n"})
    assert ([wanted.old.name for wanted in plan_of(app).wanted], index.requests) == ([package], [])


def test_an_import_that_no_name_explains_is_looked_for_in_the_wheels(app, index):
    publish(index, "oven-tools")
    publish(index, "unused", "unused")
    app.write({"requirements.txt": "oven-tools==1.0\nunused==1.0\n", "more.py": "import apex\n"})
    plan = plan_of(app)
    assert steps_of(plan) == [("oven-tools", "1.0", None, "requirements.txt")]
    assert "also imports apex, which no listed package" in plan.notes[0]


def test_an_installed_package_is_known_by_its_files(app, index):
    app.write({"requirements.txt": None})
    app.install("oven-tools", "1.0", {"kiln/__init__.py": OLD})
    assert ([step[0] for step in steps_of(plan_of(app))], index.requests) == (["oven-tools"], [])


def test_a_folder_of_data_hides_no_import_and_the_projects_own_package_is_none(app):
    app.write({"kiln/settings.yml": "a: 1\n", "requirements.txt": "kiln==1.0\nmine==0.1\n"})
    app.write({"mine/__init__.py": "", "b.py": "import mine\n"})
    assert [step[0] for step in steps_of(plan_of(app))] == ["kiln"]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"requirements.txt": None}, "nothing lists its packages"),
        ({"requirements.txt": "kiln>=1\n"}, "no file pins one version"),
        ({"requirements.txt": "kiln @ git+https://github.com/octo/kiln\n"}, "follows a branch, which moves"),
        ({"requirements.txt": "clay>=1\n"}, "it imports kiln, which no listed package is known to provide"),
        ({"requirements.txt": None, "uv.lock": "[[package"}, "uv.lock: this is not a valid uv lock file"),
        (
            {"pyproject.toml": '[tool.pullbook]\npins = ["gone.txt"]\n'},
            "gone.txt: this file of pins cannot be read",
        ),
    ],
)
def test_with_nothing_to_start_from_there_is_no_all_clear(app, files, message):
    app.write(files)
    assert message in app.run(exit_code=1).stdout


def test_a_broken_file_that_is_not_needed_fails_nothing(app):
    app.write({"tests/data/uv.lock": "[[package"})
    assert len(steps_of(plan_of(app))) == 1


def test_an_ignored_package_is_named_and_left(app):
    app.write({"pyproject.toml": '[tool.pullbook]\nignore = ["Kiln"]\n'})
    assert "Left out by `ignore`: kiln." in app.run(exit_code=0).stdout


@pytest.mark.parametrize(
    "files",
    [
        {"app.py": "import os , \\\n    kiln\n"},
        {"app.py": "from kiln \\\n  import fire\n"},
        {"app.py": "from me.clients import kiln\n", "me/clients/kiln.py": WORKS},
        {"app.py": None, "a/pyproject.toml": "", "a/main.py": WORKS, "b/pyproject.toml": "", "b/kiln.py": ""},
        {
            "requirements.txt": None,
            "requirements/main.in": "kiln\n",
            "requirements/py311/main.txt": "kiln==1.0\n",
        },
        {
            "requirements.txt": None,
            "requirements-dev.lock": "kiln==1.0\n",
            "environment-prod.yml": "debug: true\n",
        },
    ],
)
def test_an_import_and_its_pin_are_found_however_they_are_laid_out(app, files):
    app.write(files)
    assert [step[:2] for step in steps_of(plan_of(app))] == [("kiln", "1.0")]


def test_each_name_of_an_import_may_be_another_package(app):
    app.write(
        {
            "requirements.txt": "cloud-a==1\ncloud-b==1\n",
            "app.py": "from cloud import (  # (c)\n  a as x, b)\n",
        }
    )
    assert [step[0] for step in steps_of(plan_of(app))] == ["cloud-a", "cloud-b"]


def test_a_module_of_the_same_name_inside_a_package_explains_no_import(app, index):
    publish(index, "GitPython", "git")
    app.write(
        {
            "requirements.txt": "GitPython==1.0\n",
            "app.py": None,
            "me/__init__.py": "",
            "me/git.py": "import git\n",
        }
    )
    assert [step[0] for step in steps_of(plan_of(app))] == ["gitpython"]


def test_the_package_that_has_the_code_is_checked_and_not_the_one_that_has_the_name(app, index):
    publish(index, "kiln-base")
    for version in ("1.0", "2.0"):
        index.publish("kiln", version, {})
    assert "has no Python of its own" in app.package(exit_code=1)["problem"]
    app.write({"requirements.txt": "kiln==1.0\nkiln-base==1.0\n"})
    assert app.package()["name"] == "kiln-base"


def test_a_folder_with_a_pin_of_its_own_is_checked_from_that(app, index):
    publish(index)
    app.write(
        {"requirements.txt": "kiln==2.0\n", "svc/requirements.txt": "kiln==1.0\n", "svc/main.py": BREAKS}
    )
    top, nested = app.report(exit_code=3)["packages"]
    assert (top["findings"], [finding["file"] for finding in nested["findings"]]) == ([], ["svc/main.py"])


def test_a_workspaces_own_packages_are_no_upgrade(app):
    own = '[[package]]\nname = "shared"\nversion = "0.1"\nsource = { editable = "libs/shared" }\n'
    app.write(
        {"uv.lock": uv_lock("1.0").replace("[{", '[{ name = "shared" }, {') + own, "b.py": "import shared\n"}
    )
    assert [step[0] for step in steps_of(plan_of(app))] == ["kiln"]


def test_a_file_that_cannot_be_read_may_import_anything_but_a_link_into_an_environment_is_no_code(app):
    (app.root / "skills").symlink_to(".venv/lib/skills")
    app.write({"app.py": "import os\n"})
    app.run(exit_code=0)
    (app.root / "more.py").write_bytes(BREAKS.encode("utf-16"))
    assert "more.py: it could not be read" in app.run(exit_code=1).stdout


@pytest.mark.parametrize(
    "files",
    [
        {"requirements.txt": "--index-url URL\n-c constraints.txt\nkiln\n", "constraints.txt": "kiln==1.0\n"},
        {"requirements.in": "--index-url URL\nkiln\n"},
        {"Dockerfile": docker("--index-url URL kiln")},
        {"pyproject.toml": '[project]\ndependencies = ["kiln"]\n', "uv.toml": 'index-url = "URL"\n'},
    ],
)
def test_an_index_that_any_file_names_is_the_only_one_to_hear_of_a_package(app, index, files):
    with closing(FakeIndex()) as private:
        index.publish("kiln", "2.0", {"kiln/__init__.py": OLD})
        private.publish("kiln", "1.0", {"kiln/__init__.py": NEW})
        app.write({path: text.replace("URL", private.url) for path, text in files.items()})
        assert (app.package(exit_code=0)["to"], index.requests) == ("1.0", [])
