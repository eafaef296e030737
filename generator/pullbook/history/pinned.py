"""Say which changes a pinned commit has, and leave all else in a history as it is.

A history that is read with a further commit gains entries for whatever only that commit has, and their
dates and links. Only its marks are taken over, so that a pin changes nothing else on a site.
"""

from dataclasses import replace
from pathlib import Path

from pullbook.cache.store import Cache
from pullbook.history.git.clone import Clone, GitError
from pullbook.history.reader import read_clone
from pullbook.model import History, Landing, Pin, Repository
from pullbook.problems import Problem
from pullbook.progress import Progress
from pullbook.releases.order import family_beside, first_of
from pullbook.settings import HistorySource


def with_pin(
    history: History, pin: Pin, source: HistorySource, clone: Path, progress: Progress, cache: Cache
) -> History:
    """Give a history whose landings each say whether the pin has them, and answer in its family of tags."""
    repository, name, commit = history.repository, pin.ref, pin.commit
    if not repository or not name or not commit:
        return history
    if repository.knows(name):
        return _in_family(history, repository, family_beside(repository, name))

    try:
        asked = read_clone(source, Clone(clone), progress, cache, {name: commit})
    except GitError as error:  # landings with no marks would each say that the pin lacks them
        return History(None, problems=(Problem(f"history of {source.repo}", str(error)),))
    every = (*asked.landings, *asked.spare)
    itself = {landing.record.key for landing in every if name in landing.asked_in}
    as_another = {landing.record.key for landing in every if name in landing.originals_in}

    def marked(landing: Landing) -> Landing:
        key = landing.record.key
        if key in itself:
            landing = replace(landing, asked_in=(*landing.asked_in, name))
        return replace(landing, originals_in=(*landing.originals_in, name)) if key in as_another else landing

    return replace(
        history,
        repository=replace(repository, tips=(*repository.tips, (name, commit))),
        landings=tuple(map(marked, history.landings)),
        spare=tuple(map(marked, history.spare)),
    )


def _in_family(history: History, repository: Repository, family: str) -> History:
    if family == repository.main_family:
        return history
    repository = replace(repository, pinned_family=family)
    landings, spare = (
        tuple(replace(each, first_in_family=first_of(repository, each.releases)) for each in landings)
        for landings in (history.landings, history.spare)
    )
    return replace(history, repository=repository, landings=landings, spare=spare)
