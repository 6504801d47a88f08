"""How to ask for a group's picks, and the words that claim a strategy."""

from recvet.language.table import PackTable


class GroupWording(PackTable):
    pass
