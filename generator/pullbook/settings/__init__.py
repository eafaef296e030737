"""Settings: what they may be, how they are loaded, and the paths that follow from them."""

from pullbook.settings.schema import HistorySource as HistorySource
from pullbook.settings.schema import KindRule as KindRule
from pullbook.settings.schema import ProjectRule as ProjectRule
from pullbook.settings.schema import Settings as Settings
from pullbook.settings.schema import Stack as Stack
from pullbook.settings.workspace import SYNCED as SYNCED
from pullbook.settings.workspace import Workspace as Workspace
from pullbook.settings.workspace import folder_url as folder_url
from pullbook.settings.workspace import load_workspace as load_workspace
from pullbook.settings.workspace import open_config as open_config
from pullbook.settings.workspace import parse_settings as parse_settings
