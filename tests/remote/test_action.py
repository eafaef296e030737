"""The action for pull requests. Its shell steps are run; the actions that it uses are only read."""

import os
import re
import subprocess
import sys

import pytest
import yaml

from tests.repositories import git
from tests.sites import PROJECT

ACTION = yaml.safe_load((PROJECT / "action.yml").read_text("utf-8"))
STEPS = {step.get("name") or step["uses"].partition("@")[0]: step for step in ACTION["runs"]["steps"]}
FOLDER = "-my $(code)"  # a name that a careless script would take for an option, split or run

# A package that needs no index to be built or installed
BACKEND = """
import zipfile

def build_wheel(folder, *_, **__):
    with zipfile.ZipFile(f"{folder}/tiny-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr("tiny.py", "")
        wheel.writestr("tiny-1.dist-info/METADATA", "Metadata-Version: 2.1\\nName: tiny\\nVersion: 1\\n")
        wheel.writestr("tiny-1.dist-info/WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\n")
        wheel.writestr("tiny-1.dist-info/RECORD", "")
    return "tiny-1-py3-none-any.whl"
"""


def run(name, folder, temp, **variables):
    """Run a step as a runner does, with a value for each of its variables."""
    step = STEPS[name]
    assert set(step["env"]) <= set(variables)
    environment = os.environ | {"RUNNER_TEMP": temp, "PIP_NO_INDEX": "1"} | variables
    command = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]]
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)


class Job:
    """A pull request that bumps kiln, whose new version no longer takes `cone`."""

    def __init__(self, github, temp):
        kiln = github.git("octo/kiln")
        for version, parameter in ("1.0", "cone=6"), ("2.0", ""):
            source = {"kiln/__init__.py": f"def fire(pot, {parameter}):\n    return pot\n"}
            source["pyproject.toml"] = f'[project]\nname = "kiln"\nversion = "{version}"\n'
            kiln.commit(f"Release {version} (#{version[0]})", files=source)
            kiln.tag(f"v{version}")
        self.temp, self.checkout, self.app = temp, temp / "checkout", github.git("octo/app")
        self.summary = temp / "summary.md"
        (temp / "pullbook-venv").symlink_to(sys.prefix)

    def check_out(self, call, *options):
        start = {
            "app.py": f"import kiln\n\n{call}\n",
            "requirements.txt": "kiln==1.0\n",
            "pyproject.toml": '[tool.pullbook]\nrepos = { kiln = "octo/kiln" }\n',
        }
        base = self.app.commit("Start", files={f"{FOLDER}/{name}": text for name, text in start.items()})
        self.app.commit("Bump kiln", files={f"{FOLDER}/requirements.txt": "kiln==2.0\n"})
        git(self.temp, "clone", *options, self.app.path.as_uri(), self.checkout)
        return base

    def check(self, base):
        inputs = {"DIRECTORY": FOLDER, "PROBABLE": "true", "BASE": base, "GITHUB_TOKEN": ""}
        places = {"XDG_CACHE_HOME": self.temp / "cache", "GITHUB_STEP_SUMMARY": self.summary}
        return run("Check", self.checkout, self.temp, **inputs, **places)


@pytest.fixture
def job(github, tmp_path):
    return Job(github, tmp_path)


def test_a_bump_that_breaks_a_line_marks_it_and_fails_from_a_shallow_checkout(job):
    done = job.check(job.check_out("kiln.fire(1, cone=6)", "--depth=1"))
    assert done.returncode == 3, done.stderr
    assert f"::error file={FOLDER}/app.py,line=3," in done.stdout
    assert "`kiln.fire()` no longer takes `cone`." in job.summary.read_text("utf-8")
    assert git(job.checkout, "status", "--porcelain") == ""


def test_a_harmless_bump_passes_and_a_whole_checkout_stays_whole(job):
    done = job.check(job.check_out("kiln.fire(1)"))
    assert (done.returncode, "::error" in done.stdout) == (0, False), done.stderr
    assert "no break found" in job.summary.read_text("utf-8")
    assert git(job.checkout, "rev-parse", "--is-shallow-repository") == "false"


def test_without_a_base_the_pin_is_checked_against_the_latest_release(job):
    job.check_out("kiln.fire(1, cone=6)", "--depth=1")
    git(job.checkout, "remote", "remove", "origin")
    (job.checkout / FOLDER / "requirements.txt").write_text("kiln==1.0\n")
    done = job.check("")
    assert done.returncode == 3, done.stderr


def test_a_base_that_cannot_be_fetched_fails_and_says_what_to_do(job):
    job.check_out("kiln.fire(1)", "--depth=1")
    done = job.check("1" * 40)
    assert (done.returncode, "fetch-depth: 0" in done.stdout) == (1, True)


def test_the_action_installs_its_own_folder_apart_and_runs_nothing_of_the_checkout(tmp_path):
    action, checkout = tmp_path / "the action", tmp_path / "checkout"
    action.mkdir()
    checkout.mkdir()
    (action / "backend.py").write_text(BACKEND)
    (action / "pyproject.toml").write_text(
        '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'
    )
    for name in ("venv.py", "pip.py"):
        (checkout / name).write_text("raise SystemExit('the checkout ran')")
    done = run("Install Pullbook", checkout, tmp_path, PYTHON=sys.executable, GITHUB_ACTION_PATH=action)
    assert done.returncode == 0, done.stderr
    assert list(tmp_path.glob("pullbook-venv/lib/*/site-packages/tiny.py"))
    assert STEPS["actions/setup-python"]["with"]["update-environment"] is False


def test_no_script_holds_an_expression_or_changes_the_job():
    scripts = [step["run"] for step in STEPS.values() if "run" in step]
    assert scripts
    assert not re.search(r"\$\{\{|GITHUB_PATH|GITHUB_ENV", "".join(scripts))


def test_the_cache_is_what_check_writes_and_by_default_only_a_pull_request_saves_it():
    restore, save = (STEPS[f"actions/cache/{half}"] for half in ("restore", "save"))
    folder = f"{STEPS['Check']['env']['XDG_CACHE_HOME']}/pullbook"
    assert restore["with"]["path"] == save["with"]["path"] == folder
    assert "&& (github.event_name == 'pull_request' || inputs.share-cache == 'true')" in save["if"]
    assert ACTION["inputs"]["share-cache"]["default"] == "false"


def test_the_manual_lists_every_input():
    page = (PROJECT / "docs/pull-requests.md").read_text("utf-8")
    table = page.partition("| Input |")[2].partition("\n\n")[0]
    assert re.findall(r"^\| `([\w-]+)`", table, re.M) == list(ACTION["inputs"])
