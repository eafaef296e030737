"""A running `ty server`, and the Language Server Protocol as far as it is needed here."""

import json
import os
import subprocess
from contextlib import suppress
from itertools import count
from pathlib import Path
from threading import Event, Thread
from time import monotonic
from typing import Any

from ty import find_ty_bin

LONGEST_WAIT = 120  # seconds, for one answer

_CAPABILITIES = {"general": {"positionEncodings": ["utf-8"]}, "textDocument": {"diagnostic": {}}}


class CheckerError(Exception):
    """The type checker gave no answer. The message says why."""


class TyServer:
    """Answers one request at a time. It is given no setting but those in its project's `ty.toml`."""

    def __init__(self, project: Path, settings: Path) -> None:
        homes = ("HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME", "APPDATA", "LOCALAPPDATA")
        environment = dict.fromkeys(homes, str(settings.parent)) | {"TY_MAX_PARALLELISM": "1"}
        environment |= {name: os.environ[name] for name in ("SYSTEMROOT",) if name in os.environ}
        self._numbers, self._closed = count(), Event()
        self._asked_at: float | None = None
        self._is_late = False
        try:
            pipe, command = subprocess.PIPE, [find_ty_bin(), "server"]
            self._process = subprocess.Popen(
                command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, cwd=project, env=environment
            )
        except OSError as error:
            raise CheckerError(f"ty could not be started: {error.strerror or error}") from error
        try:
            self._start(project, settings)
        except BaseException:
            self.close()
            raise

    def ask(self, method: str, parameters: dict[str, Any]) -> Any:
        """Send a request, and return its result."""
        number = next(self._numbers)
        self._send({"id": number, "method": method, "params": parameters})
        while (message := self._receive()).get("id") != number or "method" in message:
            pass
        self._asked_at = None
        if "error" in message:
            raise CheckerError("ty failed on it")
        return message["result"]

    def tell(self, method: str, parameters: dict[str, Any]) -> None:
        """Send a notification."""
        self._send({"method": method, "params": parameters})
        self._asked_at = None

    def close(self) -> None:
        """End the program. It has nothing to save."""
        self._closed.set()
        self._process.kill()
        with suppress(OSError):
            self._process.communicate()

    def _start(self, project: Path, settings: Path) -> None:
        try:
            Thread(target=self._watch, daemon=True).start()
        except RuntimeError as error:
            raise CheckerError("memory ran out") from error
        folders = [{"uri": project.as_uri(), "name": "code"}]
        options = {"configurationFile": str(settings)}
        self.ask(
            "initialize",
            {"workspaceFolders": folders, "capabilities": _CAPABILITIES, "initializationOptions": options},
        )
        self.tell("initialized", {})

    def _send(self, message: dict[str, Any]) -> None:
        assert self._process.stdin
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self._asked_at = monotonic()
        try:
            self._process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
            self._process.stdin.flush()
        except OSError as error:
            raise self._stopped() from error

    def _receive(self) -> dict[str, Any]:
        assert self._process.stdout
        try:
            length = int(self._process.stdout.readline().removeprefix(b"Content-Length:"))
            self._process.stdout.readline()
            message: dict[str, Any] = json.loads(self._process.stdout.read(length))
        except ValueError as error:
            raise self._stopped() from error
        return message

    def _stopped(self) -> CheckerError:
        if self._is_late:
            return CheckerError(f"ty gave no answer in {LONGEST_WAIT} seconds")
        return CheckerError("ty stopped, as it does when memory runs out")

    def _watch(self) -> None:
        """End a program that hangs, which ends the read or the write that waits for it."""
        while not self._closed.wait(LONGEST_WAIT / 10):
            if (asked_at := self._asked_at) and monotonic() - asked_at > LONGEST_WAIT:
                self._is_late = True
                self._process.kill()
