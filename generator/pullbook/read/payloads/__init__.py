"""Reads JSON from GitHub's APIs, webhooks and archives, and from gh.

REST spells its keys `like_this`; GraphQL and gh, `likeThis`.
"""

from collections.abc import Iterator

from pullbook.github import GITHUB
from pullbook.model import Check, Reading, Record, State
from pullbook.read import values
from pullbook.read.identity import parse_window_title
from pullbook.read.limits import GH_COMMAND, UnreadableError
from pullbook.read.payloads.objects import (
    Found,
    Object,
    address_of,
    as_list,
    as_object,
    find_pulls,
    name_of,
    url_of,
)
from pullbook.read.payloads.stream import Values
from pullbook.read.values import parse_time
from pullbook.text.english import count

_ACTIONS: dict[str, State] = {"opened": "open", "reopened": "open", "closed": "closed", "merged": "merged"}
_CHECK_RESULTS = {"success": "succeeded", "failure": "failed", "error": "failed"}
_FULL_PAGES = (30, 100, 3000)  # of files: a page of REST's, the most that gh lists, the most that REST does


def read_json(chunks: Iterator[str], first_line: int) -> Reading:
    """Read JSON that has `first_line` lines above it. The pull requests before a fault are kept."""
    records: list[Record] = []
    errors: list[str] = []
    unnumbered = 0
    first_other = problem = None
    try:
        for value in Values(chunks, first_line):
            found = [_to_record(pull) for pull in find_pulls(value)]
            if len(found) == 1 and found[0]:
                records.append(found[0])
                continue
            records += dict.fromkeys(filter(None, found))  # GraphQL repeats one under each of its commits
            unnumbered += found.count(None) + (not found and _lacks_number(value))
            errors += _errors(value)
            if first_other is None and not found and not _is_empty_result(value):
                first_other = value
    except UnreadableError as error:
        problem = str(error)
    warnings = _warnings(records, unnumbered, errors)
    if not records and not problem and (errors or unnumbered or first_other is not None):
        return Reading(problem=next(warnings, None) or _not_pulls(first_other))
    return Reading(records=tuple(records), warnings=tuple(warnings), problem=problem)


def _lacks_number(value: object) -> bool:
    item = as_object(value)
    return "title" in item and "number" not in item and not url_of(item)


def _errors(value: object) -> list[str]:
    """What GitHub said in place of an answer, or beside a partial one."""
    item = as_object(value)
    errors = [item] if "documentation_url" in item else as_list(item.get("errors")) or []
    return [message[:200] for error in errors if (message := values.line(as_object(error).get("message")))]


def _is_empty_result(value: object) -> bool:
    """A search or a query that matched nothing is no fault."""
    item = as_object(value)
    for key in ("data", "repository", "pullRequests", "search"):
        item = as_object(item.get(key)) or item
    return [] in (item.get("items"), item.get("nodes"), item.get("edges"))


def _not_pulls(value: object) -> str:
    address = address_of(url_of(as_object(value)))
    what = f"holds issue #{address.number} and no pull request" if address else "holds no pull request"
    return f"this JSON {what}. Save the output of `{GH_COMMAND}`."


def _warnings(records: list[Record], unnumbered: int, errors: list[str]) -> Iterator[str]:
    if errors:
        yield f'GitHub answered with an error: "{errors[0]}". Mend the request, and save its answer again.'
    if unnumbered:
        items = count(unnumbered, "item has", "items have")
        yield f"{items} no number and cannot be used. Add `url` to the `--json` fields."
    for fact, fields, lacking in (
        ("repository", "url", sum(record.repo is None for record in records)),
        ("state", "state,isDraft,mergedAt", sum(record.state is None for record in records)),
        ("title", "title", sum(record.title is None for record in records)),
    ):
        if lacking:
            next_step = f"Use `gh pr list`, and add `{fields}` to the `--json` fields."
            yield f"{count(lacking, 'pull request has', 'pull requests have')} no {fact}. {next_step}"


def _to_record(found: Found) -> Record | None:
    """None when it has no number, since nothing else identifies a pull request."""
    pull, get = found.pull, found.pull.get
    stub = as_object(get("pull_request"))
    address = found.address or address_of(stub.get("html_url") or stub.get("url"))
    number = address.number if address else values.number(get("number"))
    if not number:
        return None
    base, head = as_object(get("base")), as_object(get("head"))
    repository = as_object(base.get("repo") or get("baseRepository") or get("repository")) or found.repository
    head_repository = {"owner": get("headRepositoryOwner"), **as_object(get("headRepository"))}
    author = get("user") or get("author")
    merged_at = parse_time(get("mergedAt") or get("merged_at") or stub.get("merged_at"))
    state = "merged" if merged_at else _state(pull, stub)
    updated_at = parse_time(get("updatedAt") or get("updated_at"))
    closed_at = parse_time(get("closedAt") or get("closed_at"))
    if found.event and "state" not in pull and (state := _state_after(found.event)):
        updated_at = parse_time(found.event.get("created_at"))
    merged = state == "merged"
    commit = values.commit(as_object(get("mergeCommit")).get("oid") or get("merge_commit_sha"))
    return Record(
        origin="json",
        host=address.host if address else GITHUB,
        repo=address.repo if address else name_of(repository) or name_of(found.repository),
        private=_private(repository, found),
        number=number,
        title=_title(get("title"), number),
        state=state,
        author=_login(author),
        author_name=values.line(as_object(author).get("name")),
        merged_by=_login(get("mergedBy") or get("merged_by")) if merged else None,
        base=values.line(get("baseRefName") or base.get("ref")),
        head=values.line(get("headRefName") or head.get("ref")),
        head_repo=name_of(as_object(head.get("repo")) if head else head_repository),
        fork_of=name_of(as_object(repository.get("parent"))),
        commits=_count(get("commits")),
        commit=commit if merged else None,  # until the merge, `merge_commit_sha` is a throw-away test merge
        created_at=parse_time(get("createdAt") or get("created_at")),
        updated_at=updated_at,
        merged_at=merged_at,
        closed_at=closed_at,
        labels=_labels(get("labels")),
        body=values.body(get("body")),
        reviewers=_reviewers(get("reviews") or get("latestReviews"), author),
        checks=_checks(get("statusCheckRollup")),
        files=_files(get("files"), values.count(get("changedFiles", get("changed_files")))),
    )


def _title(value: object, number: int) -> str | None:
    """A browser's export of its tabs has each window title, which is more than the pull request's own."""
    title = values.line(value)
    window = parse_window_title(title or "")
    return values.line(window.title) if window and window.number == number else title


def _state(pull: Object, stub: Object) -> State | None:
    word = str(pull.get("state")).strip().lower()
    if word == "merged" or pull.get("merged") is True:
        return "merged"
    draft = pull.get("isDraft") is True or pull.get("draft") is True
    if word in ("open", "draft") or pull.get("closed") is False:
        return "draft" if draft or word == "draft" else "open"
    # REST and the `closed` flag call a merged one closed too, so the merge must be ruled out.
    is_rest = "user" in pull or "html_url" in pull or "closed_at" in pull
    unmerged = pull.get("merged") is False or any(
        holder.get(key, "") is None
        for holder, key in ((pull, "merged_at"), (pull, "mergedAt"), (stub, "merged_at"))
    )
    if word == "closed":
        return "closed" if unmerged or not is_rest else None
    return "closed" if pull.get("closed") is True and unmerged else None


def _state_after(event: Object) -> State | None:
    """Since 2026 an event holds little but what was done, and when."""
    if event.get("type") != "PullRequestEvent":
        return None
    return _ACTIONS.get(str(as_object(event.get("payload")).get("action")))


def _private(repository: Object, found: Found) -> bool | None:
    for holder in (repository, found.repository):
        if isinstance(private := holder.get("private", holder.get("isPrivate")), bool):
            return private
    public = found.event.get("public")
    return not public if isinstance(public, bool) else None


def _login(user: object) -> str | None:
    if not isinstance(user, dict):
        return values.login(user)
    is_bot = user.get("is_bot") is True or "Bot" in (user.get("type"), user.get("__typename"))
    return values.login(user.get("login"), bot=is_bot)


def _count(commits: object) -> int | None:
    if isinstance(commits, list):
        return len(commits) if 0 < len(commits) < 100 else None  # gh stops listing them at 100
    return values.count(commits.get("totalCount") if isinstance(commits, dict) else commits)


def _files(files: object, total: int | None) -> tuple[str, ...] | None:
    """None unless the list is whole, since a part of it would say that the other files did not change."""
    connection, items = as_object(files), [as_object(item) for item in as_list(files) or ()]
    paths = [values.line(item.get("path") or item.get("filename")) for item in items]
    page = as_object(connection.get("pageInfo"))
    total = values.count(connection.get("totalCount")) if total is None else total
    if total is not None:
        is_whole = len(set(paths)) >= total
    elif page.get("hasNextPage") is False:
        is_whole = not page.get("hasPreviousPage")
    else:
        is_whole = not page.get("hasNextPage") and len(items) not in _FULL_PAGES
    if not paths or None in paths or not is_whole:
        return None
    renamed_from = (values.line(item.get("previous_filename")) for item in items)
    return tuple(sorted(values.distinct([*paths, *renamed_from])))


def _labels(labels: object) -> tuple[str, ...] | None:
    if (items := as_list(labels)) is None:
        return None
    return values.distinct(
        [values.line(item.get("name") if isinstance(item, dict) else item) for item in items]
    )


def _reviewers(reviews: object, author: object) -> tuple[str, ...] | None:
    if not (items := as_list(reviews)):
        return None
    logins = (_login(review.get("author") or review.get("user")) for review in map(as_object, items))
    # An author's reply in a review thread is stored as a review.
    return values.distinct(login for login in logins if login != _login(author))


def _checks(rollup: object) -> tuple[Check, ...] | None:
    if not (items := as_list(as_object(rollup).get("contexts") or rollup)):
        return None
    checks = []
    for item in map(as_object, items):
        name = values.line(item.get("name") or item.get("context"))
        result = values.line(item.get("conclusion") or item.get("state") or item.get("status"))
        if name and result:
            checks.append(Check(name, _CHECK_RESULTS.get(result.lower(), result.lower().replace("_", " "))))
    return tuple(checks)
