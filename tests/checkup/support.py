"""A package whose second version breaks a call, and a project that makes it."""

import json

from click.testing import CliRunner

from pullbook.checkup.plan import make_plan
from pullbook.checkup.project import UserProject
from pullbook.checkup.run import Run
from pullbook.checkup.usage import Usage
from pullbook.cli import main
from tests.remote.index import install
from tests.repositories import git

OLD = "def fire(pot, cone=6):\n    return pot\n"
NEW = "def fire(pot):\n    return pot\n"
BREAKS = "import kiln\n\nkiln.fire('jug', cone=9)\n"
WORKS = "import kiln\n\nkiln.fire('jug')\n"
REPOS = '[tool.pullbook]\nrepos = { kiln = "octo/kiln" }\n'
SOURCE = "Project-URL: Source, https://github.com/octo/kiln\n"


class Kiln:
    """v1.0, #7 which drops `cone`, and v2.0."""

    def __init__(self, github, repo="octo/kiln", name="kiln", module="kiln", files=None):
        self.git, self.file = github.git(repo), f"{module}/__init__.py"
        start = {self.file: OLD, "pyproject.toml": f'[project]\nname = "{name}"\n', **(files or {})}
        self.first = self.git.commit("Start", files=start)
        self.git.tag("v1.0")
        self.git.commit("Tidy the notes (#6)", files={"NOTES": "Tidy.\n"})
        self.drop = self.git.commit("Drop the cone (#7)", files={self.file: NEW})
        self.git.tag("v2.0", annotated=True)


def publish(index, name="kiln", module="kiln", metadata=""):
    for version, text in (("1.0", OLD), ("2.0", NEW)):
        index.publish(name, version, {f"{module}/__init__.py": text}, metadata)


class App:
    def __init__(self, root):
        self.root = root
        self.write({"app.py": BREAKS, "requirements.txt": "kiln==1.0\n"})

    def write(self, files):
        for path, text in files.items():
            file = self.root / path
            file.parent.mkdir(parents=True, exist_ok=True)
            file.unlink() if text is None else file.write_text(text, "utf-8")

    def commit(self, files=None):
        self.write(files or {})
        git(self.root, "init", "--quiet")
        git(self.root, "add", "--all")
        git(self.root, "commit", "--quiet", "--allow-empty", "--message=Work")

    def install(self, name, version, files, metadata=""):
        self.write({".venv/pyvenv.cfg": "version = 3.11.7\n"})
        return install(self.root / ".venv/lib/python3.11/site-packages", name, version, files, metadata)

    def run(self, *arguments, exit_code):
        result = CliRunner().invoke(
            main, ["check", str(self.root), *map(str, arguments)], catch_exceptions=False
        )
        assert result.exit_code == exit_code, result.output
        return result

    def report(self, *arguments, exit_code):
        return json.loads(self.run("--format", "json", *arguments, exit_code=exit_code).stdout)

    def package(self, *arguments, exit_code=3):
        (package,) = self.report(*arguments, exit_code=exit_code)["packages"]
        return package


def step_of(package):
    return package["name"], package["repo"], package["from"], package["to"]


def pulls_of(package):
    return [[entry["number"] for entry in finding["entries"]] for finding in package["findings"]]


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
