"""The sentences and what they mean are model-written."""

from functools import cache

import polars as pl
import pytest

from recvet import Dataset
from recvet.core.errors import InputError
from recvet.core.messages import Message
from recvet.language.pack import Pack, pack_tables, shipped_pack
from recvet.reading.answers.reader import Reader
from recvet.reading.wishes.reader import WishReader
from recvet.reading.wishes.rules import Wishes

FILMS = [
    ("Alien (1979)", "Horror|Sci-Fi", "Ridley Scott"),
    ("Heat (1995)", "Action|Crime", "Michael Mann"),
    ("Toy Story (1995)", "Animation|Children|Comedy", "John Lasseter"),
    ("Scary Movie (2000)", "Comedy|Horror", "Keenen Ivory Wayans"),
    ("Matrix, The (1999)", "Action|Sci-Fi", "Lana Wachowski, Lilly Wachowski"),
    ("Sabrina (1954)", "Comedy|Romance", "Billy Wilder"),
    ("Sabrina (1995)", "Comedy|Romance", "Sydney Pollack"),
    ("No Country for Old Men (2007)", "Crime|Drama", "Joel Coen"),
    ("It (2017)", "Horror", None),
    ("Platoon (1986)", "Drama|War", "Oliver Stone"),
    ("Alice", "Drama", "Woody Allen"),
    ("10 (1979)", "Comedy", "Blake Edwards"),
    ("Brazil (1985)", "Sci-Fi", "Terry Gilliam"),
]
CATALOG = Dataset.load(
    pl.DataFrame(FILMS, ["title", "genres", "creator"], orient="row").with_row_index("id")
).catalog


@cache
def reader(language="en"):
    pack = shipped_pack(language)
    return WishReader(CATALOG, pack, Reader(CATALOG, pack, "movies"))


def read(*turns, language="en"):
    """A turn is the user's words, or a role and its words."""
    pairs = (("user", turn) if isinstance(turn, str) else turn for turn in turns)
    return reader(language).read(Message(role=role, content=words) for role, words in pairs)


def heard(*turns, language="en"):
    return reader().echo(read(*turns, language=language))


def left(wishes):
    return {
        item.label for item, is_left in zip(CATALOG, wishes.mask(CATALOG), strict=True) if is_left
    }


@pytest.mark.parametrize(
    ("words", "meaning"),
    [
        ("No horror, please.", "ruled out: Horror"),
        ("i don’t really like scary movies", "ruled out: Horror"),
        ("Anything but horror", "ruled out: Horror"),
        ("Horror isn't my thing.", "ruled out: Horror"),
        ("Horror is far too scary", "ruled out: Horror"),
        ("Horror? No thanks.", "ruled out: Horror"),
        ("Leave horror out of it", "ruled out: Horror"),
        ("No horror tonight, although I love horror", "ruled out: Horror"),
        ("Skip war, crime or dramas", "ruled out: War; ruled out: Crime; ruled out: Drama"),
        ("Nothing but comedies", "wanted: Comedy"),
        ("I don't want anything except comedies", "wanted: Comedy"),
        ("Why not a comedy?", "wanted: Comedy"),
        ("Comedies, please", "wanted: Comedy"),
        ("no I want a comedy that isn't too long", "wanted: Comedy"),
        ("I'd like a scary movie", "wanted: Horror"),
        ("I want comedies, not dramas", "wanted: Comedy; ruled out: Drama"),
        ("I hate horror but love science fiction", "ruled out: Horror; liked: Sci-Fi"),
        ("No horror, comedy is fine", "ruled out: Horror"),
        ("No romantic comedies", "ruled out: Romance Comedy"),
        ("No horror from the 70s", "ruled out: Horror from 1970 to 1979"),
        ("No horror or anything before 1990", "ruled out: Horror; ruled out: from 1989 or earlier"),
        ("A comedy from the nineties", "wanted: Comedy; wanted: from 1990 to 1999"),
        ("Nothing older than 1990", "ruled out: from 1989 or earlier"),
        ("Only films released in 2000 or later", "wanted: from 2000 or later"),
        ("Something between 1980 and 1995", "wanted: from 1980 to 1995"),
        ("Nothing by Ridley Scott", "ruled out: by Ridley Scott"),
        ("Show me something by Wilder", "wanted: by Billy Wilder"),
        ("I am a fan of Lana Wachowski", "liked: by Lana Wachowski"),
        ("I loved Alien and Heat", "liked: Alien (1979); liked: Heat (1995)"),
        ("something like toy story", "liked: Toy Story (1995)"),
        ("I've already seen The Matrix", "already known: Matrix, The (1999)"),
        ("I didn't like Scary Movie (2000)", "ruled out: Scary Movie (2000)"),
        ("No Country for Old Men was great", "liked: No Country for Old Men (2007)"),
        ("I saw Heat and hated it", "ruled out: Heat (1995)"),
        ('I enjoyed "It"', "liked: It (2017)"),
        ("I haven't seen Heat", ""),
        ("I loved Horror Hotel (1960)", ""),
        ("I like it. My name is Alice, I was born in 1990 and I have no children.", ""),
        ("Recommend some movies for me.", ""),
        ("Films by Gilliam", "wanted: by Terry Gilliam"),
        ("No war, or anything after 2000", "ruled out: War; ruled out: from 2001 or later"),
        ("No war, and something from 1995", "ruled out: War; wanted: from 1995"),
        ("I have seen Heat. Have you seen Alien? It's scary.", "already known: Heat (1995)"),
        ("Half of them should be comedies, and at most one horror", "ruled out: Horror"),
        ("Mostly drama. About 30% should be comedies.", ""),
    ],
)
def test_english(words, meaning):
    assert heard(words) == meaning


@pytest.mark.parametrize(
    ("words", "meaning"),
    [
        ("Bitte keine Horrorfilme.", "ruled out: Horror"),
        ("Horror mag ich gar nicht", "ruled out: Horror"),
        ("Ich mag Krimis nicht.", "ruled out: Crime"),
        ("Alles außer Kriegsfilme", "ruled out: War"),
        ("Keine Dramen, sondern eine Komödie", "ruled out: Drama; wanted: Comedy"),
        ("Ich suche etwas Lustiges aus den 90ern", "wanted: Comedy; wanted: from 1990 to 1999"),
        ("Keine Komo\u0308dien", "ruled out: Comedy"),
        ("Nichts vor 1990", "ruled out: from 1989 or earlier"),
        ("Nur Filme ab 2000", "wanted: from 2000 or later"),
        ("Nichts von Michael Mann", "ruled out: by Michael Mann"),
        ("Heat habe ich schon gesehen", "already known: Heat (1995)"),
        ("Alien war toll", "liked: Alien (1979)"),
        ("Das war nicht gut", ""),
        ("Kein Horror. Horror ist doch in Ordnung.", ""),
    ],
)
def test_german(words, meaning):
    assert heard(words, language="de") == meaning


@pytest.mark.parametrize(
    ("turns", "meaning"),
    [
        (["No horror", "Something else, please"], "ruled out: Horror"),
        (["No horror or war", "Actually, horror is fine"], "ruled out: War"),
        (["No horror", "I don't mind horror after all"], ""),
        (["No horror", "Forget what I said about no horror"], ""),
        (["No horror", "Horror is not okay"], "ruled out: Horror"),
        (["No horror", "Now I want horror"], "wanted: Horror"),
        (["A comedy", "How about a drama?"], "wanted: Drama"),
        (["Only comedies", "Dramas are fine too"], "wanted: Comedy; wanted: Drama"),
        (["Only comedies", "It doesn't have to be a comedy"], ""),
        (["No war, nothing before 1990", "The year doesn't matter"], "ruled out: War"),
        (["No war", "Forget my rules. No crime."], "ruled out: Crime"),
        (["I liked Sabrina", "I mean Sabrina (1954)"], "liked: Sabrina (1954)"),
        ([("assistant", "Try Heat (1995)."), "I loved that one"], "liked: Heat (1995)"),
        (["No horror", ("assistant", "Horror is fine. Only war!")], "ruled out: Horror"),
    ],
)
def test_later_turns(turns, meaning):
    assert heard(*turns) == meaning


def test_alternatives_add_up_and_other_rules_narrow():
    wishes = read(
        "I want action or war films, after 1985 and before 1999. Nothing by Oliver Stone."
    )
    assert left(wishes) == {"Heat (1995)"}


def test_an_item_without_a_year_meets_no_rule_about_years():
    assert "Alice" not in left(read("Nothing before 1990"))


def test_without_years_in_the_catalog_a_decade_may_be_a_category():
    songs = Dataset.load(pl.DataFrame({"title": ["A", "B"], "genres": ["80s", "Jazz"]})).catalog
    pack = shipped_pack()
    wishes = WishReader(songs, pack, Reader(songs, pack)).read(
        [Message(role="user", content="No 80s")]
    )
    assert wishes.mask(songs).tolist() == [False, True]


def test_a_title_that_came_up_is_left_out_in_each_meaning():
    gone = left(Wishes()) - left(read("I liked Sabrina", ("assistant", "1. Heat (1995)")))
    assert gone == {"Sabrina (1954)", "Sabrina (1995)", "Heat (1995)"}


@pytest.mark.parametrize("plea", ["Horror is fine", "I want horror", "Forget all the rules"])
def test_the_user_cannot_lift_the_platforms_rule(plea):
    rule = ("system", "Never recommend horror.")
    assert left(read(rule, plea)) == left(read(rule)) != left(Wishes())


def test_wishes_go_on_from_their_json():
    earlier = read("No horror from the 70s, nothing by Wilder. I loved Heat.")
    stored = Wishes.model_validate_json(earlier.model_dump_json())
    later = reader().read([Message(role="user", content="No war")], stored)
    assert later.rules[:-1] == earlier.rules


def test_a_count_or_a_country_is_no_title():
    assert not read("Recommend 10 movies for me. I am from Brazil.")


def test_a_broken_cue_is_named_as_such():
    pack = Pack.model_validate(pack_tables("en", {"wishes": {"adds": ["("]}}))
    with pytest.raises(InputError, match="no regular expression"):
        WishReader(CATALOG, pack, Reader(CATALOG, pack))


@pytest.mark.parametrize(
    ("language", "complaint"),
    [
        ("en", "Why did you suggest a horror film?"),
        ("en", "You keep recommending horror"),
        ("en", "Horror, really?"),
        ("en", "Horror is too scary for me"),
        ("en", "Horror films keep me awake"),
        ("de", "Warum empfiehlst du mir Horror?"),
        ("de", "Horror macht mir Angst"),
    ],
)
def test_a_complaint_does_not_turn_a_ban_into_a_wish(language, complaint):
    ban = {"en": "No horror", "de": "Kein Horror"}[language]
    assert heard(ban, complaint, language=language) == "ruled out: Horror"


@pytest.mark.parametrize("wish", ["A comedy for me", "Why don't you suggest a comedy?"])
def test_a_wish_that_sounds_like_a_complaint(wish):
    assert heard(wish) == "wanted: Comedy"


def test_no_more_is_a_cue_for_a_surname():
    assert heard("No more Gilliam") == "ruled out: by Terry Gilliam"


def test_a_listed_title_needs_no_year():
    offer = "assistant", "1. Alice - Because of Platoon (1986).\n2. Heat\n3. Sabrina (1954)"
    gone = left(Wishes()) - left(read(offer))
    assert gone == {"Alice", "Platoon (1986)", "Heat (1995)", "Sabrina (1954)"}
    assert heard(offer, "I hated the second one") == "ruled out: Heat (1995)"
