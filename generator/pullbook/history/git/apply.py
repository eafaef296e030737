"""Whether git would apply a patch to a commit. The clone is only read."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from subprocess import DEVNULL, PIPE
from tempfile import TemporaryDirectory

from pullbook.history.git.clone import Clone, GitError
from pullbook.history.git.objects import MissingObjectError
from pullbook.support.files import writing_temporary_files


class PatchTarget:
    """A commit, as the index of a scratch repository that borrows a clone's objects and has no remote."""

    def __init__(self, scratch: Clone) -> None:
        self._scratch = scratch

    def takes(self, patch: bytes, *options: str) -> bool:
        """Whether `git apply` accepts a patch. Raises `MissingObjectError` if that cannot be told."""
        return self.apply(patch, "--check", *options)

    def apply(self, patch: bytes, *options: str) -> bool:
        """Apply a patch if `git apply` accepts it, so that later ones meet its changes."""
        with self._scratch.start(["apply", "--cached", *options], PIPE, PIPE) as process:
            complaint = process.communicate(patch)[1]
        if b"error: failed to read " in complaint:
            raise MissingObjectError(complaint)
        return process.returncode == 0


@contextmanager
def patch_target(clone: Clone, commit: str) -> Iterator[PatchTarget]:
    """Make a commit ready to be asked about patches."""
    facts = clone.ask("rev-parse", "--show-object-format", "--path-format=absolute", "--git-path", "objects")
    object_format, objects = facts.split("\n", 1)
    with writing_temporary_files(), TemporaryDirectory(prefix="pullbook-") as folder:
        scratch = Clone(Path(folder))
        scratch.ask("init", "--template=", f"--object-format={object_format}")
        (scratch.path / "objects/info/alternates").write_text(objects, "utf-8")
        scratch.ask("read-tree", commit)
        yield PatchTarget(scratch)


def commit_applies(clone: Clone, commit: str, onto: str) -> bool | None:
    """Whether what a commit did to its first parent applies to another. None if the clone lacks the files."""
    with suppress(GitError, MissingObjectError), patch_target(clone, onto) as target:
        arguments = ["diff-tree", "--binary", "--find-renames", "--no-textconv", f"{commit}^", commit]
        patch = b"\n".join(clone.stream(arguments, separator=b"\n"))
        return target.takes(patch) if patch else None
    return None


def merged(base: str, ours: str, theirs: str) -> str | None:
    """What a three-way merge makes of some texts, or None if they conflict."""
    with writing_temporary_files(), TemporaryDirectory(prefix="pullbook-") as folder:
        files = [Path(folder, name) for name in ("ours", "base", "theirs")]
        for file, text in zip(files, (ours, base, theirs), strict=True):
            file.write_bytes(text.encode(errors="surrogateescape"))
        with Clone(Path(folder)).start(["merge-file", "--stdout", *map(str, files)], DEVNULL, DEVNULL) as git:
            result = git.communicate()[0]
    return None if git.returncode else result.decode(errors="surrogateescape")
