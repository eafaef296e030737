"""The other tools. The `bench` extra installs git-cliff and griffe."""

import shutil

import yaml

from tests.benchmark.measure import BIN, measure
from tests.sites import starter_look

_CLIFF_SETTINGS = """\
[changelog]
body = '''
## {{ version | default(value="Unreleased") }}
{% for commit in commits %}- {{ commit.message | split(pat="\\n") | first }}
{% endfor %}'''
[git]
conventional_commits = false
filter_unconventional = false
"""


def material(markdown, root):
    """Build Markdown with MkDocs Material alone. Only the front page is in the navigation."""
    shutil.rmtree(root, ignore_errors=True)
    shutil.copytree(markdown, root / "docs/changelog")
    config = {"site_name": "Peer", "use_directory_urls": False, "nav": ["changelog/index.md"]}
    (root / "mkdocs.yml").write_text(yaml.safe_dump(config | starter_look()))
    return measure(BIN / "mkdocs", "build", "--quiet", cwd=root)


def git_cliff(clone, tags, root):
    """List every commit of a clone's default branch under its release, offline."""
    (root / "cliff.toml").write_text(_CLIFF_SETTINGS)
    options = ["--offline", "--config", root / "cliff.toml", "--repository", clone, "--tag-pattern", tags]
    return measure(BIN / "git-cliff", *options, cwd=root)


def griffe(tree, package, old, new):
    """Check a package between two tags. It adds work trees to `tree`, and exits 1 if it finds a break."""
    options = ["--against", old, "--base-ref", new, "--search", ".", "--search", "src"]
    # Without --no-inspection it would import what it cannot parse.
    return measure(BIN / "griffe", "check", package, *options, "--no-inspection", cwd=tree, exits=(0, 1))
