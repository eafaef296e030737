from pathlib import Path

import click

from pullbook.assemble.select import find, matching, unknown_tag
from pullbook.cli.common import config_option, format_option, progress, report_skipped, say, say_json
from pullbook.github.references import parse_reference
from pullbook.model import Catalog, Entry
from pullbook.pipeline import load_catalog
from pullbook.problems import PullbookError
from pullbook.render.data import entry_json
from pullbook.render.terminal import story_lines
from pullbook.settings import load_workspace
from pullbook.views import wording


@click.command()
@click.argument("ref")
@click.option("--in", "tag", metavar="TAG", help="Exit 1 unless this release has it.")
@format_option("text", "json")
@config_option
def show(ref: str, tag: str | None, form: str, config_file: Path) -> None:
    """Tell one pull request's whole story.

    REF is a URL, `owner/name#N`, a number that only one entry has, or the id of the commit that landed.
    """
    workspace = load_workspace(config_file)
    repos = [reference.repo] if (reference := parse_reference(ref)) else []
    with progress() as watcher:
        catalog = load_catalog(workspace, watcher, repos=repos, about=lambda known: matching(known, ref))
    report_skipped(catalog.problems)
    entry = find(catalog, ref)
    if form == "json":
        say_json(entry_json(entry))
    else:
        say("\n".join(story_lines(entry, catalog)))
    if tag:
        _require_release(entry, tag, catalog)
        click.echo(f"{tag} has {wording.reference(entry.facts)}.", err=True)


def _require_release(entry: Entry, tag: str, catalog: Catalog) -> None:
    if tag in (entry.releases or ()):
        return
    name = wording.reference(entry.facts)
    repository = catalog.repository_of(entry)
    if not repository:
        raise PullbookError(
            f"{name}: its releases are unknown. They need its repository's history, listed and synced."
        )
    if all(release.tag != tag for release in repository.releases):
        raise PullbookError(unknown_tag(tag, [repository]))
    if entry.releases is None and entry.facts.state == "merged":
        raise PullbookError(
            f"{name}: its releases are unknown, as no commit in the history is known to be it."
        )
    raise PullbookError(f"{tag} does not have {name}.")
