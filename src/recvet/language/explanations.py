"""How to ask for reasons, and the words that tie a reason to the user's history."""

from recvet.language.table import PackTable


class ExplanationWording(PackTable):
    pass
