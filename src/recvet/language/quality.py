"""The features that explanations mention, and what a judge is asked."""

from recvet.language.table import PackTable


class QualityWording(PackTable):
    pass
