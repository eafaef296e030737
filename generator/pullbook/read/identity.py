"""What a page's window title and address say about it, in HTML and in text alike."""

import re
from typing import NamedTuple

from pullbook.github.references import HOST, NUMBER, REPO
from pullbook.read import values
from pullbook.read.limits import UnreadableError

# "Add a cache by mona · Pull Request #7 · octo/app · GitHub"
_WINDOW_TITLE = re.compile(
    rf" [·|-] Pull Request #({NUMBER}) [·|-] ({REPO})(?= [·|-] |['\"]?$)", re.IGNORECASE
)
_BYLINE = re.compile(rf" by (?:({values.LOGIN})|(?:(?! by )[^()]){{1,100}} \(({values.LOGIN})\))$")

SIGN_IN = "a sign-in page"
NOT_FOUND = 'a "page not found" (404) page'

# Window titles of the pages that get saved by mistake.
_OTHER_PAGES = (
    (r"· Issue #([0-9]{1,9}) ·", "issue #{}"),
    (r"· Discussion #([0-9]{1,9})", "discussion #{}"),
    (r"^Pull requests\b", "a list of pull requests"),
    (r"^Issues ·", "a list of issues"),
    (r"^(?:Commits|History for .{1,300}) ·", "a list of commits"),
    (r"@([0-9a-f]{7})[0-9a-f]{0,33}(?: ·|$)", "commit {}"),
    (r"^Compar(?:e|ing) ", "a comparison of branches"),
    (r"^Releases? ", "a release page"),
    (r"^Sign in to ", SIGN_IN),
    (r"^Page not found", NOT_FOUND),
    (r"^(?:Rate limit|Too many requests|Unicorn!|Server error)", "one of GitHub's error pages"),
    (r"^(?:GitHub - )?[\w.-]{1,100}/[\w.-]{1,100}(?::| ·|$)", "a repository's home page"),
)
# Their addresses and window titles. Gitea's JSON is so like GitHub's that nothing else tells them apart.
_OTHER_FORGES = re.compile(
    r"(?P<GitLab>/merge_requests/[0-9]|· Merge requests ·)"
    r"|(?P<Bitbucket>/pull-requests/[0-9])"
    r"|(?P<Azure_DevOps>/_apis/git/|/_git/[^/\s]{1,100}/pullrequest/)"
    rf"|(?P<Gitea_or_Forgejo>https?://(?!(?:www\.)?github\.com/){HOST}/"
    rf"(?:api/v1/repos/|(?!repos/|api/)(?:[\w-]{{1,40}}/)?){REPO}/pulls/[0-9])"
)
_NEXT_STEPS = {
    SIGN_IN: "Sign in, open the pull request, and save it again.",
    NOT_FOUND: "Check the address, sign in if the repository is private, and save it again.",
}


class WindowTitle(NamedTuple):
    """What a page's window title says of its pull request."""

    title: str
    author: str | None
    number: int
    repo: str


def parse_window_title(text: str, heading: str | None = None) -> WindowTitle | None:
    """Read a window title. The page's `heading` tells a title's own "by name" from the author."""
    found = _WINDOW_TITLE.search(text)
    if not found:
        return None
    title, author = text[: found.start()], None
    byline = _BYLINE.search(title)
    if byline and byline[2] and bare_title(title[: byline.start()]) != bare_title(heading or ""):
        byline = None  # "Sort by date (newest)" is a title, unless the heading shows otherwise
    if byline and bare_title(title) != bare_title(heading or ""):
        title, author = title[: byline.start()], byline[1] or byline[2]
    return WindowTitle(title, author, int(found[1]), found[2])


def bare_title(title: str) -> str:
    """A title without what converters add or lose."""
    return "".join(title.replace("`", "").split())


def other_page(window_title: str) -> str | None:
    """What a page is, if its window title shows that it is not a pull request."""
    for pattern, name in _OTHER_PAGES:
        if found := re.search(pattern, window_title, re.IGNORECASE):
            return name.format(*found.groups())
    return None


def other_forge(text: str) -> UnreadableError | None:
    """Make the error for an address or a window title that is not GitHub's, if `text` has one."""
    if not (found := _OTHER_FORGES.search(text)):
        return None
    forge = str(found.lastgroup).replace("_", " ")
    return UnreadableError(
        f"this is from {forge}, and Pullbook reads only GitHub's pull requests. "
        "To follow that repository, list a clone of it under `history`."
    )


def wrong_page(what: str) -> UnreadableError:
    """Make the error for a page of GitHub's that is `what`, and not a pull request."""
    next_step = _NEXT_STEPS.get(what, "Save the pull request's own page.")
    return UnreadableError(f"this is {what}, not a pull request. {next_step}")
