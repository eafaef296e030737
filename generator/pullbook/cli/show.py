"""`pullbook show`"""

from pathlib import Path

import click

from pullbook.cli.common import (
    config_option,
    format_option,
    open_workspace,
    progress,
    report_skipped,
    say,
    say_json,
    tell_user,
)
from pullbook.github.references import parse_mention
from pullbook.model import Catalog, Entry
from pullbook.problems import PullbookError, UsageError
from pullbook.questions import ANY, Questions
from pullbook.releases.caveats import how_it_was_read, share_in
from pullbook.releases.compare import marks
from pullbook.releases.order import first_of
from pullbook.releases.refs import unknown_ref
from pullbook.render.data import entry_json
from pullbook.render.layouts import LAYOUTS
from pullbook.render.story import story_lines
from pullbook.views import wording

NOT_THERE = 3


@click.command()
@click.argument("change")
@click.option("--in", "place", metavar="REF", help="Fail unless REF has it. `any` is any final release.")
@click.option(
    "--exit-code", is_flag=True, help=f"Exit {NOT_THERE} if it is not there yet, and 1 only for an error."
)
@format_option("text", "markdown", "json")
@config_option
@click.pass_context
def show(
    context: click.Context, change: str, place: str | None, exit_code: bool, form: str, config_file: Path
) -> None:
    """Say what became of one pull request.

    CHANGE is a URL or the end of one, `owner/name#N`, `name#N`, a Markdown link, a browser tab's title,
    a number that only one entry has, or the id of any commit in it.

    With `--exit-code` and no `--in`, the exit code says whether it has landed.
    """
    if place == "" and exit_code:
        raise UsageError("--in is empty. Give it a release, or leave it out.")
    workspace = open_workspace(config_file)
    with progress() as watcher:
        questions = Questions(workspace, watcher)
        catalog, entry, name = questions.entry(change, place)
        applies = questions.applies_to_pin(entry, catalog)
    report_skipped(catalog.problems)
    _note_if_copy(change, entry)
    if form == "json":
        say_json(
            entry_json(entry) | {"applies_to_pin": applies, "noted": [line._asdict() for line in entry.noted]}
        )
    else:
        say("\n".join(story_lines(entry, catalog, LAYOUTS[form], applies)))
    if not place and not exit_code:
        return
    has_it, answer = _answer(entry, place, name, catalog) if place else _landed(entry)
    if not has_it and not exit_code:
        raise PullbookError(answer)
    click.echo(answer, err=True)
    context.exit(0 if has_it else NOT_THERE)


def _note_if_copy(change: str, entry: Entry) -> None:
    mention = parse_mention(change)
    numbers = [copy.number for copy in entry.copies]
    if mention and mention.number != entry.facts.number and mention.number in numbers:
        tell_user("notice", f"{change}: this backports {wording.reference(entry.facts)}, which is shown.")


def _landed(entry: Entry) -> tuple[bool, str]:
    name = wording.reference(entry.facts)
    if entry.status == "unknown":
        raise PullbookError(f"{name}: its state is unknown. Run `pullbook sync`, or save its page again.")
    return entry.status == "merged", f"{name} is {entry.status}."


def _answer(entry: Entry, place: str, name: str | None, catalog: Catalog) -> tuple[bool, str]:
    """Whether a REF has the entry, and a sentence that says so. What cannot be known is an error."""
    change, repository = wording.reference(entry.facts), catalog.repository_of(entry)
    having = marks(entry)
    if place == ANY:
        name = entry.first_release or (first_of(repository, entry.originals_in) if repository else None)
    if name in having:
        return True, f"{name} has the work of {change}." if having[name] == "~" else f"{name} has {change}."
    if not repository:
        raise PullbookError(
            f"{change}: its releases are unknown. They need its repository's history, listed and synced."
        )
    if place != ANY and not name:
        raise PullbookError(unknown_ref(place, [repository]))
    if entry.releases is None and entry.facts.state == "merged":
        raise PullbookError(
            f"{change}: its releases are unknown, as no commit in the history is known to be it."
        )
    if not name:
        early = f" It is in {entry.prereleases[0]}." if entry.prereleases else ""
        answer = f"No final release has {change}.{early}"
    else:
        share = share_in(entry, name)
        answer = (
            f"{name} does not have all of {change}: {share}." if share else f"{name} does not have {change}."
        )
    return False, " ".join([answer, *how_it_was_read(repository)])
