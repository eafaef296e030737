"""Change a list in the settings file, and leave every other byte of it as it is.

The YAML is parsed only to learn where things are. Writing it out again would even out its indentation and
quoting, so the new lines are put into the text.
"""

import io
import json
import re
import shutil
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode

from pullbook.problems import UsageError
from pullbook.settings.schema import HistorySource, Settings
from pullbook.settings.workspace import Workspace, load_workspace, written_settings
from pullbook.support.files import locked, replacing
from pullbook.text.encoding import open_text

# The keys that lead to a list under `pullbook`, and the item to put at its end
Addition = tuple[tuple[str, ...], str | Mapping[str, object]]

_PLUGIN = "pullbook"
_STANDARD = "tag:yaml.org,2002:"
_KEEP_BYTES = "surrogateescape"  # a byte that does not fit the encoding comes back as it was
_KEPT_BYTE = re.compile("[\udc00-\udcff]")
_LINE_END = re.compile(r"\r\n?|\n")


@contextmanager
def editing(config_file: Path) -> Iterator[Workspace]:
    """Wait until no other command is editing the settings, and yield them as they then are."""
    with locked(load_workspace(config_file).cache / "settings.lock", "edit", wait=True):
        yield load_workspace(config_file)


def add_to_settings(config_file: Path, additions: Sequence[Addition]) -> None:
    """Make all the additions, or none if the file would then say anything else."""
    expected = written_settings(config_file).model_dump()
    document = _Document.read(config_file)
    for keys, item in additions:
        document = document.adding(keys, item)
        block = expected[keys[0]] if len(keys) > 1 else expected
        block[keys[-1]] += (item,)
    if not _write_if_right(config_file, document, Settings.model_validate(expected)):
        wanted = "; ".join(f"{json.dumps(item)} to `{'.'.join(keys)}`" for keys, item in additions)
        cause = "these settings are inherited, or come from a tag or an alias, so the file was not changed"
        raise UsageError(f"{config_file}: {cause}. Add {wanted} by hand.")


def remove_histories(config_file: Path, sources: Collection[HistorySource]) -> bool:
    """Take some histories out, and say whether that could be done without changing anything else."""
    settings, document = written_settings(config_file), _Document.read(config_file)
    for index in sorted(map(settings.history.index, sources), reverse=True):
        document = document.removing("history", index)
    kept = tuple(source for source in settings.history if source not in sources)
    return _write_if_right(config_file, document, settings.model_copy(update={"history": kept}))


class _SaysOtherwiseError(Exception):
    """Stops a draft from taking the file's place."""


def _write_if_right(config_file: Path, document: "_Document", expected: Settings) -> bool:
    target = config_file.resolve()
    with suppress(UsageError, _SaysOtherwiseError):
        with replacing(target) as draft:
            draft.write_bytes(document.data)
            shutil.copymode(target, draft)
            if written_settings(draft).model_dump() != expected.model_dump():
                raise _SaysOtherwiseError
        return True
    return False


class _Document:
    """The file's text. An edit gives a new one, or this one where the file has no place for the change."""

    def __init__(self, text: str, encoding: str) -> None:
        self._text, self._encoding = text, encoding
        self._newline = found[0] if (found := _LINE_END.search(text)) else "\n"
        # What the parser sees. It has the same positions, and ends with a line end.
        plain = _KEPT_BYTE.sub("?", text).replace("\N{NO-BREAK SPACE}", " ")
        self._plain = re.sub(r"\r(?!\n)", "\n", plain).removesuffix("\n") + "\n"

    @cached_property
    def _root(self) -> Any:
        return YAML(typ="safe", pure=True).compose(self._plain)

    @classmethod
    def read(cls, file: Path) -> "_Document":
        """Open a file in an encoding that gives every byte of it back."""
        data = file.read_bytes()
        found = open_text(data).encoding.replace("ascii", "utf-8")
        for encoding in (found, f"{found}-be"):  # Python writes UTF-16 and UTF-32 in one byte order only
            with suppress(UnicodeError, LookupError):
                if (text := data.decode(encoding, _KEEP_BYTES)).encode(encoding, _KEEP_BYTES) == data:
                    return cls(text, encoding)
        raise UsageError(f"{file}: an edit would change other characters in it. Save it as UTF-8 first.")

    @property
    def data(self) -> bytes:
        return self._text.encode(self._encoding, _KEEP_BYTES)

    def adding(self, keys: Sequence[str], item: object) -> "_Document":
        parent, key = self._listing()
        if parent is None or key is None:
            return self
        if isinstance(parent, MappingNode):
            return self._under(parent, [_PLUGIN, *keys], item)
        name = f"{{{_PLUGIN}: {{}}}}" if parent.flow_style else f"{_PLUGIN}:"
        return self._spliced(key.start_mark.index, key.end_mark.index, name).adding(keys, item)

    def removing(self, key: str, index: int) -> "_Document":
        options = _pair(self._listing()[0], _PLUGIN)[1]
        name, sequence = _pair(options, key)
        if name is None or not isinstance(sequence, SequenceNode) or index >= len(sequence.value):
            return self
        item = sequence.value[index]
        start, end = item.start_mark.index, _end_of(item)
        if start < name.start_mark.index or item.anchor or any(v.anchor for _, v in _pairs_in(item)):
            return self  # it is an alias, or an alias may need it
        if sequence.flow_style:
            comma = re.match(r":?\s*, *|:?", self._plain[end:])
            return self._spliced(start, end + (comma.end() if comma else 0), "")
        return self._spliced(self._line_start(self._dash_before(item)), self._next_line(end - 1), "")

    def _listing(self) -> tuple[Any, Node | None]:
        """The collection that has the name of the Pullbook that counts, and that name."""
        listings = list(_listings(_pair(self._root, "plugins")[1], is_enabled=True))
        return next((found for found in listings if found[2]), listings[0])[:2] if listings else (None, None)

    def _under(self, mapping: MappingNode, keys: Sequence[str], item: object) -> "_Document":
        key, value = _pair(mapping, keys[0])
        if key is None or value is None:
            return self._appended(mapping, _nested(keys, item))
        rest = keys[1:]
        if not str(value.tag).startswith(_STANDARD):
            return self
        if value.value and isinstance(value, MappingNode) and rest:
            return self._under(value, rest, item)
        if value.value and isinstance(value, SequenceNode) and not rest:
            return self._appended(value, [item])
        # It is empty: nothing at all, `null`, `[]` or `{}`.
        start = key.end_mark.index
        end = value.end_mark.index if _is_written(value) else start + self._plain[start:].startswith(":")
        if mapping.flow_style:
            return self._spliced(start, end, f": {self._flow(_nested(rest, item))}")
        lines = self._block(_nested(keys, item), key.start_mark.column).partition("\n")[2]
        line_end = self._next_line(end)
        return self._spliced(start, line_end, f":{self._text[end:line_end]}{self._lines_at(line_end, lines)}")

    def _appended(self, collection: MappingNode | SequenceNode, more: object) -> "_Document":
        """`more` is of the same kind as the collection, which is not empty."""
        end = _end_of(collection.value[-1])
        if collection.flow_style:
            end += self._plain[end:].startswith(":")
            return self._spliced(end, end, f", {self._flow(more)[1:-1]}")
        if isinstance(collection, MappingNode):
            column = collection.value[0][0].start_mark.column
        else:
            column = self._dash_of(collection)
        line_end = self._next_line(end - 1)
        return self._spliced(line_end, line_end, self._lines_at(line_end, self._block(more, column)))

    def _block(self, value: object, column: int) -> str:
        """Write lines that start at a column, indented as the file's other lines are."""
        nested = [
            (k.start_mark.column, v) for k, v in _pairs_in(self._root) if not getattr(v, "flow_style", True)
        ]
        steps = (v.value[0][0].start_mark.column - at for at, v in nested if isinstance(v, MappingNode))
        offsets = (self._dash_of(v) - at for at, v in nested if isinstance(v, SequenceNode))
        step, offset = max(next(steps, 2), 2), max(next(offsets, 2), 0)
        writer = YAML()
        writer.indent(mapping=step, sequence=offset + 2, offset=offset)
        lines = self._dumped(value, writer).splitlines(keepends=True)
        margin = offset if isinstance(value, list) else 0
        return "".join(" " * column + line[margin:] for line in lines)

    def _flow(self, value: object) -> str:
        writer = YAML()
        writer.default_flow_style = True
        return self._dumped(value, writer).strip()

    def _dumped(self, value: object, writer: YAML) -> str:
        """Any other encoding than Unicode's is a guess, so what is added to it is written in ASCII."""
        writer.width, writer.allow_unicode = 1 << 20, self._encoding.startswith("utf")
        writer.dump(value, stream := io.StringIO())
        return stream.getvalue()

    def _dash_of(self, sequence: SequenceNode) -> int:
        """The column of a block sequence's dashes."""
        dash = self._dash_before(sequence.value[0])
        return dash - self._line_start(dash)

    def _dash_before(self, item: Node) -> int:
        return self._plain.rfind("-", 0, item.start_mark.index)

    def _line_start(self, position: int) -> int:
        return self._plain.rfind("\n", 0, position) + 1

    def _next_line(self, position: int) -> int:
        return self._plain.index("\n", position) + 1

    def _lines_at(self, position: int, lines: str) -> str:
        """Give new lines the file's line ends."""
        if position > len(self._text):  # the last line has no line end
            lines = f"\n{lines}"
        return lines.replace("\n", self._newline)

    def _spliced(self, start: int, end: int, text: str) -> "_Document":
        return _Document(self._text[:start] + text + self._text[end:], self._encoding)


def _listings(plugins: Node | None, is_enabled: bool) -> Iterator[tuple[Any, Node, bool]]:
    """Yield each listing of Pullbook: the collection that has its name, that name, and whether it is on."""
    for plugin in plugins.value if isinstance(plugins, SequenceNode) else [plugins]:
        if isinstance(plugin, ScalarNode) and plugin.value == _PLUGIN and plugin is not plugins:
            yield plugins, plugin, is_enabled
        for name, options in plugin.value if isinstance(plugin, MappingNode) else ():
            switch = _pair(options, "enabled")[1]
            is_on = is_enabled and not (switch and str(switch.value).lower() in ("false", "no", "off"))
            if name.value == _PLUGIN:
                yield plugin, name, is_on
            elif name.value in ("group", "material/group"):
                yield from _listings(_pair(options, "plugins")[1], is_on and switch is not None)


def _pair(mapping: Node | None, name: str) -> tuple[Node | None, Node | None]:
    pairs = mapping.value if isinstance(mapping, MappingNode) else ()
    return next(((key, value) for key, value in pairs if key.value == name), (None, None))


def _pairs_in(node: Node) -> Iterator[tuple[Node, Node]]:
    """Every key with its value, at any depth. Aliases are left out, since they have their anchors' places."""
    for child in node.value if not isinstance(node, ScalarNode) else ():
        if not isinstance(child, tuple):
            yield from _pairs_in(child) if child.start_mark.index > node.start_mark.index else ()
        elif child[1].start_mark.index > child[0].start_mark.index:
            yield child
            yield from _pairs_in(child[1])


def _end_of(part: Node | tuple[Node, Node]) -> int:
    """Where an item or a pair ends. A block's own mark lies beyond the comments that follow it."""
    if isinstance(part, tuple):
        return max(_end_of(node) for node in part if _is_written(node))
    if isinstance(part, MappingNode | SequenceNode) and not part.flow_style:
        return max(map(_end_of, part.value))
    return int(part.end_mark.index)


def _is_written(node: Node) -> bool:
    return bool(node.end_mark.index > node.start_mark.index)


def _nested(keys: Sequence[str], item: object) -> object:
    return {keys[0]: _nested(keys[1:], item)} if keys else [item]
