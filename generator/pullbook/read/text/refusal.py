"""Says what a text is, when it is not a pull request."""

import re

from pullbook.github import web_url
from pullbook.github.references import listed_addresses, parse_reference, pull_urls
from pullbook.read.identity import NOT_FOUND, SIGN_IN, other_forge, other_page, wrong_page
from pullbook.read.limits import GH_COMMAND, UnreadableError
from pullbook.read.notes import is_note
from pullbook.read.text.page import CUT, TextPage

_ISSUE = r"opened this issue|^Issue body actions|Issue actions$|· Issue #[0-9]"
_LIST = r"^Pull requests list|^Pull requests: "
ISSUE_OR_LIST = re.compile(f"{_ISSUE}|{_LIST}", re.MULTILINE)

_OTHER_TEXTS = (
    (_ISSUE, "an issue"),
    (r"not the web page you are looking for|^Page not found|^(?:404: )?Not Found", NOT_FOUND),
    (r"^Find code, projects, and people", NOT_FOUND),
    (r"^Sign in to GitHub$|^Username or email address", SIGN_IN),
    (_LIST, "a list of pull requests"),
    (r"^[0-9,]+ Open\s[0-9,]+ Closed", "a list of issues or pull requests"),
    (r"^diff --git |^From [0-9a-f]{40} ", "a patch"),
    (r"^Commit\s[0-9a-f]{7}$|^Browse files$", "a commit"),
    (r"released this\s", "a release page"),
    (r"^Go to file$|^Folders and files$|^Switch branches/tags$", "a repository's home page"),
)
_COLUMN = r"\"?(?:number|title|state|url)\"?"
# A header of columns, or the rows of `gh pr list` in a file and on a terminal
_TABLE = re.compile(
    rf"^(?:.{{0,300}}[,;\t|] *)?{_COLUMN} *[,;\t|](?:.{{0,300}}[,;\t|])? *{_COLUMN} *(?:[,;\t|]|$)"
    r"|^[0-9]+\t.{1,600}\t(?:OPEN|DRAFT|MERGED|CLOSED)\b|^Showing [0-9]+ of [0-9]+ .{0,20}pull requests? in ",
    re.MULTILINE | re.IGNORECASE,
)
_TOP = 2_000
_FEW_LINES = 9


def refusal(page: TextPage) -> UnreadableError:
    """Make the error for a text with no pull request's header."""
    text = page.source(0, len(page.lines)) if page.lines else ""
    if len(addresses := listed_addresses(text)) > 1:
        return UnreadableError(
            f"this is a list of {len(addresses):,} pull requests' addresses, not their pages. "
            "Give this file to `pullbook add`, which fetches each, and keep it out of the seeds folder."
        )
    if is_note(text):
        return UnreadableError("this is a note, but its name does not end in `.note.md`. Rename it.")
    if _TABLE.search(text, 0, _TOP):
        return UnreadableError(
            f"this is a table, such as CSV, which Pullbook does not read. Save the output of `{GH_COMMAND}`."
        )
    if error := other_forge(text[:_TOP]):
        return error
    titles = (line for line in page.lines[:20] if " · " in line and len(line) < 500)
    named = (name for pattern, name in _OTHER_TEXTS if re.search(pattern, page.text, re.MULTILINE))
    if what := next(filter(None, map(other_page, titles)), None) or next(named, None):
        return wrong_page(what)
    urls = (*map(parse_reference, addresses), *pull_urls(page.text.removesuffix(CUT)))
    addressed = [str(web_url(*url)) for url in dict.fromkeys(urls) if url]
    # A list of tabs has an address on every other line, or every third.
    if len(addressed) > 1 and len(page.lines) <= max(_FEW_LINES, 3 * len(addressed)):
        return UnreadableError(
            f"these are pull requests' addresses, not their pages. Run `pullbook add {' '.join(addressed)}`."
        )
    if addressed and len(page.lines) <= _FEW_LINES:
        return UnreadableError(
            f"this is a pull request's address, not its page. Run `pullbook add {addressed[0]}`."
        )
    if page.lines and page.lines[0].lower().startswith("skip to content"):
        return UnreadableError(
            "this looks like a GitHub page, but it is cut off before a pull request's title and state, "
            "or is of another kind. Copy the whole of the pull request's page."
        )
    return UnreadableError(
        "this text shows no pull request's title, number and state. "
        "Save the pull request's page, or name a note so that it ends in `.note.md`."
    )
