"""The files of a new site."""

import base64
import hashlib
import shlex
from collections.abc import Iterator
from importlib.metadata import distribution
from pathlib import Path

from pullbook.support.files import write_zip

_HERE = Path(__file__).parent
_PACKAGE = _HERE.parent.parent


def starter_files(config_name: str) -> dict[str, str]:
    """Return the text of each file that `init` writes, by its path."""
    option = "" if config_name == "mkdocs.yml" else f" -f {shlex.quote(config_name)}"
    workflow = _text("pages.yml").replace("pullbook sync", f"pullbook sync{option}")
    return {
        config_name: _text("mkdocs.yml"),
        "seeds/.gitkeep": "",
        "docs/.gitkeep": "",
        ".gitignore": _text("gitignore"),
        ".github/workflows/pages.yml": workflow.replace("pullbook build", f"pullbook build{option}"),
    }


def wheel_path() -> str:
    """Return where a site keeps its copy of Pullbook."""
    return f".github/pullbook/pullbook-{distribution('pullbook').version}-py3-none-any.whl"


def write_wheel(file: Path) -> None:
    """Pack the running Pullbook for the workflow to install. It is not on PyPI, and a runner may well be
    unable to reach wherever this copy came from.
    """
    info = f"pullbook-{distribution('pullbook').version}.dist-info"
    members = dict(_wheel_members(info))
    record = "".join(f"{name},sha256={_hash(data)},{len(data)}\n" for name, data in members.items())
    write_zip(file, [*members.items(), (f"{info}/RECORD", f"{record}{info}/RECORD,,\n".encode())], None)


def _wheel_members(info: str) -> Iterator[tuple[str, bytes]]:
    for file in sorted(_PACKAGE.rglob("*")):
        if file.is_file() and "__pycache__" not in file.parts:
            yield file.relative_to(_PACKAGE.parent).as_posix(), file.read_bytes()
    for name in ("METADATA", "WHEEL", "entry_points.txt", "licenses/LICENSE"):
        yield f"{info}/{name}", (distribution("pullbook").read_text(name) or "").encode()


def _hash(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()


def _text(name: str) -> str:
    return (_HERE / name).read_text("utf-8")
