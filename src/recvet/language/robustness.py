"""What the robustness checks say to a recommender."""

from recvet.language.table import PackTable


class RobustnessWording(PackTable):
    pass
