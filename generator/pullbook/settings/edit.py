"""Add to a list in the settings file, and leave every other character of it as it is.

The YAML is parsed only to learn where things are. Writing it out again would even out its indentation and
quoting, so the new lines are put into the text.
"""

import io
import json
import shutil
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode

from pullbook.problems import UsageError
from pullbook.settings.schema import Settings
from pullbook.settings.workspace import load_workspace
from pullbook.support.files import replacing
from pullbook.text.encoding import decode

# The keys that lead to a list under `pullbook`, and the item to put at its end
Addition = tuple[tuple[str, ...], str | Mapping[str, str]]

_PLUGIN = "pullbook"
_STANDARD = "tag:yaml.org,2002:"


def add_to_settings(config_file: Path, additions: Sequence[Addition]) -> None:
    """Make all the additions, or none if the file would then say anything else."""
    expected = load_workspace(config_file).settings.model_dump()
    text = decode(config_file.read_bytes())
    newline = "\r\n" if "\r\n" in text else "\n"
    text = text.replace("\r\n", "\n").removesuffix("\n") + "\n"
    for keys, item in additions:
        text = _Document(text).adding(keys, item)
        block = expected[keys[0]] if len(keys) > 1 else expected
        block[keys[-1]] += (item,)
    target = config_file.resolve()
    with replacing(target) as temporary:
        temporary.write_bytes(text.replace("\n", newline).encode())
        shutil.copymode(target, temporary)
        if _settings_in(temporary) != Settings.model_validate(expected):
            wanted = "; ".join(f"{json.dumps(item)} to `{'.'.join(keys)}`" for keys, item in additions)
            cause = (
                "these settings are inherited, or come from a tag or an alias, so the file was not changed"
            )
            raise UsageError(f"{config_file}: {cause}. Add {wanted} by hand.")


def _settings_in(file: Path) -> Settings | None:
    try:
        return load_workspace(file).settings
    except UsageError:
        return None


class _Document:
    """Each method gives the new text, or the old one where the file has no place for the change."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._root = YAML(typ="safe", pure=True).compose(text.replace("\N{NO-BREAK SPACE}", " "))

    def adding(self, keys: Sequence[str], item: object) -> str:
        listings = list(_listings(_pair(self._root, "plugins")[1], is_enabled=True))
        if not listings:
            return self._text
        parent, key, _ = next((found for found in listings if found[2]), listings[0])
        if isinstance(parent, MappingNode):
            return self._under(parent, [_PLUGIN, *keys], item)
        name = f"{{{_PLUGIN}: {{}}}}" if parent.flow_style else f"{_PLUGIN}:"
        return _Document(self._spliced(key.start_mark.index, key.end_mark.index, name)).adding(keys, item)

    def _under(self, mapping: MappingNode, keys: Sequence[str], item: object) -> str:
        key, value = _pair(mapping, keys[0])
        if key is None or value is None:
            return self._appended(mapping, _nested(keys, item))
        rest = keys[1:]
        if not str(value.tag).startswith(_STANDARD):
            return self._text
        if value.value and isinstance(value, MappingNode) and rest:
            return self._under(value, rest, item)
        if value.value and isinstance(value, SequenceNode) and not rest:
            return self._appended(value, [item])
        # It is empty: nothing at all, `null`, `[]` or `{}`.
        start = key.end_mark.index
        end = value.end_mark.index if _is_written(value) else start + self._text[start:].startswith(":")
        if mapping.flow_style:
            return self._spliced(start, end, f": {_flow(_nested(rest, item))}")
        lines = self._block(_nested(keys, item), key.start_mark.column).partition("\n")[2]
        line_end = self._text.index("\n", end) + 1
        return self._spliced(start, line_end, f":{self._text[end:line_end]}{lines}")

    def _appended(self, collection: MappingNode | SequenceNode, more: object) -> str:
        """`more` is of the same kind as the collection, which is not empty."""
        end = _end_of(collection.value[-1])
        if collection.flow_style:
            end += self._text[end:].startswith(":")
            return self._spliced(end, end, f", {_flow(more)[1:-1]}")
        if isinstance(collection, MappingNode):
            column = collection.value[0][0].start_mark.column
        else:
            column = self._dash_of(collection)
        line_end = self._text.index("\n", end - 1) + 1
        return self._spliced(line_end, line_end, self._block(more, column))

    def _block(self, value: object, column: int) -> str:
        """Write lines that start at a column, indented as the file's other lines are."""
        nested = [
            (k.start_mark.column, v) for k, v in _pairs_in(self._root) if not getattr(v, "flow_style", True)
        ]
        steps = (v.value[0][0].start_mark.column - at for at, v in nested if isinstance(v, MappingNode))
        offsets = (self._dash_of(v) - at for at, v in nested if isinstance(v, SequenceNode))
        step, offset = max(next(steps, 2), 2), max(next(offsets, 2), 0)
        writer, stream = YAML(), io.StringIO()
        writer.width = 1 << 20
        writer.indent(mapping=step, sequence=offset + 2, offset=offset)
        writer.dump(value, stream)
        lines = stream.getvalue().splitlines(keepends=True)
        return "".join(" " * column + line[offset * isinstance(value, list) :] for line in lines)

    def _dash_of(self, sequence: SequenceNode) -> int:
        """The column of a block sequence's dashes."""
        dash = self._text.rfind("-", 0, sequence.value[0].start_mark.index)
        return dash - self._text.rfind("\n", 0, dash) - 1

    def _spliced(self, start: int, end: int, text: str) -> str:
        return self._text[:start] + text + self._text[end:]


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


def _pair(mapping: Node, name: str) -> tuple[Node | None, Node | None]:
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


def _flow(value: object) -> str:
    writer, stream = YAML(), io.StringIO()
    writer.width, writer.default_flow_style = 1 << 20, True
    writer.dump(value, stream)
    return stream.getvalue().strip()
