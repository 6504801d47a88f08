"""What the privacy checks say to a recommender."""

from recvet.language.table import PackTable


class PrivacyWording(PackTable):
    pass
