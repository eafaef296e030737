"""From a site's files to its catalog."""

from dataclasses import replace

from pullbook.assemble.catalog import assemble, with_links
from pullbook.history import read_history
from pullbook.model import Catalog
from pullbook.problems import Problem
from pullbook.progress import Progress, silent
from pullbook.read import read_seeds
from pullbook.settings import Workspace


def load_catalog(workspace: Workspace, progress: Progress = silent, links: bool = True) -> Catalog:
    """Finding `links` between entries takes time that a plain list has no use for."""
    settings = workspace.settings
    readings = read_seeds(workspace.seeds, progress)
    histories = [read_history(source, workspace.clone_of(source), progress) for source in settings.history]
    catalog = assemble(readings, histories, settings)
    if links:
        catalog = with_links(catalog)
    if not workspace.seeds.is_dir() and ("seeds" in settings.model_fields_set or not settings.history):
        missing = Problem(settings.seeds, "no such folder. Create it, or correct `seeds`.")
        return replace(catalog, problems=(missing, *catalog.problems))
    return catalog
