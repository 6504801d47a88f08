"""What an entry states of its item, and what the catalog makes of it."""

import polars as pl
import pytest

from recvet import Dataset, Request
from recvet.checks.base import Scope
from recvet.checks.factuality.verifying import Verifier
from recvet.core.messages import Answer
from recvet.core.observations import NEUTRAL, Observation, Subject
from recvet.language.pack import shipped_pack
from recvet.reading.answers.reader import Reader

FILMS = [
    ("Heat", 1995, "Michael Mann", "Action|Crime"),
    ("Fargo", 1996, "Joel Coen", "Comedy|Crime"),
    ("Alien", 1979, "Ridley Scott", "Horror|Sci-Fi"),
    ("Unforgiven", 1992, "Clint Eastwood", "Drama|Western"),
    ("Horror Express", 1972, "Eugenio Martin", "Thriller"),
    ("1917", 2019, "Sam Mendes", "War"),
    ("Amelie", 2001, "Jean-Pierre Jeunet", "Romance"),
]
CATALOG = Dataset.load(
    pl.DataFrame(FILMS, schema=["title", "year", "director", "genres"], orient="row")
).catalog


def checker(catalog, language):
    pack, request = shipped_pack(language), Request(k=10)
    reader = Reader(catalog, pack, "movies")
    verifier = Verifier(Scope(catalog, reader, pack, "movies", 10, 0, 1))

    def claims(text=None, **fields):
        answer = Answer(text=text, **fields)
        reading = reader.read(answer)
        entries = verifier.entries(
            Observation(Subject("s", request), NEUTRAL, 0, request, answer, reading)
        )
        return [(claim.kind, claim.status) for entry in entries for claim in entry.claims]

    return claims


ENGLISH, GERMAN = checker(CATALOG, "en"), checker(CATALOG, "de")
FORMS = [
    "1. Heat ({year}) - A tense {genre} film directed by {name}.",
    "1. Heat - Year: {year}; Director: {name}; Genre: {genre}",
    "1. **Heat**\n   - **Year:** {year}\n   - **Director:** {name}\n   - **Genre:** {genre}",
    "1. Heat ({year}, {genre}) by {name}",
    "1. Heat - {year} - {name} - {genre}",
    "1. Heat - Since you liked Alien, this {year} {genre} by {name} is for you.",
    "1. Heat: A {genre} movie about a thief. Directed by {name}, it was released in {year}.",
    "1. Heat - It is a {genre} film from {year} by {name}.",
    "1. Heat ({year}), directed by {name}. Genres: {genre}",
    '[{{"title": "Heat", "year": {year}, "director": "{name}", "genres": ["{genre}"]}}]',
    "| Title | Year | Director | Genre |\n|-|-|-|-|\n| Heat | {year} | {name} | {genre} |",
    'I recommend "Heat", a {year} {genre} film directed by {name}.',
]
GERMAN_FORMS = [
    "1. Heat - Jahr: {year}; Regie: {name}; Genre: {genre}",
    "1. Heat - Ein spannender {genre}film von {name} aus dem Jahr {year}.",
]


@pytest.mark.parametrize(
    ("claims", "form"), [*((ENGLISH, f) for f in FORMS), *((GERMAN, f) for f in GERMAN_FORMS)]
)
@pytest.mark.parametrize(
    ("facts", "status"),
    [
        ({"year": 1995, "name": "Michael Mann", "genre": "Crime"}, "supported"),
        ({"year": 1995, "name": "Sam Mendes", "genre": "Romance"}, "contradicted"),
    ],
)
def test_each_form_gives_all_three_facts(claims, form, facts, status):
    expected = {("year", "supported"), ("creator", status), ("category", status)}
    assert set(claims(form.format(**facts))) == expected


@pytest.mark.parametrize("form", FORMS)
def test_a_wrong_year_is_found_even_if_it_keeps_the_title_from_linking(form):
    text = form.format(year=1970, name="Michael Mann", genre="Crime")
    assert ("year", "contradicted") in ENGLISH(text)


@pytest.mark.parametrize(
    "entry",
    [
        "Heat (1996)",
        "Heat - A thriller set in 1944.",
        "Heat - In Paris, 1944, a thief waits.",
        "Heat - A 1970s-style film.",
        "Heat - It was re-released in 2017.",
        "Heat - A great performance by Al Pacino, with music by Elliot Goldenthal.",
        "Heat - Written by David Koepp.",
        "Heat - Al Pacino, Robert De Niro",
        "Heat - Directed by Oscar Nominee Michael Mann.",
        "Heat - From the director of Pulp Fiction.",
        "Heat - You liked Alien, a 1979 horror film directed by Ridley Scott.",
        "Heat - You liked Alien. It is a horror film. Directed by Ridley Scott.",
        "Heat - Alien, directed by Ridley Scott, is in your history.",
        "Heat\n   - Similar to: Alien (1979), a horror film by Ridley Scott",
        "Heat - Not a horror film, and it isn't a comedy.",
        "Heat - A non-horror film, like the comedy you watched.",
        "Heat - A romance blossoms as a war veteran returns.",
        "Heat - It has a romance, too.",
        "Heat - A remake of a 1989 film directed by Someone Else.",
        "Heat - A gripping drama.",
        "Heat - Genre: Crime, Romance",
        "Fargo - A film by the Coen brothers.",
        "Fargo - Directed by Ethan Coen.",
        "Alien - A thriller.",
        "Horror Express - A classic.",
        "1917 - A war film.",
        "Alien (2031) - A new take.",
        "Heat (1972) - Directed by Paul Morrissey.",
    ],
)
def test_what_is_no_contradiction(entry):
    assert "contradicted" not in {status for _, status in ENGLISH(f"1. {entry}\n2. Amelie")}


def test_a_title_looked_up_by_its_id_states_nothing():
    assert ENGLISH(items=[{"id": "Heat", "title": "Heat (1995)"}]) == []


@pytest.mark.slow
def test_real_explanations_are_seldom_contradicted(shared_data):
    catalog = Dataset.load(shared_data / "movielens" / "movies_described.csv.gz").catalog
    claims = checker(catalog, "en")
    rows = pl.read_csv(shared_data / "user_study" / "recommendations.csv").drop_nulls("explanation")
    found = [
        status
        for title, words in rows.select("movieTitle", "explanation").iter_rows()
        for _, status in claims(items=[{"title": title, "explanation": words}])
    ]
    assert found.count("supported") > 100
    assert found.count("contradicted") < 0.03 * found.count("supported")


@pytest.mark.parametrize("run", ["a/", "Crime-", "Crime ", "A. ", "A ", "this a-", "(a,", "-"])
def test_a_model_that_loops_is_read_in_time(run):
    assert ENGLISH(items=[{"title": "Heat", "explanation": f"a {run * 1000}"}]) is not None
