"""The reverts, re-lands and backports that a pull request's own title and description name."""

from collections.abc import Iterator

from pullbook.assemble.links.prose import name_of, prose_lines
from pullbook.assemble.links.web import Web, link_to
from pullbook.history.claims import Claim, claims_of, claims_of_branch, stance_of
from pullbook.history.titles import is_distinctive, title_key, titles_agree
from pullbook.model import Entry, Key, Link


def link_claims(web: Web) -> None:
    for entry in web.entries.values():
        # What only a commit says, history has already weighed, and with the graph to check it against.
        if entry.key.repo and not (entry.events and entry.facts.origin == "history"):
            for link in _links(web, entry):
                if not web.are_joined(entry, link.key):
                    web.add(entry, link)


def _links(web: Web, entry: Entry) -> Iterator[Link]:
    claims = _claims(entry)
    found = [link for claim in claims if (link := _resolve(web, entry, claim))]
    yield from found
    # A commit that is no entry is worth naming only if nothing better is known.
    explained = {link.type for link in (*found, *web.links_of(entry))} if claims else set()
    for claim in claims:
        if claim.commit and not explained & {claim.verb, "relands"}:
            yield _link_outside(entry, claim)


def _claims(entry: Entry) -> list[Claim]:
    facts = entry.facts
    title, repo = facts.title or "", entry.key.repo
    claims = claims_of(title, facts.body or "", repo)
    if claims and facts.body:  # rare enough that only then is it worth setting quoted text aside
        claims = claims_of(title, "\n".join(prose_lines(facts.body)).strip(), repo)
    return claims + claims_of_branch(facts.head) if facts.head else claims


def _resolve(web: Web, entry: Entry, claim: Claim) -> Link | None:
    if claim.commit:
        other = web.with_commit(entry, claim.commit.lower())
        return _link(entry, claim, other, f"names commit {claim.commit[:7]}") if other else None
    if not claim.number:
        return _by_title(web, entry, claim)
    other = web.entries.get(Key.of(entry.key.host, entry.key.repo, claim.number))
    if other is None:
        return None if claim.loose else _link_outside(entry, claim)
    if claim.loose and not _agrees(entry, claim, other):
        return None
    return _link(entry, claim, other, f"names #{claim.number}")


def _agrees(entry: Entry, claim: Claim, other: Entry) -> bool:
    said, title = claim.title or "", other.facts.title or ""
    if claim.verb == "backports":
        same_base = entry.facts.base is not None and entry.facts.base == other.facts.base
        return titles_agree(said, title) and stance_of(said) == stance_of(title) and not same_base
    return titles_agree(said, title)


def _by_title(web: Web, entry: Entry, claim: Claim) -> Link | None:
    key = title_key(claim.title or "")
    same = web.by_title.get((entry.key.host, entry.key.repo, key), ())
    if len(same) != 1 or not is_distinctive(key) or same[0].facts.state != "merged":
        return None
    if entry.key.number and same[0].key.number > entry.key.number:
        return None
    return _link(entry, claim, same[0], f"repeats the title of {name_of(same[0].facts)}", by_title=True)


def _link(entry: Entry, claim: Claim, other: Entry, how: str, *, by_title: bool = False) -> Link:
    names_the_revert = claim.verb == "relands" and stance_of(other.facts.title or "") == "reverts"
    kind = "reverts" if names_the_revert else claim.verb
    return link_to(other, kind, _evidence(entry, claim, how), certain=not (claim.partial or by_title))


def _link_outside(entry: Entry, claim: Claim) -> Link:
    named = f"commit {claim.commit[:7]}" if claim.commit else f"#{claim.number}"
    return Link(
        type=claim.verb,
        host=entry.facts.host,
        repo=entry.facts.repo,
        number=claim.number,
        commit=claim.commit.lower() if claim.commit else None,
        certain=not claim.partial,
        evidence=_evidence(entry, claim, f"names {named}"),
    )


def _evidence(entry: Entry, claim: Claim, how: str) -> str:
    extent = ", but may cover only part of the change" if claim.partial else ""
    return f"The text of {name_of(entry.facts)} {how}{extent}."
