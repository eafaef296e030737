"""What ty says of the user's code, under one version of the dependency."""

import ast
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit
from urllib.request import url2pathname

from pullbook.check.code.files import CodeFile, Spot
from pullbook.check.code.syntax import Point, end_of
from pullbook.check.definitions import parsed, path_at
from pullbook.check.source import DependencySource
from pullbook.check.ty.altered import AlteredFile
from pullbook.check.ty.server import CheckerError, TyServer
from pullbook.check.ty.stage import Stage
from pullbook.interface.layout import module_name
from pullbook.interface.revision import Revision
from pullbook.model.symbols import Symbol


class Standard(NamedTuple):
    """A name of the standard library, or of a type that is ty's own."""

    name: str


# What an expression leads to: the dependency's name, a binder or a module of the user's, or neither.
Target = Symbol | Spot | Standard

STAND_IN = Standard("")  # for another project's class, or a member of one
_UNKNOWN = Standard("Unknown")
UNKNOWN_TYPES = (_UNKNOWN, Standard("Any"), Standard("Never"), STAND_IN)
NONE = Standard("NoneType")


class Checker:
    """Starts ty when it is first asked. Every method may raise CheckerError."""

    def __init__(self, stage: Stage, side: str, revision: Revision) -> None:
        self._stage, self.revision, self.source = stage, revision, DependencySource(revision)
        self._folder, self._settings = stage.folder / side, stage.folder / f"{side}.toml"
        self._server: TyServer | None = None
        self._documents: dict[CodeFile, AlteredFile] = {}
        self._expected: list[CodeFile] = []
        self._answers: dict[tuple[str, ast.AST], list[Target]] = {}
        self._outside = cache(self._outside_target)

    def definitions(self, spot: Spot) -> list[Target]:
        """What binds a name or an attribute, past any imports. For one that is called, what runs too."""
        match spot.node:
            case ast.Attribute(owner, name) if self._answers.get(("typeDefinition", owner)) == [_UNKNOWN]:
                if not any(isinstance(each, ast.Attribute) for each in spot.syntax.binders.get(name, ())):
                    return []  # which saves asking
        return self._targets("definition", spot)

    def types(self, spot: Spot) -> list[Target]:
        """The modules, the classes or the functions that an expression may be, or be an instance of."""
        is_askable = isinstance(spot.node, ast.Name | ast.Attribute | ast.Call | ast.Subscript)
        return self._targets("typeDefinition", spot) if is_askable else []

    def types_within(self, module: str, node: ast.AST) -> list[Target]:
        """Like `types`, for an expression in one of the dependency's own modules."""
        path, (line, column) = self._folder / self.revision.place_of(module), end_of(node)
        position = {"line": line - 1, "character": max(column - 1, 0)}
        request = {"textDocument": {"uri": path.as_uri()}, "position": position}
        places = self._started().ask("textDocument/typeDefinition", request) or []
        return [self._target(place["uri"], place["range"], "typeDefinition") for place in places]

    def supertypes(self, spot: Spot) -> set[Target]:
        """Every class that an expression's type derives from."""
        places = self._ask("typeDefinition", spot)
        requests = ({"textDocument": {"uri": p["uri"]}, "position": p["range"]["start"]} for p in places)
        ask = self._started().ask
        pending = [item for each in requests for item in ask("textDocument/prepareTypeHierarchy", each) or ()]
        found: set[Target] = set()
        while pending:
            for item in ask("typeHierarchy/supertypes", {"item": pending.pop()}) or ():
                if (
                    target := self._target(item["uri"], item["selectionRange"], "typeDefinition")
                ) not in found:
                    found.add(target)
                    pending.append(item)
        return found

    def errors(self, top: Spot) -> Iterator[tuple[str, Point, Point]]:
        """The name of each rule that a file breaks, with where it does."""
        document = self._open(top.file)
        report = self._started().ask("textDocument/diagnostic", {"textDocument": self._named(top.file)})
        for item in report["items"]:
            if item.get("code") == "panic":
                raise CheckerError("ty failed on it")
            if "code" in item:
                start, end = (document.point(item["range"][side]) for side in ("start", "end"))
                yield item["code"], start, end

    def expect(self, files: Iterable[CodeFile]) -> None:
        """Start afresh, for some files. They are opened together, since each opening makes ty infer anew."""
        self.close()
        self._expected = list(files)

    def next_file(self) -> None:
        """Free what was kept for the last file."""
        self._answers.clear()

    def close(self) -> None:
        """End ty, until it is asked again."""
        if self._server:
            self._server.close()
        self._server, self._documents = None, {}

    def _targets(self, method: str, spot: Spot) -> list[Target]:
        if (method, spot.node) not in self._answers:
            found = (self._target(p["uri"], p["range"], method) for p in self._ask(method, spot))
            self._answers[method, spot.node] = list(dict.fromkeys(found))
        return self._answers[method, spot.node]

    def _ask(self, method: str, spot: Spot) -> list[dict[str, Any]]:
        line, column = end_of(spot.node)
        position = self._open(spot.file).position((line, max(column - 1, 0)))
        request = {"textDocument": self._named(spot.file), "position": position}
        return self._started().ask(f"textDocument/{method}", request) or []

    def _started(self) -> TyServer:
        if not self._server:
            self._stage.fill()
            self._server = TyServer(self._stage.code, self._settings)
            for file in self._expected:
                with suppress(RecursionError):  # which is told when that file is searched
                    self._open(file)
        return self._server

    def _open(self, file: CodeFile) -> AlteredFile:
        server = self._started()
        if file not in self._documents:
            document = self._stage.altered(file)
            opened = {**self._named(file), "languageId": "python", "version": 1, "text": document.text}
            server.tell("textDocument/didOpen", {"textDocument": opened})
            self._documents[file] = document
        return self._documents[file]

    def _named(self, file: CodeFile) -> dict[str, Any]:
        return {"uri": _uri_of(self._stage.place_of(file))}

    def _target(self, uri: str, found: dict[str, dict[str, int]], method: str) -> Target:
        path, start = _path_of(uri), found["start"]
        point = start["line"] + 1, start["character"]
        # A module is given as an empty range if it is a definition, and as its whole file if it is a type.
        is_module = point == (1, 0) and (method == "typeDefinition" or start == found["end"])
        if not (file := self._stage.files.get(path)):
            return self._outside(path, None if is_module else point)
        top = Spot.top_of(file)
        if is_module:
            return top
        binder = top.syntax.binder_at(
            self._documents[file].point(start) if file in self._documents else point
        )
        return top.at(binder) if binder else _UNKNOWN

    def _outside_target(self, path: Path, point: Point | None) -> Target:
        if path.is_relative_to(self._stage.packages):
            return STAND_IN
        if not path.is_relative_to(self._folder):
            rest = path.read_bytes().split(b"\n")[point[0] - 1][point[1] :] if point else b""
            return Standard(re.split(r"\W", rest.decode(errors="replace"))[0])
        module = module_name(path.relative_to(self._folder).as_posix(), [""]) or ""
        if not point:
            return Symbol("python", module, ())
        # The copy has each binder where the source has it, and any lazy imports after its end.
        is_written = point[0] <= self.source.text(module).count("\n")
        names = path_at(self.source.syntax(module) if is_written else parsed(path.read_text("utf-8")), point)
        return Symbol("python", module, names) if names else _UNKNOWN


_uri_of = lru_cache(maxsize=4096)(Path.as_uri)


@lru_cache(maxsize=4096)
def _path_of(uri: str) -> Path:
    return Path(url2pathname(urlsplit(uri).path))
