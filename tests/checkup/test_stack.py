"""Which packages are checked, and from which version."""

import pytest

from pullbook.checkup.plan import make_plan
from pullbook.checkup.project import UserProject
from pullbook.checkup.run import Run
from pullbook.checkup.usage import Usage
from tests.checkup.support import OLD, WORKS, publish
from tests.repositories import git


def uv_lock(*versions):
    """A lock with kiln at a version for each of the newest Pythons."""
    source, markers = 'source = { registry = "https://index.invalid/simple" }', ["== '3.12.*'", "!= '3.12.*'"]
    if not versions[1:]:
        edges = '{ name = "kiln" }'
    else:
        edges = ", ".join(
            f'{{ name = "kiln", version = "{v}", {source}, marker = "python_full_version {m}" }}'
            for v, m in zip(versions, markers, strict=True)
        )
    own = (
        f'[[package]]\nname = "app"\nversion = "0"\nsource = {{ virtual = "." }}\ndependencies = [{edges}]\n'
    )
    rest = "".join(f'[[package]]\nname = "kiln"\nversion = "{version}"\n{source}\n' for version in versions)
    return f'version = 1\nrequires-python = ">=3.11"\n{own}{rest}'


def docker(*installs):
    return "FROM python:3.11\n" + "".join(f"RUN pip install {each}\n" for each in installs)


def plan_of(app, base=None, pins=(), folder=""):
    project = UserProject(app.root / folder, pins)
    return make_plan(Run(project, False, lambda *_: None, print), Usage(project.code), {}, base)


def steps_of(plan):
    assert (plan.blocked, plan.unchecked) == ([], [])
    return [(w.old.package, w.old.value, w.new and w.new.value, w.pin.file) for w in plan.wanted]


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
    ("before", "after", "file"),
    [
        ({}, {"requirements.txt": "kiln==2.0\n"}, "requirements.txt"),
        ({}, {"requirements.txt": None, "uv.lock": uv_lock("2.0")}, "uv.lock"),
        (
            {"requirements.txt": "-r pins/a.cfg\n", "pins/a.cfg": "kiln==1.0\n"},
            {"requirements.txt": "kiln==2.0\n"},
            "requirements.txt",
        ),
        (
            {"a/Dockerfile": docker("kiln==0.5"), "b/Dockerfile": docker("kiln==1.0")},
            {"b/Dockerfile": docker("kiln==2.0")},
            "b/Dockerfile",
        ),
    ],
)
def test_base_gives_the_pins_that_changed(app, before, after, file):
    app.commit(before)
    app.write(after)
    app.install("kiln", "0.1", {"kiln/__init__.py": OLD})
    assert steps_of(plan_of(app, "HEAD")) == [("kiln", "1.0", "2.0", file)]


def test_base_passes_over_what_is_the_same_new_or_unused(app, index):
    app.commit({"requirements.txt": "kiln==1.0\nunused==1.0\n", "b.py": "import clay\n"})
    app.write({"requirements.txt": "unused==2.0\nclay==1.0\nkiln==1.0.0\n"})
    text = app.run("--base", "HEAD", exit_code=0).stdout
    assert ("not seen to be used by your code: unused." in text, index.requests) == (True, [])
    app.commit()
    assert "No pin differs from HEAD." in app.run("--base", "HEAD", exit_code=0).stdout
    assert "no such commit" in app.run("--base", "--output=x", exit_code=2).stderr


@pytest.mark.parametrize(("before", "after"), [("==1.0", ">=2"), ("<2", "<3"), ("<2", "==2.0")])
def test_base_cannot_clear_a_change_to_or_from_a_range(app, before, after):
    app.commit({"requirements.txt": f"kiln{before}\n"})
    app.write({"requirements.txt": f"kiln{after}\n"})
    assert "one version" in app.package("--base", "HEAD", exit_code=1)["problem"]


def test_base_checks_a_bump_that_only_an_installed_package_meets(app):
    app.commit({"app.py": "import boardkit\n", ".gitignore": ".venv\n"})
    app.write({"requirements.txt": "kiln==2.0\n"})
    app.install("kiln", "2.0", {"kiln/__init__.py": OLD})
    app.install("boardkit", "1.0", {"boardkit/__init__.py": WORKS}, "Requires-Dist: kiln\n")
    assert steps_of(plan_of(app, "HEAD")) == [("kiln", "1.0", "2.0", "requirements.txt")]


def test_base_sees_a_submodule_move(app, kiln):
    app.commit(
        {
            "requirements.txt": None,
            ".gitmodules": '[submodule "k"]\npath = k\nurl = https://github.com/octo/kiln\n',
        }
    )
    for commit in (kiln.first, kiln.drop):
        git(app.root, "update-index", "--add", "--cacheinfo", f"160000,{commit},k")
        git(app.root, "commit", "--quiet", "--message=Move kiln")
    package = app.package("--base", "HEAD~1")
    assert (package["from"], package["to"]) == ("v1.0", "v2.0")
