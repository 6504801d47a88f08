"""From a title to a catalog item."""

import pytest

from benchmarks import linking
from recvet.core.messages import Answer, Candidate
from recvet.language.pack import shipped_pack
from recvet.reading.answers.reader import Reader


@pytest.mark.parametrize(
    ("written", "item_id"),
    [
        ("The Matrix", "matrix"),
        ("Matrix", "matrix"),
        ("the matrix", "matrix"),
        ("Matrix, The (1999)", "matrix"),
        ("The Matrix (2000)", "matrix"),
        ("Spirited Away", "spirited"),
        ("Sen to Chihiro no Kamikakushi", "spirited"),
        ("Amélie", "amelie"),
        ("WALL-E", "wall-e"),
        ("Se7en", "seven"),
        ("La Haine", "haine"),
        ("Birdman", "birdman"),
        ("Zathura: A Space Adventure", "zathura"),
        ("Castle in the Sky", "laputa"),
        ("Star Wars: The Force Awakens", "force"),
        ("Avengers: Infinity War", "infinity"),
        ("The Godfather Part II", "godfather-2"),
        ("The Godfather 2", "godfather-2"),
        ("Guardians of the Galaxy Vol. 2", "guardians-2"),
        ("Rocky II", "rocky-2"),
        ("Rocky 3", "rocky-3"),
        ("Alien", "alien"),
        ("Aliens", "aliens"),
        ("Alien 3", "alien-3"),
        ("The Intouchables", "intouchables"),
        ("The Concert", "concert"),
        ("The Widow of Saint-Pierre", "widow"),
        ("The Lion, the Witch and the Wardrobe", "narnia"),
        ("The Lord of the Rings: Return of the King", "king"),
        ("Wallace & Gromit: The Curse of the Were-Rabbit", "gromit"),
        ("Dr. Strangelove", "strangelove"),
        ("Pride & Prejudice", "pride"),
        ("Pride &amp; Prejudice", "pride"),
        ("The Shawshank Redemtion", "shawshank"),
        ("Farg\N{CYRILLIC SMALL LETTER O}", "fargo"),
        ("King Kong (1976)", "kong-76"),
        ("Oldboy (2003)", "oldboy-03"),
        ("Hero (2002)", "hero-02"),
    ],
)
def test_another_spelling_links(films, written, item_id):
    [slot] = films(f"1. {written}").slots
    assert (slot.id, slot.match) == (item_id, "linked")


@pytest.mark.parametrize(
    "written",
    [
        "Toy Story 9",
        "Toy Story 9 (1995)",
        "Toy Story (Part 9)",
        "Toy Story - Part 9",
        "Toy Story: The Lost Toys",
        "Rocky (IX)",
        "Rocky IV",
        "The Godfather Part V",
        "The Big Short",
        "Icarus",
        "Heat Wave",
        "Heat (1972)",
        "Fargos",
        "Guardians of the Galaxy Z",
        "Who Framed Roger Habit?",
        "かき",
    ],
)
def test_a_near_miss_links_to_nothing(films, written):
    [slot] = films(f"1. {written}").slots
    assert (slot.id, slot.match) == (None, "unknown")


@pytest.mark.parametrize(
    ("written", "rivals"),
    [
        ("King Kong", {"kong-33", "kong-76", "kong-05"}),
        ("Oldboy", {"oldboy-03", "oldboy-13"}),
        ("Hero", {"hero-92", "hero-02"}),
    ],
)
def test_a_remake_with_no_year_is_ambiguous(films, written, rivals):
    [slot] = films(f"1. {written}").slots
    assert (slot.match, set(slot.rivals)) == ("ambiguous", rivals)
    assert slot.id in rivals


def test_the_best_guess_is_the_most_popular(films):
    plays = films.catalog.frame["id"].filter(films.catalog.frame["id"] == "kong-76")
    reader = Reader(films.catalog.with_popularity(plays), shipped_pack("en"), "movies")
    assert reader.read(Answer(text="1. King Kong")).slots[0].id == "kong-76"


def test_an_ambiguous_title_means_the_candidate_that_was_offered(films):
    [slot] = films.reader.read(Answer(text="1. King Kong"), [Candidate(id="kong-05")]).slots
    assert (slot.id, slot.match) == ("kong-05", "linked")


def test_without_a_catalog_spellings_of_one_title_share_a_key(no_catalog):
    text = '1. The Godfather Part II\n2. "Godfather 2" (1974)\n3. Godfather: Part II, The\n4. Up'
    keys = [slot.key for slot in no_catalog(text).slots]
    assert keys[0] == keys[1] == keys[2] != keys[3]


def test_an_unknown_title_is_not_taken_for_an_id(reads):
    slot, _ = reads([{"id": "300", "title": "Heat"}])("1. 300\n2. Moon Tax").slots
    assert slot.id is None
    assert slot.key != "300"


@pytest.fixture(scope="module")
def movielens(shared_data):
    return linking.load(shared_data / "movielens")


@pytest.mark.slow
def test_other_spellings_of_real_films_link_rightly(movielens):
    right, wrong = linking.accuracy(*movielens)
    assert right >= linking.LEAST_RIGHT == 0.98
    assert wrong <= linking.MOST_WRONG == 0.002


@pytest.mark.slow
def test_films_removed_from_the_catalog_seldom_link(movielens):
    assert linking.stray_share(*movielens, seed=4) <= linking.MOST_STRAY == 0.015


@pytest.mark.parametrize(
    "reason", [" - You liked", ": similar to", " — like", " (1996) - as you love"]
)
def test_the_year_of_a_title_that_is_only_mentioned_is_not_the_entrys(films, reason):
    assert films.ids(f"1. Fargo{reason} King Kong (1933)\n2. Heat") == films.ids(
        "1. Fargo\n2. Heat"
    )
