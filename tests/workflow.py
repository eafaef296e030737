"""The Pages workflow, as far as it can be run here: its shell step is run, and its actions are only read."""

import shutil
import subprocess

import yaml

from pullbook.publish.starter import starter_files

WORKFLOW = ".github/workflows/pages.yml"


def steps_of(text=None):
    """Each step by its name, or else by the action that it uses, in order. The default is `init`'s."""
    listed = yaml.safe_load(text or starter_files("mkdocs.yml")[WORKFLOW])["jobs"]["publish"]["steps"]
    return {step.get("name") or step["uses"].partition("@")[0]: step for step in listed}


def save_cache(root, steps, archive):
    """Run the step before the cache is saved, and move what would be saved to the folder `archive`."""
    *_, deploy, step, save = steps.values()
    assert (deploy, save) == (steps["actions/deploy-pages"], steps["actions/cache/save"])
    assert "if" not in save  # so it is skipped when the step fails
    assert "continue-on-error" not in step
    subprocess.run(["bash", "-eo", "pipefail", "-c", step["run"]], cwd=root, check=True)
    archive.mkdir()
    for path in save["with"]["path"].split():
        if (root / path).exists():
            (archive / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.move(root / path, archive / path)


def start_again(root, committed, archive):
    """Leave only a fresh checkout of the `committed` files, and the restored cache. Every file is new."""
    contents = {path: (root / path).read_bytes() for path in committed}
    shutil.rmtree(root)
    shutil.copytree(archive, root, copy_function=shutil.copy)
    for path, data in contents.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(data)
