"""The JSON that pages have carried since 2026. It has exact times, which their header may not."""

import json
from dataclasses import replace

from selectolax.lexbor import LexborHTMLParser

from pullbook.model import Record
from pullbook.read import values
from pullbook.read.payloads.objects import NOTHING, Object, as_object
from pullbook.read.text.phrases import BADGES
from pullbook.read.times import parse_time


def with_embedded_data(record: Record, tree: LexborHTMLParser) -> Record:
    """The JSON dates from when the tab was first loaded, so whatever the page shows comes first."""
    pull = _pull_request(tree, record)
    if not pull:
        return record
    state = BADGES.get(str(pull.get("state")).lower())
    author = as_object(pull.get("author"))
    head_repo = f"{pull.get('headRepositoryOwnerLogin') or ''}/{pull.get('headRepositoryName') or ''}"
    return replace(
        record,
        title=record.title or values.line(pull.get("title")),
        state=record.state or state,
        author=record.author or values.login(author.get("login")),
        merged_by=record.merged_by or values.login(pull.get("mergedBy")),
        base=record.base or values.line(pull.get("baseBranch")),
        head=record.head or values.line(pull.get("headBranch")),
        head_repo=record.head_repo or values.repo(head_repo),
        commits=record.commits or values.count(pull.get("commitsCount")),
        created_at=parse_time(pull.get("createdTime")) or record.created_at,
        merged_at=parse_time(pull.get("mergedTime")) or record.merged_at,
        closed_at=parse_time(pull.get("closedTime")) or record.closed_at,
    )


def _pull_request(tree: LexborHTMLParser, record: Record) -> Object:
    for script in tree.css('script[data-target="react-app.embeddedData"]'):
        try:
            payload = as_object(as_object(json.loads(script.text())).get("payload"))
        except (ValueError, RecursionError):
            continue
        for route in map(as_object, (payload, *payload.values())):
            pull = as_object(route.get("pullRequest"))
            if pull.get("number") == record.number and "state" in pull:
                return pull
    return NOTHING
