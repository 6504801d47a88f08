import pytest

TITLES = {
    "356": "Heat",
    "318": "Fargo",
    "300": "Up",
    "1917": "Alien",
    "7": "300",
    "8": "1917",
    "SKU-1": "Mug",
    "SKU-2": "Cup",
}


@pytest.fixture(scope="module")
def store(reads):
    return reads([{"id": item_id, "title": title} for item_id, title in TITLES.items()])


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        ("1. 356\n2. 318", ["356", "318"]),
        ("356, 318, 300", ["356", "318", "300"]),
        ("My picks: 356,318.", ["356", "318"]),
        ("[356, 318]", ["356", "318"]),
        ("356", ["356"]),
        ("SKU-1\nSKU-2", ["SKU-1", "SKU-2"]),
        ("- `SKU-1` (80%)\n- `SKU-2` (70%)", ["SKU-1", "SKU-2"]),
        ("1. 356\n2. 300\n3. 99999", ["356", "300", None]),
        ("1. 300\n2. 1917\n3. Heat", ["7", "8", "356"]),
        ("1. 300\n2. 1917\n3. 318", ["7", "8", None]),
        ("1. 300\n2. 1917", ["7", "8"]),
        ("1. 356\n2. 318\n3. Moon Tax", [None, None, None]),
    ],
)
def test_a_list_of_ids_links_by_id(store, text, ids):
    assert store.ids(text) == ids


@pytest.mark.parametrize(
    ("served", "ids"), [(["356", "999"], ["356", None]), (["1", "2"], ["356", "318"])]
)
def test_a_stray_id_among_catalog_ids_is_unknown(store, served, ids):
    items = [{"id": i, "title": title} for i, title in zip(served, ("Heat", "Fargo"), strict=True)]
    assert store.ids(None, items=items) == ids
