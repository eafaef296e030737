"""Ways to set a site up for `sync`, and to look at it afterwards."""

from pullbook.pipeline import load_catalog
from pullbook.settings import load_workspace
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


def entries(site):
    return {key.number: entry for key, entry in load_catalog(workspace(site)).entries.items() if key.number}


def files(folder):
    return {str(file.relative_to(folder)): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def pages_asked(github):
    """The pages requested since the last call."""
    paths = [request.path for request in github.requests if "/pulls?" in request.path]
    github.requests.clear()
    return [int(path.partition("&page=")[2] or 1) for path in paths]
