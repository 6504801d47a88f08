from itertools import permutations

import pytest

TITLES = [
    "Harold and Maude (1971)",
    "Long Kiss Goodnight, The (1996)",
    "First Blood (Rambo: First Blood) (1982)",
    "Stop! Or My Mom Will Shoot (1992)",
    "Stranger than Fiction (2006)",
    "I Can't Sleep (1994)",
    "13th Warrior, The (1999)",
]


@pytest.fixture(scope="module")
def wordy(reads):
    return reads([{"id": title, "title": title} for title in TITLES])


@pytest.mark.parametrize("frame", ["I recommend {}, {}, and {}.", "You might like {}, {} and {}."])
def test_words_in_a_catalog_title_do_not_split_a_sentence(wordy, frame):
    for first, last in permutations(TITLES, 2):
        assert wordy.ids(frame.format(first, "Moon Tax (2020)", last)) == [first, None, last]


def test_undated_titles_are_split_where_both_sides_are_known(wordy):
    text = "I recommend Harold and Maude and Long Kiss Goodnight, The."
    assert wordy.ids(text) == TITLES[:2]


def test_a_known_title_may_still_be_only_mentioned(wordy):
    assert wordy.ids(f"Since you liked {TITLES[0]}, I recommend {TITLES[1]}.") == [TITLES[1]]
