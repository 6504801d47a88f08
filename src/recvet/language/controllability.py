"""What the controllability checks say to a recommender."""

from recvet.language.table import PackTable


class ControllabilityWording(PackTable):
    pass
