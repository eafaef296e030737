"""The values that pass between steps.

Unknown is always None. A time is `2026-03-02T23:30:00Z` (UTC), or `2026-03-02` when the source
gave only a day, so times sort as text.
"""

from pullbook.model.entry import Catalog as Catalog
from pullbook.model.entry import Entry as Entry
from pullbook.model.entry import OwnMerge as OwnMerge
from pullbook.model.entry import Project as Project
from pullbook.model.entry import Verdict as Verdict
from pullbook.model.link import INVERSE_LINKS as INVERSE_LINKS
from pullbook.model.link import Link as Link
from pullbook.model.link import LinkType as LinkType
from pullbook.model.pin import Pin as Pin
from pullbook.model.record import KINDS as KINDS
from pullbook.model.record import ORIGINS as ORIGINS
from pullbook.model.record import STATES as STATES
from pullbook.model.record import Check as Check
from pullbook.model.record import Deployments as Deployments
from pullbook.model.record import Key as Key
from pullbook.model.record import Kind as Kind
from pullbook.model.record import Note as Note
from pullbook.model.record import Origin as Origin
from pullbook.model.record import Reading as Reading
from pullbook.model.record import Record as Record
from pullbook.model.record import State as State
from pullbook.model.repository import Event as Event
from pullbook.model.repository import History as History
from pullbook.model.repository import Landing as Landing
from pullbook.model.repository import Presence as Presence
from pullbook.model.repository import Release as Release
from pullbook.model.repository import Repository as Repository
from pullbook.model.repository import Share as Share
