"""Ask package indexes through pip, which knows the user's mirrors and credentials. It installs nothing."""

import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from time import monotonic
from typing import Any, NamedTuple
from urllib.parse import unquote, urlsplit
from urllib.request import url2pathname

from packaging.utils import parse_wheel_filename
from packaging.version import Version

from pullbook.remote import RefusedError, RemoteError
from pullbook.text import clean_line

PATIENCE_SECONDS = 180  # for one run of pip, which earns one more for each `SLOWEST` bytes of a download
SLOWEST = 50_000
LARGEST_DOWNLOAD = 4_000_000_000  # bytes

# Called with the bytes of a download that have come, and their total or 0. It may raise, to stop pip.
Watch = Callable[[int, int], None]

# As `-m pip`, but its temporary files stay. Where an index serves no metadata, a dry run downloads the wheel,
# and no option keeps that. Collecting garbage would be a quarter of so short a run.
_MAIN = (
    "import atexit, gc; gc.set_threshold(1_000_000); atexit.register(gc.freeze); "
    "import runpy, shutil; shutil.rmtree = lambda *a, **k: 0; runpy.run_module('pip', None, '__main__')"
)
# Always `install`, since `download` and `index` would miss an index that is set under [install].
_COMMAND = (
    "install", "--dry-run", "--report=report.json", "--target=target", "--no-user", "--ignore-installed",
    "--no-deps", "--only-binary=:all:", "--ignore-requires-python", "--no-input", "--no-color", "-vv",
    "--retries=1", "--resume-retries=1", "--progress-bar=raw", "--no-cache-dir",
    "--disable-pip-version-check",
)  # fmt: skip
# A variable outranks pip's files, unless it is empty. So a space stands for an empty list.
_SWITCHED_OFF = {
    **dict.fromkeys(("REQUIRE_VIRTUALENV", "REQUIRE_VENV", "REQUIRE_HASHES", "ONLY_DEPS"), "0"),
    **dict.fromkeys(("QUIET", "VERBOSE"), "0"),
    **dict.fromkeys(("REQUIREMENT", "REQUIREMENTS_FROM_SCRIPT", "EDITABLE", "CONSTRAINT"), " "),
    **dict.fromkeys(("USE_FEATURE", "USE_DEPRECATED"), " "),
    **dict.fromkeys(("GROUP", "LOG"), ""),
}
_ADDRESS = re.compile(r"(?:https?|file)://[!-~]+", re.IGNORECASE)
_PROGRESS = re.compile(r"Progress (\d{1,20}) of (\d{1,20})")
_FOUND = re.compile(r"^ *Found link .*, version: (\S+)$", re.MULTILINE)
_YANKED = re.compile(r"^ERROR: Ignored the following yanked versions: (.*)", re.MULTILINE)
# The file's name in: Skipping link: none of the wheel's tags (...) are compatible (...): https://...
_FOREIGN = re.compile(r"^ *Skipping link: none of the wheel's tags .*?\): [^\s?#]*/([^\s/?#]+\.whl)", re.M)
# pip passes over a page that it cannot get, and then says that no version exists.
_UNANSWERED = re.compile(r"^ *(?:Could not fetch URL \S+ (?!404 )|WARNING: (?=Skipping page))(.*)", re.M)
_EXCEPTION = re.compile(r"^(?:[\w.]+\.[A-Z]\w+|\w+Error): (.*)", re.MULTILINE)
_COMPLAINT = re.compile(r"^ *(?:Discarding \S+(?: \(.*?\))*: (?:Requested .*? has )?|ERROR: |× )(.*)", re.M)
# The `user:secret@` and the `?signature=...` of an address
_SECRETS = re.compile(r"(?<=://)\S+@|\?\S+")
_PLAINLY = {
    "DO NOT MATCH THE HASHES": "the file does not have the hash that the index gave",
    "Incomplete(?:Read|Download)": "the index's answer was cut off",
    "Wheel .* is invalid": "the file that the index gave is no valid wheel",
}
_NO_MATCH = "\nERROR: No matching distribution found"
_NEXT_STEP = "Check the network and pip's settings (`pip config list`), and run again."


class IndexedWheel(NamedTuple):
    """The wheel that pip chose for a version."""

    requirement: str  # one that makes pip download just this file
    target: tuple[str, ...]  # the options that make pip accept it
    metadata: dict[str, Any]
    file: Path | None  # if it is on this disk, or pip had to download it for its metadata


class Pip:
    """Asks about one package. `name` is normalised, and downloads stay in `scratch`."""

    def __init__(self, name: str, indexes: tuple[str, ...], scratch: Path) -> None:
        self._name, self._scratch = name, scratch
        self._settings = {f"PIP_{key}": value for key, value in _SWITCHED_OFF.items()}
        self._settings["_PIP_RUNNING_IN_SUBPROCESS"] = "1"  # or the setting `python` would start another
        named = [index for index in indexes if index]
        if not all(map(_ADDRESS.fullmatch, named)):
            raise RemoteError("its index is not an http, https or file address. Correct that in its pin.")
        self._options = [f"--extra-index-url={index}" for index in named]
        if "" not in indexes:
            self._options[0] = f"--index-url={named[0]}"
            self._settings |= {"PIP_EXTRA_INDEX_URL": " ", "PIP_FIND_LINKS": " "}

    def latest(self) -> Version:
        """The newest final version that has a wheel, and is not yanked."""
        passed_over: set[Version] = set()
        target: tuple[str, ...] = ()
        for _ in range(4):  # pip says whether a wheel is yanked only if it could install it
            log, _ = self._run(f"{self._name}<0.dev0", target, lambda *_: None)  # which nothing satisfies
            found, foreign = _versions(_FOUND.findall(log)), _foreign_wheels(log)
            # Some indexes answer 403 for a package that they lack.
            if not _says_none(log, excused="403 " if found or foreign else None):
                raise _failure(log)
            passed_over |= _versions(",".join(_YANKED.findall(log)).split(","))
            if not (finals := [v for v in {*found, *foreign} - passed_over if not v.is_prerelease]):
                break
            if (newest := max(finals)) in found:
                return newest
            if target == foreign[newest]:
                passed_over.add(newest)
            target = foreign[newest]
        raise self._lacking(log, "a final release")

    def choose(self, version: Version, watch: Watch) -> IndexedWheel:
        """Find a version's wheel: one for this machine, or else one for any CPython on Linux."""
        requirement = f"{self._name}=={version}"
        log, wheel = self._run(requirement, (), watch)
        targets = [target for other, target in _foreign_wheels(log).items() if _is(other, version)]
        if not wheel and not any(_is(other, version) for other in _versions(_FOUND.findall(log))):
            if targets:
                log, wheel = self._run(requirement, targets[0], watch)
            elif _says_none(log):
                raise self._lacking(log, f"version {version}")
        if not wheel:
            raise _failure(log)
        return wheel

    def download(self, chosen: IndexedWheel, watch: Watch) -> Path:
        """Fetch a wheel. pip checks it against the hash that the index gave."""
        log, wheel = self._run(chosen.requirement, chosen.target, watch)
        if not wheel or not wheel.file:
            raise _failure(log)
        return wheel.file

    def _lacking(self, log: str, what: str) -> RefusedError:
        if not re.search(r"^ *(?:Found link|Skipping link: (?!not a file))", log, re.MULTILINE):
            return RefusedError(f"its index has no package {self._name}. Check the name, and pip's index.")
        return RefusedError(
            f"its index has no wheel of {what} of {self._name}, and Pullbook builds nothing from source. "
            "Check the version, or choose one that has a wheel."
        )

    def _run(self, wanted: str, target: tuple[str, ...], watch: Watch) -> tuple[str, IndexedWheel | None]:
        """Return all that pip printed, and the wheel that it would install."""
        folder = Path(tempfile.mkdtemp(dir=self._scratch))
        command = (sys.executable, "-P", "-c", _MAIN, *_COMMAND, *self._options, *target, "--", wanted)
        env = os.environ | self._settings | {"TMPDIR": str(folder), "PYTHONIOENCODING": "utf-8"}
        log = folder / "log"
        with (
            log.open("ab") as out,
            subprocess.Popen(
                command, cwd=folder, env=env, stdin=subprocess.DEVNULL, stdout=out, stderr=out
            ) as pip,
        ):
            try:
                _follow(pip, log, watch)
            finally:
                pip.kill()
        printed = log.read_text("utf-8", "replace")
        if pip.returncode:
            return printed, None
        (item,) = json.loads((folder / "report.json").read_bytes())["install"]
        url, archive = item["download_info"]["url"], item["download_info"].get("archive_info", {})
        if not _ADDRESS.fullmatch(url) or not unquote((parts := urlsplit(url)).path).endswith(".whl"):
            raise RemoteError(f"its index gave an address that is no wheel's. {_NEXT_STEP}")
        hashes = "&".join(f"{kind}={value}" for kind, value in archive.get("hashes", {}).items())
        file = Path(url2pathname(parts.path)) if parts.scheme == "file" else None
        requirement = f"{self._name} @ {parts._replace(fragment=''.join(hashes.split())).geturl()}"
        file = file or next(folder.glob("pip-unpack-*/*.whl"), None)
        return printed, IndexedWheel(requirement, target, item["metadata"], file)


def _follow(pip: "subprocess.Popen[bytes]", log: Path, watch: Watch) -> None:
    """Wait for pip. Its own timeout ends a stall, but not an answer that drips or never ends."""
    start, most, pending = monotonic(), 0, ""
    with log.open(encoding="utf-8", errors="replace") as printed:
        while pip.returncode is None:
            with suppress(subprocess.TimeoutExpired):
                pip.wait(0.05)
            *lines, pending = (pending + printed.read()).split("\n")
            for counter in filter(None, map(_PROGRESS.fullmatch, lines)):
                done, total = int(counter[1]), int(counter[2])
                if max(done, total) > LARGEST_DOWNLOAD:
                    raise RemoteError(
                        f"its wheel is over {LARGEST_DOWNLOAD // 10**9} GB, which is the most that is "
                        "downloaded. Install that version, and run again."
                    )
                most = max(most, done)
                watch(done, total)
            if pip.returncode is None and monotonic() - start > PATIENCE_SECONDS + most / SLOWEST:
                raise RemoteError(f"its index is too slow, so pip was stopped. {_NEXT_STEP}")


def _is(offered: Version, asked: Version) -> bool:
    return asked in (offered, Version(offered.public))


def _versions(texts: list[str]) -> set[Version]:
    versions = set()
    for text in texts:
        with suppress(ValueError):
            versions.add(Version(text))
    return versions


def _foreign_wheels(log: str) -> dict[Version, tuple[str, ...]]:
    """The versions with a Linux wheel that this machine cannot run, and the options for one of each."""
    targets = {}
    for name in sorted(_FOREIGN.findall(log), key=lambda name: ("x86_64" in name, name)):  # the last counts
        with suppress(ValueError):
            _, version, _, tags = parse_wheel_filename(unquote(name))
            for tag in sorted(map(str, tags)):
                if found := re.fullmatch(r"[cp][py](3\d{0,2})-(\w+)-(\w*linux\w+|any)", tag):
                    options = zip(("python-version", "abi", "platform"), found.groups(), strict=True)
                    targets[version] = tuple(f"--{option}={value}" for option, value in options)
    return targets


def _says_none(log: str, excused: str | None = None) -> bool:
    """Whether every index answered, and pip found no match."""
    unanswered = [cause for cause in _UNANSWERED.findall(log) if not (excused and cause.startswith(excused))]
    return not unanswered and _NO_MATCH in log


def _failure(log: str) -> RemoteError:
    if _NO_MATCH in log:
        causes = _UNANSWERED.findall(log) or _COMPLAINT.findall(log)
    else:
        causes = _EXCEPTION.findall(log)[-1:] or _COMPLAINT.findall(log) or log.strip().split("\n")[-1:]
    cause = (
        clean_line(_SECRETS.sub("", causes[0].rpartition(" because of ")[2]))
        .removesuffix(" - skipping")[:300]
        .rstrip(".:")
    )
    cause = next((plain for sign, plain in _PLAINLY.items() if re.search(sign, causes[0])), cause)
    return RemoteError(f"pip failed: {cause or 'it was stopped'}. {_NEXT_STEP}")
