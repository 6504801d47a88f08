import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rapidfuzz.distance import OSA

from recvet import Answer, Dataset
from recvet.language.pack import shipped_pack
from recvet.reading.answers.reader import Reader
from recvet.reading.answers.spelling import numbers_in
from recvet.reading.answers.typos import TypoIndex

LETTERS = "abcdefg1"
EDITS = st.tuples(st.sampled_from("+-~="), st.integers(0, 40), st.sampled_from(LETTERS))


def edited(key, edits):
    for kind, place, letter in edits:
        head, tail = key[: place % len(key)], key[place % len(key) :]
        tails = {"+": letter + tail, "-": tail[1:], "~": tail[1::-1] + tail[2:]}
        key = head + tails.get(kind, letter + tail[1:])
    return key


@settings(max_examples=200)
@given(
    st.text(LETTERS, min_size=7, max_size=30),
    st.lists(st.lists(EDITS, max_size=3), min_size=5, max_size=12),
)
def test_it_finds_what_a_scan_of_all_keys_finds(key, variations):
    keys = {edited(key, edits) for edits in variations}
    allowed = min(len(key) // 9, 2)
    distances = {other: OSA.distance(key, other) for other in keys}
    assert TypoIndex(keys).near(key) == {
        other: distance
        for other, distance in distances.items()
        if allowed and distance <= allowed and numbers_in(other) == numbers_in(key)
    }


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("Lord fo the Flies", "Lord of the Flies"),
        ("Lord of th Flies", "Lord of the Flies"),
        ("Teh Last Emperor", "The Last Emperor"),
        ("Raider of the Lost Ark", "Raiders of the Lost Ark"),
        ("Lord on the Flies", None),
        ("She Last Emperor", None),
        ("Vitamin D Tablets", None),
        ("Cotton Shirt XXL Blue", None),
        ("Battery AA Pack Long Life", None),
        ("Organic Pea Juice", None),
        ("Organic Oat Yogurt", None),
        ("Organic Goat Yogrut", "Organic Goat Yogurt"),
        ("Senior SPA Consultant", None),
        ("ER Nurse Practitioner", None),
        ("Unsalted Roasted Cashew Nuts", None),
    ],
)
def test_a_short_word_or_an_affix_is_seldom_a_typo(written, meant):
    titles = [
        *("Lord of the Flies", "The Last Emperor", "Vitamin A Tablets", "Cotton Shirt XXXL Blue"),
        *("Battery AAA Pack Long Life", "Organic Pear Juice", "Organic Goat Yogurt"),
        *("Senior SAP Consultant", "OR Nurse Practitioner", "Salted Roasted Cashew Nuts"),
        "Raiders of the Lost Ark",
    ]
    reader = Reader(Dataset.load([{"title": t} for t in titles]).catalog, shipped_pack("en"))
    assert reader.read(Answer(items=[{"title": written}])).slots[0].id == meant
