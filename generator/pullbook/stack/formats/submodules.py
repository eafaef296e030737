"""Git submodules. `.gitmodules` has their URLs, and the last commit of the clone has their commits."""

import posixpath
from collections import defaultdict

from pullbook.history.git.clone import Clone
from pullbook.problems import Problem
from pullbook.stack.dependency import git_address
from pullbook.stack.formats.file import PinsFile, Said


def parse(file: PinsFile) -> Said:
    """Read .gitmodules."""
    clone = Clone(file.path.parent)
    modules: dict[str, dict[str, str]] = defaultdict(dict)
    for setting in clone.stream(["config", "--null", "--list", "--file", str(file.path.absolute())]):
        key, _, value = setting.decode(errors="replace").partition("\n")
        name, _, field = key.removeprefix("submodule.").rpartition(".")
        if name:
            modules[name][field] = value
    for name, module in modules.items():
        if "path" not in module or "url" not in module:
            yield file.cut_short("one of its submodules lacks a `path` or a `url`")
            continue
        blank, url = file.dependency(file.line_at(file.text.find(f'"{name}"'))), module["url"]
        if url.startswith("."):
            if not (origin := git_address(clone.ask("config", "--get", "remote.origin.url"))):
                message = (
                    "this submodule's URL is relative to an `origin` that its clone lacks. Add that remote."
                )
                yield Problem(blank.place, message)
                continue
            url = f"https://{origin.host}/{posixpath.normpath(posixpath.join(origin.path, url))}"
        # 160000 commit 1a2b…9f, and then the path
        entry = clone.ask("ls-tree", "HEAD", "--", module["path"]).split()
        if entry[:1] == ["160000"]:
            yield blank.from_git(url, entry[2])
        else:
            yield blank.from_git(url).unknown("is a submodule that the last commit does not have")
