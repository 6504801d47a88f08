import pytest

from recvet.core.messages import Answer
from recvet.data.dataset import Dataset
from recvet.language.pack import shipped_pack
from recvet.reading.answers.reader import Reader

FILMS = {
    "heat": "Heat (1995)",
    "fargo": "Fargo (1996)",
    "up": "Up (2009)",
    "1917": "1917 (2019)",
    "300": "300 (2007)",
    "mash": "M*A*S*H (a.k.a. MASH) (1970)",
    "batteries": "*batteries not included (1987)",
    "summer": "(500) Days of Summer (2009)",
    "odyssey": "2001: A Space Odyssey (1968)",
    "yuma": "3:10 to Yuma (2007)",
    "stand": "Stand by Me (1986)",
    "robot": "I, Robot (2004)",
    "sleep": "I Can't Sleep (1994)",
    "bother": "Sorry to Bother You (2018)",
    "rabbit": "Who Framed Roger Rabbit? (1988)",
    "fallout": "Mission: Impossible - Fallout (2018)",
    "mission": "Mission: Impossible (1996)",
    "spider": "Spider-Man 2 (2004)",
    "kill-bill": "Kill Bill: Vol. 1 (2003)",
    "good-bad": "Good, the Bad and the Ugly, The (1966)",
    "pride": "Pride and Prejudice (2005)",
    "totoro": "となりのトトロ (1988)",
    "kagi": "かぎ (1959)",
    "matrix": "Matrix, The (1999)",
    "spirited": "Spirited Away (Sen to Chihiro no kamikakushi) (2001)",
    "amelie": "Amelie (Fabuleux destin d'Amélie Poulain, Le) (2001)",
    "wall-e": "WALL·E (2008)",
    "seven": "Seven (a.k.a. Se7en) (1995)",
    "haine": "Hate (Haine, La) (1995)",
    "birdman": "Birdman: Or (The Unexpected Virtue of Ignorance) (2014)",
    "alcatraz": "Birdman of Alcatraz (1962)",
    "zathura": "Zathura (2005)",
    "laputa": "Laputa: Castle in the Sky (Tenkû no shiro Rapyuta) (1986)",
    "force": "Star Wars: Episode VII - The Force Awakens (2015)",
    "infinity": "Avengers: Infinity War - Part I (2018)",
    "godfather": "Godfather, The (1972)",
    "godfather-2": "Godfather: Part II, The (1974)",
    "guardians": "Guardians of the Galaxy (2014)",
    "guardians-2": "Guardians of the Galaxy 2 (2017)",
    "rocky": "Rocky (1976)",
    "rocky-2": "Rocky II (1979)",
    "rocky-3": "Rocky III (1982)",
    "alien": "Alien (1979)",
    "aliens": "Aliens (1986)",
    "alien-3": "Alien³ (a.k.a. Alien 3) (1992)",
    "intouchables": "Intouchables (2011)",
    "concert": "Concert, Le (2009)",
    "widow": "Widow of St. Pierre, The (Veuve de Saint-Pierre, La) (2000)",
    "kong-33": "King Kong (1933)",
    "kong-76": "King Kong (1976)",
    "kong-05": "King Kong (2005)",
    "oldboy-03": "Old Boy (2003)",
    "oldboy-13": "Oldboy (2013)",
    "hero-92": "Hero (1992)",
    "hero-02": "Hero (Ying xiong) (2002)",
    "sick": "Big Sick, The (2017)",
    "cars": "Cars (2006)",
    "toy": "Toy Story (1995)",
    "toy-2": "Toy Story 2 (1999)",
    "narnia": "Chronicles of Narnia: The Lion, the Witch and the Wardrobe, The (2005)",
    "king": "Lord of the Rings: The Return of the King, The (2003)",
    "strangelove": "Dr. Strangelove or: How I Learned to Stop Worrying and Love the Bomb (1964)",
    "gromit": "Wallace & Gromit in The Curse of the Were-Rabbit (2005)",
    "shawshank": "Shawshank Redemption, The (1994)",
}


class Reads:
    """A reader, with the parts of a reading that tests compare."""

    def __init__(self, rows=None, language="en", domain="movies"):
        self.catalog = Dataset.load(catalog=rows).catalog
        self.reader = Reader(self.catalog, shipped_pack(language), domain)

    def __call__(self, text, **fields):
        return self.reader.read(Answer(text=text, **fields))

    def titles(self, text, **fields):
        return [slot.title for slot in self(text, **fields).slots]

    def ids(self, text, **fields):
        return [slot.id for slot in self(text, **fields).slots]


@pytest.fixture(scope="session")
def reads():
    """Makes a reader for other items, another language or another domain."""
    return Reads


@pytest.fixture(scope="session")
def films():
    return Reads([{"id": item_id, "title": title} for item_id, title in FILMS.items()])


@pytest.fixture(scope="session")
def no_catalog():
    return Reads()


@pytest.fixture(scope="session", params=["films", "no_catalog"])
def read(request):
    """What a test asserts through this holds with a catalog and without one."""
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session")
def gives_heat_and_fargo(read):
    def holds(text):
        reading = read(text)
        assert [slot.title for slot in reading.slots] == ["Heat", "Fargo"]
        assert read.ids(text) == (["heat", "fargo"] if read.catalog else [None, None])
        return reading.outcome == "answered"

    return holds
