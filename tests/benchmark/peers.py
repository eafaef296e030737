"""The other tools, each given the Markdown that Pullbook generated."""

import shutil
import sys
from pathlib import Path

import yaml

from tests.benchmark.measure import measure
from tests.sites import starter_look

BIN = Path(sys.executable).parent
_HUGO_FILES = {
    "hugo.toml": 'disableKinds = ["taxonomy", "term", "rss"]\n[markup.goldmark.renderer]\nunsafe = true\n',
    "layouts/_default/single.html": '<html lang="en"><title>{{ .Title }}</title><main>{{ .Content }}</main>',
    "layouts/_default/list.html": '<html lang="en"><title>{{ .Title }}</title><main>{{ .Content }}</main>',
}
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


def mkdocs(markdown, root):
    _material_site(markdown, root)
    return measure(BIN / "mkdocs", "build", "--quiet", cwd=root)


def zensical(markdown, root):
    _material_site(markdown, root)
    return measure(BIN / "zensical", "build", cwd=root)


def hugo_and_pagefind(markdown, root):
    shutil.copytree(markdown, root / "content/changelog")
    for page in (root / "content").rglob("*.md"):
        # Hugo reserves `url` and `kind`, and would take a folder with an index.md for a single page.
        text = (
            page.read_text("utf-8").replace("\nurl: ", "\nsource: ", 1).replace("\nkind: ", "\nchange: ", 1)
        )
        page.unlink()
        page.with_name("_index.md" if page.name == "index.md" else page.name).write_text(text, "utf-8")
    for name, text in _HUGO_FILES.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    built = measure("hugo", "--quiet", "--destination", "site", cwd=root)
    return built.then(measure(sys.executable, "-m", "pagefind", "--site", "site", cwd=root))


def git_cliff(clone, root, tags):
    (root / "cliff.toml").write_text(_CLIFF_SETTINGS)
    options = ["--offline", "--config", root / "cliff.toml", "--repository", clone, "--tag-pattern", tags]
    return measure(BIN / "git-cliff", *options, cwd=root)


def _material_site(markdown, root):
    shutil.copytree(markdown, root / "docs/changelog")
    config = {
        "site_name": "Peer",
        "use_directory_urls": False,
        "nav": ["changelog/index.md"],
        **starter_look(),
    }
    (root / "mkdocs.yml").write_text(yaml.safe_dump(config))


SITE_BUILDERS = {"MkDocs Material": mkdocs, "Zensical": zensical, "Hugo, then Pagefind": hugo_and_pagefind}
