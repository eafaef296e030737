"""A check as SARIF 2.1.0, which code scanning and editors read."""

from collections import Counter
from collections.abc import Iterator
from hashlib import sha256
from importlib.metadata import version
from typing import Any
from urllib.parse import quote

from pullbook.model.interface import Location
from pullbook.render.checkup.data import dumped
from pullbook.render.checkup.text import one_line
from pullbook.views.checkup import CheckupView, in_repository
from pullbook.views.parts import Inline, joined

SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"


def sarif(view: CheckupView, folder: str) -> str:
    """Write one run, with a result for each place."""
    types = sorted({group.changes[0].type for group in view.groups})
    driver = {"name": "Pullbook", "version": version("pullbook"), "rules": list(map(_rule, types))}
    told = {"error": view.gaps, "warning": view.conflicts, "note": view.notes}
    notifications = [{"level": level, "message": _message(each)} for level in told for each in told[level]]
    run = {
        "tool": {"driver": driver},
        "invocations": [{"executionSuccessful": not view.gaps, "toolExecutionNotifications": notifications}],
        "columnKind": "unicodeCodePoints",
        "results": list(_results(view, folder)),
    }
    return dumped({"$schema": SCHEMA, "version": "2.1.0", "runs": [run]})


def _rule(name: str) -> dict[str, Any]:
    words = name.replace("_", " ")
    return {
        "id": name,
        "shortDescription": {"text": f"Upgrade: {words}"},
        "fullDescription": {
            "text": f"An upgrade makes a change of the type “{words}” to what this line uses."
        },
        "help": {"text": "Change the line, keep the old version, or accept it with `# pullbook: ignore`."},
    }


def _results(view: CheckupView, folder: str) -> Iterator[dict[str, Any]]:
    seen = Counter[str]()
    for group in view.groups:
        faults = sorted((change.type, change.qualified) for change in group.changes)
        for finding, _ in group.places:
            file, where = in_repository(group.package, finding, folder)
            # It has no line number and no version, so it outlasts edits elsewhere and later releases.
            words = finding.text.split()
            identity = ascii((group.package.name, folder, finding.location.file, faults, words))
            seen[identity] += 1
            uri = quote(file or finding.location.file, errors="replace")
            place = {"artifactLocation": {"uri": uri, "uriBaseId": "%SRCROOT%"}} | _region(where)
            yield {
                "ruleId": group.changes[0].type,
                "level": "error" if group.certain else "warning",
                "message": _message(joined(" ", f"{group.heading}.", group.message(finding))),
                "locations": [{"physicalLocation": place}],
                "partialFingerprints": {
                    "use/v1": f"{sha256(identity.encode()).hexdigest()}:{seen[identity]}"
                },
            }


def _region(where: Location | int) -> dict[str, Any]:
    if isinstance(where, int):
        return {"region": {"startLine": where}} if where else {}
    keys = "startLine", "startColumn", "endLine", "endColumn"
    return {"region": dict(zip(keys, where[2:], strict=True))}


def _message(part: Inline) -> dict[str, str]:
    """In a message, `{0}` is a placeholder and `[text](address)` a link."""
    return {"text": one_line(part).replace("{", "{{").replace("}", "}}").replace("](", "] (")}
