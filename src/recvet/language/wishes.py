"""The words in which users say what they want, and what not."""

from recvet.language.table import PackTable


class WishWording(PackTable):
    pass
