"""What the built-in recommenders say of their picks."""

from collections.abc import Sequence

from recvet.language.tables.base import PackTable


class RecommendingWording(PackTable):
    conjunction: str
    like_history: str
    like_dislikes: str
    popular: str
    weak_match: str
    drawback: str
    no_dislikes: str
    of_the_rest: str
    estimated: str
    one_dissents: str
    ruled_out: str
    strategies: dict[str, str]

    def listed(self, names: Sequence[str]) -> str:
        """As in "A, B and C"."""
        return f" {self.conjunction} ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
