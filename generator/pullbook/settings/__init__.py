"""Settings: what they may be, how they are loaded, and the paths that follow from them."""

from pullbook.settings.schema import HistorySource, KindRule, ProjectRule, Settings, Stack
from pullbook.settings.workspace import (
    SYNCED,
    Workspace,
    folder_url,
    load_workspace,
    open_config,
    parse_settings,
)

__all__ = [
    "SYNCED",
    "HistorySource",
    "KindRule",
    "ProjectRule",
    "Settings",
    "Stack",
    "Workspace",
    "folder_url",
    "load_workspace",
    "open_config",
    "parse_settings",
]
