from pullbook.cache.store import Cache
from pullbook.history import read_history
from pullbook.progress import silent
from pullbook.settings import HistorySource


def history_of(path, **settings):
    return read_history(
        HistorySource(**{"repo": "octo/app", "git": str(path)} | settings), path, silent, Cache(None), {}
    )


def landings(repo, **settings):
    """Each landing under its number, or under its title if it has none."""
    history = history_of(repo.path, **settings)
    assert history.problems == ()
    found = {landing.record.number or landing.record.title: landing for landing in history.landings}
    assert len(found) == len(history.landings)
    return found


def links(landing):
    return {(link.type, link.number) for link in landing.links}


def events(landing):
    return [(event.what, event.where, event.by) for event in landing.events]
