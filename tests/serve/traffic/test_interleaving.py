from collections import Counter
from random import Random

from recvet.core.messages import Item
from recvet.serve.traffic.interleaving import drafted


def draft(control, treatment, size, seed):
    lists = {"control": control, "treatment": treatment}
    items = {side: [Item(id=each) for each in ids] for side, ids in lists.items()}
    return [(item.id, side) for item, side in drafted(items, size, Random(seed))]


def test_each_side_keeps_its_order_and_nothing_repeats():
    for seed in range(50):
        lots = Random(seed)
        lists = {side: lots.sample("abcdefgh", 6) for side in ("control", "treatment")}
        picks = draft(*lists.values(), 6, seed)
        assert len(dict(picks)) == 6
        for side, own in lists.items():
            taken = [own.index(item) for item, team in picks if team == side]
            assert taken == sorted(taken)


def test_a_click_on_any_place_favours_neither_side_even_if_one_list_is_short():
    for treatment in ("abcde", "edcba", "xy", "a"):
        drafts = [draft("abcde", treatment, 5, seed) for seed in range(400)]
        for place in range(5):
            teams = Counter(picks[place][1] for picks in drafts)
            assert abs(teams["control"] - teams["treatment"]) < 60, (treatment, place)
