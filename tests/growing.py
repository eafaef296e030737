"""Sites of any size, each of a shape whose cost could grow with the square of that size."""

from tests.repositories import git
from tests.support import Site, pull

_START = 1_700_000_000


def many_repositories(root, count):
    """One pull request in each of `count` repositories, and so as many projects."""
    site = Site(root)
    site.seed(*(pull(1, f"Add part {n}", repo=f"team{n}/tool{n}") for n in range(count)))
    return site


def revert_chain(root, count):
    """Each commit reverts the one before it, and one in twenty is released."""
    commands = []
    for number in range(1, count + 1):
        title = f"Revert #{number - 1}" if number > 1 else "Add a queue"
        commands.append(commit("refs/heads/main", f"{title} (#{number})", _START + number * 3600))
        if number % 20 == 0:
            commands.append(f"reset refs/tags/v1.{number // 20}\nfrom refs/heads/main\n\n")
    return _history_site(root, commands)


def many_tags(root, count, **settings):
    """Four commits for each of `count` releases. Each is cut on a branch, and picks the last of its four."""
    commands = []
    for number in range(1, count * 4 + 1):
        message, time = f"Add step {number} (#{number})", _START + number * 3600
        files = {f"app/part{number % 30}.py": f"def step_{number}(size):\n    return size + {number}\n"}
        if number % 4 == 0:
            tag = f"refs/tags/v1.{number // 4}.0"
            commands += [f"reset {tag}\nfrom refs/heads/main\n\n", commit(tag, message, time, files)]
        commands.append(commit("refs/heads/main", message, time, files))
    return _history_site(root, commands, **settings)


def commit(ref, message, time, files=None, who="Ada <ada@example.com>", parent=None):
    """Return the `git fast-import` command that adds a commit to `ref`."""
    lines = [f"commit {ref}", f"committer {who} {time} +0000", f"data {len(message.encode())}", message]
    lines += [f"from {parent}"] if parent else []
    for path, text in (files or {}).items():
        lines += [f"M 100644 inline {path}", f"data {len(text.encode())}", text]
    return "\n".join([*lines, ""])


def import_history(path, commands):
    """Make a bare repository from `git fast-import` commands."""
    path.mkdir(parents=True)
    git(path, "init", "--bare", "--initial-branch=main")
    git(path, "fast-import", "--quiet", stdin="".join(commands).encode())


def _history_site(root, commands, **settings):
    import_history(root / "app.git", commands)
    return Site(root, history=[{"repo": "octo/app", "git": "app.git", **settings}])
