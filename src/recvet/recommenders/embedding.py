"""`embedding`: items whose text is like that of the history, or of the request."""

from recvet.recommenders.inventory import Rows
from recvet.recommenders.ranker import Scores, Taste
from recvet.recommenders.text.ranker import TextRanker


class Embedding(TextRanker):
    """It needs no interactions, and so treats a new item like any other."""

    name = "embedding"

    def affinity(self, taste: Taste) -> Scores:
        return self.space.like(taste.rows, taste.weights)

    def affinity_parts(self, taste: Taste, rows: Rows) -> Scores:
        return taste.weights[:, None] * self.space.between(taste.rows, rows)
