"""Ways to set a site up for `sync`, and to look at it afterwards."""

from pullbook.catalogs import load_catalog
from pullbook.progress import silent
from pullbook.settings import load_workspace
from tests.repositories import git
from tests.support import pull


def follow(site, *numbers, repo="octo/app"):
    """Save pull requests as they were when they had just been opened."""
    for number in numbers:
        site.seed(
            pull(number, "As saved", repo, state="OPEN"), name=f"{repo.replace('/', '-')}-{number}.json"
        )


def list_all(site, github, count, **settings):
    """Give octo/app a history with `api: true`, and pull requests spread over several files and pages."""
    github.git().commit("Start")
    github.page_size = 3
    numbers = [1 + 100 * step for step in range(count)]
    for number in numbers:
        github.pull(number, merged=True)
    site.configure({"history": [{"repo": "octo/app", "api": True, **settings}]})
    return numbers


def workspace(site):
    return load_workspace(site.root / "mkdocs.yml")


def entries(site, for_site=False):
    catalog = load_catalog(workspace(site), silent, for_site=for_site)
    return {key.number: entry for key, entry in catalog.entries.items() if key.number}


def published(site):
    """Every byte that a build leaves for others to read."""
    folders = (site.root / "site", site.root / "docs")
    return b"\n".join(name.encode() + data for folder in folders for name, data in files(folder).items())


def committed(site):
    """The files that `git add --all` takes, in a repository with no .gitignore."""
    git(site.root, "init", "--quiet")
    git(site.root, "add", "--all")
    return {name: (site.root / name).read_bytes() for name in git(site.root, "ls-files").splitlines()}


def files(folder):
    return {str(file.relative_to(folder)): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def pages_asked(github):
    """The pages requested since the last call."""
    paths = [request.path for request in github.requests if "/pulls?" in request.path]
    github.requests.clear()
    return [int(path.partition("&page=")[2] or 1) for path in paths]
