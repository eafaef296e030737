"""Says what a text is, when it is not a pull request."""

import re

from pullbook.read.identity import other_page, wrong_page
from pullbook.read.limits import UnreadableError
from pullbook.read.text.page import Page

_OTHER_TEXTS = (
    (r"opened this issue|^Issue body actions|Issue actions$|· Issue #[0-9]", "an issue"),
    (r"^Sign in to GitHub$", "a sign-in page"),
    (r"This is not the web page you are looking for|^Page not found|^(?:404: )?Not Found|Find code, projects, and people", 'a "page not found" (404) page'),
    (r"^Pull requests list|^New pull request\s(?:.*\n){0,99}?[0-9,]+ Open\s|^Pull requests: ", "a list of pull requests"),
    (r"^[0-9,]+ Open\s[0-9,]+ Closed", "a list of issues or pull requests"),
    (r"^diff --git |^From [0-9a-f]{40} ", "a patch"),
    (r"^[0-9] parents?\s(?:[0-9a-f]{7}\s?\+?\s?)+commit\s|^Browse files$", "a commit"),
    (r"released this\s", "a release page"),
    (r"^Go to file$|^Folders and files$", "a repository's home page"),
)  # fmt: skip


def refusal(page: Page) -> UnreadableError:
    titles = (line for line in page.lines[:20] if " · " in line and len(line) < 500)
    named = (name for pattern, name in _OTHER_TEXTS if re.search(pattern, page.flow, re.MULTILINE))
    if what := next(filter(None, map(other_page, titles)), None) or next(named, None):
        return wrong_page(what)
    if page.lines and page.lines[0].lower().startswith("skip to content"):
        return UnreadableError(
            "this looks like a GitHub page, but it is cut off before a pull request's title and state, "
            "or is of another kind. Copy the whole of the pull request's page."
        )
    return UnreadableError(
        "this text shows no pull request's title, number and state. "
        "Save the pull request's page, or name a note so that it ends in `.note.md`."
    )
