import json
from pathlib import Path

import pytest

from recvet.config.loading import load_setup
from recvet.data.dataset import load_data

CONFIG = Path("recvet.toml")
MOVIES = "movieId,title,genres\n1,Up (2009),Comedy\n2,Heat (1995),Crime\n"
RATINGS = "userId,movieId,rating\n7,1,4\n7,2,3\n"
JOBS = "Job Ref,Job Title,Firm,Status\nJ1,Welder,Quill,Open\nJ2,Welder,Tern,Filled\n"
PEOPLE = "id,name\n7,Ann\n8,Bob\n"

FOLDERS = {
    "MovieLens": {
        "links.csv": (None, "movieId,imdbId\n1,0114709\n"),
        "movies.csv": ("catalog", MOVIES),
        "ratings.csv": ("interactions", RATINGS),
        "tags.csv": (None, "userId,movieId,tag\n7,1,fun\n7,2,long\n"),
    },
    "MovieLens 1M": {
        "movies.dat": ("catalog", "1::Up (2009)::Comedy\n2::Heat (1995)::Crime\n"),
        "ratings.dat": ("interactions", "7::1::4::978300760\n7::2::3::978300761\n"),
        "users.dat": ("users", "7::F::1::10::48067\n"),
    },
    "RecBole": {
        "ml.inter": ("interactions", "user_id:token\titem_id:token\n7\t1\n7\t2\n"),
        "ml.item": ("catalog", "item_id:token\tmovie_title:token_seq\n1\tUp\n2\tHeat\n"),
        "ml.user": ("users", "user_id:token\tage:token\n7\t24\n"),
    },
    "a German shop": {
        "data/Artikel März.csv": ("catalog", "Artikelnummer;Bezeichnung\n01;Gürtel\n02;Hut\n"),
        "data/Bestellungen.csv": ("interactions", "Kunde;Artikelnummer\n7;01\n7;02\n"),
        "data/anfragen.jsonl": ("requests", '{"message": "Kein Leder"}\n'),
    },
    "a job board": {
        "applications.csv": ("interactions", "Candidate ID,Job Ref\n7,J1\n7,J2\n"),
        "candidates.csv": ("users", "Candidate ID,Name\n7,Ann\n8,Bob\n"),
        "vacancies.csv": ("catalog", JOBS),
    },
    "unusual names": {
        "a.csv": ("interactions", RATINGS),
        "b.csv": ("catalog", MOVIES),
        "broken.xlsx": (None, "PK\x03\x04"),
        "user_tags.csv": (None, "userId,tag\n7,fun\n7,long\n"),
    },
    "people and no catalog": {
        "customers.csv": ("users", PEOPLE),
        "ratings.csv": ("interactions", RATINGS),
    },
    "a code project": {"package.json": (None, '{"name": "shop", "version": "1.0.0"}')},
    "nothing": {},
}


def write(name, text):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(text, encoding="utf-8")


@pytest.mark.parametrize("files", FOLDERS.values(), ids=FOLDERS)
def test_each_file_gets_its_role(recvet, files):
    for name, (_, text) in files.items():
        write(name, text)
    finished = recvet("init")
    assert finished.code == 0
    assert "will stop" not in finished.out
    found = load_setup(CONFIG).config.data.model_dump(exclude_defaults=True)
    assert found == {role: Path(name) for name, (role, _) in files.items() if role}


@pytest.mark.parametrize(
    ("name", "domain"), [("movies.csv", "movies"), ("Books.csv", "books"), ("stock.csv", "items")]
)
def test_the_domain_follows_the_catalogs_name(recvet, name, domain):
    write(name, MOVIES)
    recvet("init")
    assert load_setup(CONFIG).config.domain == domain


def test_a_named_file_comes_before_a_found_one(recvet):
    write("movies.csv", MOVIES)
    write("elsewhere/new.txt", MOVIES)
    recvet("init", "--catalog", "elsewhere/new.txt")
    assert load_setup(CONFIG).config.data.catalog == Path("elsewhere/new.txt")


def test_a_missing_file_is_an_error_and_nothing_is_written(recvet):
    finished = recvet("init", "--catalog", "absent.csv")
    assert (finished.code, CONFIG.exists()) == (2, False)
    assert "absent.csv does not exist" in finished.err


def test_a_file_that_needs_a_setting_still_gets_its_config_and_a_note(recvet):
    write("stock.csv", "code,label\n1,Up\n")
    finished = recvet("init", "--catalog", "stock.csv")
    assert (finished.code, CONFIG.exists()) == (0, True)
    assert "Note: stock.csv has no 'title' column" in finished.out


def test_it_says_how_it_reads_each_file_and_which_it_leaves(recvet):
    write("jobs.csv", JOBS)
    write("visits.csv", "who,what\n7,J1\n")
    out = recvet("init").out
    assert "reads   title = Job Title, id = Job Ref\n  others  Firm, Status\n  lacks   categ" in out
    assert "not used: visits.csv (who, what)" in out


def test_named_columns_go_into_the_config(recvet):
    write("jobs.csv", JOBS)
    recvet("init", "--column", "creator=Firm", "--column", "available=Status")
    assert load_data(load_setup(CONFIG)).catalog.frame["available"].to_list() == [True, False]
    read = recvet("read", "--config", CONFIG, stdin='{"text": "1. Welder at Tern"}').out
    assert json.loads(read)["items"] == [{"title": "Welder", "id": "J2", "match": "linked"}]


def test_a_file_is_found_by_the_columns_that_are_named(recvet):
    write("export.csv", "Article No.,Label,Aisle,Status\n1,Milk,Dairy,Low stock\n2,Rye,Bread,0\n")
    write("lines.csv", "Customer No,Article No.\n7,1\n7,2\n")
    out = recvet("init", "--column", "title=Label", "--column", "available=Status").out
    assert "interactions: lines.csv" in out
    catalog = load_data(load_setup(CONFIG)).catalog.frame
    assert catalog.select("categories", "available").rows() == [
        (["Dairy"], True),
        (["Bread"], False),
    ]


def test_an_existing_config_is_replaced_only_on_request(recvet):
    write(CONFIG, "k = 3")
    assert (recvet("init").code, load_setup(CONFIG).config.k) == (2, 3)
    assert (recvet("init", "--force").code, load_setup(CONFIG).config.k) == (0, 10)


def test_the_starter_config_can_be_dry_run_as_it_is(recvet):
    write("movies.csv", MOVIES)
    write("ratings.csv", RATINGS)
    recvet("init")
    finished = recvet("audit", "--dry-run")
    assert finished.code == 0
    assert "calls" in finished.out.lower()
