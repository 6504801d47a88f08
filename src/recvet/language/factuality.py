"""What the factuality checks say to a recommender."""

from recvet.language.table import PackTable


class FactualityWording(PackTable):
    pass
