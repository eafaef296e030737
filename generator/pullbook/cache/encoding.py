"""Values as MessagePack. What bytes may become is settled by a declared type, never by the bytes."""

from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from functools import lru_cache
from typing import Any

from msgspec import Raw, convert, msgpack

from pullbook.model.repository import Tags

_shared = lru_cache(maxsize=1000)(Tags)


def encode(value: Any) -> Raw:
    """Encode a value. An integer of over 64 bits, which MessagePack lacks, goes as its digits."""
    try:
        return Raw(msgpack.encode(value))
    except OverflowError:
        if isinstance(value, int):
            return encode(str(value))
        if is_dataclass(value):
            value = {field.name: getattr(value, field.name) for field in fields(value)}
        if isinstance(value, Mapping):
            return encode({key: encode(item) for key, item in value.items()})
        return encode(list(map(encode, value)))


def decode(data: bytes, kind: object) -> Any:
    """Decode a value of a type, or raise `ValueError`."""
    return msgpack.decode(data, type=kind, strict=False, dec_hook=_decode_tags)


def _decode_tags(kind: type, names: Any) -> Tags:
    if kind is not Tags:
        raise NotImplementedError(f"{kind} cannot be kept")
    return _shared(convert(names, tuple[str, ...]))
