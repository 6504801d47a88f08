"""The edits and cues by which reasons are compared."""

from recvet.language.table import PackTable


class ReasonWording(PackTable):
    pass
