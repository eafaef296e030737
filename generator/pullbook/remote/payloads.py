"""GitHub's JSON for a pull request, cut down to what an entry uses."""

import json
from collections.abc import Iterable, Mapping
from typing import Any, TypeGuard

Pull = dict[str, Any]

# None keeps a value whole. Leaving out counters such as stars is what keeps an unchanged file unchanged.
_USER = {"login": None, "type": None}
_REPOSITORY = {"full_name": None, "private": None, "fork": None, "parent": {"full_name": None}}
_KEPT: Mapping[str, Any] = {
    **dict.fromkeys(("number", "html_url", "title", "state", "draft", "commits", "merge_commit_sha")),
    **dict.fromkeys(("created_at", "updated_at", "closed_at", "merged_at")),
    "user": _USER,
    "merged_by": _USER,
    "base": {"ref": None, "repo": _REPOSITORY},
    "head": {"ref": None, "repo": {"full_name": None}},
    "labels": {"name": None},
    "body": None,
}


def is_pull(value: object) -> TypeGuard[Pull]:
    """Whether it has the parts that syncing itself relies on."""
    match value:
        case {"number": int(number), "updated_at": str(), "base": {"repo": {"full_name": str()}}}:
            return number > 0
    return False


def trim(pull: Pull) -> Pull:
    trimmed: Pull = _keep(pull, _KEPT)
    if not trimmed.get("merged_at"):
        trimmed.pop("merge_commit_sha", None)  # a test merge, which changes whenever the base moves
    return trimmed


def repository_of(pull: Pull) -> dict[str, Any]:
    repository: dict[str, Any] = pull["base"]["repo"]
    return repository


def file_under(pull: Pull, host: str, repo: str) -> None:
    """Make a pull request name its repository as `repo`, in every place that names it."""
    head = pull.get("head")
    if isinstance(head, dict) and head.get("repo") == {"full_name": repository_of(pull)["full_name"]}:
        head["repo"] = {"full_name": repo}
    repository_of(pull)["full_name"] = repo
    pull["html_url"] = f"https://{host}/{repo}/pull/{pull['number']}"


def encode(pulls: Iterable[Pull]) -> bytes:
    """A JSON list with one field a line, in a fixed order, so that a diff shows only what changed."""
    objects = (
        ",\n".join(f'  "{key}": {json.dumps(pull[key], ensure_ascii=False)}' for key in _KEPT if key in pull)
        for pull in pulls
    )
    # Half of a surrogate pair has no UTF-8, and this handler writes it as the JSON escape that it came as.
    return ("[{\n" + "\n}, {\n".join(objects) + "\n}]\n").encode(errors="backslashreplace")


def _keep(value: Any, kept: Mapping[str, Any] | None) -> Any:
    if kept and isinstance(value, list):
        return [_keep(item, kept) for item in value]
    if kept and isinstance(value, dict):
        return {key: _keep(value[key], inner) for key, inner in kept.items() if key in value}
    return value
