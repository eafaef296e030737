"""What a package's METADATA says: where its repository may be, and what it requires."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from email.parser import Parser

from packaging.utils import canonicalize_name

from pullbook.github import GITHUB, RepoKey, bare_name, plain_host

# https://example.com/octo/app/tree/main/core, or git+ssh://git@example.com/octo/app.git
_REPOSITORY = re.compile(
    r"(?:https?|git|ssh)://(?:[^\s/@]{1,200}@)?([a-z0-9][a-z0-9.-]{0,200}(?::\d{1,5})?)"
    r"/([\w.-]{1,100}/[\w.-]{1,100})((?:/[\w.-]{1,100}){0,5}?(?=/-/))?",
    re.IGNORECASE | re.ASCII,
)
_FORGE = re.compile(r"git(?:hub|lab|ea|ee)?\.(?!io$).*|bitbucket\.org|codeberg\.org")
_NO_OWNER = {"sponsors", "orgs", "users", "user-attachments", "apps", "topics", "marketplace", "features"}
_SOURCE_LABELS = {"source", "sources", "sourcecode", "repository", "repo", "code", "github", "gitlab", "git"}
_FUNDING = re.compile(r"fund|sponsor|donat")
_EXTRA = re.compile(r"""\bextra ?== ?["']([^"']*)["']""")
_EXTRAS = rf"{_EXTRA.pattern}(?: or {_EXTRA.pattern})*"
# The extras of a marker, which tools put first or last: ` and (extra == "gpu" or extra == "all")`
_EXTRAS_CLAUSE = re.compile(rf"^(?:{_EXTRAS}|\({_EXTRAS}\))(?: and |$)| and (?:{_EXTRAS}|\({_EXTRAS}\))$")
_COMMAND = re.compile(r"^([\w.-]+) *= *([\w.]+) *: *([\w.]+)", re.MULTILINE | re.ASCII)


def repositories_in(metadata: str) -> list[RepoKey]:
    """The repositories that a package claims, on any host: the likeliest first, and at most three."""
    fields = Parser().parsestr(metadata, headersonly=True)
    links = [str(link).partition(",")[::2] for link in fields.get_all("Project-URL", [])]
    links += [(key, str(fields.get(key, ""))) for key in ("Home-page", "Download-URL")]
    links += [("description", f"{fields.get('Description', '')} {fields.get_payload()}")]
    name = canonicalize_name(str(fields.get("Name", ""))).replace("-", "")
    ranked = []
    for written, text in links:
        label = re.sub(r"[\W_]", "", written.lower())
        rank = 0 if label in _SOURCE_LABELS else {"homepage": 1, "description": 3}.get(label, 2)
        for host, path, groups in () if _FUNDING.search(label) else _REPOSITORY.findall(text):
            path += "" if plain_host(host) == GITHUB else groups  # GitLab's groups nest
            key = RepoKey.of(plain_host(host), path.rstrip(".").removesuffix(".git"))
            parts, repo = key.repo.split("/"), re.sub(r"[\W_]", "", bare_name(key.repo))
            is_alike = bool(name and repo) and (name in repo or repo in name)
            # Any site has paths of two parts, and a description links to other projects too.
            is_likely = rank == 0 or (_FORGE.fullmatch(key.host) and (rank < 3 or is_alike))
            if is_likely and parts[0] not in _NO_OWNER and all(part.strip(".") for part in parts):
                ranked.append((rank, repo != name, key))
    ranked = [each for each in ranked if each[0] < 3] or ranked  # the description is a last resort
    return list(dict.fromkeys(key for *_, key in sorted(ranked, key=lambda each: each[:2])))[:3]


def as_pyproject(metadata: str, entry_points: str, packages: Iterable[str]) -> str:
    """Say what a wheel ships and requires as a repository would. The version is left out."""
    fields = Parser().parsestr(metadata, headersonly=True)
    needs = defaultdict(list)
    for line in fields.get_all("Requires-Dist", []):
        requirement, _, marker = " ".join(str(line).split()).partition(";")
        extras, rest = _EXTRA.findall(marker), _EXTRAS_CLAUSE.sub("", marker.strip())
        for extra in extras or [""]:
            needs[extra].append(f"{requirement.strip()}; {rest}" if rest else requirement.strip())
    sections = re.findall(r"^\[(?:console|gui)_scripts\]((?:\n(?!\[).*)*)", entry_points, re.MULTILINE)
    commands = {name: f"{module}:{call}" for name, module, call in _COMMAND.findall("".join(sections))}
    tables: dict[str, Mapping[str, Sequence[str]]] = {
        "project": {
            "name": canonicalize_name(str(fields.get("Name", ""))),
            "requires-python": str(fields.get("Requires-Python", "")),
            "dependencies": needs.pop("", []),
        },
        "project.optional-dependencies": needs,
        "project.scripts": commands,
        "tool.setuptools": {"packages": sorted(packages)},
    }
    lines = []
    for title, table in tables.items():
        lines += [f"[{title}]", *(f"{_toml(key, True)} = {_toml(value)}" for key, value in table.items())]
    return "\n".join(lines) + "\n"


def _toml(value: Sequence[str], is_key: bool = False) -> str:
    text = json.dumps(value, ensure_ascii=False, indent=2)
    return text[1:-1] if is_key and re.fullmatch(r'"[\w-]+"', text, re.ASCII) else text
