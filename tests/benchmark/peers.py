"""The other tools. The `bench` extra installs git-cliff, griffe and Pagefind. Hugo must be on PATH."""

import re
import shutil
import sys

import yaml

from tests.benchmark.measure import BIN, RunError, in_all, measure
from tests.repositories import git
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
_HUGO_SETTINGS = """\
disableKinds = ["taxonomy", "term", "rss"]
uglyURLs = true
markup.goldmark.renderer.unsafe = true
"""
_FOR_HUGO = re.compile(r"^(?:url|kind)(?=: )|\{\{(?=[<%])", re.MULTILINE)
_HUGO_LAYOUT = """\
<!doctype html><html lang="en"><meta charset="utf-8"><title>{{ .Title }}</title>
<main data-pagefind-body>{{ .Content }}</main></html>"""


def material(markdown, root):
    """Build Markdown with MkDocs Material alone. Only the front page is in the navigation."""
    shutil.rmtree(root, ignore_errors=True)
    shutil.copytree(markdown, root / "docs/changelog")
    config = {"site_name": "Peer", "use_directory_urls": False, "nav": ["changelog/index.md"]}
    (root / "mkdocs.yml").write_text(yaml.safe_dump(config | starter_look()))
    return measure(BIN / "mkdocs", "build", "--quiet", cwd=root)


def hugo_with_pagefind(markdown, root):
    """Build Markdown with a bare layout, and index it."""
    shutil.rmtree(root, ignore_errors=True)
    (root / "layouts/_default").mkdir(parents=True)
    (root / "hugo.toml").write_text(_HUGO_SETTINGS)
    for layout in ("single", "list"):
        (root / f"layouts/_default/{layout}.html").write_text(_HUGO_LAYOUT)
    pages = list(markdown.rglob("*.md"))
    for page in pages:
        # To Hugo, an index.md makes one page of its whole folder, `url` and `kind` are settings,
        # and {{< starts a shortcode.
        file = root / "content" / page.relative_to(markdown)
        file = file.with_stem("_index") if file.stem == "index" else file
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(_FOR_HUGO.sub(r"\g<0>_", page.read_text("utf-8")), "utf-8")
    built = measure("hugo", "--quiet", cwd=root)
    if (count := len(list(root.glob("public/**/*.html")))) < len(pages):
        raise RunError(f"Hugo built {count} of {len(pages)} pages.")
    return in_all(built, measure(sys.executable, "-m", "pagefind", "--site", "public", cwd=root))


def ty_twice(clone, tags, code, root):
    """Return a way to run ty on some code against each of two tags, whose files are checked out first.

    What breaks is whatever only the second run reports. Nothing else that the code imports is installed.
    """
    root.mkdir()
    measure(sys.executable, "-m", "venv", "--without-pip", "empty", cwd=root)
    (root / "ty.toml").write_text("[analysis]\nrespect-type-ignore-comments = false\n")
    command = [BIN / "ty", "check", "--python", root / "empty", "--config-file", root / "ty.toml"]
    command += ["--output-format", "concise", "--exit-zero", "--extra-search-path"]
    trees = [root / side for side in ("old", "new")]
    for tree, tag in zip(trees, tags, strict=True):
        git(clone, "worktree", "add", "--detach", tree, tag)
    tops = [tree / "src" if (tree / "src").is_dir() else tree for tree in trees]
    return lambda: in_all(*(measure(*command, top, ".", cwd=code) for top in tops))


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
