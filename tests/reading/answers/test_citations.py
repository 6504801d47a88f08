import pytest

from recvet.language.pack import shipped_pack
from recvet.reading.answers.citations import TitleFinder

FINDER = TitleFinder(shipped_pack().titles)


def cited(text, titles, about="", creators=()):
    return [titles[found.title] for found in FINDER.cited(text, titles, about, creators)]


@pytest.mark.parametrize(
    ("title", "text"),
    [
        ("Matrix, The (1999)", "You loved the Matrix's pace."),
        ("Godfather: Part II, The (1974)", "Like The Godfather 2, it is grim."),
        ("Seven (a.k.a. Se7en) (1995)", "As dark as **Se7en**."),
        ("Amélie", "since you liked amelie"),
        ("Thelma & Louise", "Close to Thelma and Louise."),
        ("Longitude: The True Story of a Lone Genius", "You liked 'Longitude.'"),
        ("Float On - Single Version", "The vibe of Float On."),
        ("Heart (Book Club (Paperback))", "As in Heart, a family falls apart."),
        ("ANGELA'S ASHES", "Like Angela’s Ashes."),
        ("It (2017)", "You were scared by It."),
        ("Up", '"Up" moved you.'),
        ("千与千寻", "因为你喜欢千与千寻。"),
        ("C++ (in) [a] *week*", "You read C++ (in) [a] *week*."),
    ],
)
def test_a_title_is_found_however_it_is_written(title, text):
    assert cited(text, [title]) == [title]


@pytest.mark.parametrize(
    ("title", "text"),
    [
        ("Rio", "A furious race."),
        ("Heat", "It brings the heat."),
        ("It", "A thriller. It is tense."),
        ("Toy Story", "You liked Toy Story 2."),
        ("Godfather, The", "You liked The Godfather: Part II."),
        ("???", "A fine film."),
    ],
)
def test_a_word_that_only_looks_like_the_title_is_not(title, text):
    assert cited(text, [title]) == []


def test_the_longer_title_wins_and_the_explained_item_cites_nothing():
    assert cited("Like Alien Nation.", ["Alien", "Alien Nation"]) == ["Alien Nation"]
    assert cited("Blade Runner 2049 is slow.", ["Blade Runner"], "Blade Runner 2049") == []


def test_a_series_stands_for_all_its_parts():
    parts = ["Star Wars: A New Hope", "Star Wars: The Last Jedi"]
    assert cited("You like Star Wars.", parts) == parts
    assert cited("You like Star Wars: A New Hope.", parts) == parts[:1]


@pytest.mark.parametrize(
    ("text", "titles"),
    [
        ("You enjoy Jane Austen.", ["Emma", "Persuasion"]),
        ("You enjoyed 'Emma' by Jane Austen.", ["Emma"]),
        ("You enjoyed Jane Austen's Emma.", ["Emma"]),
        ("Sanditon by Jane Austen is unfinished.", []),
    ],
)
def test_a_creator_stands_for_their_items_unless_it_is_a_credit(text, titles):
    assert cited(text, ["Emma", "Persuasion"], "Sanditon", ["Jane Austen"] * 2) == titles
