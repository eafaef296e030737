"""Zip files whose bytes depend only on their contents."""

from collections.abc import Iterable
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from pullbook.support.files import replacing

_EARLIEST, _LATEST = "1980-01-01", "2107-12-31"  # the format's limits
_UNIX = 3


def write_zip(file: Path, members: Iterable[tuple[str, bytes]], time: str | None) -> None:
    """Write a zip file whose members all have the day of `time`."""
    year, month, day = map(int, min(max((time or "")[:10], _EARLIEST), _LATEST).split("-"))
    with replacing(file) as draft, ZipFile(draft, "w") as archive:
        for name, data in members:
            member = ZipInfo(name, (year, month, day, 0, 0, 0))
            member.create_system, member.external_attr = _UNIX, 0o100644 << 16
            archive.writestr(member, data, ZIP_DEFLATED)
