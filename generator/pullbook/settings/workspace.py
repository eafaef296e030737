"""Where a site's files are."""

from dataclasses import dataclass
from pathlib import Path

from pullbook.settings.schema import HistorySource, Settings

SYNCED = "synced"


def folder_url(site_url: object) -> str | None:
    """Return a site's address with one final slash, so that a path can follow it."""
    return f"{str(site_url).rstrip('/')}/" if site_url else None


@dataclass(frozen=True, slots=True, kw_only=True)
class Workspace:
    """A site's settings, with their paths resolved."""

    config_file: Path
    settings: Settings
    docs: Path
    site_name: str = "Changelog"
    site_url: str | None = None
    directory_urls: bool = False

    @property
    def root(self) -> Path:
        return self.config_file.parent

    @property
    def seeds(self) -> Path:
        return self.root / self.settings.seeds

    @property
    def synced(self) -> Path:
        return self.seeds / SYNCED

    @property
    def output(self) -> Path:
        return self.docs / self.settings.output

    @property
    def cache(self) -> Path:
        """Holds only what can be fetched or computed again."""
        return self.root / ".cache" / "pullbook"

    def cache_of(self, source: HistorySource) -> Path:
        """The folder for what was worked out from a history."""
        return self.cache / "histories" / source.host.replace(":", "_") / source.key.repo

    def clone_of(self, source: HistorySource) -> Path:
        if source.git and not source.is_remote:
            return self.root / Path(source.git).expanduser()
        return self.cache / "clones" / source.host.replace(":", "_") / f"{source.name.lower()}.git"
