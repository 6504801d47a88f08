import pytest
from support.builtin import fitted

from recvet import Dataset
from recvet.core.messages import User


@pytest.mark.parametrize(
    ("values", "dislikes"),
    [
        ([1, 1, 1, 1, 2, 2, 3, 9], 0),
        ([1, 1, 1, 2], 0),
        ([1, 2, 3, 4, 4, 5, 5], 2),
        ([0, 0, 0, 1], 3),
    ],
)
def test_small_counts_are_told_from_ratings(values, dislikes):
    events = [{"user": "a", "item": f"i{n}", "rating": value} for n, value in enumerate(values)]
    inventory = fitted("popular", Dataset.load(interactions=events)).inventory
    assert len(inventory.past(User(id="a")).disliked) == dislikes
